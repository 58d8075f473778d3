"""The fact folders of Reasonix and Claude Code, read in place: one Markdown file a fact."""

from __future__ import annotations

import contextlib
import json
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from hardwon import Record
from hardwon.plugin import (
    Warn,
    Workspace,
    file_version,
    mint_id,
    one_line,
    parse_record,
    read_text,
)

INDEX = "MEMORY.md"

_LONGEST_SLUG = 200
# What an index holds by itself: its heading, and a link to each fact.
_INDEX_LINE = r"\s*(?:$|#|[-*] +\[.{0,300}?\]\([^()]{1,300}\.md\))"


class _FactsProvider:
    """A key is a file's absolute path."""

    def __init__(self, workspace: Workspace, settings: None = None) -> None:
        self._workspace = workspace
        common = workspace.private.parent
        # All worktrees share the main one's folder.
        self._roots = dict.fromkeys([workspace.root, *([common.parent] * (common.name == ".git"))])

    def scan(self) -> dict[str, str]:
        found = {}
        for folder in self._folders():
            with contextlib.suppress(OSError), os.scandir(folder) as entries:
                for entry in entries:
                    with contextlib.suppress(OSError):
                        if is_fact(entry.name) and entry.is_file():
                            found[Path(entry).as_posix()] = file_version(entry.stat())
        return found

    def load(self, key: str, warn: Warn) -> list[Record]:
        return read_fact(read_text(Path(key)), Path(key), key, warn)

    def _folders(self) -> Iterator[Path]:
        raise NotImplementedError


class ReasonixProvider(_FactsProvider):
    """This project's facts, and the global ones."""

    name = "reasonix"

    def _folders(self) -> Iterator[Path]:
        home = reasonix_home()
        for root in self._roots:
            yield home / "projects" / re.sub(r"[/\\:]", "-", str(root)) / "memory"
        yield home / "memory" / "global"


class ClaudeFactsProvider(_FactsProvider):
    """Claude Code's auto-memory for this project."""

    name = "claude"

    def _folders(self) -> Iterator[Path]:
        if moved := moved_claude_facts():
            yield moved
            return
        home = claude_home()
        for root in self._roots:
            slug = re.sub("[^A-Za-z0-9]", "-", str(root))
            if len(slug) <= _LONGEST_SLUG:
                yield home / "projects" / slug / "memory"
            elif len(cut := list(home.glob(f"projects/{slug[:_LONGEST_SLUG]}*/memory"))) == 1:
                yield cut[0]


def reasonix_home() -> Path:
    """Where Reasonix keeps this user's files."""
    if chosen := os.environ.get("REASONIX_STATE_HOME") or os.environ.get("REASONIX_HOME"):
        return Path(os.path.abspath(os.path.expanduser(chosen)))
    home = Path(os.path.expanduser("~"))
    windows = os.environ.get("APPDATA") if os.name == "nt" else None
    usual = Path(windows, "reasonix") if windows else home / ".reasonix"
    return usual if os.path.isdir(usual) else home / ".config" / "reasonix"


def claude_home() -> Path:
    """Where Claude Code keeps this user's files."""
    chosen = os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"
    return Path(os.path.abspath(os.path.expanduser(chosen)))


def moved_claude_facts() -> Path | None:
    """The folder that the user's own settings choose. A repository's could name any folder."""
    with contextlib.suppress(OSError, ValueError, TypeError, KeyError):
        moved = json.loads((claude_home() / "settings.json").read_bytes())["autoMemoryDirectory"]
        if (folder := Path(os.path.expanduser(moved))).is_absolute():
            return folder
    return None


def is_fact(name: str) -> bool:
    return name.lower().endswith(".md") and not name.startswith(".") and name.isprintable()


def read_fact(text: str, path: Path, name: str, warn: Warn) -> list[Record]:
    """The fact in a file, as an agent's note. Of an index, only the lines that a person added."""
    from hardwon.plugin import redact, split_front_matter

    given, body = split_front_matter(redact(text)[0], name)
    if path.name.lower() == INDEX.lower():
        body = "\n".join(line for line in body.split("\n") if not re.match(_INDEX_LINE, line))
    front = _lowered(given)
    front |= {key: value for key, value in _lowered(front.get("metadata")).items() if value}
    description = _line(front.get("description"))
    if not (body.strip() or description):
        return []
    kind = _line(front.get("fact_type") or front.get("type") or "project").lower()
    everywhere = path.parent.name == "global" or front.get("scope") == "global"
    usual = "pinned" if everywhere and kind in ("user", "feedback") else "relevant"
    pinned = _line(front.get("activation") or usual).lower() == "pinned"
    fields = {
        "id": front.get("id"),
        "title": _line(front.get("title")),
        "body": f"{description}\n\n{body.strip()}",
        "tags": [kind, *["pinned"] * pinned, *re.findall(r"[^\s,]+", _line(front.get("keywords")))],
        "created": front.get("created_at") or front.get("modified"),
        "expires": front.get("expires_at"),
        "origin": {"source": f"fact file {path.name}", "trust_class": "agent-proposal-untrusted"},
    }
    record = parse_record(fields, name, warn)
    # Two tools, or two scopes, may each have a fact of one name.
    stem = _line(front.get("name")) or path.stem
    id = mint_id(stem, [path.name, everywhere, path.is_relative_to(claude_home())])
    return [replace(record, id=record.id or id, tier="personal" if everywhere else "private")]


def _lowered(fields: object) -> dict[str, Any]:
    return {key.lower(): value for key, value in fields.items()} if isinstance(fields, dict) else {}


def _line(value: object) -> str:
    """A value as one line. Older files leave it unquoted, so it may have parsed as a list."""
    items = value if isinstance(value, list) else [value]
    return one_line(", ".join(str(item) for item in items if item is not None))
