"""What the repository holds now, and what git says that it once held."""

import contextlib
import os
import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from hardwon import GitError, InputError, git
from hardwon.kernel import ancestors, cached, short_hash
from hardwon.plugin import Workspace, decode

UNCOMMITTED = ""
MAIN_LINE = ("--first-parent", "-m")

_MAX_MOVES = 20
# What is kept of a log ends this far down the main line, where other branches share it too.
_KEPT_FROM, _KEPT_TO = 100, 1000


class Removal(NamedTuple):
    """The commit that took something away, and its name now, if it has one."""

    commit: str
    now: str | None = None


class Past:
    """Answers whether a path exists, or once did. Paths are from the root, with no final slash.

    Attributes:
        files: The files that exist, including those outside a sparse checkout.
    """

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._line = self.git("rev-list", "--first-parent", f"-{_KEPT_TO}", "HEAD", "--").split()
        self.has_commits = bool(self._line)
        deleted = set(git.list_files(workspace, "deleted", check=False))
        self.files = set(workspace.files()) - deleted
        self._present = {each for file in self.files for each in ancestors(file)}
        self._renames_in = cache(self._read_renames)

    def git(self, *arguments: str) -> str:
        return self.workspace.git(*arguments, check=False) if self.workspace.git_dir else ""

    def log(self, *options: str, paths: Sequence[str] = ()) -> Iterator[tuple[str, str]]:
        """Yield each commit and path that `git log` lists. The older history is read only once."""
        # The format marks each commit with a slash, with which no path starts.
        command = ("log", "--no-show-signature", "--no-renames", "--name-only", "-z", *options)

        def read(span: str) -> str:
            return self.workspace.git(*command, "--format=/%H", span, "--", *paths)

        file = self.workspace.private / f".cache/past-{short_hash([*options, *paths], 16)}.json"
        line, text, commit = self._line, "", ""
        with contextlib.suppress(GitError):
            base, older = cached(
                file,
                " ".join(git.shallow_boundary(self.workspace)),
                lambda: (shared := ["HEAD", *line][: _KEPT_FROM + 1][-1], read(shared)),
                usable=lambda kept: kept[0] in line,
            )
            text = f"{read(f'{base}..HEAD')}\0{older}"
        for field in text.split("\0"):
            if (field := field.strip("\n")).startswith("/"):
                commit = field[1:]
            elif field:
                yield commit, field

    def exists(self, path: str) -> bool:
        """Return whether a path exists. A folder that holds only ignored files does not count."""
        return path in self._present or os.path.isfile(self.workspace.root / path)

    def is_ignored(self, path: str) -> bool:
        """Return whether git ignores a path, as it does one that is generated or kept locally."""
        asked = ("--no-literal-pathspecs", "check-ignore", "--no-index", "--")
        return bool(self.git(*asked, f"./{path}", f"./{path}/"))

    def ending_with(self, path: str) -> tuple[list[str], list[str]]:
        """Return the present paths, and the removed ones, whose last parts are `path`."""
        named = self._by_name.get(posixpath.basename(path), [])
        found = [each for each in named if f"/{each}".endswith(f"/{path}")]
        return [p for p in found if p in self._present], [p for p in found if p in self.removed]

    def text_before(self, commit: str, path: str) -> str:
        """Return a file's text just before a commit, or "" if it was not there."""
        found = git.read_blobs(self.workspace, f"{commit}^" if commit else "HEAD", [path])
        with contextlib.suppress(InputError):
            return decode(found.get(path, b""), path)
        return ""

    def trace(self, path: str) -> Removal:
        """Return how a removed path went, following it through any number of moves."""
        now: str | None = path
        for _ in range(_MAX_MOVES):
            if now is None or now not in self.removed:
                break
            now = self._moved_to(now)
        return Removal(self.removed[path], now if now in self._present else None)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in sorted([*self._present, *self.removed]):
            found[posixpath.basename(path)].append(path)
        return found

    @cached_property
    def removed(self) -> dict[str, str]:
        """Each file and folder that is gone, with the commit that last removed it."""
        deleted, removed = "--diff-filter=D", dict[str, str]()
        pending = self.git("diff", "--no-renames", deleted, "--name-only", "-z", "HEAD", "--")
        for commit, file in (
            *((UNCOMMITTED, file) for file in pending.split("\0")[:-1]),
            # Ordinary commits say best what happened. The main line adds what only a merge removed.
            *self.log(deleted, "--no-merges"),
            *self.log(deleted, "--merges", *MAIN_LINE),
        ):
            for path in set(ancestors(file)) - self._present:
                removed.setdefault(path, commit)
        return removed

    def _moved_to(self, path: str) -> str | None:
        """Return where the commit that removed a file put it or, for a folder, most of it."""
        renames = self._renames_in(self.removed[path])
        if path in renames:
            return renames[path] or None
        inside = {k[len(path) :]: new for k, new in renames.items() if k.startswith(f"{path}/")}
        votes = Counter(new[: -len(rest)] for rest, new in inside.items() if new.endswith(rest))
        return next((folder for folder, n in votes.most_common(1) if 2 * n >= len(inside)), None)

    def _read_renames(self, commit: str) -> dict[str, str]:
        """Map each file that a commit removed to its new name, or to "" if it was deleted."""
        span = (f"{commit}^", commit) if commit else ("HEAD",)
        options = ("--name-status", "-z", "--find-renames", "-l5000", "--diff-filter=RD")
        fields = iter(self.git("diff", *options, *span, "--").split("\0")[:-1])
        return {next(fields): next(fields) if status[0] == "R" else "" for status in fields}
