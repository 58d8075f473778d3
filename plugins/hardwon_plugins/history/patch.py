"""Reading a commit's patch, and reducing its lines to what formatting cannot change."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hardwon.kernel import FileDiff, parse_diff
from hardwon.plugin import is_secret_file

MIN_LINE = 3  # A shorter line, once normalised, is only punctuation.

_MAX_LINE = 400  # A longer line is data, or minified code.
_MAX_FILE_PATCH = 80_003  # Another length would change the hashes in existing indexes.
_SAME_QUOTES = bytes.maketrans(b"'`", b'""')
_LAYOUT = b" \t\r\f,;{}"
# A formatter adds and removes only the backslashes that continue a line or escape a quote.
_LAYOUT_BACKSLASH = re.compile(rb'(?m)\\(?="|$)')
_IDENTIFIER = re.compile(rb"[A-Za-z_]\w{3,60}")
_DEFINED_NAME = re.compile(
    rb"\b(?:def|fn|func|function|fun|sub|class)\s+(?:\([^)]*\)\s*|self\.)?(\w+)|(\w+)\s*\("
)
_NEAR_A_SECRET = re.compile(rb"(?:pass|pwd|secret|token|key|credential|auth)\w*[\"' ]*[:=]|://\S+@")
_GENERATED = re.compile(
    r"(?:^|/)(?:\.hardwon|node_modules|vendor|third_party|dist|__snapshots__)/"
    r"|(?:[.-]lock(?:\.\w+)?|go\.sum|\.min\.\w+|\.(?:map|snap|svg|pot?)|\.pb\.\w+|_pb2\.py"
    r"|[._]generated\.\w+)$"
)


class Hunk(NamedTuple):
    """A run of a diff's lines, each with its leading `+`, `-` or space.

    Attributes:
        function: The name of the function that it starts in, if git found one.
        start: The number of its first line in the new file.
    """

    function: bytes
    start: int
    lines: list[bytes]


class FilePatch(NamedTuple):
    """What changed in one file. A new or deleted file has the same path on both sides."""

    path: str
    old_path: str
    hunks: list[Hunk]

    def lines(self, sign: bytes) -> list[bytes]:
        """Return the text of the lines that start with `sign`."""
        return [line[1:] for hunk in self.hunks for line in hunk.lines if line[:1] == sign]


def parse_patch(patch: bytes) -> Iterator[FilePatch]:
    """Yield each file of a diff without path prefixes. Skip binary, generated and secret files."""
    for file in parse_diff(patch):
        if is_written_by_hand(file.path):
            yield FilePatch(file.path, file.old_path, list(_hunks(file)))


def is_written_by_hand(path: str) -> bool:
    """Return whether a file's lines are worth indexing: it is not generated, and not secret."""
    return not (_GENERATED.search(path) or is_secret_file(path))


def normalise(line: bytes) -> bytes:
    """Return a line without the spacing, separators and style of quotes that formatters change."""
    text = line.translate(_SAME_QUOTES, _LAYOUT)
    return _LAYOUT_BACKSLASH.sub(b"", text) if b"\\" in text else text


def significant(lines: Iterable[bytes]) -> set[bytes]:
    """Return the normalised lines, without those that are too short or too long to tell much."""
    text = normalise(b"\n".join(lines))
    return {line for line in text.split(b"\n") if MIN_LINE <= len(line) <= _MAX_LINE}


def identifiers(lines: Iterable[bytes]) -> list[bytes]:
    """Return the names in these lines, in lower case."""
    return _IDENTIFIER.findall(b"\n".join(x for x in lines if len(x) <= _MAX_LINE).lower())


def _hunks(file: FileDiff) -> Iterator[Hunk]:
    """Yield the hunks at the start of a file's patch, without their secrets."""
    room = _MAX_FILE_PATCH
    for hunk in file.hunks:
        text = b"\n".join([hunk.header, *hunk.lines])[:room]
        header, *lines = _without_secrets(text).split(b"\n")
        heading = header.partition(b" @@")[2]
        name = _DEFINED_NAME.search(heading)
        yield Hunk(name[1] or name[2] if name else heading.strip(), hunk.start, lines)
        if (room := room - len(text) - 1) <= 0:
            return


def _without_secrets(body: bytes) -> bytes:
    """Redact passwords before anything is hashed, since a weak one can be guessed from a hash."""
    if not _NEAR_A_SECRET.search(body.lower()):
        return body
    return b"\n".join(map(without_secret, body.split(b"\n")))


def without_secret(line: bytes) -> bytes:
    """Return a line of a diff, redacted if it seems to assign a secret."""
    if len(line) > _MAX_LINE or not _NEAR_A_SECRET.search(line.lower()):
        return line
    from hardwon.plugin import redact

    return line[:1] + redact(line[1:].decode("utf-8", "replace"), addresses=False)[0].encode()
