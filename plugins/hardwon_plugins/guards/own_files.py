"""Telling whether an edit to a lesson, a copy or the config is one that only a person may allow."""

import contextlib
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from hardwon import HardwonError, Record
from hardwon.kernel import MEGABYTE, OWN_FILES, parse_config
from hardwon.plugin import Workspace, load_yaml, parse_record, read_text, split_front_matter
from hardwon_plugins.guards.model import Guard


def weakening(
    workspace: Workspace,
    guards: list[Guard],
    notices: Sequence[str],
    file: Path,
    apply: Callable[[str], str] | None,
) -> str:
    """Return how an edit may turn a guard off, or "". A repair of a broken file never does."""
    name, ids = workspace.display(file), {each.lesson["id"] for each in guards}
    with contextlib.suppress(HardwonError):  # The file is broken as it stands.
        before = read_text(file, limit=64 * MEGABYTE) if file.exists() else ""
        after = apply(before) if apply else ""
        if not ids or after == before or re.search(r"(?m)^<{7} ", before):
            return ""
        if name.lower() in OWN_FILES:
            areas = {area for each in guards for area in each.scope.get("areas", ())}
            lost = _footing(before, areas)
            with contextlib.suppress(HardwonError):
                lost -= _footing(after, areas)
                return f"changes `{min(lost)[0]}`, on which guards rest" if lost else ""
            return "would no longer be readable"
        if any(name in each for each in notices):
            return ""
        if name.lower().startswith(".hardwon/shared/"):
            is_guarded = any(id.startswith(f"{file.stem}/") for id in ids)
            return "holds copied guards" if is_guarded and load_yaml(before, name) else ""
        if file.suffix.lower() in (".md", ".markdown"):
            if (old := _lesson(before, file.stem)).guards and old.id in ids:
                return f"holds the guards of the lesson {old.id}"
            replaced = (_replaced(_lesson(after, file.stem)) - _replaced(old)) & ids
            return min((f"would replace the guarded lesson {id}" for id in replaced), default="")
    return ""


def _footing(text: str, areas: set[str]) -> set[tuple[str, str]]:
    """Return the settings on which guards may rest, each as its key and one of its items."""
    config = parse_config(text, OWN_FILES[0])
    settings: dict[str, Iterable[object]] = {
        "areas": (item for item in config.areas.items() if item[0] in areas),
        "plugins": config.plugins,
        "extends": config.extends,
        "longLivedBranches": config.branches,
    }
    return {(key, str(each)) for key, items in settings.items() for each in items}


def _lesson(text: str, stem: str) -> Record:
    if not text.strip():
        return Record()
    fields = {"id": stem} | split_front_matter(text, stem)[0] | {"body": stem}
    return parse_record(fields, stem, lambda _fault: None)


def _replaced(record: Record) -> set[str]:
    """Return the ids that a record takes the place of: its own, and those that it supersedes."""
    return {record.id, *(record.supersedes if record.status == "approved" else ())}
