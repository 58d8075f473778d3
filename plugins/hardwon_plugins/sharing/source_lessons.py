"""Deciding which of another repository's lessons may be copied here."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from hardwon import InputError, Origin, Record, Review
from hardwon.kernel import OWN_FILES, Gate, Index, Kernel, parse_config, redact_record
from hardwon.plugin import AREAS, Warn, decode


@dataclass(frozen=True)
class SourceLessons:
    """The lessons of a source, by their ids there.

    Attributes:
        approved: The active lessons, redacted, without what only the source can use.
        retired: The status of each lesson that is not active there, such as `revoked`.
        unsettled: Why the source's present word on a lesson cannot be trusted. If such a lesson
            is also in `approved`, it is there without its guards.
        slips: What is wrong with an `approved` lesson, such as a guard that cannot run.
    """

    approved: dict[str, Record] = field(default_factory=dict)
    retired: dict[str, str] = field(default_factory=dict)
    unsettled: dict[str, str] = field(default_factory=dict)
    slips: dict[str, str] = field(default_factory=dict)


def read_source(kernel: Kernel, files: Mapping[str, bytes], warn: Warn) -> SourceLessons:
    """Judge a source's memory files as the source itself would, whatever this repository holds."""
    lessons = SourceLessons()
    records, areas = _parse(kernel, files, lessons), _areas(files, warn)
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
            if record.guards and (
                unknown := [a for a in record.areas if a not in (*areas, *AREAS)]
            ):
                slip = f'{record.location}: the source does not define the area "{unknown[0]}"'
                lessons.slips.setdefault(record.id, slip)
            try:
                lessons.approved[record.id] = _portable(record, areas, warn)
            except InputError as error:
                lessons.unsettled[record.id] = str(error)
    for id in lessons.slips.keys() - (lessons.approved.keys() - lessons.unsettled.keys()):
        del lessons.slips[id]
    return lessons


def _areas(files: Mapping[str, bytes], warn: Warn) -> Mapping[str, Sequence[str]]:
    for name in (name for name in OWN_FILES if name in files):
        try:
            return parse_config(decode(files[name], name), name).areas
        except InputError as error:
            warn(str(error))
    return {}


def _parse(kernel: Kernel, files: Mapping[str, bytes], lessons: SourceLessons) -> list[Record]:
    found: dict[str, list[Record]] = {}
    local, unsettled = kernel.registry.local, lessons.unsettled
    for path in sorted(files.keys() - set(OWN_FILES)):
        slips: list[str] = []
        try:
            parsed = local.instance.parse(path, files[path], slips.append)
            for record in local.stamp(parsed, path, slips.append):
                found.setdefault(record.id.lower(), []).append(record)
                lessons.slips.update({record.id: "; ".join(slips)} if slips else {})
        except InputError as error:
            unsettled[path.rpartition("/")[2].rpartition(".")[0]] = str(error)
    for first, second, *_ in (same for same in found.values() if len(same) > 1):
        unsettled[first.id] = f"{first.location} and {second.location} have the same id"
    return [same[0] for same in found.values() if len(same) == 1]


def _portable(record: Record, areas: Mapping[str, Sequence[str]], warn: Warn) -> Record:
    """Return a redacted copy without ties to the source's code, other lessons or review queue."""
    origin, review = record.origin, record.review
    evidence = (*filter(None, [origin.source]), *origin.evidence)
    approvals = [step for step in review.trail if step.action == "approve"] if review else []
    # A guard must cover the same files where the source's own areas are not defined.
    patterns = [each for area in record.areas for each in areas.get(area, ()) if record.guards]
    kept = replace(
        record,
        files=(*record.files, *(each for each in patterns if not each.startswith("!"))),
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
