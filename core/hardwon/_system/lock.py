"""A lock that works across threads and processes."""

import contextlib
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hardwon._base.errors import StoreError
from hardwon._system.files import write_error


class Lock:
    """A re-entrant lock on a file. After `wait` seconds, it raises StoreError(`busy`)."""

    def __init__(self, path: Path, *, wait: float, busy: str) -> None:
        self._path, self._wait, self._busy = path, wait, busy
        self._threads = threading.RLock()
        self._file: Any = None

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        import filelock

        with self._threads:
            try:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                self._file = self._file or filelock.FileLock(self._path, timeout=self._wait)
                self._file.acquire(poll_interval=0.01)
            except filelock.Timeout:
                raise StoreError(self._busy) from None
            except OSError as error:
                raise write_error(self._path.parent, error, "nothing was changed") from error
            try:
                yield
            finally:
                self._file.release()
