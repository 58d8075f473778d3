"""The tools with which a model reads lessons, and writes notes, proposals and failure cards."""

from functools import partial
from typing import Any

from hardwon import Hit, Memory, Recall, Record
from hardwon.kernel import Reply, ToolSession, fit
from hardwon.plugin import AgentTool, escape_tags, printable
from hardwon_plugins import guards
from hardwon_plugins.tools import schemas as models
from hardwon_plugins.upkeep.tools import replace_notes, similar_warnings

_RECALL_BUDGET = 8_000
_SHOW_BUDGET = 40_000
_MAX_ITEMS = 20


def _recall(memory: Memory, session: ToolSession, given: models.RecallArguments) -> Reply:
    options = given.model_dump(exclude={"base"})
    options["diff"] = given.base or given.diff
    recall = memory.recall(**options, budget=_RECALL_BUDGET)
    data = models.Recalled(
        hits=[_to_found(hit) for hit in recall.hits],
        external=[_to_found(hit) for hit in recall.external],
        omitted=recall.omitted,
        warnings=session.warnings(recall.warnings),
    )
    text = memory.render(recall, "prompt") or "No lessons match.\n"
    return text + "".join(f"warning: {each}\n" for each in data.warnings), data


def _show(memory: Memory, session: ToolSession, given: models.ShowArguments) -> Reply:
    as_prompt = partial(memory.render, format="prompt")
    record = memory.get(given.id)
    if all(each.id != record.id for each in memory.list(type=record.type, active=True)):
        state = "not in force" if record.status == "approved" else record.status
        text = f"{record.id} is {state}, so its text is withheld."
        return text, models.Shown(record=_to_lesson(record, text=False), withheld=True)
    whole = fit(Recall(hits=(Hit(record),)), _SHOW_BUDGET, as_prompt)
    lesson = _to_lesson(whole.hits[0].record) if whole.hits else _to_lesson(record, text=False)
    return as_prompt(whole), models.Shown(record=lesson, withheld=not whole.hits)


def _remember(memory: Memory, session: ToolSession, given: models.RememberArguments) -> Reply:
    fields = given.model_dump(exclude={"propose"}, exclude_defaults=True)
    if given.supersedes and not given.propose:
        record = replace_notes(memory, fields.pop("supersedes"), fields)
    else:
        tier = "project" if given.propose else "private"
        record = memory.remember(**fields, tier=tier, by="agent")
    tried, _ = guards.try_for_agent(memory, record)
    text, data = _stored_result(record, [*similar_warnings(memory, record)])
    data.guards = escape_tags("\n".join(tried)) or None
    return "\n".join(filter(None, [text, data.guards])), data


def _record_failure(memory: Memory, session: ToolSession, given: models.FailureArguments) -> Reply:
    text = f"{given.error}\n\nFix: {given.fix}" if given.fix else given.error
    fields = given.model_dump(exclude={"task", "error", "fix"}, exclude_defaults=True)
    card = memory.remember(text, title=given.task, type="failure", by="agent", **fields)
    return _stored_result(card)


def _to_found(hit: Hit) -> models.Found:
    why = [printable(reason) for reason in hit.why]
    return models.Found(record=_to_lesson(hit.record), why=why, freshness=hit.freshness)


def _to_lesson(record: Record, *, text: bool = True) -> models.Lesson:
    """Return only the fields that help a model, since some hosts pass it the whole result."""
    values: dict[str, Any] = {"id": record.id, "type": record.type, "status": record.status}
    values |= {"tier": record.tier, "agent_written": record.agent_written}
    if text:
        for name in ("title", "body", "severity", "command"):
            values[name] = printable(getattr(record, name) or "")
        for name in ("files", "routes", "checks"):
            values[name] = [printable(each) for each in getattr(record, name)[:_MAX_ITEMS]]
    return models.Lesson(**{name: value for name, value in values.items() if value})


def _stored_result(record: Record, warnings: list[str] | None = None) -> tuple[str, models.Stored]:
    text = {
        "approved": f"Remembered as {record.id}, for this user only.",
        "proposed": f"Proposed as {record.id}. It counts once a person approves it.",
    }.get(record.status, f"Nothing was stored: this is {record.id}, which is {record.status}.")
    text += "".join(f"\nwarning: {each}" for each in warnings or ())
    return text, models.Stored(record=_to_lesson(record), warnings=warnings or None)


TOOLS = (
    AgentTool("recall", models.RecallArguments, models.Recalled, _recall, read_only=True),
    AgentTool("show", models.ShowArguments, models.Shown, _show, read_only=True),
    AgentTool("remember", models.RememberArguments, models.Stored, _remember),
    AgentTool("record_failure", models.FailureArguments, models.Stored, _record_failure),
)
