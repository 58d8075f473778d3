"""Infer a lesson's scope, severity and check from a signal's text, as CodeDecay does."""

import re
from collections.abc import Iterable

from hardwon.plugin import AREAS, SEVERITIES, Signal, areas_of
from hardwon_plugins.compat.codedecay.entries import Entry
from hardwon_plugins.compat.codedecay.scope import to_routes, translate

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
_CHECK_TOPIC_WORDS = {
    "auth/session ": "auth|session|token|unauthorized|forbidden",
    "API ": "api|route|endpoint|request|response",
    "database ": "db|database|schema|migration",
}
_PATH_KEYS = ("files", "paths", "changedFiles", "impactedFiles")
_LABEL_KEYS = ("areas", "impactedAreas", "tags", "labels")


def _has_word(text: str, words: str) -> bool:
    return bool(re.search(rf"\b(?:{words})\b", text, re.IGNORECASE))


def mentions_fix(text: str) -> bool:
    return _has_word(text, _FIX_WORDS)


def default_check(title: str, text: str) -> str:
    topics = (topic for topic, words in _CHECK_TOPIC_WORDS.items() if _has_word(text, words))
    return f"Verify {next(topics, '')}regression path for {title}"


def read_severity(entry: Entry, default: str) -> str:
    given = entry.text("severity").lower() or default
    return given if given in SEVERITIES else "medium"


def infer_scope(entry: Entry, text: str, signal: Signal) -> dict[str, list[str]]:
    """Return the files, areas and routes of a failure, a pull request or an incident."""
    paths = [path for key in _PATH_KEYS for path in entry.texts(key, "path", "filename")]
    labels = [label for key in _LABEL_KEYS for label in entry.texts(key, "kind", "name")]
    files = repository_paths(paths, signal)
    routes = to_routes(entry.texts("productPaths"))
    return {"files": files, "areas": infer_areas(labels, files, text), "routes": routes}


def infer_areas(labels: Iterable[str], files: Iterable[str], text: str) -> list[str]:
    named = {re.sub(r"^(?:area|kind|type)\s*:\s*", "", label.lower()) for label in labels}
    # A lesson about one source file is not about all of them.
    found = {area for file in files for area in areas_of(file)} - {"source"}
    found |= {area for area, words in _AREA_WORDS.items() if _has_word(text, words)}
    return sorted(found | named.intersection(AREAS))


def repository_paths(paths: Iterable[str], signal: Signal) -> list[str]:
    """Return paths relative to the root. Skip an outside path that matches no repository file."""
    found = []
    for path in (each.replace("\\", "/") for each in paths if each):
        if "*" in path:
            found += translate(path.removeprefix("./"))
        elif not re.match(r"/|~/|\.\./|[A-Za-z]:/|file:", path):
            found.append(path.removeprefix("./"))
        elif located := signal.locate(path):
            found.append(located)
        else:
            signal.warn(f"{signal.name}: {path} is not a file of this repository, so is skipped")
    return found
