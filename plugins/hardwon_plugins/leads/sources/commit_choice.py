"""Deciding which commits are worth an agent's reading, and in what order."""

import math
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from hardwon import Record
from hardwon_plugins.history.messages import (
    REAPPLY,
    CommitIndex,
    is_chore,
    is_fix,
    message_text,
    with_current_names,
    without_squashed_subjects,
)
from hardwon_plugins.leads.sources.cues import REASON, RULE
from hardwon_plugins.leads.sources.patches import PatchedFile, role_of

# Each class of commit has a band of scores. The strength of its evidence places it in the band.
_EXPLAINED_FIX = 0.8
_REVERT_WITH_REASON = 0.6
_TESTED_FIX = 0.4
_COMMENTED_FIX = 0.2
_BAND = 0.19

_MAX_SOURCE_FILES = 8
_MAX_LINES = 200
_SMALL_FIX_LINES = 60
_MIN_REASON_WORDS = 4
_FULL_PROSE_WORDS = 70
_MANY_ITEMS = 3
_HALF_LIFE_COMMITS = 2000

# Such a fix may be real, but is seldom worth an agent's reading.
_MINOR = re.compile(
    r"(?i)(?:revert \")?(?:perf\b|(?:version|add|added|implement|introduce|refactor)\b"
    r"(?!.*\b(?:fix|missing)))"
    r"|.*\b(?:whitespace|indentation|typing|type[ -](?:hint|annotation|check)\w*|annotations?"
    r"|unused|(?:fix(?:e[sd])?|silence) (?:\w+ )?warnings?(?= in|$| \())\b"
)
_CULPRIT = re.compile(
    r"(?im)(?:^fixes|\b(?:regress\w+|introduced|caused|broken?|fallout|follow-?up|since))\b.{0,100}"
)
# A commit that does several things, or changes only how CI runs, seldom holds one clear lesson.
_MIXED = re.compile(r"(?i)\b(?:fixes|improvements|tidy-?ups?|clean-?ups?|minor|misc|various)\b")
_CI_FILE = re.compile(r"\.[\w-]++/|.*\b(?:appveyor|travis|azure-pipelines|Jenkinsfile)")
# Trailers, links, and a revert's own line.
_NOT_PROSE = re.compile(
    r"(?im)^(?:[\w-]++: \S++$|[\w-]+-by:.*|(?:closes|fixes|refs?|see|bug|resolves|follow-?up to)\b"
    r":? (?:\S*[#/]|[0-9a-f]{7}).*|reverts \S*#\d+)"
    r"|this reverts commit \w++\.?|https?://\S++"
)


class Candidate(NamedTuple):
    """A commit that may be a lead.

    Attributes:
        culprits: The commits that it blames or, for a revert, takes back.
        paths: Maps each of its paths that still exists to today's name.
        prose: Its message's body, without trailers and lists of subjects.
        age: How many commits have come since.
    """

    commit: Record
    culprits: Sequence[Record]
    paths: dict[str, str]
    prose: str
    age: int

    @property
    def is_revert(self) -> bool:
        return self.commit.type == "revert"

    @property
    def is_explained(self) -> bool:
        return bool(self.culprits or REASON.search(self.prose))

    @property
    def promise(self) -> float:
        """A first score, from the message and the paths alone."""
        tested = any(role_of(pattern.lstrip("/")) == "test" for pattern in self.commit.files)
        return (_band(self, tested, commented=True) or 0) + _BAND * _message_strength(self)


def find_candidates(commits: Sequence[Record], present: Collection[str]) -> list[Candidate]:
    """Return the fixes and reverts whose files still exist. `commits` are oldest first."""
    earlier = CommitIndex()
    blamed: dict[str, list[Record]] = {}
    for commit in commits:
        text = message_text(commit)
        if commit.type == "revert":
            undone = earlier.cited_in(" ".join(re.findall(r"(?i)\breverts? .*", text)))
            for each in undone:  # What was taken back no longer holds.
                blamed.pop(each.id, None)
            if not REAPPLY.match(commit.title):
                blamed[commit.id] = undone
        elif is_fix(commit):
            blamed[commit.id] = earlier.cited_in("\n".join(_CULPRIT.findall(text)))
        earlier.add(commit)

    found = []
    for age, (commit, names) in enumerate(with_current_names(commits)):
        if commit.id in blamed and not (is_chore(commit) or _MINOR.match(commit.title)):
            paths = {old: new for old, new in names.items() if role_of(old) == "source"}
            kept = {old: new for old, new in paths.items() if new in present}
            if kept and len(paths) <= _MAX_SOURCE_FILES:
                prose = " ".join(_NOT_PROSE.sub("", without_squashed_subjects(commit)).split())
                found.append(Candidate(commit, blamed[commit.id][:2], kept, prose, age))
    return found


def score(candidate: Candidate, files: Sequence[PatchedFile], surviving: float) -> float | None:
    """Return a commit's score, or None if it is no lead.

    `surviving` is the share of the lines that it added which are still in the code.
    """
    source = [file for file in files if file.role == "source"]
    size = sum(len(file.lines(sign)) for file in source for sign in "+-")
    comments = " ".join(line for file in source for line in file.new_comments)
    # Where messages are bare, the reason is often beside the new test or in the changelog.
    notes = [line for file in files if file.role == "test" for line in file.new_comments]
    notes += [line for file in files if file.role == "changelog" for line in file.lines("+")]
    written = " ".join([comments, *notes])
    tested = any(file.role == "test" and file.lines("+") for file in files)
    band = _band(candidate, tested and size <= _SMALL_FIX_LINES, commented=bool(comments))
    if band is None or (size > _MAX_LINES and not candidate.is_revert):
        return None
    if not surviving and not candidate.is_revert:  # The code has been rewritten since.
        band = min(band, _COMMENTED_FIX) - _COMMENTED_FIX
    strength = (
        0.5 * _message_strength(candidate)
        + 0.2 * surviving
        + 0.08 * min(len(written.split()) / _FULL_PROSE_WORDS * 2, 1)
        + 0.1 * bool(REASON.search(written) or RULE.search(written))
        + 0.02 * tested
        + 0.1 * max(0, 1 - size / _MAX_LINES * 2)
    )
    return band + _BAND * strength


def _band(candidate: Candidate, tested: bool, *, commented: bool) -> float | None:
    if candidate.is_revert:
        return _REVERT_WITH_REASON if len(candidate.prose.split()) >= _MIN_REASON_WORDS else None
    if candidate.is_explained:
        return _EXPLAINED_FIX
    return _TESTED_FIX if tested else _COMMENTED_FIX if commented else None


def _message_strength(candidate: Candidate) -> float:
    """Return from 0 to 1 how much the message has to teach, and how recent it is."""
    prose, commit = candidate.prose, candidate.commit
    mixed = _MIXED.search(commit.title[1:]) or commit.body.count("\n- ") >= _MANY_ITEMS
    weak = mixed or all(map(_CI_FILE.match, candidate.paths))
    return (0.5 if weak else 1) * (
        0.2 * min(len(prose.split()) / _FULL_PROSE_WORDS, 1)
        + 0.1 * min(len(REASON.findall(prose)), 2)
        + 0.1 * min(len(RULE.findall(f"{commit.title} {prose}")), 2)
        + 0.15 * bool(candidate.culprits)
        + 0.25 * math.pow(0.5, candidate.age / _HALF_LIFE_COMMITS)
    )
