"""Deciding whether some edits undo a commit. Moving, renaming and reformatting do not."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from hardwon.plugin import is_source
from hardwon_plugins.history.patch import MIN_LINE, FilePatch, normalise

CONTEXT = 3

_MIN_UNDONE = 0.5  # The share of a commit's lines that must be undone.
_MIN_OF_ALL = 0.05  # The same, counting its other files and the lines that were since replaced.
_MIN_PURITY = 0.6  # The share of the edits that must be undoing. The rest is new work.
_MIN_BARE_PURITY = 0.75  # The same, when no line is brought back.
_DISTINCTIVE = 40  # Lines with this many characters in all need no context to be recognised.
_SIMILAR = 0.6
_MAX_COMPARED = 2000
_TOKEN = re.compile(rb"\w+|[^\w\s]")
_BRACKETS = b'()[]"'
_NOT_LOGIC = re.compile(
    rb"\s*(?://|/\*|\*(?:\s|/|$)|#(?:\s|#|$)|--\s|<!--|\"\"\""  # Comments.
    rb"|#\s*(?:else|endif)\b"
    rb"|import\b|from \S+ import\b|#\s*include\b|use [\w:]+|require\b|using [\w.]+;)"
)


class Edit(NamedTuple):
    """A run of lines that were replaced, with the unchanged lines `near` it.

    `removed` and `added` map each normalised line to its text.
    """

    path: str
    line: int
    removed: dict[bytes, bytes]
    added: dict[bytes, bytes]
    near: set[bytes]


class Undoing(NamedTuple):
    """The lines of a commit that are taken out and brought back, and the edit that does most."""

    edit: Edit
    taken: set[bytes]
    restored: set[bytes]


def keyed(lines: Iterable[bytes]) -> dict[bytes, bytes]:
    """Map each line that is more than punctuation from its normalised form to its text."""
    return {key: line for line in lines if len(key := normalise(line)) >= MIN_LINE}


def edits_of(file: FilePatch) -> Iterator[Edit]:
    for hunk in file.hunks:
        lines, start, number = [x for x in hunk.lines if x[:1] != b"\\"], 0, hunk.start
        for end, line in enumerate([*lines, b" "]):
            if line[:1] in (b"+", b"-"):
                continue
            if run := lines[start:end]:
                around = [*lines[max(start - CONTEXT, 0) : start], *lines[end : end + CONTEXT]]
                removed, added = ([x[1:] for x in run if x[:1] == sign] for sign in (b"-", b"+"))
                near = set(keyed(x[1:] for x in around if x[:1] == b" "))
                yield Edit(file.path, number, keyed(removed), keyed(added), near)
                number += len(added)
            start, number = end + 1, number + 1


def restores_order(file: FilePatch, before: Sequence[bytes], after: Sequence[bytes]) -> bool:
    """Return whether a file, given as lines, goes back exactly to the order that a commit changed.

    A fix that only moves a line, such as an unlock, can only be undone by a move.
    """
    then, now = _in_order(before), _in_order(after)
    turned = False
    for hunk in file.hunks:
        changed = [n for n, line in enumerate(hunk.lines) if line[:1] in (b"+", b"-")]
        lines = hunk.lines[max(min(changed, default=0) - 2, 0) : max(changed, default=0) + 3]
        old, new = (_in_order(x[1:] for x in lines if x[:1] in (b" ", s)) for s in (b"-", b"+"))
        if old != new:
            if then.count(new) <= now.count(new) or then.count(old) >= now.count(old):
                return False
            turned = True
    return turned


def _in_order(lines: Iterable[bytes]) -> bytes:
    """Join lines of logic without their layout, but with the braces that close blocks."""
    return b"".join(normalise(line.replace(b"}", b"\0")) for line in lines if is_logic(line))


def is_logic(text: bytes) -> bool:
    """Return whether a line is more than a comment, an import or the end of a condition."""
    return not _NOT_LOGIC.match(text)


class PendingEdits:
    """The edits of a pending change.

    Args:
        before: For each edited file, its text before the change.

    Attributes:
        gone: The lines that the change as a whole takes out, so not those that it moves.
        new: The lines that it brings in.
    """

    def __init__(self, edits: Sequence[Edit], before: Mapping[str, bytes]) -> None:
        self.edits = edits
        self._before = {path: Counter(normalise(x).split(b"\n")) for path, x in before.items()}
        removed = Counter(line for edit in edits for line in edit.removed)
        added = Counter(line for edit in edits for line in edit.added)
        self.gone, self.new = set(removed - added), set(added - removed)

    def takes_out(self, path: str, line: bytes) -> bool:
        """Return whether a line was the only one of its kind in a file, and is not just wrapped."""
        only = line in self.gone and self._before[path][line] == 1
        return only and _loose(line) + b"\n" not in self._added_text + b"\n"

    def undo(self, commit: Sequence[Edit], *, merged: bool = False) -> Undoing | None:
        """Return how the change undoes a commit, whose edits must have today's paths.

        If it was `merged` in, new work in its place is no excuse: that was written without it.
        """
        put_in = {line for edit in commit for line in edit.added}
        took_out = {line for edit in commit for line in edit.removed}
        put_in, took_out = put_in - took_out, took_out - put_in
        if source := list(_logic_only(edit for edit in commit if is_source(edit.path))):
            found = self._judge(source, put_in, took_out, _MIN_UNDONE, merged)
            if found or any(put_in & {*e.added} or took_out & {*e.removed} for e in source):
                return found
        # A commit that changed only tests, prose or comments must be undone to the last line.
        return self._judge(commit, put_in, took_out, 1, False)

    def _judge(
        self,
        commit: Sequence[Edit],
        put_in: set[bytes],
        took_out: set[bytes],
        needed: float,
        merged: bool,
    ) -> Undoing | None:
        matched = [m for edit in self.edits if (m := self._match(edit, commit, put_in, took_out))]
        taken = {line for each in matched for line in each.taken}
        restored = {line for each in matched for line in each.restored}
        if not matched:
            return None
        # What later commits have replaced cannot be undone any more.
        edited = [edit for edit in commit if needed == 1 or edit.path in self._before]
        written = {(e.path, line) for e in edited for line in put_in.intersection(e.added)}
        alive = {line for path, line in written if self._before.get(path, {line: 1}).get(line)}
        absent = {line for edit in edited for line in took_out.intersection(edit.removed)}
        undone = (len(taken) + len(restored)) / len({*alive, *taken, *absent})
        if needed < 1 and not restored and len(taken) == len(alive):
            undone = max(undone, needed)
        if not restored and len(taken) < _MIN_OF_ALL * len({x for e in commit for x in e.added}):
            return None
        involved = [each.edit for each in matched]
        involved = list(_logic_only(involved)) if needed < 1 else involved
        lines = {line for edit in involved for line in (*edit.removed, *edit.added)}
        size = len(lines & self.gone) + len(lines & self.new)
        pure = len(taken) + len(restored) >= size * (_MIN_PURITY if restored else _MIN_BARE_PURITY)
        exact = taken and restored and undone == 1
        if undone < needed or not (pure or exact or merged):
            return None
        main = max(matched, key=lambda each: len(each.taken) + len(each.restored))
        return Undoing(main.edit, taken, restored)

    def _match(
        self, edit: Edit, commit: Sequence[Edit], put_in: set[bytes], took_out: set[bytes]
    ) -> Undoing | None:
        """Return the lines of a commit that one edit undoes, in the place where it changed them."""
        taken, restored = set[bytes](), set[bytes]()
        for old in (each for each in commit if each.path == edit.path):
            out = edit.removed.keys() & old.added.keys() & put_in & self.gone
            back = edit.added.keys() & old.removed.keys() & took_out & self.new
            unique = [line for line in out if self._before[edit.path][line] == 1]
            distinctive = sum(map(len, [*unique, *back])) >= _DISTINCTIVE * (1 if unique else 2)
            if (out or back) and (_same_place(edit, old) or distinctive):
                taken |= out
                restored |= back
        if not restored:
            taken = {line for line in taken if not self._survives(edit.removed[line], took_out)}
        elif not taken:
            restored = {line for line in restored if _loose(line) not in self._removed_text}
        return Undoing(edit, taken, restored) if taken or restored else None

    def _survives(self, text: bytes, took_out: set[bytes]) -> bool:
        """Return whether the change adds a removed line again, wrapped anew or slightly altered."""
        tokens = Counter(_TOKEN.findall(text))
        for line, other in self._added_tokens.items():
            shared = sum((tokens & other).values())
            if line not in took_out and shared >= _SIMILAR * sum((tokens | other).values()):
                return True
        return _loose(normalise(text)) in self._added_text

    @cached_property
    def _added_tokens(self) -> dict[bytes, Counter[bytes]]:
        added = [pair for edit in self.edits for pair in edit.added.items() if pair[0] in self.new]
        return {line: Counter(_TOKEN.findall(text)) for line, text in added[:_MAX_COMPARED]}

    @cached_property
    def _added_text(self) -> bytes:
        return _loose(b"\n".join(b"".join(edit.added) for edit in self.edits))

    @cached_property
    def _removed_text(self) -> bytes:
        return _loose(b"\n".join(b"".join(edit.removed) for edit in self.edits))


def _same_place(edit: Edit, old: Edit) -> bool:
    shared = len(edit.near & old.near)
    return 2 * shared >= min(len(edit.near), len(old.near)) and (shared > 0 or not old.near)


def _loose(text: bytes) -> bytes:
    return text.translate(None, _BRACKETS)


def _logic_only(edits: Iterable[Edit]) -> Iterator[Edit]:
    for edit in edits:
        removed, added = (
            {line: text for line, text in lines.items() if is_logic(text)}
            for lines in (edit.removed, edit.added)
        )
        if removed or added:
            yield edit._replace(removed=removed, added=added)
