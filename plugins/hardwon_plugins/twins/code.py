"""Reading code as tokens and phrases. A phrase is one to three tokens, joined by spaces."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from hardwon_plugins.anchors.content import QUOTED, Content, file_type
from hardwon_plugins.anchors.outline import Outline

MAX_LINE = 400  # A longer line is data, or was written by a tool.

_TOKEN = re.compile(r"\w+|[=!]==|[-+=!<>:|&]=|[-=]>|&&|\|\||<<|>>|::|\?[.?]|[^\s;{}'\"`]")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_DOCSTRING = re.compile(r'(?s)""".*?"""')
_STRING = re.compile(QUOTED + r"|`[^`\n]*`|\w+://\S+")
# After an `#if`, a grammar can read one of these as the name of a function.
_STATEMENTS = ("if", "for", "while", "switch")
_KEYWORD_LIST = (
    "if else elif for while do switch case default break continue return goto try catch except"
    " finally raise throw throws new def fn func function class struct enum const let var mut"
    " static final public private protected pub void int char bool string str true false null nil"
    " none self this and or not in is as of to the an with async await import from export include"
    " define ifdef ifndef endif end then unsigned fi esac done"
)
_KEYWORDS = frozenset(_KEYWORD_LIST.split())


def tokens_of(line: str) -> list[str]:
    """Split a line, leaving out the braces, quotes and semicolons that only style decides."""
    return _TOKEN.findall(line) if len(line) <= MAX_LINE else []


def is_name(token: str) -> bool:
    """Return whether a token can tell one piece of code from another."""
    return len(token) > 1 and token.isidentifier() and token.lower() not in _KEYWORDS


def phrases_of(tokens: Sequence[str]) -> set[str]:
    starts = range(len(tokens))
    return {" ".join(tokens[start : start + size]) for start in starts for size in (1, 2, 3)}


def name_likeness(one: str, other: str) -> float:
    """Return the share of words that names such as `readBody` and `read_head` have in common."""
    a, b = ({word.lower() for word in _WORD.findall(name)} for name in (one, other))
    return len(a & b) / max(len(a | b), 1)


class Function(NamedTuple):
    """A function's own name, without that of its class, and its lines."""

    name: str
    lines: range


NO_FUNCTION = Function("", range(0))


class Code:
    """One version of a file. Lines are counted from 1, and `shown` holds them as written."""

    def __init__(self, path: str, text: str) -> None:
        self.path, self.text = path, text
        self.shown = text.split("\n")
        self._tokens: dict[int, list[str]] = {}
        self._outlines: dict[int, Outline] = {}

    @cached_property
    def lines(self) -> list[str]:
        """The lines without their comments."""
        text, kind = self.text, file_type(self.path)
        if kind in ("py", "pyi"):
            text = _DOCSTRING.sub(lambda found: "\n" * found[0].count("\n"), text)
        return Content(text, kind).code

    @cached_property
    def counts(self) -> Counter[str]:
        """How often each word occurs."""
        return Counter(re.findall(r"\w+", self.text))

    def tokens(self, number: int) -> list[str]:
        if number not in self._tokens:
            exists = 0 < number <= len(self.lines)
            self._tokens[number] = tokens_of(self.lines[number - 1]) if exists else []
        return self._tokens[number]

    def words(self, numbers: Iterable[int]) -> list[str]:
        return [token for number in numbers for token in self.tokens(number)]

    def phrases(self, numbers: Iterable[int]) -> set[str]:
        return {phrase for number in numbers for phrase in phrases_of(self.tokens(number))}

    def names(self, *numbers: int) -> set[str]:
        """Return the names on some lines. The words of a message or an address are none."""
        lines = "\n".join(self.lines[number - 1] for number in numbers if self.tokens(number))
        code = _STRING.sub(lambda text: str(re.findall(r"^.\w+.$|\{.*?\}", text[0])), lines)
        return set(filter(is_name, re.findall(r"\w+", code)))

    def around(self, number: int, step: int, count: int) -> list[int]:
        """Return up to `count` lines of code, going from this line in the direction of `step`."""
        numbers = range(number, number + step * (3 * count + 20), step)
        return [each for each in numbers if self.tokens(each)][:count]

    def openers(self, number: int) -> Iterator[str]:
        """Yield this line, then the first line of each block around it, going by indentation."""
        depth = MAX_LINE
        for line in reversed(self.lines[:number]):
            if (text := line.lstrip()) and len(line) - len(text) < depth:
                depth = len(line) - len(text)
                yield text

    def function_at(self, number: int) -> Function:
        """Return the named function around a line. Only its part of the file is parsed."""
        part = bisect_left(self._part_ends, number)
        above, last = self._part_ends[part - 1 : part + 1]
        if part not in self._outlines:
            self._outlines[part] = Outline(self.path, "\n".join(self.shown[above:last]))
        outline, line = self._outlines[part], self.shown[number - 1]
        indent = len(line) - len(line.lstrip())
        found = outline.function(outline.starts[number - above - 1] + indent)
        name = re.split(r"\.|::", found.name)[-1] if found else ""
        if found is None or name in ("", *_STATEMENTS):
            return NO_FUNCTION
        first, last = (above + outline.line_at(each) for each in (found.start, found.end - 1))
        return Function(name, range(first, last + 1))

    @cached_property
    def _part_ends(self) -> list[int]:
        ends = (n for n, line in enumerate(self.lines, 1) if line.rstrip() in ("}", "};", "end"))
        return [0, *ends, len(self.shown)]
