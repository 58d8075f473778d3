"""Opening SQLite files. Each one is a cache, which can be deleted and built again."""

import contextlib
import sqlite3
from collections.abc import Callable, Iterator
from pathlib import Path

BUSY_CODES = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)
CORRUPT_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def open_database(path: Path | None, wait: float = 0, *, wal: bool = True) -> sqlite3.Connection:
    """Open the database at `path`, or one in memory. Wait `wait` seconds for another's lock.

    With `wal`, readers never wait for a writer. Without it, a short process starts and ends faster.
    """
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
    db = sqlite3.connect(path or ":memory:", wait, isolation_level=None, check_same_thread=False)
    try:
        db.execute(f"PRAGMA synchronous = {'NORMAL' if wal else 'OFF'}")
        db.execute("PRAGMA cache_size = -65536")  # In kB. A large build spills far less.
        if not wal or _is_empty(db):  # Only WAL is remembered in the file.
            db.execute(f"PRAGMA journal_mode = {'WAL' if wal else 'MEMORY'}")
    except sqlite3.DatabaseError:
        db.close()
        raise
    return db


def create_tables_once(db: sqlite3.Connection, create: Callable[[], object]) -> None:
    """Call `create` if the database has no tables, and no other process makes them first."""
    if _is_empty(db):
        with write_transaction(db):
            if _is_empty(db):
                create()


def _is_empty(db: sqlite3.Connection) -> bool:
    return not db.execute("PRAGMA schema_version").fetchone()[0]


@contextlib.contextmanager
def write_transaction(db: sqlite3.Connection) -> Iterator[None]:
    """Run a block in one transaction, while no other process writes."""
    with db:
        db.execute("BEGIN IMMEDIATE")
        yield


def sqlite_code(error: Exception) -> int:
    """Return SQLite's primary code for an error, or 0 if it has none."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def delete_database(path: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        with contextlib.suppress(OSError):
            Path(f"{path}{suffix}").unlink()
