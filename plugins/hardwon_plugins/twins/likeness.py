"""Finding the lines that are most like an edit's old code, from the output of one search."""

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from hardwon_plugins.twins.code import is_name, tokens_of
from hardwon_plugins.twins.edits import REACH, Edit, fading
from hardwon_plugins.twins.tree import Tree, suffixes_like

_COMMON = 300  # A phrase on many more lines than this says next to nothing.
_FAULT = 2.0  # How much more a phrase counts if the fix took it away, or mended that call.
_OWN_LINE = 2.0  # How much more it counts on the line itself.
_LINES_TRIED = 150
_FILE_SPAN = 1 << 24  # A place is one number: its file's times this, plus its line's.


class Like(NamedTuple):
    """A line that resembles the old code of an edit.

    Attributes:
        score: How much rare code it shares, on the line and around it.
        shared: What each of the shared phrases is worth.
        share: The part of the old code and its surroundings that it has, from 0 to 1.
    """

    score: float
    path: str
    line: int
    edit: Edit
    shared: dict[str, float]
    share: float


class Phrases:
    """Where the phrases of some edits stand in a tree."""

    def __init__(self, tree: Tree, edits: Sequence[Edit]) -> None:
        self._names = names = {name for edit in edits for name in _telling_names(edit)}
        faults = {phrase for edit in edits for phrase in edit.fault if phrase.count(" ") == 2}
        self._nameless = {phrase for phrase in faults if names.isdisjoint(phrase.split())}
        self._files: dict[str, int] = {}
        self._texts: dict[int, str] = {}
        self._places: dict[str, list[int]] = {name: [] for name in names}
        suffixes = {suffix for edit in edits for suffix in suffixes_like(edit.path)}
        for path, number, text in tree.lines_with(names | self._nameless, suffixes):
            place = self._files.setdefault(path, len(self._files)) * _FILE_SPAN + number
            tokens = tokens_of(text)
            self._texts[place] = f" {' '.join(tokens)} "
            for name in names.intersection(tokens):
                self._places[name].append(place)

    def places(self, phrase: str) -> list[int] | None:
        """Return the places of a phrase, or None if it was too common to search for."""
        if phrase not in self._places:
            named = [self._places[token] for token in phrase.split() if token in self._names]
            if not named and phrase not in self._nameless:
                return None
            among, spaced = min(named, key=len) if named else self._texts, f" {phrase} "
            self._places[phrase] = [place for place in among if spaced in self._texts[place]]
        return self._places[phrase]

    def weight(self, phrase: str) -> float:
        """Return how rare a phrase is. Longer phrases overlap, so they count half."""
        if (places := self.places(phrase)) is None:
            return 0
        return math.log(1 + _COMMON / (len(places) + 2)) / (2 if " " in phrase else 1)

    def most_like(self, edit: Edit, ignored: Collection[int]) -> Iterator[Like]:
        """Yield the best lines. `ignored` holds lines of the fixed file that count for nothing."""
        weights = {
            phrase: weight * (_FAULT if phrase in edit.fault or edit.call in phrase.split() else 1)
            for phrase in sorted(edit.nearness)
            if (weight := self.weight(phrase))
        }
        own = {self._files.get(edit.path, -1) * _FILE_SPAN + number for number in ignored}
        held: dict[int, list[str]] = defaultdict(list)
        alone: dict[int, float] = defaultdict(float)
        for phrase, weight in weights.items():
            for place in self.places(phrase) or ():
                if place not in own:
                    held[place].append(phrase)
                    alone[place] += weight * edit.nearness[phrase]
        total = sum(weight * edit.nearness[phrase] for phrase, weight in weights.items())
        paths, span = list(self._files), min(len(edit.focus), 4) - 1
        for centre in heapq.nlargest(_LINES_TRIED, alone, key=alone.__getitem__):
            shared: dict[str, float] = {}
            for distance in range(2 * REACH):
                near = fading(0.7 * max(distance - span, 0))
                for phrase in (*held.get(centre - distance, ()), *held.get(centre + distance, ())):
                    shared.setdefault(phrase, weights[phrase] * min(near, edit.nearness[phrase]))
            worth, (file, line) = sum(shared.values()), divmod(centre, _FILE_SPAN)
            score = (worth + _OWN_LINE * alone[centre]) / math.sqrt(total)
            yield Like(score, paths[file], line, edit, shared, worth / total)


def _telling_names(edit: Edit) -> set[str]:
    """Return the names to search for. One that fills the fixed file would fill the tree too."""
    most = max(20, len(edit.before.lines) / 40)
    near = edit.before.names(*edit.above, *edit.below) | edit.before.phrases(edit.focus)
    names = (name for name in near & edit.nearness.keys() if edit.before.counts[name] <= most)
    return set(filter(is_name, [*names, edit.call, *edit.fault, *edit.cure]))
