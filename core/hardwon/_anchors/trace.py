"""Following fingerprinted code from its anchor to wherever it is now."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, islice

from hardwon._anchors.anchor import Anchor, Lines
from hardwon._anchors.compare import Match, compare, reader_for
from hardwon._anchors.content import kind_of
from hardwon._anchors.difference import difference, shifted
from hardwon._anchors.findings import Finding
from hardwon._anchors.fingerprint import Fingerprint, twins
from hardwon._anchors.languages import LANGUAGES
from hardwon._anchors.source import Source
from hardwon._anchors.working_tree import WorkingTree
from hardwon._base.errors import InputError
from hardwon._model.matching import ancestors
from hardwon._model.results import Freshness

# How many files are read for each reason to suspect them.
_SUSPECTS = 100
_NEIGHBOURS = 30
# Code shorter than this is too common for a copy under another name to prove anything.
_DISTINCTIVE = 40


def nearest(path: str, files: Iterable[str]) -> list[str]:
    """The other files that code from `path` could live in, the closest first."""

    def family(file: str) -> str:
        kind = kind_of(file)
        return LANGUAGES[kind].family if kind in LANGUAGES else kind

    def distance(file: str) -> tuple[bool, int, str]:
        shared = len(folders.intersection(ancestors(file)))
        return os.path.basename(file) != os.path.basename(path), -shared, file

    wanted, folders = family(path), set(ancestors(path))
    return sorted((file for file in files if family(file) == wanted and file != path), key=distance)


class Trace:
    """The search for one anchor's code."""

    def __init__(self, anchor: Anchor, fingerprint: Fingerprint, tree: WorkingTree) -> None:
        self._anchor = anchor
        self._fingerprint = fingerprint
        self._tree = tree

    def follow(self, source: Source | None, *, explain: bool) -> Finding:
        """The finding, given the anchor's own file if it still exists."""
        anchor = self._anchor
        if source is None:
            root = str(self._tree.workspace.root)
            renamed = self._tree.history([anchor.path]).follow(anchor.path, root)
            source = next(self._sources([renamed] if renamed else []), None)
        match = compare(anchor, self._fingerprint, source) if source else Match("absent")
        if source and match.state == "same":
            return self._intact(source, match)
        if (match.state == "absent" or self._only_declared(source)) and (
            copy := self._copy(source)
        ):
            return Finding("", "moved", str(copy))
        if source and anchor.lines:
            match = self._range(anchor.lines, source, match)
        elif match.state == "absent" and (successor := self._successor()):
            source, match = successor
        if source and match.state == "same":
            return self._intact(source, match)
        if source is None:
            return Finding("", "gone", note=f"there is no file {anchor.path}")
        if match.state == "absent":
            note = match.note or f"it is no longer in {source.path}, and was found nowhere else"
            return Finding("", "gone", note=note)
        now = self._at(source, match.lines)
        diff = self._diff(source, match) if explain else ""
        return Finding("", "changed", None if now == anchor else str(now), match.note, diff)

    def _intact(self, source: Source, match: Match) -> Finding:
        now = self._at(source, match.lines)
        freshness: Freshness = "fresh" if now.path == self._anchor.path else "moved"
        return Finding("", freshness, None if now == self._anchor else str(now), match.note)

    def _at(self, source: Source, lines: tuple[Lines, ...]) -> Anchor:
        anchor = self._anchor
        return Anchor(
            source.path, anchor.symbol, lines[0] if anchor.lines and lines else anchor.lines
        )

    @cached_property
    def _earlier(self) -> tuple[str, Source, tuple[Lines, ...]] | None:
        """The last commit at which the code was as fingerprinted, with its file and lines then."""
        for commit, source in self._tree.versions(self._anchor.path):
            match = compare(self._anchor, self._fingerprint, source)
            if match.state == "same":
                found = reader_for(self._fingerprint, source).find if self._anchor.symbol else None
                lines = [d.lines for d in found(self._anchor.name)] if found else []
                return commit, source, match.lines or tuple(lines) or (source.content.whole,)
        return None

    def _only_declared(self, source: Source | None) -> bool:
        if source is None or source.opaque or not self._anchor.symbol:
            return False
        return any(each.declaration for each in source.reader.find(self._anchor.name))

    def _copy(self, own: Source | None) -> Anchor | None:
        """Where the same code is now. A copy that stood there all along is not a move."""
        anchor, fingerprint = self._anchor, self._fingerprint
        for source in chain([own] if own else [], self._sources(self._suspects())):
            places = list(self._copies(source))
            if self._earlier and self._earlier[0]:
                places = [place for place in places if self._is_new(place)]
            elif source is own:
                places = places if len(places) >= fingerprint.copies else []
            elif fingerprint.pieces and fingerprint.length < _DISTINCTIVE:
                places = [place for place in places if _called(place) == _called(anchor)]
            if anchor.lines and fingerprint.length < _DISTINCTIVE:
                return None
            if places:
                return min(places, key=lambda place: _called(place) != _called(anchor))
        return None

    def _copies(self, source: Source) -> Iterator[Anchor]:
        anchor, fingerprint = self._anchor, self._fingerprint
        reader = None if source.opaque else reader_for(fingerprint, source)
        if reader and anchor.name and reader is not source.plain:
            for symbol in twins(fingerprint, source, reader, anchor.name[-1]):
                yield anchor.renamed(source.path, symbol[0].name)
        elif (match := compare(anchor, fingerprint._replace(copies=1), source)).state == "same":
            yield self._at(source, match.lines)

    def _is_new(self, place: Anchor) -> bool:
        """Whether a place was empty when the code was last seen at its anchor."""
        then = self._earlier and self._tree.source_at(self._earlier[0], place.path)
        if not then:
            return True
        if place.symbol and not then.opaque:
            found = then.reader.find(place.name)
            return all(each.declaration for each in found)
        return not any(self._copies(then))

    def _successor(self) -> tuple[Source, Match] | None:
        """The one new definition of the symbol's name, in a file that changed along with it."""
        anchor = self._anchor
        if not (anchor.symbol and self._earlier and self._earlier[0]):
            return None
        paths = nearest(anchor.path, self._tree.changed_with(anchor.path))
        found = [
            (source, match)
            for source in self._sources(
                islice(self._tree.mentioning(anchor.name[-1:], paths), _SUSPECTS)
            )
            if (match := compare(anchor, self._fingerprint, source)).lines
            and self._is_new(anchor._replace(path=source.path))
        ]
        return found[0] if len(found) == 1 else None

    def _range(self, lines: Lines, source: Source, match: Match) -> Match:
        """Lines that are not as they were have changed, unless git shows that they were deleted."""
        if self._earlier and not source.opaque:
            _, then, (was, *_) = self._earlier
            if now := shifted(was, then, source):  # A formatter may have respelled them, too.
                there = compare(self._anchor._replace(lines=now), self._fingerprint, source)
                if there.state == "same":
                    return there
            return match._replace(state="different" if now else "absent", lines=(now or was,))
        return match._replace(state="different", lines=match.lines or (lines,))

    def _suspects(self) -> Iterator[str]:
        """Files that changed along with the anchor's, that name its symbol, or that lie near."""
        tree, anchor = self._tree, self._anchor
        yield from nearest(anchor.path, tree.changed_with(anchor.path))[:_SUSPECTS]
        related = nearest(anchor.path, tree.files)
        if anchor.symbol:
            yield from islice(tree.mentioning(anchor.name[-2:], related), _SUSPECTS)
        yield from related[:_NEIGHBOURS]

    def _sources(self, paths: Iterable[str]) -> Iterator[Source]:
        seen = set()
        for path in paths:
            try:
                source = None if path in seen else self._tree.source(path)
            except InputError:
                continue
            seen.add(path)
            if source:
                self._tree.afford(len(source.text))
                yield source

    def _diff(self, source: Source, match: Match) -> str:
        if not self._earlier or source.opaque or self._earlier[1].opaque:
            return ""
        return difference(*self._earlier[1:], source, match.lines)


def _called(anchor: Anchor) -> str:
    return anchor.name[-1] if anchor.name else os.path.basename(anchor.path)
