"""The steps of review, and which may follow which."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from hardwon._base.errors import LifecycleError
from hardwon._base.time import now
from hardwon._model.record import HUMAN_APPROVED, LOCAL, Record, Review, Status, Step

# Two states beside the statuses: approved but edited since, and an agent's unreviewed note.
_ACTIVE = ("approved", "edited", "note")
STEPS: dict[str, tuple[tuple[str, ...], Status | None]] = {
    "approve": (("proposed", "edited", "note"), "approved"),
    "reject": (("proposed", "note"), "rejected"),
    "promote": (("note",), "proposed"),
    "supersede": (_ACTIVE, "superseded"),
    "expire": (_ACTIVE, "expired"),
    "revoke": (_ACTIVE, "revoked"),
    "quarantine": (("proposed", *_ACTIVE), "quarantined"),
    "restore": (("quarantined",), None),
}


def allowed(record: Record) -> list[str]:
    """The steps that the record can take next."""
    state: str = record.status
    if state == "approved" and record.edited:
        state = "edited"
    elif state == "approved" and (record.agent_written or record.tier == "private"):
        state = "note"
    return [action for action, (sources, _) in STEPS.items() if state in sources]


def advance(
    record: Record, action: str, actor: str, reason: str = "", evidence: Sequence[str] = ()
) -> Record:
    """The record after one step, in the tier where it then belongs."""
    if action not in (possible := allowed(record)):
        instead = (
            f"it can take: {', '.join(possible)}" if possible else "write a new record instead"
        )
        raise LifecycleError(f"cannot {action} {record.id}, which is {record.status}; {instead}")
    review = record.review or Review(status="approved")
    status = STEPS[action][1] or _before_quarantine(review)
    step = Step(
        action=action, actor=_name(actor), time=now(), reason=reason, evidence=tuple(evidence)
    )
    if action == "quarantine":
        step = replace(step, extra={"from": record.status})
    review = replace(review, status=status, trail=(*review.trail, step))
    if action == "approve":
        review = replace(review, digest=record.digest)
        record = replace(record, origin=replace(record.origin, trust_class=HUMAN_APPROVED))
    return replace(record, review=review, tier=_tier(record, action, status))


def proposed(record: Record, actor: str, reason: str, status: Status = "proposed") -> Record:
    """A new record as it enters review."""
    step = Step(action="propose", actor=_name(actor), time=now(), reason=reason)
    due = record.review.due if record.review else None
    return replace(record, review=Review(status=status, due=due, trail=(step,)))


def noted(review: Review, action: str, actor: str) -> Review:
    """The review with one more line in its trail, and the same status."""
    return replace(
        review, trail=(*review.trail, Step(action=action, actor=_name(actor), time=now()))
    )


def _name(actor: str) -> str:
    """Redaction would leave nothing of an e-mail address, so the trail keeps its first half."""
    return re.sub(r"(?<=\w)@[\w.-]+", "", actor)


def _before_quarantine(review: Review) -> Status:
    last = next((step for step in reversed(review.trail) if step.action == "quarantine"), None)
    return "proposed" if last and last.extra.get("from") == "proposed" else "approved"


def _tier(record: Record, action: str, status: Status) -> str:
    if record.tier == "personal":
        return "personal"
    if action == "approve":
        return "project"
    if record.provider == LOCAL:
        return record.tier
    # A copy of another tool's record, which shadows it. Git holds no litter.
    return "project" if record.tier == "project" and status != "rejected" else "private"
