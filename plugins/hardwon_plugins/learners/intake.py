"""Passing each input of `learn` or `import` to the learner that understands it."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from hardwon import HardwonError, InputError, Record, UsageError
from hardwon.kernel import MEGABYTE, Kernel, call_safely, redact_record, replace
from hardwon.plugin import Proposal, Signal, SignalLearner, count, is_prose, mint_id
from hardwon_plugins.learners.inputs import FileInput, files_below, open_input
from hardwon_plugins.learners.repeats import text_key

Input = FileInput | Proposal

MAX_INPUT = 2048 * MEGABYTE
_MIN_FOR_PROSE = 0.4  # In a folder, whose files nobody has picked, a guess is not enough.
_OTHER_PROSE = "for prose other than postmortems and decisions, use `hardwon leads {}`"


class Extracted(NamedTuple):
    """A proposal, with the name of its input (`source`) and a hash of that input (`occurrence`).

    Its `record` is redacted and valid, and has an id. If the input is a `document`, reading it
    again gives a revision, not a new occurrence.
    """

    proposal: Proposal
    record: Record
    source: str
    occurrence: str
    document: bool

    @property
    def evidence(self) -> str:
        """The line of evidence that names this exact input."""
        return f"{self.source} (sha256 {self.occurrence})"


class _UnknownInput(InputError):
    """No learner recognizes the input. Inside a folder, such a file is only skipped."""


class InputReader:
    """Reads inputs, and passes each to the learner that is most confident about it.

    With `kind`, the name of a learner, every input goes to that learner.

    Attributes:
        warnings: What went wrong.
        failed: The inputs that could not be read. Each also got a warning.
        pins: The paths that another tool pins, each with the input that names it.
    """

    def __init__(self, kernel: Kernel, *, verbatim: bool, kind: str | None = None) -> None:
        self.verbatim = verbatim
        self.warnings: list[str] = []
        self.failed: list[str] = []
        self.pins: list[tuple[str, str]] = []
        self._kernel, self._warn = kernel, self.warnings.append
        self._listed_formats = False
        own = [(each, None) for each in kernel.registry.plugins.built_in("learners", self._warn)]
        others = kernel.registry.configured_objects("learners", self._warn)
        self._learners: list[tuple[SignalLearner, float | None]] = [
            pair for pair in (*others, *own) if getattr(pair[0], "verbatim", False) == verbatim
        ]
        named = (pair for pair in self._learners if kind and pair[0].name.lower() == kind.lower())
        self._chosen = next(named, None)
        if kind is not None and not self._chosen:
            names = ", ".join(learner.name for learner, _ in self._learners)
            raise UsageError(f'"{kind}" is not a kind of input; use one of: {names}')

    def read(self, inputs: Iterable[Input]) -> Iterator[Extracted]:
        for given in inputs:
            if isinstance(given, list | tuple):
                yield from self.read(given)
            elif isinstance(given, Proposal):
                yield from self._validated([given], given.record.origin.source or "proposal")
            else:
                yield from self._read_input(given)

    def _read_input(self, given: FileInput) -> Iterator[Extracted]:
        name = str(given) if isinstance(given, str | os.PathLike) else "stdin"
        try:
            with open_input(given, self._kernel.workspace, self._warn) as opened:
                if isinstance(opened, Signal):
                    yield from self._read_file(opened)
                else:
                    yield from self._read_folder(opened, name)
        except HardwonError as error:
            self._fail(name, error, unrecognized=isinstance(error, _UnknownInput))

    def _validated(
        self, proposals: list[Proposal], source: str, occurrence: str = "", document: bool = False
    ) -> Iterator[Extracted]:
        for proposal in proposals:
            try:
                record = redact_record(proposal.record.stored(), source, self._warn)
                self._kernel.validate(record)
            except InputError as error:
                self._fail(source, _naming(source, error))
                continue
            id = record.id or mint_id(record.title, proposal.key or text_key(record))
            yield Extracted(proposal, replace(record, id=id), source, occurrence, document)

    def _fail(self, name: str, error: HardwonError, *, unrecognized: bool = False) -> None:
        formats = "; ".join(learner.description for learner, _ in self._learners)
        formats += "" if self.verbatim else ". If it is one of these, say which with --as KIND"
        listing = unrecognized and not (self._listed_formats or self._chosen)
        self._listed_formats |= listing
        self._warn(f"{error}. The formats understood are: {formats}" if listing else str(error))
        self.failed.append(name)

    def _read_folder(self, folder: Path, name: str) -> Iterator[Extracted]:
        paths = files_below(folder)
        only_documents = self._chosen and getattr(self._chosen[0], "documents", False)
        skipped = []
        for done, path in enumerate(paths, 1):
            signal = Signal(path, self._kernel.workspace, self._warn)
            try:
                if only_documents and path.suffix and not is_prose(path.name):
                    skipped.append(signal.name)
                else:
                    yield from self._read_file(signal, _MIN_FOR_PROSE if is_prose(path.name) else 0)
            except _UnknownInput:
                skipped.append(signal.name)
            except HardwonError as error:
                self._fail(signal.name, error)
            self._kernel.progress("Reading", done, len(paths))
        examples = ", ".join(skipped[:5]) + (", …" if len(skipped) > 5 else "")
        if not self.verbatim and any(map(is_prose, skipped)):
            examples += f"; {_OTHER_PROSE.format(name)}"
        elif len(skipped) == len(paths):
            raise _UnknownInput(f"{name}: holds no file of a known format {examples}".rstrip())
        if skipped:
            self._warn(
                f"{name}: skipped {count(len(skipped), 'file')} of no known format: {examples}"
            )

    def _read_file(self, signal: Signal, least: float = 0) -> Iterator[Extracted]:
        if signal.path.stat().st_size > MAX_INPUT:
            raise InputError(f"{signal.name}: larger than the limit of 2 GB; cut it down")
        learner, timeout = self._choose_learner(signal, least)
        who = f'{signal.name}: learner "{learner.name}"'
        proposals: list[Proposal] = []
        try:
            call_safely(who, lambda: _collect(learner.learn(signal), proposals), timeout=timeout)
            if pins := getattr(learner, "pins", None):
                paths = call_safely(who, lambda: list(map(str, pins(signal))), timeout=timeout)
                self.pins += [(path, signal.name) for path in paths]
        except HardwonError as error:  # What the learner found before that still counts.
            unrecognized = isinstance(error, InputError) and not proposals
            self._fail(signal.name, _naming(signal.name, error), unrecognized=unrecognized)
        if self._chosen and not proposals and not self._confidence(learner, timeout, signal):
            self._warn(f"{signal.name}: does not look like {learner.description}; check --as")
        document = getattr(learner, "documents", False) and signal.name != "stdin"
        content = hashlib.sha256()
        for line in signal.lines():
            content.update(line.strip().encode("utf-8", "replace"))
        # A learner that missed its deadline may still be adding to the list.
        return self._validated(proposals[:], signal.name, content.hexdigest()[:12], document)

    def _choose_learner(self, signal: Signal, least: float) -> tuple[SignalLearner, float | None]:
        try:
            start = signal.head.strip()
        except InputError as error:
            raise _UnknownInput(str(error)) from None
        if not start:
            raise _UnknownInput(f"{signal.name}: the file is empty")
        if self._chosen:
            return self._chosen
        scores = [(self._confidence(*pair, signal), pair) for pair in list(self._learners)]
        confidence, chosen = max(scores, key=lambda each: each[0], default=(0, None))
        if chosen and confidence > 0 and confidence >= least:
            return chosen
        if re.match(r'\{"[^\n]*\}\s*\n\s*\{"', start):
            raise _UnknownInput(
                f"{signal.name}: these JSON Lines are of no known kind; "
                "records from `hardwon export` go to `hardwon import`"
            )
        if re.match(r'\{\s*"|\[\s*[{"]', start) and signal.json is None:
            raise _UnknownInput(f"{signal.name}: the JSON is truncated, malformed or over 64 MB")
        is_text = is_prose(signal.name) and not self.verbatim
        hint = f"; {_OTHER_PROSE.format(signal.name)}" if is_text else ""
        raise _UnknownInput(f"{signal.name}: the format is unknown{hint}")

    def _confidence(self, learner: SignalLearner, timeout: float | None, signal: Signal) -> float:
        who = f'learner "{learner.name}"'
        try:
            return call_safely(who, lambda: float(learner.understands(signal)), timeout=timeout)
        except InputError:
            return 0
        except HardwonError as error:
            self._warn(str(error))
            if timeout:
                self._learners.remove((learner, timeout))
            return 0


def _naming(source: str, error: HardwonError) -> HardwonError:
    return error if source in str(error) else InputError(f"{source}: {error}")


def _collect(found: Iterable[Proposal], into: list[Proposal]) -> None:
    for each in found:
        if not (isinstance(each, Proposal) and isinstance(each.record, Record)):
            raise TypeError("learn() returned something other than proposals")
        into.append(replace(each, why=str(each.why), key=str(each.key)))
