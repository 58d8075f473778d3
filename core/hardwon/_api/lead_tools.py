"""The tools with which a model reads leads, and drafts or skips them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from hardwon._api import tool_schemas as models
from hardwon._api.correction_tools import similar_warnings
from hardwon._base.errors import HardwonError
from hardwon._base.text import escape_tags, shorten
from hardwon._base.value import replace
from hardwon._leads.instructions import INSTRUCTIONS
from hardwon._plugins.leads import UNTRUSTED_LEAD

if TYPE_CHECKING:
    from hardwon._api.memory import Memory
    from hardwon._api.tool_session import ToolSession
    from hardwon._guards.prove import Proof
    from hardwon._model.guards import Violation

_REPLAYED_COMMITS = 100
_MAX_EXAMPLES = 3
_NONE_LEFT = "No lead is left. Tell the user to run `hardwon review` for any drafts."


def next_lead(
    memory: Memory, session: ToolSession, given: models.NextLeadArguments
) -> models.Reply:
    found = memory.next_lead()
    lead = next(iter(found.leads), None)
    escaped = replace(lead, text=escape_tags(lead.text)) if lead else None
    data = models.NextLead(
        instructions=INSTRUCTIONS if given.instructions and lead else None,
        notice=f"{session.progress()} {UNTRUSTED_LEAD if lead else _NONE_LEFT}".lstrip(),
        lead=models.ShownLead(**escaped.to_json()) if escaped else None,
        warnings=session.warnings(found.warnings),
    )
    parts = [data.instructions, session.progress(), lead.fenced() if lead else _NONE_LEFT]
    return "\n".join(filter(None, [*parts, *(f"warning: {w}" for w in data.warnings)])), data


def draft_lesson(
    memory: Memory, session: ToolSession, given: models.DraftArguments
) -> models.Reply:
    fields = given.model_dump(exclude={"type"}, exclude_defaults=True)
    record = memory.remember(**fields, type=given.type, by="agent")
    lines, holds = [f"Proposed as {record.id}. It waits for a person's approval."], None
    if record.status != "proposed":
        lines = [f"Nothing was stored: this is {record.id}, which is {record.status}."]
    elif record.guards:
        try:
            proof = memory.prove(record.id, commits=_REPLAYED_COMMITS)
            lines, holds = [*lines, *_describe(proof)], proof.holds
        except HardwonError as error:
            lines.append(f"Its guards could not be tried: {error}")
    (session.drafted if record.status == "proposed" else session.skipped).add(given.lead)
    text = escape_tags("\n".join([*lines, *similar_warnings(memory, record), session.progress()]))
    return text, models.Drafted(id=record.id, status=record.status, message=text, guards_hold=holds)


def skip_lead(memory: Memory, session: ToolSession, given: models.SkipArguments) -> models.Reply:
    memory.skip_lead(given.lead, reason=given.reason)
    session.skipped.add(given.lead)
    return f"Skipped. {session.progress()}", models.Skipped(skipped=given.lead)


def _describe(proof: Proof) -> Iterator[str]:
    """Yield what a draft's guards did, and what the model should do about it."""
    yield from proof.problems
    if not proof.judges_changes:
        yield "A guard on a command is tried only on its `bad` and `good` examples."
        return
    if proof.fix:
        yield f"The guards {'catch' if proof.fires_on_bug else 'MISS'} the bug in the lead."
        yield "They pass the fix." if proof.silent_on_fix else "They FLAG the fix itself."
    yield f"They would have flagged {len(proof.flagged)} of the last {proof.commits} commits."
    yield from (_place(commit.findings[0]) for commit in proof.flagged[:_MAX_EXAMPLES])
    yield f"Lines of today's code that they would flag if new: {len(proof.present)}."
    yield from map(_place, proof.present[:_MAX_EXAMPLES])
    yield from proof.warnings[:_MAX_EXAMPLES]
    if not proof.holds or proof.flagged or proof.present:
        condition = "If that code is correct, send" if proof.holds else "Send"
        yield f"{condition} the draft again under the same title, with a better guard or none."


def _place(found: Violation) -> str:
    place = "".join(f"{part}:" for part in (found.path, found.line) if part)
    return f"  {place} {shorten(found.code or found.message, 160)}"
