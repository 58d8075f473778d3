"""The work tree and its past, read on demand and within a deadline."""

from __future__ import annotations

import hashlib
import os
import stat
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import TypeVar

from hardwon._anchors.findings import OutOfTimeError
from hardwon._anchors.removals import History, read_committed, read_pending
from hardwon._anchors.source import MAX_PARSED, MAX_TEXT, Source
from hardwon._base.errors import InputError, ProviderError
from hardwon._plugins.runner import call_safely
from hardwon._system.diff import read_blobs
from hardwon._system.files import MEGABYTE, file_version, read_bytes
from hardwon._system.secret_files import is_secret_file
from hardwon._system.workspace import Workspace

T = TypeVar("T")

_VERSIONS = 20
_FORMER_NAMES = 3
_KEPT_TEXT = 4 * MEGABYTE
_SEARCHED_TEXT = 64 * MEGABYTE
# A cautious guess at how many bytes are parsed and hashed in a second.
_PACE = MEGABYTE // 4


class WorkingTree:
    """Listings are made once. Files are read again when they change."""

    def __init__(
        self,
        workspace: Workspace,
        deadline: float | None,
        history: Callable[[Sequence[str]], History],
    ) -> None:
        self.workspace = workspace
        self.history = history
        self._deadline = deadline
        self._sources: dict[tuple[str, str], Source | None] = {}
        self._answers: dict[tuple[str, ...], str] = {}
        self._bytes: dict[str, bytes] = {}
        self._room = _SEARCHED_TEXT

    def afford(self, size: int = 0) -> None:
        """Give up unless there is time to work through `size` bytes."""
        if self._deadline and time.monotonic() + size / _PACE > self._deadline:
            raise OutOfTimeError

    def refusal(self, path: str) -> str:
        """Why a path is never read, if it is not."""
        root = self.workspace.root
        try:
            real = Path(os.path.realpath(root / path.replace("\0", "")))
        except UnicodeEncodeError:
            return f"{path} cannot be opened in this locale; set PYTHONUTF8=1"
        if path.startswith("~") or not real.is_relative_to(root):
            return f"{path} lies outside the repository, so it is not read"
        if is_secret_file(path) or is_secret_file(real.relative_to(root)):
            return f"{path} may hold secrets, so it is not read"
        return ""

    def source(self, path: str) -> Source | None:
        """A file as it is now, or None if there is none. An InputError says why it is unread."""
        try:
            status = os.stat(os.path.join(self.workspace.root, path))
            return self._kept((path, file_version(status)), partial(self._read, path, status))
        except (FileNotFoundError, NotADirectoryError, ValueError):
            self._refuse(path)
            return None
        except OSError as error:
            raise InputError(f"{path} cannot be read ({error.strerror})") from error

    def source_at(self, commit: str, path: str) -> Source | None:
        """A file as it was. The empty string stands for git's index."""

        def read() -> Source | None:
            blobs = self._in_time(lambda: read_blobs(self.workspace, commit, [path]))
            return Source.of(path, blobs[path]) if blobs else None

        return None if self.refusal(path) else self._kept((path, commit), read)

    def versions(self, path: str) -> Iterator[tuple[str, Source]]:
        """A file's recent versions, under its former names too, each with its commit."""
        if self.workspace.git_dir is None:
            return
        names = [path, *self.history([path]).leading_to([path])[:_FORMER_NAMES]]
        commits = ((commit, name) for name in names for commit in self._commits(name))
        for commit, name in chain(commits, [("", path)]):
            if source := self.source_at(commit, name):
                self.afford(len(source.text))
                yield commit, source

    @cached_property
    def files(self) -> list[str]:
        """The files that git does not ignore, those that a sparse checkout leaves out included."""
        missing = set(self._ask("ls-files", "-z", "--deleted").split("\0"))
        listed = self._in_time(self.workspace.files)
        return [path for path in listed if path not in missing]

    def out_of_sight(self, path: str) -> bool:
        """Whether a missing path may well exist: ignored, not checked out, or in a submodule."""
        inside = f"{path.rstrip('/')}/"
        if any(file == path or inside.startswith(f"{file}/") for file in self.files):
            return True
        asked = ("--no-literal-pathspecs", "check-ignore", "--no-index", "--")
        return bool(path and self._ask(*asked, f"./{path}", f"./{inside}"))

    def changed_with(self, path: str) -> list[str]:
        """The files that are uncommitted, or that the last commits of `path` also touched."""
        names = self._ask("ls-files", "-z", "--others", "--exclude-standard")
        names += self._ask("diff", "--name-only", "--no-renames", "-z", "HEAD", "--")
        for commit in self._commits(path)[:5]:
            names += self._ask("diff-tree", "-r", "--name-only", "--no-commit-id", "-z", commit)
        return list(filter(None, dict.fromkeys(names.split("\0"))))

    def mentioning(self, words: Sequence[str], paths: Iterable[str]) -> Iterator[str]:
        """Those of `paths` that hold all of these words."""
        wanted = [word.encode("utf-8", "replace") for word in words]
        for path in paths:
            if (data := self._bytes.get(path)) is None:
                self.afford()
                try:
                    file = self.workspace.root / path
                    data = b"" if self.refusal(path) else read_bytes(file, limit=MAX_PARSED)
                except InputError:
                    data = b""
                if (room := self._room - len(data)) > 0:
                    self._bytes[path], self._room = data, room
            if all(word in data for word in wanted):
                yield path

    def read_history(self, known: History) -> History:
        history = read_committed(self._git, known)
        return history._replace(pending=read_pending(self._git, history.head, self._is_readable))

    def _refuse(self, path: str) -> None:
        if refusal := self.refusal(path):
            raise InputError(refusal)

    def _is_readable(self, path: str) -> bool:
        return not self.refusal(path) and os.path.isfile(self.workspace.root / path)

    def _commits(self, path: str) -> list[str]:
        return self._ask("rev-list", f"-{_VERSIONS}", "HEAD", "--", path).split()

    def _read(self, path: str, status: os.stat_result) -> Source:
        self._refuse(path)
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"{path} is not a file, so only its presence is checked")
        file = self.workspace.root / path
        self.afford(status.st_size // 500)
        if status.st_size <= MAX_TEXT:
            return Source.of(path, read_bytes(file, name=path, limit=MAX_TEXT))
        with file.open("rb") as stream:
            return Source.huge(path, hashlib.file_digest(stream, "sha256").hexdigest())

    def _kept(self, key: tuple[str, str], read: Callable[[], Source | None]) -> Source | None:
        """Syntax trees are large, so only the most recently used are kept."""
        if key in self._sources:
            source = self._sources.pop(key)
        else:
            source = read()
            size = sum(len(each.text) for each in self._sources.values() if each)
            while size > _KEPT_TEXT or len(self._sources) > 512:
                oldest = self._sources.pop(next(iter(self._sources)))
                size -= len(oldest.text) if oldest else 0
        self._sources[key] = source
        return source

    def _ask(self, *arguments: str) -> str:
        if arguments not in self._answers:
            self._answers[arguments] = self._git(*arguments) if self.workspace.git_dir else ""
        return self._answers[arguments]

    def _git(self, *arguments: str, stdin: str = "") -> str:
        data = stdin.encode("utf-8", "replace")
        run = partial(self.workspace.git_bytes, *arguments, stdin=data, check=False)
        return self._in_time(run).decode("utf-8", "replace")

    def _in_time(self, call: Callable[[], T]) -> T:
        if self._deadline is None:
            return call()
        self.afford()
        try:
            return call_safely("git", call, timeout=self._deadline - time.monotonic())
        except ProviderError:
            raise OutOfTimeError from None
