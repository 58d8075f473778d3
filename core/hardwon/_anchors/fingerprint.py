"""The stored form of a fingerprint, and taking one. docs/anchors.md specifies the schemes."""

from __future__ import annotations

import re
from typing import NamedTuple

from hardwon._anchors.anchor import Anchor, Lines
from hardwon._anchors.content import Mark
from hardwon._anchors.reader import Definition, Reader
from hardwon._anchors.source import Source
from hardwon._base.errors import InputError

_PIECE = r"\d{1,9}\.[0-9a-f]{16}\.[0-9a-f]{12}"
_CODE = rf"code1:([0-9a-f]{{12}})/([^/]+)/(\d{{1,9}})/(\d{{1,9}})/({_PIECE}(?:\+{_PIECE})*)"
_BYTES = r"bytes1:([0-9a-f]{12})"


class Piece(NamedTuple):
    """One stretch of code, hashed without a grammar (`mark`) and with one (`shape`)."""

    mark: Mark
    shape: str


class Fingerprint(NamedTuple):
    """What some code was. Without `pieces`, only the bytes of its file are known.

    Attributes:
        file: The digest of the whole file. While it holds, nothing need be parsed.
        grammar: What made the shapes.
        context: How deep a symbol was nested, or a hash of the lines around a range.
        copies: How many places in the file held the very same code.
        pieces: The code, or each overload of a symbol.
    """

    file: str
    grammar: str = ""
    context: int = 0
    copies: int = 1
    pieces: tuple[Piece, ...] = ()

    @classmethod
    def parse(cls, text: str) -> Fingerprint | None:
        """None for a scheme that this version does not know."""
        if match := re.fullmatch(_BYTES, text):
            return cls(match[1])
        if not (match := re.fullmatch(_CODE, text)):
            return None
        fields = (piece.split(".") for piece in match[5].split("+"))
        pieces = tuple(Piece(Mark(int(n), int(hash, 16)), shape) for n, hash, shape in fields)
        return cls(match[1], match[2], int(match[3]), int(match[4]), pieces)

    def __str__(self) -> str:
        if not self.pieces:
            return f"bytes1:{self.file}"
        pieces = "+".join(f"{p.mark.length}.{p.mark.hash:016x}.{p.shape}" for p in self.pieces)
        return f"code1:{self.file}/{self.grammar}/{self.context}/{self.copies}/{pieces}"

    @property
    def length(self) -> int:
        return sum(piece.mark.length for piece in self.pieces)

    @property
    def shapes(self) -> list[str]:
        return sorted(piece.shape for piece in self.pieces)

    @property
    def marks(self) -> list[Mark]:
        return sorted(piece.mark for piece in self.pieces)


def take(anchor: Anchor, source: Source) -> Fingerprint:
    """The fingerprint of the code at an anchor, or an InputError that says why there is none."""
    if source.opaque:
        return Fingerprint(source.digest)
    if anchor.symbol:
        return _of_symbol(anchor, source)
    content, reader = source.content, source.reader
    lines = content.whole
    if anchor.lines:
        lines = Lines(anchor.lines.first, min(anchor.lines.last, lines.last))
        if lines.first > lines.last or not content.length(lines):
            raise InputError(f"{anchor.path} has no code on those lines")
    piece = Piece(content.mark(lines), reader.shape_of_lines(lines))
    if anchor.lines is None:
        return Fingerprint(source.digest, reader.grammar, pieces=(piece,))
    copies = len(content.find(piece.mark))
    return Fingerprint(source.digest, reader.grammar, content.neighbours(lines), copies, (piece,))


def _of_symbol(anchor: Anchor, source: Source) -> Fingerprint:
    reader = source.reader
    if reader.error_line and not reader.find(anchor.name):
        reader = source.plain
    if not (found := reader.find(anchor.name)):
        import difflib

        known = {".".join(symbol[0].name) for symbol in source.reader.symbols()}
        near = difflib.get_close_matches(".".join(anchor.name), sorted(known), n=1)
        hint = "".join(f" (the nearest is {name})" for name in near)
        raise InputError(f"{anchor.path} does not define {anchor.symbol}{hint}")
    pieces = tuple(Piece(source.content.mark(each.lines), reader.shape(each)) for each in found)
    taken = Fingerprint(source.digest, reader.grammar, len(found[0].name), 1, pieces)
    return taken._replace(copies=max(len(twins(taken, source, reader)), 1))


def twins(
    fingerprint: Fingerprint, source: Source, reader: Reader, called: str | None = None
) -> list[list[Definition]]:
    """The symbols of a file that have this code, by any name. `called` is the name that it had."""
    # Shapes are dear, and formatting changes the length of content very little.
    length, content = fingerprint.length, source.content
    slack = 80 * len(fingerprint.pieces) + length // 8

    def alike(symbol: list[Definition]) -> bool:
        if len(symbol) != len(fingerprint.pieces):
            return False
        if abs(sum(content.length(each.lines) for each in symbol) - length) > slack:
            return False
        if reader.grammar != fingerprint.grammar and fingerprint.marks == sorted(
            content.mark(each.lines) for each in symbol
        ):
            return True
        return any(
            fingerprint.shapes == sorted(reader.shape(each, name) for each in symbol)
            for name in {None, called}
        )

    return list(filter(alike, reader.symbols()))
