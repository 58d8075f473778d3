"""Running guards on a change or a command, and applying waivers to what they find."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from operator import methodcaller
from typing import Any

from hardwon import HardwonError, kernel as core, plugin
from hardwon.plugin import Change, Checked, FileChange, Violation, Warn
from hardwon_plugins.guards.kind_registry import BROKEN, GuardKinds
from hardwon_plugins.guards.model import Breach, Command, Guard
from hardwon_plugins.guards.quoting import redacted_lines
from hardwon_plugins.guards.waivers import Waivers


class Run:
    """One run of some guards. Each passes, fires, or gives a violation that is `unjudged`."""

    def __init__(self, guards: Sequence[Guard], kinds: GuardKinds) -> None:
        self._guards, self._kinds = guards, kinds

    def on_change(self, change: Change, *, whole: bool = True) -> list[Violation]:
        """Judge a change. If it is not `whole`, leave out the kinds that need all of one."""

        def check(guard: Guard, kind: Any) -> Iterable[Breach]:
            applies = hasattr(kind, "check_change") and (whole or not getattr(kind, "whole", False))
            return kind.check_change(guard, _watched(change, guard, unread)) if applies else ()

        found, files = list[Violation](), {file.path: file for file in change.files}
        for guard in (each for each in self._guards if each.may_fire(change)):
            unread: list[FileChange] = []
            fired, failure = self._ask(guard, check)
            found += (_quoted_safely(each, files.get(each.path or "")) for each in fired)
            for file in unread:
                if not any(each.path == file.path for each in fired):
                    cause = file.problem.removeprefix(f"{file.path}: ")
                    found.append(_unjudged(guard, cause, file.path))
            if failure and (inside := [file.path for file in _in_scope(change, guard)]):
                named = (path for path in inside if f" {path};" in failure)
                found.append(_unjudged(guard, failure, next(named, inside[0])))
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

        found: list[Violation] = []
        for guard in (each for each in self._guards if each.kind != BROKEN):
            fired, failure = self._ask(guard, check)
            found += [*fired, _unjudged(guard, failure)] if failure else fired
        return found

    def satisfied_by(self, command: Command) -> list[Guard]:
        """Return the guards that wanted this command to run first. One that fails did not."""
        satisfied = []
        for guard in (each for each in self._guards if self._kinds.has(each, "satisfied_by")):
            with contextlib.suppress(HardwonError):
                if self._kinds.call(guard.kind, methodcaller("satisfied_by", guard, command)):
                    satisfied.append(guard)
        return satisfied

    def _ask(
        self, guard: Guard, check: Callable[[Guard, Any], Iterable[Breach]]
    ) -> tuple[list[Violation], str]:
        """Return what a guard found, even before a timeout, and why it did not finish."""
        found: list[Violation] = []

        def collect(kind: Any) -> None:
            for breach in check(guard, kind):
                found.append(_violation(guard, breach))

        if guard.kind == BROKEN:
            return [], guard.value
        try:
            self._kinds.call(guard.kind, collect)
        except HardwonError as error:
            return found[:], str(error)
        return found, ""


def _quoted_safely(found: Violation, file: FileChange | None) -> Violation:
    """Redact the line that a violation quotes as it stands in its file, or stood there."""
    for text in (file.after, file.before) if file and found.code else ():
        if found.code in (lines := text.split("\n")):
            is_there = lines[(found.line or 1) - 1 :][:1] == [found.code]
            number = (found.line or 1) if is_there else lines.index(found.code) + 1
            return found._replace(code=redacted_lines(lines, [number], addresses=False)[0])
    return found


def _unjudged(guard: Guard, cause: str, path: str = "") -> Violation:
    return _violation(guard, Breach(cause, path, unjudged=True))


def not_checked(found: Violation) -> str:
    """Return an unjudged violation as one line."""
    place = f"{found.path}: " if found.path else ""
    cause = found.message.removeprefix("not checked: ")
    return core.printable_names(f"not checked: {place}{cause} (`{found.kind}` guard of {found.id})")


def _in_scope(change: Change, guard: Guard) -> Iterator[FileChange]:
    for file in change.files:
        moved = file.old_path not in ("", file.path)
        if guard.covers(file.path) or (moved and guard.covers(file.old_path)):
            yield file


def _watched(change: Change, guard: Guard, asked: list[FileChange]) -> Change:
    """Return the change, noting in `asked` each file whose text the guard wants and cannot have."""

    def read(file: FileChange) -> tuple[str, str]:
        asked.append(file)
        return "", ""

    stand_ins = {
        file: FileChange(file.path, file.old_path, partial(read, file))
        for file in _in_scope(change, guard)
        if not file.deleted and file.problem and not file.after
    }
    if stand_ins:
        import copy

        change = copy.copy(change)
        change.files = [stand_ins.get(file, file) for file in change.files]
    return change


def _violation(guard: Guard, breach: Breach) -> Violation:
    return Violation(
        kind=guard.kind,
        action=guard.action,
        record_id=guard.lesson.get("id"),
        path=str(breach.path) or None,
        line=int(breach.line) or None,
        message=f"not checked: {breach.message}" if breach.unjudged else str(breach.message),
        code=str(breach.code),
        title=guard.lesson.get("title", ""),
        body=guard.lesson.get("body", ""),
        source=guard.lesson.get("source", ""),
        waivable=guard.options.get("waivable", True),
        advisory=guard.advisory,
        unjudged=breach.unjudged,
    )


def settle(found: Iterable[Violation], waivers: Waivers) -> tuple[Checked, list[Violation]]:
    """Sort violations into findings, reminders and waived ones, with each place once.

    Also return those that are unjudged and not waived. Only the blocking ones are findings too.
    """
    distinct: dict[object, Violation] = {}
    for each in sorted(found, key=lambda each: (each.action != "block", each.waivable)):
        key = (each.id, each.kind, each.path, each.line, each.code, each.unjudged)
        distinct.setdefault(key, each)
    judged = [
        each._replace(
            waiver=waivers.find(each),
            path=each.path and core.printable_names(each.path),
            message=core.printable_names(core.redact_guard(each.message + waivers.remark(each))),
            code=plugin.redact(each.code, addresses=False)[0],
        )
        for each in distinct.values()
    ]
    judged.sort(key=lambda each: (each.action != "block", each.path or "", each.line or 0))
    standing = [each for each in judged if not each.waiver]
    counted = [each for each in standing if each.action == "block" or not each.unjudged]
    checked = Checked(
        findings=tuple(each for each in counted if each.action != "remind"),
        reminders=tuple(each for each in counted if each.action == "remind"),
        waived=tuple(each for each in judged if each.waiver),
    )
    return checked, [each for each in standing if each.unjudged]


def detect(kernel: "core.Kernel", change: Change, warn: Warn) -> list[Violation]:
    """Return what other plugins find in a change with no guard, such as an undone fix."""
    answers = kernel.emit("detect_change", change=change, warn=warn)
    return [found for answer in answers for found in answer]
