"""The objects that plugins return. These docstrings are the contract.

A configured provider, learner or renderer gets 5 seconds for a call, unless the config sets
`memoryProviders.timeout`. One that needs longer sets a `default_timeout` attribute, in seconds.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

if TYPE_CHECKING:
    from pathlib import Path

    from hardwon._base.errors import Warn
    from hardwon._model.record import Record
    from hardwon._model.report import Report
    from hardwon._model.results import Query, Recall
    from hardwon._plugins.signal import Proposal, Signal


class MemoryProvider(Protocol):
    """A place where records are kept. It implements whichever of the protocols below it can.

    The core sets `provider` and `tier` on each record, whatever the record says. Raise a
    HardwonError to word a warning yourself. A `close()` method, if any, is called at the end.
    """

    name: str


def has_role(provider: object, *roles: type) -> bool:
    """Return whether it has the methods of one of the roles. `isinstance` may import `inspect`."""
    needs = (
        [name for base in role.__mro__ for name in vars(base) if name[0] != "_"] for role in roles
    )
    return any(all(getattr(provider, name, None) for name in names) for names in needs)


@runtime_checkable
class Listing(MemoryProvider, Protocol):
    """A provider whose records can be listed, so that the core can index or sync them.

    If `scan` could list only some of the records, set `partial = True`. `load` must then accept
    any record's id as a key.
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
    """A provider that can store records. They arrive validated and redacted."""

    def save(self, record: Record) -> Record:
        """Store the record atomically, overwriting any with the same id, and return it.

        For `sync`, keep `origin.repository` and `origin.revision`: they say who published the
        record, and which version of it.
        """

    def delete(self, record: Record) -> None:
        """Remove the record. Do nothing if it is already gone."""


@runtime_checkable
class Committed(Listing, Protocol):
    """A provider whose keys are files in git, so that they can be read as of another commit."""

    paths: tuple[str, ...]
    """The files and folders that it reads, from the repository's root."""

    def parse(self, key: str, data: bytes, warn: Warn) -> Iterable[Record]:
        """Return the records that the file `key` would hold if `data` were its content."""


@runtime_checkable
class History(MemoryProvider, Protocol):
    """A provider of commits, for `recall --history`, `check`, `learn --git` and `replay`.

    A commit's type is `fix`, `revert` or `commit`, and its `extra["renames"]` maps the new name of
    each renamed file to the old one. A patch is in git's format, without `a/` and `b/`.
    """

    def tip(self) -> tuple[str, str]:
        """Return the newest commit's key, and any text that says where the history is cut off.

        Either may be empty. The index is rebuilt when the second changes.
        """

    def log(self, tip: str, without: str = "", limit: int | None = None) -> Iterable[str]:
        """Return the keys of `tip` and its ancestors, newest first, but not those of `without`."""

    def read(
        self, keys: Sequence[str], context: int | None
    ) -> Iterable[tuple[Record, bytes | None]]:
        """Return each commit, and its patch with `context` lines or None if that is missing.

        If `context` is None, no patch is wanted.
        """

    def touching(self, keys: Sequence[str], paths: Sequence[str]) -> Iterable[str]:
        """Return the commits among `keys` that changed one of `paths`, to be indexed first."""

    def own(self) -> Iterable[str]:
        """Return the keys of the current branch's commits that are not merged yet."""

    def pending(self, base: str, paths: Sequence[str]) -> bytes:
        """Return the patch from `base` to the working tree's `paths`, with three context lines."""

    def citations(self, commits: Sequence[Record]) -> Iterable[tuple[Record, str, list[Record]]]:
        """Return each commit that cites others, its subject without the citation, and those."""

    def lessons(self, commits: Sequence[Record]) -> Iterable[Proposal]:
        """Return proposals for the few commits that are worth keeping as lessons."""


@runtime_checkable
class InstructionSource(Protocol):
    """A provider of instruction files, such as AGENTS.md, for the start of a session."""

    def instructions(self, warn: Warn) -> Iterable[tuple[Path, str, str]]:
        """Return each file's path, scope and redacted text, the most specific last."""

    def instruct(self, line: str, scope: str) -> Path:
        """Append a line to the file of a scope (user, project or local), and return that file."""


@runtime_checkable
class PinSource(Protocol):
    """A provider of pinned files. The core decides which of them may be read."""

    def pins(self, warn: Warn) -> Iterable[tuple[str, Path]]:
        """Return each pinned path, from the root, with the file that pins it."""


@runtime_checkable
class FailureRuleSource(Protocol):
    """A provider with its own rules for when its failure cards retire."""

    def failure_rules(self) -> Sequence[Mapping[str, Any]] | None:
        """Return rules shaped like the config's `failures.rules`, or None for the defaults."""


# A configured provider is asked for these without `--external`, once the user trusts it for them.
ROLES: tuple[type, ...] = (History, InstructionSource, PinSource, FailureRuleSource)


@runtime_checkable
class SignalLearner(Protocol):
    """Turns one kind of input into proposals.

    With `verbatim = True`, it reads records that exist already, and serves `import` in place of
    `learn`. Such a learner may also have `pins(signal)`, which returns paths to pin. With
    `documents = True`, learning a file again updates that file's pending proposals.
    """

    name: str
    description: str
    """The formats that it reads, in a few words, for the message about an unknown input."""

    def understands(self, signal: Signal) -> float:
        """Return how sure you are, from 0 to 1, by the content. The highest score wins."""

    def learn(self, signal: Signal) -> Iterable[Proposal]:
        """Return the lessons, if any. Raise InputError for an input that is yours but broken."""


@runtime_checkable
class Renderer(Protocol):
    """Turns a result into one format. Stored text is untrusted: keep it text in that format.

    If it also has `render_terminal(result)`, that is called when the output is a terminal.
    """

    name: str

    def render(self, result: Recall | Report) -> str:
        """Return the whole output. Raise UsageError for a result that the format cannot hold."""
