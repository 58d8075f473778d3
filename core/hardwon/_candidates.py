"""Finding the records that have anything to do with a query, and noting how."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hardwon._areas import areas_of
from hardwon._index import Entry, Index
from hardwon._matching import ancestors, matches, route_matches
from hardwon._results import Query
from hardwon._words import terms

Areas = Mapping[str, Sequence[str]]


class Match(NamedTuple):
    """A file or route of the change (`subject`) that falls within one item of a record's scope."""

    kind: str
    subject: str
    scope: str


class Candidate:
    """A record that matches by `text`, which is its BM25 score, or by scope."""

    __slots__ = ("entry", "matches", "text")

    def __init__(self, entry: Entry, text: float = 0.0) -> None:
        self.entry = entry
        self.text = text
        self.matches: list[Match] = []


def find_candidates(index: Index, query: Query, areas: Areas) -> list[Candidate]:
    """Everything that matches, gated or not. Without a task, only scope counts."""
    found = {entry.row: Candidate(entry, text) for entry, text in index.search(terms(query.task))}
    for entry, match in _scope_matches(index, query, areas):
        if entry.row not in found:
            found[entry.row] = Candidate(entry)
        found[entry.row].matches.append(match)
    for tag in query.tags:
        tagged = {entry.row: entry for _, _, entry in index.facets("tag", [tag.lower()])}
        if tag == query.tags[0] and not (query.task.strip() or query.files or query.routes):
            found = {row: Candidate(entry) for row, entry in tagged.items()}
        found = {row: candidate for row, candidate in found.items() if row in tagged}
    return list(found.values())


def _scope_matches(index: Index, query: Query, areas: Areas) -> list[tuple[Entry, Match]]:
    below: dict[str, list[str]] = defaultdict(list)
    in_area: dict[str, list[str]] = defaultdict(list)
    for path in query.files:
        for folder in ancestors(path):
            below[folder].append(path)
        for area in areas_of(path, areas):
            in_area[area].append(path)

    found = []
    covered: dict[tuple[str, str], list[str]] = {}
    for root, pattern, entry in index.facets("file", below):
        if (root, pattern) not in covered:
            covered[root, pattern] = [path for path in below[root] if matches(pattern, path)]
        found += [(entry, Match("file", path, pattern)) for path in covered[root, pattern]]
    for path, anchor, entry in index.facets("anchor", query.files):
        found.append((entry, Match("anchor", path, anchor)))
    for area, _, entry in index.facets("area", in_area):
        found.append((entry, Match("area", in_area[area][0], area)))
    for _, route, entry in index.facets("route", [""]) if query.routes else ():
        found += [
            (entry, Match("route", r, route)) for r in query.routes if route_matches(route, r)
        ]
    return found
