"""The conformance suite. Call these from your plugin's tests, under any test runner.

Each raises an AssertionError that names the first promise that the plugin broke.
"""

from __future__ import annotations

import contextlib
import io
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from hardwon._base.errors import InputError, UsageError, ignore_warning
from hardwon._model.parse import parse_record
from hardwon._model.record import Origin, Record
from hardwon._model.report import Item, Report
from hardwon._model.results import Hit, Query, Recall
from hardwon._plugins.protocols import (
    Committed,
    Listing,
    Renderer,
    Searching,
    SignalLearner,
    Writing,
)
from hardwon._plugins.signal import Proposal, Signal
from hardwon._system.workspace import Workspace

__all__ = ["check_learner", "check_provider", "check_renderer"]

_PROBE = Record(
    id="conformance-probe",
    type="invariant",
    title="Zeppelin hangars stay locked",
    body='Lock the zeppelin hangar.\n\n\'; DROP TABLE x; -- "quoted" 100% <b>Ошибка → 用户</b>',
    tags=("hangar",),
    files=("src/hangar/*",),
    severity="high",
    origin=Origin(repository="root:conformance", revision="1"),
    tier="project",
)
_AWKWARD = replace(_PROBE, id="../conformance probe/*?#é", title="Moor the airship", body="Twice.")
_KEPT = ("id", "type", "title", "body", "tags", "files", "severity")
_QUERIES = ("", " ", 'timeout "error', "status: done OR", "'; --", "用户", "x" * 5000)
_NOT_YOURS = ("{", "[]", "null", "<a>", "---\n", "# Notes\n\nNothing to learn.\n", "\ufffd" * 9)


def check_provider(provider: Any, *, settle: Callable[[], object] = lambda: None) -> None:
    """Check whichever of listing, searching and writing a provider object offers.

    One that writes gets two records, which are deleted again: point it at a scratch store. One
    that only lists must hold a record already. `settle` is called after each write, and should
    return once a service that queues its writes has caught up.
    """
    _require(isinstance(getattr(provider, "name", None), str), "a provider has a name")
    _require(provider.name == provider.name.lower() != "", "its name is in lower case")
    _require(isinstance(provider, Listing | Searching), "a provider lists or searches")
    with _hushed():
        if isinstance(provider, Writing):
            _check_writing(provider, settle)
        else:
            _check_reading(provider)


def check_learner(learner: Any, sample: str | os.PathLike[str]) -> None:
    """Check a learner on `sample`, a file that holds at least one lesson, and on broken input."""
    _require(isinstance(learner, SignalLearner), "a learner has every part of SignalLearner")
    sample = Path(sample).resolve()
    workspace = Workspace(sample.parent)

    def learned(path: Path) -> list[Proposal]:
        signal = Signal(path, workspace, ignore_warning)
        sureness = learner.understands(signal)
        _require(0 <= sureness <= 1, "understands() returns a number from 0 to 1")
        return list(learner.learn(signal)) if sureness else []

    with _hushed(), tempfile.TemporaryDirectory() as folder:
        proposals = learned(sample)
        _require(proposals, "the sample is understood, and gives a lesson")
        _require(all(isinstance(p, Proposal) for p in proposals), "learn() returns Proposals")
        _valid(proposal.record for proposal in proposals)
        _require(learned(sample) == proposals, "the same input gives the same proposals")
        text, path = Signal(sample, workspace, print).text, Path(folder, sample.name)
        path.write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
        _require(len(learned(path)) == len(proposals), "UTF-16 and CRLF read like a clean file")
        for broken in (*_NOT_YOURS, text[: len(text) // 2]):
            path.write_bytes(broken.encode())
            with contextlib.suppress(InputError):  # The one exception that a learner may raise.
                _valid(proposal.record for proposal in learned(path))


def check_renderer(renderer: Any) -> None:
    """Check a renderer on an empty recall, a full one and a report."""
    _require(isinstance(renderer, Renderer), "a renderer has a name and a render()")
    hostile = replace(_AWKWARD, title="Clear \x1b[2J the screen", body="Ring \x07 the bell")
    hit = Hit(replace(_PROBE, provider="local"), ("it matches",), files=("src/hangar/door.py",))
    recall = Recall(hits=(hit, Hit(hostile)), omitted=3)
    with _hushed():
        _require(isinstance(renderer.render(Recall()), str), "an empty recall renders as text")
        output = renderer.render(recall)
        _require(_PROBE.title in output, "a hit's title is in the output")
        _require(not {"\x1b", "\x07"} & set(output), "stored text cannot drive a terminal")
        _require(renderer.render(recall) == output, "the same result gives the same output")
        with contextlib.suppress(UsageError):  # How a format says that it holds only recalls.
            report = Report("list", {"records": []}, "None.", [Item("A title", "a label")])
            _require(isinstance(renderer.render(report), str), "a report renders as text")


def _check_reading(provider: Any) -> None:
    if isinstance(provider, Listing):
        keys = provider.scan()
        _require(isinstance(keys, Mapping), "scan() returns a mapping")
        texts = all(isinstance(each, str) for pair in keys.items() for each in pair)
        _require(texts, "keys and versions are strings")
        records = _everything(provider)
        _require(records, "the provider under test holds at least one record")
        _valid(records)
        _require(
            dict(provider.scan()) == dict(keys), "versions stay the same while nothing changes"
        )
        _require(_everything(provider) == records, "the same keys load the same records")
        _require(all(record.id for record in records), "every listed record has an id")
    if isinstance(provider, Committed):
        _require(all(isinstance(path, str) for path in provider.paths), "paths are strings")
    if isinstance(provider, Searching):
        for task in _QUERIES:
            _valid(found := list(provider.search(Query(task=task, limit=1))))
            _require(len(found) <= 1, "search() keeps to the query's limit")


def _check_writing(provider: Any, settle: Callable[[], object]) -> None:
    def save(record: Record) -> Record:
        saved = provider.save(record)
        _require(isinstance(saved, Record) and saved.id == record.id, "save() returns the record")
        settle()
        if isinstance(provider, Listing):
            _check_held(provider, record)
        return replace(record, location=saved.location)

    def versions() -> dict[str, str] | None:
        return dict(provider.scan()) if isinstance(provider, Listing) else None

    before = versions()
    probe, awkward = save(_PROBE), save(_AWKWARD)
    try:
        _check_reading(provider)
        _require(_found(provider) is not False, "search() finds a record by its title")
        first, origin = versions(), replace(probe.origin, revision="2")
        probe = save(replace(probe, body="Bolt the zeppelin hangar.", tags=(), origin=origin))
        _require(first is None or versions() != first, "a version changes when its record does")
    finally:
        for record in (probe, awkward, probe):  # The second time, it is gone already.
            provider.delete(record)
        settle()
    _require(versions() == before, "delete() removes the record, and nothing else")
    _require(not _found(provider), "search() does not find a deleted record")


def _check_held(provider: Listing, record: Record) -> None:
    held = [each for each in _everything(provider) if each.id == record.id]
    _require(len(held) == 1, f"a saved record is listed exactly once, not {len(held)} times")
    for name in _KEPT:
        _require(getattr(held[0], name) == getattr(record, name), f"a record keeps its {name}")
    for name in ("repository", "revision"):
        kept = getattr(held[0].origin, name) == getattr(record.origin, name)
        _require(kept, f"a record keeps its origin.{name}, which sync depends on")


def _found(provider: object) -> bool | None:
    if not isinstance(provider, Searching):
        return None
    return any(each.id == _PROBE.id for each in provider.search(Query(task=_PROBE.title)))


def _everything(provider: Listing) -> list[Record]:
    return [r for key in sorted(provider.scan()) for r in provider.load(key, ignore_warning)]


def _valid(records: Iterable[object]) -> None:
    for record in records:
        if not isinstance(record, Record):
            raise AssertionError(f"broken promise: a Record is returned, not {record!r:.80}")
        try:
            parse_record(record.stored(), record.id or record.title)
        except InputError as error:
            raise AssertionError(f"broken promise: records are valid ({error})") from None


@contextlib.contextmanager
def _hushed() -> Iterator[None]:
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        yield
    _require(not printed.getvalue(), "a plugin prints nothing to stdout")


def _require(holds: object, promise: str) -> None:
    if not holds:
        raise AssertionError(f"broken promise: {promise}")
