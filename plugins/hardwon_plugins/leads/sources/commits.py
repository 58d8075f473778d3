"""Leads from git's history: fixes and reverts, each packed with what is needed to judge it."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher

from hardwon import Record
from hardwon.plugin import redact
from hardwon_plugins.guards.quoting import redacted_lines
from hardwon_plugins.history.log import Commit, GitLog
from hardwon_plugins.leads.model import Lead, LeadSearch
from hardwon_plugins.leads.sources.commit_choice import Candidate, find_candidates
from hardwon_plugins.leads.sources.patches import PatchedFile, split_patch
from hardwon_plugins.leads.sources.present_code import PresentCode, distinctive
from hardwon_plugins.leads.sources.repeats import Mistake, as_fix, by_chance_of_repeat

_WINDOW = 2000  # How many commits are ranked together. Older ones are read when these run out.
_CONTEXT_LINES = 3
_MIN_REPEATED_LINES = 5
_MAX_EARLIER_FIXES = 3

# The most characters in each part of a lead.
_MAX_MESSAGE = 6000
_MAX_DIFF = 4500
_MAX_EARLIER_FIX = 900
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
        for depth, candidates in enumerate(_windows(search, today)):
            hashes = [str(each.commit.origin.revision) for each in candidates]
            commits = dict(zip((c.commit.id for c in candidates), log.commits(hashes), strict=True))
            patches = log.patches(list(commits.values()), _CONTEXT_LINES)
            files = {
                c.commit.id: _shown_files(c, patches[commits[c.commit.id].hash] or b"", today)
                for c in candidates
            }
            fixes = [fix for c in candidates if (fix := as_fix(c, files[c.commit.id], today))]
            for mistake in by_chance_of_repeat(fixes, today):
                id, time = mistake.fixes[0].commit.id, mistake.fixes[0].commit.created or ""
                if id not in search.done and time >= search.since:
                    older = mistake._replace(score=(1 + mistake.score) / 2 ** (depth + 1))
                    yield _lead(older, commits[id], files, today)


def _shown_files(candidate: Candidate, patch: bytes, today: PresentCode) -> list[PatchedFile]:
    return [
        file
        for file in split_patch(patch)
        if not file.path.endswith((".yaml", ".yml"))
        or today.is_safe_to_show(candidate.paths.get(file.path, file.path))
    ]


def _windows(search: LeadSearch, today: PresentCode) -> Iterator[list[Candidate]]:
    """Yield the possible fixes among the newest commits, then among ever more of the older ones."""
    seen = 0
    while len(commits := search.commits(3 * seen or _WINDOW)) > seen:
        if found := [each for each in find_candidates(commits, today.files) if each.age >= seen]:
            yield found
        if (commits[0].created or "") < search.since:
            return
        seen = len(commits)


def _lead(
    mistake: Mistake, commit: Commit, files: dict[str, list[PatchedFile]], today: PresentCode
) -> Lead:
    fix, *earlier = mistake.fixes
    parts = [_message(fix.commit, commit.message), *_sections(fix, files[fix.commit.id], today)]
    for each in earlier[:_MAX_EARLIER_FIXES]:
        source = [file for file in files[each.commit.id] if file.role == "source"]
        lines = [f"{each.commit.id} {each.commit.title}", *_diff(source)]
        parts.append(f"## An earlier fix like it\n{_within(lines, _MAX_EARLIER_FIX)}")
    if rest := earlier[_MAX_EARLIER_FIXES:]:
        parts.append(f"More like it: {', '.join(each.commit.id for each in rest)}")
    return Lead(
        id=fix.commit.id,
        kind="revert" if fix.is_revert else "fix",
        source=f"commit {fix.commit.id}",
        text="\n\n".join(parts),
        files=tuple(path for each in mistake.fixes for path in each.paths.values()),
        score=mistake.score,
        commit=commit.hash,
    )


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
            yield from _redacted(lines)


def _redacted(hunk: Sequence[str]) -> list[str]:
    """Redact the old and the new text apart, since signs hide a secret that spans lines."""
    shown = list(hunk)
    for other in "+-":
        side = [n for n, line in enumerate(hunk) if line[0] != other]
        texts = redacted_lines([hunk[n][1:] for n in side], range(1, len(side) + 1))
        for n, text in zip(side, texts, strict=True):
            shown[n] = shown[n] if text == hunk[n][1:] else hunk[n][0] + text
    return shown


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
    hunks.sort(key=lambda pair: -sum(len(pair[0]._replace(hunks=[pair[1]]).code(s)) for s in "+-"))
    if any(distinctive(file.code("+")) for file in source):
        share = today.surviving(source, candidate.paths)
        amount = "All" if share == 1 else "Some" if share else "None"
        yield f"{amount} of the lines that it added are still in their file."
    is_whole = len("\n".join(_diff(source))) <= _MAX_DIFF
    for file, hunk in hunks:
        if found := today.function(candidate.paths[file.path], hunk):
            path, number, lines = found
            yield f"--- {path}:{number}"
            yield from _without_repeats(lines, hunk) if is_whole else lines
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
