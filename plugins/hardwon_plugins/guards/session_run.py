"""Running guards for a session. This is imported only once a guard applies."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from hardwon.kernel import Plugins, replace
from hardwon.plugin import Change, Checked, FileChange, Violation
from hardwon_plugins.guards import tally
from hardwon_plugins.guards.engine import Run, not_checked, settle
from hardwon_plugins.guards.kind_registry import GuardKinds
from hardwon_plugins.guards.model import Command, Guard
from hardwon_plugins.guards.session_base import SessionBase
from hardwon_plugins.guards.table import Table
from hardwon_plugins.guards.waivers import Waivers

# In an agent, one slow pattern must leave time for the other guards.
_SEARCH_SECONDS = 0.25


class SessionRun(Run):
    """One run of some of a table's guards. It also notes what the person must be told."""

    def __init__(self, session: SessionBase, table: Table, guards: Sequence[Guard]) -> None:
        self._session, self._table, self._cache = session, table, session.workspace.cache
        super().__init__(guards, GuardKinds(Plugins(self._cache), table.plugins, session.warn))
        session.markers.put("writable", value=True)
        if guards and not session.markers.get("writable"):
            session.tell(
                f"{self._cache} cannot be written, so guards that only warn may repeat "
                "or stay silent; free some space, or check its permissions"
            )
        for guard in guards:
            guard.seconds_left = _SEARCH_SECONDS

    def judge_command(self, command: Command, satisfied: Callable[[Guard], bool]) -> Checked:
        """Judge a shell line. A guard that only warns speaks only the first time."""
        first_time = partial(self._session.markers.first_time, "denied")
        found = [
            each
            for each in self.on_command(command, satisfied)
            if each.action == "block" or first_time(each.id, each.kind, command.line)
        ]
        return self._settle_call(found, Waivers(command=command.line, ids=self._table.ids))

    def judge_edit(self, change: Change) -> Checked:
        found = self.on_change(change, whole=False)
        return self._settle_call(found, Waivers(change, ids=self._table.ids))

    def judge_planned(self, change: Change, applies: Mapping[str, Callable[[str], str]]) -> Checked:
        """Judge edits. A guard that cannot judge whole files is asked about the edits' own text."""
        checked = self.judge_edit(change)
        if checked.findings and self._only_edits_plugins(change):  # It may be their repair.
            is_built_in = self._kinds.is_built_in
            kept = [e for e in checked.findings if not e.unjudged or is_built_in(e.kind)]
            checked = replace(checked, findings=kept)
        if not (doubts := {each.id for each in checked.findings if each.unjudged}):
            return checked
        judged = [each for each in checked.findings if not each.unjudged]
        texts = {path: apply("") for path, apply in applies.items()}
        if not all(texts.values()):
            unjudged = [each for each in checked.findings if each.unjudged]
            return replace(checked, findings=[*unjudged, *judged])

        def read(path: str) -> tuple[str, str]:
            return "", texts.get(path, "")

        files = [
            FileChange(f.path, f.old_path, partial(read, f.path), f.deleted) for f in change.files
        ]
        guards = [g for g in self._table.for_paths(change.names) if g.lesson["id"] in doubts]
        again = SessionRun(self._session, self._table, [g for g in guards if g.action == "block"])
        own = again.judge_edit(Change(files, is_committed=change.is_committed))
        return replace(checked, findings=[*own.findings, *judged])

    def settle(self, found: Sequence[Violation], waivers: Waivers) -> Checked:
        """Apply the waivers. Of a warning guard that could not judge, only the person hears."""
        checked, unjudged = settle(found, waivers)
        for problem in map(not_checked, unjudged):
            self._session.warn(problem)
            self._session.tell(problem)
        return replace(checked, reminders=[each for each in checked.reminders if each.record_id])

    def _only_edits_plugins(self, change: Change) -> bool:
        root, sources = self._session.workspace.root, self._kinds.sources()
        return all(any(map((root / name).is_relative_to, sources)) for name in change.names)

    def _settle_call(self, found: Sequence[Violation], waivers: Waivers) -> Checked:
        checked, session = self.settle(found, waivers), self._session
        tally.note(self._cache, [*checked.findings, *checked.waived])
        if all(each.action != "block" or each.unjudged for each in checked.findings):
            # A waiver in a file is told once it stands there, if the turn's end will look.
            due = [each for each in checked.waived if not (each.path and session.has_parent)]
            session.notices.update(waiver_notices(due))
        return checked


def waiver_notices(waived: Sequence[Violation]) -> dict[object, str]:
    return {
        (each.id, each.path, each.waiver, *each.code.split()): (
            f"the agent waived {each.id} in {each.path or 'a command'} ({each.waiver})"
        )
        for each in waived
        if each.action != "remind"
    }
