"""Locating the repository, git's folders and the user's folders, and running git."""

from __future__ import annotations

import contextlib
import functools
import os
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from hardwon._base.errors import GitError, InputError, StoreError, UsageError
from hardwon._base.hashes import short_hash
from hardwon._system.files import MEGABYTE, NO_HOME
from hardwon._system.location import find_repository

if TYPE_CHECKING:
    from hardwon._system.git import Git

_STORE = ".hardwon/memory"
_MAX_DEPTH = 100
_IGNORE_CASE = rb"(?im)^\s*ignorecase\s*(?:=\s*\"?(\w*)|$)"


class Workspace:
    """The repository that contains `cwd`. Creating one runs nothing and writes nothing.

    Attributes:
        cwd: The working directory.
        root: The top of the work tree. Outside git, the nearest folder with a `.hardwon`.
        git_dir: This worktree's git folder, or None outside git.
        may_fetch: Whether a partial clone may fetch lessons that it lacks. Never true in a hook.
    """

    def __init__(self, cwd: str | os.PathLike[str] = ".") -> None:
        try:
            self.cwd = Path(cwd).resolve()
        except OSError as error:
            raise UsageError(f"{cwd}: {error.strerror}; name a folder that exists") from error
        if not self.cwd.is_dir():
            raise UsageError(f"{cwd}: no such folder; name one inside the repository")
        found = find_repository(self.cwd)
        self.git_dir = found.git_dir if found else None
        self.root = found.root if found else self._marked_folder()
        if not self.cwd.is_relative_to(self.root):  # GIT_WORK_TREE names another folder.
            self.cwd = self.root
        self.may_fetch = False
        self.fetch_failed = float("-inf")
        self._variables = found.variables if found else {}
        self._identity = _identity(self.root)

    def _marked_folder(self) -> Path:
        stores = (folder / ".hardwon" for folder in (self.cwd, *self.cwd.parents))
        return next((s.parent for s in stores if os.path.isdir(s) and s != self.home), self.cwd)

    def require_in_place(self) -> None:
        """Raise StoreError if the repository was moved or deleted since it was opened."""
        git_is_gone = self.git_dir and not os.path.exists(f"{self.git_dir}/HEAD")
        if git_is_gone or _identity(self.root) != self._identity:
            raise StoreError(
                f"{self.root}: the repository was moved or deleted while hardwon was running; "
                "restart hardwon, or the agent that runs it, in the new place"
            )

    @cached_property
    def home(self) -> Path:
        """The user's data folder, which holds the personal tier."""
        return _user_folder("user_data_path")

    @cached_property
    def config_home(self) -> Path:
        """The user's config folder."""
        return _user_folder("user_config_path")

    @cached_property
    def private(self) -> Path:
        """This user's folder for this repository, shared by all of its worktrees."""
        if self.git_dir is None:
            return self.home / "repositories" / short_hash(str(self.root), 16)
        common = os.fsdecode(self.git_file("commondir").strip())
        return (self.git_dir / common).resolve() / "hardwon"

    @cached_property
    def cache(self) -> Path:
        """A folder for this worktree's disposable files. It may not exist, or not be writable."""
        if self.git_dir and os.access(self.git_dir, os.W_OK):
            return self.git_dir / "hardwon" / ".cache"
        return self.home / "repositories" / short_hash(str(self.root), 16) / ".cache"

    @property
    def approved_copies(self) -> Path:
        """The folder with a copy of each private record that was approved in this clone."""
        return self.private / ".approved"

    @property
    def is_sparse(self) -> bool:
        """Whether git may have left some tracked files out of the working tree."""
        return bool(self.git_dir) and os.path.exists(f"{self.git_dir}/info/sparse-checkout")

    @property
    def ignores_case(self) -> bool:
        """Whether git found that this file system ignores letter case."""
        config = self.git_file("config", shared=True)
        values = re.findall(_IGNORE_CASE, config) if b"ignorecase" in config.lower() else []
        return bool(values) and values[-1].lower() not in (b"false", b"no", b"off", b"0")

    @property
    def branch(self) -> str | None:
        """The branch that is checked out, if any."""
        head = self.git_file("HEAD").decode("utf-8", "replace")
        name = head.strip().partition("ref: refs/heads/")[2]
        if name == ".invalid":  # The reftable format keeps HEAD elsewhere.
            name = self.git("branch", "--show-current", check=False).strip()
        return name or None

    @cached_property
    def user(self) -> str:
        """The user's name from git's config, or else the login name."""
        name = self.git("config", "user.name", check=False).strip()
        return name or os.environ.get("USER") or os.environ.get("USERNAME") or "unknown"

    def git_file(self, name: str, *, shared: bool = False) -> bytes:
        """Read a file in this worktree's git folder, or in the `shared` one. It may be missing."""
        with contextlib.suppress(OSError):
            if self.git_dir:
                return ((self.private.parent if shared else self.git_dir) / name).read_bytes()
        return b""

    def git(self, *arguments: str, check: bool = True) -> str:
        """Run git and return its output. On failure, raise GitError if `check`, or return ''."""
        return self.git_bytes(*arguments, check=check).decode("utf-8", "replace")

    def git_bytes(self, *arguments: str, stdin: bytes = b"", check: bool = True) -> bytes:
        """Like `git`, but return bytes. Git takes no optional locks and fetches nothing."""
        try:
            return self.runner.run(arguments, stdin)
        except GitError:
            if not check:
                return b""
            if self.git_dir:
                self.runner.require_usable()
            raise

    @cached_property
    def runner(self) -> Git:
        """The object that runs git. Most hook calls never need it."""
        from hardwon._system.git import Git

        return Git(self.root, self._variables)

    def why_ignored(self, path: str) -> str:
        """Return a warning if git ignores this file of the store, or else ""."""
        asked = ("--no-literal-pathspecs", "check-ignore", "--verbose", "-z", "--stdin")
        request = f"{path}\0".encode("utf-8", "replace")
        found = self.git_bytes(*asked, stdin=request, check=False) if self.git_dir else b""
        source, line, pattern, *_ = [*found.decode("utf-8", "replace").split("\0"), "", ""]
        if not pattern or pattern.startswith("!"):
            return ""
        return (
            f'{source}:{line}: "{pattern}" makes git ignore lessons in .hardwon/, so the team will '
            "not get them and `git clean -x` deletes them; "
            "add the lines `!/.hardwon/` and `!/.hardwon/**` to the end of .gitignore"
        )

    def is_skipped(self, path: str) -> bool:
        """Return whether git tracks this file, and a sparse checkout leaves it out."""
        return path in self._skipped_beside(path)

    def skipped_version(self, path: str) -> str:
        """Return the version of a file that `read_skipped` can provide, or else ""."""
        blob, size = self._skipped_beside(path).get(path, ("", None))
        return "" if size is None else blob

    def read_skipped(self, path: str) -> bytes | None:
        """Return a small file that a sparse checkout leaves out. None if git cannot provide it."""
        blob, size = self._skipped_beside(path).get(path, ("", None))
        if size is None or size > MEGABYTE:
            return None
        from hardwon._system.objects import read_objects

        return read_objects(self.runner.run, [blob]).get(blob)

    def _skipped_beside(self, path: str) -> dict[str, tuple[str, int | None]]:
        if not self.is_sparse:
            return {}
        from hardwon._system.objects import skipped_files

        try:
            # A file beside the lessons is looked up often, and their own listing can be long.
            in_store = path.startswith(f"{_STORE}/")
            return skipped_files(self, [_STORE if in_store else path])
        except GitError:
            return {}

    def commit(self, revision: str) -> str:
        """Resolve a user's `revision` to a commit hash, which is safe to pass to git."""
        if self.git_dir is None:
            raise GitError(f"{self.root} is not in a git repository; run `git init` first")
        asked = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
        if "\0" not in revision and (found := self.git(*asked, check=False).strip()):
            return found
        self.runner.require_usable()
        raise GitError(
            f'no revision "{revision}" in this repository; check the name, or fetch it first'
        )

    def files(self) -> list[str]:
        """Return every file in the repository that git does not ignore."""
        if self.git_dir:
            listed = self.git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
            return sorted(set(listed.split("\0")) - {""})
        found: list[str] = []
        for folder, folders, names in os.walk(self.root):
            folders[:] = [name for name in folders if name[0] != "." and name != "node_modules"]
            if folder.count(os.sep) - len(self.root.parts) > _MAX_DEPTH:
                folders.clear()
            found += [Path(folder, name).relative_to(self.root).as_posix() for name in names]
            if len(found) > 100_000:  # Outside git, the root may be a whole home folder.
                break
        return sorted(found)

    def contains(self, path: Path) -> bool:
        """Return whether `path` is inside the repository, after following symlinks."""
        return Path(os.path.realpath(self.root / path)).is_relative_to(self.root)

    def require_inside(self, path: str | os.PathLike[str]) -> Path:
        """Return the full path of a repository file. Raise InputError if a symlink leads out."""
        if not self.contains(file := self.root / path):
            raise InputError(
                f"{self.display(file)}: a symlink leads out of the repository; "
                "replace the link with what it points to"
            )
        return file

    def display(self, path: Path) -> str:
        """Format `path` for a message or a record: relative to the root, if it is inside it."""
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()

    def relative(self, path: str | os.PathLike[str]) -> str | None:
        """Return a user's path relative to the root, or None if it is outside the repository.

        The path is relative to the working directory, unless it exists only relative to the root.
        """
        given = os.fspath(path).replace("\\", "/").replace("\0", "")
        near, far = (Path(os.path.normpath(base / given)) for base in (self.cwd, self.root))
        if near != far and not given.startswith(("./", "../")) and not os.path.lexists(near):
            top = given.partition("/")[0]
            from_root = os.path.lexists(self.root / top) and not os.path.lexists(self.cwd / top)
            near = far if from_root else near
        if not near.is_relative_to(self.root):
            near = Path(os.path.realpath(near))
        if near.is_relative_to(self.root):
            return self.display(near)
        depth = len(self.root.parts)
        if str(Path(*near.parts[:depth])).lower() == str(self.root).lower() and self.ignores_case:
            return Path(*near.parts[depth:]).as_posix()
        return None

    def through_symlinks(self, paths: Iterable[str]) -> list[str]:
        """Return the real path of each of these that a symlink leads to inside the repository."""
        root, real_folder = f"{self.root}/", functools.cache(os.path.realpath)
        found = []
        for path in paths:
            folder = os.path.dirname(whole := root + path)
            with contextlib.suppress(OSError, ValueError):
                if os.path.islink(whole) or real_folder(folder) != os.path.normpath(folder):
                    real = Path(os.path.realpath(whole))
                    found += [self.display(real)] if real.is_relative_to(self.root) else []
        return found

    def locate(self, path: str, files: list[str]) -> str | None:
        """Return the one of `files` that matches a partial path or another machine's path."""
        parts = [part for part in re.split(r"[\\/]", path) if part not in ("", ".", "..")]
        if not parts:
            return None
        whole = "/" + "/".join(parts)
        named = [file for file in files if file.endswith(parts[-1])]
        if inside := [file for file in named if whole.endswith("/" + file)]:
            return max(inside, key=len)
        longer = [file for file in named if file.endswith(whole)]
        return longer[0] if len(longer) == 1 else None


def _identity(folder: Path) -> tuple[int, int] | None:
    try:
        status = os.stat(folder)
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _user_folder(kind: str) -> Path:
    try:
        if chosen := os.environ.get("HARDWON_HOME"):
            return Path(chosen).expanduser().resolve()
        import platformdirs

        folder = Path(getattr(platformdirs, kind)("hardwon", appauthor=False))
    except (RuntimeError, KeyError):
        return NO_HOME
    return folder if folder.is_absolute() else NO_HOME
