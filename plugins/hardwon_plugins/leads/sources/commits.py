"""Leads from git's history: fixes and reverts, each packed with what is needed to judge it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher

from hardwon import Record
from hardwon.plugin import redact
from hardwon_plugins.history.log import GitLog
from hardwon_plugins.leads.model import Lead, LeadSearch
from hardwon_plugins.leads.sources.commit_choice import Candidate, find_candidates, score
from hardwon_plugins.leads.sources.patches import PatchedFile, split_patch
from hardwon_plugins.leads.sources.present_code import PresentCode
from hardwon_plugins.leads.sources.recurring import group_similar

_POOL = 300  # How many commits have their patch read, beyond those that are wanted or done.
_REPEAT_PENALTY = 0.004  # For each better lead on the same file, so that no file fills the list.
_MAX_REPEATS = 5
_CONTEXT_LINES = 3
_MIN_REPEATED_LINES = 5

# The most characters in each part of a lead.
_MAX_MESSAGE = 8000
_MAX_DIFF = 4500
_MAX_CHANGELOG = 700
_MAX_TESTS = 1000
_MAX_CULPRIT = 500
_MAX_TODAY = 1600


class CommitLeads:
    name = "git"

    def leads(self, search: LeadSearch) -> Iterator[Lead]:
        if not search.git:
            return
        log, today = GitLog(search.workspace), PresentCode(search.workspace)
        candidates = find_candidates(search.commits(), set(search.workspace.files()))
        candidates.sort(key=lambda each: -each.promise)
        pool = candidates[: _POOL + search.limit + len(search.done)]
        commits = log.commits([str(each.commit.origin.revision) for each in pool]) if pool else []
        patches = log.patches(commits, _CONTEXT_LINES)
        messages = {commit.hash: commit.message for commit in commits}
        scored = []
        for candidate in pool:
            files = split_patch(patches.get(str(candidate.commit.origin.revision)) or b"")
            surviving = today.surviving(files, candidate.paths)
            if (value := score(candidate, files, surviving)) is not None:
                scored.append((value, candidate, files))
        for value, candidate, files in _spread(scored):
            commit = candidate.commit
            if commit.id not in search.done:
                message = _message(commit, messages[str(commit.origin.revision)])
                yield Lead(
                    id=commit.id,
                    kind="revert" if candidate.is_revert else "fix",
                    source=f"commit {commit.id}",
                    text="\n\n".join([message, *_sections(candidate, files, today)]),
                    files=tuple(candidate.paths.values()),
                    score=value,
                    commit=commit.origin.revision,
                )


_Scored = tuple[float, Candidate, list[PatchedFile]]


def _spread(scored: list[_Scored]) -> list[_Scored]:
    """Sort by score, after moving back the commits whose files or subject a better one covers."""
    ordered = sorted(scored, key=lambda each: -each[0])
    groups = group_similar([candidate.commit.title for _, candidate, _ in ordered])
    twins = {position for group in groups for position in group[1:]}
    seen: Counter[str] = Counter()
    moved = []
    for position, (value, candidate, files) in enumerate(ordered):
        repeats = min(seen[path] for path in candidate.paths.values())
        repeats = _MAX_REPEATS if position in twins else repeats
        moved.append((value - _REPEAT_PENALTY * min(repeats, _MAX_REPEATS), candidate, files))
        seen.update(candidate.paths.values())
    return sorted(moved, key=lambda each: -each[0])


def _message(commit: Record, whole: str) -> str:
    """Return the message without its credits or, if the index holds only its start, all of it."""
    cut = commit.body.endswith("…") or commit.title.endswith("…")
    text = whole if cut else f"{commit.title}\n\n{commit.body}".strip()
    return f"{_within(text.splitlines(), _MAX_MESSAGE)}\n\nCommitted {(commit.created or '')[:10]}."


def _sections(candidate: Candidate, files: list[PatchedFile], today: PresentCode) -> Iterator[str]:
    source = [file for file in files if file.role == "source"]
    changelog = [line for file in files if file.role == "changelog" for line in file.lines("+")]
    culprit = "It takes back" if candidate.is_revert else "The commit that it blames"
    parts = [
        ("Source diff", _diff(source), _MAX_DIFF),
        ("Changelog entry", filter(str.strip, changelog), _MAX_CHANGELOG),
        ("New tests", _new_tests(files), _MAX_TESTS),
        *((culprit, _summary(each), _MAX_CULPRIT) for each in candidate.culprits),
        ("The code today", _today(candidate, source, today), _MAX_TODAY),
    ]
    for heading, lines, limit in parts:
        if text := _within(lines, limit):
            yield f"## {heading}\n{text}"


def _diff(files: Sequence[PatchedFile]) -> Iterator[str]:
    for file in files:
        yield f"--- {file.path}"
        for header, *lines in file.hunks:
            yield f"@@{header[2:].partition('@@')[2]}"
            yield from lines


def _new_tests(files: Sequence[PatchedFile]) -> Iterator[str]:
    for file in files:
        if file.role == "test" and (added := list(filter(str.strip, file.lines("+")))):
            yield f"--- {file.path}"
            yield from added


def _summary(commit: Record) -> list[str]:
    return [f"{commit.id} {commit.title}", *filter(None, commit.body.split("\n"))]


def _today(
    candidate: Candidate, source: Sequence[PatchedFile], today: PresentCode
) -> Iterator[str]:
    """Yield how much of the change is left, and the function that it changed most."""
    hunks = [(file, hunk) for file in source if file.path in candidate.paths for hunk in file.hunks]
    hunks.sort(key=lambda pair: -sum(line[0] in "+-" for line in pair[1]))
    if any(file.lines("+") for file in source):
        share = today.surviving(source, candidate.paths)
        amount = "All" if share == 1 else "Some" if share else "None"
        yield f"{amount} of the lines that it added are still there."
    is_whole = len("\n".join(_diff(source))) <= _MAX_DIFF
    for file, hunk in hunks:
        if found := today.function(path := candidate.paths[file.path], hunk):
            yield f"--- {path}:{found[0]}"
            yield from _without_repeats(found[1], hunk) if is_whole else found[1]
            return


def _without_repeats(lines: Sequence[str], hunk: Sequence[str]) -> Iterator[str]:
    """Yield today's lines, with one note for each long run that the diff has shown already."""
    shown = [line[1:].rstrip() for line in hunk[1:] if line[0] != "-"]
    position = 0
    for _, start, size in SequenceMatcher(None, shown, lines, autojunk=False).get_matching_blocks():
        if size >= _MIN_REPEATED_LINES:
            yield from [*lines[position:start], f"[{size} lines as in the diff]"]
            position = start + size
    yield from lines[position:]


def _within(lines: Iterable[str], limit: int) -> str:
    """Join as many whole lines as fit. Redaction comes first, as a secret may span lines."""
    text = redact("\n".join(lines))[0].strip("\n")
    if len(text) <= limit:
        return text
    kept = text[:limit].rpartition("\n")[0] or text[:limit]
    return f"{kept}\n[cut: {len(text) - len(kept):,} more characters]"
