"""Reading changed files and changed lines from git."""

import math
import os
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from hardwon._base.errors import GitError
from hardwon._system.files import MEGABYTE
from hardwon._system.objects import blob_sizes, read_blobs as read_blobs, with_trees
from hardwon._system.workspace import Workspace

# Each file has a share, so that a lock file cannot crowd out the code beside it.
_MAX_CODE = 60_000
_MAX_PER_FILE = 6000
_MAX_NEW_FILES = 50
_MAX_COMPARED_FILES = 1000
_MAX_COMPARED_SIZE = MEGABYTE
_FILES_PER_CALL = 100  # Windows limits the length of a command.
_SUBMODULE = "160000"
_DIFF = ("diff", "--no-ext-diff", "--no-textconv", "--no-color", "--no-renames")


class Change(NamedTuple):
    """The files and lines that differ from `start`, which is None before the first commit."""

    start: str | None
    files: list[str]
    code: str


def read_change(workspace: Workspace, base: str | None) -> Change:
    """Return staged, unstaged and untracked changes since HEAD or the merge base with `base`."""
    start = start_commit(workspace, base)
    added = _git_paths(workspace, "ls-files", "--others", "--exclude-standard")
    changed: list[str] = []
    code: list[str] = []
    if start is None:
        added += _git_paths(workspace, "ls-files")
    else:
        blobs = changed_blobs(workspace, start)
        changed += [name for name in blobs if not name.startswith(".hardwon/")]
        code += _changed_code(workspace, start, {name: blobs[name] for name in changed})
        changed += [p for name in set(changed) for p in _submodule_changes(workspace, name, start)]
    code += [_first_lines(workspace, name) for name in added[:_MAX_NEW_FILES]]
    share = max(_MAX_CODE // max(len(code), 1), _MAX_PER_FILE // 10)
    text = "\n".join(part[: min(share, _MAX_PER_FILE)] for part in code if part)
    return Change(start, sorted({*added, *changed}), text[:_MAX_CODE])


def changed_blobs(workspace: Workspace, start: str) -> dict[str, set[str]]:
    """Map each tracked file that differs from `start` to its blobs there and in git's index.

    No old content is read, so this works in a partial clone, and a huge file costs nothing.
    """
    found: dict[str, set[str]] = {}

    def add(name: str, modes: list[str], blobs: list[str]) -> None:
        files = (blob for mode, blob in zip(modes, blobs, strict=True) if mode != _SUBMODULE)
        found.setdefault(name, set()).update(blob for blob in files if blob.strip("0"))

    staged = with_trees(workspace, *_DIFF, "--cached", "--raw", "--no-abbrev", "-z", start, "--")
    fields = staged.split("\0")
    for details, name in zip(fields[::2], fields[1::2], strict=False):
        add(name, details[1:].split()[:2], details.split()[2:4])
    status = ("status", "--porcelain=v2", "-z", "--no-renames", "--untracked-files=no")
    for line in workspace.git(*status).split("\0"):
        # The second letter compares the working tree with the index. Unmerged files are staged.
        if line.startswith("1 ") and line[3] != ".":
            fields = line.split(" ", 8)
            add(fields[8], fields[4:5], fields[7:8])
    return dict(sorted(found.items()))


def _changed_code(workspace: Workspace, start: str, blobs: dict[str, set[str]]) -> Iterator[str]:
    """Yield each file's changed lines. Pass over huge files, and what a partial clone lacks."""
    names = list(blobs)[:_MAX_COMPARED_FILES]
    sizes = blob_sizes(workspace, (blob for name in names for blob in blobs[name]))

    def is_comparable(name: str) -> bool:
        try:
            now = os.lstat(workspace.root / name).st_size
        except (OSError, ValueError):
            now = 0
        return max(now, 0, *(sizes.get(b, math.inf) for b in blobs[name])) <= _MAX_COMPARED_SIZE

    names = list(filter(is_comparable, names))
    for first in range(0, len(names), _FILES_PER_CALL):
        some = names[first : first + _FILES_PER_CALL]
        yield from _changed_lines(workspace.runner.lines([*_DIFF, "-U0", start, "--", *some]))


def _git_paths(workspace: Workspace, command: str, *arguments: str) -> list[str]:
    names = workspace.git(command, "-z", *arguments).split("\0")
    return [name for name in names if name and not name.startswith(".hardwon/")]


def _submodule_changes(workspace: Workspace, name: str, start: str) -> list[str]:
    """Return the changed files in a submodule, or else its folder. Git lists only its name."""
    folder = workspace.root / name
    if not os.path.isdir(folder) or os.path.islink(folder):
        return []
    names = ""
    if os.path.exists(folder / ".git"):
        old = workspace.git("rev-parse", "--verify", "--quiet", f"{start}:{name}", check=False)
        command = (*_DIFF, "--name-only", "-z", old.strip(), "--") if old else ("ls-files", "-z")
        names = workspace.git("-C", name, *command, check=False)
    return [f"{name}/{path}" for path in names.rstrip("\0").split("\0")]


def start_commit(workspace: Workspace, base: str | None) -> str | None:
    if workspace.git_dir is None:
        raise GitError(f"{workspace.root} is not in a git repository; name the files with --file")
    if base is None:
        head = workspace.git("rev-parse", "--verify", "--quiet", "HEAD", check=False)
        return head.strip() or None
    try:
        commit = workspace.commit(base)
    except GitError as error:
        workspace.runner.require_usable()
        if os.path.lexists(workspace.cwd / base) or " " in base:
            remedy = "put a task before --diff, and files after --file"
        elif ".." in base:
            remedy = "name the base alone, without a range"
        else:
            raise
        raise GitError(f'no revision "{base}" in this repository; {remedy}') from error
    if start := workspace.git("merge-base", commit, "HEAD", check=False).strip():
        return start
    raise GitError(
        f'"{base}" shares no history with HEAD; in a shallow clone, run `git fetch --unshallow`'
    )


def _changed_lines(diff: Iterable[bytes]) -> Iterator[str]:
    """Yield each file's added and removed lines, with the headings of the enclosing functions."""
    kept = bytearray()
    in_hunk = False
    for line in chain(diff, [b"diff --git "]):
        if line.startswith(b"diff --git "):
            if kept:
                yield kept.decode("utf-8", "replace").rstrip("\n")
            kept, in_hunk = bytearray(), False
        elif len(kept) < 4 * _MAX_PER_FILE and not line.startswith(b"\\"):
            if line.startswith(b"@@"):
                kept += line.rpartition(b"@@")[2]
                in_hunk = True
            elif in_hunk:
                kept += line[1 : 4 * _MAX_PER_FILE]


def _first_lines(workspace: Workspace, name: str) -> str:
    path = workspace.root / name
    if path.is_symlink() or not path.is_file() or not workspace.contains(path):
        return ""
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_PER_FILE)
    except OSError:
        return ""
    return "" if b"\0" in data else data.decode("utf-8", "replace")
