"""The review queue: the records that need a person's decision, and why."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from hardwon import Memory, Record
from hardwon.plugin import severity_rank
from hardwon_plugins.guards.prove import Proof
from hardwon_plugins.upkeep.named_twins import NamedTwin
from hardwon_plugins.upkeep.review.cues import Cue, cue_for
from hardwon_plugins.upkeep.verify import Verdict

Reason = Literal[
    "edited", "guards", "reported", "proposed", "agent-written", "due", "stale", "wide"
]

# In the order in which they are reviewed. An edited lesson is withheld, so it comes first.
REASON_TEXT: dict[Reason, str] = {
    "edited": "edited after approval, and withheld until it is approved again",
    "guards": "its guards changed after approval, and are off until it is approved again",
    "reported": "an agent reports that it is wrong; is it still true?",
    "proposed": "proposed",
    "agent-written": "an agent's private note; approving shares it with the team",
    "due": "past its review date; is it still true?",
    "stale": "its code or its rule has changed or gone; is it still true?",
    "wide": "its scope is wide; with a cue, it is sent only for the code that calls for it",
}


class QueueItem(NamedTuple):
    """A record in the queue. It has a `verdict` if its code has changed or gone.

    `report` is an agent's reason for calling it wrong, and `cue` is one that it could be given.
    """

    record: Record
    reason: Reason
    verdict: Verdict | None
    report: str = ""
    cue: Cue | None = None
    proof: Proof | None = None
    twins: Sequence[NamedTwin] = ()

    @property
    def undecided(self) -> bool:
        """Return whether nobody has approved the record yet, so that it can be rejected."""
        return self.reason in ("proposed", "agent-written")

    @property
    def scope_warning(self) -> str:
        """Return a warning if a record that is about to be shared has no precise scope."""
        record = self.record
        has_scope = record.files or record.anchors or record.routes
        if has_scope or not self.undecided:
            return ""
        if record.areas:
            return f"No scope other than broad areas ({', '.join(record.areas)})"
        return "No scope, so only a text search will find it"


def review_queue(memory: Memory) -> list[QueueItem]:
    """Return the queue, sorted by reason, and with the best of each reason first."""
    active = {record.id for record in memory.list(active=True)}
    stale, reports = stale_verdicts(memory), memory.reported()
    reasons = ((record, _reason(record, active, stale, reports)) for record in memory.list())
    items = (QueueItem(r, why, stale.get(r.id), reports.get(r.id, "")) for r, why in reasons if why)
    return sorted(items, key=_sort_key)


def wide_lessons(memory: Memory) -> list[QueueItem]:
    """Return the active lessons that could have a cue in place of their wide scope."""
    return [QueueItem(r, "wide", None) for r in memory.list(active=True) if cue_for(r)]


def stale_verdicts(memory: Memory) -> dict[str, Verdict]:
    return {
        verdict.id: verdict for verdict in memory.verify() if verdict.stale or verdict.source_stale
    }


def _reason(
    record: Record, active: Collection[str], stale: Collection[str], reported: Collection[str]
) -> Reason | None:
    if record.status == "proposed":
        return "proposed"
    if record.status != "approved" or _parse_if_past(record.expires):
        return None
    if record.id not in active:
        return "edited" if record.edited else None
    if not record.guards_approved:
        return "guards"
    if record.id in reported:
        return "reported"
    if record.type == "failure":  # A failure card needs no review: it retires automatically.
        return None
    if record.agent_written and record.tier == "private":
        return "agent-written"
    return "due" if _overdue(record) else "stale" if record.id in stale else None


def _overdue(record: Record) -> bool:
    """Return whether the review date has passed with no approval or confirmation since."""
    if not (record.review and (due := _parse_if_past(record.review.due))):
        return False
    steps = (step for step in record.review.trail if step.action in ("approve", "confirm"))
    return not any((time := _parse_if_past(step.time)) and time >= due for step in steps)


def _parse_if_past(time: str | None) -> datetime | None:
    """Parse a time, and return it only if it is valid and not in the future."""
    try:
        moment = datetime.fromisoformat(time or "")
    except ValueError:
        return None
    moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return moment if moment <= datetime.now(UTC) else None


def _sort_key(item: QueueItem) -> tuple[int, bool, int, float, str]:
    """Put last what needs a scope before it is of use; then sort by severity and confidence."""
    record = item.record
    reason, severity = list(REASON_TEXT).index(item.reason), severity_rank(record.severity)
    return reason, bool(item.scope_warning), -severity, -(record.confidence or 0), record.id
