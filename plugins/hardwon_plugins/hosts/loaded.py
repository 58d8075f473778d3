"""Find the instruction files that a host loads itself, so the hook does not repeat them."""

import contextlib
import json
import os
import re
from collections.abc import Iterable
from pathlib import Path

from hardwon import InputError
from hardwon.plugin import Workspace, read_text
from hardwon_plugins.compat.reasonix.provider import claude_home, moved_claude_facts
from hardwon_plugins.hosts.tool_calls import READING_TOOLS
from hardwon_plugins.rule_files.listing import with_imports

_AFTER_A_READ = ("Edit", "MultiEdit", "NotebookEdit")  # Claude Code reads a file before it edits.
_CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
# These hosts load each file of their own kinds when it applies.
_OWN_FILES = {
    "copilot": (
        *("/AGENTS.md", "/CLAUDE.md", "/GEMINI.md", "/.github/copilot-instructions.md"),
        ".github/instructions/*",
    ),
    "cursor": ("**/AGENTS.md", "/CLAUDE.md", "/.cursorrules", "**/.cursor/rules/*"),
}


def loaded_by(host: str, workspace: Workspace, tool: str = "") -> list[str]:
    """Return patterns for the files that `host` loads in the working directory.

    A deeper file, or a rule with `paths`, loads only when the host reads a file in its scope.
    So those do not count after any other `tool`, such as a shell.
    """
    if host in _OWN_FILES:
        return list(_OWN_FILES[host])
    reads = not tool or tool in (*READING_TOOLS, *_AFTER_A_READ)
    above = [workspace.cwd, *workspace.cwd.parents]
    inside = above[: above.index(workspace.root) + 1] if workspace.root in above else []
    if host == "codex":  # One file a folder, no deeper than where it works, and no imports.
        found = (_existing([folder], ("AGENTS.override.md", "AGENTS.md"))[:1] for folder in inside)
        return _patterns(workspace, (file for files in found for file in files))
    if host == "gemini":
        names, others = _gemini_names(workspace), list[str]()
        files = _existing(inside, names)
    else:
        home = claude_home()
        names = ["CLAUDE.md", "CLAUDE.local.md"]
        own_notes = moved_claude_facts() or home / "projects"
        others = [f"{own_notes.as_posix()}/"]
        files = [file for file in _existing(above, _CLAUDE_FILES) if file.parent != home]
        if not files:
            names, files = [*names, "AGENTS.md"], _existing(inside, ["AGENTS.md"])
        names.append(".claude/rules/*")
        files += [] if reads else _unconditional_rules(workspace, inside)
    anywhere = [f"{imports}**/{name}" for name in names for imports in ("", "@")] if reads else []
    own = [workspace.display(file) for file in files if file.is_relative_to(workspace.root)]
    files += [workspace.root / p for found in with_imports(workspace, own).values() for p in found]
    return [*anywhere, *others, *_patterns(workspace, files)]


def _unconditional_rules(workspace: Workspace, folders: list[Path]) -> list[Path]:
    """Return the files in `.claude/rules` that have no `paths`, and so load at the start."""
    files = (file for folder in folders for file in folder.glob(".claude/rules/**/*.md"))
    scoped = r"\s*---\s*\n(?:(?!---).*\n)*?paths\s*:"
    return [file for file in files if not re.match(scoped, _read_or_empty(workspace, file))]


def _existing(folders: Iterable[Path], names: Iterable[str]) -> list[Path]:
    return [folder / name for folder in folders for name in names if os.path.isfile(folder / name)]


def _patterns(workspace: Workspace, files: Iterable[Path]) -> list[str]:
    """Return a pattern for each file and its link target: CLAUDE.md often links to AGENTS.md."""
    both = {path for file in files for path in (file, Path(os.path.realpath(file)))}
    return sorted(f"/{workspace.display(p)}" for p in both if p.is_relative_to(workspace.root))


def _gemini_names(workspace: Workspace) -> list[str]:
    settings = _read_or_empty(workspace, workspace.root / ".gemini/settings.json")
    with contextlib.suppress(ValueError, LookupError, TypeError):
        if '"fileName"' in settings:
            from hardwon_plugins.hosts.json_edit import without_comments

            names = json.loads(without_comments(settings))["context"]["fileName"]
            return [names] if isinstance(names, str) else [str(name) for name in names]
    return ["GEMINI.md"]


def _read_or_empty(workspace: Workspace, file: Path) -> str:
    with contextlib.suppress(InputError):
        return read_text(file) if workspace.contains(file) else ""
    return ""
