"""What guards would say about past commits and today's code. Their lesson need not be saved."""

import json
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from hardwon import Record, git
from hardwon.kernel import Kernel, commit_changes, ignore_warning, present_code
from hardwon.plugin import Change, Violation, Warn, count, redact
from hardwon_plugins.guards.check import redacted
from hardwon_plugins.guards.engine import Run, not_checked, settle
from hardwon_plugins.guards.in_force import guards_of
from hardwon_plugins.guards.kind_registry import GuardKinds
from hardwon_plugins.guards.model import Guard
from hardwon_plugins.guards.moves import following_moves
from hardwon_plugins.guards.waivers import Waivers

RECENT_COMMITS = 300
_MAX_PER_FILE = 10_000
_ALLOWANCES = 10  # Of the time that a guard has for one change. It must last for all the commits.


class FlaggedCommit(NamedTuple):
    """A past commit on which guards would have spoken, with their findings and reminders."""

    commit: str
    subject: str
    findings: Sequence[Violation]


class Replay(NamedTuple):
    """The commits that were read and, for each lesson or guard given, those that it spoke on."""

    commits: Sequence[str]
    flagged: Sequence[Sequence[FlaggedCommit]]


def todays_matches(kernel: Kernel, record: Record, warn: Warn = ignore_warning) -> list[Violation]:
    """Return the places in today's code that a lesson's guards match, and then its cues."""
    trial = Trial(kernel, warn)
    guards = sorted(trial.guards_of(record), key=lambda guard: guard.action == "remind")
    return [found for each in trial.on_present_code(guards) for found in each]


def replay_guards(
    kernel: Kernel,
    records: Sequence[Record],
    commits: int = RECENT_COMMITS,
    warn: Warn = ignore_warning,
) -> Replay:
    """Return, for each lesson, the recent commits on which its guards or cues would have spoken."""
    trial = Trial(kernel, warn)
    return trial.on_commits([trial.guards_of(record) for record in records], commits)


def _drafts_replay(_kernel: Kernel) -> dict[str, Any]:
    """The kernel's part that keeps an unsaved lesson's replay for the proof that follows."""
    return {}


class Trial:
    """Runs guards on changes that are not being made now. Nothing is counted or stored."""

    def __init__(self, kernel: Kernel, warn: Warn = ignore_warning) -> None:
        self.kernel, self._warn, self.kinds = kernel, warn, GuardKinds.of(kernel)
        self._judged_all = True

    def parse(self, record: Record, on_broken: Warn = ignore_warning) -> list[Guard]:
        """Return those of a lesson's guards that can run."""
        guards = guards_of(record, self.kinds, self.kernel.registry.config.areas, on_broken)
        return following_moves(self.kernel.workspace, guards)

    def guards_of(self, record: Record) -> list[Guard]:
        """Return those of a lesson's guards that judge changes."""
        guards = [g for g in self.parse(record, self._warn) if self.kinds.has(g, "check_change")]
        for guard in guards:
            guard.seconds_left *= _ALLOWANCES
            guard.max_per_file = _MAX_PER_FILE
        return guards

    def on_change(self, guard: Guard, change: Change, *, whole: bool = True) -> list[Violation]:
        if guard.seconds_left <= 0:  # It has timed out, and that was said.
            return []
        run = Run([guard], self.kinds)
        checked, unjudged = settle(run.on_change(change, whole=whole), Waivers(change))
        for each in unjudged:
            self._judged_all = False
            self._warn(not_checked(each))
        found = (*checked.findings, *checked.reminders)
        return [redacted(each) for each in found if not each.unjudged]

    def on_present_code(self, guards: Sequence[Guard]) -> list[list[Violation]]:
        """Return what each guard would find if all of today's code were new."""
        change = present_code(self.kernel.workspace)
        return [self.on_change(guard, change, whole=False) for guard in guards]

    def on_commits(self, groups: Sequence[Sequence[Guard]], number: int) -> Replay:
        """Replay the newest commits once for all groups. A root commit is no ordinary change."""
        workspace = self.kernel.workspace
        newest = git.log(workspace, f"-{number}", "--no-merges")
        past = {each.hash: each.subject for each in newest if each.parents}
        if len(past) < number and git.is_shallow(workspace):
            self._warn(
                f"this clone is shallow, so only {count(len(past), 'commit')} could be replayed; "
                "run `git fetch --unshallow` for more"
            )
        kept = self.kernel.part(_drafts_replay)
        written = [[(guard.options, guard.scope) for guard in group] for group in groups]
        key = json.dumps([past, written], sort_keys=True)
        if flagged := kept.pop(key, None):
            return Replay([*past], list(map(_as_saved, flagged, groups)))
        flagged = self._replay(groups, past)
        kept.clear()
        if self._judged_all and all(group and not group[0].lesson["id"] for group in groups):
            kept[key] = flagged
        return Replay([*past], flagged)

    def _replay(
        self, groups: Sequence[Sequence[Guard]], subjects: dict[str, str]
    ) -> list[list[FlaggedCommit]]:
        @cache
        def in_scope(path: str) -> bool:
            return any(guard.covers(path) for group in groups for guard in group)

        flagged: list[list[FlaggedCommit]] = [[] for _ in groups]
        changes = commit_changes(self.kernel.workspace, [*subjects], in_scope)
        for done, (commit, change) in enumerate(changes, 1):
            for group, commits in zip(groups, flagged, strict=True):
                if found := [each for guard in group for each in self.on_change(guard, change)]:
                    commits.append(FlaggedCommit(commit, redact(subjects[commit])[0], found))
            self.kernel.progress("Replaying", done, len(subjects))
        return flagged


def _as_saved(flagged: Sequence[FlaggedCommit], guards: Sequence[Guard]) -> list[FlaggedCommit]:
    """Return an unsaved lesson's findings under the names that it has now."""
    names: dict[str, Any] = dict(guards[0].lesson)
    names["record_id"] = names.pop("id")
    return [c._replace(findings=[each._replace(**names) for each in c.findings]) for c in flagged]
