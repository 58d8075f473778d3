"""Parse a Markdown document into a flat list of blocks, each with the headings above it."""

import contextlib
import re
import textwrap
import tomllib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from hardwon import InputError
from hardwon.plugin import Signal, one_line, printable, redact, split_front_matter
from hardwon_plugins.learners.documents import inline
from hardwon_plugins.learners.documents.prose import is_directive, word_count

MAX_DOCUMENT = 1_000_000
_PREVIEW_LENGTH = 32_000
_BOLD_LEVEL = 7
CODE_TYPES = (
    r"pyi?|[cm]?[jt]sx?|go|rs|java|kts?|scala|swift|[chm]|cc|[ch]pp|cs|rb|php|exs?|sh|sql|lua|ya?ml"
    r"|toml|ini|cfg|conf|tf|tfvars|s?css|html|vue|svelte|json|proto|prisma|graphql|dart|gradle|lock"
)
_CODE_FILE = re.compile(rf"(?i)\.(?:{CODE_TYPES}|ps1|htm|jsonl|csv|tsv|diff|patch|pl)$")
_README_NAME = re.compile(
    r"(?i)(?:readme|change(?:s|.?log)|history|news|release.?notes|releases|licen[cs]e|copying"
    r"|contributing|code.of.conduct|security|faq|troubleshooting)(?:[._-]\w{2,3})*$"
)
# The block that hardwon maintains, whose lessons must not be learned again.
_OWN_BLOCK = re.compile(r"(?ms)^<!-- hardwon[^\n>]{0,200}-->.*?^<!-- hardwon[^\n>]{0,200}-->")
_LOOK_ALIKES = str.maketrans("\u2010\u2011\xa0\u202f", "--  ")
_LABEL = re.compile(r"([^\n:：`]{1,48})(?::(?:\s+|$)|：\s*)")
_CHECKBOX = re.compile(r"^\[[ xX]?\]\s+")
# What to remove, or to convert from another markup, before the text is read as Markdown.
_MARKUP: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    (r"(?s)^ {0,3}<!--.*?(?:(-->)|\Z)", lambda comment: "" if comment[1] else comment[0]),
    (r"^</?[\w-]{1,40}>[ \t]*$|^:{3,}.*|^\.\. _.*|(?<=^> )\[![A-Za-z]+\]", ""),
    (r"^<h([1-6])\b[^<>\n]*>", lambda tag: "#" * int(tag[1]) + " "),
    (r"^(={1,5}) (?=\w)", lambda marks: "#" * len(marks[1]) + " "),  # AsciiDoc
    (r"^(\d+\. .{1,120})\n={4,}$", r"# \1"),  # reStructuredText headings, which Markdown misreads
    (r"^(\w.{3,80})\n([~^]{4,})$", lambda m: f"### {m[1]}" if len(m[2]) >= len(m[1]) else m[0]),
    (r"(?<![\w`])`(?=\w)([^`<]{1,200}?)\s*(?:<[^`<>]+>)?`__?(?!\w)", r"\1"),  # Its references
    (r"(?<!\w):(?:ref|doc|term):`([^`<]{1,200}?)\s*(?:<[^`<>]+>)?`", r"\1"),
    (  # An admonition, whose indented text is prose and not code
        r"^(?:(?:!!!|\?\?\?\+?) \w.*|\.\. (?:note|warning|important|tip)::(.*))((?:\n+ {3}.*)*)",
        lambda note: (note[1] or "").strip() + textwrap.dedent(note[2]),
    ),
    (r"^(#{1,6}) ?(?::[a-z_]{1,40}: ?)+", r"\1 "),  # Emoji, written as `:fire:`
    (r"(?i)^\*\*(summary|(?:root )?cause|impact|fix|decision)\.\*\* ", r"\1: "),
    (r"(?i) ?\(\[(?:issue|ticket|pr|link)\]\([^()]*\)\)", ""),  # Useless without its URL
    (r"^(#{2,6})(?=[^\W\d])", r"\1 "),
    (r"^( {0,8})[•●▪] ?", r"\1- "),
)


class Heading(NamedTuple):
    """A heading. `number` distinguishes headings that have the same text."""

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
    children: tuple["Block", ...] = ()
    cells: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    language: str = ""
    italic: bool = False

    @property
    def text(self) -> str:
        return self.lines if self.kind == "code" else one_line(self.lines)

    @property
    def listed(self) -> bool:
        return self.kind in ("item", "step")


@dataclass(frozen=True)
class Document:
    """A parsed document. `front` is the front matter, with its keys in lower case."""

    front: dict[str, Any] = field(default_factory=dict)
    headings: tuple[Heading, ...] = ()
    blocks: tuple[Block, ...] = ()

    def sections(self, level: int) -> list["Document"]:
        """Return each section at this heading level as a separate document."""
        found: dict[Heading, list[Block]] = {}
        for block in self.blocks:
            headings = tuple(each for each in block.headings if each.level >= level)
            if headings and headings[0].level == level:
                found.setdefault(headings[0], []).append(replace(block, headings=headings))
        outlines = (dict.fromkeys(h for b in each for h in b.headings) for each in found.values())
        return [Document({}, (*h,), (*b,)) for h, b in zip(outlines, found.values(), strict=True)]

    def field(self, name: str) -> str:
        """Return the first front matter, label, table or heading value that `name` matches."""
        wanted = re.compile(rf"\W*(?:{name})\W*", re.IGNORECASE)
        return next((value for key, value in self._fields() if wanted.fullmatch(key) and value), "")

    def _fields(self) -> Iterator[tuple[str, str]]:
        for key, value in self.front.items():
            values = value if isinstance(value, list) else [value]
            yield re.sub("[_-]", " ", key), ", ".join(str(v) for v in values if v is not None)
        for block in flatten(self.blocks):
            if block.kind == "row":
                yield block.cells[0][:60], " ".join(block.cells[1:2])
                yield from zip(block.columns, block.cells, strict=False)
            elif block.kind != "code":
                yield from map(split_label, re.split(r"\n| [|·•] (?=[\w ]{1,20}:)", block.lines))
                if block.headings:
                    yield block.headings[-1].text[:60], block.text
        yield from (split_label(heading.text) for heading in self.headings)


def flatten(blocks: Iterable[Block]) -> list[Block]:
    """Return the blocks in order, each followed by the blocks nested in it."""
    return [each for block in blocks for each in (block, *flatten(block.children))]


def split_label(text: str) -> tuple[str, str]:
    """Split `Root cause: a typo` into its label and the rest. The label may be ""."""
    match = _LABEL.match(text)
    return (match[1].strip(), text[match.end() :]) if match else ("", text)


def is_readme_like(signal: Signal) -> bool:
    """Return whether the input is named like a README, a changelog or a similar file."""
    return bool(_README_NAME.match(signal.name.rpartition("/")[2]))


def read_start(signal: Signal) -> Document:
    """Parse the start of an input, to detect its kind. Data and code give an empty document."""
    start = printable(signal.head[:_PREVIEW_LENGTH]).translate(_LOOK_ALIKES)
    is_data = re.match(r'\s*(?:\{\s*"|\[\s*[{"]|<\?xml|#!)', start)
    return Document() if is_data or _CODE_FILE.search(signal.name) else _parse_start(start)


@lru_cache(maxsize=1)  # Each learner asks about the same input in turn.
def _parse_start(text: str) -> Document:
    try:
        return _parse(*_front_and_body(text, ""))
    except InputError:
        return _parse({}, text.lstrip().removeprefix("---"))


def read(signal: Signal) -> Document:
    """Parse the whole input. Secrets are redacted first, so that no excerpt cuts one in half."""
    if signal.path.stat().st_size > MAX_DOCUMENT:
        raise InputError(f"{signal.name}: larger than the limit of 1 MB for a document; split it")
    front, body = _front_and_body(printable(signal.text).translate(_LOOK_ALIKES), signal.name)
    body, kinds = redact(_OWN_BLOCK.sub("", body))
    if kinds:
        signal.warn(f"{signal.name}: redacted {', '.join(sorted(set(kinds)))}")
    if isinstance(title := front.get("title"), str):
        front["title"] = redact(title)[0]
    return _parse(front, body)


def _front_and_body(text: str, name: str) -> tuple[dict[str, Any], str]:
    """Split off the front matter, which is YAML, or TOML between `+++` lines."""
    if toml := re.match(r"(?s)\s*\+\+\+\n(.{0,8000}?)\n\+\+\+\n", text):
        with contextlib.suppress(tomllib.TOMLDecodeError, RecursionError):
            return tomllib.loads(toml[1]), text[toml.end() :]
    return split_front_matter(text, name)


def _parse(front: dict[str, Any], body: str) -> Document:
    # Without HTML blocks, the Markdown inside <details> or <rules> is still read.
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("html_block")
    for pattern, replacement in _MARKUP:
        body = re.sub(pattern, replacement, body, flags=re.MULTILINE)
    tokens = parser.parse(body)
    for token in tokens:  # Hide inline tokens from the tree, since emphasis can nest very deeply.
        token.meta, token.children = {"inline": token.children or []}, None
    headings: list[Heading] = []
    blocks: list[Block] = []
    above: tuple[Heading, ...] = ()
    for node in SyntaxTreeNode(tokens).children:
        if level := _heading_level(node):
            headings.append(Heading(_one_line_text(node), level, len(headings)))
            above = (*(each for each in above if each.level < level), headings[-1])
        else:
            blocks += [replace(block, headings=above) for block in _blocks(node)]
    return Document({k.lower(): v for k, v in front.items()}, tuple(headings), tuple(blocks))


def _inline_tokens(node: SyntaxTreeNode) -> Sequence[Any]:
    return list(node.children[0].meta["inline"]) if node.children else []


def _one_line_text(node: SyntaxTreeNode) -> str:
    return one_line(inline.plain(_inline_tokens(node)))


def _heading_level(node: SyntaxTreeNode) -> int:
    if node.type == "paragraph" and inline.is_enclosed(tokens := _inline_tokens(node), "strong"):
        text = inline.plain(tokens)
        statement = text.endswith((".", "!", "。")) or (is_directive(text) and word_count(text) > 2)
        return _BOLD_LEVEL if word_count(text) <= 5 and not statement else 0
    return int(node.tag[1]) if node.type == "heading" else 0


def _blocks(node: SyntaxTreeNode) -> Iterator[Block]:
    if node.type in ("paragraph", "heading"):
        if text := inline.plain(tokens := _inline_tokens(node)):
            yield Block("text", text, italic=inline.is_enclosed(tokens, "em"))
    elif node.type in ("fence", "code_block"):
        yield Block("code", node.content.strip("\n"), language=node.info.strip().lower())
    elif node.type == "list_item":
        yield from _list_item(node)
    elif node.type == "table":
        rows = [row for part in node.children for row in part.children]
        table = [tuple(map(_one_line_text, row.children)) for row in rows]
        for cells in table:
            columns = () if cells is table[0] else tuple(name[:60] for name in table[0])
            yield Block("row", " | ".join(filter(None, cells)), cells=cells, columns=columns)
    else:
        yield from (block for child in node.children for block in _blocks(child))


def _list_item(node: SyntaxTreeNode) -> list[Block]:
    inside = [block for child in node.children for block in _blocks(child)]
    if not inside or inside[0].kind != "text":
        return inside
    item = replace(inside[0], kind="step" if node.info else "item", children=tuple(inside[1:]))
    return [replace(item, lines=_CHECKBOX.sub("", item.lines))]
