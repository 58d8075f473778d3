"""Deciding which records may be recalled at all."""

import time
from collections.abc import Callable, Collection, Iterable, Mapping

from hardwon._base.time import seconds
from hardwon._base.value import replace
from hardwon._model.record import Cause, Record, Withheld
from hardwon._store.index import Entry, Index

EDITED = Withheld("edited after approval", Cause.EDITED)
SHADOWED = "shadowed by another record with its id"


class Gate:
    """Passes a record that is approved, unexpired, not superseded, and unchanged since approval.

    Args:
        edited: The ids of the records that were edited after approval.
        judge_failure: Returns the action and the reason that the rules give for a failure card.
        unsent: The reason for each lesson that is muted or outdated, by id. Never pass these
            where guards are decided.
    """

    def __init__(
        self,
        index: Index,
        edited: Collection[str] = (),
        judge_failure: Callable[[Record], tuple[str, str] | None] = lambda _card: None,
        unsent: Mapping[str, str] | None = None,
    ) -> None:
        self._now = time.time()
        self._edited, self._judge_failure = edited, judge_failure
        self.unsent = unsent or {}
        self._invalidated: dict[str, str] = {}
        self._successors: dict[str, str] = {}
        # A successor counts once it is approved as it stands, even after its own expiry.
        for _, old, entry in sorted(index.facets("supersedes", [""]), key=lambda f: f[2].id):
            if not (entry.shadowed or entry.id in edited):
                self._successors.setdefault(old, entry.id)

    def apply_failure_rules(self, records: Iterable[Record]) -> dict[str, str]:
        """Withhold the failure cards that a rule invalidates. Return the rules' notes, by id."""
        notes = {}
        for card in (record for record in records if record.type == "failure"):
            if not self.withholds(card) and (ruling := self._judge_failure(card)):
                action, reason = ruling
                if action == "invalidate":
                    self._invalidated[card.id] = Withheld(
                        f"invalidated: {reason}", Cause.INVALIDATED
                    )
                else:
                    notes[card.id] = f"{action}: {reason}"
        return notes

    def withholds_entry(self, entry: Entry) -> str | None:
        """Return why an index entry is withheld, or None if it passes."""
        return SHADOWED if entry.shadowed else self._reason(entry.id, entry.expires)

    def withholds(self, record: Record) -> str | None:
        """Return why a record of any status is withheld, or None if it passes."""
        if record.status != "approved":
            return record.status
        return self._reason(record.id, seconds(record.expires))

    def mark_withheld(self, records: list[Record]) -> list[Record]:
        """Return the records, with `withheld` set on each approved one that does not pass."""
        self.apply_failure_rules(records)
        reasons = ((r, r.status == "approved" and self.withholds(r)) for r in records)
        return [replace(record, withheld=why) if why else record for record, why in reasons]

    def _reason(self, id: str, expires: float | None) -> str | None:
        if id in self._edited:
            return EDITED
        if expires is not None and expires <= self._now:
            return Withheld("expired", Cause.EXPIRED)
        if id in self._successors:
            return Withheld(f"superseded by {self._successors[id]}", Cause.SUPERSEDED)
        if id in self.unsent:
            return Withheld(self.unsent[id], Cause.UNSENT)
        return self._invalidated.get(id)
