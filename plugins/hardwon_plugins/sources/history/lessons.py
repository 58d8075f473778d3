"""The commits that are worth keeping as lessons: reverts, and fixes that name their cause."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from hardwon import Record
from hardwon.plugin import Proposal
from hardwon_plugins.sources.history.messages import MAINLINE, Earlier, as_patterns, own_words

MAX_LESSONS = 25

_MAX_FILES = 10
_BLAMES = re.compile(
    r"(?im)(?:^fixes|\b(?:regress(?:ion|ed)|introduced|caused|broken?|fallout))\b.{0,80}\n?.{0,80}"
)
_EXPLAINS = re.compile(
    r"(?im)^cause:|\b(?:root cause|caused by|because|due to|regression (?:from|since)"
    r"|the (?:bug|cause|issue|problem|reason) (?:was|is))\b"
)
_BARE_CITATION = re.compile(r"(?im)^fixes:? [0-9a-f]{7,64}\b(?: \(.*\))?$\n?")
_BOILERPLATE = re.compile(
    rf"(?m)^(?:This reverts commit \w+(?:{MAINLINE})?[.,]?|Reverts \S*#\d+)\s?"
)
_HASH = re.compile(r"\b[0-9a-f]{7,64}\b")


def lessons(commits: Sequence[Record], present: Collection[str]) -> list[Proposal]:
    """From commits, the oldest first: the surest lessons, and among equals the newest."""
    earlier = Earlier()
    found: dict[str, Proposal] = {}
    for commit in commits:
        if commit.type == "revert":
            undone = earlier.cited_in("\n".join(_BOILERPLATE.findall(commit.body)))
            undone = undone or earlier.cited_in(own_words(commit))[:1]
            for each in undone:  # A fix that was taken back, or a change that is in again.
                found.pop(each.id, None)
            again = commit.title.startswith(('Revert "Revert', "Reapply"))
            if not again and all(each.type != "revert" for each in undone):
                found[commit.id] = _revert(commit, undone)
        elif proposal := _fix(commit, earlier):
            found[commit.id] = proposal
        earlier.add(commit)

    kept = []
    now_named: dict[str, str] = {}
    for commit in reversed(commits):
        if commit.id in found:
            record = found[commit.id].record
            files = _files_today(record, now_named, present)
            # A revert may well have removed the very files that it is about.
            if files or not record.files or commit.type == "revert":
                record = replace(record, files=files)
                kept.append(replace(found[commit.id], record=record, key=_identity(commit)))
        renames = commit.extra.get("renames", {})
        now_named |= {old: now_named.get(new, new) for new, old in renames.items()}
    return sorted(kept, key=lambda proposal: -(proposal.record.confidence or 0))[:MAX_LESSONS]


def _revert(commit: Record, undone: Sequence[Record]) -> Proposal:
    reason = _BOILERPLATE.sub("", commit.body).strip()
    quoted = re.fullmatch(r'Revert "(.+)"', own_words(commit).partition("\n")[0])
    title = f"Reverted: {quoted[1]}" if quoted else commit.title
    facts = [f'Commit {commit.id} undid {each.id} ("{each.title}").' for each in undone[:3]]
    lesson = replace(commit, title=title, body=_told(reason, facts))
    why = "This change was tried and taken back" + ("." if reason else ", for no stated reason.")
    return _proposal(lesson, undone, why, 0.7 if reason else 0.5)


def _fix(commit: Record, earlier: Earlier) -> Proposal | None:
    if causes := earlier.cited_in("\n".join(_BLAMES.findall(own_words(commit))))[:3]:
        facts = [f'It came in with {each.id} ("{each.title}").' for each in causes]
        # Where the fix and its cause meet is where the lesson lies.
        shared = tuple(path for path in commit.files if any(path in c.files for c in causes))
        body = _told(_BARE_CITATION.sub("", commit.body), facts)
        lesson = replace(commit, body=body, files=shared or commit.files)
        return _proposal(lesson, causes, "A fix that names the commit that broke it.", 0.7)
    if commit.type == "fix" and _EXPLAINS.search(own_words(commit)):
        return _proposal(commit, (), "A fix that explains its cause.", 0.5)
    return None


def _told(words: str, facts: Sequence[str]) -> str:
    return "\n".join([words.strip(), "", *facts]).strip()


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


def _identity(commit: Record) -> str:
    """What stays the same through a rebase or a cherry-pick."""
    return "\n".join([_HASH.sub("", own_words(commit)), *commit.files])


def _files_today(
    record: Record, now_named: Mapping[str, str], present: Collection[str]
) -> tuple[str, ...]:
    paths = (pattern.lstrip("/") for pattern in record.files)
    current = dict.fromkeys(now_named.get(path, path) for path in paths)
    return as_patterns([path for path in current if path in present])[:_MAX_FILES]
