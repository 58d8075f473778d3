"""Split a rule file into rules that each make sense alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count, groupby, pairwise

from hardwon.plugin import shorten
from hardwon_plugins.learners.documents import outline, prose
from hardwon_plugins.learners.documents.commands import commands_in, is_command
from hardwon_plugins.learners.documents.outline import Block, Document, Heading, split_label
from hardwon_plugins.learners.documents.prose import COLONS, is_directive, is_mandatory, word_count

_MAX_RULE_LENGTH = 1000
_MAX_SNIPPET_LINES = 3

_RULES_HEADING = re.compile(
    r"(?i)\b(?:rules?|conventions?|style|guidelines?|standards?|principles?|practices|requirements"
    r"|gotchas|pitfalls|caveats|constraints|polic(?:y|ies)|contract|naming|security|quality|git"
    r"|commits?|pull requests?|prs?|test(?:s|ing)|errors?|important|preferences|invariants)\b"
    r"|规范|规则|约定|风格|原则|注意|要求|ルール|規約|규칙"
)
_OVERVIEW_HEADING = re.compile(
    r"(?i)\b(?:overview|about|purpose|introduction|structure|layout|architecture|stack|map|features"
    r"|director(?:y|ies)|key (?:paths|files|components)|(?:core|main) (?:modules|components)|role"
    r"|references?|resources|links|examples?|contents|glossary|roadmap|status|recent changes)\b"
    r"|概述|简介|架构|结构|目录|技术栈|概要|構成"
)
# An item under such a heading would mean the opposite if it were quoted alone.
_FORBIDS = re.compile(
    r"(?i)❌|🚫|\b(?:never|do not|don['’]?ts?|avoid|forbidden|prohibited|banned|anti-?patterns?|bad"
    r"|not (?:to|allowed)|must not|mistakes|ask (?:first|before)|off[ -]limits)\b|禁止|不要|严禁"
)
_RULE_TEXT = re.compile(
    r"(?i)\b(?:must|never|always|do(?: no|n['’])t) \w|^(?:use|keep|prefer|avoid|no) "
)
_DOS_AND_DONTS = re.compile(r"(?i)\bdo['’]?s? ?(?:and|&|/) ?don")
_INTRODUCES_RULES = re.compile(
    r"(?i)\b(?:these|following|below|some|key|our) (?:\w+ ){0,2}"
    r"(?:rules|guidelines|conventions|principles|practices|standards|instructions)\b"
)
_REFERS_TO_LIST = re.compile(r"\b(?:following|these|below)\b")
_CONDITION = re.compile(r"(?i)(?:when(?:ever)?|if|before|after|while|unless|for (?!example))\b")
_PREAMBLE = re.compile(
    r"(?i)this (?:file|document|guide) (?:provides|contains|describes|is|gives|defines|helps)"
    r"|you are (?:an?|the) |(?:see|refer to|for more)\b(?!.*\. )|@\S+$|本文件"
)
_OVERVIEW = re.compile(
    r"(?i)examples?:|this (?:repo(?:sitory)?|project) (?:contains|provides|is an?) "
)
_CONTINUATION = re.compile(
    r"(?i)(?:\w+: )?(?:these|those|they|this) (?:must|should|apply|applies|means|ensures)\b"
    r"|(?:examples?|fix|solution|workaround|cause|why|reason): "
)
_REFERS_BACK = re.compile(r"(?:(?:All|Each|Both) of )?(?:[Tt]h(?:is|ese|ose)|That|They|Then|It)\b")
_SAMPLE_OUTPUT = re.compile(r"(?i)(?:sample|example|expected) output:")
_COMMENT = re.compile(r"(?m)^(?:#|//|--) (.+)\n(?![#/-])(.*[^\\\n])$")  # And the line below it.
_PATH_ENTRY = re.compile(r"`?[\w.@*{}\[\]-]*[/.][\w./@*{}\[\]-]*`?(?: ?[:：]| [—–-]{1,2} | ?→)")


@dataclass(frozen=True)
class Rule:
    """One rule, or a few lines that belong together.

    Attributes:
        topic: The heading above it.
        commands: Set only if the text is a list of commands.
        before: The text above it, if it depends on that.
        after: The list or code below it, if it ends by introducing that.
    """

    title: str
    text: str
    topic: str
    commands: tuple[str, ...] = ()
    before: str = ""
    after: str = ""


def split_rules(document: Document) -> Iterator[Rule]:
    """Yield the rules in order, skipping project descriptions and code examples."""
    # In a very short file, even "This package uses pnpm" is meant as a rule.
    short_file = len(document.blocks) <= 2
    for headings, blocks in groupby(document.blocks, key=lambda block: block.headings):
        split = [each for block in blocks for each in _split_lines(block)]
        yield from _Section(headings, short_file=short_file).read(_join_continuations(split))


def _join_continuations(blocks: list[Block]) -> list[Block]:
    """Append a block that makes no sense alone, such as "Fix: …", to the one before it."""
    joined: list[Block] = []
    for block in blocks:
        continues = _CONTINUATION.match(block.text) and not block.text.endswith(COLONS)
        if continues and joined and joined[-1].kind == block.kind and not joined[-1].children:
            lines = f"{prose.with_full_stop(joined[-1].lines)}\n{block.lines}"
            joined[-1] = replace(block, lines=lines)
        elif not _SAMPLE_OUTPUT.match(block.text):
            joined.append(block)
    return joined


def _split_lines(block: Block) -> list[Block]:
    """Turn a paragraph that has one rule on each line into list items."""
    lines = block.lines.split("\n")
    wrapped = block.kind != "text" or len(lines) < 2 or any(x[:1].islower() for x in lines)
    if wrapped or sum(map(is_directive, lines)) <= len(lines) / 2:
        return [block]
    return [replace(block, kind="text" if x.endswith(":") else "item", lines=x) for x in lines if x]


class _Section:
    """Reads the text under one heading. The heading decides how much counts as rules."""

    def __init__(self, headings: tuple[Heading, ...], *, short_file: bool = False) -> None:
        names = [re.sub(r'^[\W\d]+(?<![`"❌🚫])|[ :：]+$', "", h.text[:200]) for h in headings]
        self.headings = headings
        self.topic = names[-1] if names else ""
        inner = names[1:] or names
        known = [n for n in inner if _RULES_HEADING.search(n) or _OVERVIEW_HEADING.search(n)]
        self.has_rules = bool(_RULES_HEADING.search(known[-1])) if known else short_file
        self.is_overview = bool(known) and not self.has_rules
        self.is_intro = not short_file and all(heading.level == 1 for heading in headings)
        forbidding = [n for n in names if _FORBIDS.search(n) and not _DOS_AND_DONTS.search(n)]
        self.ban_heading = forbidding[-1] if forbidding else ""
        self.leftovers: list[Block] = []

    def read(self, blocks: list[Block]) -> Iterator[Rule]:
        if word_count(self.topic) > 2 and _RULE_TEXT.search(self.topic) and not self.is_intro:
            # The heading is the rule, and what follows explains it.
            for found in self._join(self.topic, [each for each in blocks if each.kind != "code"]):
                yield replace(found, title=prose.as_title(self.topic), topic="")
            return
        above: list[Block] = []
        for lead, below in _groups(blocks):
            if lead and below and below[0].listed and _is_caption(lead):
                yield from _Section((*self.headings, Heading(lead.text, 2, 0))).read(below)
            else:
                rules = self._read_group(lead, below)
                yield from (_in_context(r, above, lead, below) if lead else r for r in rules)
            above = [lead, *below] if lead else below
        yield from self._join_leftovers()

    def _read_group(self, lead: Block | None, below: list[Block]) -> Iterator[Rule]:
        items = [block for block in below if block.listed]
        last = prose.sentences(lead.lines)[-1] if lead else ""
        snippets = list(filter(_is_snippet, below))
        if self.ban_heading or _FORBIDS.search(last):  # This code may be what not to do.
            below = [block for block in below if block.kind != "code"]
        content = items or ([lead] if lead and is_directive(lead.text) else [])
        if lead and _qualifies_list(last) and (items or snippets):
            yield from self._join(lead.text, [*items, *snippets])
        elif self.ban_heading and not all(_FORBIDS.search(block.text) for block in content):
            yield from self._join(f"{self.ban_heading}:", [lead, *items] if lead else items)
        elif not self.has_rules and self._is_procedure(items):
            yield from self._join(lead.text if lead else f"{self.topic}:", items)
        else:
            for block in [lead, *below] if lead and not _only_introduces(lead, below) else below:
                yield from self._read_block(block)

    def _is_procedure(self, items: list[Block]) -> bool:
        """Return whether numbered items are steps of a procedure, not separate rules."""
        numbered = len(items) > 1 and self.topic and all(item.kind == "step" for item in items)
        instructions = sum(is_directive(item.text) for item in items)
        requirements = sum(is_mandatory(item.text) for item in items)
        return bool(numbered) and instructions >= len(items) / 2 > requirements

    def _read_block(self, block: Block) -> Iterator[Rule]:
        if _PREAMBLE.match(block.text) and not is_mandatory(block.text):
            return
        value = split_label(block.text)[1]
        if not block.children and prose.has_placeholder(block.text) and prose.is_unfilled(value):
            return
        text = _render(block)
        comment = block.kind == "code" and not commands_in(block) and _COMMENT.match(block.text)
        if comment and is_mandatory(comment[1]) and word_count(comment[1]) > 4:
            yield self._make_rule(f"{comment[1]}\n{text}" if _is_snippet(block) else comment[1])
        elif len(text) > _MAX_RULE_LENGTH / 2 and word_count(block.text) <= 4 and block.children:
            yield from _Section((*self.headings, Heading(block.text, 2, 0))).read([*block.children])
        elif self._is_rule(block):
            yield self._make_rule(text)
        else:
            self.leftovers.append(block)

    def _is_rule(self, block: Block) -> bool:
        if block.kind == "code" or (block.kind == "row" and not block.columns):
            return False
        nested = [each.text for each in outline.flatten([block]) if each.kind != "code"]
        texts = [_render(block)] if block.kind == "row" else nested
        if any(map(is_mandatory, texts)):
            return True
        if block.kind == "row" or _PATH_ENTRY.match(block.text) or _is_command(block):
            return False
        if self.is_overview:
            return is_directive(block.text.partition(":")[0].partition(",")[0])
        return any(map(is_directive, texts))

    def _join(self, lead: str, items: list[Block]) -> Iterator[Rule]:
        """Yield a list with its introduction. A long list is split, and repeats that line."""
        pieces: list[list[str]] = [[]]
        steps = count(1)
        for item in items:
            mark = f"{next(steps)}. " if item.kind == "step" else "- "
            line = _render(item, "" if item.kind == "text" else mark)
            if pieces[-1] and sum(map(len, pieces[-1])) + len(line) > _MAX_RULE_LENGTH:
                pieces.append([])
            pieces[-1].append(line)
        for lines in pieces:
            yield self._make_rule("\n".join([lead, *lines]))

    def _join_leftovers(self) -> Iterator[Rule]:
        """Combine the remaining facts (`Indent: 4 spaces`) and commands into one rule."""
        lines: list[Block] = []
        for block in self.leftovers:
            if block.kind == "code" and _is_command(block):
                commands = commands_in(replace(block, lines=_COMMENT.sub(r"\2 # \1", block.text)))
                lines += [Block("item", _format_command(command)) for command in commands]
            elif _is_command(block) or self._is_note(block):
                lines.append(replace(block, kind="row" if block.cells else "item"))
        if len(lines) == 1 and not _is_command(lines[0]):
            yield self._make_rule(_render(lines[0]))
        elif lines:
            runnable = sum(map(_is_command, lines)) > len(lines) / 2
            for rule in self._join(f"{self.topic or 'Notes'}:", lines):
                quoted = tuple(commands_in(Block("text", rule.text))) if runnable else ()
                use_topic = len(quoted) > 1 and word_count(self.topic) > 2
                yield replace(rule, title=self.topic if use_topic else rule.title, commands=quoted)

    def _is_note(self, block: Block) -> bool:
        """Return whether a line that is not an instruction still states a convention."""
        if self.is_overview or _PATH_ENTRY.match(block.text) or _render(block).endswith(COLONS):
            return False
        if block.kind == "text":
            informative = word_count(block.text) > 2 and not _OVERVIEW.match(block.text)
            return self.has_rules and not self.is_intro and informative
        return block.listed or (self.has_rules and bool(block.columns))

    def _make_rule(self, text: str) -> Rule:
        text = f"{self.topic}: {text}" if self.topic and _CONTINUATION.match(text) else text
        first, *more = text.split("\n")
        title = prose.as_title(first)
        unfinished = re.search(r"(?i)\b(?:to|to \w+|these|following|are)$", title)
        if more and first.endswith(COLONS) and (unfinished or word_count(title) <= 3):
            title = shorten(f"{title}: {_summary(more)}", prose.MAX_TITLE)
        elif word_count(title) <= 3 and self.topic and self.topic.lower() not in title.lower():
            title = shorten(f"{self.topic}: {title}", prose.MAX_TITLE)
        return Rule(title, text, self.topic)


def _only_introduces(lead: Block, below: list[Block]) -> bool:
    """Return whether a paragraph asks for no more than that the rules after it are followed."""
    *earlier, last = prose.sentences(lead.lines)
    if below:
        return not earlier and bool(_INTRODUCES_RULES.search(last))
    dangles = last.endswith(COLONS) and _INTRODUCES_RULES.search(last)
    return bool(dangles) and not any(map(is_directive, earlier))


def _in_context(rule: Rule, above: list[Block], lead: Block, below: list[Block]) -> Rule:
    """Add what a rule needs of its paragraph `lead`, or of the blocks around that."""

    def quoted(blocks: list[Block]) -> str:
        text = "\n".join(_render(block, "- " if block.listed else "") for block in blocks)
        return shorten(text, _MAX_RULE_LENGTH)

    if lead.text not in rule.text:
        introduced = lead.text.endswith(COLONS) or any(each.kind == "step" for each in below)
        return replace(rule, before=quoted([lead])) if introduced else rule
    before = quoted(above) if _REFERS_BACK.match(rule.text) else ""
    return replace(rule, before=before, after=quoted(below) if rule.text.endswith(COLONS) else "")


def _summary(lines: list[str]) -> str:
    """Summarise a list in one line, using only the items' labels if they all have one."""
    items = [re.sub(r"^ *(?:-|\d+\.) ", "", x) for x in lines[:12] if x.strip(" `")]
    labels = [split_label(item)[0] for item in items]
    openings = (prose.sentences(item)[0].rstrip(".") for item in items if item.strip())
    return ", ".join(labels) if len(labels) > 1 and all(labels) else "; ".join(openings)


def _is_caption(block: Block) -> bool:
    """Return whether a plain line above a list acts as a heading."""
    plain = not re.search(r"[.:`。：]", block.text)
    return plain and word_count(block.text) <= (2 if is_directive(block.text) else 4)


def _qualifies_list(sentence: str) -> bool:
    """Return whether the list after this sentence would change its meaning without it."""
    if _INTRODUCES_RULES.search(sentence) and not _FORBIDS.search(sentence):
        return False
    qualifies = is_directive(sentence) or _CONDITION.match(sentence) or _FORBIDS.search(sentence)
    return bool(qualifies and (sentence.endswith(COLONS) or _REFERS_TO_LIST.search(sentence)))


def _groups(blocks: list[Block]) -> Iterator[tuple[Block | None, list[Block]]]:
    """Yield each paragraph with the lists, tables and code that follow it."""
    starts = sorted({0, *(n for n, block in enumerate(blocks) if block.kind == "text")})
    for group in (blocks[start:end] for start, end in pairwise([*starts, len(blocks)])):
        yield (group[0], group[1:]) if group and group[0].kind == "text" else (None, group)


def _is_snippet(block: Block) -> bool:
    is_short = block.text.count("\n") < _MAX_SNIPPET_LINES
    return block.kind == "code" and is_short and "```" not in block.text


def _is_command(block: Block) -> bool:
    """Return whether the block is a command, with at most a few words of description."""
    if block.kind == "code":
        comments = " ".join(re.findall(r"#.*", block.text))
        return bool(commands_in(block)) and not _FORBIDS.search(comments)
    before, code, after = [*block.text.split("`", 2), "", ""][:3]
    labelled = not before or before.rstrip().endswith((":", "：", "|", "-", "—"))
    return is_command(code) and labelled and word_count(before + after) <= 12


def _format_command(command: str) -> str:
    code, *comments = command.split(" # ")
    return f"`{code}`: {'. '.join(comments)}" if comments else f"`{code}`"


def _render(block: Block, mark: str = "") -> str:
    """Return the block and its children as Markdown, without long nested code."""
    if block.kind == "code":
        return f"```\n{block.text}\n```"
    if block.kind == "row" and any(map(_FORBIDS.search, block.columns)):
        return mark + "; ".join(map(": ".join, zip(block.columns, block.cells, strict=False)))
    lines = [mark + block.text]
    for child in block.children:
        if child.kind != "code" or _is_snippet(child):
            nested = _render(child, "- " if child.listed else "")
            lines += [" " * len(mark) + line for line in nested.split("\n")]
    return "\n".join(lines)
