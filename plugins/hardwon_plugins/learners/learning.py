"""Turning learners' proposals into records, without storing anything twice."""

import contextlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hardwon import InputError, Record, UsageError
from hardwon.kernel import HUMAN_APPROVED, LOCAL, TIERS, Kernel, now, proposed, redact_record
from hardwon.plugin import Proposal, Warn, advance, mint_id, one_line, redact, severity_rank
from hardwon_plugins.learners.intake import Extracted, Input, InputReader
from hardwon_plugins.learners.relearn import earlier_ids

MAX_EVIDENCE = 50
_MERGED_FIELDS = ("tags", "files", "areas", "routes", "checks", "anchors")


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
    warnings: list[str] = []

    def decide(found: Extracted, new: Record, old: Record | None) -> Record | None:
        retired = new.status in ("rejected", "superseded")
        notice = f"{found.source} is now {new.status}" if retired else ""
        if old is None:
            record = replace(_new_proposal(found, new, kernel, actor), tier=tier)
        elif old.status == "proposed" and old.provider == LOCAL:
            record = (
                advance(old, "reject", actor, notice)
                if notice
                else _add_occurrence(old, found, new)
            )
        else:
            if notice and old.status == "approved":
                warnings.append(
                    f"{notice}, but is still recalled; run `hardwon supersede {old.id}`"
                )
            return None
        if approve and record.status == "proposed":
            record = advance(record, "approve", actor, "Approved as it was learned")
        return None if record == old else record

    reader = InputReader(kernel, warnings.append, verbatim=False, kind=kind)
    return _merge_and_save(kernel, reader, inputs, decide, warnings, apply=apply)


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
            new = _merge_scopes(old, new)
        is_known = new.stored() == old.stored() and tier in (None, old.tier)
        return None if is_known else replace(new, tier=tier or old.tier)

    warnings: list[str] = []
    reader = InputReader(kernel, warnings.append, verbatim=True)
    return _merge_and_save(kernel, reader, inputs, decide, warnings, apply=apply), reader.pins


def _merge_and_save(
    kernel: Kernel,
    reader: InputReader,
    inputs: Iterable[Input],
    decide: Callable[[Extracted, Record, Record | None], Record | None],
    warnings: list[str],
    *,
    apply: bool,
) -> Learned:
    lessons = list(_validated(kernel, reader.read(inputs), reader.failed, warnings.append))
    with kernel.locked() if apply else contextlib.nullcontext():
        stored = {record.id: record for record in reversed(kernel.records(warnings.append))}
        planned: dict[str, Proposal] = {}
        seen = set()
        for found, new in _with_stored_ids(lessons, stored):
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
    warnings += _outdated_warnings(
        stored.values(), (f for f, _ in lessons), seen, kernel.workspace.root
    )
    failed, unique = tuple(dict.fromkeys(reader.failed)), tuple(dict.fromkeys(warnings))
    return Learned(tuple(planned.values()), apply, len(seen) - len(planned), failed, unique)


def _with_stored_ids(
    lessons: list[tuple[Extracted, Record]], stored: dict[str, Record]
) -> list[tuple[Extracted, Record]]:
    """Return the lessons, each with the id of the stored record that it repeats, if any."""
    # A minted id ends in a hash of the lesson's identity, whatever its title was that time.
    by_hash = {id.rpartition("-")[2]: id for id in stored}
    by_text = {_text_key(record): id for id, record in stored.items() if record.review}
    by_commit = {commit: id for id, record in stored.items() if (commit := _commit_of(record))}
    named = []
    for found, new in lessons:
        if not found.proposal.record.id:
            same = by_commit.get(_commit_of(new)) or by_text.get(_text_key(new), new.id)
            new = replace(new, id=by_hash.setdefault(new.id.rpartition("-")[2], same))
        named.append((found, new))
    minted = [(found.evidence, new) for found, new in named if not found.proposal.record.id]
    earlier = earlier_ids(minted, stored.values())
    return [(found, replace(new, id=earlier.get(new.id, new.id))) for found, new in named]


def _commit_of(record: Record) -> str:
    """Return the hash of the commit that a lesson was learned from, or the empty string."""
    revision = record.origin.revision or ""
    return revision if record.origin.source == f"commit {revision[:12]}" else ""


def _validated(
    kernel: Kernel, lessons: Iterable[Extracted], failed: list[str], warn: Warn
) -> Iterable[tuple[Extracted, Record]]:
    for found in lessons:
        try:
            record = redact_record(found.proposal.record.stored(), found.source, warn)
            kernel.validate(record)
        except InputError as error:
            warn(str(error) if found.source in str(error) else f"{found.source}: {error}")
            failed.append(found.source)
            continue
        identity = found.proposal.key or _text_key(record)
        yield found, replace(record, id=record.id or mint_id(record.title, identity))


def _text_key(record: Record) -> tuple[str, ...]:
    return record.type, record.title, one_line(record.body), *sorted(record.files)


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
    repeated = repeated or (_commit_of(new) and _commit_of(new) == _commit_of(old))
    if repeated or not added or len(existing) >= MAX_EVIDENCE:
        return old
    if found.document and found.source == old.origin.source:
        return _apply_revision(old, found, new)
    previous = old.confidence or 0.5
    confidence = max(previous, round(previous + (0.99 - previous) / 4, 2))
    origin = replace(old.origin, evidence=(*existing, *added)[:MAX_EVIDENCE])
    return replace(_merge_scopes(old, new), origin=origin, confidence=confidence)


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


def _merge_scopes(old: Record, new: Record) -> Record:
    """Return the old record with the scopes of both and the higher severity."""
    lists: dict[str, Any] = {
        name: tuple(dict.fromkeys([*getattr(old, name), *getattr(new, name)]))
        for name in _MERGED_FIELDS
    }
    return replace(old, severity=max(old.severity, new.severity, key=severity_rank), **lists)
