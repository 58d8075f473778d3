"""What changed between two versions of a file."""

from __future__ import annotations

import difflib
from collections.abc import Sequence
from itertools import islice, takewhile

from hardwon._anchors.anchor import Lines
from hardwon._anchors.source import Source
from hardwon._base.text import shorten
from hardwon._model.redact import redact

# difflib takes quadratic time at worst.
_MAX_COMPARED = 3000
_MAX_SHOWN = 40


def difference(then: Source, was: Sequence[Lines], source: Source, lines: Sequence[Lines]) -> str:
    """A short unified diff of some lines, without secrets."""
    old, new = _text(then, was), _text(source, lines)
    skipped = max(_common(old, new) - 2, 0)
    old, new = (part[skipped : skipped + _MAX_COMPARED] for part in (old, new))
    old, new = (redact("\n".join(part))[0].split("\n") for part in (old, new))
    rows = list(islice(difflib.unified_diff(old, new, n=2, lineterm=""), 3, None))
    shown = ["…" if row.startswith("@@") else shorten(row, 200) for row in rows[:_MAX_SHOWN]]
    more = [f"… and {len(rows) - _MAX_SHOWN:,} more lines"] if len(rows) > _MAX_SHOWN else []
    return "\n".join([*shown, *more])


def shifted(was: Lines, then: Source, source: Source) -> Lines | None:
    """The lines that took the place of some earlier ones. None if nothing did."""
    old, new = ([line.strip() for line in each.text.split("\n")] for each in (then, source))
    start = min(_common(old, new), was.first - 1)
    end = min(_common(old[::-1], new[start:][::-1]), max(len(old) - was.last, 0))
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    if max(len(old), len(new)) > _MAX_COMPARED:
        return was
    first, last = was.first - 1 - start, was.last - start
    taken: list[int] = []
    for _, a, b, c, d in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if a < last and b > first:
            wanted = range(max(a, first) - a + c, min(b, last) - a + c)
            taken += wanted if b - a == d - c else range(c, d)
    taken = [number for number in taken if new[number]]
    return Lines(start + taken[0] + 1, start + taken[-1] + 1) if taken else None


def _text(source: Source, places: Sequence[Lines]) -> list[str]:
    rows = source.text.removesuffix("\n").split("\n")
    return [row for first, last in places for row in rows[first - 1 : last]]


def _common(old: list[str], new: list[str]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(old, new, strict=False)))
