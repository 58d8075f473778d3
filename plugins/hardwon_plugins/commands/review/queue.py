"""What is waiting for a person, and why."""

from __future__ import annotations

from collections.abc import Collection
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Literal, NamedTuple

from hardwon import Memory, Record

if TYPE_CHECKING:
    from hardwon.results import Verdict

Reason = Literal["edited", "proposed", "agent-written", "due", "stale"]

# In the order in which they are reviewed. An edited lesson is withheld, so it comes first.
EXPLAINED: dict[Reason, str] = {
    "edited": "edited after approval, and withheld until it is approved again",
    "proposed": "proposed",
    "agent-written": "an agent's private note; approving shares it with the team",
    "due": "past its review date; is it still true?",
    "stale": "its code has changed or gone; is it still true?",
}
_SEVERITIES = ("critical", "high", "medium", "low", None)


class Waiting(NamedTuple):
    """A record in the queue. It has a `verdict` if its code has changed or gone."""

    record: Record
    reason: Reason
    verdict: Verdict | None

    @property
    def flag(self) -> str:
        """What is amiss with the scope of a record that is about to be shared, if anything."""
        record = self.record
        placed = record.files or record.anchors or record.routes
        if placed or self.reason not in ("proposed", "agent-written"):
            return ""
        if record.areas:
            return f"No scope but whole areas ({', '.join(record.areas)})"
        return "No scope, so only its words will find it"


def waiting(memory: Memory) -> list[Waiting]:
    """The queue: by reason, and then the gravest and surest first."""
    active = {record.id for record in memory.list(active=True)}
    stale = stale_verdicts(memory)
    reasons = ((record, _reason(record, active, stale)) for record in memory.list())
    return sorted(
        (Waiting(r, reason, stale.get(r.id)) for r, reason in reasons if reason), key=_order
    )


def stale_verdicts(memory: Memory) -> dict[str, Verdict]:
    return {verdict.id: verdict for verdict in memory.verify() if verdict.stale}


def _reason(record: Record, active: Collection[str], stale: Collection[str]) -> Reason | None:
    if record.status == "proposed":
        return "proposed"
    if record.status != "approved" or _past(record.expires):
        return None
    if record.id not in active:
        return "edited" if record.edited else None
    if record.type == "failure":  # A failure card retires by itself.
        return None
    if record.agent_written and record.tier == "private":
        return "agent-written"
    return "due" if _overdue(record) else "stale" if record.id in stale else None


def _overdue(record: Record) -> bool:
    """Whether the review date has come, and nobody has vouched for the record since."""
    if not (record.review and (due := _past(record.review.due))):
        return False
    vouched = (_past(s.time) for s in record.review.trail if s.action in ("approve", "confirm"))
    return not any(moment and moment >= due for moment in vouched)


def _past(time: str | None) -> datetime | None:
    """The moment, if there is one and it has come."""
    try:
        moment = datetime.fromisoformat(time or "")
    except ValueError:
        return None
    moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return moment if moment <= datetime.now(UTC) else None


def _order(item: Waiting) -> tuple[int, int, float, str]:
    record = item.record
    severity = _SEVERITIES.index(record.severity)
    return list(EXPLAINED).index(item.reason), severity, -(record.confidence or 0), record.id
