"""Telling the files that a long-lived branch has from those that are still new."""

import contextlib
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cached_property

from hardwon import HardwonError, git
from hardwon.kernel import config_at, load_config
from hardwon.plugin import Change, FileChange, Workspace, decode

_DEFAULTS = ("main", "master", "trunk")
_OTHERS = ("develop", "release/*")


class LongLived:
    """The long-lived branches, local and remote. Git is asked only when needed."""

    def __init__(self, workspace: Workspace, change: Change) -> None:
        self._workspace, self._change = workspace, change

    def is_changed_by(self, file: FileChange) -> bool:
        """Return whether a file is old, and is not just put back as it was. In doubt, it is."""
        workspace, tips = self._workspace, self._tips
        with contextlib.suppress(HardwonError):
            if not (tips and self._fork):
                return True
            if file.after and file.path == file.old_path and not file.problem:
                for data in git.read_blobs(workspace, self._fork, [file.path]).values():
                    return decode(data, file.path) != file.after
            commits = dict.fromkeys([self._fork, *tips])
            return any(workspace.git("ls-tree", each, "--", file.old_path) for each in commits)
        return True

    @cached_property
    def _fork(self) -> str:
        """The newest commit below the change that a long-lived branch has."""
        start = self._change.start or "HEAD"
        return self._workspace.git("merge-base", start, *self._tips, check=False).strip()

    @cached_property
    def _tips(self) -> list[str]:
        workspace, change = self._workspace, self._change
        branches = git.branches(workspace)

        def tips(patterns: Sequence[str]) -> list[str]:
            return [tip for name, tip, _ in branches if any(fnmatchcase(name, p) for p in patterns)]

        remote = [name for name, _, is_default in branches if is_default]
        defaults = tips([*remote, *_DEFAULTS])
        # The default branch's own list holds too, so that a branch cannot shorten it.
        named = [name for tip in set(defaults) for name in config_at(workspace, tip).branches]
        with contextlib.suppress(HardwonError):
            named += load_config(workspace).branches
        if not (defaults or tips(named)):
            return []
        found = tips([*remote, *_DEFAULTS, *_OTHERS, *named])
        if change.base and change.start:  # CI may have fetched its base without the name.
            holders = ("--count=1", "--contains", change.start, "refs/heads", "refs/remotes/origin")
            found += [] if workspace.git("for-each-ref", *holders, check=False) else [change.start]
        return list(dict.fromkeys(found))
