"""Reading a commit's patch, and reducing its lines to what formatting cannot change."""

import re
from collections.abc import Iterable, Iterator

from hardwon.plugin import is_generated, is_secret_file, is_vendored
from hardwon_plugins.history.unified import FilePatch as FilePatch, parse_diff

MIN_LINE = 3  # A shorter line, once normalised, is only punctuation.

_MAX_LINE = 400  # A longer line is data, or minified code.
_MAX_FILE_PATCH = 80_000
_SAME_QUOTES = bytes.maketrans(b"'`", b'""')
_LAYOUT = b" \t\r\f,;{}"
# A formatter adds and removes only the backslashes that continue a line or escape a quote.
_LAYOUT_BACKSLASH = re.compile(rb'(?m)\\(?="|$)')
_IDENTIFIER = re.compile(rb"[A-Za-z_]\w{3,60}")
_NEAR_A_SECRET = re.compile(rb"(?:pass|pwd|secret|token|key|credential|auth)\w*[\"' ]*[:=]|://\S+@")


def parse_patch(patch: bytes) -> Iterator[FilePatch]:
    """Return each file of a diff without path prefixes. Skip binary, generated and secret files."""
    return (_bounded(file) for file in parse_diff(patch) if is_written_by_hand(file.path))


def is_written_by_hand(path: str) -> bool:
    """Return whether a file's lines are worth indexing: it is not generated, and not secret."""
    ours = path.startswith(".hardwon/")
    return not (ours or is_generated(path) or is_vendored(path) or is_secret_file(path))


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


def _bounded(file: FilePatch) -> FilePatch:
    """Return the start of a file's patch, without its secrets."""
    hunks, room = [], _MAX_FILE_PATCH
    for hunk in file.hunks:
        if room > 0:
            text = b"\n".join([hunk.header, *hunk.lines])[:room]
            header, *lines = _without_secrets(text).split(b"\n")
            hunks.append(hunk._replace(header=header, lines=lines))
            room -= len(text) + 1
    return file._replace(hunks=hunks)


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
