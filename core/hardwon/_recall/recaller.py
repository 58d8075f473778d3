"""Recalling the repository's own lessons, as they are now or as they were at a commit."""

import contextlib
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING

from hardwon._anchors.checker import Checker
from hardwon._base.errors import Warn
from hardwon._base.value import replace
from hardwon._model.record import RULE_FILES, Record
from hardwon._model.results import Hit, Query, Recall
from hardwon._recall.candidates import Areas
from hardwon._recall.gate import EDITED, Gate
from hardwon._recall.pipeline import Chooser, Ranking
from hardwon._recall.query import with_other_spellings
from hardwon._recall.rank import shortlist_for
from hardwon._store.index import Index
from hardwon._store.mutes import read_mutes
from hardwon._store.store import Store

if TYPE_CHECKING:
    from hardwon._recall.snapshots import Snapshots

# How many lessons whose code is gone may be passed over for ones further down.
_MAX_DEMOTED = 20


class Recaller:
    """The only way that a lesson leaves the store for a reader."""

    def __init__(self, store: Store, checker: Checker) -> None:
        self.store, self.checker = store, checker

    def recall(
        self,
        query: Query,
        warn: Warn,
        *,
        at: str | None = None,
        explain: bool = False,
        chosen: bool = False,
    ) -> Recall:
        """Return the lessons for a query. `at` is a commit to take the lessons from.

        It is the change's base, unless the user has `chosen` it. Then no differences are listed.
        """

        def answer(index: Index) -> Recall:
            if not at:
                return self.recall_in(index, query, warn, explain=explain)
            from hardwon._recall.revision import Revision

            with contextlib.closing(Revision(self.store, index, at, warn, alone=chosen)) as then:
                if chosen:
                    return self.recall_in(
                        then.index, query, warn, areas=then.areas, explain=explain
                    )
                result = self.recall_in(
                    then.index, query, warn, areas=then.areas, explain=explain, omit=then.is_changed
                )
            return replace(result, suppressed=(*then.unreviewed, *result.suppressed))

        return self.store.read(answer, warn, notice=not at)

    def recall_in(
        self,
        index: Index,
        query: Query,
        warn: Warn,
        *,
        areas: Areas | None = None,
        explain: bool = False,
        strict: bool = False,
        choose: Chooser | None = None,
        skip: Collection[str] = (),
        omit: Callable[[Record], bool] | None = None,
    ) -> Recall:
        """Recall from an index that is already current. `Ranking` describes the options."""
        query = with_other_spellings(query, self.store.workspace)
        gate = self.gate(index, warn, muting=True)
        ranking = Ranking(
            index,
            query,
            renamed=self.checker.former_names(query.files),
            gate=gate,
            areas=self.store.areas if areas is None else areas,
            shortlist=None if explain or skip or gate.muted else shortlist_for(query),
            strict=strict,
            choose=choose,
            skip=skip,
            omit=omit,
        )
        hits = self._hits_with_freshness(ranking, query.limit)
        return Recall(
            hits=tuple(hits),
            suppressed=tuple(ranking.explain(hits)) if explain else (),
            omitted=ranking.total - len(hits),
            searched=index.size,
        )

    def gate(self, index: Index, warn: Warn, *, muting: bool = False) -> Gate:
        """Return the gate for an index, and warn of each record that an edit withholds.

        With `muting`, it also withholds what this user has muted.
        """
        edited = sorted(index.edited().values(), key=lambda record: record.location)
        if edited:
            from hardwon._recall.revision import merged_digests

            merged = merged_digests(self.store, edited)
            edited = [record for record in edited if record.digest not in merged]
        for record in edited:
            warn(
                f"{record.location}: {EDITED}, so it is withheld; "
                f"read it, then run `hardwon approve {record.id}`"
            )
        muted = read_mutes(self.store.workspace) if muting else ()
        return Gate(index, {record.id for record in edited}, self._judge_failure, muted)

    def snapshots(self, warn: Warn) -> "Snapshots | None":
        """Return the snapshots of shared providers, or None if the config marks none as shared."""
        if not any(entry.shared for entry in self.store.registry.config.providers):
            return None
        from hardwon._recall.snapshots import Snapshots

        return Snapshots(self.store, warn)

    def active_records(self, index: Index, warn: Warn) -> list[Record]:
        """Return every record that passes the gate, sorted by id."""
        approved = self.gate(index, warn).mark_withheld(index.records(status="approved"))
        return [record for record in approved if not record.withheld]

    def _judge_failure(self, card: Record) -> tuple[str, str] | None:
        from hardwon._recall.failures import judge_failure

        return judge_failure(card, self.store.registry, self.checker)

    def _hits_with_freshness(self, ranking: Ranking, limit: int | None) -> list[Hit]:
        """Return the first hits. A lesson whose code is gone moves behind the next few."""
        limit = len(ranking.ranked) if limit is None else limit
        kept: list[Hit] = []
        demoted: list[Hit] = []
        for candidate in ranking.ranked[: limit + _MAX_DEMOTED]:
            if len(kept) == limit:
                break
            hit = ranking.hit(candidate)
            if hit.record.provider != RULE_FILES:
                hit = replace(hit, freshness=self.checker.freshness(hit.record))
            # The change that removes a lesson's code is the one that most needs to hear of it.
            touched = any(match.kind != "area" for match in candidate.matches)
            (kept if hit.freshness != "gone" or touched else demoted).append(hit)
        return [*kept, *demoted][:limit]
