"""Guards inside an agent's loop: before a tool runs, after it, and at the end of a turn.

This runs before every tool call, so it opens the memory only if the cached guards are out of date,
and imports the engine only if a guard applies.
"""

import json
import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from hardwon import HardwonError, git
from hardwon_plugins.guards.model import Guard
from hardwon_plugins.guards.ruling import Ruling, ruling_on
from hardwon_plugins.guards.session_base import waiver_notices
from hardwon_plugins.guards.session_commands import CommandSession
from hardwon_plugins.guards.table import Table, table_version

if TYPE_CHECKING:
    from hardwon.kernel import Kernel
    from hardwon.plugin import Change, Checked, Violation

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
            self._markers.first_time("parent")
        if self.workspace.git_dir and self._markers.first_time("begun"):
            self._markers.prune()
            self._markers.put("start", value=(time.time() - _TO_DISK, git.head(self.workspace)))
            self._markers.put("guards", value=_identities(table := self._table()))
            self._markers.put("table", value=table_version(self.workspace) or None)
            if table.on_files:
                notices, checked = dict(self._notices), self._check_session(None)[0]
                self._notices = notices
                self._unsaid([*checked.findings, *checked.waived, *checked.reminders])
                for key in waiver_notices(checked.waived):
                    self._markers.is_new(key)

    def before_edits(self, edits: Sequence[Edit]) -> Ruling:
        """Judge one tool call's edits. A guard that only warns lets them pass, with its lesson."""
        relative = self.workspace.relative
        inside = [(relative(e.path), relative(e.new_path or e.path), e.apply) for e in edits]
        table, ruling, reminders = self._table(), Ruling(), list["Violation"]()
        if guards := table.for_paths(path or "" for each in inside for path in each[:2]):
            from hardwon.kernel import planned_change

            change = planned_change(self.workspace, inside)
            if not (guards := [each for each in guards if each.may_fire(change)]):
                self._expect(change)
        if guards:
            from hardwon_plugins.guards.waivers import Waivers

            run = self._run(guards, table)
            found = run.on_change(change, whole=False)
            checked = self._settle_call(run, found, Waivers(change, ids=table.ids))
            findings = list(checked.findings)
            if doubts := [each for each in findings if each.unjudged]:
                applies = {new or old or "": apply for old, new, apply in inside}
                findings = [each for each in findings if not each.unjudged]
                findings[:0] = self._by_own_text(change, applies, table, doubts)
            blocks = any(each.action == "block" for each in findings)
            ruling = ruling_on("block" if blocks else "warn", findings, deny=blocks)
            reminders += checked.reminders
            if not blocks:
                self._expect(change)
        if (ruling.ask or not ruling.deny) and (how := self._weakening(edits, table)):
            text = f"hardwon: this edit may turn a guard off, which is a person's decision: {how}."
            ruling = Ruling(True, f"{text}\n{ruling.text}".strip(), ruling.ids, ask=True)
        return self.with_notices(ruling if ruling.deny else self._remind(ruling, reminders))

    def end_of_turn(self) -> Ruling:
        """Return what the session's changes still break, apart from what was said before."""
        if self.workspace.git_dir is None:
            return Ruling()
        with self._open() as kernel:
            checked, change = self._check_session(kernel)
            asides = kernel.emit("end_of_turn", change=change, session=self._id)
        from hardwon_plugins.guards import tally

        findings = self._unsaid(checked.findings)
        tally.note(self.workspace.cache, [*findings, *self._unsaid(checked.waived)])
        ruling = ruling_on("end", findings)
        text = "\n\n".join(filter(None, [ruling.text, *asides]))
        ruling = ruling._replace(text=text)
        if text or not self._markers.get("held for a cue"):
            ruling = self._remind(ruling, self._unsaid(checked.reminders))
        if ruling.text and not text:
            self._markers.put("held for a cue", value=True)
        self._note_for_person(checked)
        return self.with_notices(ruling._replace(deny=bool(ruling.text)))

    def end_of_extra_turn(self) -> Ruling:
        """Note what the person must hear after a turn that `end_of_turn` asked for."""
        if self.workspace.git_dir:
            self._note_for_person(self._check_session(None)[0])
        return self.with_notices(Ruling())

    def hold(self, key: str, text: str) -> None:
        """Keep a warning for `take`, in a host that can show it only after the tool has run."""
        self._markers.put("held", key, value=text)

    def take(self, key: str) -> str:
        text = self._markers.get("held", key) or ""
        self._markers.delete("held", key)
        return text

    def _by_own_text(
        self,
        edits: "Change",
        applies: dict[str, Apply],
        table: Table,
        doubts: Sequence["Violation"],
    ) -> Sequence["Violation"]:
        """Ask the guards that could not judge whole files about the edits' own text."""
        from hardwon.plugin import Change, FileChange
        from hardwon_plugins.guards.waivers import Waivers

        texts = {path: apply("") for path, apply in applies.items() if apply}
        if not all(texts.values()):
            return doubts

        def read(path: str) -> tuple[str, str]:
            return "", texts.get(path, "")

        files = [
            FileChange(f.path, f.old_path, partial(read, f.path), f.deleted) for f in edits.files
        ]
        change = Change(files, is_committed=edits.is_committed)
        ids = {each.id for each in doubts}
        guards = [g for g in table.for_paths(edits.names) if g.lesson["id"] in ids]
        run = self._run([each for each in guards if each.action == "block"], table)
        return self._settle(run, run.on_change(change, whole=False), Waivers(change, ids=table.ids))

    def _weakening(self, edits: Sequence[Edit], table: Table) -> str:
        """Return how these edits to hardwon's own files may turn a guard off, if they may."""
        workspace = self.workspace
        for path, apply in _writes(workspace.cwd, edits) if table.ids else ():
            folders = [workspace.root / ".hardwon", workspace.private]
            if f"{os.sep}memory{os.sep}" in path and path.endswith(".md"):
                folders.append(workspace.home.resolve() / "memory")  # It is slow to find.
            if path.lower().startswith(tuple(f"{each}{os.sep}".lower() for each in folders)):
                from hardwon_plugins.guards.own_files import weakening

                if how := weakening(workspace, _enforced(table), table.notices, Path(path), apply):
                    return f"{workspace.display(Path(path))} {how}"
        return ""

    def _remind(self, ruling: Ruling, reminders: Sequence["Violation"]) -> Ruling:
        """Add the lessons whose cues fired, apart from those that this session has had."""
        due = [e for e in reminders if not (e.id in ruling.ids or self._markers.get("cued", e.id))]
        if not due:
            return ruling
        from hardwon_plugins.guards import tally
        from hardwon_plugins.guards.agent_text import agent_text
        from hardwon_plugins.guards.reminders import MAX_SHOWN, rarest_first

        self._unsaid(due)  # Those that are only counted do not come back at the end of the turn.
        due = rarest_first(due, self.workspace.cache)
        tally.note(self.workspace.cache, due)
        shown = list(dict.fromkeys(each.id for each in due))[:MAX_SHOWN]
        for id in shown:
            self._markers.put("cued", id, value=True)
        text = f"{ruling.text}\n\n{agent_text('remind', due, MAX_SHOWN)}".strip()
        return ruling._replace(text=text, ids=[*ruling.ids, *shown])

    def _note_for_person(self, checked: "Checked") -> None:
        """Tell the person of the agent's waivers, and of guards that are off or cannot judge."""
        self._notices.update(waiver_notices(checked.waived))
        is_as_it_was = self._markers.get("table") == table_version(self.workspace)
        if is_as_it_was or not (self.complete and (then := self._markers.get("guards"))):
            return
        from hardwon_plugins.guards.session_change import changed_since

        now, began = _identities(self._table()), (self._markers.get("start") or [0])[0]
        ids = {(then | now)[key] for key in then.keys() ^ now.keys()}
        # Until such an edit is committed the old guard holds too, so the table does not show it.
        edited = git.changed_files(self.workspace, "HEAD", under=[".hardwon"], check=False)
        ids |= {Path(path).stem for path in edited if changed_since(self.workspace, path, began)}
        for id in sorted(ids.intersection(then.values())):
            self._tell(f"the guarded lesson {id} was changed or turned off during this session")

    def _check_session(self, kernel: "Kernel | None") -> tuple["Checked", "Change"]:
        """Return what the session's change breaks, and that change. Detectors need `kernel`."""
        from hardwon_plugins.guards.engine import detect
        from hardwon_plugins.guards.session_change import changed_since, session_change
        from hardwon_plugins.guards.waivers import Waivers

        workspace, table = self.workspace, self._table()
        began, head_then = self._markers.get("start") or (0, git.head(workspace))
        change, messages = session_change(workspace, began, head_then)
        change.session_messages = messages
        paths = (path for file in change.files for path in (file.path, file.old_path))
        run = self._run([g for g in table.for_paths(paths) if g.may_fire(change)], table)
        found = run.on_change(change)
        if kernel:
            change.files = [f for f in change.files if changed_since(workspace, f.path, began)]
            try:
                found += detect(kernel, change, self._warn) if change.files else []
            except HardwonError as error:
                self._warn(str(error))
        return self._sort_out(run, found, Waivers(change, messages, ids=table.ids)), change

    def _unsaid(self, found: Iterable["Violation"]) -> list["Violation"]:
        def key(each: "Violation") -> list[Any]:
            place = [each.path, "" if each.kind in ("protect", "together") else each.code.split()]
            return [each.id, each.kind, bool(each.waiver), *(place if each.record_id else ())]

        return [each for each in found if self._markers.is_new("said", key(each))]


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


def _enforced(table: Table) -> list[Guard]:
    """Return the guards that only a person may turn off: all but cues and an agent's own."""
    guards = (Guard(**each) for each in (*table.on_files, *(v for v, _ in table.on_commands)))
    return [each for each in guards if not each.advisory and each.action != "remind"]


def _identities(table: Table) -> dict[str, str]:
    """Map a name for each guard, which changes if it or its scope does, to its lesson's id."""
    named = ((g.lesson["id"], g.options, g.scope) for g in _enforced(table))
    return {json.dumps(each): each[0] for each in named}
