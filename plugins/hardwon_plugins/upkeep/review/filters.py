"""Narrowing the review queue by source, type and path."""

from collections import Counter
from collections.abc import Sequence
from posixpath import dirname

from hardwon import Record
from hardwon.plugin import Workspace, anchor_path, matches, pattern_roots
from hardwon_plugins.upkeep.review.queue import QueueItem


def source_of(record: Record) -> str:
    """Return `git`, `agent`, or the file or other input that a record was learned from."""
    source = record.origin.source or ""
    if record.agent_written:
        return "agent"
    return "git" if source.startswith(("commit ", "git history")) else source or "unknown"


def count_sources(queue: Sequence[QueueItem]) -> dict[str, int]:
    """Return the number of records from each source or folder of sources, the largest first."""
    sources = [source_of(item.record) for item in queue]
    files = Counter(dirname(source) for source in {*sources})
    names = (dirname(s) if dirname(s) and files[dirname(s)] > 1 else s for s in sources)
    return dict(Counter(names).most_common())


def filter_queue(
    queue: Sequence[QueueItem],
    workspace: Workspace,
    sources: Sequence[str],
    types: Sequence[str],
    paths: Sequence[str],
) -> list[QueueItem]:
    """Keep the records that pass every filter. A filter with several values takes any of them."""
    sources = [*sources, *(workspace.relative(source) or source for source in sources)]
    paths = [workspace.relative(path) or path for path in paths]
    types = [name.lower() for name in types]
    return [
        item
        for item in queue
        if (not sources or any(_is_from(item.record, source) for source in sources))
        and (not types or item.record.type in types)
        and (not paths or any(_is_about(item.record, path) for path in paths))
    ]


def _is_from(record: Record, source: str) -> bool:
    own = source_of(record)
    return source.lower() == own.lower() or source == record.origin.source or _within(own, source)


def _is_about(record: Record, path: str) -> bool:
    """Return whether the record's scope covers the path, or lies within it."""
    patterns = [p for p in (*record.files, *map(anchor_path, record.anchors)) if p[0] != "!"]
    roots = [root for pattern in patterns for root in pattern_roots(pattern)]
    return any(matches(pattern, path) for pattern in patterns) or any(
        _within(each.removeprefix("./").lstrip("/"), path) for each in (*patterns, *roots)
    )


def _within(path: str, outer: str) -> bool:
    """Return whether a path is this file, is in this folder, or matches this glob."""
    inside = f"{path}/".startswith(f"{outer.rstrip('/')}/")
    return inside or outer == "." or ("*" in outer and matches(outer, path))
