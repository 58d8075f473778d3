"""Pairing a guard's matches before and after a change. Those left over are new."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from hardwon.plugin import FileChange

if TYPE_CHECKING:
    from hardwon_plugins.anchors.outline import Outline

Span = tuple[int, int]
Source: TypeAlias = "Outline"  # Its module is imported only once a file is parsed.


@lru_cache(maxsize=32)
def outline_of(path: str, text: str) -> Source:
    """Return a text's outline. Guards share it, so that a file is parsed once."""
    from hardwon_plugins.anchors.outline import Outline

    return Outline(path, text)


class Version:
    """A changed file as it was before, or as it is after."""

    def __init__(self, file: FileChange, *, after: bool) -> None:
        self.file, self._after = file, after
        self.source = outline_of(
            *(file.path, file.after) if after else (file.old_path, file.before)
        )

    @cached_property
    def hunk_of(self) -> dict[int, int]:
        """The number of the hunk of each line that differs."""
        sides = (hunk.added if self._after else hunk.removed for hunk in self.file.hunks)
        return {line.number: number for number, lines in enumerate(sides) for line in lines}

    @cached_property
    def rank_of(self) -> dict[int, int]:
        """The position of each unchanged line among the others, which is the same on both sides."""
        kept = (n for n in range(1, len(self.source.lines) + 1) if n not in self.hunk_of)
        return {number: rank for rank, number in enumerate(kept)}

    @cached_property
    def wrappings(self) -> dict[int, int]:
        """The wrapping of each statement that differs, by its text."""
        source, found = self.source, dict[int, int]()
        for number in self.hunk_of:
            line = source.code[source.starts[number - 1] : source.starts[number]]
            if line.strip():
                start = source.starts[number - 1] + len(line) - len(line.lstrip())
                found.update([_hashes(source, *source.statement(start)[:2])])
        return found


class Found:
    """One match, and what it can be recognised by on the other side of the change."""

    def __init__(self, version: Version, span: Span) -> None:
        self.version, self.span, self.source = version, span, version.source
        self.path, self.line = version.file.path, version.source.line_at(span[0])

    @cached_property
    def statement(self) -> "Hashes":
        """Its statement. That of a match in a comment is its line."""
        source, (start, end) = self.source, self.span
        if source.code[start:end].isspace() and not source.text[start:end].isspace():
            return Hashes(hash(source.lines[self.line - 1].strip()), 0)
        statement = source.statement(start)
        return _hashes(source, min(statement.start, start), max(statement.end, end))

    @cached_property
    def function(self) -> str:
        found = self.source.function(self.span[0])
        return found.name if found else ""


class Hashes(NamedTuple):
    """A statement's text without its layout, and the way it is wrapped."""

    text: int
    wrapping: int


@lru_cache(maxsize=32)  # A table of data is one long statement, with many matches.
def _hashes(source: Source, start: int, end: int) -> Hashes:
    lines = [line.strip() for line in source.code[start:end].split("\n")]
    return Hashes(hash(tuple(_tokens(" ".join(lines)))), hash(tuple(lines)) if lines[1:] else 0)


def _tokens(code: str) -> list[str]:
    """Return the words and signs of some code, without what a formatter would change."""
    return re.findall(r"""\w+|[^\s,;'"\\()]""", code)


@lru_cache(maxsize=32)
def _shape(source: Source, start: int, end: int) -> int:
    """Return a hash of some code that stays the same when its names are changed throughout."""
    names: dict[str, int] = {}
    tokens = _tokens(source.code[start:end])
    return hash(tuple(names.setdefault(t, len(names)) if t.isidentifier() else t for t in tokens))


# Each of these returns what a match is paired by, or None if it cannot be paired in that way.
Key = Callable[[Found], Hashable]


def _untouched(found: Found) -> Hashable:
    rank = found.version.rank_of.get(found.line)
    return None if rank is None else (found.path, rank)


def _same_statement(found: Found) -> Hashable:
    return found.path, found.function, found.statement.text


def _moved(found: Found) -> Hashable:
    """A statement that stays where it is has not moved: it was mended, or broken."""
    return found.statement.text if found.line in found.version.hunk_of else None


def _edited(found: Found) -> Hashable:
    place = found.function or found.version.hunk_of.get(found.line)
    return None if place is None else (found.path, place)


def _renamed(found: Found) -> Hashable:
    function = found.source.function(found.span[0])
    if function is None or found.line not in found.version.hunk_of:
        return None
    return found.path, _shape(found.source, function.start, function.end)


def unpaired(
    new: Sequence[Found],
    old: Sequence[Found],
    elsewhere: Callable[[], Iterable[Found]],
    *,
    edits_count: bool = False,
) -> list[Found]:
    """Return the matches that a change brings in.

    Args:
        elsewhere: Returns the matches that other files lost. It is called only if needed.
        edits_count: Whether a match is new once its statement is edited.
    """
    new, old = not_in_place(new, old)
    old = [*old, *elsewhere()] if new else []
    for key in (_moved, _renamed) if edits_count else (_moved, _edited, _renamed):
        new, old = _pair(new, old, key)
    return list(new)


def not_in_place(
    new: Sequence[Found], old: Sequence[Found]
) -> tuple[Sequence[Found], Sequence[Found]]:
    """Take the matches that still stand where they did out of both lists."""
    return _pair(*_pair(new, old, _untouched), _same_statement)


def _pair(
    new: Sequence[Found], old: Sequence[Found], key: Key
) -> tuple[Sequence[Found], Sequence[Found]]:
    """Take the pairs with equal keys out of both lists."""
    if not (new and old):
        return new, old
    waiting: dict[Hashable, list[Found]] = defaultdict(list)
    for each in old:
        waiting[key(each)].append(each)
    left = []
    for each in new:
        if (value := key(each)) is not None and waiting.get(value):
            waiting[value].pop()
        else:
            left.append(each)
    return left, [each for rest in waiting.values() for each in rest]
