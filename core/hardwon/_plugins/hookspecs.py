"""The three hooks, and the protocols of what they return. These docstrings are the contract.

A plugin is a module, named by an entry point in the group `hardwon`, whose functions are marked
with `hookimpl`. Hooks run on every command, so import anything heavy where it is used. A plugin
that raises, exits, hangs or returns nonsense costs one warning.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

import pluggy

if TYPE_CHECKING:
    from hardwon._base.errors import Warn
    from hardwon._model.record import Record
    from hardwon._model.report import Report
    from hardwon._model.results import Query, Recall
    from hardwon._plugins.signal import Proposal, Signal

hookspec = pluggy.HookspecMarker("hardwon")
hookimpl = pluggy.HookimplMarker("hardwon")


@hookspec
def hardwon_providers() -> Iterable[type[Any]]:
    """Return MemoryProvider classes.

    The core calls `cls(workspace, settings)` when it first needs one. A class may declare a
    pydantic model as `Settings`: it then gets its entry in the config as an instance of that
    model, and otherwise None. A `timeout` field there gets the configured deadline, and a
    `default_timeout` attribute on the class replaces the usual 5 seconds. All calls to a
    configured provider come from one thread.
    """
    raise NotImplementedError


@hookspec
def hardwon_learners() -> Iterable[SignalLearner]:
    """Return learners. Called by `learn` and `import`."""
    raise NotImplementedError


@hookspec
def hardwon_renderers() -> Iterable[Renderer]:
    """Return renderers. Each one's name becomes a value of `--format`."""
    raise NotImplementedError


class MemoryProvider(Protocol):
    """A place where records are kept. It implements whichever of the protocols below it can.

    The core stamps `provider` and `tier` on each record, whatever the record says. Raise a
    HardwonError to word a warning yourself. A `close()` method, if any, is called at the end.
    """

    name: str


@runtime_checkable
class Listing(MemoryProvider, Protocol):
    """A provider whose records can be listed, so that the core can index or sync them.

    One that could list only a part of its records sets `partial = True`. Its `load` must then
    take any record's id as a key.
    """

    def scan(self) -> Mapping[str, str]:
        """Return each key with its version, cheaply. A key is any unit, such as a file or a row."""

    def load(self, key: str, warn: Warn) -> Iterable[Record]:
        """Return the records under one key. Called again only once its version has changed."""


@runtime_checkable
class Searching(MemoryProvider, Protocol):
    """A remote provider. It is asked only by `recall --external`, and never indexed."""

    def search(self, query: Query) -> Iterable[Record]:
        """Return the best records first. An answer after the deadline is dropped."""


@runtime_checkable
class Writing(MemoryProvider, Protocol):
    """A provider that can keep records. They arrive validated and redacted."""

    def save(self, record: Record) -> Record:
        """Store the record whole or not at all, in place of any with its id, and return it.

        For `sync`, keep `origin.repository` and `origin.revision`: they say who published the
        record, and which version of it.
        """

    def delete(self, record: Record) -> None:
        """Remove the record. One that is already gone is no error."""


@runtime_checkable
class Committed(Listing, Protocol):
    """A provider whose keys are files in git, so that they can be read as of another commit."""

    paths: tuple[str, ...]
    """The files and folders that it reads, from the repository's root."""

    def parse(self, key: str, data: bytes, warn: Warn) -> Iterable[Record]:
        """Return the records that the file `key` would hold if `data` were its content."""


@runtime_checkable
class SignalLearner(Protocol):
    """Turns one kind of input into proposals.

    A learner with `verbatim = True` reads records that exist already, and infers nothing.
    `import` uses only those, and `learn` only the others. One with `documents = True` reads files
    that people revise: learning such a file again updates its pending proposals.
    """

    name: str
    description: str
    """The formats that it reads, in a few words, for the message that an unknown input gets."""

    def understands(self, signal: Signal) -> float:
        """Say how sure you are, from 0 to 1, by the content. The surest learner gets the input."""

    def learn(self, signal: Signal) -> Iterable[Proposal]:
        """Return the lessons, if any. Raise InputError for an input that is yours but broken."""


@runtime_checkable
class Renderer(Protocol):
    """Turns a result into one format. Stored text is untrusted: keep it text in that format."""

    name: str

    def render(self, result: Recall | Report) -> str:
        """Return the whole output. Raise UsageError for a result that the format cannot hold."""
