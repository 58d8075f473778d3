"""Taking a damaged lesson's guards, or an area that the config has lost, from git's history."""

import contextlib
import os
import re
from collections.abc import Iterator, Mapping, Sequence

from hardwon import HardwonError, Record, git
from hardwon.kernel import (
    LOCAL,
    SHARED,
    Cause,
    Index,
    Kernel,
    cause_of,
    configs_until,
    ignore_warning,
    replace,
)
from hardwon.plugin import AREAS, Committed, read_bytes
from hardwon_plugins.guards.damage import lost_guard, mentions_a_guard
from hardwon_plugins.guards.kind_registry import GuardKinds

_APPROVED_FIELDS = ("title", "body", "files", "areas", "anchors")
_MARKERS = rb"(?m)^([<|=>])\1{6}(?: .*|\r?)$"


class Repair:
    """The guarded lessons of an index, as of `commit` or else of the working tree.

    Attributes:
        areas: The config's areas, with those that guards need and only an earlier config has.
        broken: Each file with a guard that does not run as it is written, and a message about it.
        notices: What else the person should know.
    """

    def __init__(
        self,
        kernel: Kernel,
        kinds: GuardKinds,
        index: Index,
        commit: str | None,
        areas: Mapping[str, Sequence[str]],
    ) -> None:
        self._kernel, self._kinds, self._index, self._commit = kernel, kinds, index, commit
        providers = kernel.registry.lesson_providers(disabled=True)
        self._readers = {p.name: p for p in providers if isinstance(p.instance, Committed)}
        self._problems: dict[tuple[str, str], list[str]] = {}
        for provider, key, message in index.keyed_problems():
            if provider in (LOCAL, SHARED):
                self._problems.setdefault((provider, key), []).append(message)
        self._history = git.FileHistory(kernel.workspace, commit or "HEAD")
        self.areas = dict(areas)
        self.broken: list[tuple[str, str]] = []
        self.notices: list[str] = []

    def lessons(self, active: Sequence[Record]) -> list[Record]:
        """Return the lessons whose guards hold: the `active` ones, and earlier versions."""
        found = [each for record in active for each in self._holding(record)]
        guarded = {record.location for record in active}
        for (provider, key), messages in self._problems.items():
            records = self._index.load(self._index.rows(provider, [key])).values()
            lost = (r for r in records if r.status == "approved" and not r.guards and lost_guard(r))
            if not records or provider == SHARED or any(lost):
                held = self._last_sound(provider, key)
                if held or mentions_a_guard(next(self._contents(key), ("", b""))[1]):
                    self.broken += [(key, message) for message in messages]
                found += held
            elif key in guarded:
                self.notices += messages  # A slip in a key such as `files` changes the scope.
        for record in found:
            self._find_areas(record)
        return found

    def _holding(self, record: Record) -> list[Record]:
        """Return a lesson with those of its guards that hold, and any earlier version that does."""
        if record.edited and cause_of(record.withheld) is Cause.EDITED:
            record = self._as_approved(record)
        runnable, faults = self._faults(record)
        if record.agent_written or all("cue" in guard for guard in record.guards):
            self.notices += faults  # These can fail nothing.
        else:
            self.broken += [(record.location, fault) for fault in faults]
        held = self._last_sound(record.provider, record.location, record.id) if faults else []
        if not record.guards_approved:
            return held
        # A guard that cannot run judges nothing and says so, unless its earlier form stands in.
        stands_in = held and len(held[0].guards) >= len(record.guards)
        return [replace(record, guards=runnable) if stands_in else record, *held]

    def _faults(self, record: Record) -> tuple[tuple[Mapping[str, object], ...], list[str]]:
        """Return the guards that can run, and a message for whatever keeps others from it."""
        if not record.guards_approved:
            remedy = f"read them, then run `hardwon approve {record.id}`"
            return (), [f"{record.location}: its guards are off until they are approved; {remedy}"]
        faults = [f"{record.location}: {fault}" for fault in [lost_guard(record)] if fault]
        runnable = self._kinds.parse_all(record, faults.append)
        return tuple(guard.options for guard in runnable), faults

    def _as_approved(self, record: Record, *, quietly: bool = False) -> Record:
        """Return an edited lesson with the text and the scope that were approved."""
        digest, key = record.review and record.review.digest, record.location
        versions = (r for _, each, _ in self._versions(record.provider, key) for r in each)
        approved = next((each for each in versions if each.digest == digest), None)
        remedy = f"read it, then run `hardwon approve {record.id}`"
        if approved:
            if not quietly:
                said = f"{key}: edited after approval, so its guards hold as approved; {remedy}"
                self.notices.append(said)
            return replace(record, **{name: getattr(approved, name) for name in _APPROVED_FIELDS})
        if not quietly:
            said = f"{key}: edited after approval; its guards hold, but perhaps in another scope"
            self.broken.append((key, f"{said}; {remedy}"))
        return replace(record, title=record.id, body="Its text waits to be approved again.")

    def _last_sound(self, provider: str, key: str, id: str = "") -> list[Record]:
        """Return the guarded, approved lessons of the newest version of a file that is whole."""
        for commit, records, warned in self._versions(provider, key):
            records = [record for record in records if id in ("", record.id)]
            active = [record for record in records if record.status == "approved"]
            is_whole = records and not (warned and provider == SHARED)
            if is_whole and not any(self._faults(record)[1] for record in active):
                if held := [record for record in active if record.guards]:
                    since = f"as in commit {commit[:12]}" if commit else "as they are written"
                    self.notices.append(f"{key}: until it is put right, its guards hold {since}")
                return [self._as_approved(r, quietly=True) if r.edited else r for r in held]
        return []

    def _contents(self, key: str) -> Iterator[tuple[str, bytes]]:
        if not (self._commit or os.path.islink(self._kernel.workspace.root / key)):
            with contextlib.suppress(HardwonError):
                yield "", read_bytes(self._kernel.workspace.root / key)
        yield from self._history.versions(key)

    def _versions(self, provider: str, key: str) -> Iterator[tuple[str, list[Record], bool]]:
        """Yield each readable version's commit and records, and whether reading it warned."""
        for commit, data in self._contents(key) if provider in self._readers else ():
            # Conflict markers below the front matter leave the guards and their scope whole.
            if front := re.match(rb"(?s)\s*---.*?\n---", data):
                data = front[0] + re.sub(_MARKERS, b"", data[front.end() :])
            warnings: list[str] = []
            with contextlib.suppress(HardwonError):
                reader = self._readers[provider]
                parsed = reader.instance.parse(key, data, warnings.append)
                yield commit, reader.stamp(parsed, key, ignore_warning), bool(warnings)

    def _find_areas(self, record: Record) -> None:
        for area in (a for a in record.areas if a not in AREAS and not self.areas.get(a)):
            earlier = (config.areas.get(area) for config in configs_until(self._history))
            patterns = next(filter(None, earlier), ())
            effect = "its last committed patterns hold" if patterns else "it covers no file"
            said = f'the config does not define its area "{area}", so {effect}; add it to `areas`'
            if not patterns and self._kernel.hold_config():
                patterns = ["*"]  # Any file may be in it, and a blocking guard must not pass one.
                said = f'its area "{area}" covers every file until the config can be read'
            self.areas[area] = patterns
            if patterns or not (record.files or record.anchors):
                self.broken.append((record.location, f"{record.location}: {said}"))
