"""The importer for a CodeDecay store, and for every other input of its `memory-import`."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

from hardwon import InputError, Record
from hardwon.kernel import ignore_warning
from hardwon.plugin import Proposal, Signal, mint_id
from hardwon_plugins.compat.codedecay import store
from hardwon_plugins.compat.codedecay.entries import Entry, has_list, open_input
from hardwon_plugins.compat.codedecay.events import event_records
from hardwon_plugins.compat.codedecay.provider import STORE, CodeDecayProvider
from hardwon_plugins.compat.codedecay.scope import drop_needless_globs, read_scope

_FAILURE_KEYS = ("ciFailures", "incidents")
_WHY = "Imported from CodeDecay"


class CodeDecayImporter:
    name = "codedecay-import"
    description = "CodeDecay's memory.json, and the inputs of its memory-import"
    verbatim = True

    def understands(self, signal: Signal) -> float:
        return 0.9 * has_list(signal, (*store.STORE_KEYS, *_FAILURE_KEYS, "pullRequests"))

    def learn(self, signal: Signal) -> Iterator[Proposal]:
        with open_input(signal, self.description) as root:
            root.check_version("version")
            existing = _existing_records(signal)
            for key, record in store.merge_by_key(_records(root)).items():
                # The copy hides the entry with the same id in CodeDecay's store, so merge that in.
                if old := existing.get(mint_id(record.title, key)):
                    record = replace(store.merge_records([old, record]), id="", tier="")
                yield Proposal(_prepare_for_storing(record, signal), _WHY, key)
            for record in event_records(root, signal.workspace):
                yield Proposal(_prepare_for_storing(record, signal), _WHY)


def _records(root: Entry) -> Iterator[Record]:
    yield from store.section_records(root)
    for key in _FAILURE_KEYS:
        yield from root.each(key, partial(store.section_record, type="regression", severity="high"))
    yield from chain.from_iterable(root.each("pullRequests", _pull_request))


def _pull_request(entry: Entry) -> list[Record]:
    body = entry.text("description", "summary", "body")
    title = entry.required("title")
    note = entry.record(type="architecture", title=title, body=body, **read_scope(entry))
    records = [note]
    if checks := tuple(filter(None, entry.texts("checks"))):
        records.append(replace(note, type="flow", checks=checks))
        records.append(replace(note, type="regression", checks=checks[:1], severity="medium"))
    if command := entry.text("command"):
        records.append(replace(note, type="command", title=f"{note.title} check", command=command))
    return records


def _existing_records(signal: Signal) -> dict[str, Record]:
    """Return the repository's own CodeDecay records by id. The provider reports any problems."""
    with contextlib.suppress(InputError):
        records = CodeDecayProvider(signal.workspace).load(STORE, ignore_warning)
        return {record.id: record for record in records}
    return {}


def _prepare_for_storing(record: Record, signal: Signal) -> Record:
    """Simplify the record's file patterns, and tie any approval to its present text."""
    if record.files:
        record = replace(record, files=drop_needless_globs(record.files, signal.repository_files))
    if record.review and record.status == "approved":
        record = replace(record, review=replace(record.review, digest=record.digest))
    return record
