"""Choosing what a reviewer is told about a branch."""

import time
from functools import cache

from hardwon import Hit, Memory, Recall, git
from hardwon.kernel import UserNotice, recalled_change
from hardwon.plugin import Checked, Query, Report, anchor_path, count, names_exactly
from hardwon_plugins.renderers.findings import Findings
from hardwon_plugins.sessions.restraint import bears_on

# How many hits beyond the limit are asked for, since some are left out below.
_SPARE_HITS = 100
_INDEXING_SECONDS = 30


def gather(memory: Memory, base: str, limit: int, files_url: str = "") -> Findings:
    """Check the change since the merge base with `base`, and recall up to `limit` lessons."""
    checked = _check_patiently(memory, base)
    recall = memory.recall(diff=base, limit=limit + _SPARE_HITS) if limit else Recall()
    said = {each.record_id for each in (*checked.findings, *checked.waived, *checked.reminders)}
    hits = [hit for hit in recall.hits if hit.record.id not in said and _names_the_change(hit)]
    kernel, change = memory.kernel, cache(lambda: recalled_change(memory.workspace, base))
    commits = git.log(memory.workspace, "--no-merges", "-20", f"{base}..HEAD")
    task = Query(task="\n".join(commit.subject for commit in commits))
    fitting = kernel.read(lambda index: kernel.recall_in(index, task, kernel.warn, strict=True))
    asked = {hit.record.id for hit in fitting.hits}
    hits = [h for h in hits if h.record.id in asked or bears_on(h, change)]
    lessons = Recall(hits=tuple(hits[:limit]), warnings=recall.warnings)
    return Findings(checked, branch=True, lessons=lessons, files_url=files_url)


def _check_patiently(memory: Memory, base: str) -> Checked:
    """Run `check` until it has seen the whole history, or the time is up.

    CI starts from a new clone. Each run indexes more commits, those of the changed files first.
    """
    deadline = time.monotonic() + _INDEXING_SECONDS
    while True:
        checked = memory.check(diff=base)
        is_partial = any(isinstance(warning, UserNotice) for warning in checked.warnings)
        if not is_partial or time.monotonic() > deadline:
            return checked


def _names_the_change(hit: Hit) -> bool:
    """Return whether a lesson names a changed file, or is anchored to code that has changed."""
    record = hit.record
    if record.tier == "history" or record.provider == "rule-files":
        return False  # A commit, or a section of a rule file, is no lesson.
    if any("together" in guard for guard in record.guards):
        return False  # Its guard has said all that there is to say.
    # An anchor whose fingerprint still holds is in a part of its file that was left alone.
    intact = record.fingerprints if hit.freshness == "fresh" else ()
    named = [f"/{anchor_path(anchor)}" for anchor in record.anchors if anchor not in intact]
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
