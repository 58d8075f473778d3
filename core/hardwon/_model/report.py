"""The result type that renderers receive from every command except `recall`."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, Self

from hardwon._base.value import Value

Health = Literal["ok", "warning", "error"]
_REMEDIES = {
    "index": "nothing, unless it happens again: then check the disk",
    "hook log": "nothing, unless it happens again: then check the findings above",
}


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
        notice: What was left out for other people, or that this is the user's own copy.
    """

    kind: str
    data: Mapping[str, Any]
    summary: str = ""
    items: Sequence[Item] = ()
    hint: str = ""
    warnings: tuple[str, ...] = ()
    notice: str = ""

    def to_json(self) -> dict[str, Any]:
        return {**self.data, "warnings": list(self.warnings)}


class Diagnosis(NamedTuple):
    """The result of one check and, unless it is `ok`, what to do about it."""

    check: str
    status: Health
    message: str
    remedy: str = ""

    @classmethod
    def of(cls, check: str, status: Health, problem: str) -> Self:
        """Build a diagnosis from an error message of the form "problem; remedy"."""
        message, found, remedy = problem.rpartition("; ")
        if not found or remedy.startswith("treated as"):
            return cls(check, status, problem, _REMEDIES.get(check, "correct that file"))
        return cls(check, status, message, remedy)
