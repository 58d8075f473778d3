"""Finding the guards that are in force. A change cannot weaken the guards that judge it."""

import contextlib
import json
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from hardwon import HardwonError, Record, git
from hardwon.kernel import (
    Cause,
    Index,
    Kernel,
    Revision,
    cause_of,
    config_at,
    ignore_warning,
    seconds,
)
from hardwon.plugin import Warn, shorten
from hardwon_plugins.guards.kind_registry import GuardKinds
from hardwon_plugins.guards.model import Guard
from hardwon_plugins.guards.table import Table

_RETIRED = ("revoked", "expired", "superseded", "quarantined", "rejected")
_MAX_BODY = 1500


class GuardsInForce:
    """The guards of the active lessons.

    With a `base` commit, the committed lessons are read there. Without one, a lesson that was
    deleted or edited since HEAD, and not retired, also keeps the guards that it has at HEAD.
    With `alone`, an old branch adds none of the default branch's lessons to those of `base`.

    Attributes:
        broken: A message for each guard that cannot run.
        valid_until: When the first of these lessons expires, in seconds since the epoch.
    """

    def __init__(
        self, kernel: Kernel, warn: Warn, base: str | None = None, *, alone: bool = False
    ) -> None:
        self._kernel, self._kernel, self._warn = kernel, kernel, warn
        self._alone = alone
        self.broken: list[str] = []
        self.valid_until = float("inf")
        self._guards: dict[str, Guard] = {}
        registry, commit = self._kernel.registry, base or self._head_if_lessons_differ()
        earlier = config_at(self._kernel.workspace, commit).plugins if commit else ()
        plugins = list(dict.fromkeys([*registry.config.plugins, *earlier]))
        self.kinds = GuardKinds(registry.plugins, plugins, warn, registry.config.timeout)
        self._kernel.read(
            lambda index: self._read(index, commit, only_then=bool(base)), warn, notice=not base
        )
        self.guards = list(self._guards.values())

    def table(self, warn: Warn) -> Table:
        """Return the guards in the form that is cached for an agent's hook."""

        def keywords(guard: Guard, kind: Any) -> list[list[str]]:
            return [*map(list, kind.keywords(guard))] if hasattr(kind, "keywords") else [[]]

        on_files, on_commands = [], []
        for guard in self.guards:
            if hasattr(self.kinds.get(guard.kind), "check_change"):
                on_files.append(vars(guard))
            if hasattr(self.kinds.get(guard.kind), "check_command"):
                try:
                    on_commands.append(
                        (vars(guard), self.kinds.call(guard.kind, partial(keywords, guard)))
                    )
                except HardwonError as error:
                    warn(str(error))
        return Table(on_files, on_commands, self.kinds.configured, self.valid_until, self.broken)

    def _head_if_lessons_differ(self) -> str:
        workspace = self._kernel.workspace
        not_new = "--diff-filter=a"
        differ = git.changed_files(workspace, not_new, "HEAD", under=[".hardwon"], check=False)
        return workspace.commit("HEAD") if differ else ""

    def _read(self, index: Index, commit: str | None, *, only_then: bool) -> None:
        if not only_then:
            self._add(self._active(index, self._warn), self._kernel.areas)
        if not commit:
            return
        then = Revision(self._kernel, index, commit, self._warn, alone=self._alone)
        if then.missing:
            self.broken.append(f"{then.missing[0]}: its guards were not read; fetch it first")
        with contextlib.closing(then):
            records = self._active(then.index, self._warn if only_then else ignore_warning)
            self._add(records if only_then else self._not_retired(records, index), then.areas)

    def _active(self, index: Index, warn: Warn) -> list[Record]:
        guarded = index.load(row for _, _, rows in index.facet_rows("guard", [""]) for row in rows)
        entries = {entry.row: entry for entry in index.entries(guarded)}
        records = [record for row, record in guarded.items() if not entries[row].shadowed]
        marked = self._kernel.gate(index, warn).mark_withheld(records)
        return sorted((record for record in marked if not record.withheld), key=lambda r: r.id)

    def _not_retired(self, records: Iterable[Record], index: Index) -> list[Record]:
        gate = self._kernel.gate(index, ignore_warning)

        def is_retired(now: Record | None) -> bool:
            if now is None:
                return False
            return now.status in _RETIRED or cause_of(gate.withholds(now)) is Cause.SUPERSEDED

        return [record for record in records if not is_retired(index.get(record.id))]

    def _add(self, records: Iterable[Record], areas: Mapping[str, Sequence[str]]) -> None:
        for record in records:
            if not record.guards_approved:
                self._warn(
                    f"{record.location}: its guards are off until they are approved; "
                    f"read them, then run `hardwon approve {record.id}`"
                )
                continue
            self.valid_until = min(self.valid_until, seconds(record.expires) or float("inf"))
            for guard in guards_of(record, self.kinds, areas, self.broken.append):
                key = json.dumps([record.id, guard.options, guard.scope], sort_keys=True)
                self._guards.setdefault(key, guard)


def guards_of(
    record: Record, kinds: GuardKinds, areas: Mapping[str, Sequence[str]], on_broken: Warn
) -> list[Guard]:
    """Return a record's guards, ready to run. Report those that cannot to `on_broken`."""
    lesson = {"id": record.id, "title": record.title, "body": shorten(record.body, _MAX_BODY)}
    lesson["source"] = record.origin.source or record.location
    scope = {"files": record.files, "anchors": record.anchors}
    guards = kinds.parse_all(record, on_broken)
    for guard in guards:
        guard.lesson, guard.advisory = lesson, record.agent_written
        guard.scope = scope | {"areas": {area: areas.get(area, ()) for area in record.areas}}
    return guards
