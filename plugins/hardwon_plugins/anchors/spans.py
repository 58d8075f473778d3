"""Telling code from comments and strings, one line at a time."""

import re
from bisect import bisect
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import Any

from hardwon_plugins.anchors.content import COMMENT_PATTERNS, file_type
from hardwon_plugins.anchors.source import Source

CODE, COMMENT, STRING = "c", "#", "s"

_MAX_DEPTH = 500
_TEXT_NODES = re.compile("string|heredoc_(?:body|content)|char(?:acter)?_literal|jsx_text|rune_")
_COMMENT_OPENER = re.compile(r"#|//|/\*|=begin|\"\"\"|'''")
_INSERTED_CODE = ("interpolation", "template_substitution")
# A module's name is code, although many languages write it as a string.
_IMPORT = re.compile(
    r"""(?:\b(?:import|from|require|require_relative)\s*\(?|#\s*include|\bimport\s+[\w.]+)\s*$"""
)
_IMPORT_NODES = ("import_spec", "preproc_include")
# Without a grammar, quotes mark strings only in these. In YAML or a shell script they hold content.
_QUOTES_ARE_STRINGS = {
    *("py", "pyi", "rb", "js", "jsx", "ts", "tsx", "go", "rs", "java", "c", "h", "cc", "cpp", "cs"),
    *("kt", "kts", "swift", "scala", "php", "dart", "groovy", "zig", "sol", "lua", "ex", "exs"),
}
# More types of file, each with a type whose comments it shares. Fingerprints do not use these.
_COMMENTS_LIKE = {
    **dict.fromkeys(("mod", "work"), "go"),
    **dict.fromkeys(("env", "properties", "gitignore", "cmake", "bazel", "bzl", "nix"), "yml"),
    **dict.fromkeys(("graphql", "gql", "hcl", "tfvars", "justfile", "containerfile"), "yml"),
}


class SourceLines:
    """A file's lines, and what each of their characters is. It is parsed on first use."""

    def __init__(self, path: str, text: str) -> None:
        self.path, self.text = path, text
        self.lines = text.split("\n")
        self._kinds: dict[int, str] = {}

    def kinds(self, number: int) -> str:
        """Return one letter for each character of a line: `c` code, `#` comment or `s` string."""
        if number not in self._kinds:
            parsed = self._root is not None
            self._kinds[number] = (
                self._walk(number) if parsed else self._kinds_by_pattern[number - 1]
            )
        return self._kinds[number]

    def _walk(self, number: int) -> str:
        start, end = self.starts[number - 1], self.starts[number] - 1
        marks = bytearray(CODE.encode() * (end - start))
        # A cursor, since asking a node for its parent or sibling searches the tree from its root.
        cursor, above = self._root.walk(), [(CODE, "")]
        while True:
            node, (outer, parent) = cursor.node, above[-1]
            if inside := node.start_byte < end:
                if (kind := self._kind(node, outer, parent)) != outer:
                    first, last = max(node.start_byte, start), min(node.end_byte, end)
                    marks[first - start : last - start] = kind.encode() * (last - first)
                if kind != COMMENT and len(above) < _MAX_DEPTH:
                    cursor.goto_first_child_for_byte(start)
                if cursor.depth == len(above):
                    above.append((kind, node.type))
                    continue
            while above and not (inside and cursor.goto_next_sibling()):
                inside = cursor.goto_parent()
                above.pop()
            if len(above) <= 1:
                break
        return marks.decode()

    def line_at(self, offset: int) -> int:
        """Return the number of the line that holds a character."""
        return min(bisect(self.starts, offset), len(self.lines))

    @cached_property
    def starts(self) -> list[int]:
        """The offset of each line, and then of the end."""
        return [0, *accumulate(len(line) + 1 for line in self.lines)]

    @cached_property
    def code(self) -> str:
        """The text with spaces in place of its comments and docstrings."""
        pieces, done = [], 0
        for start, end in self._comments():
            pieces += [self.text[done:start], re.sub(".", " ", self.text[start:end])]
            done = end
        return "".join([*pieces, self.text[done:]])

    def _comments(self) -> Iterator[tuple[int, int]]:
        if self._root is None:
            marks = "\n".join(self._kinds_by_pattern)
            yield from (found.span() for found in re.finditer(f"{COMMENT}+", marks))
            return
        position = 0
        while found := _COMMENT_OPENER.search(self.text, position):
            node = self._root.named_descendant_for_byte_range(*found.span())
            is_docstring = node.type == "string_start" and _stands_alone(node := node.parent)
            if (is_docstring or "comment" in node.type) and node.start_byte >= position:
                yield node.start_byte, node.end_byte
                position = node.end_byte
            position = max(position, found.end())

    def without_comments(self, number: int) -> str:
        """Return a line with spaces in place of its comments, and nothing after its code."""
        pairs = zip(self.lines[number - 1], self.kinds(number), strict=True)
        return "".join(" " if kind == COMMENT else char for char, kind in pairs).rstrip()

    def _kind(self, node: Any, outer: str, parent: str) -> str:
        if not node.is_named:
            return outer
        if "comment" in node.type:
            return COMMENT
        if node.type in _INSERTED_CODE:
            return CODE
        if outer != CODE or not _TEXT_NODES.search(node.type):
            return outer
        if _TEXT_NODES.search(parent) or parent in _IMPORT_NODES:
            return CODE
        before = self._data[max(node.start_byte - 60, 0) : node.start_byte].rpartition(b"\n")[2]
        return CODE if _IMPORT.search(before.decode("utf-8", "replace")) else STRING

    @cached_property
    def _data(self) -> bytes:
        # One byte stands for each character, so that the tree's offsets are the text's.
        text = self.text if self.text.isascii() else re.sub(r"[^\0-\x7f]", "_", self.text)
        return text.encode() + b"\n"

    @cached_property
    def _root(self) -> Any:
        return Source(self.path, "", self.text).parse(self._data)

    @cached_property
    def _kinds_by_pattern(self) -> list[str]:
        kind, marks = file_type(self.path), list(re.sub(".", CODE, self.text))
        for kinds, (quoted, comment) in COMMENT_PATTERNS.items():
            found = re.finditer(f"({quoted})|{comment}", self.text)
            for match in found if _COMMENTS_LIKE.get(kind, kind) in kinds.split() else ():
                if match[1] is None or (kind in _QUOTES_ARE_STRINGS and match[1] != "://"):
                    mark = COMMENT if match[1] is None else STRING
                    marks[match.start() : match.end()] = re.sub(".", mark, match[0])
        return "".join(marks).split("\n")


def _stands_alone(node: Any) -> bool:
    return bool(node.parent.type == "expression_statement" and node.parent.child_count == 1)
