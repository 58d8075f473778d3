"""Reading this user's snapshots of the providers that are marked `shared`, with no network."""

import contextlib
import json
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import TypeVar

from hardwon import Hit, InputError, Record
from hardwon.kernel import (
    MEGABYTE,
    MUTED,
    Gate,
    Index,
    Indexer,
    Kernel,
    ProviderEntry,
    Ranking,
    consent_to,
    read_mutes,
    replace,
    settings_digest,
    short_hash,
    shortened,
)
from hardwon.plugin import Query, Warn, Workspace, file_version, parse_record, read_bytes

T = TypeVar("T")

_MAX_FILE = 512 * MEGABYTE
_MAX_SHOWN = 2000
_MAX_PER_TURN = 2
_MAX_BY_SCOPE = 10  # Once a session has had this many, only its prompts bring more.


def snapshot_folder(workspace: Workspace, provider: str) -> Path:
    """Return the folder with everything that is kept of a provider, its index included."""
    return workspace.private / ".snapshots" / short_hash(provider, 16)


class Snapshot:
    """One provider's records, as a Listing. Each id starts with the provider's name and a colon.

    Attributes:
        path: The file of records. Its name is tied to the provider's settings.
    """

    def __init__(self, kernel: Kernel, entry: ProviderEntry) -> None:
        self.name, self._kernel = entry.name, kernel
        self.folder = snapshot_folder(kernel.workspace, entry.name)
        self.path = self.folder / f"{short_hash(settings_digest(entry), 16)}.json"

    def scan(self) -> Mapping[str, str]:
        return {self.name: file_version(self.path.stat())}

    def load(self, key: str, warn: Warn) -> Iterator[Record]:
        name = f'the snapshot of provider "{self.name}"'
        try:
            listed = [dict(x) for x in json.loads(read_bytes(self.path, limit=_MAX_FILE))]
        except (ValueError, TypeError):
            raise InputError(f"{name} is damaged; run `hardwon update --apply`") from None
        for values in listed:
            record = parse_record(values, name, warn)
            yield replace(record, guards=(), provider=self.name, tier="external", location=key)

    def read(self, use: Callable[[Index], T], warn: Warn) -> T:
        """Refresh the snapshot's index, call `use(index)` and return its result."""
        with contextlib.closing(Indexer(self.folder, "index", self._kernel.progress)) as indexer:
            problems, result = indexer.read([self], warn, lambda i: (i.problems(), use(i)))
        for problem in problems:
            warn(problem)
        return result


class Snapshots:
    """The snapshots of the shared providers that this user trusts as they are configured now."""

    def __init__(self, kernel: Kernel, warn: Warn) -> None:
        self._kernel, self._warn = kernel, warn
        shared = (entry for entry in kernel.registry.external_entries() if entry.shared)
        trusted = (Snapshot(kernel, each) for each in shared if consent_to(kernel.workspace, each))
        self._snapshots = [snapshot for snapshot in trusted if snapshot.path.is_file()]

    def hits(self, query: Query, *, strict: bool = False, skip: Collection[str] = ()) -> list[Hit]:
        """Return each snapshot's best hits, in the config's order. `Ranking` has the options."""
        areas, muted = self._kernel.areas, read_mutes(self._kernel.workspace)

        def rank(index: Index) -> list[Hit]:
            gate = Gate(index, unsent=dict.fromkeys(muted, MUTED))
            ranking = Ranking(index, query, gate=gate, areas=areas, strict=strict, skip=skip)
            return ranking.hits(query.limit)

        found = (hit for snapshot in self._snapshots for hit in snapshot.read(rank, self._warn))
        return [shortened(hit, _MAX_SHOWN) for hit in found]

    def worth_sending(self, query: Query, sent: Collection[str]) -> list[Hit]:
        """Return the few hits that fit well enough to be sent to an agent unasked."""
        prefixes = tuple(f"{snapshot.name}:" for snapshot in self._snapshots)
        spent = sum(id.startswith(prefixes) for id in sent)
        query = replace(query, limit=_MAX_PER_TURN, files=query.files * (spent < _MAX_BY_SCOPE))
        return self.hits(query, strict=True, skip=sent)[:_MAX_PER_TURN]

    def starting_with(self, prefix: str) -> list[Record]:
        """Return the records whose id starts with `prefix`, which must name the provider."""
        named = (each for each in self._snapshots if prefix.startswith(f"{each.name}:"))
        find = partial(Index.starting_with, prefix=prefix)
        return [record for snapshot in named for record in snapshot.read(find, self._warn)]
