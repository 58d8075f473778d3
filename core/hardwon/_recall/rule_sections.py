"""Choosing the sections of rule files that join the lessons in a recall."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator

from hardwon._base.value import replace
from hardwon._model.record import Record
from hardwon._recall.candidates import Candidate, Term
from hardwon._recall.rank import narrowness
from hardwon._recall.silence import RelevanceThreshold
from hardwon._store.index import Index

_MAX_AHEAD = 2  # How many sections may rank above a lesson, or be sent for their words.
# The characters that are ever sent unasked only because their scope covers a file.
_BUDGET_PER_RULE_FILE = 2_500
_BUDGET = 5_000
_MAX_COMPARED = 300
_FILE_IN_HEADING = r"`([\w./-]*\w\.[a-z]{1,5})`"
_PASSAGE_START = r"\n(?=\n|[-*+] |\d+[.)] )"


class RuleSections:
    """The sections that match one query, without those that the reader has already.

    Attributes:
        records: The sections to show by row, each without the passages that are lessons too.
    """

    def __init__(
        self,
        index: Index,
        ranked: list[Candidate],
        rows: Collection[int],
        omit: Callable[[Record], bool] | None,
    ) -> None:
        self._index, self._ranked = index, ranked
        self._lessons = [c for c in ranked if c.entry.row not in rows]
        sections = [c for c in ranked if c.entry.row in rows][:_MAX_COMPARED]
        # Tools write the same rules in several hosts' formats. Any copy stands for them all.
        copies: dict[str, list[tuple[int, Record]]] = defaultdict(list)
        for row, record in sorted(index.load(c.entry.row for c in sections).items()):
            copies[" ".join(record.body.split())].append((row, record))
        wanted = (
            min(group, key=lambda pair: (pair[1].location, pair[1].id))
            for group in copies.values()
            if not (omit and any([omit(record) for _, record in group]))  # noqa: C419
        )
        self.records = dict(self._without_lessons(dict(wanted)))
        sections = [c for c in sections if c.entry.row in self.records]
        self._sections = sorted(sections, key=lambda c: not (c.terms or self._is_about_change(c)))

    def with_lessons(self) -> list[Candidate]:
        """Return lessons and sections in one order. Sections cannot crowd out the lessons."""
        ahead = {*[c for c in self._sections if c.terms][:_MAX_AHEAD], *self._lessons}
        behind = [c for c in self._sections if c not in ahead]
        return [c for c in self._ranked if c in ahead] + behind

    def worth_sending(self, terms: list[Term]) -> list[Candidate]:
        """Return the few that fit the task, then the first rules of each file, within a budget.

        Sections that were sent before count too, so reading more files does not bring more.
        """
        threshold = RelevanceThreshold(terms, self._index.size)
        fitting = (
            c
            for c in self._sections
            if threshold.fit(c) >= threshold.minimum > 0 or self._is_about_change(c)
        )
        chosen = list(fitting)[:_MAX_AHEAD]
        # A section of low severity only describes the code.
        rules = [c for c in self._sections if c.matches and not c.entry.severity]
        rules = [c for c in rules if not self._files_in_heading(c)]
        spent = Counter[str]()
        for each in sorted(rules, key=lambda c: (-max(map(narrowness, c.matches)), c.entry.row)):
            record = self.records[each.entry.row]
            if spent[record.location] < _BUDGET_PER_RULE_FILE and spent.total() < _BUDGET:
                spent[record.location] += len(record.title) + len(record.body)
                chosen += [] if each in chosen else [each]
        return chosen

    def _files_in_heading(self, section: Candidate) -> list[str]:
        return re.findall(_FILE_IN_HEADING, self.records[section.entry.row].title.split(" › ")[-1])

    def _is_about_change(self, section: Candidate) -> bool:
        """Return whether the section's heading names one of the query's files."""
        names = tuple(f"/{name}" for name in self._files_in_heading(section))
        return any(f"/{match.subject}".endswith(names) for match in section.matches)

    def _without_lessons(self, sections: dict[int, Record]) -> Iterator[tuple[int, Record]]:
        """Yield each section without the passages that a matching lesson was learned from."""
        rules = [c.entry.row for c in self._lessons if c.entry.type in ("convention", "command")]
        learned: dict[str | None, list[set[str]]] = defaultdict(list)
        for lesson in self._index.load(rules[:_MAX_COMPARED] if sections else ()).values():
            learned[lesson.origin.source].append(_words(f"{lesson.title} {lesson.body}"))
        for row, record in sections.items():
            if not (known := learned.get(record.location)):
                yield row, record
                continue
            passages = re.split(_PASSAGE_START, record.body)
            kept = [each for each in passages if not _is_known(_words(each), known)]
            if any(each.strip() and not each.rstrip().endswith(":") for each in kept):
                yield row, replace(record, body="\n".join(kept).strip())


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", re.sub(r"\]\([^()]*\)|^\s*\d+[.)]", " ", text.lower())))


def _is_known(passage: set[str], lessons: list[set[str]]) -> bool:
    return bool(passage) and any(passage <= lesson for lesson in lessons)
