"""Finding where fingerprinted code is now, after edits, renames and moves between files."""

import os
import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from functools import cached_property
from itertools import chain, islice

from hardwon import InputError
from hardwon.kernel import ancestors
from hardwon_plugins.anchors.anchor import Anchor, Lines, Ranges
from hardwon_plugins.anchors.compare import Match, compare, reader_for
from hardwon_plugins.anchors.content import file_type
from hardwon_plugins.anchors.diff import map_lines, short_diff
from hardwon_plugins.anchors.findings import Finding
from hardwon_plugins.anchors.fingerprint import Fingerprint, find_copies
from hardwon_plugins.anchors.languages import LANGUAGES
from hardwon_plugins.anchors.source import Source
from hardwon_plugins.anchors.working_tree import WorkingTree

# How many files to search from each group of candidates.
_MAX_CANDIDATES = 100
_MAX_NEARBY_FILES = 30
# Shorter code is so common that a copy under another name is no evidence of a move.
_MIN_UNIQUE_LENGTH = 40
# The share of its words that edited code must keep to be followed, apart from the common ones.
_MIN_ALIKE = 0.5
_COMMON = "def func function fn export const public static void int string self return if err nil"
_MAX_COMPARED_WORDS = 2000
_WORD = re.compile(r"[^\W_]+")


def nearest_files(path: str, files: Iterable[str]) -> list[str]:
    """Return the other files in the same language family as `path`, the closest first."""

    def family(file: str) -> str:
        kind = file_type(file)
        return LANGUAGES[kind].family if kind in LANGUAGES else kind

    def distance(file: str) -> tuple[bool, int, str]:
        shared = len(folders.intersection(ancestors(file)))
        return os.path.basename(file) != os.path.basename(path), -shared, file

    wanted, folders = family(path), set(ancestors(path))
    return sorted((file for file in files if family(file) == wanted and file != path), key=distance)


class CodeTracker:
    """Searches for one anchor's code."""

    def __init__(self, anchor: Anchor, fingerprint: Fingerprint, tree: WorkingTree) -> None:
        self._anchor = anchor
        self._fingerprint = fingerprint
        self._tree = tree

    def find(self, source: Source | None, *, with_diff: bool) -> Finding:
        """Return the anchor's finding. `source` is the anchor's file, if it still exists."""
        anchor = target = self._anchor
        if source is None and (renamed := self._tree.renamed_to(anchor.path)):
            source = next(self._sources([renamed]), None)
        match = compare(anchor, self._fingerprint, source) if source else Match("absent")
        if match.state != "same":
            missing = match.state == "absent" or self._only_declared(source)
            if missing and (copy := self._find_moved(source)):
                return Finding("", "moved", str(copy))
            if source and anchor.lines:
                match = self._track_lines(anchor.lines, source, match)
            elif match.state == "absent" and (edited := self._find_moved_and_edited(source)):
                target, source, match = edited
        if source is None:
            return Finding("", "gone", note=f"there is no file {anchor.path}")
        if match.state == "absent":
            note = match.note or f"it is no longer in {source.path}, and was found nowhere else"
            return Finding("", "gone", note=note)
        found = self._anchor_at(source, match.lines)._replace(symbol=target.symbol)
        now = None if found == anchor else str(found)
        if match.state == "same":
            return Finding("", "fresh" if found.path == anchor.path else "moved", now, match.note)
        diff = self._diff(source, match) if with_diff else ""
        return Finding("", "changed", now, match.note, diff)

    def _anchor_at(self, source: Source, lines: Ranges) -> Anchor:
        anchor = self._anchor._replace(path=source.path)
        return anchor._replace(lines=lines[0]) if anchor.lines and lines else anchor

    @cached_property
    def _last_match(self) -> tuple[str, Source, Ranges] | None:
        """Return the last commit that has the fingerprinted code, with its file and lines then."""
        for commit, source in self._tree.versions(self._anchor.path):
            match = compare(self._anchor, self._fingerprint, source)
            if match.state == "same":
                lines = match.lines
                if self._anchor.symbol and not lines:
                    found = reader_for(self._fingerprint, source).find(self._anchor.name)
                    lines = tuple(each.lines for each in found)
                return commit, source, lines or (source.content.whole,)
        return None

    def _only_declared(self, source: Source | None) -> bool:
        if source is None or source.no_text_reason or not self._anchor.symbol:
            return False
        return any(each.declaration for each in source.reader.find(self._anchor.name))

    def _find_moved(self, own: Source | None) -> Anchor | None:
        """Return where the same code is now. A copy that was already there is not a move."""
        anchor, fingerprint = self._anchor, self._fingerprint
        for source in chain([own] if own else [], self._sources(self._candidate_files())):
            places = list(self._copies_in(source))
            if self._last_match and self._last_match[0]:
                places = [place for place in places if self._is_new(place)]
            elif source is own:
                places = places if len(places) >= fingerprint.copies else []
            elif fingerprint.pieces and fingerprint.length < _MIN_UNIQUE_LENGTH:
                places = [place for place in places if _short_name(place) == _short_name(anchor)]
            if anchor.lines and fingerprint.length < _MIN_UNIQUE_LENGTH:
                return None
            if places:
                return min(places, key=lambda place: _short_name(place) != _short_name(anchor))
        return None

    def _copies_in(self, source: Source) -> Iterator[Anchor]:
        anchor, fingerprint = self._anchor, self._fingerprint
        reader = None if source.no_text_reason else reader_for(fingerprint, source)
        if reader and anchor.name and reader is not source.text_reader:
            for symbol in find_copies(fingerprint, source, reader, anchor.name[-1]):
                yield anchor.renamed(source.path, symbol[0].name)
        elif (match := compare(anchor, fingerprint._replace(copies=1), source)).state == "same":
            yield self._anchor_at(source, match.lines)

    def _is_new(self, place: Anchor) -> bool:
        """Return whether `place` did not exist yet when the code was last at its anchor."""
        before = self._last_match and self._tree.source_at(self._last_match[0], place.path)
        if not before:
            return True
        if place.symbol and not before.no_text_reason:
            return all(each.declaration for each in before.reader.find(place.name))
        return not any(self._copies_in(before))

    def _find_moved_and_edited(self, own: Source | None) -> tuple[Anchor, Source, Match] | None:
        """Return the only new definition of the symbol among the files changed with its own.

        It has similar code, and the same name, though that may have been made private or public.
        """
        anchor = self._anchor
        if not (anchor.name and self._last_match and self._last_match[0]):
            return None
        paths = nearest_files(anchor.path, self._tree.changed_with(anchor.path))
        stem = anchor.name[-1].strip("_#")[1:]
        candidates = islice(self._tree.files_containing([stem], paths), _MAX_CANDIDATES)
        old = _words(*self._last_match[1:], anchor)
        found = [
            (place, source, match)
            for source in self._sources(chain([own.path] if own else [], candidates))
            for place in self._spellings_in(source)
            if (match := compare(place, self._fingerprint, source)).lines and self._is_new(place)
            if SequenceMatcher(None, old, _words(source, match.lines, anchor)).ratio() >= _MIN_ALIKE
        ]
        found = [each for each in found if each[0].symbol == anchor.symbol] or found
        return found[0] if len(found) == 1 else None

    def _spellings_in(self, source: Source) -> set[Anchor]:
        """Return the anchor in this file, under its own name and each private or public form."""
        anchor, size = self._anchor, len(self._anchor.name)
        symbols = () if source.no_text_reason else reader_for(self._fingerprint, source).symbols()
        names = {anchor.name, *(symbol[0].name[-size:] for symbol in symbols)}
        plain = {name: [part.strip("_#").lower() for part in name] for name in names}
        return {anchor.renamed(source.path, n) for n in names if plain[n] == plain[anchor.name]}

    def _track_lines(self, lines: Lines, source: Source, match: Match) -> Match:
        """Classify lines that no longer match: changed, unless git shows that they were deleted."""
        if self._last_match and not source.no_text_reason:
            _, before, (old_lines, *_) = self._last_match
            if now := map_lines(old_lines, before, source):  # They may only have been reformatted.
                there = compare(self._anchor._replace(lines=now), self._fingerprint, source)
                if there.state == "same":
                    return there
            return match._replace(state="different" if now else "absent", lines=(now or old_lines,))
        return match._replace(state="different", lines=match.lines or (lines,))

    def _candidate_files(self) -> Iterator[str]:
        """Yield files changed with the anchor's, files that name its symbol, and nearby files."""
        tree, anchor = self._tree, self._anchor
        yield from nearest_files(anchor.path, tree.changed_with(anchor.path))[:_MAX_CANDIDATES]
        related = nearest_files(anchor.path, tree.files)
        if anchor.symbol:
            yield from islice(tree.files_containing(anchor.name[-2:], related), _MAX_CANDIDATES)
        yield from related[:_MAX_NEARBY_FILES]

    def _sources(self, paths: Iterable[str]) -> Iterator[Source]:
        seen = set()
        for path in paths:
            try:
                source = None if path in seen else self._tree.source(path)
            except InputError:
                continue
            seen.add(path)
            if source:
                self._tree.require_time(len(source.text))
                yield source

    def _diff(self, source: Source, match: Match) -> str:
        if not self._last_match or source.no_text_reason or self._last_match[1].no_text_reason:
            return ""
        return short_diff(*self._last_match[1:], source, match.lines)


def _words(source: Source, ranges: Ranges, anchor: Anchor) -> list[str]:
    """Return the words of some code, without those that any definition of that name has."""
    code = " ".join(x for first, last in ranges for x in source.content.code[first - 1 : last])
    common = _WORD.findall(f"{anchor.symbol} {_COMMON}".lower())
    return [x for x in _WORD.findall(code.lower()) if x not in common][:_MAX_COMPARED_WORDS]


def _short_name(anchor: Anchor) -> str:
    return anchor.name[-1] if anchor.name else os.path.basename(anchor.path)
