"""Telling what an agent's session has changed from what was there before it."""

import os
import zlib

from hardwon import git
from hardwon.plugin import Workspace, file_version
from hardwon_plugins.guards.model import Guard

_MAX_COMMITS = 100


def session_start(workspace: Workspace, began: float, head_then: str) -> tuple[str, str]:
    """Return the commit below the session's own commits, and the messages of those.

    A commit is the session's if this user wrote it since. What a pull or a checkout brings is not.
    """
    start, messages = git.head(workspace), ""
    if start == head_then:
        return start, messages
    ident = workspace.git("var", "GIT_AUTHOR_IDENT", check=False)
    for commit in git.log(workspace, f"-{_MAX_COMMITS}", "--first-parent"):
        is_own = f"<{commit.email}>" in ident and commit.time >= int(began)
        if commit.hash == head_then or len(commit.parents) != 1 or not is_own:
            break
        start, messages = commit.parents[0], f"{messages}\n{commit.message}"
    return start, messages


def changed_since(workspace: Workspace, path: str, began: float) -> bool:
    """Return whether a file, or the folder that it was deleted from, has changed since then."""
    file = workspace.root / path
    status = os.lstat(next(each for each in (file, *file.parents) if os.path.lexists(each)))
    return max(status.st_mtime, status.st_ctime) >= began


def edit_stamp(workspace: Workspace, guard: Guard, commit: str) -> int:
    """Return a number that changes with any edit in a guard's scope, but not by committing it."""
    changed = git.changed_files(workspace, commit, check=False)
    changed += git.untracked(workspace, check=False)
    versions = []
    for path in sorted(set(changed)):
        if guard.covers(path) and not path.startswith(".hardwon/"):
            exists = os.path.lexists(file := workspace.root / path)
            versions.append(f"{path}:{exists and file_version(os.lstat(file))}")
    return zlib.crc32("\0".join(versions).encode("utf-8", "replace"))
