"""Choosing what a reviewer is told about a branch."""

from hardwon import Hit, Memory, Recall
from hardwon.plugin import Report, count
from hardwon_plugins.renderers.findings import Findings

# How many hits beyond the limit are asked for, since some are left out below.
_SPARE_HITS = 20


def gather(memory: Memory, base: str, limit: int, files_url: str = "") -> Findings:
    """Check the change since the merge base with `base`, and recall up to `limit` lessons."""
    checked = memory.check(diff=base)
    recall = memory.recall(diff=base, limit=limit + _SPARE_HITS) if limit else Recall()
    said = {each.record_id for each in (*checked.findings, *checked.waived)}
    hits = [hit for hit in recall.hits if hit.record.id not in said and _is_lesson(hit)]
    lessons = Recall(hits=tuple(hits[:limit]), warnings=recall.warnings)
    return Findings(checked, branch=True, lessons=lessons, files_url=files_url)


def _is_lesson(hit: Hit) -> bool:
    """Return whether a hit is a lesson. A rule file's section would be on every pull request."""
    return hit.record.tier != "history" and hit.record.provider != "rule-files"


def has_news(data: Findings, *, strict: bool) -> bool:
    """Return whether there is anything to comment on. A waiver is, so that it gets reviewed."""
    checked = data.checked
    return bool(checked.findings or checked.waived or data.lessons.hits) or checked.fails(
        strict=strict
    )


def as_report(data: Findings) -> Report:
    checked, lessons = data.checked, data.lessons
    blocking = sum(each.action == "block" for each in checked.findings)
    parts = [
        (checked.findings, count(len(checked.findings), "finding")),
        (blocking, f"{blocking:,} blocking"),
        (checked.waived, f"{len(checked.waived):,} waived"),
        (checked.skipped, f"{len(checked.skipped):,} not checked"),
        (lessons.hits, count(len(lessons.hits), "lesson")),
    ]
    summary = ", ".join(text for present, text in parts if present) or "Nothing to report"
    warnings = (*checked.warnings, *lessons.warnings)
    return Report("pull-request", data, f"{summary}.", warnings=warnings)
