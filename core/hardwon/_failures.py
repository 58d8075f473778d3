"""Failure cards: what a new one is given, and when one retires."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from hardwon._record import Record

if TYPE_CHECKING:
    from hardwon._store import Store


class Ruling(NamedTuple):
    """What a rule says of a card: `invalidate`, `warn` or `block`, and why."""

    action: str
    reason: str


def failure_defaults(store: Store, values: dict[str, Any]) -> dict[str, Any]:
    return values


def judge_failure(record: Record, store: Store) -> Ruling | None:
    return None
