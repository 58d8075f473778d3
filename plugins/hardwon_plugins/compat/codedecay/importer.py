"""A whole CodeDecay store, and every other input of its `memory-import`. It infers nothing."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from hardwon import InputError, Record
from hardwon.plugin import Proposal, Signal
from hardwon_plugins.compat.codedecay import STORE, CodeDecayProvider
from hardwon_plugins.compat.codedecay.entries import Entry
from hardwon_plugins.compat.codedecay.events import event_records
from hardwon_plugins.compat.codedecay.learner.inputs import STORED, has_any, opened
from hardwon_plugins.compat.codedecay.scope import scope_of, simplified
from hardwon_plugins.compat.codedecay.sections import (
    identified,
    merged,
    section_record,
    section_records,
    united,
)

_FAILURES = ("ciFailures", "incidents")
_WHY = "Imported from CodeDecay"


class CodeDecayImporter:
    name = "codedecay-import"
    description = "CodeDecay's memory.json, and the inputs of its memory-import"
    verbatim = True

    def understands(self, signal: Signal) -> float:
        return 0.9 * has_any(signal, (*STORED, *_FAILURES, "pullRequests"))

    def learn(self, signal: Signal) -> Iterator[Proposal]:
        with opened(signal, self.description) as root:
            root.check_version("version")
            served = _served(signal)
            for key, record in merged(_records(root)).items():
                # The copy will shadow its namesake in CodeDecay's store, so it must hold both.
                if old := served.get(identified(key, record).id):
                    record = replace(united([old, record]), tier="")
                yield Proposal(_as_stored(record, signal), _WHY, key)
            for record in event_records(root, signal.workspace):
                yield Proposal(_as_stored(record, signal), _WHY)


def _records(root: Entry) -> Iterator[Record]:
    yield from section_records(root)
    for key in _FAILURES:
        yield from root.each(key, partial(section_record, type="regression", severity="high"))
    for records in root.each("pullRequests", _pull_request):
        yield from records


def _pull_request(entry: Entry) -> list[Record]:
    body = entry.text("description", "summary", "body")
    note = entry.record(
        type="architecture", title=entry.required("title"), body=body, **scope_of(entry)
    )
    records = [note]
    if checks := tuple(filter(None, entry.texts("checks"))):
        records.append(replace(note, type="flow", checks=checks))
        records.append(replace(note, type="regression", checks=checks[:1], severity="medium"))
    if command := entry.text("command"):
        records.append(replace(note, type="command", title=f"{note.title} check", command=command))
    return records


def _served(signal: Signal) -> dict[str, Record]:
    """The repository's own CodeDecay store, without ids. Its faults are the provider's to tell."""
    with contextlib.suppress(InputError):
        records = CodeDecayProvider(signal.workspace).load(STORE, lambda _problem: None)
        return {record.id: replace(record, id="") for record in records}
    return {}


def _as_stored(record: Record, signal: Signal) -> Record:
    """The record with its patterns as plain as they can be, and an approval tied to its text."""
    if record.files:
        record = replace(record, files=simplified(record.files, signal.repository_files))
    if record.review and record.status == "approved":
        record = replace(record, review=replace(record.review, digest=record.digest))
    return record
