"""The five sections of a CodeDecay store, and what makes two of their entries one."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from hardwon import Record
from hardwon.plugin import mint_id
from hardwon_plugins.sources.codedecay.entries import Entry
from hardwon_plugins.sources.codedecay.scope import scope_of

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
    found: dict[str, Record] = {}
    for record in records:
        key = merge_key(record)
        found[key] = united(found[key], record) if key in found else record
    return found


def united(old: Record, new: Record) -> Record:
    """The old text, with the items of both and the higher severity."""
    lists: dict[str, Any] = {
        name: tuple(dict.fromkeys([*getattr(old, name), *getattr(new, name)]))
        for name in ("files", "areas", "routes", "checks")
    }
    severity = max(old.severity, new.severity, key=_SEVERITIES.index)
    return replace(old, body=old.body or new.body, severity=severity, **lists)


def identified(key: str, record: Record) -> Record:
    """The record with the id that `import` gives to a proposal with this key."""
    return replace(record, id=mint_id(record.title, key))
