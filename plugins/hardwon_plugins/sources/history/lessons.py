"""Find the commits worth keeping as lessons: reverts, and fixes that name their cause."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from hardwon import Record
from hardwon.plugin import Proposal
from hardwon_plugins.sources.history.messages import (
    MAINLINE,
    CommitIndex,
    exact_patterns,
    message_text,
)

MAX_LESSONS = 25

_MAX_FILES = 10
_NAMES_CULPRIT = re.compile(
    r"(?im)(?:^fixes|\b(?:regress(?:ion|ed)|introduced|caused|broken?|fallout))\b.{0,80}\n?.{0,80}"
)
_EXPLAINS_CAUSE = re.compile(
    r"(?im)^cause:|\b(?:root cause|caused by|because|due to|regression (?:from|since)"
    r"|the (?:bug|cause|issue|problem|reason) (?:was|is))\b"
)
_BARE_CITATION = re.compile(r"(?im)^fixes:? [0-9a-f]{7,64}\b(?: \(.*\))?$\n?")
_REVERT_LINE = re.compile(
    rf"(?m)^(?:This reverts commit \w+(?:{MAINLINE})?[.,]?|Reverts \S*#\d+)\s?"
)
_HASH = re.compile(r"\b[0-9a-f]{7,64}\b")


def find_lessons(commits: Sequence[Record], present: Collection[str]) -> list[Proposal]:
    """Return the most confident lessons, newest first among equals. `commits` are oldest first."""
    earlier = CommitIndex()
    found: dict[str, Proposal] = {}
    for commit in commits:
        if commit.type == "revert":
            undone = earlier.cited_in("\n".join(_REVERT_LINE.findall(commit.body)))
            undone = undone or earlier.cited_in(message_text(commit))[:1]
            for each in undone:  # A reverted fix, or a reverted revert, is no longer a lesson.
                found.pop(each.id, None)
            reapplied = commit.title.startswith(('Revert "Revert', "Reapply"))
            if not reapplied and all(each.type != "revert" for each in undone):
                found[commit.id] = _revert_lesson(commit, undone)
        elif proposal := _fix_lesson(commit, earlier):
            found[commit.id] = proposal
        earlier.add(commit)

    kept = []
    current_names: dict[str, str] = {}
    for commit in reversed(commits):
        if commit.id in found:
            record = found[commit.id].record
            paths = (pattern.lstrip("/") for pattern in record.files)
            renamed = dict.fromkeys(current_names.get(path, path) for path in paths)
            files = exact_patterns([path for path in renamed if path in present])[:_MAX_FILES]
            # A revert is kept even without files, since it may have deleted them itself.
            if files or not record.files or commit.type == "revert":
                record = replace(record, files=files)
                kept.append(replace(found[commit.id], record=record, key=_stable_key(commit)))
        renames = commit.extra.get("renames", {})
        current_names |= {old: current_names.get(new, new) for new, old in renames.items()}
    return sorted(kept, key=lambda proposal: -(proposal.record.confidence or 0))[:MAX_LESSONS]


def _revert_lesson(commit: Record, undone: Sequence[Record]) -> Proposal:
    reason = _REVERT_LINE.sub("", commit.body).strip()
    quoted = re.fullmatch(r'Revert "(.+)"', message_text(commit).partition("\n")[0])
    title = f"Reverted: {quoted[1]}" if quoted else commit.title
    facts = [f'Commit {commit.id} undid {each.id} ("{each.title}").' for each in undone[:3]]
    lesson = replace(commit, title=title, body=_join_body(reason, facts))
    why = "This change was tried and taken back" + ("." if reason else ", for no stated reason.")
    return _proposal(lesson, undone, why, 0.7 if reason else 0.5)


def _fix_lesson(commit: Record, earlier: CommitIndex) -> Proposal | None:
    if causes := earlier.cited_in("\n".join(_NAMES_CULPRIT.findall(message_text(commit))))[:3]:
        facts = [f'It came in with {each.id} ("{each.title}").' for each in causes]
        # Scope the lesson to the files that both the fix and its cause changed.
        shared = tuple(path for path in commit.files if any(path in c.files for c in causes))
        body = _join_body(_BARE_CITATION.sub("", commit.body), facts)
        lesson = replace(commit, body=body, files=shared or commit.files)
        return _proposal(lesson, causes, "A fix that names the commit that broke it.", 0.7)
    if commit.type == "fix" and _EXPLAINS_CAUSE.search(message_text(commit)):
        return _proposal(commit, (), "A fix that explains its cause.", 0.5)
    return None


def _join_body(message: str, facts: Sequence[str]) -> str:
    return "\n".join([message.strip(), "", *facts]).strip()


def _proposal(commit: Record, others: Sequence[Record], why: str, confidence: float) -> Proposal:
    evidence = tuple(f"commit {each.origin.revision}" for each in (commit, *others))
    record = Record(
        type="regression",
        title=commit.title,
        body=commit.body,
        files=commit.files,
        confidence=confidence,
        created=commit.created,
        origin=replace(commit.origin, evidence=evidence),
    )
    return Proposal(record, why)


def _stable_key(commit: Record) -> str:
    """Return a key for the commit that survives a rebase or a cherry-pick."""
    return "\n".join([_HASH.sub("", message_text(commit)), *commit.files])
