"""The tools with which a model corrects memory: its own notes at once, the team's by a report."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from pydantic import Field

from hardwon import Record, UsageError
from hardwon.kernel import LOCAL, Arguments, Reply, Result, ToolSession
from hardwon.plugin import AgentTool, escape_tags, printable
from hardwon_plugins.upkeep.similar import similar_lessons

if TYPE_CHECKING:
    from hardwon import Memory

_ACTOR = "agent"


class WithdrawArguments(Arguments):
    """Retire a private note or failure that an agent wrote, when it is wrong or out of date.
    To correct it instead, call remember with supersedes."""

    id: str = Field(min_length=1, max_length=200, description="The note's id.")
    reason: str = Field("", max_length=1_000, description="Why, in a few words.")


class ReportArguments(Arguments):
    """Report that a lesson which a person wrote or approved is wrong, when the code or the user
    contradicts it. The lesson is put before a person, and stays in force meanwhile."""

    id: str = Field(min_length=1, max_length=200, description="The lesson's id.")
    reason: str = Field(min_length=1, max_length=1_000, description="What shows that it is wrong.")


class Outcome(Result):
    id: str
    message: str


def withdraw(memory: Memory, _session: ToolSession, given: WithdrawArguments) -> Reply:
    note = memory.get(given.id)
    if not _is_agents_note(note):
        raise UsageError(
            f"{note.id} is not an active private note that an agent wrote; "
            "if it is in force and wrong, use report_wrong"
        )
    memory.revoke(note.id, actor=_ACTOR, reason=given.reason)
    return _outcome(note, f"Withdrew {note.id}. It will not be recalled again.")


def report_wrong(memory: Memory, _session: ToolSession, given: ReportArguments) -> Reply:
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
    for similar in similar_lessons(memory.kernel, record):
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


def _outcome(record: Record, message: str) -> Reply:
    message = escape_tags(printable(message))
    return message, Outcome(id=record.id, message=message)


TOOLS = (
    AgentTool("withdraw", WithdrawArguments, Outcome, withdraw),
    AgentTool("report_wrong", ReportArguments, Outcome, report_wrong),
)
