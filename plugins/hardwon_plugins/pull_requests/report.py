"""Choosing what a reviewer is told about a branch."""

import time
from typing import TYPE_CHECKING

from hardwon import Hit, Memory, Recall
from hardwon.kernel import UserNotice
from hardwon.plugin import Report, anchor_path, count, names_exactly
from hardwon_plugins.renderers.findings import Findings

if TYPE_CHECKING:
    from hardwon.results import Checked

# How many hits beyond the limit are asked for, since some are left out below.
_SPARE_HITS = 100
_INDEXING_SECONDS = 30


def gather(memory: Memory, base: str, limit: int, files_url: str = "") -> Findings:
    """Check the change since the merge base with `base`, and recall up to `limit` lessons."""
    checked = _check_patiently(memory, base)
    recall = memory.recall(diff=base, limit=limit + _SPARE_HITS) if limit else Recall()
    said = {each.record_id for each in (*checked.findings, *checked.waived, *checked.reminders)}
    hits = [hit for hit in recall.hits if hit.record.id not in said and _is_team_lesson(hit)]
    hits = list(filter(_names_the_change, hits))
    lessons = Recall(hits=tuple(hits[:limit]), warnings=recall.warnings)
    return Findings(checked, branch=True, lessons=lessons, files_url=files_url)


def _check_patiently(memory: Memory, base: str) -> "Checked":
    """Run `check` until it has seen the whole history, or the time is up.

    CI starts from a new clone. Each run indexes more commits, those of the changed files first.
    """
    deadline = time.monotonic() + _INDEXING_SECONDS
    while True:
        checked = memory.check(diff=base)
        is_partial = any(isinstance(warning, UserNotice) for warning in checked.warnings)
        if not is_partial or time.monotonic() > deadline:
            return checked


def _is_team_lesson(hit: Hit) -> bool:
    """Return False for a commit, or a section of a rule file."""
    record = hit.record
    return record.tier != "history" and record.provider != "rule-files"


def _names_the_change(hit: Hit) -> bool:
    """Return whether a lesson names a changed file, or is anchored to code that has changed."""
    record = hit.record
    if any("together" in guard for guard in record.guards):
        return False  # Its guard has said all that there is to say.
    # An anchor whose fingerprint still holds is in a part of its file that was left alone.
    intact = record.fingerprints if hit.freshness == "fresh" else ()
    named = [f"/{anchor_path(anchor)}" for anchor in record.anchors if anchor not in intact]
    # A commit's lesson names whole files, but is about the few lines that the commit changed.
    if hit.symbols or not (record.origin.source or "").startswith("commit "):
        named += [pattern for pattern in record.files if not pattern.startswith("!")]
    return any(names_exactly(pattern, path) for pattern in named for path in hit.files)


def has_news(data: Findings, *, strict: bool) -> bool:
    """Return whether there is anything to comment on. A waiver is, so that it gets reviewed."""
    checked = data.checked
    news = (checked.findings, checked.waived, checked.reminders, data.lessons.hits)
    return any(news) or checked.fails(strict=strict)


def as_report(data: Findings) -> Report:
    checked, lessons = data.checked, data.lessons
    blocking = sum(each.action == "block" for each in checked.findings)
    parts = [
        (checked.findings, count(len(checked.findings), "finding")),
        (blocking, f"{blocking:,} blocking"),
        (data.reminders, count(len(data.reminders) + data.more_reminders, "reminder")),
        (checked.waived, f"{len(checked.waived):,} waived"),
        (checked.skipped, f"{len(checked.skipped):,} not checked"),
        (lessons.hits, count(len(lessons.hits), "lesson")),
    ]
    summary = ", ".join(text for present, text in parts if present) or "Nothing to report"
    warnings = (*checked.warnings, *lessons.warnings)
    return Report("pull-request", data, f"{summary}.", warnings=warnings)
