"""The tools with which a model corrects memory: its own notes at once, the team's by a report."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from hardwon._api import tool_schemas as models
from hardwon._base.errors import UsageError
from hardwon._base.text import escape_tags, printable
from hardwon._model.record import LOCAL, Record

if TYPE_CHECKING:
    from hardwon._api.memory import Memory

_ACTOR = "agent"


def withdraw(memory: Memory, given: models.WithdrawArguments) -> models.Reply:
    note = memory.get(given.id)
    if not _is_agents_note(note):
        raise UsageError(
            f"{note.id} is not an active private note that an agent wrote; "
            "if it is in force and wrong, use report_wrong"
        )
    memory.revoke(note.id, actor=_ACTOR, reason=given.reason)
    return _outcome(note, f"Withdrew {note.id}. It will not be recalled again.")


def report_wrong(memory: Memory, given: models.ReportArguments) -> models.Reply:
    if _is_agents_note(record := memory.get(given.id)):
        raise UsageError(f"{record.id} is a private note that an agent wrote; use withdraw")
    memory.report_wrong(record.id, given.reason)
    unchanged = "It stays in force until a person decides. Tell the user to run `hardwon review`."
    return _outcome(record, f"Reported {record.id}. {unchanged}")


def replace_notes(memory: Memory, ids: Sequence[str], fields: dict[str, Any]) -> Record:
    """Store a private note, and retire the agent-written notes that it corrects."""
    notes = {note.id: note for note in map(memory.get, ids)}.values()
    if other := next((note for note in notes if not _is_agents_note(note)), None):
        raise UsageError(f"only a person can retire {other.id}; set propose to true to ask them")
    fields.setdefault("files", [*dict.fromkeys(file for note in notes for file in note.files)])
    new = memory.remember(**fields, tier="private", by="agent")
    for note in notes:
        if new.status == "approved" and note.id != new.id:
            memory.supersede(note.id, actor=_ACTOR, reason=f"Corrected by {new.id}")
    return new


def similar_warnings(memory: Memory, record: Record) -> Iterator[str]:
    """Yield a warning for each lesson that a new one repeats or opposes, with what to do."""
    for similar in memory._similar_to(record):
        other = similar.record
        if other.status == "proposed":
            advice = "That is a proposal, and its reviewer will decide."
        elif _is_agents_note(other):
            advice = "Read it with show. If yours supersedes it, withdraw it."
        else:
            advice = (
                "Read it with show. If yours should supersede it, ask a person: call remember "
                "with supersedes and propose, or report_wrong."
            )
        # Only the id is given, since the lesson's own text would stand outside any fence.
        yield escape_tags(printable(f"This {similar.relation} {other.id}. {advice}"))


def _is_agents_note(record: Record) -> bool:
    own = record.agent_written and record.tier == "private" and record.provider == LOCAL
    return own and record.status == "approved"


def _outcome(record: Record, message: str) -> models.Reply:
    message = escape_tags(printable(message))
    return message, models.Outcome(id=record.id, message=message)
