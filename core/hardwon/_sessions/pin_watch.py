"""Telling a long-running host when a pinned file changes."""

from __future__ import annotations

import contextlib
import os
import threading
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, Self

from hardwon._base.errors import HardwonError
from hardwon._plugins.runner import call_safely
from hardwon._sessions.pins import versions
from hardwon._store.store import Store

# Without watchdog this is all there is. With it, this finds new pins and what events missed.
POLL_SECONDS = 2.0

_READS = ("opened", "closed_no_write")


class PinChange(NamedTuple):
    """What became of a pinned file."""

    path: str
    kind: Literal["changed", "deleted"]


class Watcher:
    """A thread that compares the pins' versions. Events from watchdog only wake it.

    So a save by rename, which is a deletion and a creation, is one change.
    """

    def __init__(self, store: Store, report: Callable[[PinChange], None], debounce: float) -> None:
        self._store, self._report, self._debounce = store, report, debounce
        self._wake, self._closed = threading.Event(), threading.Event()
        self._observer = _observer()
        self._folders: dict[str, tuple[int, Any]] = {}
        self._reported = self._look()
        self._thread = threading.Thread(target=self._run, name="hardwon: pins", daemon=True)
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop watching. No report starts after this returns."""
        self._closed.set()
        self._wake.set()
        if threading.current_thread() is not self._thread:
            self._thread.join()

    def dispatch(self, event: Any) -> None:
        """watchdog's way in."""
        if event.event_type not in _READS:
            self._wake.set()

    def _run(self) -> None:
        while not self._closed.is_set():
            self._wake.wait(POLL_SECONDS)
            self._wake.clear()
            try:
                self._settle()
            except HardwonError as error:
                self._store.warn(str(error))
        if self._observer:
            self._observer.stop()
            self._observer.join()

    def _settle(self) -> None:
        """Report each file that has changed, and has then been still for a while."""
        first = self._look()
        if self._closed.wait(self._debounce):
            return
        now = self._look()
        self._reported = now | {path: old for path, old in self._reported.items() if path in now}
        for path, version in now.items():
            if version != first.get(path):
                self._wake.set()
            elif version != self._reported[path]:
                self._reported[path] = version
                self._tell(PinChange(path, "changed" if version else "deleted"))

    def _tell(self, change: PinChange) -> None:
        call_safely("the pin watcher's callback", lambda: self._report(change))

    def _look(self) -> dict[str, str]:
        found = versions(self._store)
        workspace = self._store.workspace
        for path in (workspace.root / path for path in found if found[path] and self._observer):
            if workspace.contains(path):
                self._watch(os.path.dirname(os.path.realpath(path)))
        return found

    def _watch(self, folder: str) -> None:
        """A folder that cannot be watched is still polled. One made anew is watched anew."""
        with contextlib.suppress(OSError, KeyError):
            inode = os.stat(folder).st_ino
            if folder in self._folders and self._folders[folder][0] != inode:
                self._observer.unschedule(self._folders.pop(folder)[1])
            if folder not in self._folders:
                self._folders[folder] = inode, self._observer.schedule(self, folder)


def _observer() -> Any:
    try:
        from watchdog.observers import Observer
    except ImportError:
        return None
    observer = Observer()
    observer.start()
    return observer
