"""What a built-in provider may offer beside records. The core asks those that are enabled."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from hardwon._base.errors import Warn


@runtime_checkable
class Instructing(Protocol):
    """A provider of instruction files, such as AGENTS.md."""

    def instructions(self, warn: Warn) -> Iterable[tuple[Path, str, str]]:
        """Return each file's path, scope and text, the most specific last."""

    def instruct(self, line: str, scope: str) -> Path:
        """Append a line to the file of a scope, and return that file."""


@runtime_checkable
class Pinning(Protocol):
    """A provider that keeps lists of pinned files. The core decides which may be read."""

    def pins(self, warn: Warn) -> Iterable[tuple[str, Path]]:
        """Return each pinned path, from the root, with the file that pins it."""


class PinKeeping(Pinning, Protocol):
    """The provider that new pins go to."""

    def pin(self, path: str, tier: str) -> None:
        """Add a path to a tier's list."""

    def unpin(self, path: str) -> None:
        """Take a path off every list."""


@runtime_checkable
class Judging(Protocol):
    """A provider whose tool has its own rules for retiring its failure cards."""

    def failure_rules(self) -> Sequence[Mapping[str, Any]] | None:
        """Return rules in the shape of the config's `failures.rules`, or None for the usual."""
