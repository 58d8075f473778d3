"""Parsing a unified diff, as history holds one for each commit."""

import codecs
from collections.abc import Iterator
from typing import NamedTuple

from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchSet


class DiffHunk(NamedTuple):
    """A hunk's `@@` line, where it starts in the new file, and its lines with their signs."""

    header: bytes
    start: int
    lines: list[bytes]


class FileDiff(NamedTuple):
    """One file of a diff. A new or deleted file has the same path on both sides."""

    path: str
    old_path: str
    hunks: list[DiffHunk]


def parse_diff(patch: bytes) -> Iterator[FileDiff]:
    """Yield the text files of a diff with no `a/` and `b/` before its paths, but no damaged one."""
    for part in (b"\n" + patch).split(b"\ndiff --git "):
        # Git's own headers are left out, since unidiff misreads a name with a space in them.
        lines = part[part.find(b"\n--- ") :].split(b"\n")[1:]
        try:
            files = PatchSet(line.decode("latin-1") + "\n" for line in lines)
        except UnidiffParseError:
            continue
        for file in filter(None, files):
            names = [_unquote(x) for x in (file.source_file, file.target_file) if x != "/dev/null"]
            hunks = [
                DiffHunk(lines[at - 1], hunk.target_start, lines[at : at + len(hunk)])
                for hunk in file
                if hunk and (at := (hunk[0].diff_line_no or 1) - 1)
            ]
            yield FileDiff(names[-1], names[0], hunks)


def _unquote(name: str) -> str:
    if name.startswith('"'):
        name = codecs.decode(name[1:-1].encode("latin-1"), "unicode_escape")
    return name.encode("latin-1").decode("utf-8", "replace")
