"""Named questions to git. A file's name comes back as `os` spells it, so that it can be opened.

Outside git, the answer is empty. So it is where git fails, unless `check` is true.
"""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from hardwon._system.workspace import Workspace

REMOTE_DEFAULTS = tuple(f"refs/remotes/origin/{name}" for name in ("HEAD", "main", "master"))


class LogEntry(NamedTuple):
    """A commit, with its author's time and address, and those of its committer."""

    hash: str
    parents: list[str]
    time: int
    email: str
    committed: int
    committer: str
    subject: str
    message: str


def head(workspace: Workspace) -> str:
    """Return the commit that is checked out, or "" before the first commit."""
    return resolve(workspace, "HEAD")


def resolve(workspace: Workspace, revision: str) -> str:
    """Return the hash of a revision's commit, or "" if there is none."""
    options = ("--verify", "--quiet", "--end-of-options")
    return _ask(workspace, "rev-parse", *options, f"{revision}^{{commit}}")


def merge_base(workspace: Workspace, commit: str, *merged: str) -> str:
    """Return the newest commit that `commit` shares with HEAD or those `merged` into it, or ""."""
    return _ask(workspace, "merge-base", commit, "HEAD", *merged)


def branch_tips(workspace: Workspace, refs: Sequence[str]) -> list[tuple[str, str]]:
    """Return the short name and the tip of each of these refs that exists, in their order."""
    listed = _ask(workspace, "for-each-ref", "--format=%(refname) %(objectname) %(symref)", *refs)
    found = {
        ref: ((target[0] if target else ref).split("/", 2)[-1], tip)
        for ref, tip, *target in map(str.split, listed.splitlines())
    }
    return [found[ref] for ref in refs if ref in found]


def branches(workspace: Workspace) -> list[tuple[str, str, bool]]:
    """Return each branch's own name, its tip, and whether it is a remote's default branch."""
    fields = "--format=%(objectname) %(refname) %(symref)"
    listed = _ask(workspace, "for-each-ref", fields, "refs/heads", "refs/remotes")
    return [
        (re.sub("^refs/(heads|remotes/[^/]+)/", "", refs[-1]), tip, len(refs) > 1)
        for tip, *refs in map(str.split, listed.splitlines())
    ]


def empty_tree(workspace: Workspace) -> str:
    return workspace.git("hash-object", "-t", "tree", "--stdin").strip()


def default_branch(workspace: Workspace) -> str:
    """Return the commit at the tip of the remote's default branch, or "" if there is none."""
    return next((tip for _, tip in branch_tips(workspace, REMOTE_DEFAULTS)), "")


def shallow_boundary(workspace: Workspace) -> list[str]:
    """Return the oldest commits of a shallow clone, whose parents it lacks."""
    return workspace.git_file("shallow", shared=True).decode("ascii", "replace").split()


def is_shallow(workspace: Workspace) -> bool:
    return bool(shallow_boundary(workspace))


def has_path(workspace: Workspace, commit: str, *paths: str) -> bool:
    """Return whether a commit has any of these files or folders."""
    return bool(_ask(workspace, "ls-tree", commit, "--", *paths))


def log(
    workspace: Workspace, *selection: str, under: Sequence[str] = (), check: bool = False
) -> list[LogEntry]:
    """Return the commits that a selection such as `"-5", "main..HEAD"` names, newest first."""
    options = ("-z", "--no-show-signature", "--format=%H%n%P%n%at%n%ae%n%ct%n%ce%n%s%n%B")
    listed = _ask(workspace, "log", *options, *selection, "--", *under, check=check)
    rows = (row.split("\n", 7) for row in listed.split("\0")[:-1])
    return [
        LogEntry(hash, parents.split(), int(time or 0), email, int(committed or 0), *texts)
        for hash, parents, time, email, committed, *texts in rows
    ]


def changed_files(
    workspace: Workspace, *since: str, under: Sequence[str] = (), check: bool = True
) -> list[str]:
    """Return the tracked files that differ from a commit, with both names of a renamed one."""
    return _names(workspace, ["diff", "-z", "--name-only", "--no-renames", *since], under, check)


def list_files(
    workspace: Workspace, *kinds: str, under: Sequence[str] = (), check: bool = True
) -> list[str]:
    """Return the files of these kinds: `cached`, `modified`, `deleted`, `others` or `ignored`."""
    options = [f"--{kind}" for kind in (*kinds, "exclude-standard")]
    return _names(workspace, ["ls-files", "-z", *options], under, check)


def untracked(workspace: Workspace, under: Sequence[str] = (), *, check: bool = True) -> list[str]:
    """Return the files that git neither tracks nor ignores."""
    return list_files(workspace, "others", under=under, check=check)


def _names(
    workspace: Workspace, command: list[str], under: Sequence[str], check: bool
) -> list[str]:
    listed = workspace.git_bytes(*command, "--", *under, check=check) if workspace.git_dir else b""
    return os.fsdecode(listed).split("\0")[:-1]


def _ask(workspace: Workspace, *arguments: str, check: bool = False) -> str:
    return workspace.git(*arguments, check=check).strip() if workspace.git_dir else ""
