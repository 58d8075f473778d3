"""Pull requests that fix a fault, or that state a rule. A plain feature teaches nothing."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from hardwon import Record
from hardwon.plugin import AREAS, Proposal, areas_in, one_line, shorten
from hardwon_plugins.learners.github import prose
from hardwon_plugins.learners.github.origins import PR_TEXT, origin
from hardwon_plugins.learners.machine import lessons
from hardwon_plugins.learners.machine.loose import Object, at, list_at, number_at, text_at
from hardwon_plugins.learners.machine.places import Places

_FIX = re.compile(
    r"(?i)\b(?:(?:bug|hot)?fix(?:e[sd]|ing)?|bug|regression|revert(?:s|ed)?|prevents?|crash(?:es)?"
    r"|leak|deadlock|race condition|vulnerability|incident|restores?|CVE-\d+)\b|修复"
)
_FIX_LABEL = re.compile(r"(?i)\b(?:bug|(?:bug|hot)?fix|regression|incident|security)\b")
_TELLS_OF_A_FAULT = re.compile(
    r"(?im)root cause|\b(?:a|the|this) (?:bug|regression|incident)\b"
    r"|^(?:this (?:\w+ )?)?fix(?:e[sd])? (?!#|typo)"
)
_CHORE = re.compile(
    r"(?i)(?:docs?|chore|style|release|wip)\b\S*:|bump |\[?wip\b"
    r"|.*\b(?:typos?|spelling|readme|changelog|whitespace|formatting|lint(?:ing)?|broken links?)\b"
)
_CHECKS = re.compile(r"(?i)\b(?:test(?:s|ed|ing)?|verif\w+|QA|validation)\b")
_BOILERPLATE = re.compile(r"(?i)check ?list|screenshot|type of|licen[cs]e|reviewer|related|demo")
_BOX = re.compile(r"\s*+[-*] \[[ xX]\] ")
_INCIDENTAL = re.compile(r"(?i)(?:^|/)(?:change(?:log|s|set)|news)\b|[.-]lock(?:\.\w+)?$|go\.sum$")


def proposals(pull: Object, listed: list[Object], places: Places) -> Iterator[Proposal]:
    """The lesson of a pull request, if it has one. `listed` are its files, if they came apart."""
    name = one_line(places.clean(text_at(pull, "title")))
    updater = re.search("dependabot|renovate", text_at(pull, "user.login", "author.login"))
    if _came_to_nothing(pull) or updater or _CHORE.match(name):
        return
    parts = prose.sections(text_at(pull, "body"), places)
    text = _description(parts)
    labels = [x if isinstance(x, str) else text_at(x, "name") for x in list_at(pull, "labels")]
    fixes = (
        _FIX.search(name) or _TELLS_OF_A_FAULT.search(text) or _FIX_LABEL.search(" ".join(labels))
    )
    if not (fixes or prose.rule_in(text, firm=True)):
        return
    number = number_at(pull, "number")
    merged = lessons.when(text_at(pull, "merged_at", "mergedAt", "pull_request.merged_at"))
    revision = text_at(pull, "merge_commit_sha", "mergeCommit.oid") if merged else ""
    files = _files([*list_at(pull, "files"), *listed], revision, places)
    files = files or places.mentioned(f"{name} {text}")
    severe = re.search(r"(?i)security|incident|critical|\bp0\b|CVE-\d", " ".join([name, *labels]))
    record = Record(
        type="regression" if fixes else "decision",
        title=shorten(name, 110) + (f" (#{number})" if number else ""),
        body=shorten(text, 1200),
        tags=("pull-request",),
        files=_scope(files, places),
        areas=_areas(labels, files, f"{name} {text}" if files else name),
        routes=prose.routes_in(f"{name} {text}"),
        severity=("high" if severe else "medium") if fixes else None,
        checks=_checks(parts),
        confidence=0.6 if text and merged else 0.5 if text else 0.3,
        created=merged or lessons.when(text_at(pull, "created_at", "createdAt")),
        origin=origin(pull, PR_TEXT, revision),
    )
    why = "It fixed a fault that could come back." if fixes else "It gives a rule for this code."
    # One number is another pull request in another repository, and a title can be edited.
    key = f"pull {record.origin.repository} {number}" if record.origin.repository else ""
    yield Proposal(record, why, key if number and key else f"pull {number} {name}")


def _came_to_nothing(pull: Object) -> bool:
    """Whether it is a draft, or was closed without a merge."""
    stamps = [
        at(pull, key) for key in ("merged", "merged_at", "mergedAt", "pull_request.merged_at")
    ]
    state = text_at(pull, "state")
    # REST calls a merged pull request closed, so only a missing stamp tells the two apart.
    told = state == "CLOSED" or pull.keys() & {"merged", "merged_at", "pull_request"}
    abandoned = state.lower() == "closed" and told and not any(stamps)
    return bool(abandoned or pull.get("draft") or pull.get("isDraft"))


def _description(parts: list[tuple[str, str]]) -> str:
    kept = [text for head, text in parts if not (_BOILERPLATE.search(head) or _CHECKS.search(head))]
    lines = (line for line in "\n\n".join(kept).split("\n") if not _BOX.match(line))
    return "\n".join(lines).strip()


def _checks(parts: list[tuple[str, str]]) -> tuple[str, ...]:
    """The steps of the test plan."""
    plans = (text for head, text in parts if _CHECKS.search(head) and not _BOILERPLATE.search(head))
    steps = (
        re.sub(r"^\s*+(?:[-*]|\d+\.) (?:\[.\] )?", "", x) for p in plans for x in p.split("\n")
    )
    useful = (one_line(step) for step in steps if " " in step.strip() and not step.endswith(":"))
    return tuple(shorten(step, 200) for step in useful)[:3]


def _files(listed: list[object], revision: str, places: Places) -> list[str]:
    kept = (file for file in listed if at(file, "status") != "removed")
    files = [x if isinstance(x, str) else text_at(x, "path", "filename") for x in kept]
    files = files or places.changed_by(revision)
    return [f for f in files if f and not (_INCIDENTAL.search(f) or f.startswith(("/", "..")))]


def _scope(files: list[str], places: Places) -> tuple[str, ...]:
    """The files, or the folders that hold them where they are too many."""
    if len(files) > lessons.MAX_FILES:
        files = [f"{folder}/" if (folder := posixpath.dirname(x)) else x for x in files]
    return places.patterns(files)


def _areas(labels: list[str], files: list[str], text: str) -> tuple[str, ...]:
    named: list[str] = []
    for label in (each.lower() for each in labels):
        prefixed = re.fullmatch(r"(?:area|component|scope) ?[:/-] ?([\w-]+)", label)
        named += [prefixed[1]] if prefixed else [label] if label in AREAS else []
    told = lessons.agreed_areas(files, text) if files else areas_in(text)
    return tuple(area for area in dict.fromkeys([*named, *told]) if area != "source")
