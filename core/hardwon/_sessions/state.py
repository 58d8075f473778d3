"""What a session's model has been told, and what has changed since."""

from __future__ import annotations

import json
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field

from hardwon._model.record import Record
from hardwon._recall.gate import Gate
from hardwon._sessions.ledger import Page
from hardwon._store.index import Index

# More changes than this at once are a pull, an import or a switch of branch, and no news.
MAX_ARRIVALS = 20


@dataclass(eq=False, repr=False)
class SessionState:
    """A session's state, as plain values that JSON can hold.

    Attributes:
        started: When the session began, in seconds since the epoch.
        serial: The ledger's round that it has caught up with. None until an index was complete.
        pending: The records written during the session that are still to be sent.
        sent: The mark of each record that was sent in full.
        listed: The mark of each record that the prefix only lists.
        withdrawn: Why each of those no longer holds, until that has been said.
        documents: The version of each instruction file and pin, by its key.
    """

    started: float
    serial: int | None = None
    pending: list[str] = field(default_factory=list)
    sent: dict[str, int] = field(default_factory=dict)
    listed: dict[str, int] = field(default_factory=dict)
    withdrawn: dict[str, str] = field(default_factory=dict)
    documents: dict[str, str] = field(default_factory=dict)

    def catch_up(self, page: Page, serial: int) -> None:
        """Queue what was written up to the round `serial`."""
        if self.serial is None:
            # Times are kept to the second, and the one in which it began counts as before it.
            written = page.changed(0, created=self.started)
        elif len(written := page.changed(self.serial, limit=MAX_ARRIVALS + 1)) > MAX_ARRIVALS:
            written = page.changed(self.serial, created=int(self.started))
        self.pending = list(dict.fromkeys([*self.pending, *written]))
        self.serial = serial

    def review(self, index: Index, gate: Gate) -> None:
        """Of the records that the model was given, withdraw the retired and queue the edited."""
        for id in sorted({*self.sent, *self.listed}):
            record = index.get(id)
            if reason := gate.withholds(record) if record else "removed":
                self.sent.pop(id, None)
                self.listed.pop(id, None)
                self.withdrawn[id] = reason
            elif record and not (self.has(record) or self.lists(record) or id in self.pending):
                self.pending.append(id)

    def lists(self, record: Record) -> bool:
        """Whether the prefix lists the record as it now reads, and nothing newer has been sent."""
        return record.id not in self.sent and self.listed.get(record.id) == mark(record)

    def has(self, record: Record) -> bool:
        """Whether the record was sent in full, as it now reads."""
        return self.sent.get(record.id) == mark(record)

    def send(self, records: Iterable[Record]) -> None:
        for record in records:
            self.sent[record.id] = mark(record)
            self.withdrawn.pop(record.id, None)

    def settle(self, ids: Iterable[str]) -> None:
        """Take records off the queue."""
        done = set(ids)
        self.pending = [id for id in self.pending if id not in done]


def mark(record: Record) -> int:
    """A number that changes with what a model reads of the record, and not with its review."""
    text = [record.title, record.body, record.severity, record.checks, record.command]
    return zlib.crc32(json.dumps(text).encode())
