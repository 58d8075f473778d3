"""Tools that let a model use a repository's memory, with an agent's permissions."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from pydantic import BaseModel, ValidationError

import hardwon_plugins as features
from hardwon import HardwonError, Memory, UsageError
from hardwon.kernel import ToolSession, call_safely
from hardwon.plugin import AgentTool, printable
from hardwon_plugins.tools.records import TOOLS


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
    It can retire only the private notes and drafts that an agent wrote, and can approve nothing.
    """

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._session = ToolSession()
        registry = memory.kernel.registry
        built_in = registry.plugins.built_in("tools", registry.warn)
        own = [(each, None) for each in sorted(built_in, key=lambda each: each not in TOOLS)]
        self._tools: dict[str, tuple[AgentTool, float | None]] = {}
        for tool, timeout in (*own, *registry.configured_objects("tools", registry.warn)):
            self._tools.setdefault(tool.name, (tool, timeout))

    def __iter__(self) -> Iterator[Tool]:
        for name, (tool, _) in self._tools.items():
            input_schema = _plain(tool.arguments)
            yield Tool(
                name=name,
                description=" ".join(input_schema.pop("description", "").split()),
                input_schema=input_schema,
                output_schema=_plain(tool.result),
                read_only=tool.read_only,
            )

    @property
    def schemas(self) -> list[dict[str, Any]]:
        """Return each tool's `name`, `description` and `input_schema`, for a model's API."""
        return [
            {"name": tool.name, "description": tool.description, "input_schema": tool.input_schema}
            for tool in self
        ]

    def learning_prompt(self, leads: int | None = None, *, rules: bool = False) -> str:
        """Return the request that makes a model draft from this many fixes, or from the rules."""
        return features.leads.learning_prompt(leads, rules=rules)

    def call(self, name: str, arguments: Mapping[str, Any] | str | None = None) -> ToolResult:
        """Run one tool. `arguments` may be JSON text. Errors are returned, not raised."""
        try:
            if name not in self._tools:
                known = ", ".join(self._tools)
                raise UsageError(f'no tool is named "{name}"; choose one of {known}')
            tool, timeout = self._tools[name]
            run = partial(tool.run, self._memory, self._session, _validated(tool, arguments or {}))
            text, data = call_safely(f'tool "{name}"', run, timeout=timeout) if timeout else run()
            return ToolResult(text, data.model_dump(exclude_none=True))
        except (HardwonError, OSError) as error:
            return ToolResult(printable(str(error)))


def _validated(tool: AgentTool, arguments: Mapping[str, Any] | str) -> BaseModel:
    name, model = tool.name, tool.arguments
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


def _plain(model: type[BaseModel]) -> dict[str, Any]:
    """A model's JSON Schema without references, unions or titles, which some model APIs refuse."""
    whole = model.model_json_schema()
    definitions = whole.pop("$defs", {})

    def simple(schema: dict[str, Any]) -> dict[str, Any]:
        schema = schema | schema.get("anyOf", [{}])[0]  # The other option is always null.
        schema |= definitions.get(schema.get("$ref", "").rpartition("/")[2], {})
        kept = {k: v for k, v in schema.items() if k not in ("anyOf", "$ref", "title")}
        if not kept.get("default"):
            kept.pop("default", None)
        if "items" in kept:
            kept["items"] = simple(kept["items"])
        if "properties" in kept:
            kept["properties"] = {name: simple(each) for name, each in kept["properties"].items()}
        return kept

    return simple(whole)
