"""The last steps of every write: redact, fingerprint and save, under one lock."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager

from hardwon._anchors.checker import Checker
from hardwon._base.value import replace
from hardwon._model.record import Record
from hardwon._model.redact_record import redact_record
from hardwon._store.store import Store
from hardwon._system.lock import Lock

_LOCK_WAIT = 60


class Writer:
    """The only way that a record reaches the store. Hold `locked()` from reading to saving."""

    def __init__(
        self, store: Store, checker: Checker, validate_guards: Callable[[Record], None]
    ) -> None:
        self.validate_guards = validate_guards
        self.store, self.checker = store, checker
        self.journal = threading.local()  # Its `changes` are set during a step that can be undone.
        path = store.workspace.private / ".lock"
        busy = f"{path}: another hardwon is still writing; try again"
        self._lock = Lock(path, wait=_LOCK_WAIT, busy=busy)

    def locked(self) -> AbstractContextManager[None]:
        """Return the clone's write lock. Raise StoreError if the repository has moved."""
        self.store.workspace.require_in_place()
        return self._lock.held()

    def save(self, record: Record, *, replacing: Record | None = None) -> Record:
        """Redact a record, fingerprint its anchors, and write it in place of `replacing`."""
        warn = self.store.warn
        self.store.registry.apply_config()
        clean = redact_record(record.stored(), record.location or record.id, warn)
        if clean.review and clean.review.digest == record.digest:  # Redaction keeps an approval.
            clean = replace(clean, review=replace(clean.review, digest=clean.digest))
        clean = self.checker.with_fingerprints(clean, warn)
        saved = self.store.put(replace(clean, tier=record.tier), replacing=replacing)
        if replacing and hasattr(self.journal, "changes"):
            self.journal.changes.append((replacing, saved))
        return saved
