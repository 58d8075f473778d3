"""A repository's records from all of its providers: read through the index, written locally."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from hardwon._anchors.checker import Checker
from hardwon._base.errors import (
    HardwonError,
    NotFoundError,
    ProviderError,
    StoreError,
    UsageError,
    Warn,
)
from hardwon._base.hashes import short_hash
from hardwon._model.record import Record
from hardwon._plugins.config import Config, load_config
from hardwon._plugins.discovery import Plugins
from hardwon._plugins.hookspecs import Listing, MemoryProvider, Renderer, Searching, Writing
from hardwon._plugins.runner import DEADLINE, call_safely
from hardwon._plugins.stamping import Stamped
from hardwon._store.index import Index
from hardwon._store.indexer import Indexer, Progress
from hardwon._system.workspace import Workspace

T = TypeVar("T")

_WRITE_WAIT = 60


class Store:
    """What every operation of a Memory works on.

    Attributes:
        given: The provider objects that the embedding program passed to `open`.
    """

    def __init__(
        self,
        workspace: Workspace,
        given: Sequence[MemoryProvider],
        warn: Warn,
        progress: Progress,
        timeout: float | None,
    ) -> None:
        self.workspace = workspace
        self.given = given
        self.warn = warn
        self.progress = progress
        self.timeout = timeout
        self.plugins = Plugins(workspace)
        self.checker = Checker(workspace, timeout)
        self._config: Config | None = None
        self._built_in: dict[str, Any] = {}
        self._indexers: dict[str, Indexer] = {}
        self._kept: dict[Any, Any] = {}
        self._setup = threading.RLock()
        self._writing = threading.RLock()
        self._file_lock: Any = None

    @property
    def config(self) -> Config:
        """The settings as they stand on disk now."""
        self._config = load_config(self.workspace, self._config)
        return self._config

    def built_in(self, warn: Warn) -> dict[str, Any]:
        """hardwon's own providers by name, whether or not the config uses them."""
        with self._setup:
            if not self._built_in:
                for provider in self.plugins.built_in("providers", warn):
                    self._built_in[provider.name] = provider(self.workspace, None)
            if "local" not in self._built_in:
                raise ProviderError("hardwon's own plugins are missing; install hardwon again")
            return self._built_in

    def enabled(self, warn: Warn) -> list[Any]:
        """The built-in providers that are on. The local one cannot be turned off."""
        off = {entry.name for entry in self.config.providers if not entry.enabled} - {"local"}
        return [each for name, each in self.built_in(warn).items() if name not in off]

    def listed(self, warn: Warn) -> list[Stamped]:
        """The providers whose records are this repository's lessons."""
        own = [p for p in self.enabled(warn) if hasattr(p, "scan") and p.name != "history"]
        given = [p for p in self.given if isinstance(p, Listing) and not isinstance(p, Searching)]
        return [Stamped(p, built_in=True) for p in own] + [
            Stamped(p, built_in=False) for p in given
        ]

    def indexer(self, name: str = "") -> Indexer:
        """The index of the lessons or, by `name`, of something that must not sway their ranks."""
        if not name:
            names = [provider.name for provider in self.given]
            name = f"index-{short_hash(names, 8)}" if names else "index"
        with self._setup:
            if name not in self._indexers:
                cache = self.workspace.cache
                self._indexers[name] = Indexer(cache, name, self.progress, self.timeout)
            return self._indexers[name]

    def keep(self, make: Callable[[Store], T]) -> T:
        """The one result of `make(self)`, kept until the store closes, and closed with it."""
        with self._setup:
            if make not in self._kept:
                self._kept[make] = make(self)
            kept: T = self._kept[make]
            return kept

    def read(self, use: Callable[[Index], T], warn: Warn | None = None) -> T:
        """What `use` makes of a current index. Whatever is wrong with the files goes to `warn`."""
        warn = warn or self.warn
        for warning in self.config.warnings:
            warn(warning)
        providers = self.listed(warn)
        problems, result = self.indexer().read(providers, warn, lambda i: (i.problems(), use(i)))
        for problem in problems:
            warn(problem)
        return result

    def records(self, warn: Warn | None = None) -> list[Record]:
        """Every record of every status, by id."""
        return self.read(lambda index: index.records(), warn)

    def find(self, id: str) -> Record:
        """The record with this id, or the only one whose id starts so."""
        found = self.read(lambda index: index.starting_with(id)) if id.strip() else []
        exact = [record for record in found if record.id == id]
        if exact or len(found) == 1:
            return (exact or found)[0]
        if not found:
            raise NotFoundError(f'no record has the id "{id}"; `hardwon list` shows them all')
        some = ", ".join(record.id for record in found[:5])
        raise NotFoundError(f'"{id}" starts {len(found)} ids ({some}); give more of it')

    def minted(self) -> Callable[[str], list[Record]]:
        """A way to find local records by an id that hardwon minted, from one scan and no index."""
        local = Stamped(self.built_in(self.warn)["local"], built_in=True)
        keys = local.scan()

        def find(id: str) -> list[Record]:
            loaded = (local.load(key, self.warn) for key in keys if id in key)
            return [record for records in loaded for record in records if record.id == id]

        return find

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other threads and processes out of a read, change and write."""
        import filelock

        path = self.workspace.private / ".lock"
        with self._writing:
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                self._file_lock = self._file_lock or filelock.FileLock(path, timeout=_WRITE_WAIT)
                self._file_lock.acquire(poll_interval=0.01)
            except filelock.Timeout:
                raise StoreError(f"{path}: another hardwon is still writing; try again") from None
            except OSError as error:
                raise StoreError(
                    f"{path.parent}: cannot write ({error.strerror}); nothing was changed. "
                    "Check the free space and the folder's permissions"
                ) from error
            try:
                yield
            finally:
                self._file_lock.release()

    def save(self, record: Record, *, replacing: Record | None = None) -> Record:
        """Redact a record, fingerprint its anchors and write it to its tier of the local store.

        What it is `replacing` is overwritten, or removed once the new file is safely written.
        """
        from hardwon._model.scrub import scrub

        clean = scrub(record.stored(), record.location or record.id, self.warn)
        if clean.review and clean.review.digest == record.digest:
            clean = replace(clean, review=replace(clean.review, digest=clean.digest))
        if clean.anchors or clean.files or clean.fingerprints:
            clean = self.checker.with_fingerprints(clean, self.warn)
        old = replacing if replacing and replacing.provider == "local" else None
        location = old.location if old and old.tier == record.tier else ""
        saved = self._local.save(replace(clean, tier=record.tier, location=location))
        if old and old.location != saved.location:
            self._local.delete(old)
        return replace(saved, provider="local")

    def delete(self, record: Record) -> None:
        if record.provider != "local":
            raise UsageError(
                f"{record.id} is kept in {record.location}, which hardwon only reads; "
                f"remove it there, or run `hardwon revoke {record.id}`"
            )
        self._local.delete(record)

    @property
    def _local(self) -> Writing:
        local: Writing = self.built_in(self.warn)["local"]
        return local

    def renderer(self, name: str, warn: Warn) -> Renderer:
        """The renderer of a format. Third-party plugins are imported only if none of ours is."""
        found: list[Renderer] = self.plugins.built_in("renderers", warn)
        if all(renderer.name != name for renderer in found):
            found += self.third_party("renderers", warn)
        if renderer := next((each for each in found if each.name == name), None):
            return renderer
        known = ", ".join(each.name for each in found)
        raise UsageError(f'no format is named "{name}"; choose one of {known}')

    def third_party(self, hook: str, warn: Warn) -> list[Any]:
        """What the plugins that the config names return from one hook."""
        config = self.config
        return self.plugins.collect(hook, config.plugins, warn, config.timeout or DEADLINE)

    def close(self) -> None:
        with self._setup:
            owned = [
                self.checker,
                *self._kept.values(),
                *self._indexers.values(),
                *self._built_in.values(),
            ]
            self._kept, self._indexers, self._built_in = {}, {}, {}
        for each in owned:
            if hasattr(each, "close"):
                with contextlib.suppress(HardwonError):
                    call_safely("closing", each.close)
