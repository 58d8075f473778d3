"""Sorting a document's text into the parts that its headings and labels announce."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import zip_longest

from hardwon_plugins.learners.documents.dates import DATE
from hardwon_plugins.learners.documents.outline import Block, Document, Heading, split_label
from hardwon_plugins.learners.documents.prose import has_blank, is_unfilled, sentences, word_count

LEAD = "lead"
"""The part of whatever stands before the first section."""
OTHER = "other"
ASIDE = "aside"
"""The part that teaches nothing, such as options not taken. No heading within it leads out."""

_TEMPLATE = re.compile(
    r"(?i)^[\W\d]*(?:template(?:\W*$| for| adr)|title\b)|模板$"
    r"|(?:mortem|incident|report|review|record|adr|decision|rca)\W+(?:template|title)\b"
)
_CLOCK = re.compile(r"^\W?\d\d?:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?(?: [A-Z]{3,4})?\W+")
_KIND = re.compile(r"(?i)(?:\w+ )?(?:post[ -]?mortem|incident report|rca):")
_METADATA = re.compile(
    r"(?i)(?:\w+ ){0,2}(?:date|duration|severity|priority|status|id|authors?|commander|responders"
    r"|owners?|detected by|(?:start|end) time)|affected (?:service|system|component)s?"
)
_NUMBERING = re.compile(r"^[\W_]*(?:(?:\d+(?:\.\d+)*|[ivx]+|[一二三四五六七八九十])[.)、]?\W+)?")


class Vocabulary:
    """The names that each part of one kind of document goes by. The first that fits counts.

    A name is a regular expression for the start of a heading or label, in lower case.
    """

    def __init__(self, names: Mapping[str, str]) -> None:
        self._names = {part: re.compile(rf"(?:{name})(?![a-z])") for part, name in names.items()}

    def part(self, heading: str) -> str | None:
        name = _NUMBERING.sub("", heading[:120].lower().replace("’", "'")).removeprefix("the ")
        name = re.sub(r"[\W_]+$", "", name)
        return next((part for part, names in self._names.items() if names.match(name)), None)


@dataclass(frozen=True)
class Parts:
    """A document's blocks by part. `unfilled` counts those that a template left behind."""

    title: str
    blocks: dict[str, list[Block]]
    announced: frozenset[str]
    unfilled: int

    def of(self, *parts: str) -> list[Block]:
        return [block for part in parts for block in self.blocks.get(part, ())]

    def prose(self, *parts: str) -> list[str]:
        """The paragraphs and list items of some parts, without code, tables and `Key: value`."""
        blocks = (each for block in self.of(*parts) for each in block.walk())
        return [b.lines for b in blocks if _is_prose(b)]

    def sentences(self, *parts: str) -> list[str]:
        """The sentences of the prose. One that introduces code or a table is left out with it."""
        blocks = [each for block in self.of(*parts) for each in block.walk()]
        found: list[str] = []
        for block, following in zip_longest(blocks, blocks[1:]):
            if _is_prose(block):
                said = [_CLOCK.sub("", sentence) for sentence in sentences(block.lines)]
                heads_list = following and following.listed and (block.children or not block.listed)
                dangling = block.text.endswith((":", "：")) and not heads_list
                found += said[:-1] if dangling else said
        return [sentence for sentence in found if not is_unfilled(sentence)]

    @property
    def blank(self) -> bool:
        """Whether this is a template that nobody has filled in, example text and all."""
        filled = self.prose(*self.blocks)
        gaps = self.unfilled + sum(map(has_blank, filled))
        if DATE.search(" ".join([self.title, *(block.text for block in self.of(LEAD))])):
            return False
        if _TEMPLATE.search(self.title) or has_blank(self.title):
            bare = len(self.announced) > 3 and self.blocks.keys() <= {LEAD}
            return bare or gaps >= max(2, len(filled) / 4)
        return word_count(self.title) <= 2 and self.unfilled > 2 * len(filled)


def sort(document: Document, vocabulary: Vocabulary) -> Parts:
    """Give each block the part of its label, or else of the nearest heading that names one."""
    document = _with_title(document, vocabulary)
    title = _title(document, vocabulary)
    named = {h: vocabulary.part(h.text) for h in document.headings if h != title}
    announced = set(filter(None, named.values()))
    blocks: dict[str, list[Block]] = {}
    unfilled = 0
    section: tuple[Heading, ...] | None = None
    running, shut = LEAD, False
    seen: set[str | None] = set()
    over: set[str | None] = set()
    for whole in document.blocks:
        if whole.headings != section:
            section = whole.headings
            parts = [named[heading] for heading in reversed(section) if heading != title]
            running = next(filter(None, parts), OTHER if parts else LEAD)
            shut = ASIDE in parts
            over = seen - set(parts)
            seen.update(parts)
        labelled = [(ASIDE, whole)] if shut else _labelled(whole, vocabulary, running, over)
        for part, block in labelled:
            announced.add(part)
            if not block.lines and not block.children:
                running = part  # A label alone on its line heads what follows.
            elif block.kind != "code" and not block.children and _is_leftover(block):
                unfilled += 1
            else:
                blocks.setdefault(part, []).append(block)
    stated = document.front.get("title")
    name = title.text if title else document.field("title|subject|incident")
    name = stated if isinstance(stated, str) else name
    return Parts(name, blocks, frozenset(announced), unfilled)


def entries(
    document: Document, vocabulary: Vocabulary, stands_alone: Callable[[Parts], bool]
) -> list[Document]:
    """The entries of a log, if most sections of one level stand alone. Else the whole document."""
    unnamed = [heading for heading in document.headings if not vocabulary.part(heading.text)]
    for level in sorted({heading.level for heading in unnamed})[:2]:
        sections = document.sections(level)
        titled = [each for each in sections if not vocabulary.part(each.headings[0].text)]
        whole = [each for each in titled if stands_alone(sort(each, vocabulary))]
        above = sum(heading.level < level for heading in document.headings)
        if len(whole) > 1 and len(whole) >= len(sections) / 2 and above < 3:
            return whole
    return [document]


def _with_title(document: Document, vocabulary: Vocabulary) -> Document:
    """A plain note's first line is its title, if it stands alone and is no sentence."""
    first, *others = document.blocks or (Block("code", ""),)
    if first.kind != "text" or first.headings or not others or "\n" in first.lines:
        return document
    labelled = split_label(first.text)[0] and not _KIND.match(first.text)
    if len(first.text) > 100 or first.text.endswith(tuple(".:!。：")) or labelled:
        return document
    if any(each.level == 1 for each in document.headings) or vocabulary.part(first.text):
        return document
    return Document(document.front, (Heading(first.text, 0, -1), *document.headings), (*others,))


def _title(document: Document, vocabulary: Vocabulary) -> Heading | None:
    """The first heading, unless it is one section among its like."""
    if not document.headings:
        return None
    first, *others = document.headings
    alone = all(each.level > first.level for each in others)
    short = len(first.text.split()) <= 2 or first.level > 1
    return None if vocabulary.part(first.text) and short and not alone else first


def _labelled(
    block: Block, vocabulary: Vocabulary, part: str, over: set[str | None]
) -> Iterator[tuple[str, Block]]:
    """The block, cut at each label such as `Root cause:`, unless that part's section is `over`."""
    pair = len(block.cells) == 2 and block.columns and part in (LEAD, "summary")
    if pair and (own := vocabulary.part(block.cells[0])):
        part, block = own, Block("text", block.cells[1], block.headings)
    if block.kind in ("row", "code"):
        yield part, block
        return
    pieces: list[tuple[str, list[str]]] = []
    for line in block.lines.split("\n"):
        label, rest = split_label(line)
        if not label and not pieces and not block.listed and _could_be_heading(line):
            label, rest = line, ""
        if word_count(label) <= 5 and (own := vocabulary.part(label)) and own not in over:
            pieces.append((own, [rest]))
        elif pieces and (pieces[-1][1][-1].endswith((":", "：")) or not _is_field(line)):
            pieces[-1][1].append(line)
        else:
            pieces.append((part, [line]))
    for number, (own, lines) in enumerate(pieces, 1):
        children = block.children if number == len(pieces) else ()
        yield own, replace(block, lines="\n".join(lines).strip(), children=children)


def _could_be_heading(line: str) -> bool:
    return len(line) < 40 and word_count(line) <= 3 and not re.search(r"[.!,。，`]", line)


def _is_prose(block: Block) -> bool:
    return (block.kind == "text" or block.listed) and not _is_field(block.lines)


def _is_field(text: str) -> bool:
    """Whether the text is only metadata, such as `Status: closed`."""
    pairs = map(split_label, text.split("\n"))
    return not text or all(
        (_METADATA.fullmatch(label) and len(rest) < 100)
        or (label and word_count(label) <= 3 and rest and len(rest) < 60 and word_count(rest) <= 4)
        for label, rest in pairs
    )


def _is_leftover(block: Block) -> bool:
    return is_unfilled(split_label(block.text)[1] or block.text)
