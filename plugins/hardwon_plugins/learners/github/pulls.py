"""Learn from pull requests that fix a bug or state a rule. Other pull requests are skipped."""

import posixpath
import re
from collections.abc import Iterator

from hardwon import Record
from hardwon.plugin import AREAS, Proposal, areas_in, one_line, shorten
from hardwon_plugins.learners.github import prose
from hardwon_plugins.learners.github.payloads import PR_TEXT, author_of, origin
from hardwon_plugins.learners.json_path import Object, at, list_at, number_at, text_at
from hardwon_plugins.learners.tool_output import lessons
from hardwon_plugins.learners.tool_output.repo_view import RepoView

_MERGE_TIME_KEYS = ("merged_at", "mergedAt", "pull_request.merged_at")
_FIX = re.compile(
    r"(?i)\b(?:(?:bug|hot)?fix(?:e[sd]|ing)?|bug|regression|revert(?:s|ed)?|prevents?|crash(?:es)?"
    r"|leak|deadlock|race condition|vulnerability|incident|restores?|CVE-\d+)\b|修复"
)
_FIX_LABEL = re.compile(r"(?i)\b(?:bug|(?:bug|hot)?fix|regression|incident|security)\b")
_DESCRIBES_BUG = re.compile(
    r"(?im)root cause|\b(?:a|the|this) (?:bug|regression|incident)\b"
    r"|^(?:this (?:\w+ )?)?fix(?:e[sd])? (?!#|typo)"
)
_CHORE = re.compile(
    r"(?i)(?:docs?|chore|style|release|wip)\b\S*:|bump |\[?wip\b"
    r"|.*\b(?:typos?|spelling|readme|changelog|whitespace|formatting|lint(?:ing)?|broken links?)\b"
)
_TEST_PLAN = re.compile(r"(?i)\b(?:test(?:s|ed|ing)?|verif\w+|QA|validation)\b")
_BOILERPLATE = re.compile(r"(?i)check ?list|screenshot|type of|licen[cs]e|reviewer|related|demo")
_LIST_MARKER = re.compile(r"^\s*+(?:[-*]|\d+\.) (?:\[.\] )?")
_CHECKBOX = re.compile(r"\s*+[-*] \[[ xX]\] ")
_BOOKKEEPING = re.compile(r"(?i)(?:^|/)(?:change(?:log|s|set)|news)\b|[.-]lock(?:\.\w+)?$|go\.sum$")


def proposals(pull: Object, listed: list[Object], repo: RepoView) -> Iterator[Proposal]:
    """Yield the pull request's lesson, if any. `listed` are files from a separate reply."""
    name = one_line(repo.sanitize(text_at(pull, "title")))
    updater = re.search("dependabot|renovate", author_of(pull))
    if _is_draft_or_abandoned(pull) or updater or _CHORE.match(name):
        return
    parts = prose.sections(text_at(pull, "body"), repo)
    parts = [(heading, text) for heading, text in parts if not _BOILERPLATE.search(heading)]
    text = _description(parts)
    labels = [x if isinstance(x, str) else text_at(x, "name") for x in list_at(pull, "labels")]
    labelled_fix = _FIX_LABEL.search(" ".join(labels))
    fixes = labelled_fix or _FIX.search(name) or _DESCRIBES_BUG.search(text)
    if not (fixes or prose.rule_in(text, strict=True)):
        return
    number = number_at(pull, "number")
    merged = lessons.timestamp(text_at(pull, *_MERGE_TIME_KEYS))
    revision = text_at(pull, "merge_commit_sha", "mergeCommit.oid") if merged else ""
    files = _files([*list_at(pull, "files"), *listed], revision, repo)
    files = files or repo.mentioned(f"{name} {text}")
    severe = re.search(r"(?i)security|incident|critical|\bp0\b|CVE-\d", " ".join([name, *labels]))
    record = Record(
        type="regression" if fixes else "decision",
        title=shorten(name, 110) + (f" (#{number})" if number else ""),
        body=shorten(text, 1200),
        tags=("pull-request",),
        files=_scope(files, repo),
        areas=_areas(labels, files, f"{name} {text}" if files else name),
        routes=prose.routes_in(f"{name} {text}"),
        severity=("high" if severe else "medium") if fixes else None,
        checks=_checks(parts),
        confidence=0.6 if text and merged else 0.5 if text else 0.3,
        created=merged or lessons.timestamp(text_at(pull, "created_at", "createdAt")),
        origin=origin(pull, PR_TEXT, revision),
    )
    why = "It fixed a fault that could come back." if fixes else "It gives a rule for this code."
    # Numbers repeat across repositories and titles get edited, so prefer repository and number.
    key = f"pull {record.origin.repository} {number}" if record.origin.repository else ""
    yield Proposal(record, why, key if number and key else f"pull {number} {name}")


def _is_draft_or_abandoned(pull: Object) -> bool:
    """Return whether the pull request is a draft, or was closed without a merge."""
    merged = any(at(pull, key) for key in ("merged", *_MERGE_TIME_KEYS))
    state = text_at(pull, "state")
    # REST also calls a merged pull request "closed", so look for a missing merge time.
    merge_known = state == "CLOSED" or pull.keys() & {"merged", "merged_at", "pull_request"}
    abandoned = state.lower() == "closed" and merge_known and not merged
    return bool(abandoned or pull.get("draft") or pull.get("isDraft"))


def _description(parts: list[tuple[str, str]]) -> str:
    kept = [text for heading, text in parts if not _TEST_PLAN.search(heading)]
    lines = (line for line in "\n\n".join(kept).split("\n") if not _CHECKBOX.match(line))
    return "\n".join(lines).strip()


def _checks(parts: list[tuple[str, str]]) -> tuple[str, ...]:
    """Return the first steps of the test plan."""
    plans = (text for heading, text in parts if _TEST_PLAN.search(heading))
    steps = (_LIST_MARKER.sub("", line) for plan in plans for line in plan.split("\n"))
    useful = (one_line(step) for step in steps if " " in step.strip() and not step.endswith(":"))
    return tuple(shorten(step, 200) for step in useful)[:3]


def _files(listed: list[object], revision: str, repo: RepoView) -> list[str]:
    kept = (x for x in listed if text_at(x, "status", "changeType") not in ("removed", "DELETED"))
    files = [x if isinstance(x, str) else text_at(x, "path", "filename") for x in kept]
    files = files or repo.changed_by(revision)
    return [f for f in files if f and not (_BOOKKEEPING.search(f) or f.startswith(("/", "..")))]


def _scope(files: list[str], repo: RepoView) -> tuple[str, ...]:
    """Return the files as patterns, or their folders if there are too many files."""
    if len(files) > lessons.MAX_FILES:
        files = [f"{folder}/" if (folder := posixpath.dirname(x)) else x for x in files]
    return repo.patterns(files)


def _areas(labels: list[str], files: list[str], text: str) -> tuple[str, ...]:
    named: list[str] = []
    for label in (each.lower() for each in labels):
        prefixed = re.fullmatch(r"(?:area|component|scope) ?[:/-] ?([\w-]+)", label)
        named += [prefixed[1]] if prefixed else [label] if label in AREAS else []
    inferred = lessons.likely_areas(files, text) if files else areas_in(text)
    return tuple(area for area in dict.fromkeys([*named, *inferred]) if area != "source")
