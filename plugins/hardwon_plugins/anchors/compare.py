"""Comparing the code at an anchor with its stored fingerprint, within one file."""

import re
from typing import Literal, NamedTuple

from hardwon_plugins.anchors.anchor import Anchor, Lines, Ranges
from hardwon_plugins.anchors.fingerprint import Fingerprint, find_copies
from hardwon_plugins.anchors.plain_text import TEXT_GRAMMAR
from hardwon_plugins.anchors.reader import Reader
from hardwon_plugins.anchors.source import Source


class Match(NamedTuple):
    """The result of a comparison, and the lines on which the code was found."""

    state: Literal["same", "different", "absent"]
    lines: Ranges = ()
    note: str = ""


def compare(anchor: Anchor, fingerprint: Fingerprint, source: Source) -> Match:
    """Compare by shape if the same grammar parsed both versions, and otherwise by content hash."""
    if source.digest == fingerprint.file:
        return Match("same", (anchor.lines,) if anchor.lines else ())
    if source.no_text_reason or not fingerprint.pieces:
        return Match("different", note=source.no_text_reason and source.parse_warning)
    if anchor.symbol:
        match = _compare_symbol(anchor, fingerprint, source)
    elif anchor.lines:
        match = _compare_lines(anchor.lines, fingerprint, source)
    else:
        whole = source.content.whole
        same = _matching_lines(whole, fingerprint, source)
        match = Match("same" if same else "different", (whole,))
    # Do not mention syntax errors elsewhere in the file while the anchored code is unchanged.
    quiet = match.state == "same" and reader_for(fingerprint, source).error_line
    return match if quiet else match._replace(note=source.parse_warning)


def reader_for(fingerprint: Fingerprint, source: Source) -> Reader:
    """Return the reader that has the rules by which the fingerprint was taken."""
    if fingerprint.grammar == TEXT_GRAMMAR:
        return source.text_reader
    return source.reader if re.match(r"\w+2-", fingerprint.grammar) else source.earlier_reader


def _matching_lines(lines: Lines, fingerprint: Fingerprint, source: Source) -> Lines | None:
    """Return `lines`, perhaps extended by bracket-only lines, if they match the fingerprint."""
    piece, reader = fingerprint.pieces[0], reader_for(fingerprint, source)
    shape_unreliable = reader.grammar != fingerprint.grammar or reader.error_line
    if shape_unreliable and source.content.hash(lines) == piece.content:
        return lines
    options = source.content.with_bracket_lines(lines)
    return next((each for each in options if reader.shape_of_lines(each) == piece.shape), None)


def _compare_lines(old: Lines, fingerprint: Fingerprint, source: Source) -> Match:
    content, wanted = source.content, fingerprint.pieces[0].content
    found = content.find(wanted)
    in_context = {each for each in found if content.context_hash(each) == fingerprint.context}
    if len(found) < fingerprint.copies or (in_context and len(found) > 1):
        found = list(in_context)  # Only the surrounding lines tell identical copies apart.
    in_file = old.last <= content.whole.last
    for lines in sorted(found, key=lambda each: (abs(each.first - old.first), each))[:3]:
        if matched := _matching_lines(lines, fingerprint, source):
            overlaps = in_file and old.first <= lines.first <= old.last
            return Match("same", (old if overlaps and content.hash(old) == wanted else matched,))
    # A formatter that rewrites a literal, or adds braces, changes content but not shape.
    same_shape = in_file and content.length(old) and _matching_lines(old, fingerprint, source)
    if same_shape and not reader_for(fingerprint, source).splits_a_token(old):
        return Match("same", (old,))
    return Match("different" if found else "absent", tuple(found[:1]))


def _compare_symbol(anchor: Anchor, fingerprint: Fingerprint, source: Source) -> Match:
    content, reader = source.content, reader_for(fingerprint, source)
    found = reader.find(anchor.name, fingerprint.context)
    lines = tuple(each.lines for each in found)
    if fingerprint.shapes == sorted(map(reader.shape, found)):
        return Match("same", lines)
    has_error = any(each.has_error for each in found)
    other_grammar = reader.grammar != fingerprint.grammar
    if (other_grammar or has_error) and fingerprint.contents == sorted(map(content.hash, lines)):
        return Match("same", lines)
    if not (other_grammar or reader.error_line):
        return Match("different" if found else "absent", lines)
    # A syntax error, or a missing grammar, may hide a definition or cut it short.
    if found and not has_error and sum(map(content.length, lines)) >= fingerprint.length:
        return Match("different", lines)
    if not found and (copies := find_copies(fingerprint, source, reader)):
        # After a syntax error, a definition may wrongly appear to be nested in another.
        misplaced = [s for s in copies if reader.error_line and s[0].name[-1:] == anchor.name[-1:]]
        return Match("same", tuple(d.lines for d in misplaced[0])) if misplaced else Match("absent")
    places = [content.find(each) for each in fingerprint.contents]
    if all(places):
        return Match("same", tuple(each[0] for each in places))
    if not found and (reader.error_line or reader is source.text_reader):
        lines = tuple(each.lines for each in source.text_reader.find(anchor.name))
    return Match("different" if lines else "absent", lines)
