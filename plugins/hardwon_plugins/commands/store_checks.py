"""The checks of `doctor` that find lessons which hold a secret, or which git could lose."""

import contextlib
import json
import os
import shlex
from collections.abc import Iterator, Sequence

from hardwon import GitError, Record
from hardwon.plugin import Diagnosis, Workspace, count

_STORE = ".hardwon/memory"


def check_repository(workspace: Workspace, records: Sequence[Record]) -> Iterator[Diagnosis]:
    """Yield a finding for each way in which the repository's lessons are at risk."""
    for record in (record for record in records if record.held_secrets):
        message = f"{record.location}: holds a secret ({', '.join(record.held_secrets)})"
        remedy = "hardwon never shows it; take it out of the file, and revoke it if it was pushed"
        yield Diagnosis("secrets", "warning", message, remedy)
    if workspace.git_dir is None:
        return
    try:
        workspace.runner.require_usable()
    except GitError as error:
        yield Diagnosis.of("git", "error", str(error))
        return
    has_store = os.path.isdir(workspace.root / ".hardwon")
    if has_store and (problem := workspace.why_ignored(f"{_STORE}/new-lesson.md")):
        yield Diagnosis.of("git", "warning", problem)
    yield from _lost_approvals(workspace, {record.id for record in records})
    if private := sum(r.tier == "private" and r.provider == "local" for r in records):
        keep = "`hardwon export --tier private > FILE` saves them, and `hardwon import` reads that"
        only_here = f"{count(private, 'record')}, lost if this clone is deleted"
        yield Diagnosis("private", "ok", f"{only_here}; {keep}")


def _lost_approvals(workspace: Workspace, ids: set[str]) -> Iterator[Diagnosis]:
    """Yield a finding for each record that was approved here, and that no branch has ever had."""
    for copy in sorted(workspace.approved_copies.glob("*.jsonl")):
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
            record = json.loads(copy.read_bytes())
            if record["id"] in ids or record["status"] != "approved":
                continue
            commits = ("rev-list", "--all", "--full-history", "-1", "--", record["location"])
            if not workspace.git(*commits, check=False):
                path = shlex.quote(os.path.relpath(copy, workspace.cwd))
                yield Diagnosis(
                    "private",
                    "warning",
                    f'{record["id"]} ("{record["title"]}") was approved here, but is on no branch',
                    f"run `hardwon import {path} --apply` to get it back, or delete that file",
                )
