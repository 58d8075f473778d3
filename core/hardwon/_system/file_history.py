"""The committed versions of hardwon's own files, for when the present one is damaged."""

import os
from collections.abc import Iterator
from functools import cached_property

from hardwon._system import questions as git
from hardwon._system.objects import blob_sizes, read_blobs, read_objects
from hardwon._system.workspace import Workspace

_FOLDER = ".hardwon/"
_MAX_VERSIONS = 30


class FileHistory:
    """The files in `.hardwon`, up to a revision. Git's log is read once, and only if needed."""

    def __init__(self, workspace: Workspace, revision: str) -> None:
        self._workspace, self._revision = workspace, revision

    def versions(self, *paths: str) -> Iterator[tuple[str, bytes]]:
        """Yield a file's commits and contents, newest first. `paths` are its possible names."""
        workspace, own = self._workspace, [path for path in paths if path.startswith(_FOLDER)]
        if own and self._commit:
            for data in read_blobs(workspace, self._commit, own, fetch=True).values():
                yield self._commit, data
            for commit, blob, _ in [each for each in self._log if each[2] in own][:_MAX_VERSIONS]:
                present = list(blob_sizes(workspace, [blob], fetch=True))
                for data in read_objects(workspace.runner.run, present).values():
                    yield commit, data

    @cached_property
    def _commit(self) -> str:
        return git.resolve(self._workspace, self._revision)

    @cached_property
    def _log(self) -> list[tuple[str, str, str]]:
        """The commit, blob and path of each version of each regular file."""
        options = ("--raw", "-z", "--no-abbrev", "--no-renames", "--diff-merges=first-parent")
        plain = ("--root", "--topo-order", "--no-show-signature", "--no-follow", "--format=%H")
        arguments = ("log", *options, *plain, self._commit, "--", _FOLDER)
        fields = iter(os.fsdecode(self._workspace.git_bytes(*arguments, check=False)).split("\0"))
        found, commit = [], ""
        for words in filter(None, map(str.split, fields)):
            if not words[0].startswith(":"):
                commit = words[0]
            elif (path := next(fields)) and words[1].startswith("100"):
                found.append((commit, words[3], path))
        return found
