"""The search index: records in SQLite, found by id, by words and by scope."""

import itertools
import json
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Self

from hardwon._base.text import printable, split_list
from hardwon._base.time import seconds
from hardwon._model.matching import anchor_path, fold_path, pattern_roots
from hardwon._model.parse import mint_id
from hardwon._model.record import LOCAL, RULE_FILES, SHARED, TIERS, Record
from hardwon._store.words import proximity_keys, words
from hardwon._system.database import Database

# Raise this when the tables, or what goes into them, change. An older index is then left unused.
LAYOUT = 5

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
    # The full-text index has only stems. This has the words as written, and how many rows use each.
    "CREATE TABLE spellings (word TEXT PRIMARY KEY, uses INT) WITHOUT ROWID",
)
_ENTRY_COLUMNS = "row, id, type, severity, created, expires, length, breadth, shadowed"
_CONDITIONAL = """SELECT row FROM records WHERE status = 'approved' AND (
    shadowed OR edited OR expires IS NOT NULL
    OR type IN ('failure', 'refuted', 'convention', 'ownership')
    OR id IN (SELECT value FROM facets WHERE kind = 'supersedes'))"""
_IN_JSON_LIST = "IN (SELECT value FROM json_each(?))"


class Entry(NamedTuple):
    """The fields of an approved record that gating and ranking need.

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
    shadowed: bool


class Index:
    """Stores every record. Only approved ones are searchable, so proposals cannot affect ranks."""

    def __init__(self, connection: Database) -> None:
        self.db = connection

    @classmethod
    def in_memory(cls, records: Iterable[Record] = ()) -> Self:
        """Build an in-memory index in which the records are searchable whatever their status."""
        index = cls(Database(None))
        index.create()
        for record in records:
            index.add(record, record.id, searchable=True)
        index.update_derived()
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
        """Return the indexed version of each `(provider, key)`."""
        return {(p, key): version for p, key, version in self.db.execute("SELECT * FROM sources")}

    def put(
        self, provider: str, key: str, version: str, records: list[Record], problems: list[str]
    ) -> None:
        """Store the records and warnings that were loaded from one key of a provider."""
        self.db.execute("INSERT INTO sources VALUES (?, ?, ?)", (provider, key, version))
        rows = [(provider, key, printable(problem)) for problem in problems]
        self.db.executemany("INSERT INTO problems VALUES (?, ?, ?)", rows)
        for record in records:
            self.add(record, key, searchable=record.status == "approved")

    def pass_over(self, sources: Iterable[tuple[str, str, str]]) -> None:
        """Count each `(provider, key, version)` as indexed, with no records."""
        self.db.executemany("INSERT INTO sources VALUES (?, ?, ?)", sources)

    def add(self, record: Record, key: str, *, searchable: bool) -> None:
        row = self.db.execute(
            "INSERT INTO records VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?, ?, ?)",
            (
                *(record.id, record.type, record.severity),
                *(seconds(record.created), seconds(record.expires)),
                *(len(record.body), len(_included(record)) + len(record.anchors)),
                *(searchable and record.edited, record.status, record.provider, key),
            ),
        ).lastrowid
        self.db.execute("INSERT INTO packed VALUES (?, ?)", (row, record.pack()))
        if searchable:
            insert = "INSERT INTO text (rowid, title, body, paths) VALUES (?, ?, ?, ?)"
            self.db.execute(insert, (row, *(columns := _text_columns(record))))
            self._count_spellings(columns, +1)
            rows = [(*facet, row) for facet in _facets(record)]
            self.db.executemany("REPLACE INTO facets VALUES (?, ?, ?, ?)", rows)

    def drop(self, provider: str, key: str) -> None:
        """Remove everything that was loaded from one key of a provider."""
        source = "WHERE provider = ? AND key = ?"
        for row, record in self._select(source, provider, key):
            if record.status == "approved":
                self.db.execute(
                    "INSERT INTO text (text, rowid, title, body, paths)"
                    " VALUES ('delete', ?, ?, ?, ?)",
                    (row, *(columns := _text_columns(record))),
                )
                self._count_spellings(columns, -1)
                self.db.executemany(
                    "DELETE FROM facets WHERE (kind, key, value, row) = (?, ?, ?, ?)",
                    [(*facet, row) for facet in _facets(record)],
                )
            self.db.execute("DELETE FROM packed WHERE row = ?", (row,))
        for table in ("records", "sources", "problems"):
            self.db.execute(f"DELETE FROM {table} {source}", (provider, key))

    def _count_spellings(self, columns: list[str], change: int) -> None:
        spelled = [w for w in set(" ".join(columns).split()) if len(w) > 3 and w.isalpha()]
        self.db.execute(
            "INSERT INTO spellings SELECT value, ? FROM json_each(?) WHERE true"
            " ON CONFLICT (word) DO UPDATE SET uses = uses + excluded.uses",
            (change, json.dumps(spelled)),
        )

    def update_derived(self) -> None:
        """Recompute shadowing, id clashes and totals. Call this after a batch of changes."""
        self.db.execute("UPDATE records SET shadowed = 0 WHERE shadowed")
        same_id = self._select(
            "WHERE id COLLATE NOCASE IN"
            " (SELECT id FROM records GROUP BY id COLLATE NOCASE HAVING count(*) > 1)"
        )
        same_id.sort(key=lambda pair: (pair[1].id.lower(), _precedence(pair[1]), pair[1].location))
        clashes = []
        for _, group in itertools.groupby(same_id, key=lambda pair: pair[1].id.lower()):
            (_, first), *others = group
            for row, other in others:
                if other.id != first.id and any(map(_is_stored_apart, (first, other))):
                    continue
                if _precedence(other) == _precedence(first) or other.id != first.id:
                    clashes.append(
                        f'{other.location}: its id "{other.id}" clashes with that of '
                        f"{first.location}; give one of them another id"
                    )
                else:
                    self.db.execute("UPDATE records SET shadowed = 1 WHERE row = ?", (row,))
        self._shadow_by_unreadable_files()
        self.set_meta("clashes", clashes)
        self.set_meta("conditional", [row for (row,) in self.db.execute(_CONDITIONAL)])
        totals = "SELECT count(*), max(created) FROM records WHERE status = ? AND NOT shadowed"
        self.set_meta("totals", self.db.execute(totals, ("approved",)).fetchone())

    def _shadow_by_unreadable_files(self) -> None:
        """Hide another tool's record while the local copy, which may revoke it, is unreadable."""
        unreadable = self.db.execute(
            "SELECT DISTINCT key FROM problems WHERE provider = ? AND NOT EXISTS"
            " (SELECT 1 FROM records WHERE (provider, key) = (problems.provider, problems.key))",
            (LOCAL,),
        ).fetchall()
        self.db.executemany(
            "UPDATE records SET shadowed = 1 WHERE id = ? COLLATE NOCASE AND provider != ?",
            [(key.rpartition("/")[2].removesuffix(".md"), LOCAL) for (key,) in unreadable],
        )

    @property
    def size(self) -> int:
        """The number of approved records."""
        return int(self.meta("totals", [0])[0])

    @property
    def newest(self) -> float:
        """The creation time of the newest approved record."""
        return float(self.meta("totals", [0, 0])[1] or 0)

    @property
    def conditional(self) -> list[int]:
        """The rows that the gate, or a rule for their type, might withhold."""
        return list(self.meta("conditional", []))

    def problems(self) -> list[str]:
        """Return the warnings about the indexed files. Each stays until its file is fixed."""
        return [message for *_, message in self.keyed_problems()] + list(self.meta("clashes", []))

    def keyed_problems(self) -> list[tuple[str, str, str]]:
        """Return the provider, key and text of each warning about a single file."""
        return self.db.execute("SELECT * FROM problems ORDER BY provider, key, rowid").fetchall()

    def loaded_keys(self) -> set[tuple[str, str]]:
        """Return each `(provider, key)` that gave at least one record."""
        return set(self.db.execute("SELECT provider, key FROM records"))

    def records(self, *, status: str | None = None, type: str | None = None) -> list[Record]:
        """Return the records that are not shadowed, sorted by id, without rule files' sections."""
        where = "WHERE NOT shadowed AND status = coalesce(?, status) AND type = coalesce(?, type)"
        return self._sorted_records(f"{where} AND provider != ?", status, type, RULE_FILES)

    def rule_sections(self) -> set[int]:
        """Return the rows that are sections of rule files."""
        query = "SELECT row FROM records WHERE provider = ?"
        return {row for (row,) in self.db.execute(query, (RULE_FILES,))}

    def inactive(self) -> list[Record]:
        """Return the records that are not approved, sorted by id."""
        return self._sorted_records("WHERE NOT shadowed AND status != 'approved'")

    def starting_with(self, prefix: str) -> list[Record]:
        """Return the records whose id starts with `prefix`, ignoring case."""
        where = "WHERE NOT shadowed AND id COLLATE NOCASE BETWEEN ? AND ?"
        return self._sorted_records(where, prefix, prefix + "\U0010ffff")

    def copies_starting_with(self, prefix: str) -> list[Record]:
        """Return the copies from other repositories whose id there starts with `prefix`."""
        copied = "id IN (SELECT id FROM records WHERE provider = ?)"
        where = f"WHERE NOT shadowed AND {copied} AND instr(substr(id, instr(id, '/')), ?) = 1"
        return self._sorted_records(where, SHARED, f"/{prefix}")

    def get(self, id: str) -> Record | None:
        return next(iter(self.with_id(id)), None)

    def with_id(self, id: str) -> list[Record]:
        found = self._sorted_records("WHERE NOT shadowed AND id COLLATE NOCASE = ?", id)
        return [record for record in found if record.id == id]

    def edited(self) -> list[Record]:
        """Return the approved records that changed after their approval."""
        return self._sorted_records("WHERE edited AND NOT shadowed")

    def checksums(self) -> dict[str, tuple[int, float | None]]:
        """Map each approved record's id to its checksum and creation time."""
        found = self.db.execute(
            "SELECT id, CAST(record AS BLOB), created FROM records JOIN packed USING (row)"
            " WHERE status = 'approved' AND NOT shadowed AND provider != ?",
            (RULE_FILES,),
        )
        return {id: (zlib.crc32(packed), created) for id, packed, created in found}

    def rows(self, provider: str, keys: Sequence[str]) -> list[int]:
        """Return the rows that were loaded from these keys of a provider."""
        query = f"SELECT row FROM records WHERE provider = ? AND key {_IN_JSON_LIST}"
        return [row for (row,) in self.db.execute(query, (provider, json.dumps(keys)))]

    def load(self, rows: Iterable[int]) -> dict[int, Record]:
        return dict(self._select(f"WHERE row {_IN_JSON_LIST}", json.dumps(list(rows))))

    def entries(self, rows: Collection[int]) -> list[Entry]:
        """Return the entry for each row, in their order."""
        query = f"SELECT {_ENTRY_COLUMNS} FROM records WHERE row {_IN_JSON_LIST}"
        found = self.db.execute(query, (json.dumps(list(rows)),))
        by_row = {entry.row: entry for entry in map(Entry._make, found)}
        return [by_row[row] for row in rows]

    def rows_containing(self, term: str, columns: str = "") -> list[int]:
        """Return the rows that contain any form of a word, optionally only in `columns`."""
        query = "SELECT json_group_array(rowid) FROM text WHERE text MATCH ?"
        wanted = f'{{{columns}}}: "{term}"' if columns else f'"{term}"'
        return list(json.loads(self.db.execute(query, (wanted,)).fetchone()[0]))

    def count_containing(self, term: str) -> int:
        """Return the number of rows that contain any form of a word."""
        query = "SELECT count(*) FROM text WHERE text MATCH ?"
        return int(self.db.execute(query, (f'"{term}"',)).fetchone()[0])

    def proposals_with(self, words: Sequence[str], limit: int) -> list[int]:
        """Return the rows of the proposals that contain the most of these words."""
        query = (
            "SELECT row FROM records JOIN packed USING (row) WHERE status = 'proposed'"
            " AND NOT shadowed ORDER BY (SELECT count(*) FROM json_each(?)"
            " WHERE record LIKE '%' || value || '%') DESC LIMIT ?"
        )
        return [row for (row,) in self.db.execute(query, (json.dumps(words), limit))]

    def spellings(self, start: str, shortest: int, longest: int) -> list[str]:
        """Return the words of these lengths that begin with `start`, the commonest first."""
        found = self.db.execute(
            "SELECT word FROM spellings WHERE word BETWEEN ? AND ? AND length(word) BETWEEN ? AND ?"
            " AND uses ORDER BY uses DESC, word",
            (start, start + "\U0010ffff", shortest, longest),
        )
        return [word for (word,) in found]

    def bm25(self, terms: Sequence[str], rows: Sequence[int] | None = None) -> dict[int, float]:
        """Return the BM25 score of each row that contains any term, optionally among `rows`."""
        query = "SELECT rowid, -bm25(text, 2, 1, 1) FROM text WHERE text MATCH ?"
        values = [" OR ".join(f'"{term}"' for term in terms)]
        if rows is not None:  # Without the plus, SQLite runs the whole search again for each row.
            query, values = f"{query} AND +rowid {_IN_JSON_LIST}", [*values, json.dumps(rows)]
        return dict(self.db.execute(query, values)) if terms else {}

    def facet_rows(self, kind: str, keys: Iterable[str]) -> list[tuple[str, str, list[int]]]:
        """Return `(key, value, rows)` for each facet of this kind under one of `keys`."""
        found = self.db.execute(
            "SELECT key, value, json_group_array(row) FROM facets"
            f" WHERE kind = ? AND key {_IN_JSON_LIST} GROUP BY key, value",
            (kind, json.dumps(list(keys))),
        )
        return [(key, value, json.loads(rows)) for key, value, rows in found]

    def facets(self, kind: str, keys: Iterable[str]) -> list[tuple[str, str, Entry]]:
        """Like `facet_rows`, but return one `(key, value, entry)` for each row."""
        filed = self.facet_rows(kind, keys)
        return [(key, value, each) for key, value, rows in filed for each in self.entries(rows)]

    def _sorted_records(self, where: str, *values: object) -> list[Record]:
        records = (record for _, record in self._select(where, *values))
        return sorted(records, key=lambda record: (record.id, record.location))

    def _select(self, where: str, *values: object) -> list[tuple[int, Record]]:
        query = f"SELECT row, record FROM records JOIN packed USING (row) {where}"
        return [(row, Record.unpack(packed)) for row, packed in self.db.execute(query, values)]


def _precedence(record: Record) -> tuple[bool, int, str]:
    tier = TIERS.index(record.tier) if record.tier in TIERS else len(TIERS)
    return record.provider != LOCAL, tier, record.provider


def _is_stored_apart(record: Record) -> bool:
    """Return whether hardwon gave the record a file name that no other id's file can clash with."""
    return record.location.endswith(f"/{mint_id(record.id, record.id)}.md")


def _included(record: Record) -> list[str]:
    """Return the record's file patterns, except the negated ones."""
    return [pattern for pattern in record.files if not pattern.startswith("!")]


def _text_columns(record: Record) -> list[str]:
    """Return the full-text columns of a record: its title, body and paths."""
    symbols = [anchor.partition("::")[2] for anchor in record.anchors]
    body = [record.body, *record.checks, record.command or "", *record.tags, *symbols]
    paths = [*_included(record), *map(anchor_path, record.anchors), *record.routes]
    return [" ".join(words("\n".join(column))) for column in ([record.title], body, paths)]


def _facets(record: Record) -> Iterator[tuple[str, str, str]]:
    """Yield each `(kind, key, value)` of a record. Lookups find the key, then check the value."""
    for pattern in record.files:
        kind, glob = ("except", pattern[1:]) if pattern.startswith("!") else ("file", pattern)
        yield from ((kind, fold_path(root), glob) for root in pattern_roots(glob))
    yield from (("anchor", fold_path(anchor_path(each)), each) for each in record.anchors)
    paths = [*(f for f in _included(record) if "*" not in f), *map(anchor_path, record.anchors)]
    yield from {("near", near, "") for path in paths for near in proximity_keys(path)}
    yield from (("area", "", area) for area in record.areas)
    # A stored tag `a,b` counts as both, since a query's `a,b` is split.
    tags = dict.fromkeys(part for tag in record.tags for part in (tag, *split_list(tag)))
    yield from (("tag", tag.lower(), tag) for tag in tags)
    yield from (("route", "", route) for route in record.routes)
    yield from (("supersedes", "", old) for old in record.supersedes if old != record.id)
    yield from [("guard", "", "")] if record.guards else []
