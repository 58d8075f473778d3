"""Which records may be recalled at all."""

from __future__ import annotations

import time
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from hardwon._base.errors import Warn
from hardwon._base.time import seconds
from hardwon._model.record import Record
from hardwon._recall.failures import judge_failure
from hardwon._store.index import Entry, Index

if TYPE_CHECKING:
    from hardwon._store.store import Store

EDITED = "edited after approval"
SHADOWED = "shadowed by another record with its id"


class Gate:
    """Passes a record that is approved, unexpired, not superseded, and as it was approved."""

    def __init__(
        self, index: Index, edited: Collection[str] = (), now: float | None = None
    ) -> None:
        self._now = time.time() if now is None else now
        self._edited = edited
        self._retired: dict[str, str] = {}
        self._successors: dict[str, str] = {}
        # A successor counts once it is approved as it stands, even after its own expiry.
        for _, old, entry in sorted(index.facets("supersedes", [""]), key=lambda f: f[2].id):
            if not (entry.shadowed or entry.id in edited):
                self._successors.setdefault(old, entry.id)

    def judge(self, store: Store, cards: Iterable[Record]) -> dict[str, str]:
        """Withhold the failure cards that a rule retires. Return what rules say of the others."""
        notes = {}
        for card in cards:
            if not self.withholds(card) and (ruling := judge_failure(card, store)):
                if ruling.action == "invalidate":
                    self._retired[card.id] = f"invalidated: {ruling.reason}"
                else:
                    notes[card.id] = f"{ruling.action}: {ruling.reason}"
        return notes

    def stops(self, entry: Entry) -> str | None:
        """Why an approved entry is withheld, if it is."""
        return SHADOWED if entry.shadowed else self._reason(entry.id, entry.expires)

    def withholds(self, record: Record) -> str | None:
        """Why a record of any status is withheld, if it is."""
        if record.status != "approved":
            return record.status
        return self._reason(record.id, seconds(record.expires))

    def _reason(self, id: str, expires: float | None) -> str | None:
        if id in self._edited:
            return EDITED
        if expires is not None and expires <= self._now:
            return "expired"
        if id in self._successors:
            return f"superseded by {self._successors[id]}"
        return self._retired.get(id)


def open_gate(store: Store, index: Index, warn: Warn) -> Gate:
    """The gate for an index, with a warning for each record that an edit withholds."""
    edited = sorted(index.edited().values(), key=lambda record: record.location)
    if edited:
        from hardwon._recall.revision import merged_digests

        merged = merged_digests(store.workspace, store.listed(warn), edited)
        edited = [record for record in edited if record.digest not in merged]
    for record in edited:
        warn(
            f"{record.location}: {EDITED}, so it is withheld; "
            f"read it, then run `hardwon approve {record.id}`"
        )
    return Gate(index, {record.id for record in edited})


def judged(store: Store, index: Index, records: list[Record], warn: Warn) -> list[Record]:
    """The records, where each approved one that the gate stops says why in `withheld`."""
    gate = open_gate(store, index, warn)
    gate.judge(store, (record for record in records if record.type == "failure"))
    reasons = (record.status == "approved" and gate.withholds(record) for record in records)
    return [replace(r, withheld=why) if why else r for r, why in zip(records, reasons, strict=True)]


def active_records(store: Store, index: Index, warn: Warn) -> list[Record]:
    """Every record that passes the gate, by id."""
    approved = judged(store, index, index.records(status="approved"), warn)
    return [record for record in approved if not record.withheld]
