"""Whether one file holds the code that a fingerprint was taken of."""

from __future__ import annotations

from typing import Literal, NamedTuple

from hardwon._anchors.anchor import Anchor, Lines
from hardwon._anchors.fingerprint import Fingerprint, twins
from hardwon._anchors.plain import TEXT
from hardwon._anchors.reader import Reader
from hardwon._anchors.source import Source


class Match(NamedTuple):
    """What stands at an anchor, and on which lines."""

    state: Literal["same", "different", "absent"]
    lines: tuple[Lines, ...] = ()
    note: str = ""


def compare(anchor: Anchor, fingerprint: Fingerprint, source: Source) -> Match:
    """Shapes decide where the same grammar read both versions well. Elsewhere content does."""
    if source.digest == fingerprint.file:
        return Match("same", (anchor.lines,) if anchor.lines else ())
    if source.opaque or not fingerprint.pieces:
        return Match("different", note=source.opaque and source.caveat)
    reader = reader_for(fingerprint, source)
    if anchor.symbol:
        match = _symbol(anchor, fingerprint, source, reader)
    elif anchor.lines:
        match = _range(anchor.lines, fingerprint, source, reader)
    else:
        whole = source.content.whole
        same = _holding(whole, fingerprint, source, reader)
        match = Match("same" if same else "different", (whole,))
    # Errors elsewhere in a file are not worth a word while the code is as it was.
    quiet = match.state == "same" and reader.error_line
    return match if quiet else match._replace(note=source.caveat)


def reader_for(fingerprint: Fingerprint, source: Source) -> Reader:
    """Code that was fingerprinted as text is compared as text."""
    return source.plain if fingerprint.grammar == TEXT else source.reader


def _holding(
    lines: Lines, fingerprint: Fingerprint, source: Source, reader: Reader
) -> Lines | None:
    """These lines, give or take a lone bracket, if their code is the fingerprint's."""
    (piece, *_), content = fingerprint.pieces, source.content
    unsure = reader.grammar != fingerprint.grammar or reader.error_line
    if unsure and content.mark(lines) == piece.mark:
        return lines
    return next((n for n in content.padded(lines) if reader.shape_of_lines(n) == piece.shape), None)


def _range(was: Lines, fingerprint: Fingerprint, source: Source, reader: Reader) -> Match:
    content, mark = source.content, fingerprint.pieces[0].mark
    found = content.find(mark)
    in_context = {each for each in found if content.neighbours(each) == fingerprint.context}
    if len(found) < fingerprint.copies or (in_context and len(found) > 1):
        found = list(in_context)  # Of several equal lines, only the surroundings tell which.
    for lines in sorted(found, key=lambda each: (abs(each.first - was.first), each))[:3]:
        if held := _holding(lines, fingerprint, source, reader):
            still = was.last <= content.whole.last and content.mark(was) == mark
            unmoved = still and was.first <= lines.first <= was.last
            return Match("same", (was if unmoved else held,))
    # A formatter that rewrites a literal, or adds braces, changes content but not shape.
    coded = was.last <= content.whole.last and content.length(was)
    if coded and _holding(was, fingerprint, source, reader) and not reader.cuts_a_token(was):
        return Match("same", (was,))
    return Match("different" if found else "absent", tuple(found[:1]))


def _symbol(anchor: Anchor, fingerprint: Fingerprint, source: Source, reader: Reader) -> Match:
    content = source.content
    found = reader.find(anchor.name, fingerprint.context)
    lines = tuple(each.lines for each in found)
    if fingerprint.shapes == sorted(map(reader.shape, found)):
        return Match("same", lines)
    broken = any(each.broken for each in found)
    foreign = reader.grammar != fingerprint.grammar
    if (foreign or broken) and fingerprint.marks == sorted(map(content.mark, lines)):
        return Match("same", lines)
    if not (foreign or reader.error_line):
        return Match("different" if found else "absent", lines)
    # A syntax error, or the want of a grammar, may hide a definition or cut it short.
    if found and not broken and sum(map(content.length, lines)) >= fingerprint.length:
        return Match("different", lines)
    if not found and (copies := twins(fingerprint, source, reader)):
        # After a syntax error, a definition may only seem to lie inside another.
        misplaced = [s for s in copies if reader.error_line and s[0].name[-1:] == anchor.name[-1:]]
        return Match("same", tuple(d.lines for d in misplaced[0])) if misplaced else Match("absent")
    places = [content.find(mark) for mark in fingerprint.marks]
    if all(places):
        return Match("same", tuple(each[0] for each in places))
    if not found and (reader.error_line or reader is source.plain):
        lines = tuple(each.lines for each in source.plain.find(anchor.name))
    return Match("different" if lines else "absent", lines)
