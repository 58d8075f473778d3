"""The guards in force, cached, so that a tool call that none applies to costs only a scan."""

import contextlib
import json
import os
import time
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from hardwon import StoreError, __version__, kernel as core
from hardwon.kernel import scan_folder
from hardwon.plugin import Workspace, path_version, write_atomic
from hardwon_plugins.guards.model import Guard

_HOME_VARIABLES = ("HARDWON_HOME", "HOME", "XDG_DATA_HOME", "LOCALAPPDATA")
_FILE = "guard-table.json"
_MAX_DEPTH = 20
_LOCK_WAIT = 6


class Table(NamedTuple):
    """The guards, sorted by the event that may concern them.

    Attributes:
        on_files: The guards that judge changes.
        on_commands: The guards that judge commands, each with its kind's `keywords` as `words`.
        plugins: The third-party plugins that offer kinds of guard.
        valid_until: When the first lesson expires. 0 if the table must not be cached.
        notices: What to tell the person: each guard that cannot run, or holds as it once was.
        watched: Other files and folders, each with its version. A change to one outdates it.
    """

    on_files: list[Guard]
    on_commands: list[Guard]
    plugins: Sequence[str]
    valid_until: float
    notices: Sequence[str] = ()
    watched: Mapping[str, str] = {}

    @property
    def ids(self) -> set[str]:
        return {guard.lesson["id"] for guard in (*self.on_files, *self.on_commands)}

    @property
    def enforced(self) -> list[Guard]:
        """The guards that only a person may turn off: all but cues and an agent's own."""
        guards = (*self.on_files, *self.on_commands)
        return [each for each in guards if not each.advisory and each.action != "remind"]

    @property
    def identities(self) -> dict[str, str]:
        """A name for each of those, which changes if it or its scope does, and its lesson's id."""
        named = ((each.lesson["id"], each.options, each.scope) for each in self.enforced)
        return {json.dumps(each): each[0] for each in named}

    def for_paths(self, paths: Iterable[str]) -> list[Guard]:
        paths = {path for path in paths if path and not path.startswith(".hardwon/")}
        return [guard for guard in self.on_files if any(map(guard.covers, paths))]

    def for_command(self, line: str) -> list[Guard]:
        unquoted = line.replace("\\\n", "").translate(str.maketrans("", "", "'\"\\"))
        unquoted += unquoted.lower()  # A program's name may be in either case.
        return [guard for guard in self.on_commands if guard.has_its_words(unquoted)]


def load_table(workspace: Workspace, compute: Callable[[], Table]) -> Table:
    """Return the cached table, or compute it if a lesson, the config or HEAD has changed."""
    path = workspace.cache / _FILE
    if table := _cached(workspace, path):
        return table
    lock = core.Lock(path.with_suffix(".lock"), wait=_LOCK_WAIT, busy="")
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(StoreError):  # Of many hooks at once, one does the work.
            stack.enter_context(lock.held())
        if table := _cached(workspace, path):
            return table
        personal = str(workspace.home / "memory")  # Cached too, as finding it takes a slow import.
        stamp, table = _stamp(workspace, personal), compute()
        with contextlib.suppress(StoreError):
            write_atomic(path, json.dumps([stamp, personal, table], default=vars), durable=False)
        return table


def last_table(workspace: Workspace) -> tuple[Table, float]:
    """Return the cached table even if it is out of date, and the time until which it was whole."""
    path = workspace.cache / _FILE
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        table = _from_json(*json.loads(path.read_bytes())[-1])
        return table, path.stat().st_mtime if table.valid_until else 0
    return Table([], [], (), 0), 0


def table_version(workspace: Workspace) -> str:
    """Return a name that changes whenever the table is computed anew, or "" if none is cached."""
    return path_version(workspace.cache / _FILE)


def versions(paths: Iterable[str | Path]) -> dict[str, str]:
    return {str(path): path_version(path) for path in paths}


def _from_json(on_files: list[Any], on_commands: list[Any], *rest: Any) -> Table:
    return Table([Guard(**each) for each in on_files], [Guard(**e) for e in on_commands], *rest)


def _cached(workspace: Workspace, path: Path) -> Table | None:
    with contextlib.suppress(OSError, ValueError, TypeError):
        stamp, personal, values = json.loads(path.read_bytes())
        table = _from_json(*values)
        is_current = time.time() < table.valid_until and versions(table.watched) == table.watched
        if is_current and stamp == _stamp(workspace, personal):
            return table
    return None


def _stamp(workspace: Workspace, personal: str) -> list[object]:
    names = [__version__, *(os.environ.get(name, "") for name in _HOME_VARIABLES)]
    times: list[tuple[int, int, int]] = []
    for folder in (str(workspace.root / ".hardwon"), str(workspace.private), personal):
        _scan(folder, names, times, _MAX_DEPTH)
    if git := workspace.git_dir:
        common = workspace.private.parent
        branch = (git / "HEAD").read_text("utf-8", "replace").strip().removeprefix("ref: ")
        refs = (git / "logs/HEAD", common / branch, common / "packed-refs", common / "reftable")
        defaults = (common / "refs/heads", common / "refs/remotes/origin")  # For an old branch.
        names.append(branch)
        for status in (os.stat(each) for each in (*refs, *defaults) if os.path.exists(each)):
            times.append((status.st_mtime_ns, status.st_ctime_ns, status.st_size))
    return [zlib.crc32("\0".join(names).encode("utf-8", "replace")), hash(tuple(times))]


def _scan(folder: str, names: list[str], times: list[tuple[int, int, int]], depth: int) -> None:
    with contextlib.suppress(OSError), scan_folder(folder) as entries:
        for entry in entries:
            if (name := entry.name)[0] == ".":
                continue
            if not entry.is_dir(follow_symlinks=False):
                names.append(name)
                try:  # For each of many files, `suppress` would cost half as much as `stat`.
                    status = entry.stat()
                except OSError:
                    continue
                times.append((status.st_mtime_ns, status.st_ctime_ns, status.st_size))
            elif depth:
                _scan(os.path.join(folder, name), names, times, depth - 1)
