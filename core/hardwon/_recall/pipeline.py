"""The one recall path, for lessons and external records alike."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence

from hardwon._base.value import replace
from hardwon._model.record import Record
from hardwon._model.results import Hit, Query, Suppressed
from hardwon._recall.candidates import Areas, Candidate, Term, find_candidates
from hardwon._recall.gate import SHADOWED, Gate
from hardwon._recall.rank import out_of_scope, rank
from hardwon._recall.silence import clearly_fitting, might_fit
from hardwon._recall.why import reasons
from hardwon._store.index import Index

Chooser = Callable[[list[Term], list[Candidate]], list[Candidate]]

_EXPLAINED_PAST_LIMIT = 20


class Ranking:
    """One query put to one index: find the candidates, gate them, score them, present them.

    Args:
        gate: Decides which records may be shown. By default, the index's own gate.
        areas: The repository's own areas.
        renamed: Maps the former names of the query's files to their current names.
        shortlist: Picks the rows, among those that match by text alone, that are worth ranking.
        strict: Keep only what fits well enough to be sent unasked.
        choose: Given the task's words and the ranked candidates, returns those to keep, in order.
        skip: Ids to leave out.
        omit: Tells which sections of rule files to leave out, together with their copies.

    Attributes:
        ranked: The candidates that passed, best first.
        total: How many records match, including those that the shortlist left out.
    """

    def __init__(
        self,
        index: Index,
        query: Query,
        *,
        gate: Gate | None = None,
        areas: Areas | None = None,
        renamed: Mapping[str, str] | None = None,
        shortlist: Callable[[list[Term], Index], Iterable[int]] | None = None,
        strict: bool = False,
        choose: Chooser | None = None,
        skip: Collection[str] = (),
        omit: Callable[[Record], bool] | None = None,
    ) -> None:
        self._index, self._gate = index, gate or Gate(index)
        self._areas, self.renamed = areas or {}, renamed or {}
        query = replace(query, files=tuple(dict.fromkeys([*query.files, *self.renamed])))
        self._query = query

        shortlist = might_fit if strict else shortlist
        thorough = not (strict or query.files)  # Files say more than a doubtful near word does.
        search = find_candidates(
            index, query, self._areas, shortlist=shortlist, near=True, thorough=thorough
        )
        self._found = search.candidates

        cards = index.load(c.entry.row for c in self._found if c.entry.type == "failure")
        self._notes = self._gate.apply_failure_rules(cards.values())
        passing = [candidate for candidate in self._found if not self._why_not(candidate)]
        rules = index.rule_sections() if passing else set()
        if strict:
            # A rule for certain files is sent unasked only with one of those files.
            passing = [
                c for c in passing if c.matches or not (c.entry.breadth and c.entry.row in rules)
            ]
            passing = clearly_fitting(search.terms, passing, index.size)

        ranked = rank(index, query, search._replace(candidates=passing))
        lessons = [candidate for candidate in ranked if candidate.entry.row not in rules]
        self._sections: dict[int, Record] = {}
        chosen = choose(search.terms, lessons) if choose else lessons
        if len(lessons) < len(ranked):
            from hardwon._recall.rule_sections import RuleSections

            sections = RuleSections(index, ranked, rules, omit)
            self._sections = sections.records
            chosen = (
                chosen + sections.worth_sending(search.terms) if strict else sections.with_lessons()
            )
        self.ranked = [candidate for candidate in chosen if candidate.entry.id not in skip]
        self.total = len(self.ranked) + (0 if strict else search.left_out)

    def hit(self, candidate: Candidate) -> Hit:
        """Load a candidate's record, and give the reasons why it is shown."""
        row = candidate.entry.row
        record = self._sections.get(row) or self._index.load([row])[row]
        files = sorted({match.subject for match in candidate.matches if match.kind != "route"})
        why = list(reasons(record, candidate, self._query))
        why += [f"{old} is now {self.renamed[old]}" for old in files if old in self.renamed]
        why += filter(None, [self._notes.get(record.id)])
        return Hit(record, tuple(why), files=tuple(files))

    def hits(self, limit: int | None) -> list[Hit]:
        return [self.hit(candidate) for candidate in self.ranked[:limit]]

    def explain(self, shown: Sequence[Hit]) -> Iterator[Suppressed]:
        """Yield the reason why each other matching record is not among the hits."""
        inactive = self._index.inactive()
        others = Index.in_memory(inactive)
        found = find_candidates(others, self._query, self._areas).candidates
        others.db.close()
        matching = {candidate.entry.id for candidate in found}
        yield from (Suppressed(r.id, r.status) for r in inactive if r.id in matching)

        stopped, rules = set(self._found) - set(self.ranked), self._index.rule_sections()
        for candidate in sorted(stopped, key=lambda each: (each.entry.id, each.entry.row)):
            other = "a copy, or unreviewed" if candidate.entry.row in rules else "too weak a match"
            if (reason := self._why_not(candidate) or other) != SHADOWED:
                yield Suppressed(candidate.entry.id, reason)

        ids = {hit.record.id for hit in shown}
        for place, candidate in enumerate(self.ranked[: len(shown) + _EXPLAINED_PAST_LIMIT], 1):
            if candidate.entry.id not in ids:
                yield Suppressed(candidate.entry.id, f"ranked {place}, past the limit")

    def _why_not(self, candidate: Candidate) -> str | None:
        return self._gate.withholds_entry(candidate.entry) or out_of_scope(candidate, self._query)
