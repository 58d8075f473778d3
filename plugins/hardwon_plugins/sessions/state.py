"""Tracking what a session has sent to its model, and what is still to be sent."""

import json
import zlib
from collections.abc import Callable, Iterable
from typing import Any

from hardwon import Record
from hardwon.kernel import RULE_FILES, Gate
from hardwon_plugins.sessions.ledger import SessionEntries

# More changes than this at once come from a pull, an import or a branch switch, and are not sent.
MAX_CHANGES = 20


class SessionState:
    """A session's state, as plain values that JSON can hold.

    Attributes:
        started: When the session began, in seconds since the epoch.
        serial: The last ledger round that was queued. None until the index is complete.
        pending: The records written during the session that are still to be sent.
        sent: The checksum of each record that was sent in full.
        listed: The checksum of each record that the prefix only lists.
        withdrawn: Why each delivered record no longer applies, until the model is notified.
        documents: The version of each instruction file and pin, by its key.
        opened: The files of rules that the host loaded when it read a file in their scope.
        task: The ids of the lessons that fit the prompts. The prompts themselves are never kept.
    """

    def __init__(self, started: float, **stored: Any) -> None:
        self.started = started
        self.serial: int | None = stored.get("serial")
        self.pending: list[str] = stored.get("pending", [])
        self.sent: dict[str, int] = stored.get("sent", {})
        self.listed: dict[str, int] = stored.get("listed", {})
        self.withdrawn: dict[str, str] = stored.get("withdrawn", {})
        self.documents: dict[str, str] = stored.get("documents", {})
        self.opened: list[str] = stored.get("opened", [])
        self.task: list[str] = stored.get("task", [])

    def copy(self, **changes: Any) -> "SessionState":
        return SessionState(**vars(self) | changes)

    def queue_changes(self, entries: SessionEntries, serial: int) -> None:
        """Queue the records that were written up to the ledger round `serial`."""
        if self.serial is None:
            # Creation times are whole seconds, so the session's first second counts as before it.
            written = entries.changed_since(0, created=self.started)
        elif (
            len(written := entries.changed_since(self.serial, limit=MAX_CHANGES + 1)) > MAX_CHANGES
        ):
            written = entries.changed_since(self.serial, created=int(self.started))
        self.pending = list(dict.fromkeys([*self.pending, *written]))
        self.serial = serial

    def recheck_delivered(self, find: Callable[[str], Record | None], gate: Gate) -> None:
        """Withdraw delivered records that were retired, and queue those that were edited."""
        for id in sorted({*self.sent, *self.listed}):
            record = find(id)
            if reason := gate.withholds(record) if record else "removed":
                self.sent.pop(id, None)
                self.listed.pop(id, None)
                self.withdrawn[id] = reason
            elif record and not (
                self.was_sent(record) or self.is_listed(record) or id in self.pending
            ):
                self.pending.append(id)

    def is_listed(self, record: Record) -> bool:
        """Return whether the prefix lists the record's current text, and nothing newer was sent."""
        return record.id not in self.sent and self.listed.get(record.id) == content_checksum(record)

    def was_sent(self, record: Record) -> bool:
        """Return whether the record's current text was sent in full."""
        return self.sent.get(record.id) == content_checksum(record)

    def mark_sent(self, records: Iterable[Record]) -> None:
        for record in records:
            self.sent[record.id] = content_checksum(record)
            self.withdrawn.pop(record.id, None)

    def dequeue(self, ids: Iterable[str]) -> None:
        """Take records off the queue."""
        done = set(ids)
        self.pending = [id for id in self.pending if id not in done]


def content_checksum(record: Record) -> int:
    """Return a checksum of the fields that a model reads. A review step does not change it."""
    if record.provider == RULE_FILES:
        return 0  # Its id changes with its text, and it may have been sent in part.
    text = [record.title, record.body, record.severity, record.checks, record.command]
    return zlib.crc32(json.dumps(text).encode())
