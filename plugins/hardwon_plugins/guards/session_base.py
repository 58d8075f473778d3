"""What the parts of a GuardSession share: the guards in force, and what has been said."""

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from hardwon.kernel import Markers, ignore_warning
from hardwon.plugin import Warn, Workspace
from hardwon_plugins.guards.model import WHOLE_FILE_KINDS, Guard
from hardwon_plugins.guards.ruling import Ruling
from hardwon_plugins.guards.table import Table, load_table

if TYPE_CHECKING:
    from hardwon.kernel import Kernel
    from hardwon.plugin import Violation
    from hardwon_plugins.guards.session_run import SessionRun

_MAX_NOTICES = 10


class SessionBase:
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

    @property
    def has_parent(self) -> bool:
        """Whether the session itself works in this checkout, and so ends its turns here."""
        return bool(self.markers.get("parent"))

    def with_notices(self, ruling: Ruling) -> Ruling:
        """Add what the person has yet to be told. Each thing is told once a session."""
        notices, self.notices = self.notices, {}
        if not (new := [text for key, text in notices.items() if self.markers.is_new(key)]):
            return ruling
        from hardwon.plugin import one_line, redact, shorten

        if len(new) > _MAX_NOTICES:
            new[_MAX_NOTICES:] = [f"{len(new) - _MAX_NOTICES} more; run `hardwon check`"]
        lines = [f"hardwon: {shorten(one_line(redact(each)[0]), 400)}" for each in new]
        return ruling._replace(notice="\n".join([ruling.notice, *lines]).strip())

    def tell(self, *notices: str) -> None:
        self.notices.update(zip(notices, notices, strict=True))

    def unsaid(self, found: Iterable["Violation"]) -> list["Violation"]:
        """Return the violations that are new to this session, and note them as said."""

        def key(each: "Violation") -> list[Any]:
            place = [each.path, "" if each.kind in WHOLE_FILE_KINDS else each.code.split()]
            return [each.id, each.kind, bool(each.waiver), *(place if each.record_id else ())]

        return [each for each in found if self.markers.is_new("said", key(each))]

    def remind(self, ruling: Ruling, reminders: Sequence["Violation"]) -> Ruling:
        """Add the lessons whose cues fired, apart from those that this session has had."""
        due = [e for e in reminders if not (e.id in ruling.ids or self.markers.get("cued", e.id))]
        if not due:
            return ruling
        from hardwon_plugins.guards import tally
        from hardwon_plugins.guards.agent_text import agent_text
        from hardwon_plugins.guards.reminders import MAX_SHOWN, rarest_first

        self.unsaid(due)  # Those that are only counted do not come back at the end of the turn.
        due = rarest_first(due, self.workspace.cache)
        tally.note(self.workspace.cache, due)
        shown = list(dict.fromkeys(each.id for each in due))[:MAX_SHOWN]
        for id in shown:
            self.markers.put("cued", id, value=True)
        text = f"{ruling.text}\n\n{agent_text('remind', due, MAX_SHOWN)}".strip()
        return ruling._replace(text=text, ids=[*ruling.ids, *shown])

    def open(self) -> "Kernel":
        from hardwon.kernel import Kernel

        kernel = Kernel(self.workspace.cwd, self.warn, timeout=self._timeout)
        kernel.hold_config()
        return kernel

    def table(self) -> Table:
        table = load_table(self.workspace, self._compute_table)
        self.tell(*table.notices)
        return table

    def _run(self, table: Table, guards: list[Guard]) -> "SessionRun":
        from hardwon_plugins.guards.session_run import SessionRun

        return SessionRun(self, table, guards)

    def _compute_table(self) -> Table:
        from hardwon_plugins.guards.in_force import GuardsInForce

        with self.open() as kernel:
            in_force = GuardsInForce(kernel, self.warn)
            self.complete = kernel.complete
        table = in_force.table()
        return table if self.complete else table._replace(valid_until=0)
