"""What both halves of a GuardSession share: the guards in force, and running them."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from hardwon.kernel import Markers, ignore_warning
from hardwon.plugin import Violation, Warn, Workspace
from hardwon_plugins.guards.model import Guard
from hardwon_plugins.guards.table import Table, load_table

if TYPE_CHECKING:
    from hardwon.kernel import Kernel
    from hardwon_plugins.guards.engine import Run
    from hardwon_plugins.guards.waivers import Waivers

# In an agent, one slow pattern must leave time for the other guards.
_SEARCH_SECONDS = 0.25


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

    def _open(self) -> "Kernel":
        from hardwon.kernel import Kernel

        kernel = Kernel(self.workspace.cwd, self._warn, timeout=self._timeout)
        kernel.hold_config()
        return kernel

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
