"""Find the records that match a query, and note how each one matches."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from hardwon._model.matching import ancestors, anchor_path, fold_path, matches, route_matches
from hardwon._model.results import Query
from hardwon._recall.terms import symbols, terms
from hardwon._recall.vocabulary import is_generic
from hardwon._store.index import Entry, Index

Areas = Mapping[str, Sequence[str]]

_GENERIC_WEIGHT = 0.4

# What a near word is worth, relative to the word as it was typed.
_SURE_TRUST = 0.8  # The correction of a long word.
_GUESS_TRUST = 0.5  # The correction of a short word, or a longer word for one that no record has.
_SPARE_TRUST = 0.05  # A longer word for one that some records have.
_SURE_LENGTH = 7
_MAX_UNKNOWN = 3  # A task with more unknown words is on another subject, not mistyped.
_SHORT_TASK = 2  # With more keywords than this, those that some record has are taken as typed.


class Match(NamedTuple):
    """A file or route of the change (`subject`) that falls within one item of a record's scope."""

    kind: str
    subject: str
    scope: str


class Term:
    """A word of the task, and the rows that contain it: anywhere, in the title, and in a path.

    Attributes:
        typed: The task's own word, if this is only near it.
        trust: 1 for the task's own word, and less for a near one.
        generic: Whether it could appear in a task about anything.
        rarity: Near 0 for a word that every record contains, and 1 for one that none does.
        weight: Its weight in ranking: its rarity, reduced for a generic or a near word.
    """

    def __init__(
        self, word: str, index: Index, size: int, typed: str = "", trust: float = 1
    ) -> None:
        self._index = index
        self.typed = typed
        self.trust = trust
        self.word = word
        self.rows = index.rows_containing(word)
        self.generic = is_generic(word)
        self.rarity = rarity(len(self.rows), size)
        self.weight = trust * self.rarity * (_GENERIC_WEIGHT if self.generic else 1)

    @property
    def guessed(self) -> bool:
        """Whether this is a near word that may well not be what the task means."""
        return self.trust < _SURE_TRUST

    @property
    def spare(self) -> bool:
        """Whether this is a near word for one that has exact matches too."""
        return self.trust <= _SPARE_TRUST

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
    shortlist: Callable[[list[Term], Index], Iterable[int]] | None = None,
    near: bool = False,
    thorough: bool = False,
) -> Search:
    """Return every record that matches the query, including those that the gate will withhold.

    `shortlist` picks which text matches to keep.
    `near` looks for words near those that no record has. `thorough` also corrects short words,
    and looks for longer forms of the words that some record has.
    """
    task_terms = list(_task_terms(index, query.task))
    task_terms = _with_near_words(index, task_terms, thorough=thorough) if near else task_terms
    by_text = set[int]().union(*(term.rows for term in task_terms))
    scoped = list(_scope_matches(index, query, areas))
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


def _with_near_words(index: Index, task_terms: list[Term], *, thorough: bool) -> list[Term]:
    """Return the terms, and those that they may misspell or abbreviate."""
    keywords = [term for term in task_terms if not term.generic]
    unknown = [term for term in keywords if not term.rows]
    wanted = keywords if thorough and len(keywords) <= _SHORT_TASK else unknown
    if not wanted or len(unknown) > _MAX_UNKNOWN:
        return task_terms
    from hardwon._recall.near_words import can_be_near, correction, expansions

    found = list(task_terms)
    for term in (term for term in wanted if can_be_near(term.word)):
        words = dict.fromkeys(
            expansions(index, term.word), _SPARE_TRUST if term.rows else _GUESS_TRUST
        )
        sure = len(term.word) >= _SURE_LENGTH
        if not term.rows and (sure or thorough) and (corrected := correction(index, term.word)):
            words[corrected] = _GUESS_TRUST
            if sure:
                words = {corrected: _SURE_TRUST}
                found.remove(term)
        for word, trust in words.items():
            near = Term(word, index, index.size, term.word, trust)
            if not any(near.rows == other.rows and word[:4] == other.word[:4] for other in found):
                found.append(near)
    return found


def _changed_symbols(index: Index, code: str) -> Iterator[tuple[str, list[int]]]:
    """Yield each name in the changed lines that few records mention, with those records' rows."""
    few = max(5, index.size // 200)
    for word, name in symbols(code).items():
        if 0 < len(rows := index.rows_containing(word, "title body")) <= few:
            yield name, rows


def _scope_matches(index: Index, query: Query, areas: Areas) -> Iterator[tuple[Match, list[int]]]:
    """Yield each scope match with its rows, without the records that exclude the file."""
    excepted: dict[str, set[int]] = defaultdict(set)
    for match, rows in _pattern_matches(index, "except", query):
        excepted[match.subject].update(rows)
    for match, rows in _inclusions(index, query, areas):
        outside = excepted.get(match.subject)
        yield match, [row for row in rows if row not in outside] if outside else rows


def _pattern_matches(index: Index, kind: str, query: Query) -> Iterator[tuple[Match, list[int]]]:
    below: dict[str, list[str]] = defaultdict(list)
    for path in query.files:
        for folder in ancestors(fold_path(path)):
            below[folder].append(path)
    for root, scope, rows in index.facet_rows(kind, below):
        covers = _is_anchored_in if kind == "anchor" else matches
        covered = (p for p in below[root] if covers(scope, p, ignore_case=query.ignore_case))
        yield from ((Match(kind, path, scope), rows) for path in covered)


def _is_anchored_in(anchor: str, path: str, *, ignore_case: bool) -> bool:
    ours, theirs = (fold_path(p, ignore_case=ignore_case) for p in (anchor_path(anchor), path))
    return ours == theirs


def _inclusions(index: Index, query: Query, areas: Areas) -> Iterator[tuple[Match, list[int]]]:
    yield from _pattern_matches(index, "file", query)
    yield from _pattern_matches(index, "anchor", query)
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
