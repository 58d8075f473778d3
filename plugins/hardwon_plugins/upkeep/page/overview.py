"""Collect what the HTML page shows besides the records: problems, scopes and busy folders."""

from collections import Counter, defaultdict
from typing import Any

from hardwon import Memory, Record
from hardwon.plugin import Workspace
from hardwon_plugins.renderers.wording import labels
from hardwon_plugins.upkeep.page.problems import find_problems
from hardwon_plugins.upkeep.page.scope_table import scope_table

_MAX_COMMITS = 1000
_MAX_FOLDERS = 30
_TOP = "./*"  # The page's search reads this as the files at the top level.


def overview(memory: Memory, records: list[Record]) -> dict[str, Any]:
    """Return the overview of these records, as extra keys for the data of `list`."""
    problems = defaultdict(list)
    for id, problem in find_problems(memory, records):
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
    found = {"name": memory.root.name, "states": states, "scopes": scopes}
    return {"overview": found | _busiest_folders(memory.workspace, scopes["files"])}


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
