"""Telling what an agent's session has changed from what was there before it."""

import os

from hardwon import git
from hardwon.kernel import pending_change
from hardwon.plugin import Change, Workspace

_MAX_COMMITS = 100


def session_change(workspace: Workspace, began: float, head_then: str) -> tuple[Change, str]:
    """Return what the session has changed, committed or not, and its commits' messages."""
    start, messages = _session_start(workspace, began, head_then)
    return pending_change(workspace, start or None), messages


def _session_start(workspace: Workspace, began: float, head_then: str) -> tuple[str, str]:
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
