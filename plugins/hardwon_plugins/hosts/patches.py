"""Work out, in memory, what a patch in the `apply_patch` format would do."""

import os
import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from hardwon_plugins.hosts.tool_calls import PlannedEdit

_FILE_HEADER = r"(?m)^[ \t]*\*\*\* (Add|Update|Delete) File: (.*)\n?"
_MOVE = "*** Move to: "
_PLAIN_MARKS = str.maketrans("‘’“”–—", "''\"\"--")


class Hunk(NamedTuple):
    """Lines to replace, and the lines that lead to them, such as a function's header."""

    headers: list[str]
    old: list[str]
    new: list[str]


def read_patch(patch: str, cwd: str) -> list[PlannedEdit]:
    """Return an edit for each file that a patch adds, changes, moves or deletes."""

    def absolute(name: str) -> str:
        return os.path.normpath(os.path.join(cwd, name.strip()))

    parts = re.split(_FILE_HEADER, patch.replace("\r\n", "\n"))[1:]
    edits: list[PlannedEdit] = []
    for action, name, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        lines = body.removesuffix("\n").split("\n")
        first = lines[0].strip()
        moved = absolute(first.removeprefix(_MOVE)) if first.startswith(_MOVE) else ""
        apply = partial(_added, lines) if action == "Add" else partial(apply_hunks, _hunks(lines))
        edits.append((absolute(name), None if action == "Delete" else apply, moved))
    return edits


def apply_hunks(hunks: Sequence[Hunk], text: str) -> str:
    """Return the text with each hunk applied in turn.

    The host may find a place for one that does not fit here, so its new lines go at the end.
    """
    lines = text.removesuffix("\n").split("\n") if text else []
    bare = list(map(_loosely, lines))
    result: list[str] = []
    unplaced: list[str] = []
    done = 0
    for hunk in hunks:
        start = done
        for header in hunk.headers:
            start = max(start, _find(bare, [header], start))
        start = _find(bare, hunk.old, start) if hunk.old else len(lines)
        if start >= 0:
            result += [*lines[done:start], *hunk.new]
            done = start + len(hunk.old)
        else:
            kept = set(map(_loosely, hunk.old)).intersection(bare)
            unplaced += [line for line in hunk.new if _loosely(line) not in kept]
    return "".join(f"{line}\n" for line in (*result, *lines[done:], *unplaced))


def _loosely(line: str) -> str:
    return "".join(line.translate(_PLAIN_MARKS).split())


def _added(lines: Sequence[str], _text: str) -> str:
    return "".join(f"{line[1:]}\n" for line in lines if line.startswith("+"))


def _hunks(lines: Sequence[str]) -> list[Hunk]:
    hunks = [Hunk([], [], [])]
    for line in lines:
        if line.startswith("@@"):
            if hunks[-1].old or hunks[-1].new:
                hunks.append(Hunk([], [], []))
            hunks[-1].headers.extend(filter(None, [line[2:].strip()]))
        elif not line.startswith("***"):
            if not line.startswith("+"):
                hunks[-1].old.append(line[1:])
            if not line.startswith("-"):
                hunks[-1].new.append(line[1:])
    return [hunk for hunk in hunks if hunk.old != hunk.new]


def _find(bare: list[str], wanted: Sequence[str], start: int) -> int:
    """Return where the wanted lines first stand, whatever their spaces and quotes, or -1."""
    wanted = list(map(_loosely, wanted))
    places = (at for at in range(start, len(bare)) if bare[at] == wanted[0])
    return next((at for at in places if bare[at : at + len(wanted)] == wanted), -1)
