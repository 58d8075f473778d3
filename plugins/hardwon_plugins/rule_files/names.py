"""Recognize a rule file for coding agents by its path."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

LEARNED_FROM_RULES = "The team already tells its agents this"

_BY_NAME = r"(?:agents?|claude|gemini)(?:\.local|\.override)?\.md|\.(?:cursor|windsurf|cline)rules"
_IN_RULE_FOLDER = (
    r"\.(?:claude|cursor|windsurf)/rules/.+\.mdc?|\.github/instructions/.+\.instructions\.md"
)
_IN_TOOL_FOLDER = r"\.claude/claude\.md|\.github/copilot-instructions\.md"
_RULE_FILE = rf"(?is)(|.*?/)(?:({_IN_RULE_FOLDER})|{_IN_TOOL_FOLDER}|({_BY_NAME}))"
_NOT_OURS = (
    r"(?i)(?:^|/)[._]*(?:samples?|examples?|templates?|(?:test[-_]?)?fixtures?|test[-_]?data|skills"
    r"|node_modules|vendor|third[-_]party)_*/"
)


def is_rule_file(path: str) -> bool:
    """Return whether a path names a file of rules for agents that work on this repository."""
    if not path.lower().endswith((".md", ".mdc", "rules")):
        return False
    match = re.fullmatch(_RULE_FILE, path)
    if not match or is_left_out(path):
        return False
    # Below the root, `agents.md` in lower case is a page of documentation about agents.
    name = match[3] or ""
    return not (match[1] and name[:1].islower())


def rule_files_among(root: Path, paths: Iterable[str]) -> list[str]:
    """Return the rule files that exist. A link, as CLAUDE.md often is, comes after its target."""
    found = (path for path in paths if is_rule_file(path) and os.path.lexists(root / path))
    return sorted(found, key=lambda path: (os.path.islink(root / path), path))


def is_left_out(path: str) -> bool:
    """Return whether a file is a skill, or lies in a folder of samples, templates or the like."""
    match = re.fullmatch(_RULE_FILE, path)
    is_skill = path.rpartition("/")[2].lower() == "skill.md"
    return is_skill or bool(re.search(_NOT_OURS, match[1] if match else path))


def governed_folder(path: str) -> str:
    """Return the folder that a rule file applies to, with a final slash, or "" for the root."""
    match = re.fullmatch(_RULE_FILE, path)
    return match[1] if match else ""


def is_scoped(path: str) -> bool:
    """Return whether a rule file is nested or in a folder of rules, so not every host loads it."""
    match = re.fullmatch(_RULE_FILE, path)
    return bool(match and (match[1] or match[2]))
