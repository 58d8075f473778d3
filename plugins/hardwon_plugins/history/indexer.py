"""Keeping the index of commits current: the newest first, and the rest in the background."""

import contextlib
import math
import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from operator import methodcaller
from pathlib import Path
from typing import NamedTuple, TypeVar

from hardwon import HardwonError, ProviderError, Record, StoreError, __version__
from hardwon.kernel import Kernel, UserNotice, call_safely, ignore_warning, index_name, replace
from hardwon.plugin import Database, History, Warn, count, start_in_background
from hardwon_plugins.history.index import LAYOUT, CommitIndex, prepare

T = TypeVar("T")

FOREGROUND_SECONDS = 2.0
HOOK_SECONDS = 0.2

_HOOK_MAX_NEW = 1000  # Even listing more commits than this is left to the background.
_ALWAYS_READ = 300  # So that answers about a short history never depend on the machine's speed.
_FIRST_BATCH = 16
_FOREGROUND_BATCH = 128
_BATCH = 512
_SEARCH_BATCH = 4000
_CALL_TIMEOUT = 120
_HEARTBEAT_SECONDS = 30


class NotReadyError(StoreError):
    """The index does not match the checkout yet, and the caller cannot wait for it."""


class Coverage(NamedTuple):
    """How much of the history is indexed.

    Attributes:
        commits: How many commits there are.
        indexed: How many of them are indexed.
        since: While some are not, the date back to which all are.
        without_patch: How many were indexed without their patch, which the clone lacks.
        shallow: Whether the clone lacks the older commits.
        bytes: The size of the index.
    """

    commits: int
    indexed: int
    since: str | None
    without_patch: int
    shallow: bool
    bytes: int

    def gaps(self, *, patches: bool = True) -> str:
        """Return one warning about all that is missing, or the empty string."""
        gaps = []
        if self.indexed < self.commits:
            reach = f", back to {self.since}" if self.since else ""
            gaps.append(
                f"{self.indexed:,} of {self.commits:,} commits are indexed so far{reach} "
                "(`hardwon index --history` waits for the rest)"
            )
        if patches and self.shallow:
            gaps.append("this clone is shallow (`git fetch --unshallow` brings the rest)")
        if patches and self.without_patch:
            gaps.append(f"this clone lacks the contents of {count(self.without_patch, 'commit')}")
        text = f"only part of the history was seen: {'; '.join(gaps)}" if gaps else ""
        return UserNotice(text) if self.indexed < self.commits else text


class CommitIndexer:
    """Fills the index from the History provider. A third party's replaces the built-in one."""

    def __init__(self, kernel: Kernel) -> None:
        if not (providers := kernel.registry.with_role(History, disabled=True)):
            raise ProviderError("the history provider is missing; install hardwon again")
        self._kernel, self._provider = kernel, providers[-1]
        self.progress = kernel.progress
        name = index_name(f"commits-{self._provider.name}-{__version__}-{LAYOUT}")
        shared = kernel.workspace.private / ".cache"
        is_shared = kernel.workspace.git_dir and os.access(shared.parents[1], os.W_OK)
        self._path = (shared if is_shared else kernel.workspace.cache) / f"{name}.sqlite"
        self._heartbeat = self._path.with_name("commits.indexing")

    def ask(self, question: Callable[[History], Iterable[T]]) -> list[T]:
        """Return what `question(provider)` yields."""
        call = self._provider.call_with_min_timeout
        return call_safely(
            self._provider.who, lambda: call(lambda p: [*question(p)], _CALL_TIMEOUT)
        )

    def load(self, keys: Sequence[str], context: int | None) -> list[tuple[Record, bytes | None]]:
        """Return each commit's record and patch, straight from the provider."""
        found = self.ask(lambda history: history.read(keys, context)) if keys else []
        if len(found) != len(keys):
            raise ProviderError(f"{self._provider.who} did not return each commit; update it")
        stamp = self._provider.stamp
        return [
            (replace(stamp([record], key, ignore_warning, redacted=True)[0], location=key), patch)
            for key, (record, patch) in zip(keys, found, strict=True)
        ]

    def records(self, keys: Sequence[str]) -> list[Record]:
        """Return each commit's record. Only those that are not indexed are read anew."""
        known: dict[str, Record] = {}
        path = self._path if os.path.exists(self._path) else None
        with contextlib.suppress(sqlite3.Error), contextlib.closing(Database(path)) as db:
            (index := CommitIndex(db)).load_view()
            if index.tip and not index.tip[1]:  # A shallow clone may have been deepened since.
                known = {r.location: r for r in index.by_key(keys).values()}
        missing = [key for key in keys if key not in known]
        for start in range(0, len(missing), _BATCH):
            known |= {r.location: r for r, _ in self.load(missing[start : start + _BATCH], None)}
            self.progress("Reading commits", len(known), len(keys))
        return [known[key] for key in keys]

    def read(
        self,
        use: Callable[[CommitIndex], T],
        warn: Warn,
        *,
        seconds: float = FOREGROUND_SECONDS,
        paths: Sequence[str] = (),
    ) -> T:
        """Index for at most `seconds`, and return `use(index)`. The rest goes to the background.

        Commits that changed `paths` are indexed before the others.
        """
        if hurried := self._kernel.timeout is not None and seconds != math.inf:
            seconds = min(seconds, self._kernel.timeout or 0, HOOK_SECONDS)
        elif self._provider.name in (given.name for given in self._kernel.registry.given):
            seconds = math.inf  # Another process would not have this provider.
        deadline = time.monotonic() + seconds
        wait = 60 if seconds == math.inf else HOOK_SECONDS if self._kernel.timeout else 5

        def update_and_use(location: Path | None) -> T:
            with contextlib.closing(Database(location, wait)) as db:
                index = CommitIndex(db, str(self._kernel.workspace.git_dir))
                db.create_once(index.reset)
                self._list_commits(index, hurried)
                # Listing a long history takes time too, and must leave some for reading it.
                self._fill(index, max(deadline, time.monotonic() + seconds / 3), paths)
                if index.unread(1) and location == self._path:
                    self._continue_in_background()
                elif seconds == math.inf:
                    with contextlib.suppress(OSError):
                        self._heartbeat.unlink()
                db.execute("BEGIN")  # One snapshot, whatever other processes write meanwhile.
                return use(index)

        for _ in range(2):
            try:
                return update_and_use(self._path)
            except (sqlite3.DatabaseError, OSError) as error:
                code = Database.error_code(error)
                if code in Database.BUSY and hurried:
                    raise NotReadyError("the index of commits is busy") from error
                if code not in Database.CORRUPT:
                    break
                warn(f"{self._path}: the index was corrupt ({error}), and is being rebuilt")
                Database.delete(self._path)
        try:
            return update_and_use(None)
        except sqlite3.DatabaseError as error:
            problem = f"SQLite cannot index the commits ({error})"
            raise StoreError(f"{problem}; use a Python with FTS5") from error

    def finish(self, *, rebuild: bool = False, wait: bool = True) -> Coverage | None:
        """Index every commit. Without `wait`, return None if another process is doing so."""
        import filelock  # Slow to import, and a hook never waits for the index.

        while True:
            try:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                with filelock.FileLock(self._path.with_name("commits.lock"), timeout=0.5):
                    if rebuild:
                        Database.delete(self._path)
                    return self.read(self.coverage, self._kernel.warn, seconds=math.inf)
            except filelock.Timeout:
                if not wait:
                    return None
                done = self.read(self.coverage, ignore_warning, seconds=0)
                self.progress("Indexing", done.indexed, done.commits)
            except OSError as error:
                problem = f"{self._path.parent}: cannot write ({error.strerror})"
                raise StoreError(f"{problem}; check the folder's permissions") from error

    def coverage(self, index: CommitIndex) -> Coverage:
        commits, since = index.last - len(index.hidden), None
        if (gap := index.unread(1)) and (row := index.next_read(*gap.values())):
            since = (index.records([row])[row].created or "")[:10] or None
        size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        return Coverage(
            commits=commits,
            indexed=commits - index.count("unread"),
            since=since,
            without_patch=index.count("partial"),
            shallow=bool(index.tip[1]),
            bytes=index.db.execute(size).fetchone()[0],
        )

    def _list_commits(self, index: CommitIndex, hurried: bool) -> None:
        """List the commits that the checkout gained since the last call, and hide those it lost."""
        now = self.ask(lambda history: history.tip())
        index.load_view()
        if (then := index.tip) != now:
            same_clone = then is not None and then[1] == now[1]
            gained, lost = self._compare(then[0] if same_clone else "", now[0], hurried)
            with index.db.writing():
                if then and not same_clone:
                    index.reset()  # Older commits have appeared, and rows must keep the order.
                index.move(now, gained, lost)

    def _compare(self, old: str, new: str, hurried: bool) -> tuple[list[str], list[str] | None]:
        """Return the commits gained and lost between two tips. None stands for all the others."""
        if old and new:
            try:
                return self._log(new, old, hurried), self._log(old, new, hurried)
            except NotReadyError:
                raise
            except HardwonError:
                pass  # The old tip was rewritten, and git has since deleted it.
        return self._log(new, "", hurried) if new else [], None

    def _log(self, tip: str, without: str, hurried: bool) -> list[str]:
        if hurried:
            some = self.ask(lambda history: history.log(tip, without, _HOOK_MAX_NEW))
            if len(some) == _HOOK_MAX_NEW:
                self._continue_in_background()
                raise NotReadyError("the history is still being indexed")
        return self.ask(lambda history: history.log(tip, without))

    def _fill(self, index: CommitIndex, deadline: float, paths: Sequence[str]) -> None:
        """Read commits until the deadline: the newest few, those to `paths`, and the rest."""
        if not (newest := index.unread(1)):
            return
        total, done, waits = index.count("unread"), 0, deadline == math.inf
        if not waits and self._is_running() and index.next_read(*newest.values()):
            return  # No new commit is unread, and the background process has the old ones.
        if total <= _ALWAYS_READ and self._kernel.timeout is None and deadline > time.monotonic():
            deadline = math.inf
        size, largest = _FIRST_BATCH, _BATCH if waits else _FOREGROUND_BATCH
        urgent = self._touching(index, () if waits or total <= _BATCH else paths, deadline)
        while time.monotonic() < deadline:
            keys = list(islice(urgent, size))
            if not (keys and done):
                keys = list(dict.fromkeys([*index.unread(size), *keys]))
            if not keys:
                return
            if waits:
                with contextlib.suppress(OSError):
                    self._heartbeat.touch()
            began = time.monotonic()
            prepared = {r.location: prepare(r, patch) for r, patch in self.load(keys, 0)}
            with index.db.writing():
                index.add(prepared)
            for step in range(done + 1, min(done + len(keys), total) + 1):
                self.progress("Indexing", step, total)
            now = time.monotonic()
            affordable = len(keys) * (deadline - now) / max(now - began, 0.001)
            done, size = done + len(keys), int(max(min(size * 2, largest, affordable), 1))

    def _touching(self, index: CommitIndex, paths: Sequence[str], deadline: float) -> Iterator[str]:
        """Yield the unread commits that changed `paths`, newest first, until the deadline."""
        unread = index.unread(_SEARCH_BATCH) if paths else {}
        while unread and time.monotonic() < deadline:
            yield from self.ask(methodcaller("touching", list(unread), paths))
            unread = index.unread(_SEARCH_BATCH, below=min(unread.values()))

    def _is_running(self) -> bool:
        """Return whether another process has recently been indexing."""
        try:
            return abs(time.time() - self._heartbeat.stat().st_mtime) < _HEARTBEAT_SECONDS
        except OSError:
            return False

    def _continue_in_background(self) -> None:
        if not self._is_running():
            with contextlib.suppress(OSError):
                self._heartbeat.touch()
                root = self._kernel.workspace.root
                start_in_background("hardwon", "index", "--history", "--background", cwd=root)
