"""Failure cards: which files a new one watches, and whether it still counts once they change."""

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from hardwon import InputError, Record
from hardwon.kernel import DEFAULT_FAILURE_TTL, TRIGGER_SPELLINGS, Kernel, after, ancestors, replace
from hardwon.plugin import (
    FailureRuleSource,
    Workspace,
    anchor_path,
    areas_of,
    file_version,
    is_secret_file,
    matches,
    read_bytes,
)

_DEPENDENCY_FILES = (
    *("uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock", "requirements.txt", "pyproject.toml"),
    *("package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "package.json"),
    *("Cargo.lock", "go.mod", "Gemfile.lock", "composer.lock", "pom.xml", "packages.lock.json"),
    *("build.gradle", "build.gradle.kts"),
)
_MAX_WATCHED_FILES = 50
_MAX_SIGNED_SIZE = 32 * 1024 * 1024
_DEFAULT_RULES = (
    {"trigger": "file_change", "action": "invalidate"},
    {"trigger": "test_change", "action": "warn"},
    {"trigger": "dependency_change", "action": "warn"},
)
_STRONGEST_FIRST = ("invalidate", "block", "warn")


def judge_failure(card: Record, kernel: Kernel) -> tuple[str, str] | None:
    """Return the strongest action that the rules call for, with the reason, or None."""
    marked = "blocking" in card.tags and not card.agent_written
    rulings = [("block", "a person marked it so")] if marked else []
    for path, trigger, state in _changed_files(card, kernel):
        actions = (
            rule["action"]
            for rule in _rules(card, kernel)
            if TRIGGER_SPELLINGS.get(rule["trigger"], rule["trigger"]) == trigger
            and any(matches(pattern, path) for pattern in rule.get("paths") or ["*"])
        )
        if (action := next(actions, "ignore")) in _STRONGEST_FIRST:
            rulings.append((action, f"{path} has {state} since this failed"))
    return min(rulings, key=lambda ruling: _STRONGEST_FIRST.index(ruling[0]), default=None)


def _rules(card: Record, kernel: Kernel) -> Sequence[Mapping[str, Any]]:
    def own_rules(provider: Any) -> list[Any]:
        return [provider.failure_rules()] if provider.name == card.provider else []

    own = next(iter(kernel.registry.collect(FailureRuleSource, own_rules)), None)
    return [
        *kernel.registry.config.failures.get("rules", ()),
        *(_DEFAULT_RULES if own is None else own),
    ]


def _changed_files(card: Record, kernel: Kernel) -> Iterator[tuple[str, str, str]]:
    """Yield the path, trigger and state of each file that has changed or gone."""
    states: list[tuple[str, str]] = [
        (anchor_path(place), kernel.freshness(replace(card, anchors=(place,), files=())))
        for place in list(card.fingerprints)[:_MAX_WATCHED_FILES]
    ]
    signatures = card.extra.get("signatures")
    for stored in signatures[:_MAX_WATCHED_FILES] if isinstance(signatures, list) else ():
        # A signed file may be missing only on this branch or machine, which is no change.
        path = str(stored).partition(" ")[2]
        if _signature(kernel.workspace, path) not in (None, stored):
            states.append((path, "changed"))
    for path, state in states:
        if state in ("changed", "gone"):
            kind = "test" if "test" in areas_of(path, kernel.registry.config.areas) else "file"
            kind = "dependency" if path.rpartition("/")[2] in _DEPENDENCY_FILES else kind
            yield path, f"{kind}_change", state


def failure_defaults(kernel: Kernel, values: dict[str, Any]) -> dict[str, Any]:
    """Return a new failure card's expiry, anchors, and signatures of nearby dependency files."""
    workspace = kernel.workspace
    ttl = kernel.registry.config.failures.get("ttl", DEFAULT_FAILURE_TTL)
    paths = {file: workspace.relative(file) or file.lstrip("/") for file in values["files"]}
    paths = {file: path for file, path in paths.items() if _is_readable(workspace, path)}
    anchors = [path if file[0] == "/" else file for file, path in paths.items()]
    folders = {"", *(folder for path in paths.values() for folder in ancestors(path)[1:])}
    nearby = (f"{f}/{name}".lstrip("/") for f in sorted(folders) for name in _DEPENDENCY_FILES)
    # These are not anchors, or the card would come back for every change to a lock file.
    signed = [_signature(workspace, path) for path in nearby if path not in paths.values()]
    return {
        "expires": values["expires"] or (None if ttl == "never" else after(ttl)),
        "anchors": values["anchors"] or anchors[:_MAX_WATCHED_FILES],
        **({"signatures": list(filter(None, signed))} if any(signed) else {}),
    }


def _is_readable(workspace: Workspace, path: str) -> bool:
    """Return whether `path` is a file inside the repository that holds no secrets."""
    exists = os.path.isfile(workspace.root / path)
    return exists and workspace.contains(Path(path)) and not is_secret_file(path)


def _signature(workspace: Workspace, path: str) -> str | None:
    """Return `sha256:HASH PATH` for the bytes of a file, or None if it may not be read."""
    if not _is_readable(workspace, path):
        return None
    file = workspace.root / path
    try:
        return f"sha256:{_digest(file, file_version(file.stat()))} {path}"
    except (OSError, InputError):
        return None


@lru_cache(maxsize=1024)
def _digest(file: Path, _version: str) -> str:
    import hashlib

    return hashlib.sha256(read_bytes(file, limit=_MAX_SIGNED_SIZE)).hexdigest()
