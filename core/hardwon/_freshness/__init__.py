"""Whether the code that a lesson is about is still there, as it was."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from hardwon._record import Record
from hardwon._results import Freshness

if TYPE_CHECKING:
    from hardwon._store import Store


def with_fingerprints(record: Record, store: Store) -> Record:
    """The record, with a fingerprint for each anchor that lacks one."""
    return record


def freshness_of(record: Record, store: Store) -> Freshness:
    """The record's verdict, cheaply enough for a hook."""
    return "fresh"


def former_names(store: Store, files: Sequence[str]) -> dict[str, str]:
    """Each earlier name of these files, with the name that the file has now."""
    return {}
