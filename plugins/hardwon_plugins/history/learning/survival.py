"""Tell from a commit's patch whether what it did still stands in today's files."""

import re
from collections.abc import Iterable, Mapping
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from hardwon import HardwonError
from hardwon.plugin import read_text
from hardwon_plugins.history.unified import FilePatch, parse_diff

_MIN_LINE_LENGTH = 8  # A shorter line, such as `else:`, can be found anywhere.
_MIN_SHARE = 0.5
_VERSION = re.compile(r"\b[0-9a-f]{7,64}\b|\d+(?:[.-]\w+)*\.\d\w*")


class Edit(NamedTuple):
    """The lines that a commit added to and removed from one file, without their whitespace."""

    added: set[str]
    removed: set[str]
    patch: FilePatch

    @property
    def changes_only_versions(self) -> bool:
        added, removed = ({_VERSION.sub("", line) for line in side} for side in self[:2])
        return self.added != self.removed and added == removed


def parse_edits(patch: bytes) -> dict[str, Edit]:
    """Return the edits of a patch, by path."""
    return {
        file.path: Edit({*_squeezed(file.lines(b"+"))}, {*_squeezed(file.lines(b"-"))}, file)
        for file in parse_diff(patch)
    }


def _squeezed(lines: list[bytes]) -> list[str]:
    return ["".join(line.decode("utf-8", "replace").split()) for line in lines]


def surviving_files(edits: Mapping[str, Edit], names: Mapping[str, str], root: Path) -> list[str]:
    """Return the files, named as today, in which the commit stands; none if it is mostly gone.

    A commit stands if its new lines are still there or, if it only removed lines, they are not.
    """
    spare = {path: _standing(edits[path], root / names[path]) for path in names if path in edits}
    files = [name for path, name in names.items() if spare.get(path, 0) >= 0]
    return files if sum(spare.values()) >= 0 else []


def _standing(edit: Edit, path: Path) -> float:
    """Return how many more of an edit's lines still stand where it was made than are needed."""
    try:
        today = _telling("".join(line.split()) for line in read_text(path).split("\n"))
    except (HardwonError, OSError):
        today = []
    added, removed = {*_telling(edit.added - edit.removed)}, {*_telling(edit.removed - edit.added)}
    kept, neighbours = added & {*today} if added else removed - {*today}, {*pairwise(today)}
    in_place: set[str] = set()
    for hunk in edit.patch.hunks if today else ():
        sides = ([line[1:] for line in hunk.lines if line[:1] != sign] for sign in (b"+", b"-"))
        old, new = (_telling(_squeezed(side)) for side in sides)
        # Lines that have moved, as into one central handler, have other neighbours on both sides.
        seams = {pair for pair in {*pairwise(new)} - {*pairwise(old)} if {*pair} - edit.added}
        in_place.update([*old, *new] if seams & neighbours or not seams else ())
    return len(kept & in_place) - _MIN_SHARE * len(added or removed)


def _telling(lines: Iterable[str]) -> list[str]:
    return [line for line in lines if len(line) >= _MIN_LINE_LENGTH]
