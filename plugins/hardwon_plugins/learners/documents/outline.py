"""A Markdown document as a flat list of blocks, each knowing the headings above it."""

from __future__ import annotations

import contextlib
import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from hardwon import InputError
from hardwon.plugin import Signal, one_line, printable, redact, split_front_matter
from hardwon_plugins.learners.documents import inline
from hardwon_plugins.learners.documents.prose import is_order, word_count

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode

MAX_DOCUMENT = 1_000_000
_GLANCE = 32_000
_BOLD_LEVEL = 7
_CODE_FILE = re.compile(
    r"\.(?:py|pyi|[cm]?[jt]sx?|go|rs|java|kt|scala|swift|[ch]|cc|[ch]pp|cs|rb|php|exs?|sh|ps1|sql"
    r"|ya?ml|toml|ini|cfg|tf|s?css|html?|vue|svelte|jsonl?|lock|csv|tsv|diff|patch|pl|lua)$",
    re.IGNORECASE,
)
_MANUAL = re.compile(
    r"(?i)(?:readme|change(?:s|.?log)|history|news|release.?notes|releases|licen[cs]e|copying"
    r"|contributing|code.of.conduct|security|faq|troubleshooting)(?:[._-]\w{2,3})*$"
)
_LABEL = re.compile(r"([^\n:：`]{1,48})(?::(?:\s+|$)|：\s*)")
_CHECKBOX = re.compile(r"\[[ xX]?\]\s+")


class Heading(NamedTuple):
    """`number` tells apart two headings of the same words."""

    text: str
    level: int
    number: int


@dataclass(frozen=True)
class Block:
    """A paragraph, a list item (`step` where numbered), a table row or a piece of code.

    `lines` keeps the author's line breaks. A row has its `cells`, and the table's `columns`.
    """

    kind: Literal["text", "item", "step", "row", "code"]
    lines: str
    headings: tuple[Heading, ...] = ()
    children: tuple[Block, ...] = ()
    links: tuple[str, ...] = ()
    cells: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    language: str = ""

    @property
    def text(self) -> str:
        return self.lines if self.kind == "code" else one_line(self.lines)

    @property
    def listed(self) -> bool:
        return self.kind in ("item", "step")

    def walk(self) -> Iterator[Block]:
        """This block, then all that are nested in it."""
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass(frozen=True)
class Document:
    """`front` is the front matter, with its keys in lower case."""

    front: dict[str, Any] = field(default_factory=dict)
    headings: tuple[Heading, ...] = ()
    blocks: tuple[Block, ...] = ()

    def walk(self) -> Iterator[Block]:
        for block in self.blocks:
            yield from block.walk()

    def sections(self, level: int) -> list[Document]:
        """Each section of one level as a document of its own, with its heading for a title."""
        found: dict[Heading, list[Block]] = {}
        for block in self.blocks:
            headings = tuple(each for each in block.headings if each.level >= level)
            if headings and headings[0].level == level:
                found.setdefault(headings[0], []).append(replace(block, headings=headings))
        return [
            Document({}, tuple(dict.fromkeys(h for b in blocks for h in b.headings)), tuple(blocks))
            for blocks in found.values()
        ]

    def field(self, name: str) -> str:
        """The value of the first key, `Label: value`, table row or heading that `name` fits."""
        wanted = re.compile(rf"\W*(?:{name})\W*", re.IGNORECASE)
        return next((value for key, value in self._fields() if wanted.fullmatch(key) and value), "")

    def _fields(self) -> Iterator[tuple[str, str]]:
        for key, value in self.front.items():
            values = value if isinstance(value, list) else [value]
            yield re.sub("[_-]", " ", key), ", ".join(str(v) for v in values if v is not None)
        for block in self.walk():
            if block.kind == "row":
                yield block.cells[0][:60], " ".join(block.cells[1:2])
                yield from zip(block.columns, block.cells, strict=False)
            elif block.kind != "code":
                yield from map(split_label, re.split(r"\n| [|·•] (?=[\w ]{1,20}:)", block.lines))
                if block.headings:
                    yield block.headings[-1].text[:60], block.text
        yield from (split_label(heading.text) for heading in self.headings)


def split_label(text: str) -> tuple[str, str]:
    """`Root cause: a typo` as its label and the rest. Text without one has an empty label."""
    match = _LABEL.match(text)
    return (match[1].strip(), text[match.end() :]) if match else ("", text)


def is_manual(signal: Signal) -> bool:
    """Whether the input is named like a README or a changelog, which only its form can outweigh."""
    return bool(_MANUAL.match(signal.name.rpartition("/")[2]))


def glance(signal: Signal) -> Document:
    """The start of an input, to tell its kind by. Data and source code give an empty document."""
    start = _tidy(signal.head[:_GLANCE])
    if _CODE_FILE.search(signal.name) or re.match(r'\s*(?:\{\s*"|\[\s*[{"]|<\?xml|#!)', start):
        return Document()
    return _glance(start)


@lru_cache(maxsize=1)  # Each learner asks about the same input in turn.
def _glance(text: str) -> Document:
    try:
        return _outline(*_front_and_body(text, ""))
    except InputError:
        return _outline({}, text.lstrip().removeprefix("---"))


def read(signal: Signal) -> Document:
    """The whole input. Secrets go first, so that no excerpt cuts one in half."""
    if signal.path.stat().st_size > MAX_DOCUMENT:
        raise InputError(f"{signal.name}: larger than the limit of 1 MB for a document; split it")
    front, body = _front_and_body(_tidy(signal.text), signal.name)
    body, kinds = redact(_without_own_block(body))
    if kinds:
        signal.warn(f"{signal.name}: redacted {', '.join(sorted(set(kinds)))}")
    if isinstance(title := front.get("title"), str):
        front["title"] = redact(title)[0]
    return _outline(front, body)


def _tidy(text: str) -> str:
    """Text from a browser or a model has spaces and hyphens that only look like the plain ones."""
    return re.sub("[\u2010\u2011]", "-", re.sub("[\xa0\u202f]", " ", printable(text)))


def _front_and_body(text: str, name: str) -> tuple[dict[str, Any], str]:
    """Front matter is YAML or, as static site generators allow, TOML between `+++` lines."""
    if toml := re.match(r"(?s)\s*\+\+\+\n(.{0,8000}?)\n\+\+\+\n", text):
        with contextlib.suppress(tomllib.TOMLDecodeError, RecursionError):
            return tomllib.loads(toml[1]), text[toml.end() :]
    return split_front_matter(text, name)


def _without_own_block(text: str) -> str:
    """Without what hardwon itself keeps in the file, which would feed its words back to it."""
    pieces = re.split(r"(?m)^<!-- hardwon[^\n>]{0,200}-->", text)
    unclosed = pieces[-1:] if len(pieces) % 2 == 0 else []
    return "".join([*pieces[::2], *unclosed])


def _outline(front: dict[str, Any], body: str) -> Document:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    # Without HTML blocks, the Markdown inside <details> or <rules> is still read.
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("html_block")
    tokens = parser.parse(_as_markdown(body))
    for token in tokens:  # The tree needs only the blocks, and emphasis can nest without end.
        token.meta, token.children = {"inline": token.children or []}, None
    headings: list[Heading] = []
    blocks: list[Block] = []
    above: tuple[Heading, ...] = ()
    for node in SyntaxTreeNode(tokens).children:
        if level := _heading_level(node):
            headings.append(Heading(one_line(inline.plain(_inline(node))), level, len(headings)))
            above = (*(each for each in above if each.level < level), headings[-1])
        else:
            blocks += [replace(block, headings=above) for block in _blocks(node)]
    return Document({k.lower(): v for k, v in front.items()}, tuple(headings), tuple(blocks))


def _as_markdown(text: str) -> str:
    """Without comments and lines that are only a tag, and with other markups' headings."""
    pieces, position = [], 0
    for opening in re.finditer(r"^ {0,3}<!--", text, re.MULTILINE):
        if opening.start() >= position:
            if (end := text.find("-->", opening.end())) < 0:
                break
            pieces.append(text[position : opening.start()])
            position = end + len("-->")
    text = "".join(pieces) + text[position:]
    text = re.sub(r"(?m)^</?[\w-]{1,40}>[ \t]*$", "", text)
    text = re.sub(r"(?m)^<h([1-6])\b[^<>\n]*>", lambda tag: "#" * int(tag[1]) + " ", text)
    text = re.sub(r"(?m)^(={1,5}) (?=\w)", lambda marks: "#" * len(marks[1]) + " ", text)
    text = re.sub(r"(?m)^(\w[^\n]{3,80})\n([~^]{4,})$", _underlined, text)
    text = re.sub(r"(?m)^(#{2,6})(?=[^\W\d])", r"\1 ", text)
    return re.sub(r"(?m)^( {0,8})[•●▪] ?", r"\1- ", text)


def _underlined(match: re.Match[str]) -> str:
    """reStructuredText's third level of heading, which Markdown would take for a code fence."""
    return f"### {match[1]}" if len(match[2]) >= len(match[1]) else match[0]


def _inline(node: SyntaxTreeNode) -> Sequence[Any]:
    tokens: Sequence[Any] = node.children[0].meta["inline"] if node.children else ()
    return tokens


def _heading_level(node: SyntaxTreeNode) -> int:
    if node.type == "heading":
        return int(node.tag[1])
    if node.type == "paragraph" and inline.is_bold(tokens := _inline(node)):
        text = inline.plain(tokens)
        statement = text.endswith((".", "!", "。")) or (is_order(text) and word_count(text) > 2)
        if word_count(text) <= 5 and not statement:
            return _BOLD_LEVEL
    return 0


def _blocks(node: SyntaxTreeNode) -> Iterator[Block]:
    if node.type in ("paragraph", "heading"):
        if text := inline.plain(_inline(node)):
            yield Block("text", text, links=tuple(inline.links(_inline(node))))
    elif node.type in ("fence", "code_block"):
        yield Block("code", node.content.strip("\n"), language=node.info.strip().lower())
    elif node.type == "list_item":
        yield from _item(node)
    elif node.type == "table":
        rows = [row for part in node.children for row in part.children]
        table = [
            tuple(one_line(inline.plain(_inline(cell))) for cell in row.children) for row in rows
        ]
        for cells in table:
            columns = () if cells is table[0] else tuple(name[:60] for name in table[0])
            yield Block("row", " | ".join(filter(None, cells)), cells=cells, columns=columns)
    else:
        for child in node.children:
            yield from _blocks(child)


def _item(node: SyntaxTreeNode) -> Iterator[Block]:
    inside = [block for child in node.children for block in _blocks(child)]
    if not inside or inside[0].kind != "text":
        yield from inside
        return
    box = _CHECKBOX.match(inside[0].lines)
    yield replace(
        inside[0],
        kind="step" if node.info else "item",
        lines=inside[0].lines[box.end() if box else 0 :],
        children=tuple(inside[1:]),
    )
