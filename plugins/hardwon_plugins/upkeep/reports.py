"""Agents' reports that a lesson is wrong. They stay in this clone, and change no lesson."""

import json
from pathlib import Path
from typing import NamedTuple

from hardwon import Record, UsageError
from hardwon.kernel import RULE_FILES, Kernel, short_hash
from hardwon.plugin import Workspace, printable, redact, write_atomic

_FOLDER = ".reports"


class _Report(NamedTuple):
    """A reason, with the lesson's digest and the length of its trail when it was reported."""

    reason: str
    digest: str
    steps: int


def report_wrong(kernel: Kernel, record: Record, reason: str) -> None:
    """Save a report on an active lesson, in place of any earlier one."""
    if record.provider == RULE_FILES:
        raise UsageError(f"{record.id} is a section of {record.location}; tell the user instead")
    if record.status != "approved" or record.withheld:
        raise UsageError(f"{record.id} is not in force, so there is nothing to report")
    if not reason.strip():
        raise UsageError("a report needs a reason; say what shows that the lesson is wrong")
    kernel.registry.apply_config()
    steps = len(record.review.trail) if record.review else 0
    report = _Report(printable(redact(reason)[0]).strip(), record.digest, steps)
    write_atomic(_path(kernel.workspace, record), json.dumps(report._asdict()) + "\n")


def open_report(workspace: Workspace, record: Record) -> str | None:
    """Return why a lesson was reported, unless it was edited, confirmed or retired since."""
    try:
        report = _Report(**json.loads(_path(workspace, record).read_bytes()))
        later = record.review.trail[report.steps :] if record.review else ()
    except (OSError, ValueError, TypeError):
        return None
    answered = any(step.action in ("approve", "confirm") for step in later)
    standing = record.status == "approved" and record.digest == report.digest
    return str(report.reason) if standing and not answered else None


def open_reports(kernel: Kernel) -> dict[str, str]:
    """Return the reason for each report that no person has answered, by the lesson's id."""
    if not (files := set((kernel.workspace.private / _FOLDER).glob("*.json"))):
        return {}
    reported = (record for record in kernel.records() if _path(kernel.workspace, record) in files)
    return {r.id: reason for r in reported if (reason := open_report(kernel.workspace, r))}


def _path(workspace: Workspace, record: Record) -> Path:
    return workspace.private / _FOLDER / f"{short_hash(record.id, 16)}.json"
