"""`protect`: the files in the scope are not edited, renamed or deleted. New ones may be added."""

import contextlib
from collections.abc import Iterator
from functools import cache, partial
from pathlib import PurePosixPath

from hardwon import HardwonError, InputError, git, kernel as core
from hardwon.plugin import Change, FileChange, Workspace, decode
from hardwon_plugins.guards.model import Breach, Guard

name = "protect"
keys = {"protect": bool, "instead": str}


def validate(guard: Guard) -> None:
    if not guard.value:
        raise InputError("`protect: false` protects nothing; remove the guard")


def check_change(guard: Guard, change: Change) -> Iterator[Breach]:
    lasting = cache(partial(_long_lived_commits, change))
    for file in change.files:
        inside = file.is_submodule and guard.covers(f"{file.old_path}/*")
        if not (file.old_path and (inside or guard.covers(file.old_path))):
            continue
        renamed = file.path != file.old_path
        if not (file.deleted or renamed) and file.after and file.before == file.after:
            continue  # Only its mode, encoding or line ends differ.
        if guard.excuses(file.old_path) or guard.excuses(file.before):
            continue
        tracked = _as_tracked(change, file.old_path)
        if change.is_committed(tracked) and _changes_old_file(change, file, tracked, lasting()):
            verb = "deleted" if file.deleted else "renamed" if renamed else "edited"
            lines = [line.number for hunk in file.hunks[:1] for line in hunk.added or hunk.removed]
            line = 0 if file.deleted else min(lines, default=1)
            subject = file.old_path if renamed else "this file"
            message = f"{subject} is protected, and is {verb} here{guard.advice}"
            yield Breach(message, file.path, line)


def _as_tracked(change: Change, path: str) -> str:
    """Return the submodule that holds a file, which is all that git knows here, or the file."""
    above = map(str, reversed(PurePosixPath(path).parents[:-1]))
    root = change.workspace and change.workspace.root
    return next((each for each in above if root and (root / each / ".git").is_file()), path)


def _long_lived_commits(change: Change) -> list[str]:
    """Return where the change forks from the long-lived branches, then their tips, if known."""
    if not ((workspace := change.workspace) and (tips := core.long_lived_tips(workspace))):
        return []
    start = change.start or "HEAD"
    if change.base and not workspace.git("for-each-ref", "--count=1", "--contains", start):
        return []  # CI has fetched its base without the name.
    fork = workspace.git("merge-base", start, *tips, check=False).strip()
    return [fork, *tips] if fork else []


def _changes_old_file(change: Change, file: FileChange, tracked: str, commits: list[str]) -> bool:
    """Return whether a file is old, and is not just put back as it was. In doubt, it is."""
    if (workspace := change.workspace) and commits:
        with contextlib.suppress(HardwonError):
            if file.after and file.path == file.old_path:
                for data in git.read_blobs(workspace, commits[0], [file.path]).values():
                    return decode(data, file.path) != file.after
            return any(workspace.git("ls-tree", each, "--", tracked) for each in commits)
    return True


def try_example(guard: Guard, example: str, workspace: Workspace) -> bool:
    """An example is the path of an edited file."""
    return guard.covers(example) and not guard.excuses(example)
