"""Group a document's text into parts, such as "cause" or "decision", by its headings and labels."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from hardwon_plugins.learners.documents import outline, prose
from hardwon_plugins.learners.documents.dates import DATE
from hardwon_plugins.learners.documents.outline import Block, Document, Heading, split_label
from hardwon_plugins.learners.documents.prose import COLONS, is_unfilled, word_count

LEAD = "lead"  # The part for the text before the first section.
OTHER = "other"
ASIDE = "aside"  # The part for text to ignore, such as rejected options, with its subsections.

# For each part of one kind of document, a regular expression for the start of its heading.
Vocabulary = Mapping[str, str]

_LONG_LIST = 500
_TEMPLATE = re.compile(
    r"(?i)^[\W\d]*(?:template(?:\W*$| for| adr)|title\b)|模板$"
    r"|(?:mortem|incident|report|review|record|adr|decision|rca)\W+(?:template|title)\b"
)
_DOC_TYPE_LABEL = re.compile(r"(?i)(?:\w+ )?(?:post[ -]?mortem|incident report|rca):")
_TITLE_LINE = re.compile(r".{0,99}[^.:!。：]")
_METADATA = re.compile(
    r"(?i)(?:\w+ ){0,2}(?:date|duration|severity|priority|status|id|authors?|commander|responders"
    r"|owners?|detected by|(?:start|end) time)|affected (?:service|system|component)s?"
)
_NUMBERING = re.compile(r"^[\W_]*(?:(?:\d+(?:\.\d+)*|[ivx]+|[一二三四五六七八九十])[.)、]?\W+)?")


def part_of(heading: str, vocabulary: Vocabulary) -> str | None:
    """Return the first part of the vocabulary that a heading or label names."""
    name = _NUMBERING.sub("", heading[:120].lower().replace("’", "'")).removeprefix("the ")
    name = re.sub(r"[\W_]+$", "", name)
    return next((p for p, cue in vocabulary.items() if re.match(f"(?:{cue})(?![a-z])", name)), None)


@dataclass(frozen=True)
class Parts:
    """A document's blocks by part. `unfilled` counts the blocks that are template placeholders."""

    title: str
    blocks: dict[str, list[Block]]
    present: frozenset[str]
    unfilled: int

    def of(self, *parts: str) -> list[Block]:
        return [block for part in parts for block in self.blocks.get(part, ())]

    def prose(self, *parts: str) -> list[str]:
        """Return the paragraphs and list items of the parts, without code, tables or fields."""
        return [block.lines for block in outline.flatten(self.of(*parts)) if _is_prose(block)]

    def sentences(self, *parts: str) -> list[str]:
        """Return the statements of the parts. A list and its introduction are one statement."""
        return statements(self.of(*parts))

    @property
    def is_template(self) -> bool:
        """Whether the document is a template that nobody has filled in."""
        filled = self.prose(*self.blocks)
        gaps = self.unfilled + sum(map(prose.has_placeholder, filled))
        if DATE.search(" ".join([self.title, *(block.text for block in self.of(LEAD))])):
            return False
        if _TEMPLATE.search(self.title) or prose.has_placeholder(self.title):
            bare = len(self.present) > 3 and self.blocks.keys() <= {LEAD}
            return bare or gaps >= max(2, len(filled) / 4)
        return word_count(self.title) <= 2 and self.unfilled > 2 * len(filled)


def split_parts(document: Document, vocabulary: Vocabulary) -> Parts:
    """Assign each block to the part named by its label, or else by the nearest heading."""
    document = _with_title(document, vocabulary)
    title = _title(document, vocabulary)
    named = {h: part_of(h.text, vocabulary) for h in document.headings if h != title}
    present = set(filter(None, named.values()))
    blocks: dict[str, list[Block]] = {}
    section: tuple[Heading, ...] | None = None
    current, in_aside, unfilled = LEAD, False, 0
    seen = finished = set[str | None]()
    for original in document.blocks:
        if original.headings != section:
            section = original.headings
            parts = [named[heading] for heading in reversed(section) if heading != title]
            current = next(filter(None, parts), OTHER if parts else LEAD)
            in_aside = ASIDE in parts
            finished, seen = seen - set(parts), seen | set(parts)
            if original.italic and not prose.PAST.search(original.text):
                unfilled += 1  # A template's prompt, left under its heading.
                continue
        pieces = _split_at_labels(original, vocabulary, current, finished)
        for part, block in [(ASIDE, original)] if in_aside else pieces:
            present.add(part)
            value = split_label(block.text)[1] or block.text
            if not block.lines and not block.children:
                current = part  # A label alone on its line acts as a heading.
            elif block.kind != "code" and not block.children and is_unfilled(value):
                unfilled += 1
            else:
                blocks.setdefault(part, []).append(block)
    stated = document.front.get("title")
    name = title.text if title else document.field("title|subject|incident")
    return Parts(stated if isinstance(stated, str) else name, blocks, frozenset(present), unfilled)


def split_entries(
    document: Document, vocabulary: Vocabulary, is_entry: Callable[[Parts], bool]
) -> list[Document]:
    """Split a log of incidents or decisions into its entries. Keep other documents whole."""
    unnamed = [heading for heading in document.headings if not part_of(heading.text, vocabulary)]
    for level in sorted({heading.level for heading in unnamed})[:2]:
        sections = document.sections(level)
        titled = [each for each in sections if not part_of(each.headings[0].text, vocabulary)]
        found = [each for each in titled if is_entry(split_parts(each, vocabulary))]
        above = sum(heading.level < level for heading in document.headings)
        if len(found) > 1 and len(found) >= len(sections) / 2 and above < 3:
            return found
    return [document]


def _with_title(document: Document, vocabulary: Vocabulary) -> Document:
    """Treat a plain note's first line as its title, if it is short and not a sentence."""
    first, *others = document.blocks or (Block("code", ""),)
    is_line = first.kind == "text" and not first.headings and _TITLE_LINE.fullmatch(first.lines)
    labelled = split_label(first.text)[0] and not _DOC_TYPE_LABEL.match(first.text)
    titled = any(each.level == 1 for each in document.headings)
    if not (is_line and others) or labelled or titled or part_of(first.text, vocabulary):
        return document
    return Document(document.front, (Heading(first.text, 0, -1), *document.headings), (*others,))


def _title(document: Document, vocabulary: Vocabulary) -> Heading | None:
    """Return the first heading, unless it is an ordinary section heading."""
    if not document.headings or ("title" in document.front and document.headings[0].level > 1):
        return None
    first, *others = document.headings
    alone = all(each.level > first.level for each in others)
    short = len(first.text.split()) <= 2 or first.level > 1
    return None if part_of(first.text, vocabulary) and short and not alone else first


def _split_at_labels(
    block: Block, vocabulary: Vocabulary, part: str, finished: set[str | None]
) -> Iterator[tuple[str, Block]]:
    """Split the block at labels such as `Root cause:`, except those of `finished` parts."""
    pair = len(block.cells) == 2 and block.columns and part in (LEAD, "summary")
    if pair and (label_part := part_of(block.cells[0], vocabulary)):
        part, block = label_part, Block("text", block.cells[1], block.headings)
    if block.kind in ("row", "code"):
        yield part, block
        return
    pieces: list[tuple[str, list[str]]] = []
    for line in block.lines.split("\n"):
        label, rest = split_label(line)
        could_be_heading = word_count(line) <= 3 and re.fullmatch(r"[^.!,。，`]{1,39}", line)
        if could_be_heading and not (label or pieces) and (block.children or not block.listed):
            label, rest = line, ""
        # A line in lower case that goes on with a sentence has a colon, but no label.
        goes_on = pieces and word_count(label) > 2 and pieces[-1][1][-1][-1:].isalnum()
        is_wrapped = pieces and line[:1].islower() and (not rest or goes_on)
        label_part = None if is_wrapped or word_count(label) > 5 else part_of(label, vocabulary)
        if label_part and label_part not in finished:
            pieces.append((label_part, [rest]))
        elif pieces and (pieces[-1][1][-1].endswith(COLONS) or not _is_field(line)):
            pieces[-1][1].append(line)
        else:
            pieces.append((part, [line]))
    for number, (label_part, lines) in enumerate(pieces, 1):
        children = block.children if number == len(pieces) else ()
        yield label_part, replace(block, lines="\n".join(lines).strip(), children=children)


def statements(blocks: Sequence[Block]) -> list[str]:
    """Return the sentences of the prose. Each item of a long list gives only its first."""
    points = [len(block.text) for block in blocks if block.listed]
    brief = len(points) > 1 and sum(points) > _LONG_LIST
    found: list[str] = []
    rest = list(blocks)
    while rest:
        block = rest.pop(0)
        texts = prose.sentences(block.lines) if _is_prose(block) else []
        texts = [text for text in texts if not is_unfilled(text)]
        listed = () if block.listed else takewhile(lambda each: each.listed, rest)
        below = [each for each in listed if each.headings == block.headings]
        items = statements(block.children or below)
        if texts and (texts[-1].endswith(COLONS) or (items and texts[-1][-1].isalnum())):
            del rest[: len(below)]
            items = items or [b.text for b in below if _is_field(b.lines)]  # Such as `port: 80`.
            texts[-1:] = [prose.with_list(texts[-1], items)] if items else []
        elif block.children:
            texts += items
        found += texts[:1] if brief and block.listed else texts
    return found


def _is_prose(block: Block) -> bool:
    return (block.kind == "text" or block.listed) and not _is_field(block.lines)


def _is_field(text: str) -> bool:
    """Return whether the text is only metadata, such as `Status: closed`."""
    pairs = map(split_label, text.split("\n"))
    return not text or all(
        (_METADATA.fullmatch(label) and len(rest) < 100)
        or (label and word_count(label) <= 3 and rest and len(rest) < 60 and word_count(rest) <= 4)
        for label, rest in pairs
    )
