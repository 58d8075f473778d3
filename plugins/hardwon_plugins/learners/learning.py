"""Turning learners' proposals into records, without storing anything twice."""

import contextlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hardwon import Record, UsageError
from hardwon.kernel import HUMAN_APPROVED, LOCAL, TIERS, Kernel, now, proposed
from hardwon.plugin import Proposal, advance, one_line, redact
from hardwon_plugins.learners.intake import Extracted, Input, InputReader
from hardwon_plugins.learners.repeats import commit_of, merge_scopes, stored_ids

MAX_EVIDENCE = 50


@dataclass(frozen=True)
class Learned:
    """The result of `learn` or `import_records`: what was stored, or would be.

    Attributes:
        proposals: The new and changed lessons.
        applied: Whether they were stored.
        known: How many lessons were skipped because they were already stored or reviewed.
        failed: The inputs that could not be read, in whole or in part.
        warnings: Why they could not, and what else went wrong.
        history: With `git`, how far back it looked: the number of `commits`, the date `since`,
            whether there are `more_commits` or `more_lessons`, and whether the clone is `shallow`.
    """

    proposals: tuple[Proposal, ...]
    applied: bool
    known: int
    failed: tuple[str, ...]
    warnings: tuple[str, ...]
    history: dict[str, Any] | None = None

    def to_json(self) -> dict[str, Any]:
        return {
            "proposals": [proposal.to_json() for proposal in self.proposals],
            "applied": self.applied,
            "known": self.known,
            "failed": list(self.failed),
            "warnings": list(self.warnings),
            **({"history": self.history} if self.history else {}),
        }


def learn(
    kernel: Kernel,
    inputs: Iterable[Input],
    *,
    apply: bool,
    approve: bool,
    tier: str,
    actor: str | None,
    kind: str | None = None,
) -> Learned:
    """Propose the lessons in the inputs. A new occurrence strengthens a pending proposal."""
    if approve and not apply:
        raise UsageError("approving needs --apply as well")
    actor = actor or kernel.workspace.user
    reader = InputReader(kernel, verbatim=False, kind=kind)

    def decide(found: Extracted, new: Record, old: Record | None) -> Record | None:
        retired = new.status in ("rejected", "superseded")
        notice = f"{found.source} is now {new.status}" if retired else ""
        if old is None:
            record = replace(_new_proposal(found, new, kernel, actor), tier=tier)
        elif old.status != "proposed" or old.provider != LOCAL:
            if notice and old.status == "approved":
                remedy = f"run `hardwon supersede {old.id}`"
                reader.warnings.append(f"{notice}, but is still recalled; {remedy}")
            return None
        elif notice:
            record = advance(old, "reject", actor, notice)
        else:
            record = _add_occurrence(old, found, new)
        if approve and record.status == "proposed":
            record = advance(record, "approve", actor, "Approved as it was learned")
        return None if record == old else record

    return _merge_and_save(kernel, reader, inputs, decide, apply=apply)


def import_records(
    kernel: Kernel, inputs: Iterable[Input], *, apply: bool, tier: str | None
) -> tuple[Learned, list[tuple[str, str]]]:
    """Store records as they are, overwriting any with the same id. Also return the pins found."""

    def decide(found: Extracted, new: Record, old: Record | None) -> Record | None:
        requested = found.proposal.record.tier
        default = "private" if new.status in ("proposed", "rejected") else "project"
        if old is None or old.provider != LOCAL:
            return replace(new, tier=tier or (requested if requested in TIERS else default))
        if _reviewed_since(old, new):
            return None
        if found.proposal.record.id:
            kept = {a: f for a, f in old.fingerprints.items() if a in new.anchors}
            new = replace(
                new, review=new.review or old.review, fingerprints={**kept, **new.fingerprints}
            )
        else:
            new = merge_scopes(old, new)
        is_known = new.stored() == old.stored() and tier in (None, old.tier)
        return None if is_known else replace(new, tier=tier or old.tier)

    reader = InputReader(kernel, verbatim=True)
    return _merge_and_save(kernel, reader, inputs, decide, apply=apply), reader.pins


def _merge_and_save(
    kernel: Kernel,
    reader: InputReader,
    inputs: Iterable[Input],
    decide: Callable[[Extracted, Record, Record | None], Record | None],
    *,
    apply: bool,
) -> Learned:
    lessons, warnings = list(reader.read(inputs)), reader.warnings
    with kernel.locked() if apply else contextlib.nullcontext():
        stored = {record.id: record for record in reversed(kernel.records(warnings.append))}
        minted = [(each.evidence, each.record) for each in lessons if not each.proposal.record.id]
        ids = stored_ids(minted, stored.values())
        planned: dict[str, Proposal] = {}
        seen = set()
        for found in lessons:
            new = found.record
            new = new if found.proposal.record.id else replace(new, id=ids[new.id])
            seen.add(new.id)
            old = planned[new.id].record if new.id in planned else stored.get(new.id)
            if record := decide(found, new, old):
                known = new.id in stored and stored[new.id].provider == LOCAL
                action = "add" if not known else "update" if reader.verbatim else "merge"
                why = redact(one_line(found.proposal.why))[0]
                planned[new.id] = Proposal(replace(record, provider=LOCAL), why, action=action)
        for done, (id, proposal) in enumerate(planned.items() if apply else (), 1):
            saved = kernel.save(proposal.record, replacing=stored.get(id))
            planned[id] = replace(proposal, record=saved)
            kernel.progress("Storing", done, len(planned))
    warnings += _outdated_warnings(stored.values(), lessons, seen, kernel.workspace.root)
    failed, unique = tuple(dict.fromkeys(reader.failed)), tuple(dict.fromkeys(warnings))
    return Learned(tuple(planned.values()), apply, len(seen) - len(planned), failed, unique)


def _outdated_warnings(
    stored: Iterable[Record], found: Iterable[Extracted], seen: set[str], root: Path
) -> Iterable[str]:
    """Yield a warning for each lesson that its source document no longer contains."""
    documents = {each.source for each in found if each.document and (root / each.source).is_file()}
    for record in stored:
        step = {"approved": "expire", "proposed": "reject"}.get(record.status)
        if step and record.review and record.origin.source in documents and record.id not in seen:
            yield (
                f'{record.origin.source} no longer gives "{record.title}"; '
                f"if it does not hold, run `hardwon {step} {record.id}`"
            )


def _new_proposal(found: Extracted, record: Record, kernel: Kernel, actor: str) -> Record:
    claimed = record.origin.trust_class
    origin = replace(
        record.origin,
        source=record.origin.source or found.source,
        trust_class=claimed if claimed and claimed != HUMAN_APPROVED else "tool-evidence",
        evidence=_evidence(found, record)[:MAX_EVIDENCE],
        branch=record.origin.branch or kernel.workspace.branch,
    )
    confidence = 0.5 if record.confidence is None else record.confidence
    record = replace(record, origin=origin, confidence=confidence, created=record.created or now())
    # A learner may report that its source retired a lesson, but never that anyone approved it.
    status = "proposed" if record.status == "approved" else record.status
    return proposed(record, actor, redact(one_line(found.proposal.why))[0], status)


def _evidence(found: Extracted, record: Record) -> tuple[str, ...]:
    own = [found.evidence] if found.occurrence else []
    return (*own, *record.origin.evidence)


def _add_occurrence(old: Record, found: Extracted, new: Record) -> Record:
    existing = old.origin.evidence
    added = tuple(item for item in _evidence(found, new) if item not in existing)
    repeated = found.occurrence and any(found.occurrence in item for item in existing)
    repeated = repeated or (commit_of(new) and commit_of(new) == commit_of(old))
    if repeated or not added or len(existing) >= MAX_EVIDENCE:
        return old
    if found.document and found.source == old.origin.source:
        return _apply_revision(old, found, new)
    previous = old.confidence or 0.5
    confidence = max(previous, round(previous + (0.99 - previous) / 4, 2))
    origin = replace(old.origin, evidence=(*existing, *added)[:MAX_EVIDENCE])
    return replace(merge_scopes(old, new), origin=origin, confidence=confidence)


def _apply_revision(old: Record, found: Extracted, new: Record) -> Record:
    """Update a proposal to its document's current text, unless a reviewer has acted on it."""
    if new.digest == old.digest or (old.review and old.review.trail[1:]):
        return old
    origin = replace(old.origin, evidence=_evidence(found, new)[:MAX_EVIDENCE])
    new = replace(
        new, confidence=new.confidence or old.confidence, created=new.created or old.created
    )
    return replace(new, origin=origin, review=old.review, tier=old.tier)


def _reviewed_since(old: Record, new: Record) -> bool:
    """Return whether the stored record has later review steps, which an import must not undo."""
    if not (old.review and new.review):
        return False
    ours, theirs = old.review.trail, new.review.trail
    return len(ours) > len(theirs) and ours[: len(theirs)] == theirs
