"""The state of every session, in one disposable SQLite file that hook processes share."""

import json
import sqlite3
import threading
import time
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from hardwon.kernel import Kernel
from hardwon.plugin import Database

T = TypeVar("T")
Checksums = Mapping[str, tuple[int, float | None]]

KEPT_SECONDS = 30 * 86400
KEPT_SESSIONS = 200

_LOCK_WAIT = 2.0
_CORRUPT = (*Database.CORRUPT, sqlite3.SQLITE_ERROR)
_TABLES = (
    "CREATE TABLE sessions (id TEXT PRIMARY KEY, used REAL)",
    "CREATE TABLE entries (session TEXT, key TEXT, value TEXT, PRIMARY KEY (session, key))",
    # Each record as last seen. `serial` counts the rounds in which any of them changed.
    "CREATE TABLE known (id TEXT PRIMARY KEY, checksum INT, created REAL, serial INT)",
    "CREATE INDEX known_by_serial ON known (serial)",
    "CREATE TABLE rounds (serial INT, stamp TEXT, noted REAL)",
    "INSERT INTO rounds VALUES (0, NULL, 0)",
)


class BusyError(Exception):
    """Another process has kept the ledger locked for too long."""


class SessionEntries:
    """Reads and writes one session's key-value entries, within a transaction."""

    def __init__(self, db: Database, session: str) -> None:
        self._db = db
        self._session = json.dumps(session)

    def get(self, key: str) -> Any:
        query = "SELECT value FROM entries WHERE session = ? AND key = ?"
        found = self._db.execute(query, (self._session, key)).fetchone()
        return json.loads(found[0]) if found else None

    def put(self, **entries: object) -> None:
        rows = [(self._session, key, json.dumps(value)) for key, value in entries.items()]
        self._db.executemany("REPLACE INTO entries VALUES (?, ?, ?)", rows)
        self._db.execute("REPLACE INTO sessions VALUES (?, ?)", (self._session, time.time()))

    def prune(self) -> None:
        """Delete expired sessions, and the least recently used ones beyond the limit."""
        old = self._db.execute(
            "SELECT id FROM sessions WHERE used < ? UNION"
            " SELECT * FROM (SELECT id FROM sessions ORDER BY used DESC LIMIT -1 OFFSET ?)",
            (time.time() - KEPT_SECONDS, KEPT_SESSIONS),
        ).fetchall()
        self._db.executemany("DELETE FROM entries WHERE session = ?", old)
        self._db.executemany("DELETE FROM sessions WHERE id = ?", old)

    def record_changes(
        self, stamp: object, began: float, checksums: Callable[[], Checksums]
    ) -> int | None:
        """Record which records changed, if the index's `stamp` did. Return the round's serial.

        Return None if another process has recorded a different index since the time `began`.
        """
        serial, last, recorded_at = self._db.execute("SELECT * FROM rounds").fetchone()
        if last == json.dumps(stamp):
            return int(serial)
        if began < recorded_at <= time.time():
            return None
        before, now = dict(self._db.execute("SELECT id, checksum FROM known")), checksums()
        changed = [(id, *row, serial + 1) for id, row in now.items() if before.get(id) != row[0]]
        self._db.executemany("REPLACE INTO known VALUES (?, ?, ?, ?)", changed)
        gone = [(id,) for id in before.keys() - now.keys()]
        self._db.executemany("DELETE FROM known WHERE id = ?", gone)
        update = "UPDATE rounds SET serial = serial + 1, stamp = ?, noted = ?"
        self._db.execute(update, (json.dumps(stamp), time.time()))
        return int(serial) + 1

    def changed_since(
        self, serial: int, created: float | None = None, limit: int = -1
    ) -> list[str]:
        """Return the ids changed after round `serial`, oldest first; none from before `created`."""
        query = (
            "SELECT id FROM known WHERE serial > ? AND (? IS NULL OR created >= ?)"
            " ORDER BY serial, created, id LIMIT ?"
        )
        return [id for (id,) in self._db.execute(query, (serial, created, created, limit))]


class Ledger:
    """The session database. A corrupt file is recreated; an unwritable one is kept in memory."""

    def __init__(self, kernel: Kernel) -> None:
        index = kernel.indexer().path
        self._path = index.with_name(index.name.replace("index", "sessions", 1))
        self._wait = min(_LOCK_WAIT, (kernel.timeout or _LOCK_WAIT * 4) / 4)
        self._warn = kernel.warn
        self._lock = threading.RLock()
        self._db: Database | None = None

    def transaction(self, session: str, change: Callable[[SessionEntries], T]) -> T:
        """Call `change` on a session's entries in an exclusive transaction; return its result."""
        with self._lock:
            for _ in range(2):
                try:
                    if self._db is None:
                        self._db = Database(self._path, self._wait, wal=False)
                    return _run_transaction(self._db, session, change)
                except (sqlite3.DatabaseError, OSError) as error:
                    code, cause = Database.error_code(error), error
                    if code in Database.BUSY:
                        raise BusyError(
                            f"{self._path}: another process holds it; try again"
                        ) from None
                    self.close()
                    if code not in _CORRUPT:
                        break
                    Database.delete(self._path)
            self._warn(
                f"{self._path}: cannot keep the session ({cause}), so lessons may be sent twice; "
                "check the free space and the folder's permissions"
            )
            self._db = Database(None)
            return _run_transaction(self._db, session, change)

    def close(self) -> None:
        with self._lock:
            if self._db:
                self._db.close()
            self._db = None


def _run_transaction(db: Database, session: str, change: Callable[[SessionEntries], T]) -> T:
    db.create_once(lambda: [db.execute(statement) for statement in _TABLES])
    with db.writing():
        return change(SessionEntries(db, session))
