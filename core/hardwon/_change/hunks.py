"""Reading which lines a change touches, numbered as git and code review tools show them."""

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from hardwon._system.workspace import Workspace

_DIFF = (
    *("-c", "core.quotePath=true", "diff", "-U0", "--inter-hunk-context=0", "--no-ext-diff"),
    *("--no-textconv", "--no-color", "--find-renames", "--src-prefix=a/", "--dst-prefix=b/"),
)
_MAX_WIDTH = 500


class ChangedLine(NamedTuple):
    """An added or removed line. A removed one has the `number` of the line that took its place."""

    path: str
    number: int
    text: str
    added: bool = True


def changed_lines(workspace: Workspace, start: str, paths: Sequence[str]) -> Iterator[ChangedLine]:
    """Yield the lines of these files that differ from `start`. A deleted file has none."""
    return _parse(workspace.runner.lines([*_DIFF, start, "--", *paths]) if paths else ())


def _parse(diff: Iterable[bytes]) -> Iterator[ChangedLine]:
    path, number = "", 0
    for row in diff:
        if row.startswith(b"diff --git "):
            path, number = "", 0
        elif header := re.match(rb"@@ \S+ \+(\d+)(,0)?", row):
            number = int(header[1]) + bool(header[2])  # An empty range names the line before it.
        elif not number and (name := re.match(rb'\+\+\+ "?b/(.*?)"?\t?$', row)):
            path = codecs.escape_decode(name[1])[0].decode("utf-8", "replace")
        elif path and number and row[:1] in b"+-":
            added = row.startswith(b"+")
            text = row[1:_MAX_WIDTH].decode("utf-8", "replace").rstrip()
            yield ChangedLine(path, number, text, added)
            number += added
