"""One version of one file, parsed only when needed."""

import contextlib
from functools import cached_property
from itertools import groupby
from typing import Any

from hardwon import InputError
from hardwon.kernel import MEGABYTE
from hardwon.plugin import decode
from hardwon_plugins.anchors.content import Content, file_type
from hardwon_plugins.anchors.languages import LANGUAGES, Language
from hardwon_plugins.anchors.plain_text import PlainTextReader
from hardwon_plugins.anchors.reader import Reader

MAX_PARSED = MEGABYTE
MAX_TEXT = 8 * MEGABYTE
_MAX_INDENTS = 200
_MAX_RESCANNED = 50 * MEGABYTE


class Source:
    """A file's text or, for a binary or very large file, only a hash of its bytes.

    Attributes:
        digest: A hash of the whole file. For text, encoding and line ends do not count.
        no_text_reason: Why there is no text, such as "binary". Empty for a text file.
    """

    def __init__(self, path: str, digest: str, text: str = "", no_text_reason: str = "") -> None:
        self.path = path
        self.digest = digest[:12]
        self.text = text
        self.no_text_reason = no_text_reason
        self.language = LANGUAGES.get(file_type(path))

    @classmethod
    def from_bytes(cls, path: str, data: bytes) -> "Source":
        import hashlib  # A guard reads a Source too, and needs no hash.

        if len(data) > MAX_TEXT:
            return cls.too_large(path, hashlib.sha256(data).hexdigest())
        try:
            text = decode(data, path)
        except InputError:
            return cls(path, hashlib.sha256(data).hexdigest(), no_text_reason="binary")
        return cls(path, hashlib.sha256(text.encode("utf-8", "replace")).hexdigest(), text)

    @classmethod
    def too_large(cls, path: str, digest: str) -> "Source":
        return cls(path, digest, no_text_reason=f"larger than {MAX_TEXT // MEGABYTE} MB")

    @cached_property
    def content(self) -> Content:
        return Content(self.text, file_type(self.path))

    @cached_property
    def text_reader(self) -> PlainTextReader:
        return PlainTextReader(self.content, file_type(self.path))

    @cached_property
    def reader(self) -> Reader:
        """Return the tree-sitter reader if the file can be parsed, or else the plain-text one."""
        return self._read(self.language)

    @cached_property
    def earlier_reader(self) -> Reader:
        """Return the reader with the language's first rules."""
        earlier = self.language and self.language.earlier
        return self._read(earlier) if earlier else self.reader

    def parse(self, data: bytes) -> Any:
        """Return the syntax tree of the text, encoded as `data`. None if it cannot be parsed."""
        if self.language and not self.why_unparsable:
            # tree-sitter or the grammar may be missing, or the grammar too new for tree-sitter.
            with contextlib.suppress(ImportError, AttributeError, ValueError):
                from tree_sitter import Parser

                from hardwon_plugins.anchors.grammars import grammar_in

                grammar = grammar_in(self.language.package, self.language.entry)
                return Parser(grammar).parse(data).root_node
        return None

    def _read(self, language: Language | None) -> Reader:
        if language and (root := self.parse(data := self.text.encode("utf-8", "replace") + b"\n")):
            with contextlib.suppress(ImportError):  # The grammar's version may be unknown.
                from hardwon_plugins.anchors.syntax import SyntaxReader

                return SyntaxReader(data, root, language)
        return self.text_reader

    @property
    def parse_warning(self) -> str:
        """Explain why the file could not be fully parsed, or return "" if it could."""
        if self.no_text_reason:
            return f"{self.path} is {self.no_text_reason}, so it is compared byte for byte"
        if line := self.reader.error_line:
            return f"{self.path}:{line} does not parse (a syntax error, or a macro)"
        if self.language is None or self.reader is not self.text_reader:
            return ""
        cause = self.why_unparsable or f"the grammar {self.language.package} is missing"
        return f"{cause}, so it is compared as plain text"

    @cached_property
    def why_unparsable(self) -> str:
        """Explain why the text is unsafe to give to the parser, or return "" if it is safe."""
        if len(self.text) > MAX_PARSED:
            return f"{self.path} is too large to parse (over {MAX_PARSED // MEGABYTE} MB)"
        if self.language and self.language.name == "python":
            # Python's grammar crashes on very deep blocks, and is quadratic in a run of comments.
            lines = [(len(line), line.lstrip()) for line in self.text.split("\n") if line.strip()]
            if len({length - len(rest) for length, rest in lines}) > _MAX_INDENTS:
                return f"{self.path} is indented too deeply to parse"
            groups = groupby(lines, lambda line: line[1].startswith("#"))
            runs = (list(run) for is_comment, run in groups if is_comment)
            if sum(len(run) * sum(length for length, _ in run) for run in runs) > _MAX_RESCANNED:
                return f"{self.path} has too long a run of comments to parse"
        return ""
