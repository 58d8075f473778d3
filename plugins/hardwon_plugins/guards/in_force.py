"""Finding the guards that are in force. Neither a change nor a slip can turn one off in silence."""

import contextlib
import copy
import json
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from functools import partial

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
from hardwon_plugins.guards.damage import may_matter
from hardwon_plugins.guards.kind_registry import BROKEN, GuardKinds
from hardwon_plugins.guards.model import Guard
from hardwon_plugins.guards.moves import following_moves
from hardwon_plugins.guards.pattern_words import needed_words
from hardwon_plugins.guards.repair import Repair
from hardwon_plugins.guards.table import Table, versions

_RETIRED = ("revoked", "expired", "superseded", "quarantined", "rejected")
_MAX_BODY = 1500


class GuardsInForce:
    """The guards of the active lessons. Where a file is damaged, its last sound version holds.

    With a `base` commit, the committed lessons are read there. Without one, a lesson that was
    deleted or edited since HEAD, and not retired, also keeps the guards that it has at HEAD.
    With `alone`, an old branch adds none of the default branch's lessons to those of `base`.

    Attributes:
        broken: A message for each guard that does not run as it is written.
        notices: Those, and all else that the person should know about these guards.
        valid_until: When the first of these lessons expires, in seconds since the epoch.
    """

    def __init__(
        self, kernel: Kernel, warn: Warn, base: str | None = None, *, alone: bool = False
    ) -> None:
        self._kernel, self._warn, self._alone = kernel, warn, alone
        self.broken = list(filter(None, [kernel.hold_config()]))
        self.notices: list[str] = []
        self.valid_until = float("inf")
        self._guards: dict[str, Guard] = {}
        registry, commit = kernel.registry, base or self._head_if_lessons_differ()
        earlier = config_at(kernel.workspace, commit).plugins if commit else ()
        plugins = list(dict.fromkeys([*registry.config.plugins, *earlier]))
        self.kinds = GuardKinds(registry.plugins, plugins, warn, registry.config.timeout)
        read = partial(self._read, commit=commit, only_then=bool(base))
        kernel.read(read, warn, notice=not base, only=may_matter)
        self.guards = following_moves(kernel.workspace, list(self._guards.values()))
        for guard in (each for each in self.guards if each.kind != BROKEN):
            key = getattr(self.kinds.get(guard.kind), "needs_match_of", "")
            guard.words = needed_words(guard.options.get(key, ""))
        of_config = registry.config.warnings if self.guards else ()
        self.notices = list(dict.fromkeys([*self.broken, *of_config, *self.notices]))
        for notice in self.notices:
            warn(notice)

    def table(self) -> Table:
        """Return the guards in the form that is cached for an agent's hook."""
        on_files = [g for g in self.guards if g.kind == BROKEN or self.kinds.has(g, "check_change")]
        on_commands = [guard for guard in self.guards if self.kinds.has(guard, "check_command")]
        on_commands = list(map(self._for_commands, on_commands))
        table = Table(on_files, on_commands, self.kinds.configured, self.valid_until, self.notices)
        if not (self.notices and self.kinds.configured):
            return table
        # A guard may be waiting for its plugin to be repaired or installed.
        sources = self.kinds.sources()
        modules = (file for each in sources for file in each.rglob("*.py"))
        return table._replace(watched=versions([*sources, *modules, *filter(None, sys.path)]))

    def _for_commands(self, guard: Guard) -> Guard:
        """Return a copy with its kind's keywords. Without any, it is asked about every line."""
        guard = copy.copy(guard)
        guard.words = [[]]
        try:
            if self.kinds.has(guard, "keywords"):
                guard.words = self.kinds.call(guard.kind, lambda k: [*map(list, k.keywords(guard))])
        except HardwonError as error:
            self._warn(str(error))
        return guard

    def _head_if_lessons_differ(self) -> str:
        workspace = self._kernel.workspace
        not_new = "--diff-filter=a"
        differ = git.changed_files(workspace, not_new, "HEAD", under=[".hardwon"], check=False)
        return workspace.commit("HEAD") if differ else ""

    def _read(self, index: Index, commit: str | None, only_then: bool) -> None:
        if not only_then:
            self._take(index, self._kernel.areas, None)
        if not commit:
            return
        then = Revision(self._kernel, index, commit, self._warn, alone=self._alone)
        if then.missing:
            self.broken.append(f"{then.missing[0]}: its guards were not read; fetch it first")
        with contextlib.closing(then):
            self._take(then.index, then.areas, commit, now=None if only_then else index)

    def _take(
        self,
        index: Index,
        areas: Mapping[str, Sequence[str]],
        commit: str | None,
        now: Index | None = None,
    ) -> None:
        """Add the guards of an index. With `now`, add only those that still run, and in silence."""
        repair = Repair(self._kernel, self.kinds, index, commit, areas)
        for record in self._not_retired(repair.lessons(self._active(index)), now or index):
            self.valid_until = min(self.valid_until, seconds(record.expires) or float("inf"))
            guards = guards_of(record, self.kinds, repair.areas, ignore_warning, broken=not now)
            for guard in guards:
                key = json.dumps([record.id, guard.options, guard.scope], sort_keys=True)
                self._guards.setdefault(key, guard)
        if not now:
            self.notices += [*repair.notices, *(text for _, text in repair.broken)]
            # The change that repairs a file must not fail for what is wrong with it at the base.
            workspace, mended = self._kernel.workspace, list[str]()
            if commit and repair.broken:
                mended = git.changed_files(workspace, commit, under=[".hardwon"], check=False)
            self.broken += [text for key, text in repair.broken if key not in mended]

    def _active(self, index: Index) -> list[Record]:
        """Return the approved lessons that have guards, also those that are withheld as edited."""
        entries = [entry for _, _, entry in index.facets("guard", [""])]
        records = index.load(entry.row for entry in entries)

        def is_replaced(record: Record) -> bool:
            return bool((first := index.get(record.id)) and _speaks_for(first, record))

        own = [records[e.row] for e in entries if not (e.shadowed and is_replaced(records[e.row]))]
        marked = self._kernel.gate(index, ignore_warning).mark_withheld(own)
        valid = (each for each in marked if cause_of(each.withheld) is not Cause.INVALIDATED)
        return sorted(self._not_retired(valid, index), key=lambda record: record.id)

    def _not_retired(self, records: Iterable[Record], index: Index) -> list[Record]:
        gate = self._kernel.gate(index, ignore_warning)
        successors: dict[str, list[int]] = {}
        for _, old, entry in index.facets("supersedes", [""]):
            if not entry.shadowed and cause_of(gate.withholds_entry(entry)) is not Cause.EDITED:
                successors.setdefault(old, []).append(entry.row)

        def is_retired(record: Record) -> bool:
            retiring = [*index.load(successors.get(record.id, ())).values()]
            now = index.with_id(record.id)
            if all(each.status in _RETIRED for each in now):
                retiring += now
            expired = (seconds(record.expires) or float("inf")) <= time.time()
            return expired or any(_speaks_for(each, record) for each in retiring)

        return [record for record in records if not is_retired(record)]


def _speaks_for(other: Record, record: Record) -> bool:
    """Return whether `other` may retire or replace a lesson. Only the team retires the team's."""
    return record.tier != "project" or (other.tier == "project" and not other.agent_written)


def guards_of(
    record: Record,
    kinds: GuardKinds,
    areas: Mapping[str, Sequence[str]],
    on_broken: Warn,
    *,
    broken: bool = False,
) -> list[Guard]:
    """Return a record's guards, ready to run. `GuardKinds.parse_all` describes the last two."""
    lesson = {"id": record.id, "title": record.title, "body": shorten(record.body, _MAX_BODY)}
    lesson["source"] = record.origin.source or record.location
    scope = {"files": record.files, "anchors": record.anchors}
    guards = kinds.parse_all(record, on_broken, broken=broken)
    for guard in guards:
        guard.lesson, guard.advisory = lesson, record.agent_written
        guard.scope = scope | {"areas": {area: areas.get(area, ()) for area in record.areas}}
    return guards
