"""What the kinds of guard on code share. Each only finds its matches in a text."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import ClassVar

from hardwon.plugin import Change, FileChange, Workspace, is_prose, matches
from hardwon_plugins.guards.model import Breach, Guard
from hardwon_plugins.guards.pairing import Found, Source, Span, Version, not_in_place, unpaired

_MAX_LINES_UP = 2000


class CodeKind(ABC):
    """A kind of guard that fires when a change brings one of its matches into the code.

    A subclass has `name`, `keys`, `validate`, `find` and `describe`, all on the class. Matches that
    were only moved, renamed, reformatted or edited are not reported.

    Attributes:
        by_line: Whether a match depends on how its statement is wrapped.
        edits_count: Whether a match is reported again when its statement is edited.
        needs_match_of: The key of a pattern that matches in every file in which the guard fires.
    """

    name: ClassVar[str]
    keys: ClassVar[Mapping[str, type]]
    by_line = False
    edits_count = False
    needs_match_of = ""

    @classmethod
    @abstractmethod
    def find(cls, guard: Guard, source: Source) -> Iterable[Span]:
        """Return the start and end of each match in `source.text`, or raise InputError."""

    @classmethod
    @abstractmethod
    def describe(cls, guard: Guard) -> str:
        """Say what is wrong with a match."""

    @classmethod
    def reads(cls, guard: Guard, path: str) -> bool:
        """Return whether a file is in the scope. Prose is, only if the scope names such files."""
        return guard.covers(path) and (
            not is_prose(path)
            or "docs" in guard.scope.get("areas", ())
            or any(_names_prose(pattern, path) for pattern in guard.patterns)
        )

    @classmethod
    def may_gain(cls, guard: Guard, file: FileChange) -> bool:
        """Return False if a glance shows that the file has no new match. That spares a parse."""
        return True

    @classmethod
    def check_change(cls, guard: Guard, change: Change) -> Iterator[Breach]:
        files = [seen for file in change.files if (seen := cls._as_seen(guard, file))]
        files = [file for file in files if file.before != file.after]
        new, old, others = list[Found](), list[Found](), []
        for file in files:
            if file.after and cls.may_gain(guard, file) and (after := cls._after(guard, file)):
                before = cls._found(guard, Version(file, after=False))
                new, old = new + after, old + before
            else:
                others.append(file)

        def elsewhere() -> Iterator[Found]:
            for file in others:
                if file.before and cls.may_gain(guard, file.reversed):
                    before = cls._found(guard, Version(file, after=False))
                    yield from not_in_place(cls._after(guard, file) if before else (), before)[1]

        fresh = unpaired(new, old, elsewhere, edits_count=cls.edits_count)
        shown, message = Counter[str](), cls.describe(guard) + guard.advice
        for found in _not_rewrapped(fresh, old) if cls.by_line else fresh:
            shown[found.path] += 1
            if shown[found.path] <= guard.max_per_file:
                yield Breach(message, found.path, found.line, found.source.lines[found.line - 1])

    @classmethod
    def try_example(cls, guard: Guard, example: str, workspace: Workspace) -> bool:
        """Try the example as a new file of the type that is most common in the guard's scope."""
        path = f"example.{next(iter(cls.suffixes(guard, workspace)), '')}"
        file = FileChange(path, "", lambda: ("", example))
        return bool(cls._after(guard, file))

    @classmethod
    def suffixes(cls, guard: Guard, workspace: Workspace) -> list[str]:
        """Return the suffixes of the files that a guard reads, the most common first."""
        paths = [path for path in workspace.files() if cls.reads(guard, path)] or guard.patterns
        counts = Counter(path.rpartition("/")[2].rpartition(".")[2] for path in paths)
        return [suffix for suffix, _ in counts.most_common()]

    @classmethod
    def _as_seen(cls, guard: Guard, file: FileChange) -> FileChange | None:
        """A file that is renamed into the scope is new there. One that leaves it is gone."""
        is_in = cls.reads(guard, file.path)
        was_in = is_in if file.old_path in ("", file.path) else cls.reads(guard, file.old_path)
        if was_in == is_in:
            return file if is_in else None
        texts = ("", file.after) if is_in else (file.before, "")
        return FileChange(file.path, file.old_path, lambda: texts)

    @classmethod
    def _after(cls, guard: Guard, file: FileChange) -> list[Found]:
        # A generated file may hold a match on every line, and only a few are shown.
        limit = file.before.count("\n") * 2 + len(file.before) // 10 + guard.max_per_file * 10
        return cls._found(guard, Version(file, after=True), limit)

    @classmethod
    def _found(cls, guard: Guard, version: Version, limit: int | None = None) -> list[Found]:
        spans = cls.find(guard, version.source) if version.source.text else ()
        found = (Found(version, span) for span in spans)
        return list(islice((each for each in found if not _is_excused(guard, each)), limit))


def _names_prose(pattern: str, path: str) -> bool:
    """Return whether a pattern takes in a file by its name, its suffix or its `docs` folder."""
    last = pattern.rpartition("/")[2]
    by_name = bool(last.strip("*.")) and matches(last, path.rpartition("/")[2])
    return matches(pattern, path) and (by_name or bool(re.search(r"(?i)\bdocs?\b", pattern)))


def _is_excused(guard: Guard, found: Found) -> bool:
    """Try `unless` on the line, and on the first line of each block that holds it."""
    if "unless" not in guard.options:
        return False
    above = found.source.lines[max(found.line - _MAX_LINES_UP, 0) : found.line]
    indent = float("inf")
    for line in filter(str.strip, reversed(above)):
        if (own := len(line) - len(line.lstrip())) < indent:
            if guard.excuses(line):
                return True
            indent = own
    return False


def _not_rewrapped(fresh: list[Found], old: list[Found]) -> Iterator[Found]:
    """Leave out a statement that matches only since a formatter wrapped it differently."""
    matched = {each.statement.text for each in old} if fresh else set()
    before: dict[str, Version] = {}
    for found in fresh:
        if (file := found.version.file).removed and found.statement.text not in matched:
            was = before.setdefault(found.path, Version(file, after=False)).wrappings
            if was.get(found.statement.text) not in (None, found.statement.wrapping):
                continue
        yield found
