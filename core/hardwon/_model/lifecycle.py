"""The review actions, and the states in which each is allowed."""

import re
from collections.abc import Sequence

from hardwon._base.errors import LifecycleError
from hardwon._base.time import now
from hardwon._base.value import replace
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
    """Return the review actions that are allowed for the record."""
    state: str = record.status
    if state == "approved" and (record.edited or not record.guards_approved):
        state = "edited"
    elif state == "approved" and (record.agent_written or record.tier == "private"):
        state = "note"
    return [action for action, (sources, _) in STEPS.items() if state in sources]


def advance(
    record: Record, action: str, actor: str, reason: str = "", evidence: Sequence[str] = ()
) -> Record:
    """Apply a review action, and return the record with its new status and tier."""
    if action not in (possible := allowed(record)):
        instead = (
            f"it can take: {', '.join(possible)}" if possible else "write a new record instead"
        )
        raise LifecycleError(f"cannot {action} {record.id}, which is {record.status}; {instead}")
    review = record.review or Review(status="approved")
    status = STEPS[action][1] or _before_quarantine(review)
    step = _new_step(action, actor, reason, evidence)
    if action == "quarantine":
        step = replace(step, extra={"from": record.status})
    review = replace(review, status=status, trail=(*review.trail, step))
    if action == "approve":
        review = replace(review, digest=record.digest, guards_digest=record.guards_digest)
        # A quote from the user's own transcript is for their review, and is never shared.
        extra = {key: value for key, value in record.origin.extra.items() if key != "private_quote"}
        origin = replace(record.origin, trust_class=HUMAN_APPROVED, extra=extra)
        record = replace(record, origin=origin)
    return replace(record, review=review, tier=_tier_after(record, action, status))


def proposed(record: Record, actor: str, reason: str, status: Status = "proposed") -> Record:
    """Return the record with a new review, whose trail starts with `propose`."""
    step = _new_step("propose", actor, reason)
    due = record.review.due if record.review else None
    return replace(record, review=Review(status=status, due=due, trail=(step,)))


def append_step(review: Review, action: str, actor: str) -> Review:
    """Append an entry to the review's trail without changing its status."""
    return replace(review, trail=(*review.trail, _new_step(action, actor)))


def _new_step(action: str, actor: str, reason: str = "", evidence: Sequence[str] = ()) -> Step:
    # Redaction would remove a whole e-mail address, so keep only the part before the @.
    name = re.sub(r"(?<=\w)@[\w.-]+", "", actor)
    return Step(action=action, actor=name, time=now(), reason=reason, evidence=tuple(evidence))


def _before_quarantine(review: Review) -> Status:
    last = next((step for step in reversed(review.trail) if step.action == "quarantine"), None)
    return "proposed" if last and last.extra.get("from") == "proposed" else "approved"


def _tier_after(record: Record, action: str, status: Status) -> str:
    if record.tier == "personal":
        return "personal"
    if action == "approve":
        return "project"
    if record.provider == LOCAL:
        return record.tier
    # This copy will shadow another tool's record. Keep rejected copies out of git.
    return "project" if record.tier == "project" and status != "rejected" else "private"
