"""The part of a GuardSession that judges shell lines, and notes which of them have passed."""

import os
import zlib
from collections.abc import Sequence

from hardwon import git
from hardwon.plugin import Workspace, file_version
from hardwon_plugins.guards.model import Command, Guard
from hardwon_plugins.guards.person_only import ask_a_person
from hardwon_plugins.guards.ruling import Ruling, combined, ruling_on
from hardwon_plugins.guards.session_base import SessionBase


class CommandSession(SessionBase):
    def before_command(self, line: str, folder: str = ".", *, visiting: bool = False) -> Ruling:
        """Judge a shell line. A guard that only warns denies it once, and lets the retry pass.

        When `visiting` from another repository, only the commands that act in this one are judged.
        """
        table, ruling = self.table(), Ruling()
        if guards := table.for_command(line):
            command = self._command(line, folder, visiting)
            kept = self._run(table, guards).judge_command(command, self._is_satisfied).findings
            ruling = ruling_on("block" if any(e.action == "block" for e in kept) else "once", kept)
        return self.with_notices(ruling if visiting else combined([ruling, ask_a_person(line)]))

    def after_command(self, line: str, folder: str = ".", *, job: str = "") -> None:
        """Note a shell line that exited with 0, for the guards that want it to run first.

        With the name of a `job`, it is still running, and counts only after `end_job`.
        """
        table = self.table()
        if guards := table.for_command(line):
            for guard in self._run(table, guards).satisfied_by(self._command(line, folder)):
                commit = git.head(self.workspace)
                stamp = _edit_stamp(self.workspace, guard, commit)
                self.markers.put(*_ran(guard, job), value=(commit, stamp))

    def end_job(self, job: str, *, passed: bool) -> None:
        """Note how a line ended that was still running when `after_command` heard of it."""
        for guard in self.table().command_guards:
            if ran := self.markers.get(*_ran(guard, job)):
                self.markers.delete(*_ran(guard, job))
                if passed:
                    self.markers.put(*_ran(guard), value=ran)

    def _forget_passes(self, edited: Sequence[str]) -> None:
        """Note that what had to run first must run again."""
        for guard in self.table().command_guards:
            if any(map(guard.covers, edited)):
                self.markers.delete(*_ran(guard))

    def _command(self, line: str, folder: str, visiting: bool = False) -> Command:
        whole = os.path.realpath(self.workspace.cwd / folder)
        folder = self.workspace.relative(whole) or whole
        return Command(line, folder, workspace=self.workspace, visiting=visiting)

    def _is_satisfied(self, guard: Guard) -> bool:
        ran = self.markers.get(*_ran(guard))
        return bool(ran) and ran[1] == _edit_stamp(self.workspace, guard, ran[0])


def _ran(guard: Guard, job: str = "") -> tuple[object, ...]:
    return "ran", guard.options, guard.scope, job


def checksum(text: str) -> int:
    return zlib.crc32(text.encode("utf-8", "replace"))


def _edit_stamp(workspace: Workspace, guard: Guard, commit: str) -> int:
    """Return a number that changes with any edit in a guard's scope, but not by committing it."""
    changed = git.changed_files(workspace, commit, check=False)
    changed += git.untracked(workspace, check=False)
    versions = []
    for path in sorted(set(changed)):
        if guard.covers(path) and not path.startswith(".hardwon/"):
            exists = os.path.lexists(file := workspace.root / path)
            versions.append(f"{path}:{exists and file_version(os.lstat(file))}")
    return checksum("\0".join(versions))
