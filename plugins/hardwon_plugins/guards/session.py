"""Guards inside an agent's loop: before a tool runs, after it, and at the end of a turn.

This runs before every tool call, so it opens the memory only if the cached guards are out of date,
and imports the engine only if a guard applies.
"""

import os
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from hardwon import git, kernel as core, plugin
from hardwon.kernel import Markers, ignore_warning
from hardwon.plugin import Warn, Workspace, file_version
from hardwon_plugins.guards.model import Command, Guard
from hardwon_plugins.guards.person_only import ask_a_person
from hardwon_plugins.guards.ruling import Ruling, combined
from hardwon_plugins.guards.table import Table, load_table, table_version

if TYPE_CHECKING:
    from hardwon_plugins.guards.session_run import SessionRun

Apply = Callable[[str], str] | None

_TO_DISK = 0.02  # A file's time can lag the clock by this much.
_MAX_NOTICES = 10


class Edit(NamedTuple):
    """What a tool is about to do to one file.

    Attributes:
        apply: Takes the file's text, which is empty for a new file, and returns the text that it
            will have. None deletes the file.
        new_path: Where the file goes, if it is renamed.
    """

    path: str
    apply: Apply
    new_path: str = ""


class GuardSession:
    """Applies the guards to one conversation. The same `id` resumes it, in any process.

    Args:
        root: Any folder of the repository. Relative paths are read from here.
        timeout: The seconds that indexing may take. If it is cut short, `complete` is false.
    """

    def __init__(
        self,
        root: str | os.PathLike[str],
        id: str,
        *,
        timeout: float | None = None,
        on_warning: Warn = ignore_warning,
    ) -> None:
        self.workspace, self.complete = Workspace(root), True
        self.id, self._timeout, self.warn = id, timeout, on_warning
        self.markers = Markers(self.workspace.cache, id)
        self.notices: dict[object, str] = {}  # For the person, each under what makes it new.

    def begin(self, *, by_parent: bool = False) -> None:
        """Note the state that the session starts from, so that it is not blamed for that."""
        if by_parent and self.workspace.git_dir:
            self.markers.first_time("parent")
        if self.workspace.git_dir and self.markers.first_time("begun"):
            self.markers.prune()
            self.markers.put("start", value=(time.time() - _TO_DISK, git.head(self.workspace)))
            self.markers.put("guards", value=(table := self.table()).identities)
            self.markers.put("table", value=table_version(self.workspace) or None)
            if table.on_files:
                from hardwon_plugins.guards.session_turns import note_start

                note_start(self)

    def before_edits(self, edits: Sequence[Edit]) -> Ruling:
        """Judge one tool call's edits. A guard that only warns lets them pass, with its lesson."""
        relative = self.workspace.relative
        inside = [(relative(e.path), relative(e.new_path or e.path), e.apply) for e in edits]
        table, ruling = self.table(), Ruling()
        how = self._weakening(edits, table)
        if guards := table.for_paths(path or "" for each in inside for path in each[:2]):
            change = core.planned_change(self.workspace, inside)
            if guards := [each for each in guards if each.may_fire(change)]:
                applies = {new or old or "": apply for old, new, apply in inside if apply}
                ruling = self._run(table, guards).before_edits(change, applies, reminds=not how)
            for file in () if ruling.deny else change.files:  # For `after_edits` to compare.
                self.markers.put("planned", file.path, value=(file.before, _checksum(file.after)))
        if how and (ruling.ask or not ruling.deny):
            text = f"hardwon: this edit may turn a guard off, which is a person's decision: {how}."
            ruling = Ruling(True, f"{text}\n{ruling.text}".strip(), ruling.ids, ask=True)
        return self.with_notices(ruling)

    def after_edits(self, paths: Iterable[str]) -> Ruling:
        """Note that files were edited, so that what had to run first must run again.

        A file that did not turn out as its edit led to expect is judged again.
        """
        inside, table = list(filter(None, map(self.workspace.relative, paths))), self.table()
        for guard in table.on_commands:
            if any(map(guard.covers, inside)):
                self.markers.delete(*_ran(guard))
        return combined([self._judge_again(table, path) for path in inside])

    def before_command(self, line: str, folder: str = ".", *, visiting: bool = False) -> Ruling:
        """Judge a shell line. A guard that only warns denies it once, and lets the retry pass.

        When `visiting` from another repository, only the commands that act in this one are judged.
        """
        table, ruling = self.table(), Ruling()
        if guards := table.for_command(line):
            command = self._command(line, folder, visiting)
            ruling = self._run(table, guards).before_command(command, self._is_satisfied)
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
        for guard in self.table().on_commands:
            if (ran := self.take(*_ran(guard, job))) and passed:
                self.markers.put(*_ran(guard), value=ran)

    def end_of_turn(self, *, extra: bool = False) -> Ruling:
        """Return what the session's changes still break, apart from what was said before.

        After an `extra` turn, which this asked for, only the person is told anything.
        """
        if self.workspace.git_dir is None:
            return Ruling()
        from hardwon_plugins.guards.session_turns import end_extra_turn, end_turn

        return self.with_notices(end_extra_turn(self) if extra else end_turn(self))

    @property
    def has_parent(self) -> bool:
        """Whether the session itself works in this checkout, and so ends its turns here."""
        return bool(self.markers.get("parent"))

    def take(self, *key: object) -> Any:
        """Return a marker's value, and forget it."""
        value = self.markers.get(*key)
        self.markers.delete(*key)
        return value

    def tell(self, *notices: str) -> None:
        self.notices.update(zip(notices, notices, strict=True))

    def with_notices(self, ruling: Ruling) -> Ruling:
        """Add what the person has yet to be told. Each thing is told once a session."""
        notices, self.notices = self.notices, {}
        new = [text for key, text in notices.items() if self.markers.is_new(key)]
        if len(new) > _MAX_NOTICES:
            new[_MAX_NOTICES:] = [f"{len(new) - _MAX_NOTICES} more; run `hardwon check`"]
        lines = [f"hardwon: {as_notice(each)}" for each in new]
        return ruling._replace(notice="\n".join([ruling.notice, *lines]).strip())

    def open(self) -> "core.Kernel":
        kernel = core.Kernel(self.workspace.cwd, self.warn, timeout=self._timeout)
        kernel.hold_config()
        return kernel

    def table(self) -> Table:
        table = load_table(self.workspace, self._compute_table)
        self.tell(*table.notices)
        return table

    def _compute_table(self) -> Table:
        from hardwon_plugins.guards.in_force import GuardsInForce

        with self.open() as kernel:
            in_force = GuardsInForce(kernel, self.warn)
            self.complete = kernel.complete
        table = in_force.table()
        return table if self.complete else table._replace(valid_until=0)

    def _run(self, table: Table, guards: list[Guard]) -> "SessionRun":
        from hardwon_plugins.guards.session_run import SessionRun

        return SessionRun(self, table, guards)

    def _judge_again(self, table: Table, path: str) -> Ruling:
        if not (planned := self.take("planned", path)):
            return Ruling()
        change = core.planned_change(self.workspace, [(path, path, str)])
        before, now = planned[0], "".join(file.after for file in change.files)
        if not now or now == before or _checksum(now) == planned[1]:
            return Ruling()
        change.files = [plugin.FileChange(path, path, lambda: (before, now))]
        return self._run(table, table.for_paths([path])).after_edit(change)

    def _weakening(self, edits: Sequence[Edit], table: Table) -> str:
        """Return how these edits to hardwon's own files may turn a guard off, if they may."""
        workspace = self.workspace
        for path, apply in _writes(workspace.cwd, edits) if table.ids else ():
            folders = [workspace.root / ".hardwon", workspace.private]
            if f"{os.sep}memory{os.sep}" in path and path.endswith(".md"):
                folders.append(workspace.home.resolve() / "memory")  # It is slow to find.
            if path.lower().startswith(tuple(f"{each}{os.sep}".lower() for each in folders)):
                from hardwon_plugins.guards.own_files import weakening

                if how := weakening(workspace, table.enforced, table.notices, Path(path), apply):
                    return f"{workspace.display(Path(path))} {how}"
        return ""

    def _command(self, line: str, folder: str, visiting: bool = False) -> Command:
        whole = os.path.realpath(self.workspace.cwd / folder)
        folder = self.workspace.relative(whole) or whole
        return Command(line, folder, workspace=self.workspace, visiting=visiting)

    def _is_satisfied(self, guard: Guard) -> bool:
        ran = self.markers.get(*_ran(guard))
        return bool(ran) and ran[1] == _edit_stamp(self.workspace, guard, ran[0])


def as_notice(text: str) -> str:
    """Return a text as one short line without secrets."""
    return plugin.shorten(plugin.one_line(plugin.redact(text)[0]), 400)


def _writes(cwd: Path, edits: Sequence[Edit]) -> Iterator[tuple[str, Apply]]:
    """Yield each real file that the edits write or delete. A move does both."""
    for path, apply, new_path in edits:
        old, new = (os.path.realpath(cwd / each) for each in (path, new_path or path))
        yield old, apply if new == old else None
        if apply and new != old:
            yield new, partial(_moved, old, apply)


def _moved(old: str, apply: Callable[[str], str], _replaced: str) -> str:
    return apply(plugin.read_text(Path(old)))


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
