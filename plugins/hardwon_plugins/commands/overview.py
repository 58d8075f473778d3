"""Collect the HTML page's overview: what needs attention, and a map of the folders."""

import bisect
import functools
import re
from collections import Counter
from typing import Any

from hardwon import Memory, Record
from hardwon.plugin import Workspace, anchor_path, matches

_MAX_COMMITS = 1000
_MAX_FOLDERS = 30
_TOP = "(top level)"


def overview(memory: Memory, records: list[Record]) -> dict[str, Any]:
    """Return the overview of these records, as extra keys for the data of `list`."""
    listed = {record.id for record in records}
    waiting = [
        {"ids": [record.id], "note": note} for record in records if (note := _review_reason(record))
    ]
    conflicts = [
        {"ids": ids, "note": f"{conflict.kind}: {conflict.reason}"}
        for conflict in memory.conflicts()
        if (ids := [id for id in conflict.ids if id in listed])
    ]
    stale = [
        {"ids": [verdict.id], "note": verdict.freshness}
        for verdict in memory.verify()
        if verdict.freshness != "fresh" and verdict.id in listed
    ]
    active = [record for record in memory.list(active=True) if record.id in listed]
    found = {"name": memory.root.name, "waiting": waiting, "conflicts": conflicts, "stale": stale}
    return {"overview": found | _folder_map(memory.workspace, active)}


def _review_reason(record: Record) -> str:
    if record.status == "proposed":
        return f"proposed from {record.origin.source or record.origin.creator or record.location}"
    if record.status == "approved" and record.edited:
        return "edited after approval"
    return "an agent's note" if record.status == "approved" and record.agent_written else ""


def _folder(path: str) -> str:
    return "/".join(path.split("/")[:-1][:2]) or _TOP


def _folder_map(workspace: Workspace, records: list[Record]) -> dict[str, Any]:
    files = [path for path in workspace.files() if not path.startswith(".hardwon/")]

    @functools.cache
    def folders_of(pattern: str) -> set[str]:
        start = re.split("[*{]", pattern.lstrip("/"))[0] if "/" in pattern else ""
        near = files[bisect.bisect_left(files, start) : bisect.bisect(files, start + "\U0010ffff")]
        return {_folder(path) for path in near if matches(pattern, path)}

    lessons: dict[str, list[str]] = {_folder(path): [] for path in files}
    for record in records:
        patterns = [*record.files, *(f"/{anchor_path(anchor)}" for anchor in record.anchors)]
        for folder in set().union(*map(folders_of, patterns)):
            lessons[folder].append(record.id)

    options = ("--no-merges", "--no-renames", "--name-only", "--format=%x00")
    commits = workspace.git("log", f"-{_MAX_COMMITS}", *options, check=False).split("\0")[1:]
    changes = Counter(f for c in commits for f in {_folder(p) for p in c.split("\n") if p})
    busy = max(2, sum(changes[folder] for folder in lessons) / max(len(lessons), 1))
    order = sorted(lessons, key=lambda folder: (-changes[folder], -len(lessons[folder]), folder))
    folders = [
        {
            "path": path,
            "ids": lessons[path],
            "commits": changes[path],
            "busy": changes[path] >= busy,
        }
        for path in order[:_MAX_FOLDERS]
    ]
    return {"commits": len(commits), "folders": folders}
