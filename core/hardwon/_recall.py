"""A recall, start to end: find candidates, gate them, rank them, and say why."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import replace

from hardwon._candidates import Areas, Candidate, find_candidates
from hardwon._freshness import former_names, freshness_of
from hardwon._gate import SHADOWED, Gate, open_gate
from hardwon._hooks import Committed, Listing
from hardwon._index import Index
from hardwon._indexer import copy, refresh
from hardwon._parse import Warn
from hardwon._rank import rank
from hardwon._results import Hit, Query, Recall, Suppressed
from hardwon._store import Store
from hardwon._why import reasons
from hardwon._words import terms


def recall(
    store: Store,
    query: Query,
    warn: Warn,
    *,
    at: str | None = None,
    explain: bool = False,
    strict: bool = False,
    skip: Collection[str] = (),
) -> Recall:
    """The repository's own lessons for a query, less the ids in `skip`.

    `at` is a commit to take the lessons from. `strict` keeps only what clearly fits.
    """
    areas = store.config.areas
    renamed = former_names(store, query.files)
    query = replace(query, files=tuple(dict.fromkeys([*query.files, *renamed])))

    def answer(index: Index, areas: Areas = areas) -> Recall:
        gate = open_gate(store, index, warn)
        found = find_candidates(index, query, areas)
        cards = index.load(c.entry.row for c in found if c.entry.type == "failure")
        rulings = gate.judge(store, cards.values())
        ranked = rank(index, query, [c for c in found if not gate.stops(c.entry)], strict=strict)
        ranked = [candidate for candidate in ranked if candidate.entry.id not in skip]
        hits = _best(store, index, query, ranked, renamed, rulings)
        absent = _explain(index, query, areas, gate, found, ranked, hits) if explain else ()
        return Recall(
            hits=tuple(hits),
            suppressed=tuple(absent),
            omitted=len(ranked) - len(hits),
            searched=index.size,
        )

    def answer_at(commit: str, index: Index) -> Recall:
        from hardwon._revision import AtCommit, config_at

        providers: list[Listing] = []
        unreviewed: list[Suppressed] = []
        for live in store.listed(warn):
            if isinstance(live.provider, Committed):
                providers.append(view := AtCommit(live, live.provider, store.workspace, commit))
                unreviewed += view.unreviewed()
            else:
                providers.append(live)
        then = copy(index)
        try:
            refresh(then, providers, warn, store.progress)
            result = answer(then, {**areas, **config_at(store.workspace, commit).areas})
        finally:
            then.db.close()
        return replace(result, suppressed=(*unreviewed, *result.suppressed))

    return store.read(lambda index: answer_at(at, index) if at else answer(index), warn)


def to_hits(index: Index, query: Query, ranked: list[Candidate]) -> list[Hit]:
    """Candidates as hits, each with its record and its reasons."""
    records = index.load(candidate.entry.row for candidate in ranked)
    by_text = [candidate.entry.row for candidate in ranked if candidate.text]
    holders = {term: index.holding(term, by_text) for term in terms(query.task) if by_text}
    hits = []
    for candidate in ranked:
        row = candidate.entry.row
        words = [term for term, rows in holders.items() if row in rows]
        files = sorted({match.subject for match in candidate.matches if match.kind != "route"})
        why = tuple(reasons(records[row], candidate, words, query))
        hits.append(Hit(records[row], why, files=tuple(files)))
    return hits


def _best(
    store: Store,
    index: Index,
    query: Query,
    ranked: list[Candidate],
    renamed: dict[str, str],
    rulings: dict[str, str],
) -> list[Hit]:
    """The first hits. A lesson whose code is gone gives way to the one after the last."""
    limit = len(ranked) if query.limit is None else query.limit
    hits = []
    for hit in to_hits(index, query, ranked[: limit + 1]):
        notes = [f"{old} is now {renamed[old]}" for old in hit.files if old in renamed]
        notes += filter(None, [rulings.get(hit.record.id)])
        freshness = freshness_of(hit.record, store)
        hits.append(replace(hit, why=(*hit.why, *notes), freshness=freshness))
    # The change that removes a lesson's code is the one that most needs to hear of it.
    hits.sort(key=lambda hit: hit.freshness == "gone" and not hit.files)
    return hits[:limit]


def _explain(
    index: Index,
    query: Query,
    areas: Areas,
    gate: Gate,
    found: list[Candidate],
    ranked: list[Candidate],
    hits: list[Hit],
) -> Iterable[Suppressed]:
    inactive = index.inactive()
    others = Index.of(inactive)
    matching = {candidate.entry.id for candidate in find_candidates(others, query, areas)}
    others.db.close()
    yield from (Suppressed(r.id, r.status) for r in inactive if r.id in matching)

    counted = {candidate.entry.row for candidate in ranked}
    for entry in sorted((c.entry for c in found if c.entry.row not in counted), key=lambda e: e.id):
        outside = "refuted, and outside its own scope" if entry.type == "refuted" else None
        reason = gate.stops(entry) or outside or "too weak a match, or too like a better one"
        if reason != SHADOWED:
            yield Suppressed(entry.id, reason)

    shown = {hit.record.id for hit in hits}
    for place, candidate in enumerate(ranked[: len(hits) + 20], 1):
        if candidate.entry.id not in shown:
            yield Suppressed(candidate.entry.id, f"ranked {place}, past the limit")
