"""Parsing a unified diff, as history holds one for each commit."""

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

_DEFINED_NAME = re.compile(
    rb"\b(?:def|fn|func|function|fun|sub|class)\s+(?:\([^)]*\)\s*|self\.)?(\w+)|(\w+)\s*\("
)


class DiffHunk(NamedTuple):
    """A hunk's `@@` line, where it starts in the new file, and its lines with their signs."""

    header: bytes
    start: int
    lines: list[bytes]

    @property
    def function(self) -> bytes:
        """The name of the function that it starts in, if git found one."""
        heading = self.header.partition(b" @@")[2]
        name = _DEFINED_NAME.search(heading)
        return name[1] or name[2] if name else heading.strip()


class FilePatch(NamedTuple):
    """One file of a diff. A new or deleted file has the same path on both sides."""

    path: str
    old_path: str
    hunks: list[DiffHunk]

    def lines(self, sign: bytes) -> list[bytes]:
        """Return the text of the lines that start with `sign`."""
        return [line[1:] for hunk in self.hunks for line in hunk.lines if line[:1] == sign]


def parse_diff(patch: bytes) -> Iterator[FilePatch]:
    """Yield the text files of a diff with no `a/` and `b/` before its paths, but no damaged one."""
    from unidiff.errors import UnidiffParseError  # A check on a current index parses no diff.
    from unidiff.patch import PatchSet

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
            yield FilePatch(names[-1], names[0], hunks)


def _unquote(name: str) -> str:
    if name.startswith('"'):
        name = codecs.decode(name[1:-1].encode("latin-1"), "unicode_escape")
    return name.encode("latin-1").decode("utf-8", "replace")
