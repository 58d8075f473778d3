"""Copying a provider that is marked `shared` into this user's snapshot of it."""

import contextlib
import json
import shutil
from dataclasses import dataclass, replace
from typing import Any

from hardwon import StoreError
from hardwon.kernel import MAX_ID, Kernel, ProviderHandle, ignore_warning
from hardwon.plugin import Warn, Workspace, write_atomic
from hardwon_plugins.sharing.providers.pacing import Pacer
from hardwon_plugins.sharing.providers.publisher import Publisher
from hardwon_plugins.sharing.providers.search import sanitize_record
from hardwon_plugins.sharing.providers.snapshot_search import Snapshot, snapshot_folder
from hardwon_plugins.sharing.providers.sync import list_records

# An empty file, so that a refresh that finds nothing new leaves the records and their index alone.
_REFRESHED = "refreshed"


@dataclass(frozen=True)
class Refreshed:
    """How a provider differs from its snapshot. Each mapping gives the titles by id."""

    added: dict[str, str]
    changed: dict[str, str]
    withdrawn: dict[str, str]
    unchanged: int


def refresh(
    kernel: Kernel, handle: ProviderHandle, snapshot: Snapshot, *, apply: bool
) -> Refreshed:
    """Compare a provider with its snapshot and, with `apply`, replace that in one step."""
    old, new = _stored(snapshot), _listed(kernel, handle, kernel.warn)
    if apply:
        if new != old or not old:
            write_atomic(snapshot.path, json.dumps([new[id] for id in sorted(new)]))
        write_atomic(snapshot.folder / _REFRESHED, "", durable=False)
        for outdated in set(snapshot.folder.glob("*.json")) - {snapshot.path}:
            outdated.unlink(missing_ok=True)
        snapshot.read(lambda _index: None, kernel.warn)  # A hook has no time to build the index.
    changed = {id: x["title"] for id, x in new.items() if id in old and old[id] != x}
    return Refreshed(
        added={id: x["title"] for id, x in new.items() if id not in old},
        changed=changed,
        withdrawn={id: x["title"] for id, x in old.items() if id not in new},
        unchanged=len(new.keys() & old.keys()) - len(changed),
    )


def refreshed_at(snapshot: Snapshot) -> float | None:
    """Return when a snapshot was last refreshed, in seconds since the epoch, if it exists."""
    with contextlib.suppress(OSError):
        return max(path.stat().st_mtime for path in (snapshot.path, snapshot.folder / _REFRESHED))
    return None


def delete_snapshot(workspace: Workspace, provider: str) -> None:
    folder = snapshot_folder(workspace, provider)
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        raise StoreError(f"{folder}: cannot delete this snapshot; delete it by hand")


def _stored(snapshot: Snapshot) -> dict[str, dict[str, Any]]:
    with contextlib.suppress(OSError, ValueError, TypeError, KeyError):
        return {x["id"]: x for x in json.loads(snapshot.path.read_bytes()) if x["title"]}
    return {}


def _listed(kernel: Kernel, handle: ProviderHandle, warn: Warn) -> dict[str, dict[str, Any]]:
    """Return the provider's records by id, without those that this repository has judged."""
    theirs, incomplete = list_records(Pacer(handle, kernel.progress), warn)
    if incomplete:
        warn(f"{handle.who} cannot list all that it holds, so the snapshot may lack some records")
    ours = [record for record in kernel.records(ignore_warning) if record.status != "proposed"]
    ids, texts = {r.id for r in ours}, {(r.title, r.body) for r in ours}
    publisher, listed = Publisher(kernel.workspace), {}
    for found in theirs:
        record = (
            None if found.id in ids and publisher.owns(found) else sanitize_record(found, handle)
        )
        if record and (record.title, record.body) not in texts:
            id = f"{handle.name}:{record.id}"[:MAX_ID]
            listed[id] = replace(record, id=id).stored()
    return listed
