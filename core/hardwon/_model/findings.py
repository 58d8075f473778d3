"""What `check` finds, as renderers receive it."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from hardwon._base.value import Value

Action = Literal["remind", "warn", "block"]


class Violation(NamedTuple):
    """One finding of `check`.

    Attributes:
        kind: The guard's key, or `undone-fix`.
        record_id: The lesson whose guard fired, if a guard did.
        commit: The commit whose fix is undone, if one is.
        message: What is wrong, and what to do instead.
        code: The offending line or command.
        title: The title of the lesson or commit.
        body: Its text.
        source: Where it came from.
        advisory: Whether it comes from an agent's private guard, and so can fail nothing.
        waiver: How it was waived, and the reason given.
        unjudged: Whether the guard could not judge. `message` then has the cause and the remedy.
    """

    kind: str
    action: Action
    record_id: str | None = None
    commit: str | None = None
    path: str | None = None
    line: int | None = None
    message: str = ""
    code: str = ""
    title: str = ""
    body: str = ""
    source: str = ""
    waivable: bool = True
    advisory: bool = False
    waiver: str | None = None
    unjudged: bool = False

    @property
    def id(self) -> str:
        """The name by which a waiver refers to it."""
        return self.record_id or (self.commit or "")[:12]


class Checked(Value, kw_only=True):
    """The result of `check`.

    Attributes:
        findings: What was found, with the blocking ones first.
        waived: What was found and waived.
        reminders: The places where a cue fired. They never fail anything.
        skipped: Each guard that could not run, and each file that could not be read.
        warnings: The same, and whatever else went wrong.
        guards: How many guards were in force.
    """

    findings: Sequence[Violation] = ()
    waived: Sequence[Violation] = ()
    reminders: Sequence[Violation] = ()
    skipped: Sequence[str] = ()
    warnings: Sequence[str] = ()
    guards: int = 0

    def fails(self, *, strict: bool = False) -> bool:
        """Return whether a finding blocks or, if `strict`, anything was found or skipped."""
        counted = [each for each in self.findings if not each.advisory]
        if strict:
            return bool(counted or self.skipped)
        return any(each.action == "block" for each in counted)

    def to_json(self) -> dict[str, Any]:
        return {
            "findings": [each._asdict() for each in self.findings],
            "waived": [each._asdict() for each in self.waived],
            "reminders": [each._asdict() for each in self.reminders],
            "skipped": list(self.skipped),
            "guards": self.guards,
            "warnings": list(self.warnings),
        }
