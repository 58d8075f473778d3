"""Find the records that match a query, and note how each one matches."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from hardwon._model.matching import ancestors, matches, route_matches
from hardwon._model.results import Query
from hardwon._recall.terms import symbols, terms
from hardwon._recall.vocabulary import is_generic
from hardwon._store.index import Entry, Index

Areas = Mapping[str, Sequence[str]]

_GENERIC_WEIGHT = 0.4


class Match(NamedTuple):
    """A file or route of the change (`subject`) that falls within one item of a record's scope."""

    kind: str
    subject: str
    scope: str


class Term:
    """A word of the task, and the rows that contain it: anywhere, in the title, and in a path.

    Attributes:
        generic: Whether it could appear in a task about anything.
        rarity: Near 0 for a word that every record contains, and 1 for one that none does.
        weight: Its weight in ranking: its rarity, reduced for a generic word.
    """

    def __init__(self, word: str, index: Index, size: int) -> None:
        self._index = index
        self.word = word
        self.rows = index.rows_containing(word)
        self.generic = is_generic(word)
        self.rarity = rarity(len(self.rows), size)
        self.weight = self.rarity * (_GENERIC_WEIGHT if self.generic else 1)

    @cached_property
    def in_title(self) -> set[int]:
        return set(self._index.rows_containing(self.word, "title") if self.rows else ())

    @cached_property
    def in_paths(self) -> set[int]:
        return set(self._index.rows_containing(self.word, "paths") if self.rows else ())


class Candidate:
    """A matching record, with the task's `terms`, scope `matches` and diff `symbols` it has."""

    __slots__ = ("entry", "matches", "symbols", "terms")

    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        self.terms: tuple[Term, ...] = ()
        self.matches: tuple[Match, ...] = ()
        self.symbols: tuple[str, ...] = ()


class Search(NamedTuple):
    """The task's words, the matching records, and the number that a shortlist left out."""

    terms: list[Term]
    candidates: list[Candidate]
    left_out: int = 0


def rarity(row_count: int, size: int) -> float:
    """Return inverse document frequency, scaled from 0 to 1 so that it suits any store size."""
    size = max(size, row_count, 1)
    return math.log((size + 1) / (row_count + 0.5)) / math.log((size + 1) / 0.5)


def find_candidates(
    index: Index,
    query: Query,
    areas: Areas,
    *,
    also: Iterable[tuple[Match, list[int]]] = (),
    shortlist: Callable[[list[Term], Index], Iterable[int]] | None = None,
) -> Search:
    """Return every record that matches the query, including those that the gate will withhold.

    `also` adds scope matches that the caller found. `shortlist` picks which text matches to keep.
    """
    task_terms = list(_task_terms(index, query.task))
    by_text = set[int]().union(*(term.rows for term in task_terms))
    scoped = [*_scope_matches(index, query, areas), *also]
    named = list(_changed_symbols(index, query.code))
    rows = set(shortlist(task_terms, index) if shortlist and not query.tags else by_text)
    rows.update(*(matching_rows for _, matching_rows in [*scoped, *named]))
    found = {entry.row: Candidate(entry) for entry in index.entries(rows)}
    for term in task_terms:
        for row in rows.intersection(term.rows):
            found[row].terms += (term,)
    for match, matching_rows in scoped:
        for row in matching_rows:
            found[row].matches += (match,)
    for name, matching_rows in named:
        for row in matching_rows:
            found[row].symbols += (name,)
    for tag in query.tags:
        tagged = {entry.row: entry for _, _, entry in index.facets("tag", [tag.lower()])}
        if tag == query.tags[0] and not (query.task.strip() or query.files or query.routes):
            found = {row: Candidate(entry) for row, entry in tagged.items()}
        found = {row: candidate for row, candidate in found.items() if row in tagged}
    return Search(task_terms, list(found.values()), len(by_text - rows))


def _task_terms(index: Index, task: str) -> Iterator[Term]:
    """Yield a term for each distinct word of the task."""
    size, seen = index.size, set()
    for word in terms(task):
        term = Term(word, index, size)
        # Forms of one word, such as `retry` and `retries`, start alike and find the same rows.
        identity = (word[:4], *term.rows) if term.rows else word
        if identity not in seen:
            seen.add(identity)
            yield term


def _changed_symbols(index: Index, code: str) -> Iterator[tuple[str, list[int]]]:
    """Yield each name in the changed lines that few records mention, with those records' rows."""
    few = max(5, index.size // 200)
    for word, name in symbols(code).items():
        if 0 < len(rows := index.rows_containing(word, "title body")) <= few:
            yield name, rows


def _scope_matches(index: Index, query: Query, areas: Areas) -> Iterator[tuple[Match, list[int]]]:
    """Yield each scope match with its rows, without the records that exclude the file."""
    excepted: dict[str, set[int]] = defaultdict(set)
    for match, rows in _pattern_matches(index, "except", query.files):
        excepted[match.subject].update(rows)
    for match, rows in _inclusions(index, query, areas):
        outside = excepted.get(match.subject)
        yield match, [row for row in rows if row not in outside] if outside else rows


def _pattern_matches(
    index: Index, kind: str, files: Sequence[str]
) -> Iterator[tuple[Match, list[int]]]:
    below: dict[str, list[str]] = defaultdict(list)
    for path in files:
        for folder in ancestors(path):
            below[folder].append(path)
    for root, pattern, rows in index.facet_rows(kind, below):
        covered = (path for path in below[root] if matches(pattern, path))
        yield from ((Match(kind, path, pattern), rows) for path in covered)


def _inclusions(index: Index, query: Query, areas: Areas) -> Iterator[tuple[Match, list[int]]]:
    yield from _pattern_matches(index, "file", query.files)
    for path, anchor, rows in index.facet_rows("anchor", query.files):
        yield Match("anchor", path, anchor), rows
    # Finding a path's area compiles many patterns, so it waits until a record has an area.
    if by_area := index.facet_rows("area", [""]) if query.files else ():
        from hardwon._model.areas import areas_of

        rows_of = {area: rows for _, area, rows in by_area}
        for path in query.files:
            known = (area for area in areas_of(path, areas) if area in rows_of)
            yield from ((Match("area", path, area), rows_of[area]) for area in known)
    for _, route, rows in index.facet_rows("route", [""]) if query.routes else ():
        covered = (each for each in query.routes if route_matches(route, each))
        yield from ((Match("route", each, route), rows) for each in covered)
