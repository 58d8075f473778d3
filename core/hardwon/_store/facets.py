"""What the index files a record under. A change here needs a new LAYOUT."""

from __future__ import annotations

from collections.abc import Iterator

from hardwon._model.matching import anchor_path, pattern_roots
from hardwon._model.record import Record
from hardwon._store.words import neighbourhoods, words


def included(record: Record) -> list[str]:
    """The file patterns, less those that exclude."""
    return [pattern for pattern in record.files if not pattern.startswith("!")]


def columns(record: Record) -> list[str]:
    """The words of its title, of its body and of its paths."""
    symbols = [anchor.partition("::")[2] for anchor in record.anchors]
    body = [record.body, *record.checks, record.command or "", *record.tags, *symbols]
    paths = [*included(record), *map(anchor_path, record.anchors), *record.routes]
    return [" ".join(words("\n".join(column))) for column in ([record.title], body, paths)]


def facets_of(record: Record) -> Iterator[tuple[str, str, str]]:
    """Each kind and key that it is looked up by, with the value that a lookup then checks."""
    for pattern in record.files:
        kind, glob = ("except", pattern[1:]) if pattern.startswith("!") else ("file", pattern)
        yield from ((kind, root, glob) for root in pattern_roots(glob))
    yield from (("anchor", anchor_path(anchor), anchor) for anchor in record.anchors)
    paths = [*(f for f in included(record) if "*" not in f), *map(anchor_path, record.anchors)]
    yield from {("near", near, "") for path in paths for near in neighbourhoods(path)}
    yield from (("area", "", area) for area in record.areas)
    yield from (("tag", tag.lower(), tag) for tag in record.tags)
    yield from (("route", "", route) for route in record.routes)
    yield from (("supersedes", "", old) for old in record.supersedes if old != record.id)
    if isinstance(renames := record.extra.get("renames"), dict):  # See the History protocol.
        yield from (("rename", new, str(old)) for new, old in renames.items())
