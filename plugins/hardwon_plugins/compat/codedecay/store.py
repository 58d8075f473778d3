"""Parse a CodeDecay store, and merge duplicate entries as CodeDecay does."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from hardwon import InputError, Record
from hardwon.plugin import Warn, Workspace, mint_id
from hardwon_plugins.compat.codedecay.entries import Entry, Reading
from hardwon_plugins.compat.codedecay.events import event_records
from hardwon_plugins.compat.codedecay.scope import read_scope
from hardwon_plugins.learners.json_lines import first_problems
from hardwon_plugins.learners.repeats import merge_scopes

_SECTION_TYPES = {
    "flows": "flow",
    "commands": "command",
    "invariants": "invariant",
    "architecture": "architecture",
    "regressions": "regression",
}
STORE_KEYS = (*_SECTION_TYPES, "learningEvents")


def parse_store(text: str, name: str, workspace: Workspace, warn: Warn) -> list[Record]:
    """Return every record in a memory.json, and warn about each entry that is skipped."""
    if not text.strip():
        raise InputError(f"{name}: the file is empty; restore it from git, or delete it")
    store = Reading(name, warn).parse(text)
    store.check_version("version")
    merged = merge_by_key(section_records(store))
    records = [replace(record, id=mint_id(record.title, key)) for key, record in merged.items()]
    records += event_records(store, workspace)
    for problem in first_problems(store.reading.skipped, name):
        warn(problem)
    return [replace(record, tier="project") for record in records]


def section_records(store: Entry) -> Iterator[Record]:
    for section, type in _SECTION_TYPES.items():
        yield from store.each(section, partial(section_record, type=type))


def section_record(entry: Entry, type: str, severity: str | None = None) -> Record:
    return entry.record(
        type=type,
        title=entry.required("title", "name"),
        body=entry.text("description", "note", "summary"),
        severity=entry.text("severity") or severity,
        checks=[entry.text("check"), *entry.texts("checks")],
        command=entry.required("command") if type == "command" else None,
        **read_scope(entry),
    )


def merge_key(record: Record) -> str:
    """Return the key that CodeDecay merges by. Ids are derived from it, so it must not change."""
    parts: list[Any] = [record.type, record.title, record.command]
    if record.type == "regression":
        scope = (record.files, record.areas, record.routes)
        matchers = [sorted({item.lower() for item in items}) for items in scope]
        parts += matchers if record.scoped else [record.checks, record.body]
    return json.dumps(parts, ensure_ascii=False).lower()


def merge_by_key(records: Iterable[Record]) -> dict[str, Record]:
    """Return one merged record for each merge key."""
    groups = defaultdict(list)
    for record in records:
        groups[merge_key(record)].append(record)
    return {key: merge_records(group) for key, group in groups.items()}


def merge_records(records: Sequence[Record]) -> Record:
    """Return the records as one, with the first body that there is."""
    return replace(merge_scopes(*records), body=next((r.body for r in records if r.body), ""))
