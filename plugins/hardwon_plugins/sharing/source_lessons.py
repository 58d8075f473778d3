"""Deciding which of another repository's lessons may be copied here."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from hardwon import InputError, Origin, Record, Review
from hardwon.kernel import Gate, Index, Kernel, redact_record
from hardwon.plugin import Warn


@dataclass(frozen=True)
class SourceLessons:
    """The lessons of a source, by their ids there.

    Attributes:
        approved: The active lessons, redacted, without what only the source can use.
        retired: The status of each lesson that is not active there, such as `revoked`.
        unsettled: Why the source's present word on a lesson cannot be trusted. If such a lesson
            is also in `approved`, it is there without its guards.
    """

    approved: dict[str, Record] = field(default_factory=dict)
    retired: dict[str, str] = field(default_factory=dict)
    unsettled: dict[str, str] = field(default_factory=dict)


def read_source(kernel: Kernel, files: Mapping[str, bytes], warn: Warn) -> SourceLessons:
    """Judge a source's memory files as the source itself would, whatever this repository holds."""
    lessons = SourceLessons()
    records = _parse(kernel, files, lessons.unsettled, warn)
    successors = (r for r in records if r.supersedes and r.status == "approved" and not r.edited)
    with contextlib.closing((index := Index.in_memory(successors)).db):
        gate = Gate(index)
    kernel.registry.apply_config()
    for record in records:
        if reason := gate.withholds(record) or (record.agent_written and "not reviewed"):
            lessons.retired[record.id] = reason
        elif record.edited:
            lessons.unsettled[record.id] = "it was edited after approval"
        else:
            if not record.guards_approved:
                lessons.unsettled[record.id] = "its guards are not approved"
            try:
                lessons.approved[record.id] = _portable(record, warn)
            except InputError as error:
                lessons.unsettled[record.id] = str(error)
    return lessons


def _parse(
    kernel: Kernel, files: Mapping[str, bytes], unsettled: dict[str, str], warn: Warn
) -> list[Record]:
    found: dict[str, list[Record]] = {}
    for path, data in sorted(files.items()):
        try:
            for record in kernel.registry.local.instance.parse(path, data, warn):
                found.setdefault(record.id.lower(), []).append(record)
        except InputError as error:
            unsettled[path.rpartition("/")[2].rpartition(".")[0]] = str(error)
    for first, second, *_ in (same for same in found.values() if len(same) > 1):
        unsettled[first.id] = f"{first.location} and {second.location} have the same id"
    return [same[0] for same in found.values() if len(same) == 1]


def _portable(record: Record, warn: Warn) -> Record:
    """Return a redacted copy without ties to the source's code, other lessons or review queue."""
    origin, review = record.origin, record.review
    evidence = (*filter(None, [origin.source]), *origin.evidence)
    approvals = [step for step in review.trail if step.action == "approve"] if review else []
    kept = replace(
        record,
        guards=record.guards if record.guards_approved else (),
        origin=Origin(creator=origin.creator, trust_class=origin.trust_class, evidence=evidence),
        review=review and Review(status="approved", trail=tuple(approvals[-1:])),
        fingerprints={},
        supersedes=(),
        extra={},
    )
    clean = redact_record(kept.stored(), record.location, warn)
    if clean.review and review and review.digest:
        approval = replace(clean.review, digest=clean.digest, guards_digest=clean.guards_digest)
        return replace(clean, review=approval)
    return clean
