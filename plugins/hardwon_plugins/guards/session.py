"""Guards inside an agent's loop: before a tool runs, after it, and at the end of a turn.

This runs before every tool call, so it opens the memory only if the cached guards are out of date,
and imports the engine only if a guard applies.
"""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from hardwon import git
from hardwon_plugins.guards.ruling import Ruling, combined, ruling_on
from hardwon_plugins.guards.session_commands import CommandSession, checksum
from hardwon_plugins.guards.table import Table, table_version

if TYPE_CHECKING:
    from hardwon.plugin import Violation

Apply = Callable[[str], str] | None

_TO_DISK = 0.02  # A file's time can lag the clock by this much.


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


class GuardSession(CommandSession):
    """Applies the guards to one conversation. The same `id` resumes it, in any process.

    Args:
        root: Any folder of the repository. Relative paths are read from here.
        timeout: The seconds that indexing may take. If it is cut short, `complete` is false.
    """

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
        table, ruling, reminders = self.table(), Ruling(), list["Violation"]()
        if guards := table.for_paths(path or "" for each in inside for path in each[:2]):
            from hardwon.kernel import planned_change

            change = planned_change(self.workspace, inside)
            if guards := [each for each in guards if each.may_fire(change)]:
                applies = {new or old or "": apply for old, new, apply in inside if apply}
                checked = self._run(table, guards).judge_planned(change, applies)
                blocks = any(each.action == "block" for each in checked.findings)
                ruling = ruling_on("block" if blocks else "warn", checked.findings, deny=blocks)
                reminders += checked.reminders
            for file in () if ruling.deny else change.files:  # For `after_edits` to compare.
                self.markers.put("planned", file.path, value=(file.before, checksum(file.after)))
        if (ruling.ask or not ruling.deny) and (how := self._weakening(edits, table)):
            text = f"hardwon: this edit may turn a guard off, which is a person's decision: {how}."
            ruling = Ruling(True, f"{text}\n{ruling.text}".strip(), ruling.ids, ask=True)
        return self.with_notices(ruling if ruling.deny else self.remind(ruling, reminders))

    def after_edits(self, paths: Iterable[str]) -> Ruling:
        """Note that files were edited, so that what had to run first must run again.

        A file that did not turn out as its edit led to expect is judged again.
        """
        inside = list(filter(None, map(self.workspace.relative, paths)))
        self._forget_passes(inside)
        return combined([self._judge_again(path) for path in inside])

    def end_of_turn(self) -> Ruling:
        """Return what the session's changes still break, apart from what was said before."""
        if self.workspace.git_dir is None:
            return Ruling()
        from hardwon_plugins.guards.session_turns import end_turn

        return self.with_notices(end_turn(self))

    def end_of_extra_turn(self) -> Ruling:
        """Note what the person must hear after a turn that `end_of_turn` asked for."""
        if self.workspace.git_dir:
            from hardwon_plugins.guards.session_turns import end_extra_turn

            end_extra_turn(self)
        return self.with_notices(Ruling())

    def hold(self, key: str, text: str) -> None:
        """Keep a warning for `take`, in a host that can show it only after the tool has run."""
        self.markers.put("held", key, value=text)

    def take(self, key: str) -> str:
        text = self.markers.get("held", key) or ""
        self.markers.delete("held", key)
        return text

    def _judge_again(self, path: str) -> Ruling:
        if not (planned := self.markers.get("planned", path)):
            return Ruling()
        from hardwon.kernel import planned_change
        from hardwon.plugin import FileChange

        self.markers.delete("planned", path)
        change = planned_change(self.workspace, [(path, path, str)])
        before, now = planned[0], "".join(file.after for file in change.files)
        if not now or now == before or checksum(now) == planned[1]:
            return Ruling()
        change.files, table = [FileChange(path, path, lambda: (before, now))], self.table()
        checked = self._run(table, table.for_paths([path])).judge_edit(change)
        return ruling_on("warn", checked.findings, deny=False)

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


def _writes(cwd: Path, edits: Sequence[Edit]) -> Iterator[tuple[str, Apply]]:
    """Yield each real file that the edits write or delete. A move does both."""
    for path, apply, new_path in edits:
        old, new = (os.path.realpath(cwd / each) for each in (path, new_path or path))
        yield old, apply if new == old else None
        if apply and new != old:
            yield new, partial(_moved, old, apply)


def _moved(old: str, apply: Callable[[str], str], _replaced: str) -> str:
    from hardwon.plugin import read_text

    return apply(read_text(Path(old)))
