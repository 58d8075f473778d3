"""Telling what an agent's session has changed from what was there before it."""

import contextlib
import os
from collections.abc import Iterator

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
    if head_then and own and (fork := git.merge_base(workspace, head_then)) != head_then:
        sides.append(Side(head_then, fork or f"{head_then}^"))  # It was amended or rebased.
    sides += _originals(workspace, own, began, head_then)
    messages = "\n".join(commit.message for commit in own.values())
    return pending_change(workspace, start or None, sides=sides), messages


def _own_commits(workspace: Workspace, began: float, head_then: str) -> dict[str, git.LogEntry]:
    """Return what this user has committed since then. What a pull or a checkout brings is not."""
    ident = workspace.git("var", "GIT_COMMITTER_IDENT", check=False)
    earlier = ["--ignore-missing", f"^{head_then}"] if head_then else []
    own, wanted = dict[str, git.LogEntry](), set[str]()
    recent = git.log(workspace, f"-{_MAX_SEARCHED}", "--topo-order", "HEAD", *earlier)
    for n, commit in enumerate(recent):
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


def _originals(
    workspace: Workspace, own: dict[str, git.LogEntry], began: float, head_then: str
) -> Iterator[Side]:
    """Yield the work of which the session's commits are copies, if `head_then` did not have it."""
    ident = workspace.git("var", "GIT_AUTHOR_IDENT", check=False)
    foreign = [commit for commit in own.values() if f"<{commit.email}>" not in ident]
    if not (copies := [each for each in own.values() if each.time <= began or each in foreign]):
        return
    known = git.log(workspace, f"-{_MAX_SEARCHED}", "--all", "--reflog", "^HEAD")
    then = {each.hash for each in git.log(workspace, head_then, "^HEAD")} if head_then else ()
    for copy in copies:  # A copy keeps its author and the author's time.
        same = [
            each
            for each in known
            if (each.email, each.time) == (copy.email, copy.time)
            and not (each.committer == copy.committer and _is_since(workspace, each, began))
        ]
        applied = [copy] if copy in foreign else []  # Such as by `git am`.
        same = [each for each in same if each.subject == copy.subject] or same or applied
        yield from (Side(each.hash, f"{each.hash}^") for each in same[:1] if each.hash not in then)


def changed_since(workspace: Workspace, path: str, began: float) -> bool:
    """Return whether a file, or the folder that it was deleted from, has changed since then."""
    file = workspace.root / path
    status = os.lstat(next(each for each in (file, *file.parents) if os.path.lexists(each)))
    return max(status.st_mtime, status.st_ctime) >= began
