"""One version of one file, read only as deeply as a question needs."""

from __future__ import annotations

import hashlib
from functools import cached_property
from itertools import groupby

from hardwon._anchors.content import Content, kind_of
from hardwon._anchors.languages import LANGUAGES
from hardwon._anchors.plain import Plain
from hardwon._anchors.reader import Reader
from hardwon._base.errors import InputError
from hardwon._base.text import decode
from hardwon._system.files import MEGABYTE

MAX_PARSED = MEGABYTE
MAX_TEXT = 8 * MEGABYTE
_MAX_INDENTS = 200
_MAX_RESCANNED = 50 * MEGABYTE


class Source:
    """A file's text, or else only a hash of its bytes.

    Attributes:
        digest: A hash of the whole file. For text, encoding and line ends do not count.
        opaque: Why there is no text, if there is none.
    """

    def __init__(self, path: str, digest: str, text: str = "", opaque: str = "") -> None:
        self.path = path
        self.digest = digest[:12]
        self.text = text
        self.opaque = opaque
        self.language = LANGUAGES.get(kind_of(path))

    @classmethod
    def of(cls, path: str, data: bytes) -> Source:
        if len(data) > MAX_TEXT:
            return cls.huge(path, hashlib.sha256(data).hexdigest())
        try:
            text = decode(data, path)
        except InputError:
            return cls(path, hashlib.sha256(data).hexdigest(), opaque="binary")
        return cls(path, hashlib.sha256(text.encode("utf-8", "replace")).hexdigest(), text)

    @classmethod
    def huge(cls, path: str, digest: str) -> Source:
        return cls(path, digest, opaque=f"larger than {MAX_TEXT // MEGABYTE} MB")

    @cached_property
    def content(self) -> Content:
        return Content(self.text, kind_of(self.path))

    @cached_property
    def plain(self) -> Plain:
        return Plain(self.content, kind_of(self.path))

    @cached_property
    def reader(self) -> Reader:
        """The best way of reading the file that there is."""
        if self.language and not self._obstacle:
            from hardwon._anchors.syntax import Syntax, load

            if grammar := load(self.language):
                return Syntax(self.text, self.language, *grammar)
        return self.plain

    @property
    def caveat(self) -> str:
        """Why the file's grammar could not do all of the reading, if it could not."""
        if self.opaque:
            return f"{self.path} is {self.opaque}, so it is compared byte for byte"
        if line := self.reader.error_line:
            return f"{self.path}:{line} does not parse (a syntax error, or a macro)"
        if self.language is None or self.reader is not self.plain:
            return ""
        cause = self._obstacle or f"the grammar {self.language.package} is missing"
        return f"{cause}, so it is followed by its content"

    @cached_property
    def _obstacle(self) -> str:
        """Why the text must not be given to its grammar, if it must not."""
        if len(self.text) > MAX_PARSED:
            return f"{self.path} is too large to parse (over {MAX_PARSED // MEGABYTE} MB)"
        if self.language and self.language.name == "python":
            # Its scanner crashes on very deep blocks, and is quadratic in a run of comments.
            lines = [(len(line), line.lstrip()) for line in self.text.split("\n") if line.strip()]
            if len({length - len(rest) for length, rest in lines}) > _MAX_INDENTS:
                return f"{self.path} is indented too deeply to parse"
            runs = (list(run) for is_comment, run in groupby(lines, _is_comment) if is_comment)
            if sum(len(run) * sum(length for length, _ in run) for run in runs) > _MAX_RESCANNED:
                return f"{self.path} has too long a run of comments to parse"
        return ""


def _is_comment(line: tuple[int, str]) -> bool:
    return line[1].startswith("#")
