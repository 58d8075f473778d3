"""Paths that a lesson may be about, for one that names none."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from functools import cached_property

from hardwon import Record
from hardwon.plugin import Workspace, areas_of

MOST = 5

_MAX_TEXT = 20_000
_MAX_NAMES = 8
_COMMON = 50  # A word that names more places than this points at none of them.
_FOLDER_SHARE = 0.4
_NO_MEANING = frozenset(
    "the and for not with from that this was are has all any one new old use get set "  # noqa: SIM905
    "src lib app pkg main index init util common core base test file".split()
)


class Suggestions:
    """Finds files and folders by the words of their names, and by the identifiers in them."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    @cached_property
    def _files(self) -> set[str]:
        found = (
            f for f in self._workspace.files() if not f.startswith((".hardwon/", ".codedecay/"))
        )
        return {file for file in found if file.isprintable() and areas_of(file) != ["docs"]}

    @cached_property
    def _named(self) -> dict[str, set[str]]:
        """The files, and the folders as `folder/*`, that have each word in their own name."""
        places = {file: file.rpartition("/")[2].rsplit(".", 1)[0] for file in self._files}
        for folder in {file.rpartition("/")[0] for file in self._files}:
            while folder and f"{folder}/*" not in places:
                places[f"{folder}/*"] = folder.rpartition("/")[2]
                folder = folder.rpartition("/")[0]
        named = defaultdict(set)
        for place, name in places.items():
            for word in _words(name):
                named[word].add(place)
        return named

    def of(self, record: Record, *, by_content: bool = False) -> list[str]:
        """The likeliest patterns first. `by_content` costs one search of the whole repository."""
        text = "\n".join([record.title, record.body, *record.checks, *record.routes])[:_MAX_TEXT]
        scores = self._by_name(Counter(_words(text) + _words(record.title) + list(record.areas)))
        for file in self._holding(text) if by_content else ():
            scores[file] += math.log(2 + len(self._files))
        scores.pop(record.origin.source or "", None)
        for place in scores:
            scores[place] *= 0.4 if areas_of(place) == ["test"] else 1
        best = sorted(scores, key=lambda place: (-scores[place], len(place), place))[:MOST]
        return [_pattern(place) for place in best if scores[place] >= scores[best[0]] / 3]

    def _by_name(self, said: Counter[str]) -> defaultdict[str, float]:
        weights = {
            word: math.log(1 + len(self._files) / len(places)) * (1 + math.log(times))
            for word, times in said.items()
            if 0 < len(places := self._named.get(word, ())) <= _COMMON
        }
        scores: defaultdict[str, float] = defaultdict(float)
        for place in {place for word in weights for place in self._named[word]}:
            folders, _, name = place.removesuffix("/*").rpartition("/")
            own = sorted(set(_words(name.rsplit(".", 1)[0]))) or [""]
            found = [weights[word] for word in own if word in weights]
            # A name that is said in full is worth more than one that shares a word by chance.
            scores[place] = sum(found) * len(found) / len(own)
            scores[place] += _FOLDER_SHARE * sum(
                weights.get(w, 0) for w in sorted({*_words(folders)})
            )
        return scores

    def _holding(self, text: str) -> list[str]:
        """The files that use the text's identifiers, unless too many do."""
        words = dict.fromkeys(re.findall(r"\w+", text))
        names = [word for word in words if re.search("[a-z][A-Z]|[^_]_[^_]", word)][:_MAX_NAMES]
        if not (names and self._workspace.git_dir):
            return []
        asked = [part for name in names for part in ("-e", name)]
        found = self._workspace.git("grep", "-IFwlz", *asked, check=False).split("\0")
        files = [file for file in found if file in self._files]
        return files if len(files) <= 2 * MOST else []


def _words(text: str) -> list[str]:
    found = re.findall(r"[^\W\d_]{3,}", re.sub("(?<=[a-z])(?=[A-Z])", " ", text).lower())
    stems = (word if word.endswith("ss") else word.removesuffix("s") for word in found)
    return [stem for word, stem in zip(found, stems, strict=True) if not {word, stem} & _NO_MEANING]


def _pattern(place: str) -> str:
    """A file at the root needs a slash, or its name would match anywhere."""
    return place if "/" in place else f"/{place}"
