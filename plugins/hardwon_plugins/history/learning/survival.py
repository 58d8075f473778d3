"""Tell from a commit's patch whether what it did still stands in today's files."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from hardwon import HardwonError
from hardwon.plugin import read_text
from hardwon_plugins.history.unified import parse_diff

_MIN_LINE_LENGTH = 8  # A shorter line, such as `else:`, can be found anywhere.
_MIN_SHARE = 0.5
_VERSION = re.compile(r"\b[0-9a-f]{7,64}\b|\d+(?:[.-]\w+)*\.\d\w*")


class Edit(NamedTuple):
    """The lines that a commit added to and removed from one file, without their whitespace."""

    added: set[str]
    removed: set[str]

    @property
    def changes_only_versions(self) -> bool:
        added, removed = ({_VERSION.sub("", line) for line in side} for side in self)
        return self.added != self.removed and added == removed


def parse_edits(patch: bytes) -> dict[str, Edit]:
    """Return the edits of a patch, by path."""
    return {
        file.path: Edit(*(_squeezed(file.lines(sign)) for sign in (b"+", b"-")))
        for file in parse_diff(patch)
    }


def _squeezed(lines: list[bytes]) -> set[str]:
    return {"".join(line.decode("utf-8", "replace").split()) for line in lines}


def surviving_files(edits: Mapping[str, Edit], names: Mapping[str, str], root: Path) -> list[str]:
    """Return the files, named as today, in which the commit stands; none if it is mostly gone.

    A commit stands if its new lines are still there or, if it only removed lines, they are not.
    """
    files, all_kept, all_lines = [], 0, 0
    for path, name in names.items():
        edit, today = edits.get(path, Edit(set(), set())), _lines(root / name)
        added, removed = _telling(edit.added - edit.removed), _telling(edit.removed - edit.added)
        kept = len(added & today if added else removed - today) if today else 0
        total = len(added or removed)
        all_kept, all_lines = all_kept + kept, all_lines + total
        if kept >= _MIN_SHARE * total:
            files.append(name)
    return files if all_kept >= _MIN_SHARE * all_lines else []


def _telling(lines: set[str]) -> set[str]:
    return {line for line in lines if len(line) >= _MIN_LINE_LENGTH}


def _lines(path: Path) -> set[str]:
    try:
        return {"".join(line.split()) for line in read_text(path).split("\n")}
    except (HardwonError, OSError):
        return set()
