"""Deciding from its message and its paths whether a commit may be a fix."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from hardwon import Record
from hardwon_plugins.history.messages import (
    REAPPLY,
    SQUASHED_SUBJECT,
    CommitIndex,
    is_chore,
    is_fix,
    message_text,
    with_current_names,
)
from hardwon_plugins.leads.sources.cues import REASON
from hardwon_plugins.leads.sources.patches import role_of

_MAX_SOURCE_FILES = 8
_MIN_REASON_WORDS = 4

_COSMETIC = re.compile(
    r"(?i)\b(?:whitespace|indentation|typing|type[ -](?:hint|annotation|check)\w*|annotations?"
    r"|unused|comments?|(?:fix(?:e[sd])?|silence) (?:\w+ )?warnings?(?= in|$| \())\b"
)
# Many projects do not call a fix a fix, so a commit is left out only if it says that it is none.
_OTHER_WORK = re.compile(
    r"(?i)(?!.*\b(?:fix|missing|avoid|prevent|add\w* .*\bcheck))"
    r"(?:revert \")?(?:(?:\[[^\]]{1,40}\]:? *|[\w./(), -]{1,40}!?: +){0,3}"
    r"(?:perf|version|add(?:s|ed)?|new|implement|introduce|support|refactor|rename|move|simplify"
    r"|split|extract|clean ?-?up|tidy|deprecate|optimi[sz]e|speed up|update|sync(?:ed)?)\b"
    r"|(?:ci|build|types?|dx)(?:\([^)]*\))?:)"
)
_CULPRIT = re.compile(
    r"(?im)(?:^fixes|\b(?:regress\w+|introduced|caused|broken?|fallout|follow-?up|since))\b.{0,100}"
)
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
        paths: Maps each of its source files that still exists to today's name.
        age: How many commits have come since.
    """

    commit: Record
    culprits: Sequence[Record]
    paths: dict[str, str]
    age: int

    @property
    def is_revert(self) -> bool:
        return self.commit.type == "revert"

    @property
    def says_so(self) -> bool:
        """Whether its message calls it a fix or a revert."""
        return self.is_revert or is_fix(self.commit)

    @property
    def prose(self) -> str:
        """Its message's body, without trailers and lists of subjects."""
        return _NOT_PROSE.sub("", SQUASHED_SUBJECT.sub("", self.commit.body))

    @property
    def is_explained(self) -> bool:
        return bool(self.culprits or REASON.search(self.prose))

    @property
    def is_about_ci(self) -> bool:
        return all(map(_CI_FILE.match, self.paths))


def find_candidates(commits: Sequence[Record], present: Collection[str]) -> list[Candidate]:
    """Return the possible fixes whose files exist, newest first. `commits` are oldest first."""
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
        else:
            blamed[commit.id] = earlier.cited_in("\n".join(_CULPRIT.findall(text)))
        earlier.add(commit)

    found = []
    for age, (commit, names) in enumerate(with_current_names(commits)):
        if commit.id in blamed and not _is_other_work(commit):
            paths = {old: new for old, new in names.items() if role_of(old) == "source"}
            kept = {old: new for old, new in paths.items() if new in present}
            fix = Candidate(commit, blamed[commit.id][:2], kept, age)
            is_bare_revert = fix.is_revert and len(fix.prose.split()) < _MIN_REASON_WORDS
            fits = kept and len(paths) <= _MAX_SOURCE_FILES and not is_bare_revert
            if fits and (fix.says_so or not fix.is_about_ci):
                found.append(fix)
    return found


def _is_other_work(commit: Record) -> bool:
    words = re.sub(r"`[^`]*`", "code", commit.title)  # A name says nothing of the kind of work.
    return is_chore(commit) or bool(_COSMETIC.search(words) or _OTHER_WORK.match(commit.title))
