"""What both halves of a GuardSession share: the guards in force, and running them."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from hardwon.kernel import Markers, ignore_warning
from hardwon.plugin import Warn, Workspace
from hardwon_plugins.guards.model import Guard
from hardwon_plugins.guards.ruling import Ruling
from hardwon_plugins.guards.table import Table, load_table

if TYPE_CHECKING:
    from hardwon.kernel import Kernel
    from hardwon.plugin import Checked, Violation
    from hardwon_plugins.guards.engine import Run
    from hardwon_plugins.guards.kind_registry import GuardKinds
    from hardwon_plugins.guards.waivers import Waivers

# In an agent, one slow pattern must leave time for the other guards.
_SEARCH_SECONDS = 0.25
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
        self._id, self._timeout, self._warn = id, timeout, on_warning
        self._markers = Markers(self.workspace.cache, id)
        self._notices: dict[object, str] = {}  # For the person, each under what makes it new.

    @property
    def has_parent(self) -> bool:
        """Whether the session itself works in this checkout, and so ends its turns here."""
        return bool(self._markers.get("parent"))

    def with_notices(self, ruling: Ruling) -> Ruling:
        """Add what the person has yet to be told. Each thing is told once a session."""
        notices, self._notices = self._notices, {}
        if not (new := [text for key, text in notices.items() if self._markers.is_new(key)]):
            return ruling
        from hardwon.plugin import one_line, redact, shorten

        if len(new) > _MAX_NOTICES:
            new[_MAX_NOTICES:] = [f"{len(new) - _MAX_NOTICES} more; run `hardwon check`"]
        lines = [f"hardwon: {shorten(one_line(redact(each)[0]), 400)}" for each in new]
        return ruling._replace(notice="\n".join([ruling.notice, *lines]).strip())

    def _tell(self, *notices: str) -> None:
        self._notices.update(zip(notices, notices, strict=True))

    def _open(self) -> "Kernel":
        from hardwon.kernel import Kernel

        kernel = Kernel(self.workspace.cwd, self._warn, timeout=self._timeout)
        kernel.hold_config()
        return kernel

    def _table(self) -> Table:
        table = load_table(self.workspace, self._compute_table)
        self._tell(*table.notices)
        return table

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
        from hardwon_plugins.guards.engine import Run

        self._markers.put("writable", value=True)
        if guards and not self._markers.get("writable"):
            self._tell(
                f"{self.workspace.cache} cannot be written, so guards that only warn may repeat "
                "or stay silent; free some space, or check its permissions"
            )
        for guard in guards:
            guard.seconds_left = _SEARCH_SECONDS
        return Run(guards, self._kinds(table))

    def _kinds(self, table: Table) -> "GuardKinds":
        from hardwon.kernel import Plugins
        from hardwon_plugins.guards.kind_registry import GuardKinds

        return GuardKinds(Plugins(self.workspace.cache), table.plugins, self._warn)

    def _settle(
        self, run: "Run", found: list["Violation"], waivers: "Waivers"
    ) -> Sequence["Violation"]:
        return self._settle_call(run, found, waivers).findings

    def _settle_call(self, run: "Run", found: list["Violation"], waivers: "Waivers") -> "Checked":
        from hardwon_plugins.guards import tally

        checked = self._sort_out(run, found, waivers)
        tally.note(self.workspace.cache, [*checked.findings, *checked.waived])
        if all(each.action != "block" or each.unjudged for each in checked.findings):
            # A waiver in a file is told once it stands there, if the turn's end will look.
            due = [each for each in checked.waived if not (each.path and self.has_parent)]
            self._notices.update(waiver_notices(due))
        return checked

    def _sort_out(self, run: "Run", found: list["Violation"], waivers: "Waivers") -> "Checked":
        """Apply the waivers. Of a warning guard that could not judge, only the person hears."""
        from hardwon.kernel import replace
        from hardwon_plugins.guards.engine import not_checked, settle

        for problem in run.skipped:
            self._warn(problem)
        checked = settle(found, waivers)
        for each in (e for e in (*checked.findings, *checked.reminders) if e.unjudged):
            self._tell(not_checked(each))
        return replace(
            checked,
            findings=[e for e in checked.findings if e.action == "block" or not e.unjudged],
            reminders=[e for e in checked.reminders if e.record_id and not e.unjudged],
        )


def waiver_notices(waived: Sequence["Violation"]) -> dict[object, str]:
    return {
        (each.id, each.path, each.waiver, *each.code.split()): (
            f"the agent waived {each.id} in {each.path or 'a command'} ({each.waiver})"
        )
        for each in waived
        if each.action != "remind"
    }
