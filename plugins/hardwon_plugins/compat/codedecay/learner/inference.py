"""What CodeDecay reads into a signal: its scope, whether it tells of a fix, and how to check it."""

from __future__ import annotations

import re
from collections.abc import Iterable

from hardwon.plugin import AREAS, Signal, areas_of
from hardwon_plugins.compat.codedecay.entries import Entry
from hardwon_plugins.compat.codedecay.scope import routes, translate

_AREA_WORDS = {
    "api": "api|endpoint|route|request|response|controller",
    "ui": "ui|screen|page|component|browser|playwright|user flow",
    "database": "db|database|schema|migration|prisma|sql",
    "auth": "auth|session|token|permission|rbac|oauth|jwt",
    "config": "config|deploy|ci|workflow|env|docker",
    "test": "test|spec|coverage|fixture",
}
_FIX_WORDS = (
    "fix|fixed|bug|regression|incident|failure|failed|broken|prevent|restore|wrong|missing"
    "|unauthorized|forbidden|not refreshing"
)
_CHECKED = {
    "auth/session ": "auth|session|token|unauthorized|forbidden",
    "API ": "api|route|endpoint|request|response",
    "database ": "db|database|schema|migration",
}
_SEVERITIES = ("low", "medium", "high", "critical")


def _says(text: str, words: str) -> bool:
    return bool(re.search(rf"\b(?:{words})\b", text, re.IGNORECASE))


def tells_of_a_fix(text: str) -> bool:
    return _says(text, _FIX_WORDS)


def default_check(title: str, text: str) -> str:
    kind = next((kind for kind, words in _CHECKED.items() if _says(text, words)), "")
    return f"Verify {kind}regression path for {title}"


def severity_of(entry: Entry, default: str) -> str:
    given = entry.text("severity").lower() or default
    return given if given in _SEVERITIES else "medium"


def scope_from(entry: Entry, text: str, signal: Signal) -> dict[str, list[str]]:
    """The files, areas and routes of a failure, a pull request or an incident."""
    paths = [
        path
        for key in ("files", "paths", "changedFiles", "impactedFiles")
        for path in entry.texts(key, "path", "filename")
    ]
    labels = [
        label
        for key in ("areas", "impactedAreas", "tags", "labels")
        for label in entry.texts(key, "kind", "name")
    ]
    files = repository_paths(paths, signal)
    return {
        "files": files,
        "areas": areas_from(labels, files, text),
        "routes": routes(entry.texts("productPaths")),
    }


def areas_from(labels: Iterable[str], files: Iterable[str], text: str) -> list[str]:
    named = {re.sub(r"^(?:area|kind|type)\s*:\s*", "", label.lower()) for label in labels}
    # A lesson about one source file is not about all of them.
    found = {area for file in files for area in areas_of(file)} - {"source"}
    found |= {area for area, words in _AREA_WORDS.items() if _says(text, words)}
    return sorted(found | named.intersection(AREAS))


def repository_paths(paths: Iterable[str], signal: Signal) -> list[str]:
    """Paths from the root. One from another machine that is no file of ours is left out."""
    found = []
    for path in (each.replace("\\", "/") for each in paths if each):
        if "*" in path:
            found += translate(path.removeprefix("./"))
        elif not re.match(r"/|~/|\.\./|[A-Za-z]:/|file:", path):
            found.append(path.removeprefix("./"))
        elif located := signal.locate(path):
            found.append(located)
        else:
            signal.warn(
                f"{signal.name}: {path} is not a file of this repository, so it is left out"
            )
    return found
