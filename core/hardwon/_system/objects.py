"""Reading files from git's objects, also in a clone that holds only some of them."""

import contextlib
import io
import os
import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from hardwon._base.errors import GitError
from hardwon._base.hashes import short_hash
from hardwon._system.files import cached, path_version
from hardwon._system.workspace import Workspace

_RETRY_SECONDS = 30
_FETCH = (
    *("-c", "fetch.negotiationAlgorithm=noop", "-c", "maintenance.auto=false", "-c", "gc.auto=0"),
    *("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no"),
    *("--filter=blob:none", "--stdin", "--end-of-options"),
)
_REGULAR_FILE = "100"  # The start of its mode. A symlink in git is never followed.

# The id of a file's content, and its size, which is None if a partial clone lacks it.
Blob = tuple[str, int | None]


class IndexEntry(NamedTuple):
    """A file in git's index. Git does not look for edits in one that is not `watched`."""

    blob: str
    watched: bool
    skipped: bool


def tree_files(workspace: Workspace, commit: str, paths: Sequence[str]) -> dict[str, str]:
    """Map each regular file of `commit`, at or below `paths`, to the id of its content."""
    listed = with_trees(workspace, "ls-tree", "-r", "-z", commit, "--", *paths)
    lines = listed.decode("utf-8", "replace").split("\0")
    rows = (line.partition("\t") for line in lines if line.startswith(_REGULAR_FILE))
    return {path: details.split()[2] for details, _, path in rows}


def index_files(workspace: Workspace, paths: Sequence[str]) -> dict[str, IndexEntry]:
    """Return the regular files in git's index, at or below `paths`."""
    # Without the setting, git stops calling a file skipped for as long as one is in its place.
    setting = ("-c", "sparse.expectFilesOutsideOfPatterns=true")
    listed = workspace.git(*setting, "ls-files", "-z", "-v", "--stage", "--", *paths).split("\0")
    rows = (line.partition("\t") for line in listed if line.startswith(_REGULAR_FILE, 2))
    return {path: IndexEntry(x.split()[2], x[0] == "H", x[0] in "Ss") for x, _, path in rows}


def with_trees(workspace: Workspace, *arguments: str) -> bytes:
    """Run a git command that lists files. A clone without old folders may have to fetch them."""
    try:
        return workspace.git_bytes(*arguments)
    except GitError:
        if not _promisor_remotes(workspace):
            raise
    if _may_fetch(workspace):
        with contextlib.suppress(GitError):
            return workspace.runner.run(arguments, online=True)
    raise GitError(
        f"{workspace.root}: this partial clone lacks the folders of that commit, and git did not "
        "fetch them; check that the remote can be reached, and run the command yourself"
    )


def blob_sizes(
    workspace: Workspace, blobs: Iterable[str], *, fetch: bool = False
) -> dict[str, int]:
    """Return the size of each blob that this clone has.

    With `fetch`, a partial clone first fetches the others, unless the caller is a hook.
    """
    wanted = set(blobs)
    sizes = _sizes(workspace, wanted)
    if fetch and (missing := wanted - sizes.keys()) and _may_fetch(workspace):
        for remote in _promisor_remotes(workspace):
            with contextlib.suppress(GitError):
                workspace.runner.run([*_FETCH, remote], _lines(missing), online=True)
                return sizes | _sizes(workspace, missing)
        workspace.fetch_failed = time.monotonic()
    return sizes


def with_sizes(workspace: Workspace, blobs: Mapping[str, str]) -> dict[str, Blob]:
    """Add the size to each path's blob, after fetching those that may be fetched."""
    sizes = blob_sizes(workspace, blobs.values(), fetch=True)
    return {path: (blob, sizes.get(blob)) for path, blob in blobs.items()}


def skipped_files(workspace: Workspace, paths: Sequence[str]) -> dict[str, Blob]:
    """Return the files, at or below `paths`, that a sparse checkout leaves out.

    The answer is cached until git's index or objects change, so that a hook seldom runs git.
    """

    def list_files() -> dict[str, Blob]:
        tracked = index_files(workspace, paths)
        return with_sizes(workspace, {path: x.blob for path, x in tracked.items() if x.skipped})

    def is_whole(kept: dict[str, Blob]) -> bool:  # A hook may have listed them without fetching.
        return not workspace.may_fetch or all(size is not None for _, size in kept.values())

    cache = workspace.cache / f"skipped-{short_hash(list(paths), 8)}.json"
    watched = (f"{workspace.git_dir}/index", f"{workspace.private.parent}/objects/pack")
    return dict(cached(cache, " ".join(map(path_version, watched)), list_files, is_whole))


def read_objects(
    run: Callable[[Sequence[str], bytes], bytes], names: Sequence[str]
) -> dict[str, bytes]:
    """Return the content of each name that is a blob. `run` runs git, and may raise GitError."""
    output = io.BytesIO(run(["cat-file", "--batch"], _lines(names)) if names else b"")
    blobs = {}
    for name in names:
        header = output.readline().split()
        if len(header) == 3 and header[2].isdigit():
            content = output.read(int(header[2]) + 1)[:-1]
            if header[1] == b"blob":
                blobs[name] = content
    return blobs


def read_blobs(
    workspace: Workspace, commit: str, paths: Sequence[str], *, fetch: bool = False
) -> dict[str, bytes]:
    """Return the content of each path at `commit`, or in git's index if `commit` is empty.

    Skip paths that were not files, and those that a partial clone lacks. With `fetch`, it fetches
    them first, unless the caller is a hook.
    """
    names = {path: f"{commit}:{path}" for path in paths if "\n" not in path}
    if not names:
        return {}
    with contextlib.suppress(GitError):
        found = read_objects(workspace.runner.run, list(names.values()))
        # Newer versions of git report a blob that is not fetched as missing, where older ones fail.
        if len(found) == len(names) or not fetch:
            return {path: found[name] for path, name in names.items() if name in found}
    with contextlib.suppress(GitError):
        names = _blob_ids(workspace, commit, names.keys(), fetch)
        present = list(blob_sizes(workspace, names.values(), fetch=fetch))
        found = read_objects(workspace.runner.run, present)
        return {path: found[name] for path, name in names.items() if name in found}
    return {}


def _blob_ids(
    workspace: Workspace, commit: str, paths: Collection[str], fetch: bool
) -> dict[str, str]:
    tops = sorted({path.partition("/")[0] for path in paths})
    if commit:
        if not fetch:
            workspace.runner.run(["ls-tree", "-r", "-d", commit, "--", *tops])  # Are they here?
        ids = tree_files(workspace, commit, tops)
    else:
        ids = {path: entry.blob for path, entry in index_files(workspace, tops).items()}
    return {path: ids[path] for path in paths if path in ids}


def _sizes(workspace: Workspace, blobs: Collection[str]) -> dict[str, int]:
    if not blobs:
        return {}
    try:
        listed = workspace.runner.run(["cat-file", "--batch-check"], _lines(blobs))
    except GitError:  # It gives up at the first blob that it may not fetch, so ask of the others.
        listing = ("rev-list", "--objects", "--missing=allow-any", "--ignore-missing", "--stdin")
        present = workspace.git_bytes(*listing, stdin=_lines(blobs)).decode().split()
        listed = workspace.git_bytes("cat-file", "--batch-check", stdin=_lines(present))
    rows = listed.decode().splitlines()
    return {row[0]: int(row[2]) for row in map(str.split, rows) if len(row) == 3}


def _may_fetch(workspace: Workspace) -> bool:
    forbidden = os.environ.get("GIT_NO_LAZY_FETCH", "").lower() not in ("", "0", "false")
    failed_just_now = time.monotonic() - workspace.fetch_failed < _RETRY_SECONDS
    return workspace.may_fetch and not forbidden and not failed_just_now


def _promisor_remotes(workspace: Workspace) -> list[str]:
    """Return the remotes from which git itself would fetch what this clone lacks."""
    keys = r"^(remote\..*\.promisor|extensions\.partialclone)$"
    listed = workspace.git("config", "--get-regexp", keys, check=False).splitlines()
    return [
        value if key.startswith("extensions.") else key[len("remote.") : -len(".promisor")]
        for key, _, value in (line.partition(" ") for line in listed)
        if value != "false"
    ]


def _lines(names: Iterable[str]) -> bytes:
    return "".join(f"{name}\n" for name in names).encode("utf-8", "surrogateescape")
