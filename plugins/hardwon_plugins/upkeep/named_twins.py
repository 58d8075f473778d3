"""The twins that a draft names: places that its author believes still have the mistake."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from hardwon import HardwonError, Record, UsageError
from hardwon.plugin import Workspace, is_secret_file, one_line, read_text, shorten

_PLACE = r"(?s)(.+?):(\d{1,9})\b[\s:,-]*(.*)"
_MAX_TEXT = 200


class NamedTwin(NamedTuple):
    """A line that is believed to have a lesson's mistake, its text, and the reason given."""

    path: str
    line: int
    code: str
    why: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}  {self.why or self.code}"


def parse_twin(workspace: Workspace, written: str) -> NamedTwin:
    """Read `PATH:LINE reason`. Raise UsageError unless that line holds code today."""
    if place := re.fullmatch(_PLACE, written.strip()):
        path, number = workspace.relative(workspace.root / place[1]) or "", int(place[2])
        lines = _lines(workspace, path)
        if 0 < number <= len(lines) and lines[number - 1]:
            why = shorten(one_line(place[3]), _MAX_TEXT)
            return NamedTwin(path, number, lines[number - 1], why)
    raise UsageError(
        f'the twin "{shorten(written, 80)}" is not a line of today\'s code; '
        'write it as "src/pay.py:120 what goes wrong there"'
    )


def open_twins(workspace: Workspace, record: Record) -> Iterator[NamedTwin]:
    """Yield the twins of a lesson whose line still stands, each with its number today."""
    named = record.origin.extra.get("twins")
    for each in named if isinstance(named, list | tuple) else ():
        if isinstance(each, Mapping) and isinstance(then := each.get("line"), int):
            path, code, why = (str(each.get(key, "")) for key in ("path", "code", "why"))
            now = [n for n, line in enumerate(_lines(workspace, path), 1) if line and line == code]
            if now:
                yield NamedTwin(path, min(now, key=lambda n: abs(n - then)), code, why)


def _lines(workspace: Workspace, path: str) -> list[str]:
    """Return a file's lines as they would be stored, or none if it cannot be shown."""
    try:
        text = "" if is_secret_file(path) else read_text(workspace.require_inside(path))
    except HardwonError:
        return []
    return [line if len(line) <= _MAX_TEXT else "" for line in map(str.strip, text.split("\n"))]
