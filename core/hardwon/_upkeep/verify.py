"""Verdicts on records, and the two ways to act on one: following a move, and confirming."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from hardwon._anchors.findings import STALE, Finding, overall
from hardwon._base.errors import InputError, LifecycleError
from hardwon._base.time import now
from hardwon._model.record import LOCAL, TIERS, Record, Review, Step
from hardwon._model.results import Freshness
from hardwon._recall.gate import EDITED
from hardwon._recall.recaller import Recaller
from hardwon._store.index import Index
from hardwon._write.writer import Writer


@dataclass(frozen=True)
class Verdict:
    """What has become of the code that a record is about.

    Attributes:
        record: The lesson, as it stands after any update.
        anchors: A finding for each of its anchors.
        scopes: A finding for each of its file patterns.
        updated: What an update did: each place as it was, and as it is now.
    """

    record: Record
    anchors: tuple[Finding, ...] = ()
    scopes: tuple[Finding, ...] = ()
    updated: tuple[tuple[str, str], ...] = ()

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def freshness(self) -> Freshness:
        return overall(self.anchors, self.scopes)

    @property
    def stale(self) -> bool:
        """Whether the code has changed or is gone, so that a person should look."""
        return self.freshness in STALE

    def to_json(self) -> dict[str, Any]:
        def plain(key: str, finding: Finding) -> dict[str, Any]:
            return dict(zip((key, *Finding._fields[1:]), finding, strict=True))

        return {
            "id": self.id,
            "title": self.record.title,
            "freshness": self.freshness,
            "anchors": [plain("anchor", finding) for finding in self.anchors],
            "scopes": [plain("pattern", finding) for finding in self.scopes],
            "updated": [{"from": old, "to": new} for old, new in self.updated],
        }


def verify(
    recaller: Recaller, writer: Writer, *, diff: bool | str = False, update: bool = False
) -> list[Verdict]:
    """A verdict on each record in force or, with `diff`, on those that the change disturbed."""
    with writer.locked() if update else contextlib.nullcontext():
        records, withheld = writer.store.read(lambda index: _in_force(recaller, index))
        verdicts = _judge(writer, records)
        if diff:
            verdicts = _caused_by(writer, diff if isinstance(diff, str) else None, verdicts)
        if update:
            done = {v.id: new for v in verdicts if (new := _update(writer, v, v.id in withheld))}
            saved = _judge(writer, [verdict.record for verdict in done.values()])
            again = {v.id: _as_asked(v, done[v.id]) for v in saved}
            verdicts = [again.get(verdict.id, verdict) for verdict in verdicts]
    return verdicts


def _in_force(recaller: Recaller, index: Index) -> tuple[list[Record], set[str]]:
    """The active records and those that only an edit withholds, and the ids of the latter."""
    records = index.records(status="approved")
    marked = recaller.gate(index, recaller.store.warn).mark_withheld(records)
    edited = {record.id for record in marked if record.withheld == EDITED}
    return [r for r, m in zip(records, marked, strict=True) if m.withheld in (None, EDITED)], edited


def _judge(writer: Writer, records: Sequence[Record]) -> list[Verdict]:
    verdicts = {}
    with writer.checker.batch(thorough=True) as checker:
        # In the order of their files, so that each file is parsed once.
        for done, record in enumerate(sorted(records, key=lambda each: each.anchors), 1):
            anchors, scopes = checker.check(record)
            verdicts[record.id] = Verdict(record, tuple(anchors), tuple(scopes))
            writer.store.progress("Verifying", done, len(records))
        checker.save()
    return [verdicts[record.id] for record in records]


def _caused_by(writer: Writer, base: str | None, verdicts: list[Verdict]) -> list[Verdict]:
    """The verdicts that a change had a part in, less what was already amiss before it."""
    from hardwon._upkeep.blame import Blame

    kept = []
    with writer.checker.batch(thorough=True) as checker:
        blame = Blame(checker.working_tree(), base)
        for verdict in verdicts:
            caused = {
                *blame.anchors(verdict.record, verdict.anchors),
                *blame.scopes(verdict.scopes),
            }
            if caused:
                anchors, scopes = (
                    tuple(each for each in part if each in caused or each.freshness == "fresh")
                    for part in (verdict.anchors, verdict.scopes)
                )
                kept.append(Verdict(verdict.record, anchors, scopes))
    return kept


def _update(writer: Writer, verdict: Verdict, withheld: bool) -> Verdict | None:
    """Follow a record's moves, and take the fingerprints that it lacks. None if nothing changes."""
    from hardwon._upkeep.amend import followed

    old = verdict.record
    with writer.checker.batch() as checker:
        new, moves = followed(old, verdict.anchors, verdict.scopes, checker.working_tree())
    if new == old:
        return None
    if old.provider != LOCAL:
        if moves:
            writer.store.warn(
                f"{old.id} is kept in {old.location}, which hardwon only reads; mend it there"
            )
        return None
    if moves and old.edited and not withheld:
        writer.store.warn(
            f"{old.id} was edited after approval, and an update would withhold it; "
            f"run `hardwon approve {old.id}` first"
        )
        return None
    if moves and old.review:
        reason = "; ".join(f"{was} is now {place}" for was, place in moves)
        new = _with_step(new, old, "update", writer.store.workspace.user, reason)
    return replace(verdict, record=writer.save(new, replacing=old), updated=moves)


def _as_asked(new: Verdict, before: Verdict) -> Verdict:
    """The verdict after an update, without the places that a diff had left out."""
    places = {each.place for each in (*before.anchors, *before.scopes)}
    places |= {place for _, place in before.updated}
    anchors = tuple(each for each in new.anchors if each.place in places)
    scopes = tuple(each for each in new.scopes if each.place in places)
    return Verdict(new.record, anchors, scopes, before.updated)


def confirm(writer: Writer, id: str, actor: str | None, reason: str) -> Record:
    """Tie a lesson to its code as it is now, because a person found it still true."""
    from hardwon._upkeep.amend import confirmed

    with writer.locked():
        old = writer.store.find(id)
        if old.status != "approved":
            raise LifecycleError(f"cannot confirm {old.id}, which is {old.status}")
        (verdict,) = _judge(writer, [old])
        if not (verdict.anchors or verdict.scopes or (old.review and old.review.due)):
            raise LifecycleError(
                f"{old.id} is tied to no code here, so there is nothing to confirm"
            )
        if verdict.freshness == "gone":
            raise LifecycleError(
                f"the code that {old.id} is about is gone; name its new place in {old.location}, "
                f"or run `hardwon expire {old.id}`"
            )
        with writer.checker.batch() as checker:
            try:
                new = confirmed(old, verdict.anchors, verdict.scopes, checker.working_tree())
            except InputError as error:
                raise LifecycleError(f"cannot confirm {old.id}: {error}") from error
        findings = (*verdict.anchors, *verdict.scopes)
        evidence = [
            f"{each.place}: {each.freshness}" for each in findings if each.freshness != "fresh"
        ]
        new = _with_step(
            new, old, "confirm", actor or writer.store.workspace.user, reason, evidence
        )
        return writer.save(
            replace(new, tier=old.tier if old.tier in TIERS else "private"), replacing=old
        )


def _with_step(
    new: Record, old: Record, action: str, actor: str, reason: str, evidence: Sequence[str] = ()
) -> Record:
    """Add to the trail. An approval carries over only if it still covered the old text."""
    review = old.review or Review(status="approved")
    step = Step(action=action, actor=actor, time=now(), reason=reason, evidence=tuple(evidence))
    digest = new.digest if review.digest == old.digest else review.digest
    return replace(new, review=replace(review, digest=digest, trail=(*review.trail, step)))
