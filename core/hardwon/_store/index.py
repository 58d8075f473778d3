"""The search index: records in SQLite, found by id, by words and by scope."""

from __future__ import annotations

import itertools
import json
import sqlite3
import zlib
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple, Self

from hardwon._base.text import printable
from hardwon._base.time import seconds
from hardwon._model.record import LOCAL, TIERS, Record
from hardwon._store import facets

# Raise this when the tables, or what goes into them, change. An older index is then left unused.
LAYOUT = 1

_TABLES = (
    "CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT)",
    """CREATE TABLE sources (provider TEXT, key TEXT, version TEXT,
        PRIMARY KEY (provider, key)) WITHOUT ROWID""",
    "CREATE TABLE problems (provider TEXT, key TEXT, message TEXT)",
    """CREATE TABLE records (
        row INTEGER PRIMARY KEY, id TEXT, type TEXT, severity TEXT, created REAL, expires REAL,
        length INT, breadth INT, edited INT, shadowed INT DEFAULT 0,
        status TEXT, provider TEXT, key TEXT)""",
    "CREATE INDEX records_by_id ON records (id COLLATE NOCASE)",
    "CREATE INDEX records_by_source ON records (provider, key)",
    "CREATE INDEX records_edited ON records (row) WHERE edited",
    "CREATE TABLE packed (row INTEGER PRIMARY KEY, record TEXT)",
    """CREATE TABLE facets (kind TEXT, key TEXT, value TEXT, row INT,
        PRIMARY KEY (kind, key, value, row)) WITHOUT ROWID""",
    """CREATE VIRTUAL TABLE text USING fts5(
        title, body, paths, content='', tokenize='porter unicode61 remove_diacritics 2')""",
)
_ENTRY = "row, id, type, severity, created, expires, length, breadth, edited, shadowed"
_CONDITIONAL = """SELECT row FROM records WHERE status = 'approved' AND (
    shadowed OR edited OR expires IS NOT NULL
    OR type IN ('failure', 'refuted', 'convention', 'ownership')
    OR id IN (SELECT value FROM facets WHERE kind = 'supersedes'))"""
_AMONG = "IN (SELECT value FROM json_each(?))"


class Entry(NamedTuple):
    """As much of an approved record as gating and ranking need.

    `length` is that of its body, and `breadth` the number of its file patterns and anchors.
    """

    row: int
    id: str
    type: str
    severity: str | None
    created: float | None
    expires: float | None
    length: int
    breadth: int
    edited: bool
    shadowed: bool


class Index:
    """Every record is kept. Only approved ones are searchable, so no proposal sways a ranking."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.db = connection
        self._entries: dict[int, Entry] = {}
        self._data_version = None

    @classmethod
    def of(cls, records: Iterable[Record] = ()) -> Self:
        """An index in memory, in which the records are searchable whatever their status."""
        index = cls(sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False))
        index.create()
        for record in records:
            index.add(record, record.id, searchable=True)
        index.settle()
        return index

    def create(self) -> None:
        for statement in _TABLES:
            self.db.execute(statement)

    def meta(self, key: str, default: Any = None) -> Any:
        found = self.db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
        return json.loads(found[0]) if found else default

    def set_meta(self, key: str, value: object) -> None:
        self.db.execute("REPLACE INTO meta VALUES (?, ?)", (key, json.dumps(value)))

    def versions(self) -> dict[tuple[str, str], str]:
        """The version of each provider's key that is indexed."""
        return {(p, key): version for p, key, version in self.db.execute("SELECT * FROM sources")}

    def put(
        self, provider: str, key: str, version: str, records: list[Record], problems: list[str]
    ) -> None:
        """Hold what one key of a provider now gives."""
        self.db.execute("INSERT INTO sources VALUES (?, ?, ?)", (provider, key, version))
        rows = [(provider, key, printable(problem)) for problem in problems]
        self.db.executemany("INSERT INTO problems VALUES (?, ?, ?)", rows)
        for record in records:
            self.add(record, key, searchable=record.status == "approved")

    def add(self, record: Record, key: str, *, searchable: bool) -> None:
        row = self.db.execute(
            "INSERT INTO records VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?, ?, ?)",
            (
                *(record.id, record.type, record.severity),
                *(seconds(record.created), seconds(record.expires)),
                *(len(record.body), len(facets.included(record)) + len(record.anchors)),
                *(searchable and record.edited, record.status, record.provider, key),
            ),
        ).lastrowid
        self.db.execute("INSERT INTO packed VALUES (?, ?)", (row, record.pack()))
        if searchable:
            insert = "INSERT INTO text (rowid, title, body, paths) VALUES (?, ?, ?, ?)"
            self.db.execute(insert, (row, *facets.columns(record)))
            rows = [(*facet, row) for facet in facets.facets_of(record)]
            self.db.executemany("REPLACE INTO facets VALUES (?, ?, ?, ?)", rows)

    def drop(self, provider: str, key: str) -> None:
        """Forget what one key of a provider gave."""
        source = "WHERE provider = ? AND key = ?"
        for row, record in self._select(source, provider, key):
            if record.status == "approved":
                self.db.execute(
                    "INSERT INTO text (text, rowid, title, body, paths)"
                    " VALUES ('delete', ?, ?, ?, ?)",
                    (row, *facets.columns(record)),
                )
                self.db.executemany(
                    "DELETE FROM facets WHERE (kind, key, value, row) = (?, ?, ?, ?)",
                    [(*facet, row) for facet in facets.facets_of(record)],
                )
            self.db.execute("DELETE FROM packed WHERE row = ?", (row,))
        for table in ("records", "sources", "problems"):
            self.db.execute(f"DELETE FROM {table} {source}", (provider, key))

    def settle(self) -> None:
        """Work out what depends on all records together. Call it after a round of changes."""
        self._entries.clear()
        self.db.execute("UPDATE records SET shadowed = 0 WHERE shadowed")
        twins = self._select(
            "WHERE id COLLATE NOCASE IN"
            " (SELECT id FROM records GROUP BY id COLLATE NOCASE HAVING count(*) > 1)"
        )
        twins.sort(key=lambda twin: (twin[1].id.lower(), _precedence(twin[1]), twin[1].location))
        clashes = []
        for _, group in itertools.groupby(twins, key=lambda twin: twin[1].id.lower()):
            (_, first), *others = group
            for row, other in others:
                if _precedence(other) == _precedence(first) or other.id != first.id:
                    clashes.append(
                        f'{other.location}: its id "{other.id}" clashes with that of '
                        f"{first.location}; give one of them another id"
                    )
                else:
                    self.db.execute("UPDATE records SET shadowed = 1 WHERE row = ?", (row,))
        self.set_meta("clashes", clashes)
        self.set_meta("conditional", [row for (row,) in self.db.execute(_CONDITIONAL)])
        self.count()

    def count(self) -> None:
        """Bring `size` and `newest` up to date: all of `settle` that new, unique ids need."""
        totals = (
            "SELECT count(*), max(created) FROM records WHERE status = 'approved' AND NOT shadowed"
        )
        self.set_meta("totals", self.db.execute(totals).fetchone())

    @property
    def size(self) -> int:
        """How many approved records there are."""
        return int(self.meta("totals", [0])[0])

    @property
    def newest(self) -> float:
        """When the latest approved record was created."""
        return float(self.meta("totals", [0, 0])[1] or 0)

    @property
    def conditional(self) -> list[int]:
        """The rows that the gate, or a rule of their type, might withhold. All others count."""
        return list(self.meta("conditional", []))

    def problems(self) -> list[str]:
        """What was wrong with the files, for as long as it stays wrong."""
        rows = self.db.execute("SELECT message FROM problems ORDER BY provider, key, rowid")
        return [message for (message,) in rows] + list(self.meta("clashes", []))

    def records(self, *, status: str | None = None, type: str | None = None) -> list[Record]:
        """The records that nothing shadows, by id."""
        where = "WHERE NOT shadowed AND status = coalesce(?, status) AND type = coalesce(?, type)"
        return sorted((record for _, record in self._select(where, status, type)), key=_order)

    def inactive(self) -> list[Record]:
        """The records whose status is not approved, by id."""
        found = self._select("WHERE NOT shadowed AND status != 'approved'")
        return sorted((record for _, record in found), key=_order)

    def starting_with(self, prefix: str) -> list[Record]:
        """The records whose id starts so, in any letter case."""
        where = "WHERE NOT shadowed AND id COLLATE NOCASE BETWEEN ? AND ?"
        found = self._select(where, prefix, prefix + "\U0010ffff")
        return sorted((record for _, record in found), key=_order)

    def get(self, id: str) -> Record | None:
        return next((record for record in self.starting_with(id) if record.id == id), None)

    def edited(self) -> dict[int, Record]:
        """The approved records that changed after their approval."""
        return dict(self._select("WHERE edited AND NOT shadowed"))

    def checksums(self) -> dict[str, tuple[int, float | None]]:
        """For each approved record's id: a number that changes with it, and when it was created."""
        found = self.db.execute(
            "SELECT id, CAST(record AS BLOB), created FROM records JOIN packed USING (row)"
            " WHERE status = 'approved' AND NOT shadowed"
        )
        return {id: (zlib.crc32(packed), created) for id, packed, created in found}

    def rows(self, provider: str, keys: Sequence[str]) -> list[int]:
        """The rows that some keys of a provider gave."""
        query = f"SELECT row FROM records WHERE provider = ? AND key {_AMONG}"
        return [row for (row,) in self.db.execute(query, (provider, json.dumps(keys)))]

    def load(self, rows: Iterable[int]) -> dict[int, Record]:
        return dict(self._select(f"WHERE row {_AMONG}", json.dumps(list(rows))))

    def entries(self, rows: Collection[int]) -> list[Entry]:
        """The entry of each row. They are kept in memory until anyone changes the index."""
        (version,) = self.db.execute("PRAGMA data_version").fetchone()
        if version != self._data_version:
            self._entries, self._data_version = {}, version
        known = self._entries
        if missing := [row for row in rows if row not in known]:
            query = f"SELECT {_ENTRY} FROM records WHERE row {_AMONG}"
            for entry in map(Entry._make, self.db.execute(query, (json.dumps(missing),))):
                known[entry.row] = entry
        return [known[row] for row in rows]

    def holding(self, term: str, columns: str = "") -> list[int]:
        """The rows that hold a word in any of its forms: anywhere, or in the `columns` named."""
        query = "SELECT json_group_array(rowid) FROM text WHERE text MATCH ?"
        wanted = f'{{{columns}}}: "{term}"' if columns else f'"{term}"'
        rows: list[int] = json.loads(self.db.execute(query, (wanted,)).fetchone()[0])
        return rows

    def bm25(self, terms: Sequence[str], rows: Sequence[int] | None = None) -> dict[int, float]:
        """The score of each row that holds any of the words, or only of those among `rows`."""
        query = "SELECT rowid, -bm25(text, 2, 1, 1) FROM text WHERE text MATCH ?"
        values = [" OR ".join(f'"{term}"' for term in terms)]
        if rows is not None:  # Without the plus, SQLite runs the whole search again for each row.
            query, values = f"{query} AND +rowid {_AMONG}", [*values, json.dumps(rows)]
        return dict(self.db.execute(query, values)) if terms else {}

    def filed(self, kind: str, keys: Iterable[str]) -> list[tuple[str, str, list[int]]]:
        """The key, value and rows of each facet of one kind that is filed under one of `keys`."""
        found = self.db.execute(
            "SELECT key, value, json_group_array(row) FROM facets"
            f" WHERE kind = ? AND key {_AMONG} GROUP BY key, value",
            (kind, json.dumps(list(keys))),
        )
        return [(key, value, json.loads(rows)) for key, value, rows in found]

    def facets(self, kind: str, keys: Iterable[str]) -> list[tuple[str, str, Entry]]:
        """Like `filed`, with one item for each entry."""
        filed = self.filed(kind, keys)
        return [(key, value, each) for key, value, rows in filed for each in self.entries(rows)]

    def _select(self, where: str, *values: object) -> list[tuple[int, Record]]:
        query = f"SELECT row, record FROM records JOIN packed USING (row) {where}"
        return [(row, Record.unpack(packed)) for row, packed in self.db.execute(query, values)]


def _precedence(record: Record) -> tuple[bool, int, str]:
    tier = TIERS.index(record.tier) if record.tier in TIERS else len(TIERS)
    return record.provider != LOCAL, tier, record.provider


def _order(record: Record) -> tuple[str, str]:
    return record.id, record.location
