"""The tools with which a model reads leads, and drafts or skips them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from hardwon import HardwonError
from hardwon.kernel import Reply, ToolSession, replace
from hardwon.plugin import AgentTool, escape_tags, shorten
from hardwon_plugins.leads import tool_schemas as models
from hardwon_plugins.leads.instructions import INSTRUCTIONS
from hardwon_plugins.leads.model import UNTRUSTED_LEAD
from hardwon_plugins.upkeep.tools import similar_warnings

if TYPE_CHECKING:
    from hardwon import Memory
    from hardwon.plugin import Violation
    from hardwon_plugins.guards.prove import Proof

_REPLAYED_COMMITS = 100
_MAX_EXAMPLES = 3
_NONE_LEFT = "No lead is left. Tell the user to run `hardwon review` for any drafts."


class _Progress:
    """The ids of the leads that have a draft, and of those that were skipped."""

    def __init__(self) -> None:
        self.drafted: set[str] = set()
        self.skipped: set[str] = set()

    def __str__(self) -> str:
        if not (self.drafted or self.skipped):
            return ""
        skipped = self.skipped - self.drafted
        return f"Leads so far: {len(self.drafted)} drafted, {len(skipped)} skipped."


def next_lead(memory: Memory, session: ToolSession, given: models.NextLeadArguments) -> Reply:
    found, progress = memory.next_lead(), str(session.part(_Progress))
    lead = next(iter(found.leads), None)
    escaped = replace(lead, text=escape_tags(lead.text)) if lead else None
    data = models.NextLead(
        instructions=INSTRUCTIONS if given.instructions and lead else None,
        notice=f"{progress} {UNTRUSTED_LEAD if lead else _NONE_LEFT}".lstrip(),
        lead=models.ShownLead(**escaped.to_json()) if escaped else None,
        warnings=session.warnings(found.warnings),
    )
    parts = [data.instructions, progress, lead.fenced() if lead else _NONE_LEFT]
    return "\n".join(filter(None, [*parts, *(f"warning: {w}" for w in data.warnings)])), data


def draft_lesson(memory: Memory, session: ToolSession, given: models.DraftArguments) -> Reply:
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
    progress = session.part(_Progress)
    (progress.drafted if record.status == "proposed" else progress.skipped).add(given.lead)
    text = escape_tags("\n".join([*lines, *similar_warnings(memory, record), str(progress)]))
    return text, models.Drafted(id=record.id, status=record.status, message=text, guards_hold=holds)


def skip_lead(memory: Memory, session: ToolSession, given: models.SkipArguments) -> Reply:
    memory.skip_lead(given.lead, reason=given.reason)
    progress = session.part(_Progress)
    progress.skipped.add(given.lead)
    return f"Skipped. {progress}", models.Skipped(skipped=given.lead)


def _describe(proof: Proof) -> Iterator[str]:
    """Yield what a draft's guards did, and what the model should do about it."""
    yield from proof.problems
    if not proof.judges_changes:
        yield "A guard on a command is tried only on its `bad` and `good` examples."
        return
    if proof.fires_on_bug is not None:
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


TOOLS = (
    AgentTool("next_lead", models.NextLeadArguments, models.NextLead, next_lead, read_only=True),
    AgentTool("draft_lesson", models.DraftArguments, models.Drafted, draft_lesson),
    AgentTool("skip_lead", models.SkipArguments, models.Skipped, skip_lead),
)
