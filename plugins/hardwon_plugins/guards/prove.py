"""Trying a lesson's guards on their examples, on the fix, on past commits and on today's code."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from hardwon import GitError, HardwonError, InputError, Record, UsageError, git
from hardwon.kernel import (
    Kernel,
    Value,
    commit_change,
    commit_changes,
    ignore_warning,
    present_code,
)
from hardwon.plugin import Change, Violation, count, redact, shorten
from hardwon_plugins.guards.check import redacted
from hardwon_plugins.guards.engine import Run, settle
from hardwon_plugins.guards.in_force import guards_of
from hardwon_plugins.guards.kind_registry import GuardKinds
from hardwon_plugins.guards.model import Guard
from hardwon_plugins.guards.waivers import Waivers


class FlaggedCommit(NamedTuple):
    """A past commit that the guards would have flagged, with what they find in it."""

    commit: str
    subject: str
    findings: Sequence[Violation]


class Proof(Value, kw_only=True):
    """What a lesson's guards would do.

    Attributes:
        examples: How many `bad` and `good` examples were tried.
        problems: Each example that a guard gets wrong, and each guard that cannot run.
        judges_changes: Whether any guard was tried on changes. If not, nothing below is set.
        fix: The commit that fixed the bug, if one is known and a guard judges changes.
        fires_on_bug: Whether taking the fix back is flagged.
        silent_on_fix: Whether the fix itself passes.
        commits: How many past commits were replayed.
        flagged: Those that would have been flagged, newest first.
        present: The lines of today's code that would be flagged if they were new.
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
    warnings: Sequence[str] = ()

    @property
    def holds(self) -> bool:
        """Whether the guards are wired rightly. This does not say that they are worth having."""
        return not self.problems and False not in (self.fires_on_bug, self.silent_on_fix)

    def to_json(self) -> dict[str, Any]:
        def places(found: Sequence[Violation]) -> list[dict[str, Any]]:
            return [{k: getattr(v, k) for k in ("kind", "path", "line", "code")} for v in found]

        values = {key: value for key, value in vars(self).items() if key != "record"}
        values["flagged"] = [c._asdict() | {"findings": places(c.findings)} for c in self.flagged]
        values |= {"present": places(self.present), "problems": list(self.problems)}
        return {"record_id": self.record.id, "holds": self.holds, **values}


def validate_guards(kernel: Kernel, record: Record) -> None:
    """Raise InputError if a guard cannot run, or contradicts one of its examples."""
    kinds = GuardKinds.of(kernel)
    for number, written in enumerate(record.guards, 1):
        try:
            kinds.parse(written)
        except HardwonError as error:
            raise InputError(f"guard {number}: {error}") from None
    if problems := example_problems(kernel, record):
        raise InputError(problems[0])
    for warning in _empty_scope(kernel, record):
        kernel.warn(warning)


def _empty_scope(kernel: Kernel, record: Record) -> list[str]:
    """Return a warning if the guards cover no file, since silence would then look like success."""
    if not record.files:
        return []
    areas = kernel.registry.config.areas
    guards = guards_of(record, GuardKinds.of(kernel), areas, ignore_warning)
    files = kernel.workspace.files()
    if not guards or any(guard.covers(path) for guard in guards for path in files):
        return []
    return [f"{record.files[0]} matches no file yet, so the guards judge nothing; check the scope"]


def example_problems(kernel: Kernel, record: Record) -> list[str]:
    """Return a message for each guard that cannot run, and each example that it gets wrong."""
    problems: list[str] = []
    kinds = GuardKinds.of(kernel)
    for guard in guards_of(record, kinds, kernel.registry.config.areas, problems.append):
        for key, expected in (("bad", True), ("good", False)):
            for example in guard.options.get(key, ()):
                if problem := _try_example(kernel, kinds, guard, example, expected):
                    problems.append(f'the {key} example "{shorten(example, 60)}" {problem}')
    return problems


def _try_example(kernel: Kernel, kinds: GuardKinds, guard: Guard, example: str, fires: bool) -> str:
    try:
        found = kinds.call(guard.kind, lambda k: k.try_example(guard, example, kernel.workspace))
    except HardwonError as error:
        return f"cannot be tried: {error}"
    if found == fires:
        return ""
    if found:
        return f"is flagged by its `{guard.kind}` guard; narrow the guard, or add `unless`"
    hint = getattr(kinds.get(guard.kind), "miss_hint", "")
    return f"is not flagged by its `{guard.kind}` guard; correct one of them{hint and f'. {hint}'}"


def prove_guards(
    kernel: Kernel, record: Record, *, fix: str | None, commits: int, examples_only: bool = False
) -> Proof:
    if not record.guards:
        raise UsageError(f"{record.id} has no guard; add one with `hardwon guard {record.id}`")
    workspace, kinds, warnings = kernel.workspace, GuardKinds.of(kernel), list[str]()
    guards = guards_of(record, kinds, kernel.registry.config.areas, ignore_warning)
    examples = sum(len(guard.options.get(key, ())) for guard in guards for key in ("bad", "good"))
    results: dict[str, Any] = {"examples": examples, "problems": example_problems(kernel, record)}
    guards = [guard for guard in guards if hasattr(kinds.get(guard.kind), "check_change")]
    if examples_only or not guards:
        return Proof(record=record, **results)
    warnings += _empty_scope(kernel, record)
    for guard in guards:
        guard.seconds_left *= 10  # One allowance must last for all of the commits.

    def flag(change: Change, *, whole: bool = True) -> list[Violation]:
        run = Run(guards, kinds)
        found = settle(run.on_change(change, whole=whole), Waivers(change)).findings
        warnings.extend(run.skipped)
        return [redacted(each) for each in found if not each.unjudged]

    if fix := workspace.commit(fix) if fix else _fix_of(kernel, record):
        results |= {"fix": fix, "silent_on_fix": not flag(commit_change(workspace, fix))}
        results["fires_on_bug"] = bool(flag(commit_change(workspace, fix, reverse=True)))
    past, flagged = _past_commits(kernel, commits), []
    if len(past) < commits and git.is_shallow(kernel.workspace):
        warnings.append(
            f"this clone is shallow, so only {count(len(past), 'commit')} could be replayed; "
            "run `git fetch --unshallow` for more"
        )
    changes = commit_changes(workspace, [*past], lambda path: any(g.covers(path) for g in guards))
    for done, (commit, change) in enumerate(changes, 1):
        if found := flag(change):
            flagged.append(FlaggedCommit(commit, redact(past[commit])[0], found))
        kernel.progress("Replaying", done, len(past))
    results |= {"judges_changes": True, "commits": len(past), "flagged": flagged}
    present = flag(present_code(workspace), whole=False)
    return Proof(record=record, present=present, warnings=[*dict.fromkeys(warnings)], **results)


def _fix_of(kernel: Kernel, record: Record) -> str | None:
    """Return the commit that a lesson was learned from, if this clone has it."""
    try:
        from_commit = (record.origin.source or "").startswith("commit ") and record.origin.revision
        return kernel.workspace.commit(from_commit) if from_commit else None
    except GitError:
        return None


def _past_commits(kernel: Kernel, number: int) -> dict[str, str]:
    """Return the newest commits and their subjects. One with no parent is no ordinary change."""
    commits = git.log(kernel.workspace, f"-{number}", "--no-merges")
    return {each.hash: each.subject for each in commits if each.parents}
