"""Find the fixes and reverts that say what went wrong and why, and that still stand."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from hardwon import Record
from hardwon.plugin import Proposal, Workspace, is_source
from hardwon_plugins.history.index import paths_of
from hardwon_plugins.history.learning.explanation import Explanation, explain, names_symptom
from hardwon_plugins.history.learning.survival import parse_edits, surviving_files
from hardwon_plugins.history.messages import (
    MAINLINE,
    REAPPLY,
    CommitIndex,
    exact_patterns,
    is_chore,
    is_fix,
    is_revert,
    message_text,
    names_a_change,
    with_current_names,
)
from hardwon_plugins.learners.cues import calls_in, with_cue

ReadPatches = Callable[[Sequence[Record]], Mapping[str, bytes | None]]

_MAX_FILES = 10
_MAX_CULPRITS = 3
_BATCH = 50  # Patches that are read at a time.
_BASE_CONFIDENCE = 0.5
_CONFIDENCE_STEP = 0.05
_FOCUSED_FILES = 2
_FULL_ACCOUNT = 200  # Characters.

_NAMES_CULPRIT = re.compile(
    r"(?im)(?:^fixes|\b(?:regress(?:ion|ed)|introduced|caused|broken?|fallout))\b.{0,80}\n?.{0,80}"
)
_REVERT_LINE = re.compile(
    rf"(?m)^(?:This reverts commit \w+(?:{MAINLINE})?[.,]?|Reverts \S*#\d+)\s?"
)
_QUOTED = re.compile(r'"(.+)"')
_NUMBER = re.compile(r" ?\(#\d+\)")
_HASH = re.compile(r"\b[0-9a-f]{7,64}\b")


def find_lessons(
    commits: Sequence[Record], present: Collection[str], workspace: Workspace, read: ReadPatches
) -> Iterator[Proposal]:
    """Yield the most confident lessons first, the newest among equals. `commits` are oldest first.

    Patches are read only for the lessons that are asked for.
    """
    found = _explained(commits)
    ranked = [(c, names) for c, names in with_current_names(commits) if c.id in found]
    ranked.sort(key=lambda each: -(found[each[0].id].record.confidence or 0))
    seen = set()
    for start in range(0, len(ranked), _BATCH):
        batch = ranked[start : start + _BATCH]
        patches = read([commit for commit, _ in batch])
        for commit, names in batch:
            lesson, patch = found[commit.id].record, patches.get(commit.id) or b""
            files = _scope(commit, lesson, names, patch, present, workspace.root)
            text = _NUMBER.sub("", lesson.title), lesson.body
            if files is not None and text not in seen:
                seen.add(text)  # A cherry-pick repeats it.
                record = replace(lesson, files=exact_patterns(files))
                record = with_cue(record, _misused(lesson, patch), workspace)
                yield replace(found[commit.id], record=record, key=_stable_key(commit))


def _explained(commits: Sequence[Record]) -> dict[str, Proposal]:
    """Return a lesson for each commit that explains itself and was not taken back, by its id."""
    earlier = CommitIndex()
    found: dict[str, Proposal] = {}
    reverts: dict[str, str] = {}  # From the subject of a reverted change to its revert's id.
    for commit in commits:
        subject = _NUMBER.sub("", commit.title)
        quoted = match[1] if (match := _QUOTED.search(subject)) else ""
        proposal = None
        if REAPPLY.match(subject) or is_revert(commit.title, commit.body):
            undone = earlier.cited_in("\n".join(_REVERT_LINE.findall(commit.body)))
            undone = undone or earlier.cited_in(message_text(commit))[:1]
            for each in undone:  # A reverted fix, or a reverted revert, is no longer a lesson.
                found.pop(each.id, None)
            if REAPPLY.match(subject) or any(is_revert(c.title, c.body) for c in undone):
                found.pop(reverts.get(quoted or REAPPLY.sub("", subject).strip(": "), ""), None)
            else:
                proposal = _revert_lesson(commit, undone)
                reverts |= {_NUMBER.sub("", each.title): commit.id for each in undone}
                reverts |= {quoted: commit.id} if quoted else {}
        else:
            found.pop(reverts.pop(subject, ""), None)  # The same change was made again.
            proposal = _fix_lesson(commit, earlier)
        if proposal:
            found[commit.id] = proposal
        earlier.add(commit)
    return found


def _revert_lesson(commit: Record, undone: Sequence[Record]) -> Proposal | None:
    """The reverted change is the cause, so a revert only has to say what went wrong."""
    account = explain(commit.title, commit.body)
    if not (account and (account.symptom or account.cause)):
        return None
    quoted = re.fullmatch(r'Revert "(.+)"', message_text(commit).partition("\n")[0])
    title = f"Reverted: {quoted[1]}" if quoted else commit.title
    titles = [title, *(f"Reverted: {each.title}" for each in undone[:1])]
    if not (title := next(filter(names_a_change, titles), "")):
        return None
    facts = [f'Commit {commit.id} undid {c.id} ("{c.title}").' for c in undone[:_MAX_CULPRITS]]
    why = "This change was tried and taken back."
    return _proposal(replace(commit, title=title), account, facts, undone, why)


def _fix_lesson(commit: Record, earlier: CommitIndex) -> Proposal | None:
    if is_chore(commit):
        return None
    cited = earlier.cited_in("\n".join(_NAMES_CULPRIT.findall(message_text(commit))))
    culprits, fixes = cited[:_MAX_CULPRITS], is_fix(commit)
    # A subject need not say "fix", but then the message has to report a fault.
    account = explain(commit.title, commit.body, must_have_happened=not (fixes or culprits))
    if not account:
        return None
    symptom = account.symptom or names_symptom(commit.title) or (fixes and account.named_cause)
    cause = account.cause or (culprits and len(account.text) >= _FULL_ACCOUNT)
    reports_fault = fixes or culprits or (account.symptom and account.happened)
    if not (symptom and cause and reports_fault):
        return None
    facts = [f'It came in with {each.id} ("{each.title}").' for each in culprits]
    # Scope the lesson to the files that both the fix and its cause changed.
    shared = tuple(path for path in _own_files(commit) if any(path in c.files for c in culprits))
    why = f"A fix that {'names the commit that broke it' if culprits else 'explains its cause'}."
    return _proposal(replace(commit, files=shared or commit.files), account, facts, culprits, why)


def _proposal(
    commit: Record, account: Explanation, facts: Sequence[str], others: Sequence[Record], why: str
) -> Proposal:
    files = _own_files(commit)
    merits = (
        account.symptom and account.cause,
        account.remedy,
        bool(others),
        len(account.text) >= _FULL_ACCOUNT,
        len(files) <= _FOCUSED_FILES,
        names_symptom(commit.title),
    )
    evidence = tuple(f"commit {each.origin.revision}" for each in (commit, *others))
    record = Record(
        type="regression",
        title=commit.title,
        body="\n".join([account.text, "", *facts]).strip(),
        files=files,
        confidence=round(_BASE_CONFIDENCE + _CONFIDENCE_STEP * sum(merits), 2),
        created=commit.created,
        origin=replace(commit.origin, evidence=evidence),
    )
    return Proposal(record, why)


def _own_files(commit: Record) -> tuple[str, ...]:
    """Return the files that hold the change itself."""
    return tuple(p for p in commit.files if is_source(p.lstrip("/")))


def _scope(
    commit: Record,
    lesson: Record,
    names: Mapping[str, str],
    patch: bytes,
    present: Collection[str],
    root: Path,
) -> list[str] | None:
    """Return the files that a lesson is about today, or None if it should not be proposed."""
    if not 0 < len(paths := paths_of(lesson)) <= _MAX_FILES:
        return None
    edits = {path: edit for path, edit in parse_edits(patch).items() if path in paths}
    existing = {path: names[path] for path in paths if names[path] in present}
    if is_revert(commit.title, commit.body):
        if not existing and patch.count(b"\n+++ /dev/null") >= len(paths):
            return []  # It deleted its own files.
    elif edits and all(edit.changes_only_versions for edit in edits.values()):
        return None
    return list(dict.fromkeys(surviving_files(edits, existing, root))) or None


def _misused(lesson: Record, patch: bytes) -> list[str]:
    """Return the calls that the message names, and that the fix took out and did not move."""
    edits = [edit for path, edit in parse_edits(patch).items() if is_source(path)]
    old = " ".join(line for edit in edits for line in edit.removed)
    new = " ".join(line for edit in edits for line in edit.added)
    calls = {c: re.sub(r"\\b?", "", c) for c in calls_in(f"{lesson.title}\n{lesson.body}")}
    return [call for call, text in calls.items() if old.count(text) > new.count(text)]


def _stable_key(commit: Record) -> str:
    """Return a key for the commit that survives a rebase or a cherry-pick."""
    return "\n".join([_HASH.sub("", message_text(commit)), *commit.files])
