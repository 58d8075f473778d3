"""Suggesting file patterns for a lesson that has none."""

import math
import re
from collections import Counter, defaultdict
from functools import cached_property

from hardwon import Record
from hardwon.plugin import Workspace, areas_of

_MAX_SUGGESTIONS = 5

_MAX_TEXT = 20_000
_MAX_NAMES = 8
_MAX_PATHS_PER_WORD = 50  # A word in more names than this is too common to be a clue.
_FOLDER_WEIGHT = 0.4
_STOP_WORDS = frozenset(
    "the and for not with from that this was are has all any one new old use get set "  # noqa: SIM905
    "src lib app pkg main index init util common core base test file".split()
)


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
    def _paths_by_word(self) -> dict[str, set[str]]:
        """Map each word to the files, and folders as `folder/*`, that have it in their name."""
        paths = {file: file.rpartition("/")[2].rsplit(".", 1)[0] for file in self._files}
        for folder in {file.rpartition("/")[0] for file in self._files}:
            while folder and f"{folder}/*" not in paths:
                paths[f"{folder}/*"] = folder.rpartition("/")[2]
                folder = folder.rpartition("/")[0]
        named = defaultdict(set)
        for path, name in paths.items():
            for word in _words(name):
                named[word].add(path)
        return named

    def suggest(self, record: Record, *, by_content: bool = False) -> list[str]:
        """Return the likeliest patterns first. `by_content` also searches the files' contents."""
        text = "\n".join([record.title, record.body, *record.checks, *record.routes])[:_MAX_TEXT]
        word_counts = Counter(_words(text) + _words(record.title) + list(record.areas))
        scores = self._score_names(word_counts)
        for file in self._files_with_identifiers(text) if by_content else ():
            scores[file] += math.log(2 + len(self._files))
        scores.pop(record.origin.source or "", None)
        for path in scores:
            scores[path] *= 0.4 if areas_of(path) == ["test"] else 1
        best = sorted(scores, key=lambda path: (-scores[path], len(path), path))[:_MAX_SUGGESTIONS]
        return [_pattern(path) for path in best if scores[path] >= scores[best[0]] / 3]

    def _score_names(self, word_counts: Counter[str]) -> defaultdict[str, float]:
        weights = {
            word: math.log(1 + len(self._files) / len(paths)) * (1 + math.log(times))
            for word, times in word_counts.items()
            if 0 < len(paths := self._paths_by_word.get(word, ())) <= _MAX_PATHS_PER_WORD
        }
        scores: defaultdict[str, float] = defaultdict(float)
        for path in {path for word in weights for path in self._paths_by_word[word]}:
            folders, _, name = path.removesuffix("/*").rpartition("/")
            own = sorted(set(_words(name.rsplit(".", 1)[0]))) or [""]
            found = [weights[word] for word in own if word in weights]
            # A name whose words all occur in the text scores more than one that shares a few.
            scores[path] = sum(found) * len(found) / len(own)
            folder_score = sum(weights.get(word, 0) for word in sorted({*_words(folders)}))
            scores[path] += _FOLDER_WEIGHT * folder_score
        return scores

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
    stems = (word if word.endswith("ss") else word.removesuffix("s") for word in found)
    return [stem for word, stem in zip(found, stems, strict=True) if not {word, stem} & _STOP_WORDS]


def _pattern(path: str) -> str:
    """Return the pattern for a path. A root file needs a slash, or it would match anywhere."""
    return path if "/" in path else f"/{path}"
