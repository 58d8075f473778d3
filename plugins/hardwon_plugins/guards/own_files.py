"""Telling whether an edit to a lesson, a copy or the config is one that only a person may allow."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from hardwon import HardwonError, Record
from hardwon.kernel import MEGABYTE
from hardwon.plugin import Workspace, load_yaml, parse_record, read_text, split_front_matter
from hardwon_plugins.guards.kind_registry import GuardKinds
from hardwon_plugins.guards.table import Table

_CONFIGS = (".hardwon/config.yml", ".hardwon/config.yaml")
_CONFLICT = r"(?m)^<{7}(?: |$)"
# Guards rest on the items of these lists in the config.
_NEEDED = ("plugins", "extends", "branches")


def weakening(
    workspace: Workspace,
    table: Table,
    kinds: GuardKinds,
    file: Path,
    apply: Callable[[str], str] | None,
) -> str:
    """Return how an edit may turn a guard off, or "". A repair of a broken file never does."""
    name = workspace.display(file)
    guards = [*table.on_files, *(values for values, _ in table.on_commands)]
    guards = [each for each in guards if not each["advisory"]]
    ids = {each["lesson"]["id"] for each in guards}
    if not ids or any(name in notice for notice in getattr(table, "notices", ())):
        return ""
    try:
        before = read_text(file, name=name, limit=64 * MEGABYTE) if file.exists() else ""
        after = apply(before) if apply else ""
        if after == before or re.search(_CONFLICT, before):
            return ""
        if name.lower() in _CONFIGS:
            areas = {area for each in guards for area in each["scope"].get("areas", ())}
            how = _in_config(_settings(before), after, areas)
        elif name.lower().startswith(".hardwon/shared/"):
            is_guarded = any(id.startswith(f"{file.stem}/") for id in ids)
            how = "holds copied guards" if is_guarded and load_yaml(before, name) else ""
        else:
            is_lesson = file.suffix.lower() in (".md", ".markdown")
            how = _in_lesson(file.stem, before, after, ids, kinds) if is_lesson else ""
    except HardwonError:  # The file is broken as it stands.
        return ""
    return how and f"{name} {how}"


def _settings(text: str) -> Mapping[str, Any]:
    values = load_yaml(text, "the config")
    return {key.lower(): value for key, value in values.items()} if isinstance(values, dict) else {}


def _in_config(old: Mapping[str, Any], after: str, areas: set[str]) -> str:
    def items(value: object) -> list[object]:
        return value if isinstance(value, list) else [value] if value else []

    def used_areas(settings: Mapping[str, Any]) -> object:
        found = settings.get("areas")
        return (
            [(k, v) for k, v in found.items() if k.lower() in areas] if type(found) is dict else []
        )

    try:
        new = _settings(after)
    except HardwonError:
        return "would no longer be readable"
    if used_areas(old) != used_areas(new):
        return "would change an area in which a guard looks"
    lost = (
        key for key in _NEEDED for each in items(old.get(key)) if each not in items(new.get(key))
    )
    return next((f"would lose an item of `{key}`, on which guards may rest" for key in lost), "")


def _in_lesson(stem: str, before: str, after: str, ids: set[str], kinds: GuardKinds) -> str:
    old, faults = _lesson(before, stem)
    for guard in old.guards:
        kinds.parse(guard)  # One that cannot run raises, so that it can be repaired.
    try:
        new, faults_after = _lesson(after, stem)
    except HardwonError:
        new, faults_after = Record(), faults
    if old.guards and old.id in ids:
        is_repair = faults_after < faults and new.guards == old.guards
        return "" if is_repair else f"holds the guards of the lesson {old.id}"
    replaced = sorted(_replaced(new) - _replaced(old) & ids)
    return f"would replace the guarded lesson {replaced[0]}" if replaced else ""


def _lesson(text: str, stem: str) -> tuple[Record, int]:
    """Return what a lesson's file holds, and how many of its fields are invalid."""
    if not text.strip():
        return Record(), 0
    fields, faults = split_front_matter(text, stem)[0], list[str]()
    return parse_record({"id": stem} | fields | {"body": stem}, stem, faults.append), len(faults)


def _replaced(record: Record) -> set[str]:
    """Return the ids that a record takes the place of: its own, and those that it supersedes."""
    return {record.id, *(record.supersedes if record.status == "approved" else ())}
