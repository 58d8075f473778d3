"""The half of a GuardSession that judges shell lines, and notes what each tool has done."""

import os
import zlib
from collections.abc import Iterable
from typing import TYPE_CHECKING

from hardwon import git
from hardwon.plugin import Workspace, file_version
from hardwon_plugins.guards.model import Command, Guard
from hardwon_plugins.guards.person_only import ask_a_person
from hardwon_plugins.guards.ruling import Ruling, combined, ruling_on
from hardwon_plugins.guards.session_base import SessionBase

if TYPE_CHECKING:
    from hardwon.plugin import Change


class CommandSession(SessionBase):
    def before_command(self, line: str, folder: str = ".", *, visiting: bool = False) -> Ruling:
        """Judge a shell line. A guard that only warns denies it once, and lets the retry pass.

        When `visiting` from another repository, only the commands that act in this one are judged.
        """
        table, ruling = self._table(), Ruling()
        if guards := table.for_command(line):
            from hardwon_plugins.guards.waivers import Waivers

            run, command = self._run(guards, table), self._command(line, folder, visiting)
            found = [
                each
                for each in run.on_command(command, self._is_satisfied)
                if each.action == "block"
                or self._markers.first_time("denied", each.id, each.kind, line)
            ]
            kept = self._settle_call(run, found, Waivers(command=line, ids=table.ids)).findings
            ruling = ruling_on("block" if any(e.action == "block" for e in kept) else "once", kept)
        return self.with_notices(ruling if visiting else combined([ruling, ask_a_person(line)]))

    def after_command(self, line: str, folder: str = ".", *, job: str = "") -> None:
        """Note a shell line that exited with 0, for the guards that want it to run first.

        With the name of a `job`, it is still running, and counts only after `end_job`.
        """
        table = self._table()
        if guards := table.for_command(line):
            for guard in self._run(guards, table).satisfied_by(self._command(line, folder)):
                commit = git.head(self.workspace)
                stamp = _edit_stamp(self.workspace, guard, commit)
                self._markers.put(*_ran(guard, job), value=(commit, stamp))

    def end_job(self, job: str, *, passed: bool) -> None:
        """Note how a line ended that was still running when `after_command` heard of it."""
        for guard in self._command_guards():
            if ran := self._markers.get(*_ran(guard, job)):
                self._markers.delete(*_ran(guard, job))
                if passed:
                    self._markers.put(*_ran(guard), value=ran)

    def after_edits(self, paths: Iterable[str]) -> Ruling:
        """Note that files were edited, so that what had to run first must run again.

        A file that did not turn out as its edit led to expect is judged again.
        """
        inside = list(filter(None, map(self.workspace.relative, paths)))
        for guard in self._command_guards():
            if any(map(guard.covers, inside)):
                self._markers.delete(*_ran(guard))
        return combined([self._judge_again(path) for path in inside])

    def _expect(self, change: "Change") -> None:
        """Keep what the guards were shown of an edit that goes ahead, until `after_edits`."""
        for file in change.files:
            self._markers.put("planned", file.path, value=(file.before, _checksum(file.after)))

    def _judge_again(self, path: str) -> Ruling:
        if not (planned := self._markers.get("planned", path)):
            return Ruling()
        from hardwon.kernel import planned_change
        from hardwon.plugin import FileChange
        from hardwon_plugins.guards.waivers import Waivers

        self._markers.delete("planned", path)
        change = planned_change(self.workspace, [(path, path, str)])
        before, now = planned[0], "".join(file.after for file in change.files)
        if not now or now == before or _checksum(now) == planned[1]:
            return Ruling()
        change.files, table = [FileChange(path, path, lambda: (before, now))], self._table()
        run = self._run(table.for_paths([path]), table)
        found = run.on_change(change, whole=False)
        checked = self._settle_call(run, found, Waivers(change, ids=table.ids))
        return ruling_on("warn", checked.findings, deny=False)

    def _command(self, line: str, folder: str, visiting: bool = False) -> Command:
        whole = os.path.realpath(self.workspace.cwd / folder)
        return Command(
            line, self.workspace.relative(whole) or whole, False, self.workspace, visiting
        )

    def _command_guards(self) -> list[Guard]:
        return [Guard(**values) for values, _ in self._table().on_commands]

    def _is_satisfied(self, guard: Guard) -> bool:
        ran = self._markers.get(*_ran(guard))
        return bool(ran) and ran[1] == _edit_stamp(self.workspace, guard, ran[0])


def _ran(guard: Guard, job: str = "") -> tuple[object, ...]:
    return "ran", guard.options, guard.scope, job


def _checksum(text: str) -> int:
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
    return _checksum("\0".join(versions))
