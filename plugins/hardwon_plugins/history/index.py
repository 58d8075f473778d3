"""The index of commits: their messages, and short hashes of what each one changed.

A commit's row is its place in history, so a later commit has a higher row. Each of its files has
a slot, which holds the tokens of that file's patch. No text of a patch is stored. All worktrees of
a clone share the index, and each has a view of the commits that it can reach.
"""

import json
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from hardwon import Record
from hardwon.kernel import words
from hardwon.plugin import Database
from hardwon_plugins.history.patch import FilePatch, identifiers, parse_patch, significant

# Raise this when the tables, or what goes into them, change. An older index is then left unused.
LAYOUT = 6
SLOTS = 128  # For the files of one commit.

# The first letter of a token says what was hashed.
PATH = "p"
ADDED = "a"
REMOVED = "r"
MOVED = "m"  # A line that a small fix both removed and added.
FUNCTION = "f"
NEW_NAME = "n"  # An identifier of the added lines that the removed lines lack.
OLD_NAME = "o"  # An identifier of the removed lines.

_MAX_MOVED = 40
_MAX_VIEWS = 64
_TABLES = {
    # A view shows the rows up to `last` that are not `hidden`.
    "views": "TABLE views (worktree TEXT PRIMARY KEY, tip TEXT, last INT, hidden TEXT)",
    # `type` is null until the commit is read.
    "commits": """TABLE commits (row INTEGER PRIMARY KEY, key TEXT UNIQUE,
        type TEXT, files INT, lines INT, words INT, lacks_patch INT)""",
    "records": "TABLE records (row INTEGER PRIMARY KEY, record TEXT)",
    "renames": "TABLE renames (new TEXT, old TEXT, row INT, PRIMARY KEY (new, row)) WITHOUT ROWID",
    "messages": """VIRTUAL TABLE messages USING fts5(
        title, body, paths, content='', tokenize='porter unicode61 remove_diacritics 2')""",
    "changes": """VIRTUAL TABLE changes USING fts5(
        tokens, content='', detail=none, columnsize=0, tokenize='ascii')""",
}
_STATES = {"unread": "type IS NULL", "partial": "lacks_patch"}
_IN_JSON_LIST = "IN (SELECT value FROM json_each(?))"


class Summary(NamedTuple):
    """A commit's type, and its size in files, changed lines and words of its message."""

    type: str
    files: int
    lines: int
    words: int


class Prepared(NamedTuple):
    """A commit in the form that the index stores, made before the index is locked."""

    record: Record
    summary: Summary
    message: list[str]
    slots: list[str]
    lacks_patch: bool


def token(kind: str, text: bytes) -> str:
    """Return the indexed form of a line, a name or a path: 32 bits, too few to recover it from."""
    return f"{kind}{zlib.crc32(text):x}"


def path_token(path: str) -> str:
    return token(PATH, path.encode("utf-8", "replace"))


def paths_of(commit: Record) -> list[str]:
    return [pattern.lstrip("/") for pattern in commit.files]


def prepare(commit: Record, patch: bytes | None) -> Prepared:
    paths = paths_of(commit)[:SLOTS]
    files = {file.path: file for file in parse_patch(patch or b"")}
    slots = [
        " ".join([path_token(path), *(_tokens(files[path], commit) if path in files else ())])
        for path in paths
    ]
    message = [words(text) for text in (commit.title, commit.body, "\n".join(paths))]
    lines = sum(len(hunk.lines) for file in files.values() for hunk in file.hunks)
    summary = Summary(commit.type, len(paths), lines, len(message[0]) + len(message[1]))
    return Prepared(commit, summary, [" ".join(each) for each in message], slots, patch is None)


def _tokens(file: FilePatch, commit: Record) -> Iterator[str]:
    added, removed = file.lines(b"+"), file.lines(b"-")
    new_lines, old_lines = significant(added), significant(removed)
    if commit.type != "commit" and len(new_lines) <= _MAX_MOVED:
        yield from [token(MOVED, line) for line in new_lines & old_lines]
    if new_lines == old_lines:
        return
    old_names = set(identifiers(removed))
    kinds = {
        ADDED: new_lines - old_lines,
        REMOVED: old_lines - new_lines,
        FUNCTION: {hunk.function for hunk in file.hunks if hunk.function},
        NEW_NAME: set(identifiers(added)) - old_names,
        OLD_NAME: old_names,
    }
    for kind, texts in kinds.items():
        yield from [token(kind, text) for text in texts]


class CommitIndex:
    """Stores commits. It lists all of them first, and is given their contents later.

    Attributes:
        tip: The worktree's HEAD when it was last listed, and a shallow clone's oldest commits.
        last: The row of its newest commit.
        hidden: The rows before that which it cannot reach.
    """

    def __init__(self, connection: Database, worktree: str = "") -> None:
        self.db, self._worktree = connection, worktree
        self._show(None, 0, [])

    def _show(self, tip: Any, last: int, hidden: list[int]) -> None:
        self.tip, self.last, self.hidden = tip, last, hidden
        self._shown = f"row <= {last} AND row NOT IN (SELECT value FROM json_each('{hidden}'))"

    def reset(self) -> None:
        """Create the tables, empty."""
        for name, definition in _TABLES.items():
            self.db.execute(f"DROP TABLE IF EXISTS {name}")
            self.db.execute(f"CREATE {definition}")
        for name, condition in _STATES.items():
            self.db.execute(f"CREATE INDEX {name} ON commits (row) WHERE {condition}")
        self._show(None, 0, [])

    def load_view(self) -> None:
        """Take up this worktree's view. A new worktree starts from the latest of another."""
        query = "SELECT tip, last, hidden FROM views ORDER BY worktree = ? DESC, rowid DESC LIMIT 1"
        for tip, last, hidden in self.db.execute(query, (self._worktree,)).fetchall():
            self._show(json.loads(tip), last, json.loads(hidden))

    def move(self, tip: object, gained: Sequence[str], lost: Sequence[str] | None) -> None:
        """List the `gained` commits, given newest first. Hide the `lost` ones, or all others."""
        self.db.executemany("INSERT OR IGNORE INTO commits (key) VALUES (?)", zip(gained[::-1]))
        shown, kept = {*self.rows(gained).values()}, 0 if lost is None else self.last
        last = max([kept, *shown])
        hidden = {*self.hidden, *self.rows(lost or ()).values(), *range(kept + 1, last)} - shown
        self._show(tip, last, sorted(row for row in hidden if row <= last))
        view = self._worktree, json.dumps(tip), last, json.dumps(self.hidden)
        self.db.execute("REPLACE INTO views VALUES (?, ?, ?, ?)", view)
        recent = f"SELECT rowid FROM views ORDER BY rowid DESC LIMIT {_MAX_VIEWS}"
        self.db.execute(f"DELETE FROM views WHERE rowid NOT IN ({recent})")

    def unread(self, limit: int, *, below: int = 2**62) -> dict[str, int]:
        """Return the key and row of the newest commits that are listed but not yet read."""
        query = f"SELECT key, row FROM commits WHERE type IS NULL AND row < ? AND {self._shown}"
        return dict(self.db.execute(f"{query} ORDER BY row DESC LIMIT ?", (below, limit)))

    def newest(self, limit: int | None = None) -> list[str]:
        """Return the keys of the newest reachable commits, whether read or not."""
        query = f"SELECT key FROM commits WHERE {self._shown} ORDER BY row DESC LIMIT ?"
        return [key for (key,) in self.db.execute(query, (limit or -1,))]

    def count(self, state: str) -> int:
        """Count the commits that are `unread` or `partial`: read without a patch."""
        query = f"SELECT count(*) FROM commits WHERE {_STATES[state]} AND {self._shown}"
        return int(self.db.execute(query).fetchone()[0])

    def add(self, commits: dict[str, Prepared]) -> None:
        """Store the contents of listed commits, by key, unless another process already has."""
        query = f"SELECT row, key FROM commits WHERE key {_IN_JSON_LIST} AND type IS NULL"
        # In rising order, since the full-text tables write a new segment whenever a row falls.
        for row, key in sorted(self.db.execute(query, (json.dumps(list(commits)),))):
            record, summary, message, slots, lacks_patch = commits[key]
            self.db.execute(
                "UPDATE commits SET (type, files, lines, words, lacks_patch) = (?, ?, ?, ?, ?)"
                " WHERE row = ?",
                (*summary, lacks_patch, row),
            )
            self.db.execute("INSERT INTO records VALUES (?, ?)", (row, record.pack()))
            insert = "INSERT INTO messages (rowid, title, body, paths) VALUES (?, ?, ?, ?)"
            self.db.execute(insert, (row, *message))
            insert = "INSERT INTO changes (rowid, tokens) VALUES (?, ?)"
            self.db.executemany(insert, enumerate(slots, row * SLOTS))
            if isinstance(renames := record.extra.get("renames"), dict):
                values = [(new, str(old), row) for new, old in renames.items()]
                self.db.executemany("INSERT INTO renames VALUES (?, ?, ?)", values)

    def rows(self, keys: Iterable[str]) -> dict[str, int]:
        query = f"SELECT key, row FROM commits WHERE key {_IN_JSON_LIST}"
        return dict(self.db.execute(query, (json.dumps(list(keys)),)))

    def records(self, rows: Iterable[int]) -> dict[int, Record]:
        """Return those of these commits that have been read, oldest first."""
        query = f"SELECT row, record FROM records WHERE row {_IN_JSON_LIST} ORDER BY row"
        found = self.db.execute(query, (json.dumps(list(rows)),))
        return {row: Record.unpack(packed) for row, packed in found}

    def by_key(self, keys: Iterable[str]) -> dict[int, Record]:
        return self.records(self.rows(keys).values())

    def summaries(self, rows: Iterable[int]) -> dict[int, Summary]:
        query = f"SELECT row, type, files, lines, words FROM commits WHERE row {_IN_JSON_LIST}"
        found = self.db.execute(query, (json.dumps(list(rows)),))
        return {row: Summary(*rest) for row, *rest in found}

    def next_read(self, row: int) -> int | None:
        """Return the oldest commit after `row` that has been read."""
        query = f"SELECT min(row) FROM records WHERE row > ? AND {self._shown}"
        found: int | None = self.db.execute(query, (row,)).fetchone()[0]
        return found


class Past:
    """The reachable commits of an index, before some row. Nothing later affects an answer.

    Attributes:
        end: The row after the newest commit.
        size: About how many commits there are.
    """

    def __init__(
        self, index: CommitIndex, *, before: int = 2**55, without: Collection[int] = ()
    ) -> None:
        self.index, self._db = index, index.db
        unreachable, newest = set(index.hidden), min(before - 1, index.last)
        self.end = next((row for row in range(newest, 0, -1) if row not in unreachable), 0) + 1
        hidden = [row for row in index.hidden if row < self.end]
        self._excluded = {*hidden, *without}
        self.size = max(self.end - 1 - len(hidden) - index.count("unread"), 1)

    def slots(self, wanted: str, limit: int, within: Iterable[str] = ()) -> list[int]:
        """Return the newest slots that hold a token, optionally only those of some paths."""
        if paths := " OR ".join(map(path_token, within)):
            wanted = f"{wanted} AND ({paths})"
        query = "SELECT rowid AS n FROM changes WHERE changes MATCH ? AND rowid < ?"
        found = self._list(f"{query} ORDER BY rowid DESC LIMIT ?", wanted, self.end * SLOTS, limit)
        excluded = self._excluded
        return [slot for slot in found if slot // SLOTS not in excluded] if excluded else found

    def rows_saying(self, word: str, limit: int, columns: str = "title body paths") -> list[int]:
        """Return the newest commits whose message or paths hold any form of a word."""
        query = "SELECT rowid AS n FROM messages WHERE messages MATCH ? AND rowid < ?"
        wanted = f'{{{columns}}}: "{word}"'
        found = self._list(f"{query} ORDER BY rowid DESC LIMIT ?", wanted, self.end, limit)
        return [row for row in found if row not in self._excluded] if self._excluded else found

    def best_by_bm25(self, terms: Sequence[str], limit: int) -> list[int]:
        """Return the best commits by plain BM25, which is a baseline for the ranker."""
        if not terms:
            return []
        query = "SELECT rowid FROM messages WHERE messages MATCH ? AND rowid < ?"
        values = (" OR ".join(f'"{term}"' for term in terms), self.end, limit + len(self._excluded))
        order = "ORDER BY bm25(messages, 2, 1, 1), rowid DESC LIMIT ?"
        found = self._db.execute(f"{query} {order}", values)
        return [row for (row,) in found if row not in self._excluded][:limit]

    def renames_to(self, paths: Iterable[str]) -> list[tuple[str, str]]:
        """Return the `(old, new)` names of each rename whose new name is one of `paths`."""
        query = f"SELECT old, new, row FROM renames WHERE new {_IN_JSON_LIST} AND row < ?"
        found = self._db.execute(query, (json.dumps(sorted(paths)), self.end))
        return [(old, new) for old, new, row in found if row not in self._excluded]

    def _list(self, query: str, *values: object) -> list[int]:
        """Return a query's column `n`. One JSON array is much faster to fetch than many rows."""
        packed = self._db.execute(f"SELECT json_group_array(n) FROM ({query})", values)
        return sorted(json.loads(packed.fetchone()[0]), reverse=True)
