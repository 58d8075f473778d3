"""Reading commits from git. Plumbing commands do it, so that no user's settings change the form."""

from __future__ import annotations

import contextlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hardwon import GitError, StoreError
from hardwon.plugin import Workspace, write_atomic

MAX_COMMITS = 100_000

_CUT_OFF = "shallow"
_FIRST_BATCH, _LARGEST_BATCH = 4, 2048
_BLAMED_FILES, _BLAMED_HUNKS, _BLAMED_COMMITS = 20, 200, 3
_SHOW = ("diff-tree", "--stdin", "--always", "-z", "--encoding=UTF-8", "--format=%H%x00%ct%x00%B")
_NAMES = ("-r", "--root", "--name-status")


class Commit(NamedTuple):
    """`renames` gives the old name of each of its `files` that had another."""

    hash: str
    time: int
    message: str
    files: list[str]
    renames: dict[str, str]


class Log:
    """The commits that HEAD holds."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._state = ""
        self._hashes: list[str] = []
        self._versions: dict[str, str] = {}
        self._ahead: dict[str, Commit] = {}
        self._batch, self._next = _FIRST_BATCH, 0

    def versions(self) -> dict[str, str]:
        """Each hash, the newest first. Only the edge of a shallow clone can ever read otherwise."""
        asked = ("rev-parse", "--git-path", "shallow", "--verify", "--quiet", "HEAD")
        found = self._workspace.git(*asked, check=False).splitlines()
        if len(found) != 2:
            self._workspace.git("rev-parse", "--git-dir")  # Either git fails, or no commit exists.
            return {}
        edge: list[str] = []
        with contextlib.suppress(OSError):
            edge = (self._workspace.root / found[0]).read_text("ascii", "replace").split()
        if (state := " ".join([found[1], *edge])) != self._state:
            hashes = self._listed(found[1], state)
            versions = dict.fromkeys(hashes, "")
            versions |= {each: _CUT_OFF for each in edge if each in versions}
            self._state, self._hashes, self._versions, self._ahead = state, hashes, versions, {}
        return self._versions

    def _listed(self, head: str, state: str) -> list[str]:
        """Git walks every commit to list them, so the list is kept until HEAD moves."""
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
        """One commit. While they are asked for in order, ever more are read ahead."""
        if hash not in self._ahead:
            in_order = self._hashes[self._next : self._next + 1] == [hash]
            self._batch = min(self._batch * 4, _LARGEST_BATCH) if in_order else _FIRST_BATCH
            start = self._next if in_order else self._hashes.index(hash)
            self._next = start + self._batch
            self._ahead = {each.hash: each for each in self._read(self._hashes[start : self._next])}
        commit = self._ahead.pop(hash)
        # At the edge of a shallow clone, a commit seems to have added every file.
        return commit._replace(files=[]) if self._versions[hash] == _CUT_OFF else commit

    def _read(self, hashes: Sequence[str]) -> Iterator[Commit]:
        asked = "".join(f"{each}\n" for each in hashes).encode()
        # A partial clone may lack the contents that show a rename, or even the names.
        for detail in ((*_NAMES, "-M"), (*_NAMES, "-M100%")):
            with contextlib.suppress(GitError):
                return _commits(self._workspace.git_bytes(*_SHOW, *detail, stdin=asked))
        listing = ("rev-list", "--stdin", "--no-walk", "--no-commit-header", *_SHOW[-2:-1])
        return _commits(self._workspace.git_bytes(*listing, f"{_SHOW[-1]}%x00", stdin=asked))

    def since(self, base: str) -> list[str]:
        return self._workspace.git("rev-list", f"{base}..HEAD", "--").split()

    def blame(self, base: str) -> Iterator[tuple[str, str]]:
        for path, ranges in list(self._touched(base).items())[:_BLAMED_FILES]:
            asked = ("blame", "--incremental", "-w", "--no-textconv", *ranges[:_BLAMED_HUNKS])
            found = self._workspace.git(*asked, base, "--", path, check=False)
            lines = Counter[str]()
            for hash, number in re.findall(r"(?m)^([0-9a-f]{40,64}) \d+ \d+ (\d+)$", found):
                if self._versions.get(hash) != _CUT_OFF:
                    lines[hash] += int(number)
            yield from ((path, hash) for hash, _ in lines.most_common(_BLAMED_COMMITS))

    def _touched(self, base: str) -> dict[str, list[str]]:
        """For each file of `base`, blame's options for the lines that changed or were added to."""
        diff = ("diff-index", "--patch", "--unified=0", "-M", "--no-prefix", base, "--")
        touched: dict[str, list[str]] = {}
        for part in self._workspace.git(*diff, check=False).split("\ndiff --git "):
            old = re.search(r"(?m)^--- (.*)$", part)
            if old and old[1] != "/dev/null" and not old[1].startswith(".hardwon/"):
                hunks = re.findall(r"(?m)^@@ -(\d+)(?:,(\d+))? ", part)
                ranges = [
                    f"-L{int(start) or 1},+{int(length or 1) or 1}" for start, length in hunks
                ]
                touched[old[1].removesuffix("\t")] = ranges
        return touched


def _commits(output: bytes) -> Iterator[Commit]:
    """Fields end in NUL: a hash, a time and a message, then a status letter before each path."""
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
