"""Tools that let a model use a repository's memory, with an agent's permissions."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from hardwon._api import correction_tools, lead_tools
from hardwon._api import tool_schemas as models
from hardwon._api.tool_session import ToolSession
from hardwon._base.errors import HardwonError, UsageError
from hardwon._base.text import printable
from hardwon._leads.instructions import DEFAULT_LEADS, learning_prompt
from hardwon._model.record import Record
from hardwon._model.results import Hit, Recall

if TYPE_CHECKING:
    from hardwon._api.memory import Memory

_RECALL_BUDGET = 8_000
_SHOW_BUDGET = 40_000
_MAX_ITEMS = 20


@dataclass(frozen=True, kw_only=True)
class Tool:
    """The definition of one tool, for a model or an MCP client."""

    name: str
    description: str
    input_schema: dict[str, Any]
    output_schema: dict[str, Any]
    read_only: bool


@dataclass(frozen=True)
class ToolResult:
    """The result of a call: `text` for the model, and `data` that fits the output schema.

    After an error, `text` says what to do differently and `data` is None.
    """

    text: str
    data: dict[str, Any] | None = None

    @property
    def is_error(self) -> bool:
        return self.data is None


class Tools:
    """The tools of one memory. Iterate for each Tool, and pass the model's calls to `call`.

    An agent can read what recall may show, write private notes and make proposals.
    It can retire only the private notes that an agent wrote, and can approve or delete nothing.
    """

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._session = ToolSession()
        self._handlers: dict[str, Callable[[Any], models.Reply]] = {
            "recall": self._recall,
            "show": self._show,
            "remember": self._remember,
            "record_failure": self._record_failure,
            "next_lead": partial(lead_tools.next_lead, memory, self._session),
            "draft_lesson": partial(lead_tools.draft_lesson, memory, self._session),
            "skip_lead": partial(lead_tools.skip_lead, memory, self._session),
            "withdraw": partial(correction_tools.withdraw, memory),
            "report_wrong": partial(correction_tools.report_wrong, memory),
        }

    def __iter__(self) -> Iterator[Tool]:
        for name, (arguments, result) in models.TOOLS.items():
            input_schema = models.plain(arguments)
            yield Tool(
                name=name,
                description=" ".join(input_schema.pop("description").split()),
                input_schema=input_schema,
                output_schema=models.plain(result),
                read_only=name in models.READ_ONLY,
            )

    @property
    def schemas(self) -> list[dict[str, Any]]:
        """Return each tool's `name`, `description` and `input_schema`, for a model's API."""
        return [
            {"name": tool.name, "description": tool.description, "input_schema": tool.input_schema}
            for tool in self
        ]

    def learning_prompt(self, leads: int = DEFAULT_LEADS) -> str:
        """Return the request that makes a model draft lessons from this many leads."""
        return learning_prompt(leads)

    def call(self, name: str, arguments: Mapping[str, Any] | str | None = None) -> ToolResult:
        """Run one tool. `arguments` may be JSON text. Errors are returned, not raised."""
        try:
            given = _validated(name, arguments or {})
            text, data = self._handlers[name](given)
            return ToolResult(text, data.model_dump(exclude_none=True))
        except (HardwonError, OSError) as error:
            return ToolResult(printable(str(error)))

    def _recall(self, given: models.RecallArguments) -> models.Reply:
        options = given.model_dump(exclude={"base"})
        options["diff"] = given.base or given.diff
        recall = self._memory.recall(**options, budget=_RECALL_BUDGET)
        data = models.Recalled(
            hits=[_to_found(hit) for hit in recall.hits],
            external=[_to_found(hit) for hit in recall.external],
            omitted=recall.omitted,
            warnings=self._session.warnings(recall.warnings),
        )
        text = self._memory.render(recall, "prompt") or "No lessons match.\n"
        return text + "".join(f"warning: {each}\n" for each in data.warnings), data

    def _show(self, given: models.ShowArguments) -> models.Reply:
        from hardwon._recall.budget import fit

        record = self._memory.get(given.id)
        if all(each.id != record.id for each in self._memory.list(type=record.type, active=True)):
            state = "not in force" if record.status == "approved" else record.status
            text = f"{record.id} is {state}, so its text is withheld."
            return text, models.Shown(record=_to_lesson(record, text=False), withheld=True)
        whole = fit(Recall(hits=(Hit(record),)), _SHOW_BUDGET, self._as_prompt)
        lesson = _to_lesson(whole.hits[0].record) if whole.hits else _to_lesson(record, text=False)
        return self._as_prompt(whole), models.Shown(record=lesson, withheld=not whole.hits)

    def _remember(self, given: models.RememberArguments) -> models.Reply:
        fields = given.model_dump(exclude={"propose"}, exclude_defaults=True)
        if given.supersedes and not given.propose:
            record = correction_tools.replace_notes(self._memory, fields.pop("supersedes"), fields)
        else:
            tier = "project" if given.propose else "private"
            record = self._memory.remember(**fields, tier=tier, by="agent")
        return _stored_result(record, [*correction_tools.similar_warnings(self._memory, record)])

    def _record_failure(self, given: models.FailureArguments) -> models.Reply:
        text = f"{given.error}\n\nFix: {given.fix}" if given.fix else given.error
        fields = given.model_dump(exclude={"task", "error", "fix"}, exclude_defaults=True)
        card = self._memory.remember(text, title=given.task, type="failure", by="agent", **fields)
        return _stored_result(card)

    def _as_prompt(self, recall: Recall) -> str:
        return self._memory.render(recall, "prompt")


def _validated(name: str, arguments: Mapping[str, Any] | str) -> models.Arguments:
    if name not in models.TOOLS:
        raise UsageError(f'no tool is named "{name}"; choose one of {", ".join(models.TOOLS)}')
    model = models.TOOLS[name][0]
    try:
        if isinstance(arguments, str):
            return model.model_validate_json(arguments)
        return model.model_validate(arguments)
    except ValidationError as error:
        problems = (
            f"{'.'.join(map(str, e['loc'])) or name}: {e['msg']}" for e in error.errors()[:3]
        )
        known = ", ".join(model.model_fields)
        raise UsageError(f"{'; '.join(problems)}. The arguments of {name} are {known}") from None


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


def _stored_result(record: Record, warnings: list[str] | None = None) -> models.Reply:
    text = {
        "approved": f"Remembered as {record.id}, for this user only.",
        "proposed": f"Proposed as {record.id}. It counts once a person approves it.",
    }.get(record.status, f"Nothing was stored: this is {record.id}, which is {record.status}.")
    text += "".join(f"\nwarning: {each}" for each in warnings or ())
    return text, models.Stored(record=_to_lesson(record), warnings=warnings or None)
