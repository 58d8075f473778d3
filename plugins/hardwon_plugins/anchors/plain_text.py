"""Reading a file without a grammar, using its words, headings and indentation."""

import re

from hardwon.kernel import short_hash
from hardwon_plugins.anchors.anchor import Lines, Name
from hardwon_plugins.anchors.content import QUOTED, Content
from hardwon_plugins.anchors.reader import Definition

TEXT_GRAMMAR = "text"

_PROSE = ("md", "mdx", "markdown", "txt", "rst", "adoc", "html", "xml")
_INDENTED = ("py", "pyi", "pyw", "yml", "yaml", "mk", "makefile", "sass", "nim", "hs", "fs")
_KEYWORDS = (
    "def|defp|defmodule|fn|fun|func|function|sub|class|struct|enum|trait|interface|object|type"
    "|module|message|service|model|val|var|let|const|table|view|index|procedure|exists"
)


class PlainTextReader:
    """A Reader for any text file."""

    grammar = TEXT_GRAMMAR
    error_line = 0

    def __init__(self, content: Content, kind: str) -> None:
        self._code = content.code
        self._kind = kind

    def find(self, name: Name, depth: int = 0) -> list[Definition]:
        within = Lines(1, len(self._code))
        found = self._blocks(".".join(name), within)
        if not found and len(name) > 1:  # Look for each part inside the block of the one before.
            for part in name:
                if not (found := self._blocks(part, within)):
                    break
                within = Lines(found[0].first + 1, found[0].last)
        return [Definition(name, lines) for lines in found]

    def symbols(self) -> list[list[Definition]]:
        return []

    def shape(self, definition: Definition, old_name: str | None = None) -> str:
        return self.shape_of_lines(definition.lines)

    def splits_a_token(self, lines: Lines) -> bool:
        return False

    def shape_of_lines(self, lines: Lines) -> str:
        token = re.compile(r"\w+|\S" if self._kind in _PROSE else rf"{QUOTED}|\w+|\S")
        tokens: list[str] = []
        indents: list[int] = []
        for line in filter(str.strip, self._code[lines.first - 1 : lines.last]):
            if self._kind in ("yml", "yaml") and not tokens and line.strip() == "---":
                continue
            if self._kind in _INDENTED:
                depth = len(indents)
                while indents and indents[-1] >= _indent(line):
                    indents.pop()
                indents.append(_indent(line))
                tokens += [f"\n{len(indents)}"] if len(indents) != depth else []
            for word in token.findall(line.rstrip()):
                if word in ")]}" and tokens[-1:] == [","]:
                    tokens.pop()
                tokens.append(word.replace("'", '"'))
        return short_hash(tokens, 12)

    def _blocks(self, name: str, within: Lines) -> list[Lines]:
        """Return the blocks that define `name`, trying the most reliable pattern first."""
        word = rf"(?<![\w-]){re.escape(name)}(?![\w-])"
        numbers = [n for n in range(within.first, within.last + 1) if name in self._code[n - 1]]
        for pattern in (
            rf"^(?:#{{1,6}} |\[\[?){word}\]*\s*$",
            rf"""\b(?i:{_KEYWORDS}) ["`]?{word}""",
            rf"""^\s*+["']?{word}["']?\s*+(?:[:={{]|\(\) ?{{)""",
            rf"^\s*+(?!return |await |new )\w[^=(]{{0,200}}[ *&:]{word}\(",
        ):
            if name and (opening := [n for n in numbers if re.search(pattern, self._code[n - 1])]):
                outermost = min(_indent(self._code[n - 1]) for n in opening)
                return [self._block(n) for n in opening if _indent(self._code[n - 1]) == outermost]
        return []

    def _block(self, first: int) -> Lines:
        opening, last = self._code[first - 1], first
        section = re.match(r"(#+) |\[", opening)
        next_section = section and (f"#{{1,{len(section[1])}}} " if section[1] else r"\[")
        for number in range(first + 1, len(self._code) + 1):
            if not (line := self._code[number - 1]).strip():
                continue
            if next_section:
                if re.match(next_section, line):
                    break
            elif _indent(line) < _indent(opening) or (
                _indent(line) == _indent(opening) and not re.match(r"\s*([)\]{}]|end\b|- )", line)
            ):
                break
            last = number
        while first > 1 and self._code[first - 2].lstrip().startswith("@"):
            first -= 1
        return Lines(first, last)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
