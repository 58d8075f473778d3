"""Running guards for a session. This is imported only once a guard applies."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

from hardwon.kernel import Plugins, replace
from hardwon.plugin import Change, Checked, FileChange, Violation
from hardwon_plugins.guards import tally
from hardwon_plugins.guards.agent_text import ruling_on
from hardwon_plugins.guards.engine import Run, not_checked, settle
from hardwon_plugins.guards.kind_registry import GuardKinds
from hardwon_plugins.guards.model import WHOLE_FILE_KINDS, Command, Guard
from hardwon_plugins.guards.ruling import Ruling, combined
from hardwon_plugins.guards.session import GuardSession
from hardwon_plugins.guards.table import Table
from hardwon_plugins.guards.waivers import Waivers

# In an agent, one slow pattern must leave time for the other guards.
_SEARCH_SECONDS = 0.25
_MAX_REMINDERS = 3


class SessionRun(Run):
    """One run of some of a table's guards. It also notes what the person must be told."""

    def __init__(self, session: GuardSession, table: Table, guards: Sequence[Guard]) -> None:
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

    def before_command(self, command: Command, satisfied: Callable[[Guard], bool]) -> Ruling:
        """Judge a shell line. A guard that only warns speaks only the first time."""
        first_time = partial(self._session.markers.first_time, "denied")
        found = [
            each
            for each in self.on_command(command, satisfied)
            if each.action == "block" or first_time(each.id, each.kind, command.line)
        ]
        checked = self._settle_call(found, Waivers(command=command.line, ids=self._table.ids))
        return ruling_on("block" if checked.fails() else "once", checked.findings)

    def before_edits(
        self, change: Change, applies: Mapping[str, Callable[[str], str]], *, reminds: bool
    ) -> Ruling:
        """Judge edits. A guard that cannot judge whole files is asked about the edits' own text."""
        checked = self._judge_edit(change)
        judged = [each for each in checked.findings if not each.unjudged]
        doubts = [each for each in checked.findings if each.unjudged]
        if doubts and self._only_edits_plugins(change):  # It may be their repair.
            doubts = [each for each in doubts if self._kinds.is_built_in(each.kind)]
        if doubts and all((texts := {path: apply("") for path, apply in applies.items()}).values()):
            doubts = self._judge_texts(change, texts, {each.id for each in doubts})
        if any(each.action == "block" for each in (*doubts, *judged)):
            return ruling_on("block", [*doubts, *judged])
        ruling = ruling_on("warn", judged)
        return remind(self._session, ruling, checked.reminders) if reminds else ruling

    def after_edit(self, change: Change) -> Ruling:
        return ruling_on("warn", self._judge_edit(change).findings)

    def settle(self, found: Sequence[Violation], waivers: Waivers) -> Checked:
        """Apply the waivers. Of a warning guard that could not judge, only the person hears."""
        checked, unjudged = settle(found, waivers)
        for problem in map(not_checked, unjudged):
            self._session.warn(problem)
            self._session.tell(problem)
        return replace(checked, reminders=[each for each in checked.reminders if each.record_id])

    def _judge_edit(self, change: Change) -> Checked:
        found = self.on_change(change, whole=False)
        return self._settle_call(found, Waivers(change, ids=self._table.ids))

    def _judge_texts(
        self, change: Change, texts: Mapping[str, str], ids: set[str]
    ) -> list[Violation]:
        """Return what these lessons' blocking guards find if each file held only this text."""

        def read(path: str) -> tuple[str, str]:
            return "", texts.get(path, "")

        files = [
            FileChange(f.path, f.old_path, partial(read, f.path), f.deleted) for f in change.files
        ]
        guards = [g for g in self._guards if g.lesson["id"] in ids and g.action == "block"]
        again = SessionRun(self._session, self._table, guards)
        return [*again._judge_edit(Change(files, is_committed=change.is_committed)).findings]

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


def unsaid(session: GuardSession, found: Iterable[Violation]) -> list[Violation]:
    """Return the violations that are new to a session, and note them as said."""

    def key(each: Violation) -> list[object]:
        place = [each.path, "" if each.kind in WHOLE_FILE_KINDS else each.code.split()]
        return [each.id, each.kind, bool(each.waiver), *(place if each.record_id else ())]

    return [each for each in found if session.markers.is_new("said", key(each))]


def remind(session: GuardSession, ruling: Ruling, reminders: Sequence[Violation]) -> Ruling:
    """Add the lessons whose cues fired, apart from those that the session has had."""
    due = [e for e in reminders if not (e.id in ruling.ids or session.markers.get("cued", e.id))]
    unsaid(session, due)  # Those that are only counted do not come back at the end of the turn.
    due = tally.rarest_first(due, session.workspace.cache)
    tally.note(session.workspace.cache, due)
    added = ruling_on("remind", due, _MAX_REMINDERS)
    for id in (shown := added.ids[:_MAX_REMINDERS]):
        session.markers.put("cued", id, value=True)
    return combined([ruling, added._replace(ids=shown)])


def waiver_notices(waived: Sequence[Violation]) -> dict[object, str]:
    return {
        (each.id, each.path, each.waiver, *each.code.split()): (
            f"the agent waived {each.id} in {each.path or 'a command'} ({each.waiver})"
        )
        for each in waived
        if each.action != "remind"
    }
