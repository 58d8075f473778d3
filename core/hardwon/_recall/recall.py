"""A recall, start to end: find candidates, gate them, rank them, and say why."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import replace

from hardwon._base.errors import Warn
from hardwon._model.results import Hit, Query, Recall, Suppressed
from hardwon._plugins.hookspecs import Committed, Listing
from hardwon._plugins.stamping import Stamped
from hardwon._recall.candidates import Areas, Candidate, find_candidates
from hardwon._recall.gate import SHADOWED, Gate, open_gate
from hardwon._recall.rank import out_of_scope, rank, shortlist_for
from hardwon._recall.silence import clearly_fitting, might_fit
from hardwon._recall.why import reasons
from hardwon._store.index import Index
from hardwon._store.indexer import copy, refresh
from hardwon._store.store import Store

_GONE_PASSED = 20


def recall(
    store: Store, query: Query, warn: Warn, *, at: str | None = None, explain: bool = False
) -> Recall:
    """The repository's own lessons for a query. `at` is a commit to take the lessons from."""

    def answer(index: Index, areas: Areas | None = None) -> Recall:
        return recall_in(store, index, query, warn, areas=areas, explain=explain)

    def answer_at(commit: str, index: Index) -> Recall:
        from hardwon._recall.revision import AtCommit, config_at

        providers: list[Listing] = []
        unreviewed: list[Suppressed] = []
        config, listed = config_at(store.workspace, commit), store.listed(warn)
        # Nor can a branch hide a committed store by turning its provider off.
        settled = {p.name for p in listed} | {e.name for e in config.providers if not e.enabled}
        others = (p for name, p in store.built_in(warn).items() if name not in settled)
        listed += [Stamped(p, built_in=True) for p in others if isinstance(p, Committed)]
        for live in listed:
            if isinstance(live.provider, Committed):
                providers.append(view := AtCommit(live, live.provider, store.workspace, commit))
                unreviewed += view.unreviewed()
            else:
                providers.append(live)
        then = copy(index)
        try:
            refresh(then, providers, warn, store.progress)
            areas = {**store.config.areas, **config.areas}
            result = answer(then, areas)
        finally:
            then.db.close()
        return replace(result, suppressed=(*unreviewed, *result.suppressed))

    return store.read(lambda index: answer_at(at, index) if at else answer(index), warn)


def recall_in(
    store: Store,
    index: Index,
    query: Query,
    warn: Warn,
    *,
    areas: Areas | None = None,
    explain: bool = False,
    strict: bool = False,
    skip: Collection[str] = (),
) -> Recall:
    """A recall from a current index, less the ids in `skip`. `strict` keeps only a clear fit."""
    areas = store.config.areas if areas is None else areas
    renamed = store.checker.former_names(query.files)
    query = replace(query, files=tuple(dict.fromkeys([*query.files, *renamed])))
    gate = open_gate(store, index, warn)
    shortlist = might_fit if strict else None if explain or skip else shortlist_for(query)
    search = find_candidates(index, query, areas, shortlist=shortlist)
    found = search.candidates
    cards = index.load(c.entry.row for c in found if c.entry.type == "failure")
    rulings = gate.judge(store, cards.values())
    passing = [c for c in found if not (gate.stops(c.entry) or out_of_scope(c, query))]
    if strict:
        passing = clearly_fitting(search.terms, passing, index.size)
    ranked = rank(index, query, search._replace(candidates=passing))
    if skip:
        ranked = [candidate for candidate in ranked if candidate.entry.id not in skip]
    hits = _best(store, index, query, ranked, renamed, rulings)
    absent = _explain(index, query, areas, gate, found, ranked, hits) if explain else ()
    return Recall(
        hits=tuple(hits),
        suppressed=tuple(absent),
        omitted=len(ranked) - len(hits) + (0 if strict else search.left_out),
        searched=index.size,
    )


def to_hits(index: Index, query: Query, ranked: list[Candidate]) -> list[Hit]:
    """Candidates as hits, each with its record and its reasons."""
    records = index.load(candidate.entry.row for candidate in ranked)
    hits = []
    for candidate in ranked:
        row = candidate.entry.row
        files = sorted({match.subject for match in candidate.matches if match.kind != "route"})
        why = tuple(reasons(records[row], candidate, query))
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
    """The first hits. A lesson whose code is gone gives way to those just behind it."""
    limit = len(ranked) if query.limit is None else query.limit
    live: list[Hit] = []
    gone: list[Hit] = []
    for candidate in ranked:
        if len(live) == limit or len(live) + len(gone) == limit + _GONE_PASSED:
            break
        (hit,) = to_hits(index, query, [candidate])
        notes = [f"{old} is now {renamed[old]}" for old in hit.files if old in renamed]
        notes += filter(None, [rulings.get(hit.record.id)])
        freshness = store.checker.freshness(hit.record)
        # The change that removes a lesson's code is the one that most needs to hear of it.
        wanted = freshness != "gone" or any(match.kind != "area" for match in candidate.matches)
        (live if wanted else gone).append(replace(hit, why=(*hit.why, *notes), freshness=freshness))
    return [*live, *gone][:limit]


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
    matching = {c.entry.id for c in find_candidates(others, query, areas).candidates}
    others.db.close()
    yield from (Suppressed(r.id, r.status) for r in inactive if r.id in matching)

    for candidate in sorted(set(found) - set(ranked), key=lambda c: (c.entry.id, c.entry.row)):
        reason = gate.stops(candidate.entry) or out_of_scope(candidate, query) or "too weak a match"
        if reason != SHADOWED:
            yield Suppressed(candidate.entry.id, reason)

    shown = {hit.record.id for hit in hits}
    for place, candidate in enumerate(ranked[: len(hits) + 20], 1):
        if candidate.entry.id not in shown:
            yield Suppressed(candidate.entry.id, f"ranked {place}, past the limit")
