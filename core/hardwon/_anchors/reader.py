"""What any way of reading a file offers: its definitions, and a hash of its code."""

from __future__ import annotations

from typing import Any, NamedTuple, Protocol

from hardwon._anchors.anchor import Lines, Name


class Definition(NamedTuple):
    """One definition of a symbol. An overloaded symbol has several.

    Attributes:
        name: Its own name, after those of the definitions that hold it.
        lines: Where it stands, decorators included.
        broken: Whether there is a syntax error in it.
        declaration: Whether it only announces a definition, as a C prototype does.
        nodes: The reader's own handle on it.
    """

    name: Name
    lines: Lines
    broken: bool = False
    declaration: bool = False
    nodes: Any = None


class Reader(Protocol):
    """A file as a grammar sees it, or as plain text.

    Attributes:
        grammar: Its name and version. Shapes compare only under the same one.
        error_line: The first line that does not parse, or 0.
    """

    grammar: str
    error_line: int

    def find(self, name: Name, depth: int = 0) -> list[Definition]:
        """The definitions that `name` means; with a `depth`, only those nested that deep."""

    def symbols(self) -> list[list[Definition]]:
        """The definitions of every symbol that can be found without knowing its name."""

    def shape(self, definition: Definition, called: str | None = None) -> str:
        """A hash of a definition's code less its name, as if its body `called` it otherwise."""

    def shape_of_lines(self, lines: Lines) -> str:
        """A hash of the code on some lines."""

    def cuts_a_token(self, lines: Lines) -> bool:
        """Whether some lines hold only a part of a string or a macro, which their shape omits."""
