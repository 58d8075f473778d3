"""Read a tool call from a payload: the command that it runs, or the files that it changes."""

import os
from collections.abc import Callable
from functools import partial

from hardwon_plugins.hosts.host import Payload, string

# A file's path, the function that gives its new text (None if it is deleted), and its new path.
PlannedEdit = tuple[str, Callable[[str], str] | None, str]

READING_TOOLS = ("Read", "read_file")

_SHELLS = ("Bash", "PowerShell", "run_shell_command", "Shell", "run_in_terminal")
_BACKGROUND = ("run_in_background", "is_background", "isBackground")
EDITING_TOOLS = (
    *("Edit", "MultiEdit", "Write", "NotebookEdit", "apply_patch"),
    *("replace", "write_file", "StrReplace", "Delete"),
    *("create_file", "replace_string_in_file", "multi_replace_string_in_file"),
    *("insert_edit_into_file", "edit_notebook_file"),
)


class ToolCall:
    """A tool's name and arguments, under whichever keys the host gives them."""

    def __init__(self, payload: Payload, cwd: str) -> None:
        bare_command = "tool_name" not in payload and "command" in payload
        self.name = "Shell" if bare_command else string(payload, "tool_name")
        given = payload if bare_command else payload.get("tool_input")
        self.arguments = given if isinstance(given, dict) else {"input": given}
        self.is_shell = self.name in _SHELLS
        self.command = string(self.arguments, "command") if self.is_shell else ""
        self.folder = os.path.join(cwd, _first(self.arguments, "dir_path", "working_directory"))
        self.in_background = any(map(self.arguments.get, _BACKGROUND))

    def paths(self) -> list[str]:
        """Return the absolute paths that a reading or editing tool names."""
        if self.name in READING_TOOLS:
            return list(filter(None, [self._path(self.arguments)]))
        return [path for old, _, new in self.edits() for path in (old, new) if path]

    def edits(self) -> list[PlannedEdit]:
        """Return what the tool does to each file, with absolute paths."""
        if self.name not in EDITING_TOOLS:
            return []
        if path := self._path(self.arguments):
            return [(path, None if self.name == "Delete" else partial(_edited, self.arguments), "")]
        if isinstance(steps := self.arguments.get("replacements"), list):
            by_file: dict[str, list[object]] = {}
            for step in steps:
                by_file.setdefault(self._path(step), []).append(step)
            return [(p, partial(_edited, {"edits": each}), "") for p, each in by_file.items() if p]
        from hardwon_plugins.hosts.patches import read_patch

        return read_patch(_first(self.arguments, "command", "input", "patch"), self.folder)

    def _path(self, arguments: object) -> str:
        path = _first(arguments, "file_path", "filePath", "path", "notebook_path")
        return path and os.path.normpath(os.path.join(self.folder, path))


def _edited(arguments: object, text: str) -> str:
    """Return a file's text after an edit. A host may apply one that fits only loosely."""
    if not isinstance(arguments, dict):
        return text
    if isinstance(steps := arguments.get("edits"), list):
        for step in steps:
            text = _edited(step, text)
        return text
    if any(isinstance(arguments.get(key), str) for key in ("content", "contents", "file_text")):
        return _first(arguments, "content", "contents", "file_text")
    if cell := _first(arguments, "new_source", "newCode"):
        return f"{text}\n{cell}\n"
    old = _first(arguments, "old_string", "old_str", "oldString").replace("\r\n", "\n")
    new = _first(arguments, "new_string", "new_str", "newString")
    if sketch := string(arguments, "code"):  # New lines among old ones, which a model merges in.
        old = new = sketch
    elif old in text:
        # Hosts refuse a text that occurs twice, unless they were told to replace each one.
        return text.replace(old, new) if old else text + new
    from hardwon_plugins.hosts.patches import Hunk, apply_hunks

    return apply_hunks([Hunk([], old.splitlines(), new.splitlines())], text)


def _first(values: object, *keys: str) -> str:
    return next(filter(None, (string(values, key) for key in keys)), "")
