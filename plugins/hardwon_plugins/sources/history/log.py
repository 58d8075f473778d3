"""Read commits with git's plumbing commands, whose output no user setting can change."""

import contextlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from hardwon import GitError, StoreError
from hardwon.plugin import Workspace, write_atomic

MAX_COMMITS = 100_000

_SHALLOW = "shallow"
_FIRST_BATCH = 4
_MAX_BATCH = 2048
_MAX_BLAMED_FILES = 20
_MAX_BLAMED_HUNKS = 200
_MAX_BLAMED_COMMITS = 3
_FORMAT = "--format=%H%x00%ct%x00%B"
_DIFF_TREE = ("diff-tree", "--stdin", "--always", "-z", "-r", "--root", "--name-status", _FORMAT)
_REV_LIST = ("rev-list", "--stdin", "--no-walk", "--no-commit-header", f"{_FORMAT}%x00")


class Commit(NamedTuple):
    hash: str
    time: int
    message: str
    files: list[str]
    renames: dict[str, str]  # From the new path to the old one.


class GitLog:
    """Lists, reads and blames the commits reachable from HEAD."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._state = ""
        self._hashes: list[str] = []
        self._versions: dict[str, str] = {}
        self._prefetched: dict[str, Commit] = {}
        self._batch, self._next = _FIRST_BATCH, 0

    def versions(self) -> dict[str, str]:
        """Return each hash, newest first, with a version that marks a shallow clone's boundary."""
        arguments = ("rev-parse", "--git-path", "shallow", "--verify", "--quiet", "HEAD")
        found = self._workspace.git(*arguments, check=False).splitlines()
        if len(found) != 2:
            self._workspace.git("rev-parse", "--git-dir")  # Raises if git itself fails.
            return {}  # There is no commit yet.
        boundary: list[str] = []
        with contextlib.suppress(OSError):
            boundary = (self._workspace.root / found[0]).read_text("ascii", "replace").split()
        if (state := " ".join([found[1], *boundary])) != self._state:
            self._hashes = self._list_hashes(found[1], state)
            self._versions = dict.fromkeys(self._hashes, "")
            self._versions |= {each: _SHALLOW for each in boundary if each in self._versions}
            self._state, self._prefetched = state, {}
        return self._versions

    def _list_hashes(self, head: str, state: str) -> list[str]:
        """Return the commits' hashes. Listing them is slow, so they are cached until HEAD moves."""
        path = self._workspace.cache / "commits.txt"
        with contextlib.suppress(OSError, ValueError):
            first, *hashes, last = path.read_text("ascii").split("\n")
            if first == last == state and all(map(str.isalnum, hashes)):
                return hashes
        order = ("--no-merges", "--date-order", f"--max-count={MAX_COMMITS}")
        hashes = self._workspace.git("rev-list", *order, head, "--").split()
        with contextlib.suppress(StoreError):
            write_atomic(path, "\n".join([state, *hashes, state]), durable=False)
        return hashes

    def commit(self, hash: str) -> Commit:
        """Return one commit. While commits are requested in order, prefetch growing batches."""
        if hash not in self._prefetched:
            in_order = self._hashes[self._next : self._next + 1] == [hash]
            self._batch = min(self._batch * 4, _MAX_BATCH) if in_order else _FIRST_BATCH
            start = self._next if in_order else self._hashes.index(hash)
            self._next = start + self._batch
            self._prefetched = {c.hash: c for c in self._read(self._hashes[start : self._next])}
        commit = self._prefetched.pop(hash)
        # At the boundary of a shallow clone, a commit seems to have added every file.
        return commit._replace(files=[]) if self._versions[hash] == _SHALLOW else commit

    def _read(self, hashes: Sequence[str]) -> Iterator[Commit]:
        stdin = "".join(f"{each}\n" for each in hashes).encode()
        git = partial(self._workspace.git_bytes, stdin=stdin)
        # A partial clone may lack the contents needed to detect renames, or even the file names.
        for renames in ("-M", "-M100%"):
            with contextlib.suppress(GitError):
                return _parse_commits(git(*_DIFF_TREE, "--encoding=UTF-8", renames))
        return _parse_commits(git(*_REV_LIST, "--encoding=UTF-8"))

    def since(self, base: str) -> list[str]:
        return self._workspace.git("rev-list", f"{base}..HEAD", "--").split()

    def blame(self, base: str) -> Iterator[tuple[str, str]]:
        for path, ranges in list(self._changed_ranges(base).items())[:_MAX_BLAMED_FILES]:
            options = ("--incremental", "-w", "--no-textconv", *ranges[:_MAX_BLAMED_HUNKS])
            found = self._workspace.git("blame", *options, base, "--", path, check=False)
            lines = Counter[str]()
            for hash, number in re.findall(r"(?m)^([0-9a-f]{40,64}) \d+ \d+ (\d+)$", found):
                if self._versions.get(hash) != _SHALLOW:
                    lines[hash] += int(number)
            yield from ((path, hash) for hash, _ in lines.most_common(_MAX_BLAMED_COMMITS))

    def _changed_ranges(self, base: str) -> dict[str, list[str]]:
        """Return, for each changed file of `base`, blame's `-L` options for its changed lines."""
        diff = ("diff-index", "--patch", "--unified=0", "-M", "--no-prefix", base, "--")
        changed: dict[str, list[str]] = {}
        for part in self._workspace.git(*diff, check=False).split("\ndiff --git "):
            old = re.search(r"(?m)^--- (.*)$", part)
            if old and old[1] != "/dev/null" and not old[1].startswith(".hardwon/"):
                hunks = re.findall(r"(?m)^@@ -(\d+)(?:,(\d+))? ", part)
                ranges = [f"-L{int(start) or 1},+{int(size or 1) or 1}" for start, size in hunks]
                changed[old[1].removesuffix("\t")] = ranges
        return changed


def _parse_commits(output: bytes) -> Iterator[Commit]:
    """Parse NUL-separated fields: a hash, a time and a message, then each status and path."""
    fields = iter(output.decode("utf-8", "replace").split("\0"))
    field = next(fields, "").strip()
    while field:
        time = next(fields)
        commit = Commit(field, int(time) if time.isdigit() else 0, next(fields), [], {})
        while (field := next(fields, "").strip()).isupper() and len(field) <= 4:
            commit.files.append(next(fields))
            if field[0] == "R":
                old, new = commit.files.pop(), next(fields)
                commit.files.append(new)
                commit.renames[new] = old
        yield commit
