"""Keeping what the last review step replaced, so that the step can be taken back."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path

from hardwon._base.errors import LifecycleError, NotFoundError
from hardwon._base.value import replace
from hardwon._kernel import Kernel
from hardwon._model.parse import parse_record
from hardwon._model.record import LOCAL, Record
from hardwon._system.files import write_atomic


def _path(kernel: Kernel) -> Path:
    return kernel.workspace.cache / "last-step.json"


@contextlib.contextmanager
def undoable(kernel: Kernel) -> Iterator[None]:
    """Record the changes that this thread makes to existing records, as one step."""
    kernel.journal.changes = changes = list[tuple[Record, Record]]()
    try:
        yield
    finally:
        del kernel.journal.changes
        if changes:
            rows = [
                {
                    "before": before.stored(),
                    "tier": before.tier if before.provider == LOCAL else None,
                    "after": after.stored(),
                }
                for before, after in changes
            ]
            write_atomic(_path(kernel), json.dumps(rows))


def undo(kernel: Kernel) -> list[Record]:
    """Restore the records of the last step, unless one of them has changed since."""
    path = _path(kernel)
    with kernel.locked():
        try:
            rows = json.loads(path.read_bytes())
            last = {row["after"]["id"]: parse_record(row["after"], path.name) for row in rows}
            first = {row["after"]["id"]: (row["before"], row["tier"]) for row in reversed(rows)}
        except (OSError, ValueError, TypeError, KeyError):
            raise LifecycleError("there is no review step to undo") from None
        stored = {record.id: record for record in reversed(kernel.records())}
        for id, after in last.items():
            if id not in stored:
                raise NotFoundError(f"cannot undo the last step: {id} was deleted since")
            if _state(stored[id]) != _state(after):
                raise LifecycleError(f"cannot undo the last step: {id} has changed since")
        restored = []
        for id, (fields, tier) in reversed(first.items()):
            before, current = replace(parse_record(fields, path.name), tier=tier), stored[id]
            if tier:  # Without one, the step wrote a copy that hides another tool's record.
                before = kernel.save(before, replacing=current if tier == current.tier else None)
            if tier != current.tier:
                kernel.delete(current)
            restored.append(before)
        discard(kernel)
    return restored


def discard(kernel: Kernel) -> None:
    """Delete the saved step, and with it the earlier text of its records."""
    with contextlib.suppress(OSError):
        _path(kernel).unlink()


def _state(record: Record) -> tuple[object, ...]:
    return record.digest, record.guards_digest, record.review
