"""Checking records against their code, following moved code, and confirming changed code."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from hardwon import InputError, LifecycleError, Record, Review, Step, git
from hardwon.kernel import EDITED, LOCAL, TIERS, Freshness, Kernel, now
from hardwon_plugins.anchors.checker import Checker
from hardwon_plugins.anchors.findings import STALE, Finding, overall_freshness
from hardwon_plugins.rule_files.passages import check_sources
from hardwon_plugins.upkeep.amend import follow_moves, refresh_fingerprints
from hardwon_plugins.upkeep.reports import open_report


@dataclass(frozen=True)
class Verdict:
    """The result of checking a record against the code that it is about.

    Attributes:
        record: The lesson, as it stands after any update.
        anchors: A finding for each of its anchors.
        scopes: A finding for each of its file patterns.
        updated: The moves that an update followed, as pairs of old and new place.
        source: A finding for the passage of a rule file that it was learned from, if it was.
    """

    record: Record
    anchors: tuple[Finding, ...] = ()
    scopes: tuple[Finding, ...] = ()
    updated: tuple[tuple[str, str], ...] = ()
    source: Finding | None = None

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def freshness(self) -> Freshness:
        """Return the state of its code or, if that is not stale, of its source passage."""
        if self.source and self.source_stale and not self.stale:
            return self.source.freshness
        return overall_freshness(self.anchors, self.scopes)

    @property
    def stale(self) -> bool:
        """Return whether the code has changed or is gone, so that a person should look."""
        return overall_freshness(self.anchors, self.scopes) in STALE

    @property
    def source_stale(self) -> bool:
        """Return whether the passage that it was learned from has changed or is gone."""
        return self.source is not None and self.source.freshness in STALE

    def to_json(self) -> dict[str, Any]:
        def as_json(key: str, finding: Finding) -> dict[str, Any]:
            return dict(zip((key, *Finding._fields[1:]), finding, strict=True))

        return {
            "id": self.id,
            "title": self.record.title,
            "freshness": self.freshness,
            "anchors": [as_json("anchor", finding) for finding in self.anchors],
            "scopes": [as_json("pattern", finding) for finding in self.scopes],
            "source": self.source and as_json("path", self.source),
            "updated": [{"from": old, "to": new} for old, new in self.updated],
        }


def verify_records(
    kernel: Kernel, *, diff: bool | str = False, update: bool = False
) -> list[Verdict]:
    """Check each active record or, with `diff`, only those that the change affected."""
    with kernel.locked() if update else contextlib.nullcontext():
        approved = kernel.marked(lambda index: index.records(status="approved"), kernel.warn)
        withheld = {record.id for record in approved if record.withheld == EDITED}
        records = [replace(r, withheld=None) for r in approved if r.withheld in (None, EDITED)]
        verdicts = _check_records(kernel, records)
        if diff:
            verdicts = _caused_by_change(kernel, diff if isinstance(diff, str) else None, verdicts)
        if update:
            done = {v.id: new for v in verdicts if (new := _update(kernel, v, v.id in withheld))}
            saved = _check_records(kernel, [verdict.record for verdict in done.values()])
            rechecked = {v.id: _limit_to_places(v, done[v.id]) for v in saved}
            verdicts = [rechecked.get(verdict.id, verdict) for verdict in verdicts]
    return _with_sources(kernel, records, verdicts, diff)


def _with_sources(
    kernel: Kernel, records: list[Record], verdicts: list[Verdict], diff: bool | str
) -> list[Verdict]:
    """Add each lesson's source passage. With `diff`, only those that it may have made stale."""
    workspace, sources = kernel.workspace, check_sources(kernel.workspace, records)
    if diff and sources:
        base = workspace.commit(diff if isinstance(diff, str) else "HEAD")
        changed = git.changed_files(workspace, "--merge-base", base)
        sources = {
            id: f for id, f in sources.items() if f.place in changed and f.freshness in STALE
        }
        others = sources.keys() - {verdict.id for verdict in verdicts}
        verdicts = [*verdicts, *(Verdict(record) for record in records if record.id in others)]
    return [replace(verdict, source=sources.get(verdict.id)) for verdict in verdicts]


def _check_records(kernel: Kernel, records: Sequence[Record]) -> list[Verdict]:
    verdicts = {}
    with kernel.part(Checker).batch(thorough=True) as checker:
        # In the order of their files, so that each file is parsed once.
        for done, record in enumerate(sorted(records, key=lambda each: each.anchors), 1):
            anchors, scopes = checker.check(record)
            verdicts[record.id] = Verdict(record, tuple(anchors), tuple(scopes))
            kernel.progress("Verifying", done, len(records))
        checker.save()
    return [verdicts[record.id] for record in records]


def _caused_by_change(kernel: Kernel, base: str | None, verdicts: list[Verdict]) -> list[Verdict]:
    """Return the verdicts that the change caused, without findings that were stale before it."""
    from hardwon_plugins.anchors.blame import Blame

    kept = []
    with kernel.part(Checker).batch(thorough=True) as checker:
        blame = Blame(checker.working_tree(), base)
        for verdict in verdicts:
            caused = set(blame.anchors(verdict.record, verdict.anchors))
            caused.update(blame.patterns(verdict.scopes))
            if caused:
                anchors, scopes = (
                    tuple(each for each in part if each in caused or each.freshness == "fresh")
                    for part in (verdict.anchors, verdict.scopes)
                )
                kept.append(Verdict(verdict.record, anchors, scopes))
    return kept


def _update(kernel: Kernel, verdict: Verdict, withheld: bool) -> Verdict | None:
    """Follow a record's moves and add missing fingerprints. Return None if nothing changes."""
    old = verdict.record
    with kernel.part(Checker).batch() as checker:
        new, moves = follow_moves(old, verdict.anchors, verdict.scopes, checker.working_tree())
    if new == old:
        return None
    if old.provider != LOCAL:
        if moves:
            kernel.warn(
                f"{old.id} is kept in {old.location}, which hardwon only reads; fix it there"
            )
        return None
    if moves and old.edited and not withheld:
        kernel.warn(
            f"{old.id} was edited after approval, and an update would withhold it; "
            f"run `hardwon approve {old.id}` first"
        )
        return None
    if moves and old.review:
        reason = "; ".join(f"{was} is now {place}" for was, place in moves)
        new = _with_step(new, old, "update", kernel.workspace.user, reason)
    return replace(verdict, record=kernel.save(new, replacing=old), updated=moves)


def _limit_to_places(new: Verdict, before: Verdict) -> Verdict:
    """Return the updated verdict, limited to the places that the earlier verdict covered."""
    places = {each.place for each in (*before.anchors, *before.scopes)}
    places |= {place for _, place in before.updated}
    anchors = tuple(each for each in new.anchors if each.place in places)
    scopes = tuple(each for each in new.scopes if each.place in places)
    return Verdict(new.record, anchors, scopes, before.updated)


def confirm(kernel: Kernel, id: str, actor: str | None, reason: str) -> Record:
    """Fingerprint a lesson's current code, because a person found the lesson still true."""
    with kernel.locked():
        old = kernel.find(id)
        if old.status != "approved":
            raise LifecycleError(f"cannot confirm {old.id}, which is {old.status}")
        (verdict,) = _check_records(kernel, [old])
        source = check_sources(kernel.workspace, [old]).get(old.id)
        doubted = (old.review and old.review.due) or open_report(kernel.workspace, old)
        if not (verdict.anchors or verdict.scopes or source or doubted):
            raise LifecycleError(
                f"{old.id} is tied to no code here, so there is nothing to confirm"
            )
        if verdict.freshness == "gone":
            raise LifecycleError(
                f"the code that {old.id} is about is gone; name its new place in {old.location}, "
                f"or run `hardwon expire {old.id}`"
            )
        with kernel.part(Checker).batch() as checker:
            tree = checker.working_tree()
            try:
                new = refresh_fingerprints(old, verdict.anchors, verdict.scopes, tree)
            except InputError as error:
                raise LifecycleError(f"cannot confirm {old.id}: {error}") from error
        findings = (*verdict.anchors, *verdict.scopes, *filter(None, [source]))
        evidence = [f"{f.place}: {f.freshness}" for f in findings if f.freshness != "fresh"]
        actor = actor or kernel.workspace.user
        new = _with_step(new, old, "confirm", actor, reason, evidence)
        tier = old.tier if old.tier in TIERS else "private"
        return kernel.save(replace(new, tier=tier), replacing=old)


def _with_step(
    new: Record, old: Record, action: str, actor: str, reason: str, evidence: Sequence[str] = ()
) -> Record:
    """Append a review step. An approval carries over only if it still covered the old text."""
    review = old.review or Review(status="approved")
    step = Step(action=action, actor=actor, time=now(), reason=reason, evidence=tuple(evidence))
    digest = new.digest if review.digest == old.digest else review.digest
    return replace(new, review=replace(review, digest=digest, trail=(*review.trail, step)))
