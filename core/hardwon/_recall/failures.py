"""Failure cards: what a new one is given, and when one retires."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from hardwon._base.errors import InputError
from hardwon._base.time import after
from hardwon._model.matching import ancestors, anchor_path, matches
from hardwon._model.record import Record
from hardwon._system.files import MEGABYTE, file_version, read_bytes
from hardwon._system.workspace import Workspace

if TYPE_CHECKING:
    from hardwon._store.store import Store

DEFAULT_TTL = "30d"
# teaAgent's names for the triggers.
TRIGGER_SPELLINGS = {
    "file_signature_change": "file_change",
    "test_refactor": "test_change",
    "dependency_version_change": "dependency_change",
}

_USUAL_RULES = (
    {"trigger": "file_change", "action": "invalidate"},
    {"trigger": "test_change", "action": "warn"},
    {"trigger": "dependency_change", "action": "warn"},
)
_STRONGEST_FIRST = ("invalidate", "block", "warn")
_DEPENDENCY_FILES = (
    *("uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock", "requirements.txt", "pyproject.toml"),
    *("package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "package.json"),
    *("Cargo.lock", "go.mod", "Gemfile.lock", "composer.lock", "pom.xml", "packages.lock.json"),
    *("build.gradle", "build.gradle.kts"),
)
_MAX_FILES = 50


class Ruling(NamedTuple):
    """What a rule says of a card: `invalidate`, `warn` or `block`, and why."""

    action: str
    reason: str


def failure_defaults(store: Store, values: dict[str, Any]) -> dict[str, Any]:
    """A new record's values. A card gets a time to live, and a note of how its files stand."""
    if str(values["type"]).strip().lower() != "failure":
        return values
    workspace = store.workspace
    ttl = store.config.failures.get("ttl", DEFAULT_TTL)
    paths = {file: workspace.relative(file) or file.lstrip("/") for file in values["files"]}
    paths = {file: path for file, path in paths.items() if _readable(workspace, path)}
    named = [path if file[0] == "/" else file for file, path in paths.items()][:_MAX_FILES]
    folders = {"", *(folder for path in paths.values() for folder in ancestors(path)[1:])}
    beside = (f"{f}/{name}".lstrip("/") for f in sorted(folders) for name in _DEPENDENCY_FILES)
    # These are no anchors, or the card would come back for every change to a lock file.
    signed = [_signature(workspace, path) for path in beside if path not in paths.values()]
    return values | {
        "expires": values["expires"] or (None if ttl == "never" else after(ttl)),
        "anchors": values["anchors"] or named,
        **({"signatures": list(filter(None, signed))} if any(signed) else {}),
    }


def judge_failure(record: Record, store: Store) -> Ruling | None:
    """The strongest ruling that the changes to a card's files call for, if any."""
    marked = "blocking" in record.tags and not record.agent_written
    rulings = [Ruling("block", "a person marked it so")] if marked else []
    for path, trigger, fate in _changes(record, store):
        fitting = (
            rule["action"]
            for rule in _rules(record, store)
            if TRIGGER_SPELLINGS.get(rule["trigger"], rule["trigger"]) == trigger
            and any(matches(pattern, path) for pattern in rule.get("paths") or ["*"])
        )
        if (action := next(fitting, "ignore")) != "ignore":
            rulings.append(Ruling(action, f"{path} {fate} since this failed"))
    return min(rulings, key=lambda ruling: _STRONGEST_FIRST.index(ruling.action), default=None)


def _rules(record: Record, store: Store) -> Sequence[Mapping[str, Any]]:
    from hardwon._plugins.protocols import Judging

    provider = store.built_in(store.warn).get(record.provider)
    theirs = provider.failure_rules() if isinstance(provider, Judging) else None
    return [*store.config.failures.get("rules", ()), *(_USUAL_RULES if theirs is None else theirs)]


def _changes(record: Record, store: Store) -> Iterator[tuple[str, str, str]]:
    """Each file that is no longer as the card knew it, its trigger, and what became of it."""
    from hardwon._model.areas import areas_of

    places = list(record.fingerprints)[:_MAX_FILES]
    states: list[tuple[str, str]] = [
        (anchor_path(place), store.checker.freshness(replace(record, anchors=(place,), files=())))
        for place in places
    ]
    signatures = record.extra.get("signatures")
    for signature in signatures[:_MAX_FILES] if isinstance(signatures, list) else ():
        # A signed file may be missing only on this branch or machine, which is no change.
        path = str(signature).partition(" ")[2]
        if _signature(store.workspace, path) not in (None, signature):
            states.append((path, "changed"))
    for path, state in states:
        if state in ("changed", "gone"):
            kind = "test" if "test" in areas_of(path, store.config.areas) else "file"
            kind = "dependency" if path.rpartition("/")[2] in _DEPENDENCY_FILES else kind
            yield path, f"{kind}_change", f"has {state}"


def _readable(workspace: Workspace, path: str) -> bool:
    from hardwon._system.secret_files import is_secret_file

    exists = os.path.isfile(workspace.root / path)
    return exists and workspace.contains(Path(path)) and not is_secret_file(path)


def _signature(workspace: Workspace, path: str) -> str | None:
    """`sha256:HASH PATH` for the bytes of a file, if it may be read."""
    if not _readable(workspace, path):
        return None
    file = workspace.root / path
    try:
        return f"sha256:{_digest(file, file_version(file.stat()))} {path}"
    except (OSError, InputError):
        return None


@lru_cache(maxsize=1024)
def _digest(file: Path, _version: str) -> str:
    import hashlib

    return hashlib.sha256(read_bytes(file, limit=32 * MEGABYTE)).hexdigest()
