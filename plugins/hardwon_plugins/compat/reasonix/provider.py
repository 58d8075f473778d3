"""Read the fact folders of Reasonix and Claude Code in place. Each Markdown file is one fact."""

import contextlib
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hardwon import Record
from hardwon.kernel import AGENT_WRITTEN, replace
from hardwon.plugin import Warn, Workspace, file_version, one_line, read_text

INDEX = "MEMORY.md"

_MAX_SLUG_LENGTH = 200
# The generated lines of an index: its heading, and a link to each fact.
_INDEX_LINE = r"\s*(?:$|#|[-*] +\[.{0,300}?\]\([^()]{1,300}\.md\))"


class _FactsProvider:
    """Lists the facts in the folders that a subclass names. A key is a file's absolute path."""

    def __init__(self, workspace: Workspace, settings: None = None) -> None:
        git_folder = workspace.private.parent
        # All worktrees share the facts of the main one.
        main_root = git_folder.parent if git_folder.name == ".git" else workspace.root
        self._roots = dict.fromkeys([workspace.root, main_root])

    def scan(self) -> dict[str, str]:
        found = {}
        for folder in self._folders():
            with contextlib.suppress(OSError), os.scandir(folder) as entries:
                for entry in entries:
                    with contextlib.suppress(OSError):
                        if is_fact_file(entry.name) and entry.is_file():
                            found[Path(entry).as_posix()] = file_version(entry.stat())
        return found

    def load(self, key: str, warn: Warn) -> list[Record]:
        return read_fact(read_text(Path(key)), Path(key), key, warn)

    def _folders(self) -> Iterator[Path]:
        raise NotImplementedError


class ReasonixProvider(_FactsProvider):
    """Lists Reasonix's facts for this project, and its global ones."""

    name = "reasonix"

    def _folders(self) -> Iterator[Path]:
        home = reasonix_home()
        for root in self._roots:
            yield home / "projects" / re.sub(r"[/\\:]", "-", str(root)) / "memory"
        yield home / "memory" / "global"


class ClaudeFactsProvider(_FactsProvider):
    """Lists Claude Code's auto-memory for this project."""

    name = "claude"

    def _folders(self) -> Iterator[Path]:
        if moved := moved_claude_facts():
            yield moved
            return
        home = claude_home()
        for root in self._roots:
            slug = re.sub("[^A-Za-z0-9]", "-", str(root))
            if len(slug) <= _MAX_SLUG_LENGTH:
                yield home / "projects" / slug / "memory"
            elif len(cut := list(home.glob(f"projects/{slug[:_MAX_SLUG_LENGTH]}*/memory"))) == 1:
                yield cut[0]


def reasonix_home() -> Path:
    """Return the folder where Reasonix keeps this user's files."""
    if chosen := os.environ.get("REASONIX_STATE_HOME") or os.environ.get("REASONIX_HOME"):
        return Path(os.path.abspath(os.path.expanduser(chosen)))
    home = Path(os.path.expanduser("~"))
    windows = os.environ.get("APPDATA") if os.name == "nt" else None
    default = Path(windows, "reasonix") if windows else home / ".reasonix"
    return default if os.path.isdir(default) else home / ".config" / "reasonix"


def claude_home() -> Path:
    """Return the folder where Claude Code keeps this user's files."""
    chosen = os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"
    return Path(os.path.abspath(os.path.expanduser(chosen)))


def moved_claude_facts() -> Path | None:
    """Return the user's `autoMemoryDirectory`, if set. A repository's setting is not trusted."""
    with contextlib.suppress(OSError, ValueError, TypeError, KeyError):
        moved = json.loads((claude_home() / "settings.json").read_bytes())["autoMemoryDirectory"]
        if (folder := Path(os.path.expanduser(moved))).is_absolute():
            return folder
    return None


def is_fact_file(name: str) -> bool:
    return name.lower().endswith(".md") and not name.startswith(".") and name.isprintable()


def read_fact(text: str, path: Path, name: str, warn: Warn) -> list[Record]:
    """Return a fact file as an agent's note. For an index, keep only lines that a person added."""
    from hardwon.plugin import mint_id, parse_record, redact, split_front_matter

    given, body = split_front_matter(redact(text)[0], name)
    if path.name.lower() == INDEX.lower():
        body = "\n".join(line for line in body.split("\n") if not re.match(_INDEX_LINE, line))
    front = _lower_keys(given)
    front |= {key: value for key, value in _lower_keys(front.get("metadata")).items() if value}
    description = _as_line(front.get("description"))
    if not (body.strip() or description):
        return []
    kind = _as_line(front.get("fact_type") or front.get("type") or "project").lower()
    is_global = path.parent.name == "global" or front.get("scope") == "global"
    default = "pinned" if is_global and kind in ("user", "feedback") else "relevant"
    pinned = _as_line(front.get("activation") or default).lower() == "pinned"
    keywords = re.findall(r"[^\s,]+", _as_line(front.get("keywords")))
    fields = {
        "id": front.get("id"),
        "title": _as_line(front.get("title")),
        "body": f"{description}\n\n{body.strip()}",
        "tags": [kind, "pinned", *keywords] if pinned else [kind, *keywords],
        "created": front.get("created_at") or front.get("modified"),
        "expires": front.get("expires_at"),
        "origin": {"source": f"fact file {path.name}", "trust_class": AGENT_WRITTEN},
    }
    record = parse_record(fields, name, warn)
    # Two tools, or two scopes, may each have a fact with the same name.
    stem = _as_line(front.get("name")) or path.stem
    id = mint_id(stem, [path.name, is_global, path.is_relative_to(claude_home())])
    return [replace(record, id=record.id or id, tier="personal" if is_global else "private")]


def _lower_keys(fields: object) -> dict[str, Any]:
    return {key.lower(): value for key, value in fields.items()} if isinstance(fields, dict) else {}


def _as_line(value: object) -> str:
    """Return a value as one line. Older files do not quote it, so it may have parsed as a list."""
    items = value if isinstance(value, list) else [value]
    return one_line(", ".join(str(item) for item in items if item is not None))
