"""Telling what an agent's session has changed from what was there before it."""

import os
import zlib

from hardwon.plugin import Workspace, file_version
from hardwon_plugins.guards.model import Guard

_MAX_COMMITS = 100


def head(workspace: Workspace) -> str:
    return workspace.git("rev-parse", "--verify", "--quiet", "HEAD", check=False).strip()


def session_start(workspace: Workspace, began: float, head_then: str) -> tuple[str, str]:
    """Return the commit below the session's own commits, and the messages of those.

    A commit is the session's if this user wrote it since. What a pull or a checkout brings is not.
    """
    start, messages = head(workspace), ""
    if start == head_then:
        return start, messages
    ident = workspace.git("var", "GIT_AUTHOR_IDENT", check=False)
    asked = ("log", "-z", f"-{_MAX_COMMITS}", "--first-parent", "--no-show-signature")
    for row in workspace.git(*asked, "--format=%H%n%P%n%at%n%ae%n%B", check=False).split("\0"):
        commit, parents, time, email, message = (*row.split("\n", 4), "", "", "", "")[:5]
        is_own = len(parents.split()) == 1 and f"<{email}>" in ident and int(time) >= int(began)
        if commit == head_then or not is_own:
            break
        start, messages = parents, f"{messages}\n{message}"
    return start, messages


def changed_since(workspace: Workspace, path: str, began: float) -> bool:
    """Return whether a file, or the folder that it was deleted from, has changed since then."""
    file = workspace.root / path
    status = os.lstat(next(each for each in (file, *file.parents) if os.path.lexists(each)))
    return max(status.st_mtime, status.st_ctime) >= began


def edit_stamp(workspace: Workspace, guard: Guard, commit: str) -> int:
    """Return a number that changes with any edit in a guard's scope, but not by committing it."""
    changed = workspace.git("diff", "--name-only", "-z", "--no-renames", commit, "--", check=False)
    changed += workspace.git("ls-files", "-z", "--others", "--exclude-standard", check=False)
    versions = []
    for path in sorted(set(changed.split("\0")) - {""}):
        if guard.covers(path) and not path.startswith(".hardwon/"):
            exists = os.path.lexists(file := workspace.root / path)
            versions.append(f"{path}:{exists and file_version(os.lstat(file))}")
    return zlib.crc32("\0".join(versions).encode("utf-8", "replace"))
