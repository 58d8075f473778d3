"""Ordering fixes by the chance that their mistake is made again, or is still in the code."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from hardwon_plugins.leads.sources.commit_choice import Candidate
from hardwon_plugins.leads.sources.patches import PatchedFile
from hardwon_plugins.leads.sources.present_code import PresentCode, distinctive
from hardwon_plugins.leads.sources.recurring import group_by_keys

_MAX_LINES = 200
_MAX_UNDECLARED_LINES = 40  # Of a commit that does not call itself a fix.
_TWIN_FILES = range(1, 10)  # A removed line that still stands in more files is an idiom.
_ALIKE = 0.3
_MIN_SHARED = 3
_MAX_POSTINGS = 12  # A mark that more fixes have ties none of them together.
_NAME = re.compile(r"[A-Za-z_]\w{2,}")
# Chosen on real pairs of fixes; `make bench TOPICS=lead_order` measures the order that they give.
_WEIGHTS = {
    "made_twice": 2,
    "small": 2,
    "says_so": 1,
    "surviving": 1,
    "not_ci": 1,
    "twin": 0.3,
    "explained": 0.2,
    "recent": 0.01,
}


class Fix(NamedTuple):
    """A commit, and the lines of code that it added to and removed from source files."""

    candidate: Candidate
    added: list[str]
    removed: list[str]
    surviving: float

    @property
    def marks(self) -> set[str]:
        """The names that it brought in or took out, each with its sign, and its subject's words."""
        new, old = (Counter(_NAME.findall("\n".join(x))) for x in (self.added, self.removed))
        subject = self.candidate.commit.title.lower().split(": ", 1)[-1]
        signed = {f"+{name}" for name in new - old} | {f"-{name}" for name in old - new}
        return signed | set(_NAME.findall(subject))


class Mistake(NamedTuple):
    """The fixes of one mistake, newest first, and from 0 to 1 how likely it is to be repeated."""

    fixes: Sequence[Candidate]
    score: float


def as_fix(candidate: Candidate, files: Sequence[PatchedFile], today: PresentCode) -> Fix | None:
    """Return the commit as a fix, or None if its patch shows that it is something else."""
    source = [file for file in files if file.role == "source"]
    added, removed = ([line for file in source for line in file.code(sign)] for sign in "+-")
    size = len(added) + len(removed)
    limit = _MAX_LINES if candidate.says_so else _MAX_UNDECLARED_LINES
    if not candidate.is_revert and (size > limit or not size):
        return None
    if not candidate.says_so and all(file.is_new for file in source):
        return None
    return Fix(candidate, added, removed, today.surviving(source, candidate.paths))


def by_chance_of_repeat(fixes: Sequence[Fix], today: PresentCode) -> list[Mistake]:
    """Group the fixes, which come newest first, by mistake. Return the likeliest repeat first."""
    gone = [set(distinctive(fix.removed)) - set(fix.added) for fix in fixes]
    paths = {path for fix in fixes for path in fix.candidate.paths.values()}
    files_with = today.files_with(set().union(*gone), like=paths)

    def score(at: int, made_twice: bool) -> float:
        fix, candidate = fixes[at], fixes[at].candidate
        signals = {
            "made_twice": made_twice,
            "small": max(1 - math.log(1 + len(fix.added) + len(fix.removed), _MAX_LINES), 0),
            "says_so": candidate.says_so,
            "surviving": fix.surviving,
            "not_ci": not candidate.is_about_ci,
            "twin": any(files_with[line] in _TWIN_FILES for line in gone[at]),
            "explained": candidate.is_explained,
            "recent": 1 - at / len(fixes),
        }
        return sum(_WEIGHTS[name] * signals[name] for name in signals) / sum(_WEIGHTS.values())

    mistakes = []
    for group in _groups([fix.marks for fix in fixes]):
        best = max(score(at, made_twice=len(group) > 1) for at in group)
        mistakes.append(Mistake([fixes[at].candidate for at in group], best))
    return sorted(mistakes, key=lambda each: -each.score)


def _groups(marks: Sequence[set[str]]) -> list[list[int]]:
    """Return the positions of like fixes. Each joins the first one that shares its rare marks."""
    fixes_with = Counter(mark for each in marks for mark in each)
    weight = {mark: math.log(1 + len(marks) / count) ** 2 for mark, count in fixes_with.items()}
    length = [math.sqrt(sum(map(weight.__getitem__, each))) for each in marks]

    def alike(one: int, other: int, _rare: int) -> bool:
        shared = marks[one] & marks[other]
        in_code = any(mark[0] in "+-" for mark in shared)
        cosine = sum(map(weight.__getitem__, shared)) / (length[one] * length[other])
        return in_code and len(shared) >= _MIN_SHARED and cosine >= _ALIKE

    rare = [[mark for mark in each if fixes_with[mark] <= _MAX_POSTINGS] for each in marks]
    return group_by_keys(rare, alike)
