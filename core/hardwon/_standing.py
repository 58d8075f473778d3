"""Which lessons a prefix lists, before anyone knows what the session is about."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from hardwon._freshness import freshness_of
from hardwon._record import Record
from hardwon._results import Hit
from hardwon._store import Store
from hardwon._text import one_line, shorten
from hardwon._time import seconds

MAX_NOTES = 40
MAX_STANDING = 20

_SEVERE = ("critical", "high")
_RULES = ("invariant", "convention")
_SUMMARY = 160


def choose(records: Iterable[Record]) -> tuple[list[Record], list[Record]]:
    """An agent's own notes, and the lessons that hold whatever the task: the weightiest first."""
    ordered = sorted((r for r in records if r.type not in ("failure", "refuted")), key=_order)
    notes = [record for record in ordered if record.agent_written]
    standing = [
        record
        for record in ordered
        if not record.agent_written
        and (not record.scoped or record.severity in _SEVERE or _pinned(record))
    ]
    return notes, standing


def listing(records: Sequence[Record], store: Store) -> list[Hit]:
    """The records as lines of an index."""
    return [
        Hit(_brief(r), (), freshness_of(r, store), tuple(f for f in r.files if f[0] != "!"))
        for r in records
    ]


def says_all(record: Record) -> bool:
    """Whether its line in the index is all that the session needs of a record."""
    short = len(record.body) <= _SUMMARY and not (record.checks or record.command)
    whole = one_line(record.body) in ("", record.title, one_line(_brief(record).body))
    return short and whole and not record.scoped and record.severity not in _SEVERE


def _brief(record: Record) -> Record:
    if _pinned(record):
        return record
    summary = shorten(record.body.partition("\n")[0], _SUMMARY) if record.agent_written else ""
    return replace(record, body=summary, checks=(), command=None)


def _pinned(record: Record) -> bool:
    return "pinned" in record.tags


def _order(record: Record) -> tuple[int, bool, bool, float, str]:
    severity = _SEVERE.index(record.severity) if record.severity in _SEVERE else len(_SEVERE)
    newest_first = -(seconds(record.created) or 0)
    return severity, not _pinned(record), record.type not in _RULES, newest_first, record.id
