"""Telling what an agent's session has changed from what was there before it."""

import contextlib
import os

from hardwon import git
from hardwon.kernel import Side, pending_change
from hardwon.plugin import Change, Workspace

_MAX_COMMITS = 100
_MAX_SEARCHED = 5000


def session_change(workspace: Workspace, began: float, head_then: str) -> tuple[Change, str]:
    """Return what the session has changed, committed or not, and its commits' messages."""
    if (head := git.head(workspace)) == head_then:
        return pending_change(workspace, head or None), ""
    own, start = _own_commits(workspace, began, head_then), head
    while start in own:
        start = next(iter(own[start].parents), "")
    below = (parent for commit in own.values() for parent in commit.parents)
    sides = [Side(parent) for parent in below if parent not in own and parent != start]
    sides += _originals(workspace, own, began)
    if head_then and own and git.merge_base(workspace, head_then) != head_then:
        sides.append(Side(head_then, git.merge_base(workspace, head_then) or f"{head_then}^"))
    messages = "\n".join(commit.message for commit in own.values())
    return pending_change(workspace, start or None, sides=sides), messages


def _own_commits(workspace: Workspace, began: float, head_then: str) -> dict[str, git.LogEntry]:
    """Return what this user has committed since then. What a pull or a checkout brings is not."""
    ident = workspace.git("var", "GIT_COMMITTER_IDENT", check=False)
    earlier = ["--ignore-missing", f"^{head_then}"] if head_then else []
    own, wanted = {}, set[str]()
    for n, commit in enumerate(
        git.log(workspace, f"-{_MAX_SEARCHED}", "--topo-order", "HEAD", *earlier)
    ):
        is_own = f"<{commit.committer}>" in ident and _is_since(workspace, commit, began)
        if is_own and (not n or commit.hash in wanted) and len(own) < _MAX_COMMITS:
            own[commit.hash] = commit
            wanted.update(commit.parents)
    return own


def _is_since(workspace: Workspace, commit: git.LogEntry, began: float) -> bool:
    if commit.committed == int(began):  # Git counts whole seconds, and its file is more exact.
        with contextlib.suppress(OSError):
            objects = workspace.private.parent / "objects"
            return (objects / commit.hash[:2] / commit.hash[2:]).stat().st_mtime >= began
    return commit.committed >= int(began)


def _originals(workspace: Workspace, own: dict[str, git.LogEntry], began: float) -> list[Side]:
    """Return the earlier commits of which the session's are amended, picked or rebased copies."""
    copies = [c for c in own.values() if c.time <= began or c.email != c.committer]
    known = git.log(workspace, f"-{_MAX_SEARCHED}", "--all", "--reflog") if copies else []
    parents = {parent for commit in own.values() for parent in commit.parents}
    found = []
    for copy in copies:  # A copy keeps its author and the author's time.
        same = [
            each
            for each in known
            if (each.email, each.time) == (copy.email, copy.time)
            and each.hash not in {*own, *parents}
            and not (each.committer == copy.committer and _is_since(workspace, each, began))
        ]
        found += ([each for each in same if each.subject == copy.subject] or same)[:1]
    return [Side(each.hash, f"{each.hash}^") for each in found]


def changed_since(workspace: Workspace, path: str, began: float) -> bool:
    """Return whether a file, or the folder that it was deleted from, has changed since then."""
    file = workspace.root / path
    status = os.lstat(next(each for each in (file, *file.parents) if os.path.lexists(each)))
    return max(status.st_mtime, status.st_ctime) >= began
