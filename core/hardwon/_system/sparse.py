"""Listing and reading the files that a sparse checkout leaves out."""

from collections.abc import Sequence
from typing import Any

from hardwon._base.hashes import short_hash
from hardwon._system.files import cached, path_version
from hardwon._system.objects import blob_sizes, index_files
from hardwon._system.workspace import Workspace

# The id of a file's content, and its size, which is None if a partial clone lacks it.
Blob = tuple[str, int | None]


def skipped_files(workspace: Workspace, paths: Sequence[str]) -> dict[str, Blob]:
    """Return the files, at or below `paths`, that git tracks and has not checked out.

    The answer is cached until git's index or objects change, so that a hook seldom runs git.
    """
    if not workspace.is_sparse:
        return {}

    def list_files() -> dict[str, Any]:
        ids = {path: x.blob for path, x in index_files(workspace, paths).items() if x.skipped}
        sizes = blob_sizes(workspace, ids.values(), fetch=True)
        return {path: (blob, sizes.get(blob)) for path, blob in ids.items()}

    cache = workspace.cache / f"skipped-{short_hash(list(paths), 8)}.json"
    watched = (f"{workspace.git_dir}/index", f"{workspace.private.parent}/objects/pack")
    found = cached(cache, " ".join(map(path_version, watched)), list_files)
    if workspace.may_fetch and any(size is None for _, size in found.values()):
        found = list_files()
    return {path: (blob, size) for path, (blob, size) in found.items()}
