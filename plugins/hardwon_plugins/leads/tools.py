"""The tools with which a model reads leads, and drafts or skips them."""

from typing import Any

from hardwon import Memory
from hardwon.kernel import Reply, ToolSession, replace
from hardwon.plugin import AgentTool, count, escape_tags
from hardwon_plugins import guards, upkeep
from hardwon_plugins.leads import tool_schemas as models
from hardwon_plugins.leads.drafts import is_open_draft
from hardwon_plugins.leads.instructions import instructions
from hardwon_plugins.leads.model import RULE, UNTRUSTED_LEAD
from hardwon_plugins.upkeep.tools import similar_warnings

_NONE_LEFT = "No lead is left. Tell the user to run `hardwon review` for any drafts."


class _Progress:
    """The ids of the leads that were drafted or skipped, and each draft's twins."""

    def __init__(self) -> None:
        self.drafted: set[str] = set()
        self.skipped: set[str] = set()
        self.twins: dict[str, list[str]] = {}

    def __str__(self) -> str:
        if not (self.drafted or self.skipped):
            return ""
        skipped = self.skipped - self.drafted
        text = f"Leads so far: {len(self.drafted)} drafted, {len(skipped)} skipped."
        twins = ", ".join(dict.fromkeys(twin for each in self.twins.values() for twin in each))
        return escape_tags(f"{text} Twins to report when you stop: {twins}." if twins else text)


def next_lead(memory: Memory, session: ToolSession, given: models.NextLeadArguments) -> Reply:
    text, data = _next(memory, session, rules=given.rules)
    told = instructions(rules=given.rules) if given.instructions and data["lead"] else None
    return "\n".join(filter(None, [told, text])), models.NextLead(instructions=told, **data)


def draft_lesson(memory: Memory, session: ToolSession, given: models.DraftArguments) -> Reply:
    fields = given.model_dump(exclude={"type"}, exclude_defaults=True)
    default_type = "convention" if _is_rule(given.lead) else "regression"
    record = memory.remember(**fields, type=given.type or default_type, by="agent")
    progress = session.part(_Progress)
    if record.status == "proposed":
        tried, holds = guards.try_for_agent(memory, record)
        lines = [f"Proposed as {record.id}. It waits for a person's approval.", *tried]
        if not record.guards:
            lines.append("It has no cue, so it is sent for every change in its scope.")
        progress.drafted.add(given.lead)
        named = upkeep.open_twins(memory.workspace, record)
        progress.twins[record.id] = [f"{twin.path}:{twin.line}" for twin in named]
    else:
        lines, holds = [f"Nothing was stored: this is {record.id}, which is {record.status}."], None
        progress.skipped.add(given.lead)
    message = escape_tags("\n".join([*lines, *similar_warnings(memory, record)]))
    text, data = _next(memory, session, rules=_is_rule(given.lead))
    result = models.Drafted(
        id=record.id, status=record.status, message=message, guards_hold=holds, **data
    )
    return f"{message}\n{text}", result


def skip_lead(memory: Memory, session: ToolSession, given: models.SkipArguments) -> Reply:
    memory.skip_lead(given.lead, reason=given.reason)
    progress = session.part(_Progress)
    progress.skipped.add(given.lead)
    drafts = [each for each in memory.list(status="proposed") if is_open_draft(each, given.lead)]
    withdrawn = [each for each in drafts if given.title in ("", each.title)]
    for draft in withdrawn:
        memory.forget(draft.id)
        progress.twins.pop(draft.id, None)
    if withdrawn == drafts:
        progress.drafted.discard(given.lead)
    done = f"Withdrew {count(len(withdrawn), 'draft')}." if drafts else "Skipped."
    text, data = _next(memory, session, rules=_is_rule(given.lead))
    return f"{done} {text}", models.Skipped(skipped=given.lead, **data)


def _next(memory: Memory, session: ToolSession, *, rules: bool) -> tuple[str, dict[str, Any]]:
    """Return the next lead as text, and as the fields of a result."""
    found, progress = memory.next_lead(rules=rules), str(session.part(_Progress))
    lead, warnings = next(iter(found.leads), None), session.warnings(found.warnings)
    shown = lead and models.ShownLead(**replace(lead, text=escape_tags(lead.text)).to_json())
    notice = f"{progress} {UNTRUSTED_LEAD if lead else _NONE_LEFT}".lstrip()
    parts = [progress, lead.fenced() if lead else _NONE_LEFT, *(f"warning: {w}" for w in warnings)]
    return "\n".join(filter(None, parts)), {"notice": notice, "lead": shown, "warnings": warnings}


def _is_rule(id: str) -> bool:
    return id.strip().lower().startswith(f"{RULE}-")


TOOLS = (
    AgentTool("next_lead", models.NextLeadArguments, models.NextLead, next_lead, read_only=True),
    AgentTool("draft_lesson", models.DraftArguments, models.Drafted, draft_lesson),
    AgentTool("skip_lead", models.SkipArguments, models.Skipped, skip_lead),
)
