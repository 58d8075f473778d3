"""Hashing code without its comments and layout, in a way that needs no grammar."""

import re
from functools import cached_property
from itertools import accumulate, islice
from typing import NamedTuple

from hardwon_plugins.anchors.anchor import Lines

_PRIME = 2**64 - 59
_MAX_COPIES = 10_000
_LAYOUT = str.maketrans("", "", " \t\v\f\xa0(),;'\"\\")

# A string never runs past its line, so an unmatched quote cannot affect the rest of the file.
DOUBLE_QUOTED = r'"(?:[^"\\\n]|\\.)*+"?'
QUOTED = DOUBLE_QUOTED + r"|'(?:[^'\\\n]|\\.)*+'?"
_BLOCK_COMMENT = r"/\*(?s:.*?)(?:\*/|\Z)"

# For each file type: a pattern for text that cannot start a comment, and one for comments.
COMMENT_PATTERNS = {
    "py pyi pyw rb rake gemspec gemfile rakefile": (QUOTED, "#.*"),
    "js jsx mjs cjs ts tsx mts cts php dart groovy gradle scss less proto jsonc json5": (
        QUOTED + r"|`(?:[^`\\\n]|\\.)*+`|://",
        f"//.*|{_BLOCK_COMMENT}",
    ),
    "go rs java c h cc cpp cxx hh hpp hxx cs kt kts swift scala zig sol": (
        DOUBLE_QUOTED + r"|'(?:[^'\\\n]|\\.)'|`[^`\n]*+`",
        f"//.*|{_BLOCK_COMMENT}",
    ),
    "yml yaml toml ini cfg conf sh bash zsh ps1 tf mk makefile dockerfile r pl ex exs": (
        QUOTED,
        r"(?<!\S)#(?!!).*",
    ),
    "sql lua": (QUOTED, f"--.*|{_BLOCK_COMMENT}"),
    "css": (QUOTED, _BLOCK_COMMENT),
    "html xml svg vue md": ("(?!)", r"<!--(?s:.*?)(?:-->|\Z)"),
}


class ContentHash(NamedTuple):
    """The length and the hash of some code, without its comments and layout."""

    length: int
    hash: int


def file_type(path: str) -> str:
    """Return a file's suffix in lower case, or its name if it has no suffix."""
    return path.rpartition("/")[2].rpartition(".")[2].lower()


class Content:
    """A file's lines, prepared so that any range of them can be hashed or searched for.

    Attributes:
        code: Each line without its comments.
        whole: The range of all lines.
    """

    def __init__(self, text: str, kind: str) -> None:
        for kinds, (skipped, comment) in COMMENT_PATTERNS.items():
            if kind in kinds.split():
                text = re.sub(f"({skipped})|{comment}", _blank_comment, text)
        self.code = text.split("\n")
        self._compact = text.translate(_LAYOUT).encode("utf-8", "replace").split(b"\n")
        self._offsets = [0, *accumulate(map(len, self._compact))]
        self.whole = Lines(1, len(self._compact))

    def length(self, lines: Lines) -> int:
        return self._offsets[lines.last] - self._offsets[lines.first - 1]

    def hash(self, lines: Lines) -> ContentHash:
        joined = b"".join(self._compact[lines.first - 1 : lines.last])
        return ContentHash(len(joined), int.from_bytes(joined) % _PRIME)

    def find(self, wanted: ContentHash) -> list[Lines]:
        """Return every range of lines that has this content hash, however the code is wrapped."""
        if not 0 < wanted.length <= self._offsets[-1]:
            return []
        offsets, hashes = self._offsets, self._prefix_hashes
        shift = pow(256, wanted.length, _PRIME)
        found = (
            Lines(before + 1, last)
            for before, text in enumerate(self._compact)
            if text
            and (last := self._line_ending_at.get(offsets[before] + wanted.length))
            and (hashes[last] - hashes[before] * shift) % _PRIME == wanted.hash
        )
        return list(islice(found, _MAX_COPIES))

    def context_hash(self, lines: Lines) -> int:
        """Return a hash of the lines just before and after, to tell identical ranges apart."""
        text = self._compact
        before = next((text[n] for n in range(lines.first - 2, -1, -1) if text[n]), b"")
        after = next((text[n] for n in range(lines.last, len(text)) if text[n]), b"")
        return int.from_bytes(before + b"\n" + after) % 65521

    def with_bracket_lines(self, lines: Lines) -> list[Lines]:
        """Return `lines` with and without adjacent bracket-only lines, best balanced first."""

        def imbalance(option: Lines) -> int:
            text = "".join(self.code[option.first - 1 : option.last])
            return abs(text.count("(") - text.count(")"))

        def edges_from(line: int, step: int) -> list[int]:
            edges = [line]
            for near in range(line + step, line + 5 * step, step):
                if not 0 < near <= len(self._compact) or self._compact[near - 1]:
                    break
                edges += [near] if self.code[near - 1].strip() else []
            return edges

        firsts, lasts = edges_from(lines.first, -1), edges_from(lines.last, 1)
        return sorted((Lines(first, last) for first in firsts for last in lasts), key=imbalance)

    @cached_property
    def _prefix_hashes(self) -> list[int]:
        def extend(value: int, line: bytes) -> int:
            return ((value << 8 * len(line)) + int.from_bytes(line)) % _PRIME

        return list(accumulate(self._compact, extend, initial=0))

    @cached_property
    def _line_ending_at(self) -> dict[int, int]:
        return {self._offsets[line]: line for line, text in enumerate(self._compact, 1) if text}


def _blank_comment(match: re.Match[str]) -> str:
    return match[1] or "\n" * match[0].count("\n")
