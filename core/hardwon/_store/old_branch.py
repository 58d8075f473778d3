"""Finding the default branch's lessons for a checkout that is older than the store."""

import contextlib
import os
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from hardwon._base.errors import GitError
from hardwon._system.files import cached, path_version
from hardwon._system.workspace import Workspace

_FOLDERS = (".hardwon/memory", ".hardwon/shared")
_LOCAL_DEFAULTS = ("refs/heads/main", "refs/heads/master")
# Git replaces a ref's file to move it, which changes the folder that holds it.
_REF_STORES = ("refs/heads", "refs/remotes/origin", "packed-refs", "reftable", "objects/pack")


class Borrowed(NamedTuple):
    """What an old branch takes from the default branch.

    Attributes:
        branch: The default branch's name, such as `origin/main`.
        files: The blob and size of each file of its store. A size is None if a clone lacks it.
        areas: The areas of its config.
    """

    branch: str
    files: Mapping[str, tuple[str, int | None]]
    areas: Mapping[str, Sequence[str]]

    @property
    def notice(self) -> str:
        return f"this branch is older than the store, so it uses the lessons of {self.branch}"


def borrowed_lessons(workspace: Workspace) -> Borrowed | None:
    """Return the default branch's store if it had none where HEAD forked from it.

    The answer is cached, so that a hook seldom runs git.
    """
    if workspace.git_dir is None:
        return None
    with contextlib.suppress(OSError, GitError):
        head = workspace.git_file("HEAD").decode("utf-8", "replace").strip()
        if any(os.path.isdir(f"{workspace.root}/{folder}") for folder in _FOLDERS):
            if head.removeprefix("ref: ") in _LOCAL_DEFAULTS:
                return None
            # A branch that has a store and is not old stays so, whatever is committed later.
            if cached(workspace.cache / "own-store.json", head, lambda: not _older_than(workspace)):
                return None
        path, key = workspace.cache / "borrowed.json", f"{head} {_refs_version(workspace)}"
        found = cached(path, key, lambda: _read_default_branch(workspace))
        if found and workspace.may_fetch and any(size is None for _, size in found[1].values()):
            found = _read_default_branch(workspace)  # A hook may have cached it without fetching.
        return Borrowed(*found) if found else None
    return None


def _refs_version(workspace: Workspace) -> str:
    """Return a text that changes when HEAD or a default branch moves."""
    stores = (f"{workspace.private.parent}/{name}" for name in _REF_STORES)
    return " ".join(map(path_version, (f"{workspace.git_dir}/logs/HEAD", *stores)))


def _older_than(workspace: Workspace) -> tuple[str, str] | None:
    """Return the name and tip of the default branch, if its store is newer than HEAD's fork."""
    from hardwon._system import questions as git

    has_store = cache(lambda commit: git.has_path(workspace, commit, *_FOLDERS))
    for name, tip in git.branch_tips(workspace, [*git.REMOTE_DEFAULTS, *_LOCAL_DEFAULTS]):
        if has_store(tip):
            # A shallow clone may not reach the fork, and then HEAD itself has to tell.
            fork = git.merge_base(workspace, tip) or "HEAD"
            return None if has_store(fork) else (name, tip)
    return None


def _read_default_branch(workspace: Workspace) -> list[Any] | None:
    if not (default := _older_than(workspace)):
        return None
    from hardwon._store.from_git import config_at
    from hardwon._system.objects import tree_files, with_sizes

    name, tip = default
    files = with_sizes(workspace, tree_files(workspace, tip, _FOLDERS))
    return [name, files, dict(config_at(workspace, tip).areas)]
