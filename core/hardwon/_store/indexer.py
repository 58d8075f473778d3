"""Keeping an index up to date with its providers, with a fallback if its file is unusable."""

import math
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from hardwon._base.errors import HardwonError, StoreError, Warn
from hardwon._model.record import Record
from hardwon._plugins.protocols import Listing
from hardwon._plugins.runner import call_safely
from hardwon._store.index import LAYOUT, Index
from hardwon._system.database import Database
from hardwon._version import __version__

T = TypeVar("T")
Progress = Callable[[str, int, int], None]
Scans = dict[str, Mapping[str, str]]

_LOCK_WAIT = 2.0
_UNWRITABLE = (
    *(sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_FULL),
    *(sqlite3.SQLITE_IOERR, sqlite3.SQLITE_PERM, sqlite3.SQLITE_PROTOCOL),
)


class Indexer:
    """Manages one index file. Rebuilds it if corrupt, and copies it if locked or unwritable.

    Attributes:
        current: Whether the last `read` saw every record. Only a `timeout` makes it false.
    """

    def __init__(
        self, folder: Path, name: str, progress: Progress, timeout: float | None = None
    ) -> None:
        self.path = folder / f"{name}-{__version__}-{LAYOUT}.sqlite"
        self.current = True
        self._progress = progress
        self._timeout = timeout
        self._lock = threading.RLock()
        self._disk: Index | None = None
        self._fallback: Index | None = None

    def read(self, providers: Sequence[Listing] | None, warn: Warn, use: Callable[[Index], T]) -> T:
        """Refresh the index, unless `providers` is None, and return `use(index)`."""
        deadline = time.monotonic() + self._timeout if self._timeout else None

        def refresh_and_use(index: Index) -> T:
            if providers is not None:
                self.current = refresh(index, providers, warn, self._progress, deadline)
            with index.db:
                index.db.execute("BEGIN")  # One snapshot, whatever other processes write meanwhile.
                return use(index)

        with self._lock:
            for _ in range(2):
                try:
                    return refresh_and_use(self._open())
                except (sqlite3.DatabaseError, OSError, UnicodeDecodeError) as error:
                    code = Database.error_code(error)
                    if isinstance(error, OSError) or code in Database.BUSY + _UNWRITABLE:
                        break
                    warn(f"{self.path}: the index was corrupt ({error}), and has been rebuilt")
                    self.close()
                    Database.delete(self.path)
            try:
                self._fallback = self._fallback or (
                    copy(self._disk) if self._disk else Index.in_memory()
                )
                return refresh_and_use(self._fallback)
            except sqlite3.DatabaseError as error:
                raise StoreError(
                    f"SQLite cannot index the records ({error}); use a Python with FTS5"
                ) from error

    def close(self) -> None:
        with self._lock:
            for index in filter(None, (self._disk, self._fallback)):
                index.db.close()
            self._disk = self._fallback = None

    def _open(self) -> Index:
        if self._disk is None:
            wait = min(_LOCK_WAIT, (self._timeout or _LOCK_WAIT * 8) / 8)
            self._disk = Index(Database(self.path, wait))
        self._disk.db.create_once(self._disk.create)
        return self._disk


def copy(index: Index) -> Index:
    """Return an in-memory copy of the index, or an empty index if it cannot be read."""
    duplicate = Index.in_memory()

    def give_up_if_locked(status: int, _remaining: int, _total: int) -> None:
        if status in Database.BUSY:
            raise sqlite3.OperationalError("database is locked")

    try:
        index.db.backup(duplicate.db, progress=give_up_if_locked)
        duplicate.meta("stamp")
    except sqlite3.DatabaseError:
        duplicate.db.close()
        return Index.in_memory()
    return duplicate


def refresh(
    index: Index,
    providers: Sequence[Listing],
    warn: Warn,
    progress: Progress,
    deadline: float | None = None,
) -> bool:
    """Index the keys that changed. If the deadline passes, keep the progress and return False."""
    before = index.meta("stamp")
    scans = _scan(providers, warn)
    if _checksum(scans) == before:
        return True
    with index.db.writing():
        if index.meta("stamp") != before:  # Another process went first, and may have seen more.
            scans = _scan(providers, warn)
        complete = _update(index, providers, scans, progress, deadline or math.inf)
        index.update_derived()
        index.set_meta("stamp", _checksum(scans) if complete else None)
    return complete


def _scan(providers: Sequence[Listing], warn: Warn) -> Scans:
    scans = {}
    for provider in providers:
        try:
            scans[provider.name] = call_safely(f'provider "{provider.name}"', provider.scan)
        except HardwonError as error:
            warn(str(error))
    return scans


def _checksum(scans: Scans) -> list[int]:
    parts = (part for name, keys in scans.items() for part in ([name], keys, keys.values()))
    data = "\n".join(map("\0".join, parts)).encode("utf-8", "replace")
    return [zlib.crc32(data), len(data)]


def _update(
    index: Index, providers: Sequence[Listing], scans: Scans, progress: Progress, deadline: float
) -> bool:
    """Drop outdated keys, then load new ones in scan order so that a provider can read ahead."""
    indexed, by_name = index.versions(), {provider.name: provider for provider in providers}
    wanted = {(name, key): v for name, keys in scans.items() for key, v in keys.items()}
    for source, version in indexed.items():
        if wanted.get(source) != version:
            if time.monotonic() > deadline:
                return False
            index.drop(*source)
    missing = [source for source, version in wanted.items() if indexed.get(source) != version]
    for done, (name, key) in enumerate(missing, 1):
        if time.monotonic() > deadline:
            return False
        index.put(name, key, wanted[name, key], *_load(by_name[name], key))
        progress("Indexing", done, len(missing))
    return True


def _load(provider: Listing, key: str) -> tuple[list[Record], list[str]]:
    problems: list[str] = []
    who = f'{key}: provider "{provider.name}"'
    try:
        return call_safely(who, lambda: list(provider.load(key, problems.append))), problems
    except HardwonError as error:
        return [], [*problems, str(error)]
