"""The checks of `doctor` that find lessons which hold a secret, are not read, or could be lost."""

import contextlib
import json
import os
import shlex
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from hardwon import GitError, Record
from hardwon.plugin import Diagnosis, Workspace, count

_STORE = ".hardwon/memory"
_MAX_LISTED = 5
# Outside git, the root may be a whole home folder.
_MAX_WALKED = 20_000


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


def check_nested_stores(workspace: Workspace) -> list[Diagnosis]:
    """Return a warning that names the stores below the root, if there are any."""
    stores = (folder / _STORE for folder in _folders(workspace) if folder != workspace.root)
    found = sorted(workspace.display(store) for store in stores if os.path.isdir(store))
    if not found:
        return []
    more = f" and {len(found) - _MAX_LISTED:,} more" if len(found) > _MAX_LISTED else ""
    message = f"{', '.join(found[:_MAX_LISTED])}{more}: not read, since only the root's store is"
    remedy = f"move the lessons to {_STORE} at the root, and start their paths from there"
    return [Diagnosis("store", "warning", message, remedy)]


def _folders(workspace: Workspace) -> Iterator[Path]:
    """Yield the repository's folders. Submodules have stores of their own, and are left out."""
    if workspace.git_dir:
        parents = {Path(file).parent for file in workspace.files()}
        yield from {workspace.root / each for path in parents for each in (path, *path.parents)}
        return
    for folder, below, _ in islice(os.walk(workspace.root), _MAX_WALKED):
        below[:] = [name for name in below if name[0] != "." and name != "node_modules"]
        yield Path(folder)
