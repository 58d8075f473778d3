"""The five sections of a CodeDecay store, and what makes two of their entries one."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from hardwon import Record
from hardwon.plugin import mint_id
from hardwon_plugins.compat.codedecay.entries import Entry
from hardwon_plugins.compat.codedecay.scope import scope_of

SECTIONS = {
    "flows": "flow",
    "commands": "command",
    "invariants": "invariant",
    "architecture": "architecture",
    "regressions": "regression",
}
_SEVERITIES = (None, "low", "medium", "high", "critical")


def section_records(store: Entry) -> Iterator[Record]:
    for section, type in SECTIONS.items():
        yield from store.each(section, partial(section_record, type=type))


def section_record(entry: Entry, type: str, severity: str | None = None) -> Record:
    return entry.record(
        type=type,
        title=entry.required("title", "name"),
        body=entry.text("description", "note", "summary"),
        severity=entry.text("severity") or severity,
        checks=[entry.text("check"), *entry.texts("checks")],
        command=entry.required("command") if type == "command" else None,
        **scope_of(entry),
    )


def merge_key(record: Record) -> str:
    """What CodeDecay merges by. Ids are minted from it, so it can never change."""
    parts: list[Any] = [record.type, record.title, record.command]
    if record.type == "regression":
        scope = (record.files, record.areas, record.routes)
        matchers = [sorted({item.lower() for item in items}) for items in scope]
        parts += matchers if record.scoped else [record.checks, record.body]
    return json.dumps(parts, ensure_ascii=False).lower()


def merged(records: Iterable[Record]) -> dict[str, Record]:
    """One record for each merge key."""
    namesakes = defaultdict(list)
    for record in records:
        namesakes[merge_key(record)].append(record)
    return {key: united(group) for key, group in namesakes.items()}


def united(records: Sequence[Record]) -> Record:
    """The oldest text, with the items of all and the highest severity."""
    lists: dict[str, Any] = {
        name: tuple(dict.fromkeys(item for record in records for item in getattr(record, name)))
        for name in ("files", "areas", "routes", "checks")
    }
    body = next((record.body for record in records if record.body), "")
    severity = max((record.severity for record in records), key=_SEVERITIES.index)
    return replace(records[0], body=body, severity=severity, **lists)


def identified(key: str, record: Record) -> Record:
    """The record with the id that `import` gives to a proposal with this key."""
    return replace(record, id=mint_id(record.title, key))
