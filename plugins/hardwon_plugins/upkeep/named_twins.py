"""The twins that a draft names: places that its author believes still have the mistake."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from hardwon import HardwonError, Record, UsageError
from hardwon.plugin import Workspace, is_secret_file, one_line, read_text, shorten
from hardwon_plugins.guards.quoting import redacted_lines

_PLACE = r"(?s)(.+?):(\d{1,9})\b[\s:,-]*(.*)"
_MAX_TEXT = 200
_MAX_TRIED = 50


class NamedTwin(NamedTuple):
    """A line that is believed to have a lesson's mistake, its redacted text, and the reason."""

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
        if 0 < number <= len(lines) and 0 < len(lines[number - 1].strip()) <= _MAX_TEXT:
            why = shorten(one_line(place[3]), _MAX_TEXT)
            return NamedTwin(path, number, _shown(lines, number), why)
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
            lines = _lines(workspace, path)
            if code and (now := _find(lines, code, then)):
                yield NamedTwin(path, now, _shown(lines, now), why)


def _find(lines: Sequence[str], code: str, then: int) -> int | None:
    """Return the number nearest to `then` of a line that is `code`, before or after redaction."""
    start = re.split(r"(?i)\[redacted]", code)[0]
    alike = (n for n, line in enumerate(lines, 1) if line.strip().startswith(start))
    nearest = sorted(alike, key=lambda n: abs(n - then))[:_MAX_TRIED]
    return next((n for n in nearest if code in (lines[n - 1].strip(), _shown(lines, n))), None)


def _shown(lines: Sequence[str], number: int) -> str:
    return redacted_lines(lines, [number])[0].strip()


def _lines(workspace: Workspace, path: str) -> list[str]:
    """Return a file's lines, or none if it cannot be shown."""
    try:
        return [] if is_secret_file(path) else read_text(workspace.require_inside(path)).split("\n")
    except HardwonError:
        return []
