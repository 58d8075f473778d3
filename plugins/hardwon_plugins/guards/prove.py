"""Trying a lesson's guards on their examples, on the fix, on past commits and on today's code."""

import contextlib
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from hardwon import GitError, InputError, Record, UsageError
from hardwon.kernel import Kernel, Value, commit_change, redact_guard, replace
from hardwon.plugin import Change, FileChange, Violation, count, is_prose
from hardwon_plugins.guards.model import Guard
from hardwon_plugins.guards.pairing import outline_of
from hardwon_plugins.guards.replay import RECENT_COMMITS, FlaggedCommit, Replay, Trial
from hardwon_plugins.guards.validation import scope_warnings, try_examples

_TOO_SLOW = "its `%s` guard ran out of time, so its counts are too low; simplify or narrow it"
_OnFix = tuple[bool | None, bool | None, Sequence[Violation]]


class GuardProof(NamedTuple):
    """What one guard would do. The fields mean what they do in `Proof`.

    For a cue, `fires_on_bug` says whether it matches in the files that the fix changed.
    `caught` holds the matches that the fix took away or edited.
    """

    kind: str
    value: Any
    fires_on_bug: bool | None
    silent_on_fix: bool | None
    caught: Sequence[Violation]
    flagged: Sequence[FlaggedCommit]
    present: Sequence[Violation]


class Proof(Value, kw_only=True):
    """What a lesson's guards would do.

    Attributes:
        examples: How many `bad` and `good` examples were tried.
        problems: Each example that a guard gets wrong, and each guard that cannot run.
        judges_changes: Whether any guard was tried on changes. If not, nothing below is set.
        fix: The commit that fixed the bug, if one is known and a guard judges changes.
        fires_on_bug: Whether the fix takes a match away. None if that is not testable, as
            when the bug never stood in a commit.
        silent_on_fix: Whether the fix itself passes.
        commits: How many past commits were replayed.
        flagged: Those that would have been flagged, newest first.
        present: The lines of today's code that would be flagged if they were new.
        guards: The same for each guard and cue. The fields above leave out the cues.
    """

    record: Record
    examples: int = 0
    problems: Sequence[str] = ()
    judges_changes: bool = False
    fix: str | None = None
    fires_on_bug: bool | None = None
    silent_on_fix: bool | None = None
    commits: int = 0
    flagged: Sequence[FlaggedCommit] = ()
    present: Sequence[Violation] = ()
    guards: Sequence[GuardProof] = ()
    warnings: Sequence[str] = ()

    @property
    def holds(self) -> bool:
        """Whether the guards are wired rightly. This does not say that they are worth having."""
        return not self.problems and False not in (self.fires_on_bug, self.silent_on_fix)

    def to_json(self) -> dict[str, Any]:
        def places(found: Sequence[Violation]) -> list[dict[str, Any]]:
            return [{k: getattr(v, k) for k in ("kind", "path", "line", "code")} for v in found]

        def plain(values: dict[str, Any]) -> dict[str, Any]:
            flagged = [c._asdict() | {"findings": places(c.findings)} for c in values["flagged"]]
            return values | {"flagged": flagged, "present": places(values["present"])}

        values = plain({key: value for key, value in vars(self).items() if key != "record"})
        values["guards"] = [plain(g._asdict()) | {"caught": places(g.caught)} for g in self.guards]
        values["problems"] = list(self.problems)
        return {"record_id": self.record.id, "holds": self.holds, **values}


def prove_guards(
    kernel: Kernel, record: Record, *, fix: str | None, commits: int, examples_only: bool = False
) -> Proof:
    if not record.guards:
        raise UsageError(f"{record.id} has no guard; add one with `hardwon guard {record.id}`")
    if examples_only:
        return _on_examples(Trial(kernel), record)
    return prove_all(kernel, [record], fix=fix, commits=commits)[0]


def prove_all(
    kernel: Kernel, records: Sequence[Record], fix: str | None = None, commits: int = RECENT_COMMITS
) -> list[Proof]:
    """Prove several lessons, reading the history once."""
    warnings = list[str]()
    trial = Trial(kernel, warnings.append)
    guards_by_lesson = [trial.guards_of(each) for each in records]
    every = [guard for guards in guards_by_lesson for guard in guards]
    replay = trial.on_commits([[each] for each in every], commits) if every else Replay((), ())
    results = zip(replay.flagged, trial.on_present_code(every) if every else (), strict=True)
    proofs = []
    for record, guards in zip(records, guards_by_lesson, strict=True):
        proof = _on_examples(trial, record)
        if guards:
            own_fix = kernel.workspace.commit(fix) if fix else _fix_of(kernel, record)
            on_fix = _try_on_fix(kernel, trial, guards, own_fix)
            rows = zip(guards, on_fix, results, strict=False)
            each = [GuardProof(g.kind, redact_guard(g.value), *a, *b) for g, a, b in rows]
            own = [text for text in warnings if len(records) == 1 or record.id in text]
            own += scope_warnings(trial, record)
            for guard, one in zip(guards, each, strict=True):
                own += () if one.present or one.flagged else _only_in_strings(trial, guard)
            slow = [_TOO_SLOW % guard.kind for guard in guards if guard.seconds_left <= 0]
            proof = replace(proof, fix=own_fix, guards=each, problems=[*proof.problems, *slow])
            proof = _summed_up(proof, replay.commits, own)
        proofs.append(proof)
    return proofs


def _on_examples(trial: Trial, record: Record) -> Proof:
    examples, problems = try_examples(trial, record)
    return Proof(record=record, examples=examples, problems=problems)


def _summed_up(proof: Proof, commits: Sequence[str], warnings: Sequence[str]) -> Proof:
    """Fill in what a proof says of all its guards together, apart from the cues."""
    judging = [one for one in proof.guards if one.kind != "cue"]
    tested = [one.fires_on_bug for one in judging if one.fires_on_bug is not None]
    flagged: dict[str, FlaggedCommit] = {}
    for commit, subject, found in (past for one in judging for past in one.flagged):
        earlier = flagged[commit].findings if commit in flagged else ()
        flagged[commit] = FlaggedCommit(commit, subject, [*earlier, *found])
    return replace(
        proof,
        judges_changes=True,
        fires_on_bug=any(tested) if tested else None,
        silent_on_fix=all(one.silent_on_fix for one in judging) if proof.fix else None,
        commits=len(commits),
        flagged=[flagged[commit] for commit in commits if commit in flagged],
        present=[found for one in judging for found in one.present],
        warnings=[each for each in dict.fromkeys(warnings) if each not in proof.problems],
    )


def _try_on_fix(
    kernel: Kernel, trial: Trial, guards: Sequence[Guard], fix: str | None
) -> list[_OnFix]:
    """Return, for each guard, whether the fix takes a match away, whether it passes, and where."""
    if not fix:
        return [(None, None, ())] * len(guards)
    change, undone = (commit_change(kernel.workspace, fix, reverse=each) for each in (False, True))
    was = Change([_as_new(file.old_path, file.before) for file in change.files if file.old_path])
    is_testable = _bug_stood(guards, change)
    verdicts: list[_OnFix] = []
    for guard in guards:
        is_cue = guard.action == "remind"
        caught = trial.on_change(guard, undone)
        fires = bool(caught or (is_cue and trial.on_change(guard, was)))
        silent = None if is_cue else not trial.on_change(guard, change)
        is_known = fires or is_testable or silent is False
        verdicts.append((fires if is_known else None, silent, caught))
    return verdicts


def _as_new(path: str, text: str) -> FileChange:
    return FileChange(path, "", lambda: ("", text))


def _bug_stood(guards: Sequence[Guard], fix: Change) -> bool:
    """Return False if a commit brings the code along with its fix, as a squash merge does."""
    files = [file for file in fix.files if not is_prose(file.path)] or fix.files
    subjects = [(guard, key) for guard in guards for key in ("cue", "when") if key in guard.options]

    def mentioned(texts: Iterable[str]) -> bool:
        return any(guard.find(key, text) for text in texts for guard, key in subjects)

    def changes_old_code(file: FileChange) -> bool:
        source = outline_of(file.path, file.after)
        starts = (source.starts[hunk.added[0].number - 1] for hunk in file.hunks)
        return bool(file.removed) or any(
            (function := source.function(start)) and function.start < start for start in starts
        )

    with contextlib.suppress(InputError):  # A pattern that times out is reported elsewhere.
        if mentioned(file.after for file in files):
            return mentioned(file.before for file in files)
    return any(changes_old_code(file) for file in files if file.before)


def _only_in_strings(trial: Trial, guard: Guard) -> list[str]:
    """Return a warning for a silent guard that would speak with `strings: true`."""
    if "strings" not in trial.kinds.get(guard.kind).keys or "strings" in guard.options:
        return []
    wider = Guard(guard.kind, {**guard.options, "strings": True}, guard.lesson, guard.scope)
    (found,) = trial.on_present_code([wider])
    return [
        f"its `{guard.kind}` guard passes over {count(len(found), 'line')} such as "
        f"{first.path}:{first.line}, since comments and strings count only with `strings: true`"
        for first in found[:1]
    ]


def _fix_of(kernel: Kernel, record: Record) -> str | None:
    """Return the commit that a lesson was learned from, if this clone has it."""
    if (record.origin.source or "").startswith("commit ") and record.origin.revision:
        with contextlib.suppress(GitError):
            return kernel.workspace.commit(record.origin.revision)
    return None
