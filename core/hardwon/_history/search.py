"""Git's history, to fill the places that reviewed lessons leave. It has an index of its own."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Protocol, TypeVar

from hardwon._base.errors import HardwonError, ProviderError, Warn
from hardwon._model.record import Record, Review
from hardwon._model.results import Hit, Query, Recall
from hardwon._plugins.hookspecs import Listing
from hardwon._plugins.runner import call_safely
from hardwon._plugins.stamping import Stamped
from hardwon._recall.candidates import Match, Search, find_candidates
from hardwon._recall.rank import rank, shortlist_for
from hardwon._recall.recall import to_hits
from hardwon._store.index import Index
from hardwon._store.store import Store

if TYPE_CHECKING:
    from hardwon._plugins.signal import Proposal

T = TypeVar("T")

UNREVIEWED = "unreviewed history"
_FAVOURED = {"revert": 0.8, "fix": 0.4}


class History(Listing, Protocol):
    """The built-in provider of commits. It scans them from the newest back."""

    def since(self, base: str) -> Iterable[str]:
        """The keys of the commits that came after `base`."""

    def blame(self, base: str) -> Iterable[tuple[str, str]]:
        """The path and key of each commit that last wrote lines which now differ from `base`."""

    def citations(self, commits: Sequence[Record]) -> Iterable[tuple[Record, str, list[Record]]]:
        """Each commit that cites others, its subject less the citation, and those others."""

    def lessons(self, commits: Sequence[Record]) -> Iterable[Proposal]:
        """The few commits that are worth keeping as lessons."""


def with_history(store: Store, query: Query, result: Recall, warn: Warn) -> Recall:
    """The result, with commits in the places that its limit leaves free."""
    free = None if query.limit is None else query.limit - len(result.hits)
    if free == 0:
        return result
    # A commit is not worth a place if a hit was learned from it, or if it is part of the change.
    known = [h.record.origin.revision or "" for h in result.hits if h.record.type == "regression"]

    def search(index: Index) -> tuple[list[Hit], int]:
        history = provider(store, warn)
        blamed = history.blame(query.base) if query.base else ()
        lines = [(Match("blame", path, key), index.rows("history", [key])) for path, key in blamed]
        own = [*known, *(history.since(query.base) if query.base else ())]
        skipped = set(index.rows("history", own))
        now_named = former_names(index, query.files)
        found = commits_for(index, query, lines)
        ranked = [c for c in found.candidates if c.entry.row not in skipped]
        hits = [_marked(hit, now_named) for hit in to_hits(index, query, ranked[:free])]
        return hits, len(ranked) + found.left_out

    try:
        hits, matching = _read(store, warn, search)
    except HardwonError as error:
        warn(str(error))
        return result
    omitted = result.omitted + matching - len(hits)
    return replace(result, hits=(*result.hits, *hits), omitted=omitted)


def history_proposals(store: Store) -> Iterable[Proposal]:
    """The lessons that the history holds."""
    return provider(store, store.warn).lessons(all_commits(store))


def commits_for(
    index: Index, query: Query, blamed: Iterable[tuple[Match, list[int]]] = ()
) -> Search:
    """The commits that match a query, best first, under any name that its files have had."""
    query = replace(query, files=(*query.files, *former_names(index, query.files)))
    blamed = [(match, rows) for match, rows in blamed if match.subject in query.files]
    search = find_candidates(index, query, {}, also=blamed, shortlist=shortlist_for(query))
    return search._replace(candidates=rank(index, query, search, _FAVOURED))


def former_names(index: Index, files: Sequence[str]) -> dict[str, str]:
    """Each name that the commits say these files once had, with the name that the file has now."""
    now_named = {path: path for path in files}
    latest = list(files)
    while latest:
        renames = index.filed("rename", latest)
        older = {old: now_named[new] for new, old, _ in renames if old not in now_named}
        now_named |= older
        latest = list(older)
    return {old: new for old, new in now_named.items() if old != new}


def all_commits(store: Store) -> list[Record]:
    """Every commit, each after its parents."""
    by_key = {record.location: record for record in _read(store, store.warn, Index.records)}
    keys = list(provider(store, store.warn).scan())
    return [by_key[key] for key in reversed(keys) if key in by_key]


def provider(store: Store, warn: Warn) -> History:
    found: History | None = store.built_in(warn).get("history")
    if found is None:
        raise ProviderError("the history provider is missing; install hardwon again")
    return found


def _read(store: Store, warn: Warn, use: Callable[[Index], T]) -> T:
    history, indexer = provider(store, warn), store.indexer("history")
    call_safely('provider "history"', history.scan)  # Raises, where the indexer would only warn.
    problems, result = indexer.read(
        [Stamped(history, built_in=True)], warn, lambda index: (index.problems(), use(index))
    )
    if problems:
        warn(f"{len(problems):,} of the commits could not be read: {problems[0]}")
    if not indexer.current:
        warn("only the newest commits are indexed so far; the next call reads on")
    return result


def _marked(hit: Hit, now_named: dict[str, str]) -> Hit:
    notes = [f"{old} is now {now_named[old]}" for old in hit.files if old in now_named]
    files = tuple(sorted({now_named.get(path, path) for path in hit.files}))
    record = replace(hit.record, review=Review(status="proposed"))
    return replace(hit, record=record, why=(UNREVIEWED, *hit.why, *notes), files=files)
