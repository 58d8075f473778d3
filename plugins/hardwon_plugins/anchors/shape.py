"""Computing a shape: a hash of a syntax tree that ignores only what formatters change.

Only tokens and their nesting are hashed. Node type names are not, and a node with one child
hashes as that child, so most grammar upgrades leave the hash unchanged.
"""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from tree_sitter import Node

from hardwon_plugins.anchors.anchor import Lines
from hardwon_plugins.anchors.languages import Language
from hardwon_plugins.anchors.literals import normalize_macro, normalize_number, normalize_string
from hardwon_plugins.anchors.punctuation import significant_children

_NUMBERS = re.compile("number|integer|float|int_literal|real_literal|imaginary")
# Import lists that formatters sort, and how many leading parts (`from module`) stay in place.
_IMPORT_LISTS = {"use_list": 0, "import_from_statement": 2}


def text_of(node: Node) -> str:
    return (node.text or b"").decode("utf-8", "replace")


def lines_of(node: Node) -> Lines:
    first, (last, column) = node.start_point[0], node.end_point
    return Lines(first + 1, max(first + 1, last + (column > 0)))


class ShapeHasher:
    """Hashes syntax nodes of one file.

    Args:
        data: The file's bytes.
        language: Its language.
        within: Only tokens on these lines count.
        masked: A node to ignore: the name of the definition.
        alias: Identifiers to replace before hashing.

    Attributes:
        split_a_token: Whether a token was left out because it lies only partly `within`.
    """

    def __init__(
        self,
        data: bytes,
        language: Language,
        *,
        within: Lines | None = None,
        masked: Node | None = None,
        alias: Mapping[str, str] | None = None,
    ) -> None:
        self._data = data
        self._language = language
        self._within = within
        self._masked = masked.id if masked else None
        self._alias = alias or {}
        self.split_a_token = False

    def hash(self, nodes: Sequence[Node]) -> str:
        # An explicit stack, because generated code can nest deeper than the recursion limit.
        stack: list[tuple[str, Iterator[Node | str], list[tuple[str, str]]]]
        stack = [("", iter(nodes), [])]
        while True:
            kind, pending, done = stack[-1]
            part = next(pending, None)
            if part is None:
                stack.pop()
                if not stack:
                    return _digest(self._join(kind, done))[:12]
                stack[-1][2].append((kind, self._join(kind, done)))
            elif isinstance(part, str):
                done.append(("", part))
            elif isinstance(inside := self._expand(part, kind), str):
                done.append(("", inside))
            else:
                stack.append((part.type, iter(inside), []))

    def _join(self, kind: str, done: list[tuple[str, str]]) -> str:
        parts: list[str] = []
        unordered = self._language.unordered
        for sort, run in groupby(done, lambda part: part[0] in unordered):
            texts = [text for _, text in run if text]
            parts += sorted(texts) if sort else texts
        if kind in _IMPORT_LISTS:
            start = _IMPORT_LISTS[kind]
            parts[start:] = sorted(parts[start:])
        if len(parts) < 2:
            return "".join(parts)
        joined = "\x02" + "\x1f".join(parts) + "\x03"
        return joined if len(joined) < 200 else _digest(joined)

    def _expand(self, node: Node, parent: str) -> str | Sequence[Node | str]:
        """Return a node's text if it is a token, and otherwise its parts."""
        kind, language = node.type, self._language
        if node.id == self._masked:
            return "\0"
        if self._within:
            (first, last), (start, end) = lines_of(node), self._within
            whole = not node.child_count or kind in language.strings or kind in language.verbatim
            if last < start or first > end:
                return ""
            if whole and (first < start or last > end):
                self.split_a_token = True
                return ""
        if kind in language.strings and node.child_count > 1:
            return normalize_string(node, parent, self._data, language)
        if node.child_count and kind not in language.verbatim:
            return significant_children(node, parent, self._data, language)
        return self._token(node, self._data[node.start_byte : node.end_byte].decode())

    def _token(self, node: Node, text: str) -> str:
        kind, language = node.type, self._language
        text_block = kind == "string_literal" and text.startswith('"""')
        if kind in language.verbatim and not text_block:
            return f'"{text}'
        if kind in language.prose or text_block:
            return " ".join(text.split())
        if kind == "regex_flags":
            return "".join(sorted(text))
        if kind == "preproc_arg":
            return normalize_macro(text)
        if text[:1] in "0123456789.-" and _NUMBERS.search(kind):
            return normalize_number(text, language)
        return self._alias.get(text) or "".join(text.split())


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()
