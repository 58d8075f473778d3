"""Running guards on a change or a command, and applying waivers to what they find."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from hardwon import HardwonError
from hardwon.kernel import printable_names
from hardwon.plugin import Change, Checked, Violation, Warn
from hardwon_plugins.guards.kind_registry import GuardKinds
from hardwon_plugins.guards.model import Breach, Command, Guard
from hardwon_plugins.guards.waivers import Waivers

if TYPE_CHECKING:
    from hardwon.kernel import Kernel


class Run:
    """One run of some guards. `skipped` gains a message for each that could not finish."""

    def __init__(self, guards: Sequence[Guard], kinds: GuardKinds) -> None:
        self._guards, self._kinds = guards, kinds
        self.skipped: list[str] = []

    def on_change(self, change: Change, *, whole: bool = True) -> list[Violation]:
        """Judge a change. If it is not `whole`, leave out the kinds that need all of one."""

        def check(guard: Guard, kind: Any) -> Iterable[Breach]:
            applies = hasattr(kind, "check_change") and (whole or not getattr(kind, "whole", False))
            return kind.check_change(guard, change) if applies else ()

        found = list(self._each(check))
        self.skipped += map(printable_names, change.skipped)
        return found

    def on_command(
        self, command: Command, satisfied: Callable[[Guard], bool] = lambda _guard: False
    ) -> list[Violation]:
        def check(guard: Guard, kind: Any) -> Iterable[Breach]:
            if not hasattr(kind, "check_command"):
                return ()
            found = list(kind.check_command(guard, command))
            if found and hasattr(kind, "satisfied_by") and satisfied(guard):
                found = list(kind.check_command(guard, command._replace(satisfied=True)))
            return found

        return list(self._each(check))

    def satisfied_by(self, command: Command) -> list[Guard]:
        """Return the guards that wanted this command to run first."""

        def ask(guard: Guard, kind: Any) -> bool:
            return hasattr(kind, "satisfied_by") and kind.satisfied_by(guard, command)

        return [g for g in self._guards if self._kinds.call(g.kind, partial(ask, g))]

    def _each(self, check: Callable[[Guard, Any], Iterable[Breach]]) -> Iterator[Violation]:
        def collect(guard: Guard, found: list[Violation], kind: Any) -> None:
            for breach in check(guard, kind):  # What it found before a timeout still counts.
                found.append(_violation(guard, breach))

        for guard in self._guards:
            found: list[Violation] = []
            try:
                self._kinds.call(guard.kind, partial(collect, guard, found))
            except HardwonError as error:
                name = guard.lesson.get("id")
                self.skipped.append(f"{name}: its `{guard.kind}` guard did not finish: {error}")
            yield from found[:]


def _violation(guard: Guard, breach: Breach) -> Violation:
    lesson: Mapping[str, str] = guard.lesson
    return Violation(
        kind=guard.kind,
        action=guard.action,
        record_id=lesson.get("id"),
        path=str(breach.path) or None,
        line=int(breach.line) or None,
        message=str(breach.message),
        code=str(breach.code),
        title=lesson.get("title", ""),
        body=lesson.get("body", ""),
        source=lesson.get("source", ""),
        waivable=guard.options.get("waivable", True),
        advisory=guard.advisory,
    )


def settle(found: Iterable[Violation], waivers: Waivers) -> Checked:
    """Sort violations into findings and waived ones, with each place once."""
    distinct: dict[object, Violation] = {}
    for each in sorted(found, key=lambda each: (each.action != "block", each.waivable)):
        distinct.setdefault((each.id, each.kind, each.path, each.line, each.code), each)
    judged = [
        each._replace(
            waiver=waivers.find(each),
            path=each.path and printable_names(each.path),
            message=printable_names(each.message + waivers.remark(each)),
        )
        for each in distinct.values()
    ]
    judged.sort(key=lambda each: (each.action != "block", each.path or "", each.line or 0))
    return Checked(
        findings=tuple(each for each in judged if not each.waiver and each.action != "remind"),
        reminders=tuple(each for each in judged if not each.waiver and each.action == "remind"),
        waived=tuple(each for each in judged if each.waiver),
    )


def detect(kernel: "Kernel", change: Change, warn: Warn) -> list[Violation]:
    """Return what other plugins find in a change with no guard, such as an undone fix."""
    answers = kernel.emit("detect_change", change=change, warn=warn)
    return [found for answer in answers for found in answer]
