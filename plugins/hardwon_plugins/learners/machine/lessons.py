"""The parts that every lesson from machine output is built of."""

from __future__ import annotations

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

TOOL_EVIDENCE = "tool-evidence"
MAX_LESSONS = 25
MAX_FILES = 20
MAX_ANCHORS = 3

# Any change touches these, so a lesson scoped to one of them would be recalled all the time.
_TOO_BROAD = ("source", "test", "docs")


def capped(
    signal: Signal, proposals: Iterable[Proposal], limit: int = MAX_LESSONS
) -> Iterator[Proposal]:
    """One proposal for each key, with the files of all, up to the limit. The rest are counted."""
    by_key: dict[str, Proposal] = {}
    for proposal in proposals:
        first = by_key.setdefault(proposal.key, proposal)
        files = tuple(dict.fromkeys([*first.record.files, *proposal.record.files]))[:MAX_FILES]
        by_key[proposal.key] = replace(first, record=replace(first.record, files=files))
    if len(by_key) > limit:
        warn_capped(signal, len(by_key), limit)
    return islice(by_key.values(), limit)


def warn_capped(signal: Signal, found: int, limit: int = MAX_LESSONS) -> None:
    signal.warn(
        f"{signal.name}: left out {count(found - limit, 'more lesson')}, since one input "
        f"proposes at most {limit}; split it to learn the rest"
    )


def title(text: str) -> str:
    return shorten(one_line(text), 120)


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def quoted(lines: Iterable[str]) -> str:
    """A Markdown code block. It is indented, because a fence could be closed from inside."""
    return "\n".join(f"    {line}" for line in lines)


def some(names: Sequence[str], shown: int = 8) -> str:
    """`a, b and 3 more`."""
    listed = ", ".join(shorten(name, 100) for name in names[:shown])
    return listed + (f" and {len(names) - shown:,} more" if len(names) > shown else "")


def shape(text: str) -> str:
    """`text` without what differs from run to run, for use in a key."""
    varying = r"<tmp>\S*|\b0x[0-9a-f]+|\b[0-9a-f][0-9a-f-]{6,}\b|(?<![a-z\d])\d[\d.]*"
    return one_line(re.sub(varying, "#", text.lower()))


def when(time: str) -> str | None:
    """A tool's time as a record keeps it, or None if it is not a time."""
    try:
        return parse_time(time) if time else None
    except ValueError:
        return None


def agreed_areas(files: Iterable[str], text: str) -> tuple[str, ...]:
    """The areas that both the paths and the words point to, since an area widens a lesson."""
    of_files = {area for file in files for area in areas_of(file)}
    of_words = areas_in(text.replace("_", " "))
    return tuple(area for area in of_words if area in of_files and area not in _TOO_BROAD)
