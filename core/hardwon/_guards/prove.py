"""Trying a lesson's guards on their examples, on the fix, on past commits and on today's code."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from hardwon._base.errors import GitError, HardwonError, InputError, UsageError, ignore_warning
from hardwon._base.text import count, shorten
from hardwon._base.value import Value
from hardwon._guards.changes import commit_change, commit_changes, present_code
from hardwon._guards.check import redacted
from hardwon._guards.engine import Run, settle
from hardwon._guards.in_force import guards_of
from hardwon._guards.waivers import Waivers
from hardwon._model.change import Change
from hardwon._model.guards import Guard, Violation
from hardwon._model.record import Record
from hardwon._model.redact import redact
from hardwon._plugins.guard_kinds import GuardKinds
from hardwon._store.store import Store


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


def validate_guards(store: Store, record: Record) -> None:
    """Raise InputError if a guard cannot run, or contradicts one of its examples."""
    kinds = store.registry.guard_kinds()
    for number, written in enumerate(record.guards, 1):
        try:
            kinds.parse(written)
        except HardwonError as error:
            raise InputError(f"guard {number}: {error}") from None
    if problems := example_problems(store, record):
        raise InputError(problems[0])
    for warning in _empty_scope(store, record):
        store.warn(warning)


def _empty_scope(store: Store, record: Record) -> list[str]:
    """Return a warning if the guards cover no file, since silence would then look like success."""
    if not record.files:
        return []
    areas = store.registry.config.areas
    guards = guards_of(record, store.registry.guard_kinds(), areas, ignore_warning)
    files = store.workspace.files()
    if not guards or any(guard.covers(path) for guard in guards for path in files):
        return []
    return [f"{record.files[0]} matches no file yet, so the guards judge nothing; check the scope"]


def example_problems(store: Store, record: Record) -> list[str]:
    """Return a message for each guard that cannot run, and each example that it gets wrong."""
    problems: list[str] = []
    kinds = store.registry.guard_kinds()
    for guard in guards_of(record, kinds, store.registry.config.areas, problems.append):
        for key, expected in (("bad", True), ("good", False)):
            for example in guard.options.get(key, ()):
                if problem := _try_example(store, kinds, guard, example, expected):
                    problems.append(f'the {key} example "{shorten(example, 60)}" {problem}')
    return problems


def _try_example(store: Store, kinds: GuardKinds, guard: Guard, example: str, fires: bool) -> str:
    try:
        found = kinds.call(guard.kind, lambda k: k.try_example(guard, example, store.workspace))
    except HardwonError as error:
        return f"cannot be tried: {error}"
    if found == fires:
        return ""
    if found:
        return f"is flagged by its `{guard.kind}` guard; narrow the guard, or add `unless`"
    hint = getattr(kinds.get(guard.kind), "miss_hint", "")
    return f"is not flagged by its `{guard.kind}` guard; correct one of them{hint and f'. {hint}'}"


def prove(
    store: Store, record: Record, *, fix: str | None, commits: int, examples_only: bool = False
) -> Proof:
    if not record.guards:
        raise UsageError(f"{record.id} has no guard; add one with `hardwon guard {record.id}`")
    workspace, kinds, warnings = store.workspace, store.registry.guard_kinds(), list[str]()
    guards = guards_of(record, kinds, store.registry.config.areas, ignore_warning)
    examples = sum(len(guard.options.get(key, ())) for guard in guards for key in ("bad", "good"))
    results: dict[str, Any] = {"examples": examples, "problems": example_problems(store, record)}
    guards = [guard for guard in guards if hasattr(kinds.get(guard.kind), "check_change")]
    if examples_only or not guards:
        return Proof(record=record, **results)
    warnings += _empty_scope(store, record)
    for guard in guards:
        guard.seconds_left *= 10  # One allowance must last for all of the commits.

    def flag(change: Change, *, whole: bool = True) -> list[Violation]:
        run = Run(guards, kinds)
        found = settle(run.on_change(change, whole=whole), Waivers(change)).findings
        warnings.extend(run.skipped)
        return [redacted(each) for each in found]

    if fix := workspace.commit(fix) if fix else _fix_of(store, record):
        results |= {"fix": fix, "silent_on_fix": not flag(commit_change(workspace, fix))}
        results["fires_on_bug"] = bool(flag(commit_change(workspace, fix, reverse=True)))
    past, flagged = _past_commits(store, commits), []
    if len(past) < commits and _is_shallow(store):
        warnings.append(
            f"this clone is shallow, so only {count(len(past), 'commit')} could be replayed; "
            "run `git fetch --unshallow` for more"
        )
    changes = commit_changes(workspace, [*past], lambda path: any(g.covers(path) for g in guards))
    for done, (commit, change) in enumerate(changes, 1):
        if found := flag(change):
            flagged.append(FlaggedCommit(commit, redact(past[commit])[0], found))
        store.progress("Replaying", done, len(past))
    results |= {"judges_changes": True, "commits": len(past), "flagged": flagged}
    present = flag(present_code(workspace), whole=False)
    return Proof(record=record, present=present, warnings=[*dict.fromkeys(warnings)], **results)


def _fix_of(store: Store, record: Record) -> str | None:
    """Return the commit that a lesson was learned from, if this clone has it."""
    try:
        from_commit = (record.origin.source or "").startswith("commit ") and record.origin.revision
        return store.workspace.commit(from_commit) if from_commit else None
    except GitError:
        return None


def _is_shallow(store: Store) -> bool:
    return (
        store.workspace.git("rev-parse", "--is-shallow-repository", check=False).strip() == "true"
    )


def _past_commits(store: Store, number: int) -> dict[str, str]:
    """Return the newest commits and their subjects. One with no parent is no ordinary change."""
    asked = ("log", f"-{number}", "--no-merges", "--no-show-signature", "--format=%H%x00%P%x00%s")
    rows = (row.split("\0") for row in store.workspace.git(*asked, check=False).split("\n"))
    return {row[0]: row[2] for row in rows if len(row) == 3 and row[1]}
