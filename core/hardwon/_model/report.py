"""The result type that renderers receive from every command except `recall`."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from hardwon._base.value import Value


class Item(NamedTuple):
    """One entry of a report: a title, a short label beside it, and lines of detail below."""

    title: str
    label: str = ""
    lines: Sequence[str] = ()


class Report(Value):
    """The result of any command but `recall`, for programs and for people.

    Attributes:
        kind: The command's name.
        data: The JSON output, without the warnings.
        summary: What happened, in a line.
        items: The details.
        hint: What to do next.
        warnings: What went wrong without stopping the command.
    """

    kind: str
    data: Mapping[str, Any]
    summary: str = ""
    items: Sequence[Item] = ()
    hint: str = ""
    warnings: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {**self.data, "warnings": list(self.warnings)}
