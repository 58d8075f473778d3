"""The check after a write: which lessons in the same scope say the same, or the opposite."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from hardwon import Record
from hardwon.kernel import RULE_FILES, Index, Kernel, Unindexed, ignore_warning, terms
from hardwon.plugin import printable, shorten
from hardwon_plugins.upkeep.claims import (
    are_near_duplicates,
    are_opposites,
    claims_in,
    opening_text,
)
from hardwon_plugins.upkeep.conflicts import EVENT_TYPES, overlap_test

_MAX_TERMS = 12
_MAX_CANDIDATES = 30
_MAX_SCORED = 1_000
_MAX_NAMED = 3
_MAX_TITLE = 80


class Similar(NamedTuple):
    """An earlier lesson that a new one seems to repeat or, if `opposite`, to contradict."""

    record: Record
    opposite: bool

    @property
    def relation(self) -> str:
        return "may say the opposite of" if self.opposite else "is nearly the same as"

    @property
    def warning(self) -> str:
        """The warning for a person, with the command that retires the earlier lesson."""
        id, title = self.record.id, printable(shorten(self.record.title, _MAX_TITLE))
        action = "reject" if self.record.status == "proposed" else "supersede"
        return f'this {self.relation} {id} ("{title}"); to replace it, run `hardwon {action} {id}`'


def similar_lessons(kernel: Kernel, record: Record) -> list[Similar]:
    """Return the active lessons and proposals that a record just written repeats or opposes."""
    text = opening_text(record)
    claims = claims_in(text)
    if not claims or record.type in EVENT_TYPES or record.status not in ("approved", "proposed"):
        return []

    def search(index: Index, changes: Unindexed) -> list[Similar]:
        successors = (each for each in changes.records if each.status == "approved")
        skipped = {record.id, *record.supersedes, *(i for r in successors for i in r.supersedes)}
        found, overlaps = {}, overlap_test(record)
        for other in _candidates(index, changes, terms(text)[:_MAX_TERMS]):
            if other.id in skipped or other.type in EVENT_TYPES or other.provider == RULE_FILES:
                continue
            if overlaps(other):
                theirs = opening_text(other)
                opposite = are_opposites(claims, claims_in(theirs))
                if opposite or (are_near_duplicates(text, theirs) and _may_replace(record, other)):
                    found[other.id] = Similar(other, opposite)
        if not found:
            return []
        marked = kernel.gate(index, ignore_warning).mark_withheld(
            [each.record for each in found.values()]
        )
        standing = [found[each.id] for each in marked if not each.withheld]
        return sorted(standing, key=lambda each: not each.opposite)[:_MAX_NAMED]

    return kernel.read_after_write(search)


def _may_replace(record: Record, other: Record) -> bool:
    """Lessons in like words are two rules if their guards check different things."""
    return not (record.guards and other.guards) or any(g in other.guards for g in record.guards)


def _candidates(index: Index, changes: Unindexed, words: list[str]) -> Iterator[Record]:
    """Yield the newest files' records, then the approved lessons and proposals that match best."""
    yield from (each for each in changes.records if each.status in ("approved", "proposed"))
    scores = index.bm25(_rarest(index, words))
    approved = sorted(scores, key=scores.__getitem__, reverse=True)[:_MAX_CANDIDATES]
    rows = [entry.row for entry in index.entries(approved) if not entry.shadowed]
    rows += index.proposals_with(words, _MAX_CANDIDATES)
    yield from filter(changes.is_current, index.load(rows).values())


def _rarest(index: Index, words: list[str]) -> list[str]:
    """Return the rarest words. The common ones would take most of the time, and decide little."""
    counts = {word: index.count_containing(word) for word in words}
    rarest = sorted(filter(counts.get, words), key=counts.__getitem__)
    totals = itertools.accumulate(counts[word] for word in rarest)
    return rarest[: max(1, sum(total <= _MAX_SCORED for total in totals))]
