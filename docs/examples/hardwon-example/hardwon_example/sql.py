"""Lessons in a SQL table. It lists and writes; hardwon does the searching."""

import hashlib
import json
import sqlite3

from pydantic import BaseModel

from hardwon.plugin import parse_record


class SqlProvider:
    name = "sql"

    class Settings(BaseModel):
        database: str

    def __init__(self, workspace, settings):
        self.db = sqlite3.connect(workspace.root / settings.database, isolation_level=None)
        self.db.execute("CREATE TABLE IF NOT EXISTS lessons (id TEXT PRIMARY KEY, record TEXT)")

    def scan(self):
        rows = self.db.execute("SELECT id, record FROM lessons")
        return {id: hashlib.sha256(record.encode()).hexdigest() for id, record in rows}

    def load(self, key, warn):
        rows = self.db.execute("SELECT record FROM lessons WHERE id = ?", [key])
        return [parse_record(json.loads(record) | {"id": key}, key, warn) for (record,) in rows]

    def save(self, record):
        row = [record.id, json.dumps(record.stored())]
        self.db.execute("REPLACE INTO lessons VALUES (?, ?)", row)
        return record

    def delete(self, record):
        self.db.execute("DELETE FROM lessons WHERE id = ?", [record.id])

    def close(self):
        self.db.close()
