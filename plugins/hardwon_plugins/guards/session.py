"""Guards inside an agent's loop: before a tool runs, after it, and at the end of a turn.

This runs before every tool call, so it opens the memory only if the cached guards are out of date,
and imports the engine only if a guard applies.
"""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from hardwon import HardwonError, git
from hardwon.kernel import Markers, ignore_warning
from hardwon.plugin import Violation, Warn, Workspace
from hardwon_plugins.guards.model import Command, Guard
from hardwon_plugins.guards.table import Table, load_table

if TYPE_CHECKING:
    from hardwon.kernel import Kernel
    from hardwon_plugins.guards.engine import Run
    from hardwon_plugins.guards.waivers import Waivers

# In an agent, one slow pattern must leave time for the other guards.
_SEARCH_SECONDS = 0.25
_TO_DISK = 0.02  # A file's time can lag the clock by this much.


class Edit(NamedTuple):
    """What a tool is about to do to one file.

    Attributes:
        apply: Takes the file's text, which is empty for a new file, and returns the text that it
            will have. None deletes the file.
        new_path: Where the file goes, if it is renamed.
    """

    path: str
    apply: Callable[[str], str] | None
    new_path: str = ""


class Ruling(NamedTuple):
    """Whether to deny a tool call, and what to tell the model. `ids` names the lessons."""

    deny: bool = False
    text: str = ""
    ids: Sequence[str] = ()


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
        self._timeout, self._warn = timeout, on_warning
        self._markers = Markers(self.workspace.cache, id)

    def begin(self) -> None:
        """Note the state that the session starts from, so that it is not blamed for that."""
        if self.workspace.git_dir and self._markers.first_time("begun"):
            self._markers.prune()
            self._markers.put("start", value=(time.time() - _TO_DISK, git.head(self.workspace)))
            if self._table().on_files:
                self._unsaid(self._check_session(None)[0])

    def before_edits(self, edits: Sequence[Edit]) -> Ruling:
        """Judge one tool call's edits. A guard that only warns lets them pass, with its lesson."""
        relative = self.workspace.relative
        inside = [(relative(e.path), relative(e.new_path or e.path), e.apply) for e in edits]
        table = self._table()
        if not (guards := table.for_paths(path or "" for each in inside for path in each[:2])):
            return Ruling()
        from hardwon.kernel import planned_change
        from hardwon_plugins.guards.waivers import Waivers

        change = planned_change(self.workspace, inside)
        run = self._run(guards, table)
        found = self._settle(run, run.on_change(change, whole=False), Waivers(change))
        blocks = any(each.action == "block" for each in found)
        return _ruling("block" if blocks else "warn", found, deny=blocks)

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
        kept = self._settle(run, found, Waivers(command=line))
        return _ruling("block" if any(each.action == "block" for each in kept) else "once", kept)

    def after_command(self, line: str) -> None:
        """Note a shell line that succeeded, for the guards that want it to run first."""
        table = self._table()
        if guards := table.for_command(line):
            for guard in self._run(guards, table).satisfied_by(Command(line)):
                from hardwon_plugins.guards.session_change import edit_stamp

                commit = git.head(self.workspace)
                stamp = edit_stamp(self.workspace, guard, commit)
                self._markers.put("ran", guard.options, value=(commit, stamp))

    def after_edits(self, paths: Iterable[str]) -> None:
        """Note that files were edited, so that what had to run first must run again."""
        inside = list(filter(None, map(self.workspace.relative, paths)))
        for guard in (Guard(**values) for values, _ in self._table().on_commands):
            if any(map(guard.covers, inside)):
                self._markers.delete("ran", guard.options)

    def end_of_turn(self) -> Ruling:
        """Return what the session's changes still break, apart from what was said before."""
        if self.workspace.git_dir is None:
            return Ruling()
        with self._open() as kernel:
            findings, waived = self._check_session(kernel)
        from hardwon_plugins.guards import tally

        findings = self._unsaid(findings)
        tally.note(self.workspace.cache, [*findings, *self._unsaid(waived)])
        return _ruling("end", findings)

    def hold(self, key: str, text: str) -> None:
        """Keep a warning for `take`, in a host that can show it only after the tool has run."""
        self._markers.put("held", key, value=text)

    def take(self, key: str) -> str:
        text = self._markers.get("held", key) or ""
        self._markers.delete("held", key)
        return text

    def _open(self) -> "Kernel":
        from hardwon.kernel import Kernel

        return Kernel(self.workspace.cwd, self._warn, timeout=self._timeout)

    def _table(self) -> Table:
        return load_table(self.workspace, self._compute_table)

    def _compute_table(self) -> Table:
        from hardwon_plugins.guards.in_force import GuardsInForce

        with self._open() as kernel:
            in_force = GuardsInForce(kernel, self._warn)
            self.complete = kernel.complete
        for problem in in_force.broken:
            self._warn(problem)
        table = in_force.table(self._warn)
        return table if self.complete else table._replace(valid_until=0)

    def _run(self, guards: list[Guard], table: Table) -> "Run":
        from hardwon.kernel import Plugins
        from hardwon_plugins.guards.engine import Run
        from hardwon_plugins.guards.kind_registry import GuardKinds

        for guard in guards:
            guard.seconds_left = _SEARCH_SECONDS
        return Run(guards, GuardKinds(Plugins(self.workspace.cache), table.plugins, self._warn))

    def _settle(
        self, run: "Run", found: list[Violation], waivers: "Waivers"
    ) -> Sequence[Violation]:
        from hardwon_plugins.guards import tally
        from hardwon_plugins.guards.engine import settle

        for problem in run.skipped:
            self._warn(problem)
        checked = settle(found, waivers)
        tally.note(self.workspace.cache, [*checked.findings, *checked.waived])
        return checked.findings

    def _check_session(
        self, kernel: "Kernel | None"
    ) -> tuple[Sequence[Violation], Sequence[Violation]]:
        """Return the findings in the session's change, and the waived. Detectors need `kernel`."""
        from hardwon.kernel import pending_change
        from hardwon_plugins.guards.engine import detect, settle
        from hardwon_plugins.guards.session_change import changed_since, session_start
        from hardwon_plugins.guards.waivers import Waivers

        workspace, table = self.workspace, self._table()
        began, head_then = self._markers.get("start") or (0, git.head(workspace))
        start, messages = session_start(workspace, began, head_then)
        change = pending_change(workspace, start or None)
        paths = (path for file in change.files for path in (file.path, file.old_path))
        found = self._run(table.for_paths(paths), table).on_change(change)
        if kernel:
            change.files = [f for f in change.files if changed_since(workspace, f.path, began)]
            try:
                found += detect(kernel, change, self._warn) if change.files else []
            except HardwonError as error:
                self._warn(str(error))
        checked = settle(found, Waivers(change, messages))
        return checked.findings, checked.waived

    def _unsaid(self, found: Iterable[Violation]) -> list[Violation]:
        def key(each: Violation) -> list[Any]:
            place = [each.path, each.code.split() if each.kind == "forbid" else ""]
            return [each.id, each.kind, bool(each.waiver), *(place if each.record_id else ())]

        return [each for each in found if self._markers.first_time("said", key(each))]

    def _is_satisfied(self, guard: Guard) -> bool:
        from hardwon_plugins.guards.session_change import edit_stamp

        ran = self._markers.get("ran", guard.options)
        return bool(ran) and ran[1] == edit_stamp(self.workspace, guard, ran[0])


def _ruling(occasion: str, findings: Sequence[Violation], *, deny: bool = True) -> Ruling:
    if not findings:
        return Ruling()
    from hardwon_plugins.guards.agent_text import agent_text

    ids = list(dict.fromkeys(each.id for each in findings))
    return Ruling(deny, agent_text(occasion, findings), ids)
