"""Taking, formatting and parsing fingerprints.

A scheme's meaning never changes. An unknown one is kept, and never reports code as changed.

    bytes1:FILE
    code1:FILE/GRAMMAR/CONTEXT/COPIES/LENGTH.CONTENT.SHAPE[+LENGTH.CONTENT.SHAPE...]

FILE: 12 hex digits of the SHA-256 of the file; in `code1`, of its text as UTF-8 with LF line ends.
    While it matches, nothing is parsed.
GRAMMAR: What computed SHAPE: `text`, or a language and its grammar's version, as in `go-0.25.0`.
    `go2-0.25.0` names the second rules for that language.
CONTEXT: For a symbol, how many parts its full name has. For lines, a hash of the lines around them.
COPIES: How many places in the file held the same code.
LENGTH, CONTENT: The code's lines without comments, white space, quotes, backslashes and `(),;`:
    their length in bytes, and those bytes as a big-endian number modulo 2^64 - 59.
SHAPE: 12 hex digits of a SHA-256 of the code's tokens and their nesting, without the symbol's name.

There is one LENGTH.CONTENT.SHAPE for each overload. Equal shapes mean the same code. Shapes that
differ mean a change only under the same GRAMMAR; under another, CONTENT decides.
"""

import re
from typing import NamedTuple

from hardwon import InputError, Record
from hardwon.kernel import replace
from hardwon.plugin import Warn
from hardwon_plugins.anchors.anchor import Anchor, Lines
from hardwon_plugins.anchors.content import ContentHash
from hardwon_plugins.anchors.findings import OutOfTimeError
from hardwon_plugins.anchors.reader import Definition, Reader
from hardwon_plugins.anchors.source import Source
from hardwon_plugins.anchors.working_tree import WorkingTree

_PIECE = r"\d{1,9}\.[0-9a-f]{16}\.[0-9a-f]{12}"
_CODE = rf"code1:([0-9a-f]{{12}})/([^/]+)/(\d{{1,9}})/(\d{{1,9}})/({_PIECE}(?:\+{_PIECE})*)"
_BYTES = r"bytes1:([0-9a-f]{12})"


class Piece(NamedTuple):
    """One range of code, hashed without a grammar (`content`) and with one (`shape`)."""

    content: ContentHash
    shape: str


class Fingerprint(NamedTuple):
    """The fields above. Without `pieces`, it only has a hash of the whole file."""

    file: str
    grammar: str = ""
    context: int = 0
    copies: int = 1
    pieces: tuple[Piece, ...] = ()

    @classmethod
    def parse(cls, text: str) -> "Fingerprint | None":
        """Parse a stored fingerprint. Return None if this version does not know its scheme."""
        if match := re.fullmatch(_BYTES, text):
            return cls(match[1])
        if not (match := re.fullmatch(_CODE, text)):
            return None
        fields = (piece.split(".") for piece in match[5].split("+"))
        pieces = tuple(Piece(ContentHash(int(n), int(h, 16)), shape) for n, h, shape in fields)
        return cls(match[1], match[2], int(match[3]), int(match[4]), pieces)

    def __str__(self) -> str:
        if not self.pieces:
            return f"bytes1:{self.file}"
        pieces = "+".join(f"{c.length}.{c.hash:016x}.{shape}" for c, shape in self.pieces)
        return f"code1:{self.file}/{self.grammar}/{self.context}/{self.copies}/{pieces}"

    @property
    def length(self) -> int:
        return sum(piece.content.length for piece in self.pieces)

    @property
    def shapes(self) -> list[str]:
        return sorted(piece.shape for piece in self.pieces)

    @property
    def contents(self) -> list[ContentHash]:
        return sorted(piece.content for piece in self.pieces)


def add_fingerprints(record: Record, tree: WorkingTree, warn: Warn) -> Record:
    """Return the record with a fingerprint added for each anchor that lacks one."""
    fingerprints = {}
    for place in record.anchors:
        try:
            stored = record.fingerprints.get(place)
            fingerprints[place] = stored or fingerprint_anchor(place, tree, warn)
        except InputError as error:
            warn(f"anchor {place} has no fingerprint: {error}")
        except OutOfTimeError:
            warn(f"anchor {place} has no fingerprint yet; `hardwon verify --update` adds one")
    return replace(record, fingerprints=fingerprints)


def fingerprint_anchor(place: str, tree: WorkingTree, warn: Warn) -> str:
    """Return the stored form of an anchor's fingerprint. Raise InputError if it is not found."""
    anchor = Anchor.parse(place)
    if (source := tree.source(anchor.path)) is None:
        raise InputError(f"there is no file {anchor.path}; check the path")
    taken = take_fingerprint(anchor, source)
    if source.no_text_reason:
        less_precise = bool(anchor.symbol or anchor.lines)
    else:
        less_precise = bool(source.language) and source.reader is source.text_reader
    if less_precise:
        warn(source.parse_warning)
    return str(taken)


def take_fingerprint(anchor: Anchor, source: Source) -> Fingerprint:
    """Return the fingerprint of the code at an anchor. Raise InputError if it is not found."""
    if source.no_text_reason:
        return Fingerprint(source.digest)
    if anchor.symbol:
        return _fingerprint_symbol(anchor, source)
    content, reader = source.content, source.reader
    lines = content.whole
    if anchor.lines:
        lines = Lines(anchor.lines.first, min(anchor.lines.last, lines.last))
        if lines.first > lines.last or not content.length(lines):
            raise InputError(f"{anchor.path} has no code on those lines")
    piece = Piece(content.hash(lines), reader.shape_of_lines(lines))
    if anchor.lines is None:
        return Fingerprint(source.digest, reader.grammar, pieces=(piece,))
    copies = len(content.find(piece.content))
    return Fingerprint(source.digest, reader.grammar, content.context_hash(lines), copies, (piece,))


def _fingerprint_symbol(anchor: Anchor, source: Source) -> Fingerprint:
    reader = source.reader
    if reader.error_line and not reader.find(anchor.name):
        reader = source.text_reader
    if not (found := reader.find(anchor.name)):
        import difflib

        known = {".".join(symbol[0].name) for symbol in source.reader.symbols()}
        near = difflib.get_close_matches(".".join(anchor.name), sorted(known), n=1)
        hint = "".join(f" (the nearest is {name})" for name in near)
        raise InputError(f"{anchor.path} does not define {anchor.symbol}{hint}")
    pieces = tuple(Piece(source.content.hash(each.lines), reader.shape(each)) for each in found)
    taken = Fingerprint(source.digest, reader.grammar, len(found[0].name), 1, pieces)
    return taken._replace(copies=max(len(find_copies(taken, source, reader)), 1))


def find_copies(
    fingerprint: Fingerprint, source: Source, reader: Reader, old_name: str | None = None
) -> list[list[Definition]]:
    """Return the file's symbols that have this code under any name. It was named `old_name`."""
    # Shapes are slow to compute, so first filter by length, which formatting barely changes.
    length, content = fingerprint.length, source.content
    tolerance = 80 * len(fingerprint.pieces) + length // 8

    def is_copy(symbol: list[Definition]) -> bool:
        if len(symbol) != len(fingerprint.pieces):
            return False
        if abs(sum(content.length(each.lines) for each in symbol) - length) > tolerance:
            return False
        hashes = (content.hash(each.lines) for each in symbol)
        if reader.grammar != fingerprint.grammar and fingerprint.contents == sorted(hashes):
            return True
        return any(
            fingerprint.shapes == sorted(reader.shape(each, name) for each in symbol)
            for name in {None, old_name}
        )

    return list(filter(is_copy, reader.symbols()))
