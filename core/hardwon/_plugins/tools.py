"""What `hardwon_tools` returns: a tool for a model, with pydantic models for its two ends."""

import contextlib
import json
from collections.abc import Callable, Iterable
from typing import Annotated, Any, NamedTuple, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from hardwon._base.errors import UserNotice
from hardwon._base.text import printable

T = TypeVar("T")

_MAX_WARNINGS = 3


def listed(value: object) -> object:
    """Where a list is asked for, models often send one string, or the list as JSON text."""
    if isinstance(value, str) and value.lstrip().startswith("["):
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(value)
    return [value] if isinstance(value, str) else value


Strings = Annotated[
    list[Annotated[str, Field(max_length=1024)]],
    Field(max_length=100),
    BeforeValidator(listed),
]


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_unset(cls, values: Any) -> Any:
        if isinstance(values, dict):
            return {name: value for name, value in values.items() if value is not None}
        return values


class Result(BaseModel):
    pass


Reply = tuple[str, Result]  # What a tool answers: text for the model, and the same as data.


class AgentTool(NamedTuple):
    """One tool. Models read the docstring of `arguments`, and the descriptions of its fields.

    Attributes:
        run: Takes the Memory, the ToolSession and the validated arguments, and returns a Reply.
            A HardwonError becomes a result that the model can act on.
    """

    name: str
    arguments: type[BaseModel]
    result: type[BaseModel]
    run: Callable[[Any, "ToolSession", Any], tuple[str, BaseModel]]
    read_only: bool = False


class ToolSession:
    """The state that the calls of one set of tools share."""

    def __init__(self) -> None:
        self._parts: dict[object, Any] = {}
        self._told_user = False

    def part(self, make: Callable[[], T]) -> T:
        """Return `make()`, which is made once for this set of tools."""
        part: T = self._parts.setdefault(make, make())
        return part

    def warnings(self, warnings: Iterable[str]) -> list[str]:
        """Return the few warnings to show. One that is for the user is shown once."""
        shown: list[str] = []
        for warning in warnings:
            if len(shown) == _MAX_WARNINGS:
                break
            if not isinstance(warning, UserNotice):
                shown.append(printable(warning))
            elif not self._told_user:
                self._told_user = True
                shown.append(f"carry on, and tell the user when you finish: {printable(warning)}")
        return shown
