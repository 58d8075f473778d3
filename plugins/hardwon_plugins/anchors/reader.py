"""The interface shared by the tree-sitter reader and the plain-text reader."""

from typing import Any, NamedTuple, Protocol

from hardwon_plugins.anchors.anchor import Lines, Name


class Definition(NamedTuple):
    """One definition of a symbol. An overloaded symbol has several.

    Attributes:
        name: Its full name: the enclosing definitions' names, then its own.
        lines: Its lines, including decorators.
        has_error: Whether there is a syntax error in it.
        declaration: Whether it is only a declaration, such as a C prototype.
        nodes: Data that is private to the reader.
    """

    name: Name
    lines: Lines
    has_error: bool = False
    declaration: bool = False
    nodes: Any = None


class Reader(Protocol):
    """Finds the definitions in one file, and computes shapes: hashes that ignore formatting.

    Attributes:
        grammar: The grammar's name and version. Shapes from different grammars are not comparable.
        error_line: The first line that does not parse, or 0.
    """

    grammar: str
    error_line: int

    def find(self, name: Name, depth: int = 0) -> list[Definition]:
        """Return the definitions of `name`. With a `depth`, return only those nested that deep."""

    def symbols(self) -> list[list[Definition]]:
        """Return the definitions of every symbol that can be listed without knowing its name."""

    def shape(self, definition: Definition, old_name: str | None = None) -> str:
        """Hash a definition without its name, reading self-references as `old_name` if given."""

    def shape_of_lines(self, lines: Lines) -> str:
        """Hash the code on some lines."""

    def splits_a_token(self, lines: Lines) -> bool:
        """Return whether the lines hold only part of a string or macro. A shape omits it."""
