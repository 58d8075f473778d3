"""Code without its comments and layout, found with no grammar, so no upgrade can change it."""

from __future__ import annotations

import re
from functools import cached_property
from itertools import accumulate, islice
from typing import NamedTuple

from hardwon._anchors.anchor import Lines

_PRIME = 2**64 - 59
_MAX_COPIES = 10_000
_LAYOUT = str.maketrans("", "", " \t\v\f\xa0(),;'\"\\")

# A string ends with its line at the latest, so an odd quote cannot upset the rest of the file.
DOUBLE_QUOTED = r'"(?:[^"\\\n]|\\.)*+"?'
QUOTED = DOUBLE_QUOTED + r"|'(?:[^'\\\n]|\\.)*+'?"
_BLOCK = r"/\*(?s:.*?)(?:\*/|\Z)"

# For each kind of file: what to pass over, and what is a comment.
_COMMENTS = {
    "py pyi pyw rb rake gemspec gemfile rakefile": (QUOTED, "#.*"),
    "js jsx mjs cjs ts tsx mts cts php dart groovy gradle scss less proto jsonc json5": (
        QUOTED + r"|`(?:[^`\\\n]|\\.)*+`|://",
        f"//.*|{_BLOCK}",
    ),
    "go rs java c h cc cpp cxx hh hpp hxx cs kt kts swift scala zig sol": (
        DOUBLE_QUOTED + r"|'(?:[^'\\\n]|\\.)'|`[^`\n]*+`",
        f"//.*|{_BLOCK}",
    ),
    "yml yaml toml ini cfg conf sh bash zsh ps1 tf mk makefile dockerfile r pl ex exs": (
        QUOTED,
        r"(?<!\S)#(?!!).*",
    ),
    "sql lua": (QUOTED, f"--.*|{_BLOCK}"),
    "css": (QUOTED, _BLOCK),
    "html xml svg vue md": ("(?!)", r"<!--(?s:.*?)(?:-->|\Z)"),
}


class Mark(NamedTuple):
    """The length and the hash of a stretch of content."""

    length: int
    hash: int


def kind_of(path: str) -> str:
    """A file's suffix or, without one, its name, in lower case."""
    return path.rpartition("/")[2].rpartition(".")[2].lower()


class Content:
    """A text, line by line.

    Attributes:
        code: Each line without its comments.
    """

    def __init__(self, text: str, kind: str) -> None:
        for kinds, (skipped, comment) in _COMMENTS.items():
            if kind in kinds.split():
                text = re.sub(f"({skipped})|{comment}", _blank_comment, text)
        self.code = text.split("\n")
        self._keys = text.translate(_LAYOUT).encode("utf-8", "replace").split(b"\n")
        self._offsets = [0, *accumulate(map(len, self._keys))]

    @property
    def whole(self) -> Lines:
        return Lines(1, len(self._keys))

    def length(self, lines: Lines) -> int:
        return self._offsets[lines.last] - self._offsets[lines.first - 1]

    def mark(self, lines: Lines) -> Mark:
        joined = b"".join(self._keys[lines.first - 1 : lines.last])
        return Mark(len(joined), int.from_bytes(joined) % _PRIME)

    def find(self, mark: Mark) -> list[Lines]:
        """Every run of whole lines that holds exactly this content, however it is wrapped."""
        if not 0 < mark.length <= self._offsets[-1]:
            return []
        offsets, hashes, shift = self._offsets, self._prefixes, pow(256, mark.length, _PRIME)
        found = (
            Lines(before + 1, last)
            for before, key in enumerate(self._keys)
            if key
            and (last := self._ending_at.get(offsets[before] + mark.length))
            and (hashes[last] - hashes[before] * shift) % _PRIME == mark.hash
        )
        return list(islice(found, _MAX_COPIES))

    def neighbours(self, lines: Lines) -> int:
        """A small hash of the content just before and after, which tells equal lines apart."""
        before = next((self._keys[n] for n in range(lines.first - 2, -1, -1) if self._keys[n]), b"")
        after = next((k for n in range(lines.last, len(self._keys)) if (k := self._keys[n])), b"")
        return int.from_bytes(before + b"\n" + after) % 65521

    def padded(self, lines: Lines) -> list[Lines]:
        """`lines`, with and without the lone brackets that a formatter may have put around them."""

        def imbalance(option: Lines) -> int:
            text = "".join(self.code[option.first - 1 : option.last])
            return abs(text.count("(") - text.count(")"))

        def reach(line: int, step: int) -> list[int]:
            edges = [line]
            for near in range(line + step, line + 5 * step, step):
                if not 0 < near <= len(self._keys) or self._keys[near - 1]:
                    break
                edges += [near] if self.code[near - 1].strip() else []
            return edges

        options = [Lines(a, b) for a in reach(lines.first, -1) for b in reach(lines.last, 1)]
        return sorted(options, key=imbalance)

    @cached_property
    def _prefixes(self) -> list[int]:
        def extend(hash: int, key: bytes) -> int:
            return ((hash << 8 * len(key)) + int.from_bytes(key)) % _PRIME

        return list(accumulate(self._keys, extend, initial=0))

    @cached_property
    def _ending_at(self) -> dict[int, int]:
        return {self._offsets[line]: line for line, key in enumerate(self._keys, 1) if key}


def _blank_comment(match: re.Match[str]) -> str:
    return match[1] or "\n" * match[0].count("\n")
