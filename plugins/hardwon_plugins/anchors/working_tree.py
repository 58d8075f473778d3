"""Reading the working tree and its git history, on demand and within a deadline."""

import hashlib
import os
import stat
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import TypeVar

from hardwon import InputError, ProviderError, git
from hardwon.kernel import MEGABYTE, call_safely
from hardwon.plugin import Workspace, file_version, is_secret_file, read_bytes
from hardwon_plugins.anchors.findings import OutOfTimeError
from hardwon_plugins.anchors.removals import RemovalLog, read_committed, read_pending
from hardwon_plugins.anchors.source import MAX_PARSED, MAX_TEXT, Source

T = TypeVar("T")

_FILES_OF_COMMIT = ("diff-tree", "-r", "--name-only", "--no-commit-id", "-z")
_MAX_VERSIONS = 20
_MAX_FORMER_NAMES = 3
_SOURCE_CACHE_SIZE = 4 * MEGABYTE
_SEARCH_CACHE_SIZE = 64 * MEGABYTE
# A cautious guess at how many bytes are parsed and hashed in a second.
_BYTES_PER_SECOND = MEGABYTE // 4


class WorkingTree:
    """The repository's files. Listings are cached, and a file is read again when it changes."""

    def __init__(
        self,
        workspace: Workspace,
        deadline: float | None,
        removals: Callable[[Sequence[str]], RemovalLog],
    ) -> None:
        self.workspace = workspace
        self.removals = removals
        self._deadline = deadline
        self._sources: dict[tuple[str, str], Source | None] = {}
        self._git_output: dict[tuple[str, ...], str] = {}
        self._search_cache: dict[str, bytes] = {}
        self._search_cache_free = _SEARCH_CACHE_SIZE

    def require_time(self, size: int = 0) -> None:
        """Raise OutOfTimeError unless there is enough time left to process `size` bytes."""
        if self._deadline and time.monotonic() + size / _BYTES_PER_SECOND > self._deadline:
            raise OutOfTimeError

    def why_unreadable(self, path: str) -> str:
        """Explain why a path must not be read, or return "" if it may be."""
        root = self.workspace.root
        try:
            real = Path(os.path.realpath(root / path.replace("\0", "")))
        except UnicodeEncodeError:
            return f"{path} cannot be opened in this locale; set PYTHONUTF8=1"
        if path.startswith("~") or not real.is_relative_to(root):
            return f"{path} is outside the repository, so it is not read"
        if is_secret_file(path) or is_secret_file(real.relative_to(root)):
            return f"{path} may hold secrets, so it is not read"
        return ""

    def source(self, path: str) -> Source | None:
        """Return a file as it is now, or None if it is missing. Raise InputError if unreadable."""
        try:
            status = os.stat(os.path.join(self.workspace.root, path))
            return self._cached((path, file_version(status)), partial(self._read, path, status))
        except (FileNotFoundError, NotADirectoryError, ValueError):
            self._require_readable(path)
            return None
        except OSError as error:
            raise InputError(f"{path} cannot be read ({error.strerror})") from error

    def source_at(self, commit: str, path: str) -> Source | None:
        """Return a file as it was at a commit, or in git's index if `commit` is empty."""

        def read() -> Source | None:
            blobs = self._with_deadline(lambda: git.read_blobs(self.workspace, commit, [path]))
            return Source.from_bytes(path, blobs[path]) if blobs else None

        return None if self.why_unreadable(path) else self._cached((path, commit), read)

    def versions(self, path: str) -> Iterator[tuple[str, Source]]:
        """Yield a file's recent commits and its contents at each, also under its earlier names."""
        if self.workspace.git_dir is None:
            return
        names = [path, *self.removals([path]).former_names([path])[:_MAX_FORMER_NAMES]]
        commits = ((commit, name) for name in names for commit in self._commits(name))
        for commit, name in chain(commits, [("", path)]):
            if source := self.source_at(commit, name):
                self.require_time(len(source.text))
                yield commit, source

    @cached_property
    def files(self) -> list[str]:
        """List the files that git does not ignore, including those outside a sparse checkout."""
        missing = set(self._git_once("ls-files", "-z", "--deleted").split("\0"))
        listed = self._with_deadline(self.workspace.files)
        return [path for path in listed if path not in missing]

    def is_outside_checkout(self, path: str) -> bool:
        """Return whether a missing path is ignored, not checked out, or in a submodule."""
        inside = f"{path.rstrip('/')}/"
        if any(file == path or inside.startswith(f"{file}/") for file in self.files):
            return True
        command = ("--no-literal-pathspecs", "check-ignore", "--no-index", "--")
        return bool(path and self._git_once(*command, f"./{path}", f"./{inside}"))

    def changed_with(self, path: str) -> list[str]:
        """Return the uncommitted files, and those changed by the last commits of `path`."""
        names = self._git_once("ls-files", "-z", "--others", "--exclude-standard")
        names += self._git_once("diff", "--name-only", "--no-renames", "-z", "HEAD", "--")
        for commit in self._commits(path)[:5]:
            names += self._git_once(*_FILES_OF_COMMIT, commit)
        return list(filter(None, dict.fromkeys(names.split("\0"))))

    def files_containing(self, words: Sequence[str], paths: Iterable[str]) -> Iterator[str]:
        """Yield the paths whose files contain all of these words."""
        wanted = [word.encode("utf-8", "replace") for word in words]
        for path in paths:
            if (data := self._search_cache.get(path)) is None:
                self.require_time()
                try:
                    file = self.workspace.root / path
                    data = b"" if self.why_unreadable(path) else read_bytes(file, limit=MAX_PARSED)
                except InputError:
                    data = b""
                if (free := self._search_cache_free - len(data)) > 0:
                    self._search_cache[path], self._search_cache_free = data, free
            if all(word in data for word in wanted):
                yield path

    def renamed_to(self, path: str) -> str | None:
        """Return the name that a missing file has now, if git shows that it was renamed."""
        return self.removals([path]).current_name(path, str(self.workspace.root))

    def read_removals(self, known: RemovalLog) -> RemovalLog:
        removals = read_committed(self._git, known, shallow=git.is_shallow(self.workspace))
        return removals._replace(pending=read_pending(self._git, removals.head, self._is_readable))

    def _require_readable(self, path: str) -> None:
        if reason := self.why_unreadable(path):
            raise InputError(reason)

    def _is_readable(self, path: str) -> bool:
        return not self.why_unreadable(path) and os.path.isfile(self.workspace.root / path)

    def _commits(self, path: str) -> list[str]:
        return self._git_once("rev-list", f"-{_MAX_VERSIONS}", "HEAD", "--", path).split()

    def _read(self, path: str, status: os.stat_result) -> Source:
        self._require_readable(path)
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"{path} is not a file, so only its presence is checked")
        file = self.workspace.root / path
        self.require_time(status.st_size // 500)
        if status.st_size <= MAX_TEXT:
            return Source.from_bytes(path, read_bytes(file, name=path, limit=MAX_TEXT))
        with file.open("rb") as stream:
            return Source.too_large(path, hashlib.file_digest(stream, "sha256").hexdigest())

    def _cached(self, key: tuple[str, str], read: Callable[[], Source | None]) -> Source | None:
        """Return a cached source, or read it. Syntax trees are large, so old ones are evicted."""
        if key in self._sources:
            source = self._sources.pop(key)
        else:
            source = read()
            size = sum(len(each.text) for each in self._sources.values() if each)
            while size > _SOURCE_CACHE_SIZE or len(self._sources) > 512:
                oldest = self._sources.pop(next(iter(self._sources)))
                size -= len(oldest.text) if oldest else 0
        self._sources[key] = source
        return source

    def _git_once(self, *arguments: str) -> str:
        """Run git, or return its output from an earlier run with these arguments."""
        if arguments not in self._git_output:
            self._git_output[arguments] = self._git(*arguments) if self.workspace.git_dir else ""
        return self._git_output[arguments]

    def _git(self, *arguments: str, stdin: str = "") -> str:
        data = stdin.encode("utf-8", "replace")
        run = partial(self.workspace.git_bytes, *arguments, stdin=data, check=False)
        return self._with_deadline(run).decode("utf-8", "replace")

    def _with_deadline(self, call: Callable[[], T]) -> T:
        if self._deadline is None:
            return call()
        self.require_time()
        try:
            return call_safely("git", call, timeout=self._deadline - time.monotonic())
        except ProviderError:
            raise OutOfTimeError from None
