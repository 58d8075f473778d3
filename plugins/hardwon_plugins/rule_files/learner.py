"""Learn from rule files for coding agents: one lesson per rule, with the file's own scope."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from hardwon import InputError, Origin, Record
from hardwon.plugin import Proposal, Signal, areas_in, one_line
from hardwon_plugins.learners.documents import outline
from hardwon_plugins.learners.documents.outline import Document
from hardwon_plugins.learners.documents.prose import is_directive, is_mandatory
from hardwon_plugins.learners.documents.scope import MAX_NAMED, as_pattern, files_in
from hardwon_plugins.rule_files.imports import read_rule_file
from hardwon_plugins.rule_files.listing import RuleFilesProvider
from hardwon_plugins.rule_files.names import LEARNED_FROM_RULES, governed_folder, is_left_out
from hardwon_plugins.rule_files.scope import scope_of
from hardwon_plugins.rule_files.splitter import Rule, split_rules

MAX_RULES = 500

_FILE_NAME = re.compile(
    r"(?i)(?:^|[/.])(?:(?:agents?|claude|gemini)(?:\.local|\.override)?\.md"
    r"|copilot.instructions\.md|(?:cursor|windsurf|cline)rules)$|\.mdc$|\.instructions\.md$"
    r"|(?:^|/)\.(?:claude|cursor|windsurf)/rules/"
)
_IN_A_MANUAL = re.compile(r"(?:^|/)(?:docs?/|(?:agents?|claude|gemini)\.md$)")
_FOR_AGENTS = re.compile(
    r"(?i)\b(?:agents|claude|gemini)\.md\b"
    r"|guidance (?:to|for) (?:claude|codex|gemini|ai|coding|agents)"
    r"|\b(?:agents?|copilot|claude|cursor|assistants?|repository) (?:instructions|guidelines|rules)"
    r"|\b(?:instructions|guidelines|rules|notes?|guide) for (?:\w+ ){0,2}(?:agents?|assistants?)\b"
    r"|^you are an? (?:expert|senior)"
)
_TEST_HEADING = re.compile(r"(?i)\btest(?:s|ing)?\b|测试")
_EXAMPLE_OR_COMMAND = re.compile(
    r"(?i)\b(?:see|e\.g\.|for example|(?:re-?)?run(?:ning)?|skip|use|using|call|via|by)"
    r"[,:]? `[^`]*`"
)
_AMBIGUOUS_TOPIC = re.compile(r"(?i)\bschemas?\b")  # An API has them too, not only a database.


class Passage(NamedTuple):
    """A rule with its scope. It stands in `source`, which is `rule_file` or one of its imports."""

    rule: Rule
    scope: tuple[str, ...]
    source: Signal
    rule_file: Signal


class RulesLearner:
    name = "rules"
    description = "rule files (AGENTS.md, CLAUDE.md, Cursor, Copilot)"
    documents = True

    def understands(self, signal: Signal) -> float:
        document = outline.read_start(signal)
        if document.front.keys() & {"globs", "applyto", "alwaysapply"}:
            return 0.9
        inside = signal.path.is_relative_to(signal.workspace.root)
        name = signal.name if inside else signal.path.as_posix()
        if _FILE_NAME.search(name.removesuffix(".txt")):
            return 0.35 if _IN_A_MANUAL.search(signal.name) else 0.85
        points = [block.text for block in document.blocks if block.kind in ("text", "item", "step")]
        opening = [*(heading.text for heading in document.headings[:2]), *points[:1]]
        for_agents = "paths" in document.front or any(_FOR_AGENTS.search(x[:200]) for x in opening)
        instructions = 0 if outline.is_readme_like(signal) else sum(map(is_directive, points))
        piped_rules = signal.name == "stdin" and instructions >= 0.75 * len(points)
        return 0.35 if instructions and for_agents else 0.2 if instructions and piped_rules else 0

    def learn(self, signal: Signal) -> list[Proposal]:
        if is_left_out(signal.name):
            signal.warn(f"{signal.name}: left out; skills, samples and templates are not rules")
            return []
        found = list(islice(passages_in(signal), MAX_RULES + 1))
        if len(found) > MAX_RULES:
            signal.warn(f"{signal.name}: read only the first {MAX_RULES} rules; split the file")
        if not found:
            signal.warn(f"{signal.name}: no rule found; none of its text says what to do or avoid")
        return [_proposal(*each) for each in found[:MAX_RULES]]


def passages_in(signal: Signal) -> Iterator[Passage]:
    """Yield each rule of a rule file and of its imports."""
    document = outline.read(signal)
    scope = _scope(signal, document)
    for source, each in chain([(signal, document)], _imports(signal)):
        # A rule file that is imported into an unscoped one keeps its own scope.
        own_scope = scope or _scope(source, each)
        yield from (Passage(rule, own_scope, source, signal) for rule in split_rules(each))


def _scope(signal: Signal, document: Document) -> tuple[str, ...]:
    """Return a file's own scope or, for an ordinary document, that of its importer."""
    name = signal.name.removesuffix(".txt")
    if not _FILE_NAME.search(name) and signal.path.is_relative_to(signal.workspace.root):
        for importer in RuleFilesProvider(signal.workspace).importers(signal.name)[:1]:
            rule_file = Signal(signal.workspace.root / importer, signal.workspace, signal.warn)
            document, name = outline.read_start(rule_file), importer
    return scope_of(document.front, name)


def _imports(signal: Signal) -> Iterator[tuple[Signal, Document]]:
    """Yield each file that a rule file imports. One from elsewhere stays within its own folder."""
    if "@" not in signal.text:
        return
    root = signal.workspace.root
    if not signal.path.is_relative_to(root):
        root = Path(governed_folder(signal.path.as_posix()) or signal.path.parent)
    path = signal.path.relative_to(root).as_posix()
    try:
        for file in islice(read_rule_file(root, path, signal.warn).with_imports(), 1, None):
            source = Signal(root / file.path, signal.workspace, signal.warn)
            yield source, outline.read(source)
    except InputError as error:
        signal.warn(f"{signal.name}: its imports are not followed: {error}")


def _proposal(rule: Rule, scope: tuple[str, ...], signal: Signal, rule_file: Signal) -> Proposal:
    files, areas = scope, []
    if not scope and not rule.commands:
        files = _files_named(rule, signal)
        if not any(file.endswith(("/", "*")) for file in files):
            topic = _AMBIGUOUS_TOPIC.sub("", rule.topic)
            areas = ["test"] if _TEST_HEADING.search(topic) else areas_in(topic)
    # A rule of one short sentence is its own title, and is not shown twice.
    same_as_title = rule.text.rstrip(".。").lower() == rule.title.lower()
    imported = Origin(source=signal.name, extra={"imported_by": rule_file.name})
    record = Record(
        type="command" if rule.commands else "convention",
        title=rule.title,
        body=rule.title if same_as_title else rule.text,
        tags=(rule.topic.lower(),) if 0 < len(rule.topic) <= 40 else (),
        files=files,
        areas=tuple(areas),
        command=rule.commands[0] if len(rule.commands) == 1 else None,
        confidence=0.7 if is_mandatory(rule.text) else 0.6,
        origin=Origin() if signal is rule_file else imported,
    )
    why = f"{LEARNED_FROM_RULES}, in {signal.name}"
    return Proposal(record, why, key=f"rule {sorted(scope)} {one_line(rule.text).lower()}")


def _files_named(rule: Rule, signal: Signal) -> tuple[str, ...]:
    """Return the files that a rule is about, but not those it runs or gives as examples."""
    text = _EXAMPLE_OR_COMMAND.sub("", rule.text)
    text = re.sub(r"`([^`]*)`", lambda code: "" if " " in code[1] else code[0], text)
    return tuple(dict.fromkeys(map(as_pattern, files_in(text, signal))))[:MAX_NAMED]
