"""Parsing and formatting anchors: `path`, `path::symbol` and `path:10-24`."""

import re
from typing import NamedTuple

from hardwon.plugin import anchor_path

Name = tuple[str, ...]
Ranges = tuple["Lines", ...]


class Lines(NamedTuple):
    """The first and the last line of some code, counted from 1."""

    first: int
    last: int


class Anchor(NamedTuple):
    """A whole file, a symbol in it, or some of its lines."""

    path: str
    symbol: str = ""
    lines: Lines | None = None

    @classmethod
    def parse(cls, text: str) -> "Anchor":
        path = anchor_path(text)
        if symbol := text.partition("::")[2].strip():
            return cls(path, symbol)
        numbers = sorted(int(n[:12]) for n in re.findall(r"\d+", text[len(path) :]))
        return cls(path, lines=Lines(max(numbers[0], 1), numbers[-1]) if numbers else None)

    def __str__(self) -> str:
        if self.lines is None:
            return f"{self.path}::{self.symbol}" if self.symbol else self.path
        first, last = self.lines
        return f"{self.path}:{first}" if first == last else f"{self.path}:{first}-{last}"

    @property
    def name(self) -> Name:
        return split_name(self.symbol)

    def renamed(self, path: str, name: Name) -> "Anchor":
        """Return an anchor on another symbol, keeping this anchor's `::` or `.` separator."""
        if name == self.name:
            return Anchor(path, self.symbol)
        return Anchor(path, ("::" if "::" in self.symbol else ".").join(name))


def split_name(symbol: str) -> Name:
    """Split a symbol into its parts. `A.b`, `A#b`, `(*A).b`, `A<T>::b` and `A.b(int)` are equal."""
    symbol = re.sub(r"^\(\*?(\w+)\)", r"\1", symbol.strip())
    symbol = re.sub(r"(?<=\w)(?:<[^<>]*>|\[[^\[\]]*\])(?=::|\.)", "", symbol)
    symbol = re.split(r"(?<=\w)(?<!operator)[(\[<]", symbol, maxsplit=1)[0]
    parts = (part.strip() for part in re.split(r"::|\.|(?<=\w)(?:#|\$(?=[A-Z]))| > ", symbol))
    return tuple(part for part in parts if part and part != "<locals>")
