"""The half of a GuardSession that judges shell lines."""

import os
import zlib
from collections.abc import Iterable
from typing import TYPE_CHECKING

from hardwon import git
from hardwon.plugin import Workspace, file_version
from hardwon_plugins.guards.model import Command, Guard
from hardwon_plugins.guards.ruling import Ruling, ruling_on

if TYPE_CHECKING:
    pass

from hardwon_plugins.guards.session_base import SessionBase


class CommandSession(SessionBase):
    def before_command(self, line: str, folder: str = ".") -> Ruling:
        """Judge a shell line. A guard that only warns denies it once, and lets the retry pass."""
        table = self._table()
        if not (guards := table.for_command(line)):
            return Ruling()
        from hardwon_plugins.guards.waivers import Waivers

        run, command = (
            self._run(guards, table),
            Command(line, self.workspace.relative(folder) or ""),
        )
        found = [
            each
            for each in run.on_command(command, self._is_satisfied)
            if each.action == "block"
            or self._markers.first_time("denied", each.id, each.kind, line)
        ]
        kept = self._settle(run, found, Waivers(command=line, ids=table.ids))
        return ruling_on("block" if any(each.action == "block" for each in kept) else "once", kept)

    def after_command(self, line: str) -> None:
        """Note a shell line that succeeded, for the guards that want it to run first."""
        table = self._table()
        if guards := table.for_command(line):
            for guard in self._run(guards, table).satisfied_by(Command(line)):
                commit = git.head(self.workspace)
                stamp = _edit_stamp(self.workspace, guard, commit)
                self._markers.put("ran", guard.options, value=(commit, stamp))

    def after_edits(self, paths: Iterable[str]) -> None:
        """Note that files were edited, so that what had to run first must run again."""
        inside = list(filter(None, map(self.workspace.relative, paths)))
        for guard in (Guard(**values) for values, _ in self._table().on_commands):
            if any(map(guard.covers, inside)):
                self._markers.delete("ran", guard.options)

    def _is_satisfied(self, guard: Guard) -> bool:
        ran = self._markers.get("ran", guard.options)
        return bool(ran) and ran[1] == _edit_stamp(self.workspace, guard, ran[0])


def _edit_stamp(workspace: Workspace, guard: Guard, commit: str) -> int:
    """Return a number that changes with any edit in a guard's scope, but not by committing it."""
    changed = git.changed_files(workspace, commit, check=False)
    changed += git.untracked(workspace, check=False)
    versions = []
    for path in sorted(set(changed)):
        if guard.covers(path) and not path.startswith(".hardwon/"):
            exists = os.path.lexists(file := workspace.root / path)
            versions.append(f"{path}:{exists and file_version(os.lstat(file))}")
    return zlib.crc32("\0".join(versions).encode("utf-8", "replace"))
