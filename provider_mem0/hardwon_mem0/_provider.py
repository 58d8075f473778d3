"""Store records as Mem0 rows. The project is the `user_id`, and a record's id is the `run_id`."""

import hashlib
import re
from collections.abc import Iterable

from hardwon import Record
from hardwon.plugin import Query, Warn, Workspace
from hardwon.remote import default_scope, from_document, query_text, to_document
from hardwon_mem0._backend import Backend, Filters, Row
from hardwon_mem0._embedded import EmbeddedBackend
from hardwon_mem0._hosted import HostedBackend
from hardwon_mem0._server import ServerBackend
from hardwon_mem0._settings import Mem0Settings

_MAX_HITS = 100


class Mem0Provider:
    """Searches, lists and writes. A key is a record's id, or the row's id if another tool's."""

    name = "mem0"
    Settings = Mem0Settings

    def __init__(self, workspace: Workspace, settings: Mem0Settings) -> None:
        self.scope = settings.project_id or settings.collection or default_scope(workspace)
        self._listed: dict[str, list[Record]] = {}
        self.partial = False
        self._backend: Backend
        if settings.vector_store and settings.embedder:
            self._backend = EmbeddedBackend(workspace, settings.vector_store, settings.embedder)
        elif settings.mode == "hosted":
            self._backend = HostedBackend(workspace, settings)
        else:
            self._backend = ServerBackend(settings)

    def search(self, query: Query) -> list[Record]:
        if not (text := query_text(query)):
            return []
        # Tags are filtered afterwards, by the core.
        limit = _MAX_HITS if query.tags or query.limit is None else query.limit
        return self._records(self._backend.search(text, {"user_id": self.scope}, limit))

    def scan(self) -> dict[str, str]:
        rows = self._backend.rows({"user_id": self.scope})
        self.partial = len(rows) >= self._backend.max_rows
        self._listed = {}
        for record in self._records(rows):
            self._listed.setdefault(record.id, []).append(record)
        return {
            key: " ".join(f"{each.digest}:{each.origin.revision}" for each in records)
            for key, records in self._listed.items()
        }

    def load(self, key: str, warn: Warn) -> list[Record]:
        return self._listed.get(key) or self._records(self._rows_of(key))

    def save(self, record: Record) -> Record:
        text, metadata = to_document(record)
        # Mem0 has no upsert: the same add twice makes two rows.
        rows = self._rows_of(record.id)
        if rows:
            self._backend.update(rows[0].id, text, metadata)
        else:
            self._backend.add(text, self._filters(record.id), metadata)
        for row in rows[1:]:
            self._backend.delete(row.id)
        self._listed.pop(record.id, None)
        return record

    def delete(self, record: Record) -> None:
        for row in self._rows_of(record.id):
            self._backend.delete(row.id)
        self._listed.pop(record.id, None)

    def close(self) -> None:
        self._backend.close()

    def _filters(self, id: str) -> Filters:
        # Mem0 refuses white space in an id, and treats `*` as a wildcard.
        plain = re.fullmatch(r"[\w.-]+", id, re.ASCII)
        run = id if plain else hashlib.sha256(id.encode()).hexdigest()
        return {"user_id": self.scope, "run_id": run}

    def _rows_of(self, id: str) -> list[Row]:
        """Return one record's rows. Another tool's row may have the same `run_id` by chance."""
        rows = self._filter_to_project(self._backend.rows(self._filters(id)))
        return [row for row in rows if (row.metadata or {}).get("hardwon_id") == id]

    def _records(self, rows: Iterable[Row]) -> list[Record]:
        rows = self._filter_to_project(rows)
        return [from_document(row.id, row.memory, row.metadata) for row in rows]

    def _filter_to_project(self, rows: Iterable[Row]) -> list[Row]:
        return [row for row in rows if row.user_id in (None, self.scope)]
