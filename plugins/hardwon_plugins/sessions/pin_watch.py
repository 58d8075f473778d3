"""Notifying a long-running host when a pinned file changes."""

import contextlib
import os
import threading
from collections.abc import Callable
from functools import partial
from typing import Any, Literal, NamedTuple, Self

from hardwon import HardwonError
from hardwon.kernel import Kernel, call_safely
from hardwon_plugins.sessions.pin_list import pin_versions

# Polling is the fallback without watchdog. With it, polling finds new pins and missed events.
POLL_SECONDS = 2.0

_READ_EVENTS = ("opened", "closed_no_write")


class PinChange(NamedTuple):
    """A pinned file that was changed or deleted."""

    path: str
    kind: Literal["changed", "deleted"]


class Watcher:
    """Watches pinned files from a thread that compares their versions.

    Events from watchdog only wake the thread, so a save by rename counts as one change.
    """

    def __init__(
        self, kernel: Kernel, report: Callable[[PinChange], None], debounce: float
    ) -> None:
        self._kernel, self._report, self._debounce = kernel, report, debounce
        self._wake, self._closed = threading.Event(), threading.Event()
        self._observer = _start_observer()
        self._folders: dict[str, tuple[int, Any]] = {}
        self._reported = self._scan()
        self._thread = threading.Thread(target=self._run, name="hardwon: pins", daemon=True)
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop watching. No callback starts after this returns."""
        self._closed.set()
        self._wake.set()
        if threading.current_thread() is not self._thread:
            self._thread.join()

    def dispatch(self, event: Any) -> None:
        """Handle a file system event from watchdog."""
        if event.event_type not in _READ_EVENTS:
            self._wake.set()

    def _run(self) -> None:
        while not self._closed.is_set():
            self._wake.wait(POLL_SECONDS)
            self._wake.clear()
            try:
                self._report_changes()
            except HardwonError as error:
                self._kernel.warn(str(error))
        if self._observer:
            self._observer.stop()
            self._observer.join()

    def _report_changes(self) -> None:
        """Report each changed file that has stayed the same for the debounce time."""
        first = self._scan()
        if self._closed.wait(self._debounce):
            return
        now = self._scan()
        self._reported = now | {path: old for path, old in self._reported.items() if path in now}
        for path, version in now.items():
            if version != first.get(path):
                self._wake.set()
            elif version != self._reported[path]:
                self._reported[path] = version
                change = PinChange(path, "changed" if version else "deleted")
                call_safely("the pin watcher's callback", partial(self._report, change))

    def _scan(self) -> dict[str, str]:
        found = pin_versions(self._kernel)
        workspace = self._kernel.workspace
        for path in (workspace.root / path for path in found if found[path] and self._observer):
            if workspace.contains(path):
                self._watch(os.path.dirname(os.path.realpath(path)))
        return found

    def _watch(self, folder: str) -> None:
        """Watch a folder, again if it was recreated. If that fails, polling still covers it."""
        with contextlib.suppress(OSError, KeyError):
            inode = os.stat(folder).st_ino
            if folder in self._folders and self._folders[folder][0] != inode:
                self._observer.unschedule(self._folders.pop(folder)[1])
            if folder not in self._folders:
                self._folders[folder] = inode, self._observer.schedule(self, folder)


def _start_observer() -> Any:
    try:
        from watchdog.observers import Observer
    except ImportError:
        return None
    observer = Observer()
    observer.start()
    return observer
