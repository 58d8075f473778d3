"""Checking a guard as it is written: its examples, its scope, and how often a cue speaks."""

from operator import methodcaller

from hardwon import HardwonError, InputError, Record, git
from hardwon.kernel import Kernel, redact_guard
from hardwon.plugin import shorten
from hardwon_plugins.guards.model import Guard
from hardwon_plugins.guards.replay import RECENT_COMMITS, Trial

_MAX_CUE_SHARE = 0.02
_FEW_COMMITS = 3  # In a short history, the bug and its fix alone are more than that share.


def validate_guards(kernel: Kernel, record: Record) -> None:
    """Raise InputError if a guard cannot run, or contradicts one of its examples."""
    trial = Trial(kernel)
    for number, written in enumerate(record.guards, 1):
        try:
            trial.kinds.parse(written)
        except HardwonError as error:
            raise InputError(f"guard {number}: {error}") from None
    if problems := try_examples(trial, record)[1]:
        raise InputError(problems[0])
    for warning in scope_warnings(trial, record):
        kernel.warn(warning)
    has_cue = any("cue" in guard for guard in record.guards)
    if has_cue and record.agent_written and not record.id and git.head(kernel.workspace):
        _refuse_noisy_cues(trial, record)


def is_quiet(spoken: int, commits: int) -> bool:
    return spoken <= max(_MAX_CUE_SHARE * commits, _FEW_COMMITS)


def _refuse_noisy_cues(trial: Trial, record: Record) -> None:
    guards = trial.guards_of(record)  # All are replayed, so that their proof need not be.
    commits, flagged = trial.on_commits([[guard] for guard in guards], RECENT_COMMITS)
    cued = (past for each in flagged for past in each if past.findings[0].kind == "cue")
    spoken = {past.commit: shorten(past.findings[0].code, 80) for past in cued}
    if not is_quiet(len(spoken), len(commits)):
        raise InputError(
            f"the cue would have spoken on {len(spoken)} of the last {len(commits)} commits, "
            f"and the limit is {_MAX_CUE_SHARE:.0%}, or {_FEW_COMMITS} if that is more; "
            f"narrow it or its files. It matched: {'; '.join([*spoken.values()][:_FEW_COMMITS])}"
        )


def scope_warnings(trial: Trial, record: Record) -> list[str]:
    """Return a warning if the guards cover no file, since silence would then look like success."""
    guards = trial.parse(record) if record.files else []
    if not guards or any(g.covers(path) for path in trial.kernel.workspace.files() for g in guards):
        return []
    return [f"{record.files[0]} matches no file yet, so the guards judge nothing; check the scope"]


def try_examples(trial: Trial, record: Record) -> tuple[int, list[str]]:
    """Count the examples, and say which are judged wrongly, and which guards cannot run."""
    problems: list[str] = []
    guards, kinds = trial.parse(record, problems.append), trial.kinds
    for guard in guards:
        try:
            if kinds.has(guard, "validate_in"):
                kinds.call(guard.kind, methodcaller("validate_in", guard, trial.kernel.workspace))
        except HardwonError as error:
            problems.append(f"its `{guard.kind}` guard cannot run: {error}")
            continue
        for key, expected in (("bad", True), ("good", False)):
            for example in guard.options.get(key, ()):
                if problem := _try_example(trial, guard, example, expected):
                    shown = shorten(redact_guard(example), 60)
                    problems.append(f'the {key} example "{shown}" {problem}')
    examples = sum(len(guard.options.get(key, ())) for guard in guards for key in ("bad", "good"))
    return examples, list(map(redact_guard, problems))


def _try_example(trial: Trial, guard: Guard, example: str, fires: bool) -> str:
    kinds, workspace = trial.kinds, trial.kernel.workspace
    try:
        found = kinds.call(guard.kind, methodcaller("try_example", guard, example, workspace))
    except HardwonError as error:
        return f"cannot be tried: {error}"
    if found == fires:
        return ""
    if found:
        return f"is flagged by its `{guard.kind}` guard; narrow the guard, or add `unless`"
    hint = getattr(kinds.get(guard.kind), "miss_hint", "")
    return f"is not flagged by its `{guard.kind}` guard; correct one of them{hint and f'. {hint}'}"
