"""Guards inside an agent's loop: before a tool runs, after it, and at the end of a turn.

This runs before every tool call, so it opens the memory only if the cached guards are out of date,
and imports the engine only if a guard applies.
"""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from hardwon import HardwonError, git
from hardwon.plugin import Violation
from hardwon_plugins.guards.ruling import Ruling, ruling_on
from hardwon_plugins.guards.session_commands import CommandSession

if TYPE_CHECKING:
    from hardwon.kernel import Kernel
    from hardwon.plugin import Change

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


class GuardSession(CommandSession):
    """Applies the guards to one conversation. The same `id` resumes it, in any process.

    Args:
        root: Any folder of the repository. Relative paths are read from here.
        timeout: The seconds that indexing may take. If it is cut short, `complete` is false.
    """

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
        found = self._settle(
            run, run.on_change(change, whole=False), Waivers(change, ids=table.ids)
        )
        blocks = any(each.action == "block" for each in found)
        return ruling_on("block" if blocks else "warn", found, deny=blocks)

    def end_of_turn(self) -> Ruling:
        """Return what the session's changes still break, apart from what was said before."""
        if self.workspace.git_dir is None:
            return Ruling()
        with self._open() as kernel:
            findings, waived, change = self._check_session(kernel)
            asides = kernel.emit("end_of_turn", change=change, session=self._id)
        from hardwon_plugins.guards import tally

        findings = self._unsaid(findings)
        tally.note(self.workspace.cache, [*findings, *self._unsaid(waived)])
        ruling = ruling_on("end", findings)
        text = "\n\n".join(filter(None, [ruling.text, *asides]))
        return ruling._replace(deny=bool(text), text=text)

    def hold(self, key: str, text: str) -> None:
        """Keep a warning for `take`, in a host that can show it only after the tool has run."""
        self._markers.put("held", key, value=text)

    def take(self, key: str) -> str:
        text = self._markers.get("held", key) or ""
        self._markers.delete("held", key)
        return text

    def _check_session(
        self, kernel: "Kernel | None"
    ) -> tuple[Sequence[Violation], Sequence[Violation], "Change"]:
        """Return the findings, the waived, and the session's change. Detectors need `kernel`."""
        from hardwon_plugins.guards.engine import detect, settle
        from hardwon_plugins.guards.session_change import changed_since, session_change
        from hardwon_plugins.guards.waivers import Waivers

        workspace, table = self.workspace, self._table()
        began, head_then = self._markers.get("start") or (0, git.head(workspace))
        change, messages = session_change(workspace, began, head_then)
        change.session_messages = messages
        paths = (path for file in change.files for path in (file.path, file.old_path))
        found = self._run(table.for_paths(paths), table).on_change(change)
        if kernel:
            change.files = [f for f in change.files if changed_since(workspace, f.path, began)]
            try:
                found += detect(kernel, change, self._warn) if change.files else []
            except HardwonError as error:
                self._warn(str(error))
        checked = settle(found, Waivers(change, messages, ids=table.ids))
        return checked.findings, checked.waived, change

    def _unsaid(self, found: Iterable[Violation]) -> list[Violation]:
        def key(each: Violation) -> list[Any]:
            place = [each.path, each.code.split() if each.kind == "forbid" else ""]
            return [each.id, each.kind, bool(each.waiver), *(place if each.record_id else ())]

        return [each for each in found if self._markers.first_time("said", key(each))]
