"""Searching commits, in an index of their own, to fill the slots that lessons leave free."""

from collections.abc import Callable, Collection, Iterable
from typing import TypeVar

from hardwon._base.errors import HardwonError, ProviderError, Warn
from hardwon._base.value import replace
from hardwon._model.record import Record, Review
from hardwon._model.renames import former_names
from hardwon._model.results import Hit, Query, Recall
from hardwon._plugins.protocols import History
from hardwon._plugins.runner import call_safely
from hardwon._plugins.signal import Proposal
from hardwon._recall.candidates import Match
from hardwon._recall.pipeline import Ranking
from hardwon._recall.rank import shortlist_for
from hardwon._store.index import Index
from hardwon._store.store import Store

T = TypeVar("T")

UNREVIEWED = "unreviewed history"
_FAVOURED = {"revert": 0.8, "fix": 0.4}
_CALL_TIMEOUT = 120


class Commits:
    """Reads commits from the History provider. A third party's replaces the built-in one."""

    def __init__(self, store: Store) -> None:
        if not (providers := store.registry.with_role(History, disabled=True)):
            raise ProviderError("the history provider is missing; install hardwon again")
        self._store, self._provider = store, providers[-1]

    def ask(self, question: Callable[[History], Iterable[T]]) -> list[T]:
        """Return what `question(provider)` yields."""
        return self._provider.call_with_min_timeout(lambda p: list(question(p)), _CALL_TIMEOUT)

    def add_hits(self, result: Recall, query: Query, warn: Warn) -> Recall:
        """Add commits to a result, in the places that its limit leaves free."""
        free = None if query.limit is None else query.limit - len(result.hits)
        if free == 0:
            return result
        name, base = self._provider.name, query.base
        # A commit is left out if a hit was learned from it, or if it is part of the change.
        regressions = (hit.record for hit in result.hits if hit.record.type == "regression")
        known = [record.origin.revision or "" for record in regressions]

        def search(index: Index) -> tuple[list[Hit], int]:
            blamed = self.ask(lambda history: history.blame(base) if base else ())
            own = self.ask(lambda history: history.since(base) if base else ())
            lines = [(Match("blame", path, key), index.rows(name, [key])) for path, key in blamed]
            skip = {entry.id for entry in index.entries(index.rows(name, [*known, *own]))}
            ranking = rank_commits(index, query, lines, skip)
            return [_as_history(hit, ranking) for hit in ranking.hits(free)], ranking.total

        try:
            hits, total = self._read(search, warn)
        except HardwonError as error:
            warn(str(error))
            return result
        omitted = result.omitted + total - len(hits)
        return replace(result, hits=(*result.hits, *hits), omitted=omitted)

    def all(self) -> list[Record]:
        """Return every commit, each after its parents."""
        by_key = {record.location: record for record in self._read(Index.records, self._store.warn)}
        return [by_key[key] for key in reversed(list(self._provider.scan())) if key in by_key]

    def proposals(self) -> list[Proposal]:
        """Return the lessons that can be learned from the commits."""
        commits = self.all()
        return self.ask(lambda history: history.lessons(commits))

    def _read(self, use: Callable[[Index], T], warn: Warn) -> T:
        provider, indexer = self._provider, self._store.indexer("history")
        call_safely(provider.who, provider.scan)  # This raises, where the indexer would only warn.
        problems, result = indexer.read([provider], warn, lambda i: (i.problems(), use(i)))
        if problems:
            warn(f"{len(problems):,} of the commits could not be read: {problems[0]}")
        if not indexer.current:
            warn("only the newest commits are indexed so far; the next call reads on")
        return result


def rank_commits(
    index: Index,
    query: Query,
    blamed: Iterable[tuple[Match, list[int]]] = (),
    skip: Collection[str] = (),
) -> Ranking:
    """Rank the commits that match a query, under any name that its files have had."""
    renamed = former_names(
        query.files, lambda names: ((old, new) for new, old, _ in index.facet_rows("rename", names))
    )
    return Ranking(
        index,
        query,
        renamed=renamed,
        extra_matches=blamed,
        favoured=_FAVOURED,
        shortlist=shortlist_for(query),
        skip=skip,
    )


def _as_history(hit: Hit, ranking: Ranking) -> Hit:
    files = tuple(sorted({ranking.renamed.get(path, path) for path in hit.files}))
    record = replace(hit.record, review=Review(status="proposed"), tier="history")
    return replace(hit, record=record, why=(UNREVIEWED, *hit.why), files=files)
