"""Publishing a repository's records to an external provider, and proposing what others put there.

No progress is stored: each run compares the two sides, so an interrupted one is simply run again.
"""

import contextlib
import copy
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from hardwon import Origin, ProviderError, Record
from hardwon.kernel import (
    SHARED,
    Index,
    Kernel,
    Lock,
    ProviderHandle,
    expect_record,
    redact_record,
    short_hash,
)
from hardwon.plugin import Committed, Listing, Proposal, Warn, Writing, count, one_line
from hardwon_plugins.learners.learning import Learned, learn
from hardwon_plugins.sharing.providers.documents import LIST_FIELDS, TEXT_FIELDS
from hardwon_plugins.sharing.providers.pacing import Pacer
from hardwon_plugins.sharing.providers.publisher import Publisher, scopes
from hardwon_plugins.sharing.providers.search import sanitize_record
from hardwon_plugins.sharing.providers.writes import Write, apply_changes, text_size

_SMALLER_SCOPE = "to avoid that, give each repository its own `projectId` or `collection`"

# The fields that are published. A lesson's author, approver and evidence stay in git.
_PUBLISHED = ("id", "title", "body", *TEXT_FIELDS, *LIST_FIELDS)


@dataclass(frozen=True)
class Synced:
    """The result of `sync`: the changes that it made, or would make.

    Attributes:
        provider: The provider's name.
        applied: Whether the changes were made.
        changes: What was, or would be, added, updated and removed.
        unchanged: How many records the provider holds already, as they are here.
        pending: The changes that failed or were not reached. The next sync makes them.
        warnings: Why they failed, and what else was left alone.
    """

    provider: str
    applied: bool
    changes: tuple[Write, ...]
    unchanged: int
    pending: tuple[Write, ...]
    warnings: tuple[str, ...]

    def ids(self, action: str) -> list[str]:
        """Return the ids of the records with this action: add, update or remove."""
        return [change.record.id for change in self.changes if change.action == action]

    def to_json(self) -> dict[str, Any]:
        return {
            "provider": self.provider,
            "applied": self.applied,
            "added": self.ids("add"),
            "updated": self.ids("update"),
            "removed": self.ids("remove"),
            "unchanged": self.unchanged,
            "pending": [change.record.id for change in self.pending],
            "warnings": list(self.warnings),
        }


def sync(kernel: Kernel, handle: ProviderHandle, *, apply: bool) -> Synced:
    warnings: list[str] = []
    # Two syncs at once would both add what neither has seen.
    path = kernel.workspace.private / f".sync-{short_hash(handle.name, 8)}.lock"
    lock = Lock(path, wait=0, busy=f"another sync to {handle.name} is running; wait for it to end")
    with lock.held() if apply else contextlib.nullcontext():
        pacer = Pacer(handle, kernel.progress)
        if not pacer.call(lambda provider: isinstance(provider, Writing)):
            raise ProviderError(f"{handle.who} cannot write; `--pull` reads from it")
        plan = _Plan(kernel, pacer, warnings.append)
        changes, pending = plan.changes, list[Write]()
        if apply:
            plan.publisher.remember_published(plan.wanted)
            changes, pending = apply_changes(pacer, changes, plan.longest_held, warnings.append)
        if not pending:
            pending = _leave_former_scopes(kernel, pacer, warnings.append, apply=apply)
    unique = tuple(dict.fromkeys([*handle.notes, *warnings]))
    return Synced(handle.name, apply, tuple(changes), plan.unchanged, tuple(pending), unique)


def _leave_former_scopes(kernel: Kernel, pacer: Pacer, warn: Warn, *, apply: bool) -> list[Write]:
    """Remove what this repository published under an earlier default name. Return what failed."""
    (scope, *former), pending = scopes(kernel.workspace), list[Write]()
    if pacer.call(lambda provider: getattr(provider, "scope", None)) != scope:
        return []
    pacer.stand_in = pacer.call(copy.copy)
    for name in former:
        pacer.stand_in.scope = name
        if removals := _Plan(kernel, pacer, warn, keep=False).changes:
            warn(
                f"{count(len(removals), 'published record')} {'moved' if apply else 'to move'} "
                f'from "{name}" to "{scope}", the name that every clone uses'
            )
            pending += apply_changes(pacer, removals, 0, warn)[1] if apply else []
    return pending


def pull(kernel: Kernel, handle: ProviderHandle, *, apply: bool) -> Learned:
    warnings: list[str] = []
    publisher = Publisher(kernel.workspace)
    theirs, incomplete = list_records(Pacer(handle, kernel.progress), warnings.append)
    if incomplete:
        warnings.append(
            f"{handle.who} cannot list all that it holds, so some records may be missing; "
            f"{_SMALLER_SCOPE}"
        )
    local_texts = {(r.title, r.body) for r in kernel.records() if r.origin.source != handle.name}
    proposals = []
    for found in theirs:
        record = None if publisher.owns(found) else sanitize_record(found, handle)
        if record and (record.title, record.body) not in local_texts:
            origin = replace(record.origin, evidence=(f"{handle.name} id {record.id}",))
            # Without its id, it cannot take the place of a local record.
            record = replace(record, id="", origin=origin)
            proposals.append(Proposal(record, f"Someone else put it in {handle.name}"))
    learned = learn(kernel, proposals, apply=apply, approve=False, tier="private", actor=None)
    return replace(learned, warnings=(*handle.notes, *warnings, *learned.warnings))


class _Plan:
    """The changes that would make the provider hold what this checkout has approved, or none."""

    def __init__(self, kernel: Kernel, pacer: Pacer, warn: Warn, *, keep: bool = True) -> None:
        handle = pacer.handle
        self.publisher = Publisher(kernel.workspace)
        self.changes: list[Write] = []
        self.unchanged = 0
        shared, records = kernel.read(lambda i: (_publishable(kernel, i, warn), i.records()), warn)
        self.wanted = {r.id: self._for_publishing(r, warn) for r in shared if keep}
        local = {record.id: record for record in records}
        files: Committed = kernel.registry.local.instance
        published = self.publisher.known_ids(files.paths)
        self._known = known = local.keys() | published

        self._ours: dict[str, list[Record]] = defaultdict(list)
        self._theirs: dict[str, Record] = {}
        listed, incomplete = list_records(pacer, warn)
        self._sort_by_owner(listed)
        if incomplete:
            published |= {record.id for record in records if record.tier == "project"}
            self._look_up(published, pacer, warn)
        held = (record for copies in self._ours.values() for record in copies)
        self.longest_held = max(map(text_size, held), default=0)

        # What was pulled from there and then approved is there already, until it is reworded.
        pulled = {r.id for r in records if r.origin.source == handle.name} - self._ours.keys()
        their_texts = {one_line(record.body) for record in self._theirs.values() if record.body}
        for id, record in self.wanted.items():
            if id in pulled and one_line(record.body) in their_texts:
                self.unchanged += 1
            else:
                self._plan_record(record)
        gone = sorted(self._ours.keys() - self.wanted.keys())
        if unknown := [id for id in gone if id not in known]:
            warn(
                f"left alone: {count(len(unknown), 'published record')} that this checkout "
                f"never held, such as {unknown[0]}; pull, or fetch the whole history"
            )
        broken = _unreadable_file(files, records)
        for id in (id for id in gone if id in known):
            if id not in local and broken:
                warn(f"{broken} cannot be read, so no deleted record is removed; fix it first")
            elif id not in local or not (local[id].edited and local[id].status == "approved"):
                # An edit that awaits approval leaves the approved text published.
                self._plan_removal(self._ours[id])

    def _sort_by_owner(self, records: Iterable[Record]) -> None:
        for record in records:
            if self.publisher.owns(record):
                own_id = record.id if record.id in self._known else _without_suffix(record.id)
                self._ours[own_id].append(record)
            else:
                self._theirs[record.id] = record

    def _look_up(self, ids: set[str], pacer: Pacer, warn: Warn) -> None:
        """Ask for each record that a partial listing left out, by its id and by suffixed ids."""
        plain = sorted(ids - self._ours.keys() - self._theirs.keys())
        self._sort_by_owner(_load_records(pacer, plain, warn))
        # Another clone, or this one before it had an origin, may have used another suffix.
        seen = {r.id.removeprefix(id) for id, copies in self._ours.items() for r in copies}
        suffixes = sorted({*self.publisher.possible_suffixes, *seen} - {""})
        suffixed = [
            id + suffix
            for id in sorted(ids - self._ours.keys())
            for suffix in (suffixes if id in self._theirs else [self.publisher.suffix])
        ]
        self._sort_by_owner(_load_records(pacer, suffixed, warn))
        warn(
            f"{pacer.handle.who} cannot list all that it holds, so this view is partial and took "
            f"{count(len(plain) + len(suffixed), 'lookup')} by id; {_SMALLER_SCOPE}"
        )

    def _plan_removal(self, copies: Iterable[Record]) -> None:
        self.changes += [Write("remove", each) for each in {r.id: r for r in copies}.values()]

    def _plan_record(self, record: Record) -> None:
        ours, theirs = self._ours.get(record.id, []), self._theirs.get(record.id)
        # A record may have been published both with and without a suffix.
        self._plan_removal(each for each in ours if each.id != ours[0].id)
        ours = [each for each in ours if each.id == ours[0].id]
        if ours and [each.origin.revision for each in ours] != [record.origin.revision]:
            in_place = replace(record, id=ours[0].id, location=ours[0].location)
            self.changes.append(Write("update", in_place))
        elif ours or (theirs and (theirs.title, theirs.body) == (record.title, record.body)):
            self.unchanged += 1
        elif theirs:  # Saving under its id would overwrite someone else's record.
            suffixed = replace(record, id=record.id + self.publisher.suffix)
            self.changes.append(Write("add", suffixed))
        else:
            self.changes.append(Write("add", record))

    def _for_publishing(self, record: Record, warn: Warn) -> Record:
        values = {name: v for name, v in record.stored().items() if name in _PUBLISHED}
        clean = redact_record(values, record.location, warn)
        version = short_hash([clean.digest, clean.expires], 16)
        return replace(clean, origin=Origin(repository=self.publisher.identity, revision=version))


def _publishable(kernel: Kernel, index: Index, warn: Warn) -> list[Record]:
    """Return the project's own lessons that recall passes. One user's mutes have no say here."""
    outdated = {id for answer in kernel.emit("outdated", index=index) for id in answer}
    own = (r for r in kernel.active_records(index, warn) if r.provider != SHARED)
    return [r for r in own if r.tier == "project" and not r.agent_written and r.id not in outdated]


def _without_suffix(id: str) -> str:
    return re.sub(r"--[0-9a-f]{8}$", "", id)


def _unreadable_file(files: Committed, records: list[Record]) -> str:
    """Return a project file that gave no record, if any. Its lesson only seems to be deleted."""
    keys = {key for key in files.scan() if key.startswith(files.paths)}
    return min(keys - {record.location for record in records}, default="")


def list_records(pacer: Pacer, warn: Warn) -> tuple[list[Record], bool]:
    """Return the provider's records, and whether its listing is partial."""

    def scan(provider: Any) -> tuple[list[str], bool]:
        if not isinstance(provider, Listing):
            raise ProviderError("it cannot list its records, so it cannot be synced")
        return list(provider.scan()), bool(getattr(provider, "partial", False))

    keys, incomplete = pacer.call(scan)
    return _load_records(pacer, keys, warn), incomplete


def _load_records(pacer: Pacer, keys: list[str], warn: Warn) -> list[Record]:
    def load(key: str, provider: Listing) -> list[Record]:
        found = provider.load(key, lambda message: warn(pacer.handle.label(message)))
        return [expect_record(each) for each in found]

    records = []
    for done, key in enumerate(keys, 1):
        records += pacer.call(partial(load, key))
        pacer.progress("Comparing", done, len(keys))
    return records
