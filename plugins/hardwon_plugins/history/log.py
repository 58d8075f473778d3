"""Read commits with git's plumbing commands, whose output no user setting can change."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from hardwon import GitError, git
from hardwon.plugin import Workspace

MAX_COMMITS = 250_000
MAX_FILES = 100  # A commit that touches more says nothing about any one file.

_MAX_PATHS = 200
_UNKNOWN = "unknown"  # Stands for the blobs of a commit whose trees are missing.
_FORMAT = "--format=%H%x00%P%x00%ct%x00%B"
_DIFF_TREE = ("diff-tree", "--stdin", "--always", "-r", "--root")
_REV_LIST = ("rev-list", "--stdin", "--no-walk=unsorted")
_RENAMES = ("-M", f"-l{MAX_FILES}")
_PATCH = ("--patch", "--no-prefix", *_RENAMES)
_SETTINGS = ("-c", "core.bigFileThreshold=1m")  # A larger file counts as binary.


class Commit(NamedTuple):
    hash: str
    parents: list[str]
    time: int
    message: str
    files: list[str]
    renames: dict[str, str]  # From the new path to the old one.
    blobs: set[str]


class GitLog:
    """Lists and reads commits. It never fetches what a partial clone lacks."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def tip(self) -> tuple[str, str]:
        """Return HEAD's hash, and the oldest commits of a shallow clone."""
        if not (head := git.head(self._workspace)):
            self._git("rev-parse", "--git-dir")  # Raises if git itself fails.
        return head, " ".join(git.shallow_boundary(self._workspace))

    def log(self, tip: str, without: str = "", limit: int | None = None) -> list[str]:
        # To sort commits strictly, git walks the whole history before it prints any.
        order = [f"--max-count={limit}"] if limit else ["--date-order", f"-{MAX_COMMITS}"]
        revisions = [tip, f"^{without}"] if without else [tip]
        return self._git("rev-list", "--no-merges", *order, *revisions, "--").decode().split()

    def own(self) -> list[str]:
        """Return the commits of the current branch that no long-lived branch has yet."""
        from hardwon.kernel import long_lived_tips

        tips = long_lived_tips(self._workspace) if self._workspace.branch else []
        return self._workspace.git("rev-list", "HEAD", "--not", *tips, "--").split() if tips else []

    def touching(self, hashes: Sequence[str], paths: Sequence[str]) -> list[str]:
        command = ("diff-tree", "--stdin", "-r", "--root", "-s", "--format=%H", "--")
        with contextlib.suppress(GitError):
            return self._git(*command, *paths[:_MAX_PATHS], stdin=hashes).decode().split()
        return []

    def pending(self, base: str, paths: Sequence[str]) -> bytes:
        only = paths if len(paths) <= _MAX_PATHS else ()
        with contextlib.suppress(GitError):
            return self._git("diff-index", *_PATCH, "--unified=3", base, "--", *only)
        return b""

    def commits(self, hashes: Sequence[str]) -> list[Commit]:
        boundary = git.shallow_boundary(self._workspace)
        # At the boundary of a shallow clone, a commit seems to have added every file.
        return [c._replace(files=[]) if c.hash in boundary else c for c in self._read(hashes)]

    def patches(self, commits: Sequence[Commit], context: int) -> dict[str, bytes | None]:
        """Return each patch, by hash. It is None if the clone lacks a file that it needs."""
        wanted = [commit for commit in commits if 0 < len(commit.files) <= MAX_FILES]
        patches: dict[str, bytes | None] = {
            c.hash: None if _UNKNOWN in c.blobs else b"" for c in commits
        }
        try:
            return patches | self._patches(wanted, context)
        except GitError:
            patches |= dict.fromkeys(commit.hash for commit in wanted)
        with contextlib.suppress(GitError):
            revisions = [each for commit in wanted for each in (commit.hash, *commit.parents)]
            listed = self._git(*_REV_LIST, "--objects", "--missing=print", stdin=revisions)
            missing = {line[1:].decode() for line in listed.split(b"\n") if line.startswith(b"?")}
            patches |= self._patches([c for c in wanted if not c.blobs & missing], context)
        return patches

    def _patches(self, commits: Sequence[Commit], context: int) -> dict[str, bytes]:
        if not commits:
            return {}
        options = (*_PATCH, f"--unified={context}", "--format=%x00%H", "--encoding=UTF-8")
        output = self._git(*_DIFF_TREE, *options, stdin=(commit.hash for commit in commits))
        parts = (part.partition(b"\n") for part in (b"\n" + output).split(b"\n\0")[1:])
        return {hash.decode(): patch for hash, _, patch in parts}

    def _read(self, hashes: Sequence[str]) -> Iterable[Commit]:
        # A partial clone may lack the contents needed to detect renames, or even the file names.
        for renames in (_RENAMES, ["-M100%"]):
            with contextlib.suppress(GitError):
                options = ("-z", "--raw", "--no-abbrev", _FORMAT, "--encoding=UTF-8", *renames)
                return _parse_commits(self._git(*_DIFF_TREE, *options, stdin=hashes))
        options = ("--no-commit-header", f"{_FORMAT}%x00", "--encoding=UTF-8")
        commits = _parse_commits(self._git(*_REV_LIST, *options, stdin=hashes))
        return (commit._replace(blobs={_UNKNOWN}) for commit in commits)

    def _git(self, *arguments: str, stdin: Iterable[str] = ()) -> bytes:
        if self._workspace.git_dir is None:
            raise GitError(f"{self._workspace.root} is not in a git repository, so has no history")
        lines = "".join(f"{line}\n" for line in stdin).encode()
        return self._workspace.git_bytes(*_SETTINGS, *arguments, stdin=lines)


def _parse_commits(output: bytes) -> Iterator[Commit]:
    """Parse NUL-separated fields: a hash, parents, a time and a message, then each changed file."""
    fields = iter(output.decode("utf-8", "replace").split("\0"))
    field = next(fields, "").strip()
    while field:
        parents, time = next(fields).split(), next(fields)
        seconds = int(time) if time.isdigit() else 0
        commit = Commit(field, parents, seconds, next(fields), [], {}, set())
        while (field := next(fields, "").strip()).startswith(":"):
            _, _, old_blob, new_blob, status = field.split()
            commit.blobs.update((old_blob, new_blob))
            commit.files.append(next(fields))
            if status[0] == "R":
                old, new = commit.files.pop(), next(fields)
                commit.files.append(new)
                commit.renames[new] = old
        yield commit
