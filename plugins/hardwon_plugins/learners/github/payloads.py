"""Find the pull requests, comments and jobs in GitHub's JSON, and where each came from."""

import contextlib
import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from hardwon import Origin
from hardwon.plugin import Signal
from hardwon_plugins.learners.json_path import Object, at, json_series, objects_at, text_at

PR_TEXT = "pr-text-untrusted"
_MAX_DEPTH = 12
_ERROR_START = re.compile(r'\{\s*+"(?:message|documentation_url)"')

# The keys under which pages, webhooks and GraphQL nest their results.
_WRAPPER_KEYS = (
    *("pull_request", "comment", "review", "workflow_job", "workflow_run", "check_run"),
    *("items", "jobs", "workflow_runs", "check_runs", "statusCheckRollup"),
    *("comments", "reviews", "review_comments", "reviewThreads", "latestReviews"),
    *("data", "repository", "search", "pullRequest", "nodes", "edges", "node"),
)
_PULL_KEYS = (
    *("merged_at", "mergedAt", "merged", "head", "headRefName", "baseRefName", "mergeCommit"),
    *("pull_request", "isDraft", "changed_files", "reviews", "reviewThreads"),
)


class Kind(Enum):
    PULL = auto()
    COMMENT = auto()
    JOB = auto()
    FILE = auto()
    EMPTY_PAGE = auto()
    API_ERROR = auto()


class Item(NamedTuple):
    """An object found in the JSON. `parent` is its pull request, review thread or workflow run."""

    kind: Kind
    data: Object
    parent: Object


def items(signal: Signal) -> Iterator[Item]:
    for document in _documents(signal):
        yield from _walk(document, {}, 0)


def _graphql_errors(reply: Object) -> list[Object]:
    """Return the errors of a GraphQL reply, which may have data beside them."""
    errors = [each for each in objects_at(reply, "errors") if text_at(each, "message")]
    return errors if reply.keys() <= {"data", "errors", "extensions"} else []


def link_of(item: Object) -> str:
    return text_at(item, "html_url", "url", "detailsUrl", "link")


def author_of(item: Object) -> str:
    return text_at(item, "user.login", "author.login")


def origin(item: Object, trust_class: str, revision: str) -> Origin:
    link = link_of(item)
    repository = re.match(r"https?://[^/]++/(?:repos/)?([\w.-]++/[\w.-]++)/", link)
    return Origin(
        creator=author_of(item) or None,
        trust_class=trust_class,
        evidence=(link,) if link else (),
        repository=repository[1] if repository else None,
        revision=revision or None,
    )


def _documents(signal: Signal) -> list[object]:
    """Parse one JSON document, or the series that `gh api --paginate` and `--jq` print."""
    if signal.json is not None:
        return [signal.json]
    if not re.match(r'\s*+(?:\[\s*+)*+(?:\{\s*+"|\])', signal.head):
        return []
    text = signal.text.strip()
    pages, _, said = text.rpartition("gh: ")
    if pages and "\n" not in said and not said.endswith(("}", "]")):
        text = pages  # `gh` wrote its own message to the same file.
    with contextlib.suppress(ValueError):
        return list(json_series(text))
    # When a page fails, newer `gh` prints the error after an array that it leaves open.
    if start := max((found.start() for found in _ERROR_START.finditer(text)), default=0):
        with contextlib.suppress(ValueError):
            documents = list(json_series(f"{text[:start].rstrip().rstrip(',')}]{text[start:]}"))
            if isinstance(error := documents[-1], dict) and _kind(error) is Kind.API_ERROR:
                return documents
    return []  # The core reports the input as truncated or malformed.


def _walk(value: object, parent: Object, depth: int) -> Iterator[Item]:
    if depth > _MAX_DEPTH:
        return
    if isinstance(value, list):
        for each in value:
            yield from _walk(each, parent, depth + 1)
    elif isinstance(value, dict):
        if kind := _kind(value):
            yield Item(kind, value, parent)
        yield from (Item(Kind.API_ERROR, error, parent) for error in _graphql_errors(value))
        if kind or "path" in value:
            parent = parent | value if kind is None else value
        elif "action" in value and isinstance(value.get("pull_request"), dict):
            parent = value["pull_request"]
        # Other JSON has `nodes` too, but only GraphQL wraps them.
        if depth and [] in (value.get("nodes"), value.get("edges")):
            yield Item(Kind.EMPTY_PAGE, value, parent)
        # CodeDecay keeps a plain list under this name, where GraphQL has an object.
        graph = ["pullRequests"] if isinstance(value.get("pullRequests"), dict) else []
        for key in (*_WRAPPER_KEYS, *graph):
            if key in value:
                yield from _walk(value[key], parent, depth + 1)


def _kind(value: Object) -> Kind | None:
    if text_at(value, "title"):
        return Kind.PULL if _is_pull(value) else None
    if "conclusion" in value and value.keys() & {"name", "steps", "jobs", "workflowName"}:
        return Kind.JOB
    if {"name", "bucket"} <= value.keys() or (value.get("steps") and "run_id" in value):
        return Kind.JOB
    if "body" in value and value.keys() & {"user", "author", "diff_hunk", "path"}:
        return Kind.COMMENT
    if "filename" in value and value.keys() & {"sha", "patch", "additions"}:
        return Kind.FILE
    if "message" in value and "github" in text_at(value, "documentation_url"):
        return Kind.API_ERROR
    if value.get("total_count") == 0 or any(at(value, key) == [] for key in ("jobs", "reviews")):
        return Kind.EMPTY_PAGE
    return None


def _is_pull(value: Object) -> bool:
    link = text_at(value, "html_url", "url")
    if value.keys() & _PULL_KEYS or re.search(r"/pulls?/\d", link):
        return True
    has_files = any(text_at(file, "path", "filename") for file in objects_at(value, "files"))
    return has_files or ({"number", "body"} <= value.keys() and "/issues/" not in link)
