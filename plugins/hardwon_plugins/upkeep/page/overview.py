"""Collect what the HTML pages show besides the records: problems, findings, scopes and folders."""

from collections import Counter, defaultdict
from typing import Any

from hardwon import Memory, Recall, Record
from hardwon.plugin import Report, Workspace
from hardwon_plugins.renderers.wording import labels
from hardwon_plugins.upkeep.page.problems import find_conflicts, find_problems, guard_activity
from hardwon_plugins.upkeep.page.scope_table import scope_table
from hardwon_plugins.upkeep.review.queue import review_queue

_MAX_COMMITS = 1000
_MAX_FOLDERS = 30
_TOP = "./*"  # The page's search reads this as the files at the top level.


def overview(memory: Memory, records: list[Record], filters: dict[str, Any]) -> dict[str, Any]:
    """Return the overview of the records that `filters` chose, as keys for the data of `list`."""
    whole = Memory(memory.kernel)  # The queue's count includes what other readers are not shown.
    chosen = {record.id for record in whole.list(**filters)}
    queue = [item for item in review_queue(whole) if item.record.id in chosen]
    problems, listed = defaultdict(list), {record.id: record for record in records}
    for id, problem in (*find_problems(memory, listed, queue), *guard_activity(memory, records)):
        problems[id].append(problem._asdict())
    scopes, muted = scope_table(memory.kernel, records), set(memory.muted())
    states = {
        record.id: {
            "labels": labels(record),
            "problems": problems[record.id],
            "active": record.status == "approved" and not (record.withheld or record.id in muted),
        }
        for record in records
    }
    found = {"name": memory.root.name, "states": states, "scopes": scopes, "waiting": len(queue)}
    flags = [f"--{name} {value}" for name, value in filters.items() if value and name != "tags"]
    if given := " ".join([*flags, *(f"--tag {tag}" for tag in filters.get("tags", ()))]):
        return {"overview": found | {"filters": given}}  # Its map would show gaps that are none.
    return {"overview": found | _busiest_folders(memory.workspace, scopes["files"])}


def change_overview(memory: Memory, recall: Recall, from_ref: str | None) -> Report:
    """Return a recall with what `check` finds in its change, and the conflicts of its lessons."""
    diff = recall.subject.diff if recall.subject else False
    checked = memory.check(diff=diff, from_ref=from_ref) if diff else None
    listed = {hit.record.id: hit.record for hit in recall.hits}
    found = find_conflicts(memory, listed)
    conflicts = [{"id": id, "title": listed[id].title, **each._asdict()} for id, each in found]
    data = {"recall": recall, "checked": checked, "conflicts": conflicts}
    return Report("recall", data, warnings=(*recall.warnings, *getattr(checked, "warnings", ())))


def _tile_of(path: str) -> str:
    return "/".join(path.split("/")[:-1][:2]) or _TOP


def _tiles_above(path: str) -> set[str]:
    """Return the tiles that hold a file. A first-level folder's tile includes its subfolders."""
    return {_tile_of(path), path.partition("/")[0]} if "/" in path else {_TOP}


def _busiest_folders(workspace: Workspace, files: list[str]) -> dict[str, Any]:
    tiles = {_tile_of(path) for path in files if not path.startswith(".hardwon/")}
    options = ("-z", "--no-merges", "--no-renames", "--name-only", "--format=%x00%x01")
    log = workspace.git("log", f"-{_MAX_COMMITS}", *options, check=False)
    commits = [text.lstrip("\0\n").split("\0") for text in log.split("\0\1")[1:]]
    changes = Counter[str]()
    for paths in commits:
        changes.update({tile for path in paths if path for tile in _tiles_above(path)})
    busy = max(2, sum(changes[tile] for tile in tiles) / max(len(tiles), 1))
    order = sorted(tiles, key=lambda tile: (-changes[tile], tile))[:_MAX_FOLDERS]
    folders = [{"path": t, "commits": changes[t], "busy": changes[t] >= busy} for t in order]
    return {"commits": len(commits), "folders": folders}
