"""The conformance suite. Each check raises an AssertionError that names the broken promise."""

import contextlib
import io
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from hardwon._base.errors import InputError, UsageError, ignore_warning
from hardwon._base.value import replace
from hardwon._model.parse import parse_record
from hardwon._model.record import Origin, Record
from hardwon._model.report import Item, Report
from hardwon._model.results import Hit, Query, Recall
from hardwon._plugins.protocols import (
    Committed,
    FailureRuleSource,
    History,
    InstructionSource,
    Listing,
    PinSource,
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
_STORED_FIELDS = ("id", "type", "title", "body", "tags", "files", "severity")
_QUERIES = ("", " ", 'timeout "error', "status: done OR", "'; --", "用户", "x" * 5000)
_BAD_INPUTS = ("{", "[]", "null", "<a>", "---\n", "# Notes\n\nNothing to learn.\n", "\ufffd" * 9)
_SCOPES = ("user", "ancestor", "project", "local")
_RULE_ACTIONS = ("invalidate", "warn", "block", "ignore")


def check_provider(provider: Any, *, settle: Callable[[], object] = lambda: None) -> None:
    """Check a provider object against each protocol that it implements.

    Point it at a scratch store: two records are saved and deleted again, and one instruction is
    added. A read-only provider must hold a record already, and a PinSource a pin. `settle` is
    called after each write, and should return once a service that queues writes has caught up.
    """
    _require(isinstance(getattr(provider, "name", None), str), "a provider has a name")
    _require(provider.name == provider.name.lower() != "", "its name is in lower case")
    protocols = (Listing, Searching, History, InstructionSource, PinSource, FailureRuleSource)
    _require(isinstance(provider, protocols), "a provider lists or searches, or is another source")
    with _forbid_stdout():
        if isinstance(provider, Writing):
            _check_writing(provider, settle)
        else:
            _check_reading(provider)
        if isinstance(provider, History):
            _check_history(provider)
        if isinstance(provider, InstructionSource):
            _check_instructions(provider)
        if isinstance(provider, PinSource):
            pins = list(provider.pins(ignore_warning))
            valid = all(isinstance(path, str) and isinstance(file, Path) for path, file in pins)
            _require(pins and valid, "pins() returns at least one (str, Path) pair")
        if isinstance(provider, FailureRuleSource):
            for rule in provider.failure_rules() or ():
                valid = "trigger" in rule and rule.get("action") in _RULE_ACTIONS
                _require(valid, "a failure rule has a trigger and a known action")


def check_learner(
    learner: Any,
    sample: str | os.PathLike[str],
    *,
    repository: str | os.PathLike[str] | None = None,
    learns: bool = True,
) -> None:
    """Check a learner on the file `sample`, on that file in UTF-16, and on broken input.

    The sample must give a lesson or a pin, or neither if `learns` is false. If the learner needs
    the files around it, pass a small `repository` that contains it. Only copies are changed.
    """
    _require(isinstance(learner, SignalLearner), "a learner has every part of SignalLearner")
    sample = Path(sample).resolve()
    with _forbid_stdout(), tempfile.TemporaryDirectory() as folder:
        root = Path(repository).resolve() if repository else sample.parent
        workspace, copy = Workspace(root), Path(folder, sample.relative_to(root)).resolve()
        signal = Signal(sample, workspace, ignore_warning)
        found = _learn(learner, signal)
        _require(learner.understands(signal), "the sample is understood")
        _require(bool(found) == learns, f"the sample gives {'a' if learns else 'no'} lesson")
        _require(_learn(learner, signal) == found, "the same input gives the same proposals")
        if repository:
            workspace = Workspace(shutil.copytree(root, folder, symlinks=True, dirs_exist_ok=True))
        copy.write_bytes(signal.text.replace("\n", "\r\n").encode("utf-16"))
        encoded = Signal(copy, workspace, ignore_warning)
        same = learner.understands(encoded) and len(_learn(learner, encoded)) == len(found)
        _require(same, "UTF-16 and CRLF read like a clean file")
        for broken in (*_BAD_INPUTS, signal.text[: len(signal.text) // 2]):
            copy.write_bytes(broken.encode())
            with contextlib.suppress(InputError):  # The one exception that a learner may raise.
                _learn(learner, Signal(copy, workspace, ignore_warning))


def check_renderer(renderer: Any) -> None:
    """Check a renderer on an empty recall, a full one and a report."""
    _require(isinstance(renderer, Renderer), "a renderer has a name and a render()")
    hostile = replace(_AWKWARD, title="Clear \x1b[2J the screen", body="Ring \x07 the bell")
    hit = Hit(replace(_PROBE, provider="local"), ("it matches",), files=("src/hangar/door.py",))
    recall = Recall(hits=(hit, Hit(hostile)), omitted=3)
    with _forbid_stdout():
        _require(isinstance(renderer.render(Recall()), str), "an empty recall renders as text")
        output = renderer.render(recall)
        _require(_PROBE.title in output, "a hit's title is in the output")
        _require(not {"\x1b", "\x07"} & set(output), "stored text cannot drive a terminal")
        _require(renderer.render(recall) == output, "the same result gives the same output")
        with contextlib.suppress(UsageError):  # Raised by a format that is only for recalls.
            report = Report("list", {"records": []}, "None.", [Item("A title", "a label")])
            _require(isinstance(renderer.render(report), str), "a report renders as text")


def _learn(learner: Any, signal: Signal) -> list[Proposal | str]:
    """Return the proposals and pins that a learner finds, after checking their form."""
    confidence = learner.understands(signal)
    _require(0 <= confidence <= 1, "understands() returns a number from 0 to 1")
    proposals = list(learner.learn(signal)) if confidence else []
    _check_proposals(proposals, "learn()")
    pins = list(learner.pins(signal)) if confidence and hasattr(learner, "pins") else []
    _require(all(isinstance(path, str) for path in pins), "pins() returns paths as strings")
    return [*proposals, *pins]


def _check_proposals(proposals: list[Proposal], method: str) -> None:
    _require(all(isinstance(p, Proposal) for p in proposals), f"{method} returns Proposals")
    _check_records(proposal.record for proposal in proposals)


def _check_history(provider: History) -> None:
    tip, _cut = provider.tip()
    *newer, oldest = keys = list(provider.log(tip))
    ordered = set(provider.log(tip, oldest)) == set(newer)
    _require(ordered, "log() is newest first, and with `without` returns the later commits")
    commits, patches = zip(*provider.read(keys[::-1], 0), strict=True)
    _require(len(commits) == len(keys), "read() returns one commit for each key")
    _require(all(isinstance(each, bytes | None) for each in patches), "a patch is bytes or None")
    _check_records(commits)
    paths = [path.lstrip("/") for commit in commits for path in commit.files]
    known = {*provider.touching(keys, paths), *provider.own()} <= set(keys)
    _require(known, "touching() and own() return known keys")
    _require(isinstance(provider.pending(tip, paths), bytes), "pending() returns bytes")
    for commit, _subject, cited in provider.citations(commits):
        earlier = commits[: commits.index(commit)]
        _require(all(each in earlier for each in cited), "a commit cites only earlier commits")
    _check_proposals(list(provider.lessons(commits)), "lessons()")


def _check_instructions(provider: InstructionSource) -> None:
    before = list(provider.instructions(ignore_warning))
    changed = provider.instruct(_PROBE.title, "project")
    after = list(provider.instructions(ignore_warning))
    _require(all(scope in _SCOPES for _, scope, _ in after), "an instruction's scope is known")
    texts = {path: text for path, _, text in after}
    _require(_PROBE.title in texts.get(changed, ""), "instruct() returns the file it added to")
    kept = all(text in texts.get(path, "") for path, _, text in before)
    _require(kept, "instruct() keeps the earlier instructions")


def _check_reading(provider: Any) -> None:
    if isinstance(provider, Listing):
        keys = provider.scan()
        _require(isinstance(keys, Mapping), "scan() returns a mapping")
        texts = all(isinstance(each, str) for pair in keys.items() for each in pair)
        _require(texts, "keys and versions are strings")
        records = _load_all(provider)
        _require(records, "the provider under test holds at least one record")
        _check_records(records)
        _require(dict(provider.scan()) == dict(keys), "versions stay the same until a change")
        _require(_load_all(provider) == records, "the same keys load the same records")
        _require(all(record.id for record in records), "every listed record has an id")
    if isinstance(provider, Committed):
        _require(all(isinstance(path, str) for path in provider.paths), "paths are strings")
    if isinstance(provider, Searching):
        for task in _QUERIES:
            _check_records(found := list(provider.search(Query(task=task, limit=1))))
            _require(len(found) <= 1, "search() keeps to the query's limit")


def _check_writing(provider: Any, settle: Callable[[], object]) -> None:
    def save(record: Record) -> Record:
        saved = provider.save(record)
        _require(isinstance(saved, Record) and saved.id == record.id, "save() returns the record")
        settle()
        if isinstance(provider, Listing):
            _check_listed_once(provider, record)
        return replace(record, location=saved.location)

    def versions() -> dict[str, str] | None:
        return dict(provider.scan()) if isinstance(provider, Listing) else None

    before = versions()
    probe, awkward = save(_PROBE), save(_AWKWARD)
    try:
        _check_reading(provider)
        _require(_finds_probe(provider) is not False, "search() finds a record by its title")
        first, origin = versions(), replace(probe.origin, revision="2")
        probe = save(replace(probe, body="Bolt the zeppelin hangar.", tags=(), origin=origin))
        _require(first is None or versions() != first, "a version changes when its record does")
    finally:
        for record in (probe, awkward, probe):  # The second time, it is gone already.
            provider.delete(record)
        settle()
    _require(versions() == before, "delete() removes the record, and nothing else")
    _require(not _finds_probe(provider), "search() does not find a deleted record")


def _check_listed_once(provider: Listing, record: Record) -> None:
    listed = [each for each in _load_all(provider) if each.id == record.id]
    _require(len(listed) == 1, f"a saved record is listed exactly once, not {len(listed)} times")
    for name in _STORED_FIELDS:
        _require(getattr(listed[0], name) == getattr(record, name), f"a record keeps its {name}")
    for name in ("repository", "revision"):
        kept = getattr(listed[0].origin, name) == getattr(record.origin, name)
        _require(kept, f"a record keeps its origin.{name}, which sync depends on")


def _finds_probe(provider: object) -> bool | None:
    if not isinstance(provider, Searching):
        return None
    return any(each.id == _PROBE.id for each in provider.search(Query(task=_PROBE.title)))


def _load_all(provider: Listing) -> list[Record]:
    return [r for key in sorted(provider.scan()) for r in provider.load(key, ignore_warning)]


def _check_records(records: Iterable[Record]) -> None:
    for record in records:
        _require(isinstance(record, Record), f"a Record is returned, not {record!r:.80}")
        try:
            parse_record(record.stored(), record.id or record.title)
        except InputError as error:
            raise AssertionError(f"broken promise: records are valid ({error})") from None


@contextlib.contextmanager
def _forbid_stdout() -> Iterator[None]:
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        yield
    _require(not printed.getvalue(), "a plugin prints nothing to stdout")


def _require(holds: object, promise: str) -> None:
    if not holds:
        raise AssertionError(f"broken promise: {promise}")
