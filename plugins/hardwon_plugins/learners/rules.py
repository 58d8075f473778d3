"""Rule files for coding agents, as one lesson a rule, scoped as the file itself is."""

from __future__ import annotations

import re
from itertools import islice

from hardwon import Record
from hardwon.plugin import Proposal, Signal, areas_in, matches, one_line, split_list
from hardwon_plugins.learners.documents import outline
from hardwon_plugins.learners.documents.directives import Directive, directives
from hardwon_plugins.learners.documents.outline import Document
from hardwon_plugins.learners.documents.prose import is_order, obliges
from hardwon_plugins.learners.documents.scope import MAX_NAMED, as_pattern, files_in

MAX_RULES = 500

_GLOB_KEYS = ("globs", "paths", "applyto")
_NAME = re.compile(
    r"(?i)(?:^|[/.])(?:(?:agents?|claude|gemini)(?:\.local|\.override)?\.md"
    r"|copilot.instructions\.md|(?:cursor|windsurf|cline)rules)$|\.mdc$|\.instructions\.md$"
    r"|(?:^|/)\.(?:claude|cursor|windsurf)/rules/"
)
# The folder that a rule file governs is the one that holds it, or holds its tool's dot-folder.
_FOLDER = re.compile(
    r"(?i)(.*?)(?:^|/)(?:\.(?:claude|cursor|windsurf|github|gemini|codex)/.+|\.\w+rules"
    r"|(?:agents?|claude|gemini)(?:\.local|\.override)?\.md)"
)
_ADDRESS = re.compile(
    r"(?i)\b(?:agents|claude|gemini)\.md\b"
    r"|guidance (?:to|for) (?:claude|codex|gemini|ai|coding|agents)"
    r"|\b(?:agents?|copilot|claude|cursor|assistants?|repository) (?:instructions|guidelines|rules)"
    r"|\b(?:instructions|guidelines|rules|notes?|guide) for (?:\w+ ){0,2}(?:agents?|assistants?)\b"
    r"|^you are an? (?:expert|senior)"
)
_MANUAL = re.compile(
    r"(?i)\W*(?:install\w*|licen[cs]e|usage|getting started|quick ?start|features|download"
    r"|change ?log|release notes|unreleased|v?\d+\.\d+\.\d+|contribut\w+|our pledge)\b"
)
_RULEBOOK = re.compile(r"(?i)\b(?:rules|conventions|guidelines|standards|style guide)\b|规范|规则")


class RulesLearner:
    name = "rules"
    description = "rule files (AGENTS.md, CLAUDE.md, Cursor, Copilot)"
    documents = True

    def understands(self, signal: Signal) -> float:
        document = outline.glance(signal)
        if document.front.keys() & {"globs", "applyto", "alwaysapply"}:
            return 0.9
        if _NAME.search(_path(signal)):
            return 0.85
        if outline.is_manual(signal) or not document.blocks:
            return 0
        points = [block.text for block in document.blocks if block.kind in ("text", "item", "step")]
        orders = sum(map(is_order, points))
        opening = [*(heading.text for heading in document.headings[:2]), *points[:1]]
        if orders and ("paths" in document.front or any(_ADDRESS.search(x[:200]) for x in opening)):
            return 0.55
        if any(_MANUAL.match(heading.text) for heading in document.headings):
            return 0
        listed = sum(block.listed for block in document.blocks) >= len(points) / 2
        titled = any(_RULEBOOK.search(heading.text) for heading in document.headings)
        if titled and listed and orders >= max(len(points) / 3, 1):
            return 0.35
        # With no other sign, nearly every line must be a short rule.
        firm = sum(
            len(x) < 200 and (obliges(x) or bool(re.match("(?i)use |keep ", x))) for x in points
        )
        return 0.2 if firm >= len(document.blocks) / 2 and orders >= 0.75 * len(points) else 0

    def learn(self, signal: Signal) -> list[Proposal]:
        document = outline.read(signal)
        scope = _scope(document, _path(signal))
        found = list(islice(directives(document), MAX_RULES + 1))
        if len(found) > MAX_RULES:
            signal.warn(
                f"{signal.name}: only its first {MAX_RULES} rules were read; split the file"
            )
        return [_proposal(directive, scope, signal) for directive in found[:MAX_RULES]]


def _path(signal: Signal) -> str:
    return signal.name.removesuffix(".txt")


def _scope(document: Document, path: str) -> tuple[str, ...]:
    """The patterns that the whole file applies to. Without any, it applies everywhere."""
    placed = _FOLDER.fullmatch(path)
    folder = f"{placed[1]}/" if placed and placed[1] else ""
    globs: list[str] = []
    if str(document.front.get("alwaysapply")).lower() != "true":
        for value in map(document.front.get, _GLOB_KEYS):
            items = value if isinstance(value, list) else [value]
            globs += [glob for item in items if isinstance(item, str) for glob in split_list(item)]
    patterns = [_pattern(glob, folder) for glob in globs if glob not in ("*", "**", "**/*")]
    if all(pattern.startswith("!") for pattern in patterns) and (folder or patterns):
        patterns.insert(0, folder or "*")
    return tuple(patterns)


def _pattern(glob: str, folder: str) -> str:
    """Another tool's glob, read from `folder`, as a record's pattern."""
    if glob.startswith("!"):
        return "!" + _pattern(glob.lstrip("!"), folder)
    glob = re.sub(r"\{([^{},]*)\}", r"\1", glob.replace("\\", "/"))
    if "/" not in glob:
        return glob if "*" in glob and not folder else f"{folder}**/{glob}"
    glob = glob.removeprefix("./").lstrip("/")
    return as_pattern(glob if glob.startswith(folder) else folder + glob)


def _proposal(directive: Directive, scope: tuple[str, ...], signal: Signal) -> Proposal:
    files, areas = scope, []
    if not scope and not directive.commands:
        files = _subjects(directive, signal)
        areas = [] if any(file.endswith(("/", "*")) for file in files) else _areas(directive.topic)
    firm = obliges(directive.text)
    # A rule of one short sentence is its own title, and is not shown twice.
    whole = directive.text.rstrip(".。").lower() == directive.title.lower()
    record = Record(
        type="command" if directive.commands else "convention",
        title=directive.title,
        body=directive.title if whole else directive.text,
        tags=(directive.topic.lower(),) if 0 < len(directive.topic) <= 40 else (),
        files=files,
        areas=tuple(areas),
        command=directive.commands[0] if len(directive.commands) == 1 else None,
        confidence=0.7 if firm else 0.6,
    )
    why = f"The team already tells its agents this, in {signal.name}"
    return Proposal(record, why, key=f"rule {sorted(scope)} {one_line(directive.text).lower()}")


def _subjects(directive: Directive, signal: Signal) -> tuple[str, ...]:
    """The files that a rule is about, and not those that it runs or gives as an example."""
    text = re.sub(
        r"(?i)\b(?:see|e\.g\.|for example|run|generated by)[,:]? `[^`]*`", "", directive.text
    )
    text = re.sub(r"`([^`]*)`", lambda code: "" if " " in code[1] else code[0], text)
    named = list(dict.fromkeys(map(as_pattern, files_in(text, signal, directive.links))))
    files = signal.repository_files
    return tuple(p for p in named[:MAX_NAMED] if any(matches(p, file) for file in files))


def _areas(topic: str) -> list[str]:
    tests = ["test"] if re.search(r"(?i)\btest(?:s|ing)?\b|测试", topic) else []
    return tests or areas_in(topic)
