"""Finding a fix in today's code."""

import re
from collections.abc import Mapping, Sequence
from functools import cache

from hardwon import HardwonError
from hardwon.plugin import Workspace, read_text
from hardwon_plugins.leads.sources.patches import PatchedFile

_MIN_LINE = 12  # A shorter line, such as `return x`, could be anywhere.
_LINES_AROUND = 14
_DEFINITION = re.compile(
    r"\s*+(?:(?:export|async|pub\S*|static|public|private|protected)\s++)*+"
    r"(?:def|fn|func|function|sub|fun)\s|[A-Za-z_][^;=(]*+\([^;]*+$"
    r"|\s*+(?:public|private|protected)\b[^;=(]*+\("
)


class PresentCode:
    """Reads the working tree's files, each only once."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._lines = cache(self._read)
        self._stripped = cache(lambda path: [line.strip() for line in self._lines(path)])

    def surviving(self, files: Sequence[PatchedFile], paths: Mapping[str, str]) -> float:
        """Return the share of a commit's new source lines that are still there."""
        found = [
            file.path in paths and line in self._stripped(paths[file.path])
            for file in files
            if file.role == "source"
            for line in _distinctive(file.lines("+"))
        ]
        return sum(found) / len(found) if found else 0.5  # A fix that only deletes tells nothing.

    def function(self, path: str, hunk: Sequence[str]) -> tuple[int, list[str]] | None:
        """Return the first line's number and the lines of the function that a hunk changed.

        Of a long function, only the first line and the part near the change are returned.
        """
        lines, stripped = self._lines(path), self._stripped(path)
        wanted = [line[1:] for sign in "+ " for line in hunk if line.startswith(sign)]
        unique = (line for line in _distinctive(wanted) if stripped.count(line) == 1)
        if (found := next(unique, None)) is None:
            return None
        middle = stripped.index(found)
        above = (
            n for n in range(middle, -1, -1) if _encloses(lines[n], lines[middle], n == middle)
        )
        start = next(above, None)
        first, end = max(middle - _LINES_AROUND, start or 0), middle + _LINES_AROUND + 1
        if start is not None:
            after = range(middle + 1, min(end, len(lines)))
            end = next((n for n in after if _ends(lines[start], lines[n])), end)
        heading = [lines[start], "…"] if start is not None and start < first else []
        return first + 1, [*heading, *lines[first:end]]

    def _read(self, path: str) -> list[str]:
        try:
            return read_text(self._workspace.require_inside(path)).split("\n")
        except HardwonError:
            return []


def _distinctive(lines: Sequence[str]) -> list[str]:
    return [text for line in lines if len(text := line.strip()) >= _MIN_LINE]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _encloses(line: str, inner: str, is_same: bool) -> bool:
    return (is_same or _indent(line) < _indent(inner)) and bool(_DEFINITION.match(line[:300]))


def _ends(definition: str, line: str) -> bool:
    """Return whether a line comes after the function that starts with `definition`."""
    continues = line.lstrip().startswith((")", "{", "}", "#")) or line.rstrip().endswith(":")
    starts_another = _DEFINITION.match(line[:300])
    outside = bool(line.strip()) and _indent(line) <= _indent(definition)
    return outside and bool(starts_another or not continues)
