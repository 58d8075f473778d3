"""A repository's records: read from all providers through the index, and written locally."""

import threading
from collections.abc import Callable
from typing import TypeVar

from hardwon._base.errors import NotFoundError, UsageError, Warn
from hardwon._base.hashes import short_hash
from hardwon._base.value import replace
from hardwon._model.record import LOCAL, Record
from hardwon._plugins.registry import Registry
from hardwon._store.index import Index
from hardwon._store.indexer import Indexer, Progress

T = TypeVar("T")


class Store:
    """Reads and writes records without checks. `Recaller` and `Writer` apply the rules.

    Attributes:
        timeout: The seconds that one call may spend on indexing, if there is a limit.
    """

    def __init__(self, registry: Registry, progress: Progress, timeout: float | None) -> None:
        self.registry, self.progress, self.timeout = registry, progress, timeout
        self.workspace, self.warn = registry.workspace, registry.warn
        self._indexers: dict[str, Indexer] = {}
        self._lock = threading.Lock()

    def indexer(self, name: str = "") -> Indexer:
        """Return the lesson indexer or, given a `name`, a separate one with its own ranking."""
        if not name:
            given = [provider.name for provider in self.registry.given]
            name = f"index-{short_hash(given, 8)}" if given else "index"
        with self._lock:
            if name not in self._indexers:
                cache = self.workspace.cache
                self._indexers[name] = Indexer(cache, name, self.progress, self.timeout)
            return self._indexers[name]

    def read(self, use: Callable[[Index], T], warn: Warn | None = None) -> T:
        """Refresh the index, call `use(index)` and return its result. Bad files go to `warn`."""
        warn = warn or self.warn
        for warning in self.registry.config.warnings:
            warn(warning)
        providers = self.registry.lesson_providers()
        problems, result = self.indexer().read(providers, warn, lambda i: (i.problems(), use(i)))
        for problem in problems:
            warn(problem)
        return result

    def records(self, warn: Warn | None = None) -> list[Record]:
        """Return every record of every status, sorted by id."""
        return self.read(lambda index: index.records(), warn)

    def find(self, id: str) -> Record:
        """Return the record with this id, or the only one whose id starts with it."""
        found = self.read(lambda index: index.starting_with(id)) if id.strip() else []
        exact = [record for record in found if record.id == id]
        if exact or len(found) == 1:
            return (exact or found)[0]
        if not found:
            raise NotFoundError(f'no record has the id "{id}"; `hardwon list` shows them all')
        some = ", ".join(record.id for record in found[:5])
        raise NotFoundError(f'"{id}" starts {len(found)} ids ({some}); give more of it')

    def local_finder(self) -> Callable[[str], list[Record]]:
        """Return a function that finds local records by a generated id, without the index."""
        local = self.registry.local
        keys = local.scan()

        def find(id: str) -> list[Record]:
            loaded = (local.load(key, self.warn) for key in keys if id in key)
            return [record for records in loaded for record in records if record.id == id]

        return find

    def put(self, record: Record, *, replacing: Record | None = None) -> Record:
        """Write a record to its tier, then delete the one that it is `replacing` if it moved."""
        local = self.registry.local.instance
        old = replacing if replacing and replacing.provider == LOCAL else None
        location = old.location if old and old.tier == record.tier else ""
        saved: Record = local.save(replace(record, location=location))
        if old and old.location != saved.location:
            local.delete(old)
        return replace(saved, provider=LOCAL)

    def delete(self, record: Record) -> None:
        if record.provider != LOCAL:
            raise UsageError(
                f"{record.id} is kept in {record.location}, which hardwon only reads; "
                f"remove it there, or run `hardwon revoke {record.id}`"
            )
        self.registry.local.instance.delete(record)

    def close(self) -> None:
        for indexer in list(self._indexers.values()):
            indexer.close()
