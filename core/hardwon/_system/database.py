"""Opening SQLite files. Each one is a cache, which can be deleted and built again."""

import contextlib
import sqlite3
from collections.abc import Callable, Iterator
from pathlib import Path


class Database(sqlite3.Connection):
    """The database at `path`, or one in memory. It waits `wait` seconds for another's lock.

    With `wal`, readers never wait for a writer. Without it, a short process starts and ends faster.
    """

    BUSY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)
    CORRUPT = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)

    def __init__(self, path: Path | None, wait: float = 0, *, wal: bool = True) -> None:
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
        super().__init__(
            path or ":memory:", timeout=wait, isolation_level=None, check_same_thread=False
        )
        try:
            self.execute(f"PRAGMA synchronous = {'NORMAL' if wal else 'OFF'}")
            self.execute("PRAGMA cache_size = -65536")  # In kB. A large build spills far less.
            if not wal or self._is_empty():  # Only WAL is remembered in the file.
                self.execute(f"PRAGMA journal_mode = {'WAL' if wal else 'MEMORY'}")
        except sqlite3.DatabaseError:
            self.close()
            raise

    def create_once(self, create: Callable[[], object]) -> None:
        """Call `create` if there are no tables, and no other process makes them first."""
        if self._is_empty():
            with self.writing():
                if self._is_empty():
                    create()

    def _is_empty(self) -> bool:
        return not self.execute("PRAGMA schema_version").fetchone()[0]

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        """Run a block in one transaction, while no other process writes."""
        with self:
            self.execute("BEGIN IMMEDIATE")
            yield

    @staticmethod
    def error_code(error: Exception) -> int:
        return getattr(error, "sqlite_errorcode", 0) & 0xFF

    @staticmethod
    def delete(path: Path) -> None:
        for suffix in ("", "-wal", "-shm"):
            with contextlib.suppress(OSError):
                Path(f"{path}{suffix}").unlink()
