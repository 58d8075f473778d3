"""Equality, hash and repr for frozen dataclasses, written once.

`dataclass` would compile these three for each class at every start, which a hook can feel.
"""

from __future__ import annotations

from collections.abc import Mapping


class Value:
    """The base of a `dataclass(frozen=True, eq=False, repr=False)`."""

    def __eq__(self, other: object) -> bool:
        return vars(self) == vars(other) if type(other) is type(self) else NotImplemented

    def __hash__(self) -> int:
        return hash(tuple(part for part in vars(self).values() if not isinstance(part, Mapping)))

    def __repr__(self) -> str:
        parts = ", ".join(f"{name}={part!r}" for name, part in vars(self).items())
        return f"{type(self).__name__}({parts})"
