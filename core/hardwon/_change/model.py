"""A change as guards and detectors see it: each file's whole texts, and the lines that differ."""

import bisect
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from hardwon._system.workspace import Workspace

# Comparing a stretch of lines again, between the lines that were matched, is done this often.
_MAX_PASSES = 8

# A file's text before and after and, if it could not be read, why.
Texts = tuple[str, str] | tuple[str, str, str]


class Line(NamedTuple):
    """A line's number, counted from 1, and its text."""

    number: int
    text: str


class Hunk(NamedTuple):
    """Some lines of the old text, and the lines that replaced them."""

    removed: list[Line]
    added: list[Line]


class FileChange:
    """One changed file. Its texts are read on first use, and are empty for a binary file.

    Attributes:
        path: The file's name, from the root. For a deleted file, the name that it had.
            A name that is not UTF-8 is as `os.fsdecode` gives it, so that it can be opened.
        old_path: Its name before the change. Empty for a new file.
        deleted: Whether the change deletes it.
        is_submodule: Whether it is the pointer to a submodule's commit, which has no text.
    """

    def __init__(
        self,
        path: str,
        old_path: str,
        read: Callable[[], Texts],
        deleted: bool = False,
        *,
        is_submodule: bool = False,
    ) -> None:
        self.path, self.old_path, self.deleted = path, old_path, deleted
        self._read, self.is_submodule = read, is_submodule

    @cached_property
    def _texts(self) -> Texts:
        return self._read()

    @property
    def before(self) -> str:
        return self._texts[0]

    @property
    def after(self) -> str:
        return self._texts[1]

    @property
    def problem(self) -> str:
        """Why the file could not be read, with the remedy. Empty if it could."""
        return "".join(self._texts[2:])

    @cached_property
    def gained(self) -> list[str]:
        """The lines that the file holds more often than before. This costs far less than a diff."""
        old = Counter(self.before.split("\n"))
        return [text for text, n in Counter(self.after.split("\n")).items() if n > old.get(text, 0)]

    @cached_property
    def reversed(self) -> "FileChange":
        """The change that would take this one back."""
        back = FileChange(self.old_path, self.path, lambda: (self.after, self.before))
        back.hunks = [Hunk(added, removed) for removed, added in self.hunks]
        return back

    @cached_property
    def hunks(self) -> list[Hunk]:
        old, new = split_lines(self.before), split_lines(self.after)
        return [
            Hunk([Line(n + 1, old[n]) for n in a], [Line(n + 1, new[n]) for n in b])
            for a, b in differences(old, new)
        ]

    @cached_property
    def added(self) -> list[Line]:
        return [line for hunk in self.hunks for line in hunk.added]

    @cached_property
    def removed(self) -> list[Line]:
        return [line for hunk in self.hunks for line in hunk.removed]


class Change:
    """The files that differ from a commit, apart from hardwon's own.

    Attributes:
        start: The commit that the change is measured from. None before the first commit.
        base: The revision that the user compares with, if any.
        session_messages: The messages of an agent's commits, if a session made the change.
        is_committed: Says whether a path exists in `start`.
        workspace: The repository, if the change is not committed history.
        parents: In a merge, the result as measured from each parent, with the other parent.
    """

    session_messages = ""

    def __init__(
        self,
        files: Sequence[FileChange],
        start: str | None = None,
        base: str | None = None,
        *,
        is_committed: Callable[[str], bool] = lambda _path: True,
        workspace: Workspace | None = None,
    ) -> None:
        self.files = [file for file in files if not _is_ours(file)]
        self.start, self.base, self.is_committed = start, base, is_committed
        self.workspace = workspace
        self.parents: list[tuple[Change, str]] = []

    @property
    def names(self) -> list[str]:
        """The files' names before and after, as a lesson or a query holds them."""
        paths = (path for file in self.files for path in (file.path, file.old_path) if path)
        return sorted(set(map(printable_names, paths)))


def printable_names(text: str) -> str:
    """Replace the bytes of a file's name that are not UTF-8, so that it can be shown or stored."""
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)


def _is_ours(file: FileChange) -> bool:
    return all(path.startswith(".hardwon/") for path in (file.path, file.old_path or file.path))


def split_lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def differences(old: list[str], new: list[str]) -> Iterator[tuple[range, range]]:
    return _differences(old, new, range(len(old)), range(len(new)), _MAX_PASSES)


def _differences(
    old: list[str], new: list[str], a: range, b: range, passes: int
) -> Iterator[tuple[range, range]]:
    """Yield the stretches that differ, by patience diff. `difflib` can take cubic time."""
    same = sum(takewhile(bool, (old[i] == new[j] for i, j in zip(a, b, strict=False))))
    a, b = a[same:], b[same:]
    same = sum(takewhile(bool, (old[i] == new[j] for i, j in zip(a[::-1], b[::-1], strict=False))))
    a, b = a[: len(a) - same], b[: len(b) - same]
    pairs = _unique_pairs(old, new, a, b) if a and b and passes else []
    if not pairs:
        if a or b:
            yield a, b
        return
    i, j = a.start, b.start
    for next_i, next_j in [*pairs, (a.stop, b.stop)]:
        if (next_i, next_j) != (i, j):
            yield from _differences(old, new, range(i, next_i), range(j, next_j), passes - 1)
        i, j = next_i + 1, next_j + 1


def _unique_pairs(old: list[str], new: list[str], a: range, b: range) -> list[tuple[int, int]]:
    """Return the longest ordered run of lines that occur exactly once on each side."""
    in_old, in_new = Counter(old[a.start : a.stop]), Counter(new[b.start : b.stop])
    where = {old[i]: i for i in a if in_old[old[i]] == 1 == in_new[old[i]]}
    tops: list[tuple[int, int]] = []
    previous: dict[tuple[int, int], tuple[int, int] | None] = {}
    for pair in ((where[new[j]], j) for j in b if new[j] in where):
        pile = bisect.bisect(tops, pair)
        previous[pair] = tops[pile - 1] if pile else None
        tops[pile : pile + 1] = [pair]
    run, last = [], tops[-1] if tops else None
    while last:
        run.append(last)
        last = previous[last]
    return run[::-1]
