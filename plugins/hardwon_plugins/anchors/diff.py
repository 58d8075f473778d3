"""Comparing two versions of a file line by line."""

import difflib
from itertools import islice, takewhile

from hardwon.plugin import redact, shorten
from hardwon_plugins.anchors.anchor import Lines, Ranges
from hardwon_plugins.anchors.source import Source

# difflib takes quadratic time at worst.
_MAX_COMPARED = 3000
_MAX_SHOWN = 40


def short_diff(before: Source, old_at: Ranges, after: Source, new_at: Ranges) -> str:
    """Return a short unified diff between two sets of line ranges, with secrets redacted."""
    old, new = _lines_in(before, old_at), _lines_in(after, new_at)
    skipped = max(_shared_prefix(old, new) - 2, 0)
    old, new = (part[skipped : skipped + _MAX_COMPARED] for part in (old, new))
    old, new = (redact("\n".join(part))[0].split("\n") for part in (old, new))
    rows = list(islice(difflib.unified_diff(old, new, n=2, lineterm=""), 3, None))
    shown = ["…" if row.startswith("@@") else shorten(row, 200) for row in rows[:_MAX_SHOWN]]
    more = [f"… and {len(rows) - _MAX_SHOWN:,} more lines"] if len(rows) > _MAX_SHOWN else []
    return "\n".join([*shown, *more])


def map_lines(old_lines: Lines, before: Source, after: Source) -> Lines | None:
    """Return the lines of `after` that replaced `old_lines`, or None if they were deleted."""
    old, new = ([line.strip() for line in each.text.split("\n")] for each in (before, after))
    start = min(_shared_prefix(old, new), old_lines.first - 1)
    end = min(_shared_prefix(old[::-1], new[start:][::-1]), max(len(old) - old_lines.last, 0))
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    if max(len(old), len(new)) > _MAX_COMPARED:
        return old_lines
    first, last = old_lines.first - 1 - start, old_lines.last - start
    mapped: list[int] = []
    for _, a, b, c, d in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if a < last and b > first:
            wanted = range(max(a, first) - a + c, min(b, last) - a + c)
            mapped += wanted if b - a == d - c else range(c, d)
    mapped = [number for number in mapped if new[number]]
    return Lines(start + mapped[0] + 1, start + mapped[-1] + 1) if mapped else None


def _lines_in(source: Source, ranges: Ranges) -> list[str]:
    rows = source.text.removesuffix("\n").split("\n")
    return [row for first, last in ranges for row in rows[first - 1 : last]]


def _shared_prefix(old: list[str], new: list[str]) -> int:
    """Return how many leading lines are equal."""
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(old, new, strict=False)))
