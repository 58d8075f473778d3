"""Split a rule file into sections, and turn each into a record."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from hardwon import InputError, Origin, Record
from hardwon.plugin import Warn, matches, mint_id, one_line, redact, shorten, split_front_matter
from hardwon_plugins.learners.documents.prose import is_directive
from hardwon_plugins.rule_files.imports import RuleText, read_rule_file
from hardwon_plugins.rule_files.scope import scope_of

_PART_LENGTH = 900  # A longer section is served in parts, each of whole blocks or list items.
_MAX_TITLE = 200
_MAX_PATTERNS = 200
_OWN_BLOCK = r"(?ms)^<!-- hardwon[^\n>]{0,200}-->.*?^<!-- hardwon[^\n>]{0,200}-->"
_IMPORT_LINE = r"(?mi)^[ >*+-]{0,8}@\S+\.(?:md[cx]?|markdown|txt|rst) *$"
_COMMENT = r"(?ms)^ {0,3}<!--.{0,20000}?-->"


class Section(NamedTuple):
    """Text under one heading. `line` is the number of its first line, from 0."""

    headings: tuple[str, ...]
    line: int
    text: str


def read_sections(root: Path, path: str, warn: Warn) -> list[Record]:
    """Return a record for each section of a rule file and its imports, in the file's scope."""
    file = read_rule_file(root, path, warn)
    front = {k.lower(): v for k, v in split_front_matter(file.text, path)[0].items()}
    scope = _checked_scope(front, path)
    # With no globs, the description says when a rule applies.
    condition = "" if scope else one_line(str(front.get("description") or ""))
    found = _with_imported(file, (condition,) if condition else ())
    records = (_record(section, source, path, scope) for source, section in found)
    return list({record.id: record for record in records}.values())


def _with_imported(file: RuleText, above: tuple[str, ...]) -> Iterator[tuple[str, Section]]:
    """Yield each section that has text, with its file. An import is under its line's headings."""
    text = re.sub(_IMPORT_LINE, "", visible_text(file.text, file.path))
    sections = list(_split_sections(text, above))
    yield from ((file.path, each) for each in sections if re.search(r"\w", each.text))
    for imported in file.imports:
        if imported.file:
            holder = [each for each in sections if each.line <= imported.line][-1]
            yield from _with_imported(imported.file, holder.headings)


def visible_text(text: str, name: str) -> str:
    """Blank out the front matter, comments and hardwon's own block. Lines keep their numbers."""
    body = split_front_matter(text, name)[1]
    for hidden in (_OWN_BLOCK, _COMMENT):
        body = re.sub(hidden, lambda match: "\n" * match[0].count("\n"), body)
    return "\n" * (text.count("\n") - body.count("\n")) + body


def _split_sections(text: str, above: tuple[str, ...]) -> Iterator[Section]:
    """Yield each section, empty ones too, with its headings after those `above` the whole text."""
    from markdown_it import MarkdownIt

    lines = text.split("\n")
    tokens = MarkdownIt("commonmark").disable(["inline", "html_block"]).parse(text)
    headings: dict[int, str] = {}
    starts = [0]  # The first line of the section, then of each block and list item in it.
    for token, following in pairwise(tokens):
        if not token.map:
            continue
        if token.type == "heading_open" and token.level == 0:
            yield from _parts((*above, *headings.values()), lines, [*starts, token.map[0]])
            level = int(token.tag[1])
            headings = {n: each for n, each in headings.items() if n < level}
            headings[level] = one_line(following.content.replace("**", "")).rstrip(":")
            starts = [token.map[1]]
        elif token.level == 0 or (token.type == "list_item_open" and token.level == 1):
            starts.append(token.map[0])
    yield from _parts((*above, *headings.values()), lines, [*starts, len(lines)])


def _parts(headings: tuple[str, ...], lines: list[str], starts: list[int]) -> Iterator[Section]:
    """Yield a section in parts. A list that is cut repeats the line that introduces it."""
    first, text, lead_in = starts[0], "", ""
    for start, end in pairwise(starts):
        block = "".join(f"{line}\n" for line in lines[start:end])
        if not block.strip():
            continue
        is_item = bool(re.match(r"\s*(?:[-*+]|\d+[.)])\s", block))
        if text and len(text + block) > _PART_LENGTH and text != lead_in:
            yield Section(headings, first, text.removesuffix(lead_in).strip())
            first, text = start, lead_in if is_item or text.endswith(lead_in) else ""
        text += block
        if not is_item:
            lead_in = block if block.rstrip("*_ \n").endswith((":", "：")) else ""
    yield Section(headings, first, text.strip())


def _checked_scope(front: dict[str, Any], path: str) -> tuple[str, ...]:
    scope = scope_of(front, path)
    try:
        if len(scope) > _MAX_PATTERNS:
            raise ValueError(f"holds more than {_MAX_PATTERNS} patterns")
        for pattern in scope:
            matches(pattern, "")
    except ValueError as error:
        raise InputError(f"{path}: its scope {error}; simplify it") from None
    return scope


def _record(section: Section, path: str, rule_file: str, scope: tuple[str, ...]) -> Record:
    title = " › ".join(filter(None, section.headings)) or PurePosixPath(path).name
    title = title if len(title) <= _MAX_TITLE else shorten(section.headings[-1], _MAX_TITLE)
    body = redact(section.text)[0]
    lines = (line.lstrip("-*+ \t0123456789.").replace("**", "") for line in body.split("\n"))
    last_heading = "".join(section.headings[-1:])
    return Record(
        id=mint_id(f"rule {last_heading}", [rule_file, path, title, body]),
        type="convention",
        title=title,
        body=body,
        files=scope,
        severity=None if any(map(is_directive, lines)) else "low",
        origin=Origin(source=path, extra={} if path == rule_file else {"imported_by": rule_file}),
        tier="project",
        location=path,
    )
