"""A guard as its kind sees it, and what it finds."""

import time
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from hardwon._base.errors import InputError
from hardwon._base.text import shorten
from hardwon._base.value import Value
from hardwon._model.matching import anchor_path, matches

Action = Literal["warn", "block"]

# The keys that every kind of guard takes, and the type of each.
COMMON_KEYS: Mapping[str, type] = {
    "action": str,
    "exclude": list,
    "unless": str,
    "waivable": bool,
    "bad": list,
    "good": list,
}
UNKNOWN_GUARD_KIND = "is of no known kind"
_SEARCH_SECONDS = 1.0
_MAX_PATTERN = 2000
_MAX_REPEATS = 100_000


class Guard:
    """One guard of a lesson, with all that is needed to run it. `vars(guard)` is plain JSON.

    Attributes:
        kind: The key that names its kind, such as `forbid`.
        options: Its keys, validated. Those that take a list always hold one.
        lesson: The `id`, `title`, `body` and `source` of its lesson.
        scope: The lesson's file patterns, anchors and areas. An area maps to its own patterns.
        advisory: Whether it is an agent's private guard, which can only warn.
        seconds_left: How much longer its patterns may search.
    """

    def __init__(
        self,
        kind: str,
        options: Mapping[str, Any],
        lesson: Mapping[str, str] | None = None,
        scope: Mapping[str, Any] | None = None,
        advisory: bool = False,
        seconds_left: float = _SEARCH_SECONDS,
    ) -> None:
        self.kind, self.options, self.lesson, self.scope = kind, options, lesson or {}, scope or {}
        self.advisory, self.seconds_left = advisory, seconds_left

    @property
    def value(self) -> Any:
        """The value of the key that names its kind."""
        return self.options[self.kind]

    @property
    def action(self) -> Action:
        return "block" if self.options.get("action") == "block" and not self.advisory else "warn"

    @property
    def patterns(self) -> list[str]:
        """The patterns of the files that the lesson names. Empty if it names none."""
        files = [each for each in self.scope.get("files", ()) if not each.startswith("!")]
        return files + [f"/{anchor_path(anchor)}" for anchor in self.scope.get("anchors", ())]

    def covers(self, path: str) -> bool:
        """Return whether the guard applies to a file. One with no scope applies to all."""
        areas, patterns = self.scope.get("areas"), self.patterns
        inside = any(matches(pattern, path) for pattern in patterns) or not (patterns or areas)
        if not inside and areas:
            from hardwon._model.areas import areas_of

            inside = not areas.keys().isdisjoint(areas_of(path, areas))
        return inside and not self.excludes(path)

    def excludes(self, path: str) -> bool:
        negated = (each[1:] for each in self.scope.get("files", ()) if each.startswith("!"))
        return any(matches(each, path) for each in (*negated, *self.options.get("exclude", ())))

    def find(self, key: str, text: str) -> list[tuple[int, int]]:
        """Return the start and end of each match of the regular expression under `key`.

        Raise InputError once the guard's patterns have used up their time.
        """
        pattern = compile_pattern(self.options[key])
        started = time.process_time()
        try:
            if self.seconds_left <= 0:
                raise TimeoutError
            found = pattern.finditer(text, timeout=self.seconds_left, concurrent=True)
            return [match.span() for match in found]
        except (TimeoutError, MemoryError):
            raise InputError(f"its pattern under `{key}` timed out; simplify it") from None
        finally:
            self.seconds_left -= time.process_time() - started

    def excuses(self, text: str) -> bool:
        """Return whether the guard has an `unless` that matches the text."""
        return "unless" in self.options and bool(self.find("unless", text))


_compiled: dict[str, Any] = {}


def compile_pattern(pattern: str) -> Any:
    """Compile a user's regular expression with a library that can time out. `^` starts a line."""
    if pattern not in _compiled:
        import regex

        shown, repeats = shorten(pattern, 60), 1
        for number in regex.findall(r"\{(\d+)(?:,\d*)?\}\+?\??(?=\)*\{|\))|\{(\d{4,})", pattern):
            repeats *= max(int("".join(number)[:12]), 1)  # Nested ones are unrolled in memory.
        if len(pattern) > _MAX_PATTERN or repeats > _MAX_REPEATS:
            raise InputError(f'the pattern "{shown}" is too large; simplify it')
        if "\b" in pattern:
            raise InputError(
                "a pattern holds a backspace, which is what `\\b` means in double quotes; "
                "use single quotes"
            )
        try:
            _compiled[pattern] = regex.compile(pattern, regex.MULTILINE)
        except (regex.error, RecursionError, ValueError, KeyError, OverflowError) as error:
            raise InputError(
                f'the pattern "{shown}" does not compile ({error}); '
                "put a backslash before a bracket that is meant literally"
            ) from None
    return _compiled[pattern]


class Command(NamedTuple):
    """A shell line that is about to run.

    Attributes:
        folder: Where it runs, from the repository's root.
        satisfied: Whether a command that satisfies this guard has run since the last edit.
    """

    line: str
    folder: str = ""
    satisfied: bool = False


class Breach(NamedTuple):
    """What a kind of guard reports: what is wrong, and where. `code` is the offending text."""

    message: str
    path: str = ""
    line: int = 0
    code: str = ""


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

    @property
    def id(self) -> str:
        """The name by which a waiver refers to it."""
        return self.record_id or (self.commit or "")[:12]


class Checked(Value, kw_only=True):
    """The result of `check`.

    Attributes:
        findings: What was found, with the blocking ones first.
        waived: What was found and waived.
        skipped: Each guard that could not run, and each file that could not be read.
        warnings: The same, and whatever else went wrong.
        guards: How many guards were in force.
    """

    findings: Sequence[Violation] = ()
    waived: Sequence[Violation] = ()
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
            "skipped": list(self.skipped),
            "guards": self.guards,
            "warnings": list(self.warnings),
        }
