"""Sorting a document's text into the parts that its headings and labels announce."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from hardwon_plugins.learners.documents.outline import Block, Document, Heading, split_label
from hardwon_plugins.learners.documents.prose import has_blank, is_unfilled, word_count

LEAD = "lead"
"""The part of whatever stands before the first section."""
OTHER = "other"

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
    """A document's own `title`, and its blocks by part. `unfilled` counts a template's leftovers."""

    title: str
    blocks: dict[str, list[Block]]
    announced: frozenset[str]
    unfilled: int

    def of(self, *parts: str) -> list[Block]:
        return [block for part in parts for block in self.blocks.get(part, ())]

    def prose(self, *parts: str) -> list[str]:
        """The paragraphs and list items of some parts, without code, tables and `Key: value`."""
        blocks = (each for block in self.of(*parts) for each in block.walk())
        return [b.lines for b in blocks if (b.kind == "text" or b.listed) and not _is_field(b)]

    @property
    def blank(self) -> bool:
        """Whether this is a template that nobody has filled in, example text and all."""
        filled = len(self.prose(*self.blocks))
        templated = bool(re.search(r"(?i)\btemplate\b|模板|^title\b", self.title))
        if (templated or has_blank(self.title)) and self.unfilled >= max(2, filled / 4):
            return True
        return not filled or self.unfilled > 2 * filled


def sort(document: Document, vocabulary: Vocabulary) -> Parts:
    """Give each block the part of its label, or else of the nearest heading that names one."""
    title = _title(document, vocabulary)
    named = {h: vocabulary.part(h.text) for h in document.headings if h != title}
    announced = set(filter(None, named.values()))
    blocks: dict[str, list[Block]] = {}
    unfilled = 0
    section: tuple[Heading, ...] | None = None
    running = LEAD
    for whole in document.blocks:
        if whole.headings != section:
            section = whole.headings
            parts = [named[heading] for heading in reversed(section) if heading != title]
            running = next(filter(None, parts), OTHER if parts else LEAD)
        for part, block in _labelled(whole, vocabulary, running):
            announced.add(part)
            if not block.lines and not block.children:
                running = part  # A label alone on its line heads what follows.
            elif block.kind != "code" and not block.children and _is_leftover(block):
                unfilled += 1
            else:
                blocks.setdefault(part, []).append(block)
    stated = document.front.get("title")
    name = stated if isinstance(stated, str) else title.text if title else document.field("title")
    return Parts(name, blocks, frozenset(announced), unfilled)


def _title(document: Document, vocabulary: Vocabulary) -> Heading | None:
    """The first heading, unless it is one section among its like."""
    if not document.headings:
        return None
    first, *others = document.headings
    alone = all(each.level > first.level for each in others)
    short = len(first.text.split()) <= 2 or first.level > 1
    return None if vocabulary.part(first.text) and short and not alone else first


def _labelled(block: Block, vocabulary: Vocabulary, part: str) -> Iterator[tuple[str, Block]]:
    """The block, cut wherever a line starts with a label such as `Root cause:`."""
    if block.kind == "row" and len(block.cells) == 2 and (own := vocabulary.part(block.cells[0])):
        if block.columns and part == LEAD:
            part, block = own, Block("text", block.cells[1], block.headings)
    if block.kind in ("row", "code"):
        yield part, block
        return
    pieces: list[tuple[str, list[str]]] = []
    for line in block.lines.split("\n"):
        label, rest = split_label(line)
        if not label and not pieces and not block.listed and _could_be_heading(line):
            label, rest = line, ""
        if word_count(label) <= 5 and (own := vocabulary.part(label)):
            pieces.append((own, [rest]))
        elif pieces:
            pieces[-1][1].append(line)
        else:
            pieces.append((part, [line]))
    for number, (own, lines) in enumerate(pieces, 1):
        children = block.children if number == len(pieces) else ()
        yield own, replace(block, lines="\n".join(lines).strip(), children=children)


def _could_be_heading(line: str) -> bool:
    return len(line) < 40 and word_count(line) <= 3 and not re.search(r"[.!,。，`]", line)


def _is_field(block: Block) -> bool:
    """Whether the block is only metadata, such as `Author: A. Name`."""
    pairs = map(split_label, block.lines.split("\n"))
    return not block.lines or all(
        label and word_count(label) <= 3 and rest and len(rest) < 60 and word_count(rest) <= 4
        for label, rest in pairs
    )


def _is_leftover(block: Block) -> bool:
    return is_unfilled(split_label(block.text)[1] or block.text)
