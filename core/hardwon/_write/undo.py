"""Keeping what the last review step replaced, so that the step can be taken back."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path

from hardwon._base.errors import LifecycleError, NotFoundError
from hardwon._base.value import replace
from hardwon._model.parse import parse_record
from hardwon._model.record import LOCAL, Record
from hardwon._system.files import write_atomic
from hardwon._write.writer import Writer


def _path(writer: Writer) -> Path:
    return writer.store.workspace.cache / "last-step.json"


@contextlib.contextmanager
def undoable(writer: Writer) -> Iterator[None]:
    """Record the changes that this thread makes to existing records, as one step."""
    writer.journal.changes = changes = list[tuple[Record, Record]]()
    try:
        yield
    finally:
        del writer.journal.changes
        if changes:
            rows = [
                {
                    "before": before.stored(),
                    "tier": before.tier if before.provider == LOCAL else None,
                    "after": after.stored(),
                }
                for before, after in changes
            ]
            write_atomic(_path(writer), json.dumps(rows))


def undo(writer: Writer) -> list[Record]:
    """Restore the records of the last step, unless one of them has changed since."""
    store, path = writer.store, _path(writer)
    with writer.locked():
        try:
            rows = json.loads(path.read_bytes())
            last = {row["after"]["id"]: parse_record(row["after"], path.name) for row in rows}
            first = {row["after"]["id"]: (row["before"], row["tier"]) for row in reversed(rows)}
        except (OSError, ValueError, TypeError, KeyError):
            raise LifecycleError("there is no review step to undo") from None
        stored = {record.id: record for record in reversed(store.records())}
        for id, after in last.items():
            if id not in stored:
                raise NotFoundError(f"cannot undo the last step: {id} was deleted since")
            if _state(stored[id]) != _state(after):
                raise LifecycleError(f"cannot undo the last step: {id} has changed since")
        restored = []
        for id, (fields, tier) in reversed(first.items()):
            before, current = replace(parse_record(fields, path.name), tier=tier), stored[id]
            if tier:  # Without one, the step wrote a copy that hides another tool's record.
                before = writer.save(before, replacing=current if tier == current.tier else None)
            if tier != current.tier:
                store.delete(current)
            restored.append(before)
        discard(writer)
    return restored


def discard(writer: Writer) -> None:
    """Delete the saved step, and with it the earlier text of its records."""
    with contextlib.suppress(OSError):
        _path(writer).unlink()


def _state(record: Record) -> tuple[object, ...]:
    return record.digest, record.guards_digest, record.review
