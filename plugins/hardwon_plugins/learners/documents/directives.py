"""Cutting a rule file into rules, each of which makes sense alone."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from hardwon.plugin import shorten
from hardwon_plugins.learners.documents.commands import commands_in, is_command
from hardwon_plugins.learners.documents.outline import Block, Document, Heading, split_label
from hardwon_plugins.learners.documents.prose import (
    MAX_TITLE,
    as_title,
    has_blank,
    is_order,
    is_unfilled,
    obliges,
    sentences,
    word_count,
)

_MAX_TOGETHER = 1000
_MAX_SNIPPET = 3

_NORMATIVE = re.compile(
    r"(?i)\b(?:rules?|conventions?|style|guidelines?|standards?|principles?|practices|requirements"
    r"|gotchas|pitfalls|caveats|constraints|polic(?:y|ies)|contract|naming|security|quality|git"
    r"|commits?|pull requests?|prs?|test(?:s|ing)|errors?|important|preferences|invariants)\b"
    r"|规范|规则|约定|风格|原则|注意|要求|ルール|規約|규칙"
)
_DESCRIPTIVE = re.compile(
    r"(?i)\b(?:overview|about|purpose|introduction|structure|layout|architecture|stack|map|features"
    r"|director(?:y|ies)|key (?:paths|files|components)|(?:core|main) (?:modules|components)|role"
    r"|references?|resources|links|examples?|contents|glossary|roadmap|status|recent changes)\b"
    r"|概述|简介|架构|结构|目录|技术栈|概要|構成"
)
# Taken from under such a heading, an item would say the opposite of what was meant.
_FORBIDDING = re.compile(
    r"(?i)❌|🚫|\b(?:never|do not|don['’]?ts?|avoid|forbidden|prohibited|banned|anti-?patterns?|bad"
    r"|not (?:to|allowed)|must not|mistakes|ask (?:first|before)|off[ -]limits)\b|禁止|不要|严禁"
)
_STATES = re.compile(
    r"(?i)\b(?:must|never|always|do not|don['’]t) \w|^(?:use|keep|prefer|avoid|no) "
)
_BOTH_WAYS = re.compile(r"(?i)\bdo['’]?s? ?(?:and|&|/) ?don")
_ANNOUNCES = re.compile(
    r"(?i)\b(?:these|following|below|some|key|our) (?:\w+ ){0,2}"
    r"(?:rules|guidelines|conventions|principles|practices|standards|instructions)\b"
)
_CONDITION = re.compile(r"(?i)(?:when(?:ever)?|if|before|after|while|unless|for (?!example))\b")
_PREAMBLE = re.compile(
    r"(?i)this (?:file|document|guide) (?:provides|contains|describes|is|gives|defines|helps)"
    r"|you are (?:an?|the) |(?:see|refer to|for more)\b(?!.*\. )|@\S+$|本文件"
)
_ILLUSTRATES = re.compile(
    r"(?i)examples?:|this (?:repo|repository|project) (?:contains|provides|is an?) "
)
_DEPENDENT = re.compile(r"(?i)\b(?:it|them|this|that|there|exception|otherwise|instead|use for)\b")
_SIGNPOST = re.compile(r"`?[\w.@*{}\[\]-]*[/.][\w./@*{}\[\]-]*`?(?: ?[:：]| [—–-]{1,2} | ?→)")


@dataclass(frozen=True)
class Directive:
    """One rule, or a few lines that belong together. `topic` is the heading above it."""

    title: str
    text: str
    topic: str
    links: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    """Set where the lines only say how to run things."""


def directives(document: Document) -> Iterator[Directive]:
    """The rules in their order. Descriptions of the project and examples of code are left out."""
    # In a file of a line or two, "This package uses pnpm" was put there to be heeded.
    brief = len(document.blocks) <= 2
    for headings, blocks in groupby(document.blocks, key=lambda block: block.headings):
        unpacked = [each for block in blocks for each in _unpacked(block)]
        yield from _Section(headings, brief=brief).read(unpacked)


def _unpacked(block: Block) -> list[Block]:
    """A paragraph of one rule a line is a list without its marks."""
    lines = block.lines.split("\n")
    wrapped = block.kind != "text" or len(lines) < 2 or any(x[:1].islower() for x in lines)
    if wrapped or sum(map(is_order, lines)) <= len(lines) / 2:
        return [block]
    return [replace(block, kind="text" if x.endswith(":") else "item", lines=x) for x in lines if x]


class _Section:
    """The text under one heading, which says how much of it is meant as rules."""

    def __init__(self, headings: tuple[Heading, ...], *, brief: bool = False) -> None:
        names = [re.sub(r"^[\W\d]+(?<![`❌🚫])", "", heading.text[:200]) for heading in headings]
        names = [name.rstrip(" :：") for name in names]
        self.headings = headings
        self.topic = names[-1] if names else ""
        telling = [n for n in names[1:] or names if _NORMATIVE.search(n) or _DESCRIPTIVE.search(n)]
        self.normative = bool(_NORMATIVE.search(telling[-1])) if telling else brief
        self.descriptive = bool(telling) and not self.normative
        self.opening = not brief and all(heading.level == 1 for heading in headings)
        banning = [n for n in names if _FORBIDDING.search(n) and not _BOTH_WAYS.search(n)]
        self.ban = banning[-1] if banning else ""
        self.rest: list[Block] = []

    def read(self, blocks: list[Block]) -> Iterator[Directive]:
        if word_count(self.topic) > 2 and _STATES.search(self.topic) and not self.opening:
            # The heading is the rule, and what follows explains it.
            said = [block for block in blocks if block.kind != "code"]
            for found in self._together(self.topic, said):
                yield replace(found, title=as_title(self.topic), topic="")
            return
        for lead, below in _groups(blocks):
            if lead and below and below[0].listed and _is_caption(lead):
                yield from self._within(lead, below)
            else:
                yield from self._group(lead, below)
        yield from self._remainder()

    def _within(self, caption: Block, blocks: list[Block]) -> Iterator[Directive]:
        return _Section((*self.headings, Heading(caption.text, 2, 0))).read(blocks)

    def _group(self, lead: Block | None, below: list[Block]) -> Iterator[Directive]:
        items = [block for block in below if block.listed]
        last = sentences(lead.lines)[-1] if lead else ""
        snippets = list(filter(_is_snippet, below))
        if self.ban or _FORBIDDING.search(last):  # This code may be what not to do.
            below = [block for block in below if block.kind != "code"]
        said = items or ([lead] if lead and is_order(lead.text) else [])
        if lead and _governs(last) and (items or snippets):
            yield from self._together(lead.text, [*items, *snippets], lead.links)
        elif self.ban and not all(_FORBIDDING.search(block.text) for block in said):
            yield from self._together(f"{self.ban}:", [lead, *items] if lead else items)
        elif self._is_procedure(items):
            yield from self._together(lead.text if lead else f"{self.topic}:", items)
        else:
            announces = below and _ANNOUNCES.search(last) and last == (lead and lead.text)
            for block in [lead, *below] if lead and not announces else below:
                yield from self._single(block)

    def _is_procedure(self, items: list[Block]) -> bool:
        """Whether numbered items are steps, rather than rules that happen to be counted."""
        if len(items) < 2 or not self.topic or any(item.kind != "step" for item in items):
            return False
        orders, firm = (sum(test(item.text) for item in items) for test in (is_order, obliges))
        return not self.normative and orders >= len(items) / 2 > firm

    def _single(self, block: Block) -> Iterator[Directive]:
        if _PREAMBLE.match(block.text) and not obliges(block.text):
            return
        if not block.children and has_blank(block.text) and is_unfilled(split_label(block.text)[1]):
            return
        text = _render(block)
        if len(text) > _MAX_TOGETHER / 2 and word_count(block.text) <= 4 and block.children:
            yield from self._within(block, list(block.children))
        elif self._is_rule(block):
            yield self._directive(text, tuple(link for b in block.walk() for link in b.links))
        else:
            self.rest.append(block)

    def _is_rule(self, block: Block) -> bool:
        if block.kind == "code" or (block.kind == "row" and not block.columns):
            return False
        texts = [_render(block)] if block.kind == "row" else [b.text for b in _prose(block)]
        if any(map(obliges, texts)):
            return True
        if block.kind == "row" or _SIGNPOST.match(block.text) or _runs(block):
            return False
        if self.descriptive:
            return is_order(block.text.partition(":")[0].partition(",")[0])
        return any(map(is_order, texts))

    def _together(
        self, lead: str, items: list[Block], links: tuple[str, ...] = ()
    ) -> Iterator[Directive]:
        """A list with the line that governs it. A long one is cut, and each piece has that line."""
        links += tuple(link for item in items for block in item.walk() for link in block.links)
        pieces: list[list[str]] = [[]]
        for number, item in enumerate(items, 1):
            line = _render(item, {"step": f"{number}. ", "text": ""}.get(item.kind, "- "))
            if pieces[-1] and sum(map(len, pieces[-1])) + len(line) > _MAX_TOGETHER:
                pieces.append([])
            pieces[-1].append(line)
        for lines in pieces:
            yield self._directive("\n".join([lead, *lines]), links)

    def _remainder(self) -> Iterator[Directive]:
        """What is no rule alone, such as `Indent: 4 spaces` or a command, as one lesson."""
        lines: list[Block] = []
        for block in self.rest:
            if block.kind == "code" and _runs(block):
                lines += [Block("item", _commented(command)) for command in commands_in(block)]
            elif _runs(block) or self._is_note(block):
                lines.append(replace(block, kind="row" if block.cells else "item"))
        if len(lines) == 1 and not _runs(lines[0]):
            yield self._directive(_render(lines[0]), lines[0].links)
        elif lines:
            runnable = sum(map(_runs, lines)) > len(lines) / 2
            for found in self._together(f"{self.topic or 'Notes'}:", lines):
                quoted = tuple(commands_in(Block("text", found.text))) if runnable else ()
                title = (
                    self.topic if len(quoted) > 1 and word_count(self.topic) > 2 else found.title
                )
                yield replace(found, title=title, commands=quoted)

    def _is_note(self, block: Block) -> bool:
        """Whether a line that orders nothing still says how things are done here."""
        if self.descriptive or _SIGNPOST.match(block.text) or _render(block).endswith((":", "：")):
            return False
        if block.kind == "text":
            telling = word_count(block.text) > 2 and not _ILLUSTRATES.match(block.text)
            return self.normative and not self.opening and telling
        return block.listed or (self.normative and bool(block.columns))

    def _directive(self, text: str, links: tuple[str, ...]) -> Directive:
        first, *more = text.split("\n")
        title = as_title(_gist(first))
        unfinished = re.search(r"(?i)\b(?:to|to \w+|these|following|are)$", title)
        if more and first.endswith((":", "：")) and (unfinished or word_count(title) <= 3):
            title = shorten(f"{title}: {_summary(more)}", MAX_TITLE)
        elif word_count(title) <= 3 and self.topic and self.topic.lower() not in title.lower():
            title = shorten(f"{self.topic}: {title}", MAX_TITLE)
        return Directive(title, text, self.topic, links)


def _gist(text: str) -> str:
    """The first sentence or, where that only sets the scene, an order that stands without it."""
    first, *others = sentences(text[:1000]) or [text]
    if not is_order(first):
        for sentence in others[:2]:
            opening = " ".join(sentence.split()[:5])
            if is_order(opening) and word_count(sentence) > 4 and not _DEPENDENT.search(opening):
                return sentence
    return first


def _summary(lines: list[str]) -> str:
    """The items of a list in one line: their labels, if several all have one."""
    items = [re.sub(r"^ *(?:-|\d+\.) ", "", x) for x in lines[:12] if x.strip(" `")]
    labels = [split_label(item)[0] for item in items]
    if len(labels) > 1 and all(labels):
        return ", ".join(labels)
    return "; ".join(sentences(item)[0].rstrip(".") for item in items if item.strip())


def _is_caption(block: Block) -> bool:
    """Whether a line above a list is a heading without its marks."""
    plain = not re.search(r"[.:`。：]", block.text)
    return plain and word_count(block.text) <= (2 if is_order(block.text) else 4)


def _governs(sentence: str) -> bool:
    """Whether the list after this sentence would mean something else without it."""
    if _ANNOUNCES.search(sentence) and not _FORBIDDING.search(sentence):
        return False
    if not sentence.endswith((":", "：")) and not re.search(
        r"\b(?:following|these|below)\b", sentence
    ):
        return False
    return is_order(sentence) or bool(_CONDITION.match(sentence) or _FORBIDDING.search(sentence))


def _groups(blocks: list[Block]) -> Iterator[tuple[Block | None, list[Block]]]:
    """Each paragraph, with the lists, tables and code between it and the next."""
    lead: Block | None = None
    below: list[Block] = []
    for block in blocks:
        if block.kind != "text":
            below.append(block)
            continue
        if lead or below:
            yield lead, below
        lead, below = block, []
    yield lead, below


def _prose(block: Block) -> list[Block]:
    return [each for each in block.walk() if each.kind != "code"]


def _is_snippet(block: Block) -> bool:
    return (
        block.kind == "code" and block.text.count("\n") < _MAX_SNIPPET and "```" not in block.text
    )


def _runs(block: Block) -> bool:
    """Whether the block is a command, with no more than a few words on what it is for."""
    if block.kind == "code":
        comments = " ".join(re.findall(r"#.*", block.text))
        return bool(commands_in(block)) and not _FORBIDDING.search(comments)
    before, code, after = [*block.text.split("`", 2), "", ""][:3]
    labelled = not before or before.rstrip().endswith((":", "：", "|", "-", "—"))
    return is_command(code) and labelled and word_count(before + after) <= 12


def _commented(command: str) -> str:
    code, _, comment = command.partition(" # ")
    return f"`{code}`: {comment}" if comment else f"`{code}`"


def _render(block: Block, mark: str = "") -> str:
    """The block as Markdown, with what is nested in it but for long code."""
    if block.kind == "code":
        return f"```\n{block.text}\n```"
    if block.kind == "row" and any(map(_FORBIDDING.search, block.columns)):
        return mark + "; ".join(map(": ".join, zip(block.columns, block.cells, strict=False)))
    lines = [mark + block.text]
    for child in block.children:
        if child.kind != "code" or _is_snippet(child):
            nested = _render(child, "- " if child.listed else "")
            lines += [" " * len(mark) + line for line in nested.split("\n")]
    return "\n".join(lines)
