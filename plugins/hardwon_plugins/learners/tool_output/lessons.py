"""Helpers that format, key and limit the lessons learned from tool output."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from hardwon.plugin import (
    Proposal,
    Signal,
    areas_in,
    areas_of,
    count,
    one_line,
    parse_time,
    shorten,
)

MAX_LESSONS = 25
MAX_FILES = 20
MAX_ANCHORS = 3

# Almost every change touches these areas, so a lesson with one would always be recalled.
_TOO_BROAD = ("source", "test", "docs")


def merge_and_limit(
    signal: Signal, proposals: Iterable[Proposal], limit: int = MAX_LESSONS
) -> Iterator[Proposal]:
    """Merge proposals that share a key, and return up to `limit`. Warn if there are more."""
    by_key: dict[str, Proposal] = {}
    for proposal in proposals:
        first = by_key.setdefault(proposal.key, proposal)
        files = tuple(dict.fromkeys([*first.record.files, *proposal.record.files]))[:MAX_FILES]
        by_key[proposal.key] = replace(first, record=replace(first.record, files=files))
    warn_if_over_limit(signal, len(by_key), limit)
    return islice(by_key.values(), limit)


def warn_if_over_limit(signal: Signal, found: int, limit: int = MAX_LESSONS) -> None:
    if found > limit:
        signal.warn(
            f"{signal.name}: left out {count(found - limit, 'more lesson')}, since one input "
            f"proposes at most {limit}; split it to learn the rest"
        )


def title(text: str) -> str:
    return shorten(one_line(text), 120)


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def code_block(lines: Iterable[str]) -> str:
    """Return a Markdown code block. It is indented, because the text could close a fence."""
    return "\n".join(f"    {line}" for line in lines)


def short_list(names: Sequence[str], shown: int = 8) -> str:
    """Return the first few names as `a, b and 3 more`."""
    listed = ", ".join(shorten(name, 100) for name in names[:shown])
    return listed + (f" and {len(names) - shown:,} more" if len(names) > shown else "")


def fingerprint(text: str) -> str:
    """Return `text` with numbers, hashes and temporary paths masked, for use in a key."""
    varying = r"<tmp>\S*|\b0x[0-9a-f]+|\b[0-9a-f][0-9a-f-]{6,}\b|(?<![a-z\d])\d[\d.]*"
    return one_line(re.sub(varying, "#", text.lower()))


def timestamp(time: str) -> str | None:
    """Return a tool's timestamp in the record's format, or None if it is invalid."""
    try:
        return parse_time(time) if time else None
    except ValueError:
        return None


def likely_areas(files: Iterable[str], text: str) -> tuple[str, ...]:
    """Return the areas that both the files and the text suggest, since areas are broad."""
    of_files = {area for file in files for area in areas_of(file)}
    of_words = areas_in(text.replace("_", " "))
    return tuple(area for area in of_words if area in of_files and area not in _TOO_BROAD)
