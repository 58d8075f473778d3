"""Suggesting file patterns for a lesson that has none."""

import math
import re
from collections import Counter, defaultdict
from functools import cached_property
from posixpath import basename, dirname, splitext

from hardwon import Record
from hardwon.kernel import ancestors
from hardwon.plugin import Workspace, areas_of, is_test

_MAX_SUGGESTIONS = 5
_MAX_TEXT = 20_000
_MAX_NAMES = 8
_TEST_WEIGHT = 0.4


class PathSuggester:
    """Finds files and folders by the words of their names, and by the identifiers in them."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    @cached_property
    def _files(self) -> set[str]:
        stores = (".hardwon/", ".codedecay/")
        found = (file for file in self._workspace.files() if not file.startswith(stores))
        return {file for file in found if file.isprintable() and areas_of(file) != ["docs"]}

    @cached_property
    def _names(self) -> dict[str, set[str]]:
        """Map each file, and each folder as `folder/*`, to the words of its own name."""
        folders = {folder for file in self._files for folder in ancestors(dirname(file)) if folder}
        names = {file: splitext(basename(file))[0] for file in self._files}
        names |= {f"{folder}/*": basename(folder) for folder in folders}
        return {path: set(_words(name)) - {"test"} for path, name in names.items()}

    @cached_property
    def _paths_by_word(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path, words in self._names.items():
            for word in words:
                paths[word].append(path)
        return paths

    def suggest(self, record: Record, *, by_content: bool = False) -> list[str]:
        """Return the likeliest patterns first. `by_content` also searches the files' contents."""
        text = "\n".join([record.title, record.body, *record.checks, *record.routes])[:_MAX_TEXT]
        scores = self._score_names(Counter([*_words(text), *_words(record.title), *record.areas]))
        for file in self._files_with_identifiers(text) if by_content else ():
            scores[file] = scores.get(file, 0) + math.log(2 + len(self._files))
        scores.pop(record.origin.source or "", None)
        for path in filter(is_test, scores):
            scores[path] *= _TEST_WEIGHT
        best = sorted(scores, key=lambda path: (-scores[path], len(path), path))[:_MAX_SUGGESTIONS]
        return [_pattern(path) for path in best if scores[path] >= scores[best[0]] / 3]

    def _score_names(self, word_counts: Counter[str]) -> dict[str, float]:
        found = defaultdict(list)
        for word, times in word_counts.items():
            for path in (paths := self._paths_by_word.get(word, ())):
                rarity = math.log(1 + len(self._files) / len(paths))
                found[path].append(rarity * (1 + math.log(times)))
        # A name whose words all occur in the text scores more than one that shares a few.
        return {path: sum(x) * len(x) / len(self._names[path]) for path, x in found.items()}

    def _files_with_identifiers(self, text: str) -> list[str]:
        """Return the files that use the text's identifiers, or none if too many do."""
        words = dict.fromkeys(re.findall(r"\w+", text))
        names = [word for word in words if re.search("[a-z][A-Z]|[^_]_[^_]", word)][:_MAX_NAMES]
        if not (names and self._workspace.git_dir):
            return []
        patterns = [part for name in names for part in ("-e", name)]
        found = self._workspace.git("grep", "-IFwlz", *patterns, check=False).split("\0")
        files = [file for file in found if file in self._files]
        return files if len(files) <= 2 * _MAX_SUGGESTIONS else []


def _words(text: str) -> list[str]:
    found = re.findall(r"[^\W\d_]{3,}", re.sub("(?<=[a-z])(?=[A-Z])", " ", text).lower())
    return [word if word.endswith("ss") else word.removesuffix("s") for word in found]


def _pattern(path: str) -> str:
    """Return the pattern for a path. A root file needs a slash, or it would match anywhere."""
    return path if "/" in path else f"/{path}"
