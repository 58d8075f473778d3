"""A guard as its kind sees it, and what it finds."""

import gc
import time
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple, Protocol

from hardwon import InputError, kernel as core, plugin
from hardwon.plugin import Workspace, anchor_path, matches, shorten

# These judge that a file changed, and never its code as it stands.
WHOLE_FILE_KINDS = ("protect", "together")
# The keys that every kind of guard takes, and the type of each.
COMMON_KEYS: Mapping[str, type] = {
    "action": str,
    "exclude": list,
    "unless": str,
    "waivable": bool,
    "bad": list,
    "good": list,
}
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
        words: Lists of words. It can fire only on a file or a line that holds all of one list.
        max_per_file: How many findings in one file are worth reporting.
    """

    max_per_file = 100

    def __init__(
        self,
        kind: str,
        options: Mapping[str, Any],
        lesson: Mapping[str, str] | None = None,
        scope: Mapping[str, Any] | None = None,
        advisory: bool = False,
        seconds_left: float = _SEARCH_SECONDS,
        words: Sequence[Sequence[str]] = ((),),
    ) -> None:
        self.kind, self.options, self.lesson, self.scope = kind, options, lesson or {}, scope or {}
        self.advisory, self.seconds_left, self.words = advisory, seconds_left, words

    @property
    def value(self) -> Any:
        """The value of the key that names its kind."""
        return self.options[self.kind]

    @property
    def action(self) -> "core.Action":
        if self.kind == "cue":
            return "remind"
        return "block" if self.options.get("action") == "block" and not self.advisory else "warn"

    @property
    def advice(self) -> str:
        """What to do instead, as the end of a message."""
        return f"; instead: {self.options['instead']}" if "instead" in self.options else ""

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
            inside = not areas.keys().isdisjoint(plugin.areas_of(path, areas))
        return inside and not self.excludes(path)

    def may_fire(self, change: "plugin.Change") -> bool:
        """Return False if its `words` show that a change passes. That spares loading the engine."""
        return not all(self.words) or any(
            file.problem or self.has_its_words(file.after)
            for file in change.files
            if self.covers(file.path)
        )

    def has_its_words(self, text: str) -> bool:
        return any(all(word in text for word in words) for words in self.words)

    def excludes(self, path: str) -> bool:
        negated = (each[1:] for each in self.scope.get("files", ()) if each.startswith("!"))
        return any(matches(each, path) for each in (*negated, *self.options.get("exclude", ())))

    def find(self, key: str, text: str) -> list[tuple[int, int]]:
        """Return the start and end of each match of the regular expression under `key`.

        Raise InputError once the guard's patterns have used up their time.
        """
        pattern = compile_pattern(self.options[key])
        collects = gc.isenabled()
        gc.disable()  # In a process with a large heap, one collection could use up the time.
        started = time.thread_time()
        try:
            if self.seconds_left <= 0:
                raise TimeoutError
            found = pattern.finditer(text, timeout=self.seconds_left, concurrent=True)
            return [match.span() for match in found]
        except (TimeoutError, MemoryError):
            raise InputError(f"its pattern under `{key}` timed out; simplify it") from None
        finally:
            self.seconds_left -= time.thread_time() - started
            if collects:
                gc.enable()

    def excuses(self, text: str) -> bool:
        """Return whether the guard has an `unless` that matches the text."""
        return "unless" in self.options and bool(self.find("unless", text))


@cache
def compile_pattern(pattern: str) -> Any:
    """Compile a user's regular expression with a library that can time out. `^` starts a line."""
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
        return regex.compile(pattern, regex.MULTILINE)
    except (regex.error, RecursionError, ValueError, KeyError, OverflowError) as error:
        raise InputError(
            f'the pattern "{shown}" does not compile ({error}); '
            "put a backslash before a bracket that is meant literally"
        ) from None


class Command(NamedTuple):
    """A shell line that is about to run.

    Attributes:
        folder: Where it runs, from the repository's root.
        satisfied: Whether a command that satisfies this guard has run since the last edit.
        workspace: The guard's repository. None for an example.
        visiting: Whether the session is another repository's, and only some commands act here.
    """

    line: str
    folder: str = ""
    satisfied: bool = False
    workspace: Workspace | None = None
    visiting: bool = False


class Breach(NamedTuple):
    """What a kind of guard reports: what is wrong, and where. `code` is the offending text.

    With `unjudged`, it could not judge that place, and `message` has the cause and the remedy.
    """

    message: str
    path: str = ""
    line: int = 0
    code: str = ""
    unjudged: bool = False


class GuardKind(Protocol):
    """A kind of guard. The core applies `action` and waivers to what it finds.

    It judges with one or both of these methods, each of which returns Breach objects:

    - `check_change(guard, change)` looks at the files that `guard.covers`. With `whole = True`,
      it is not asked about a single edit.
    - `check_command(guard, command)` looks at a shell line. `keywords(guard)` may return lists of
      words, and it is then asked only about a line that holds all the words of one list.
      If it has `satisfied_by(guard, command)`, the core remembers a command for which that was
      true until the next edit, and sets `satisfied` on later commands.

    Search with `guard.find` and `guard.excuses`, which time out. An optional `miss_hint` is added
    to the message about a `bad` example that is not flagged. An optional
    `validate_in(guard, workspace)` holds the checks that are too slow for every run; it is called
    when the guard is written or proved. A kind that finds places in code can extend `CodeKind`.
    """

    name: str

    @property
    def keys(self) -> Mapping[str, type]:
        """Its own key and its options, each with its type: str, bool, list (of texts) or other."""

    def validate(self, guard: Guard) -> None:
        """Raise InputError, with the cause and the remedy, if the guard cannot run."""

    def try_example(self, guard: Guard, example: str, workspace: Workspace) -> bool:
        """Return whether the guard fires on one of its `bad` or `good` examples."""
