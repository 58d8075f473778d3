"""Locating the repository, git's folders and the user's folders, and running git."""

import os
import re
from functools import cached_property
from pathlib import Path

from hardwon._base.errors import GitError, InputError, UsageError
from hardwon._base.hashes import short_hash


class Workspace:
    """The repository that contains `cwd`. Creating one runs nothing and writes nothing.

    Attributes:
        cwd: The working directory.
        root: The top of the work tree. Outside git, the nearest folder with a `.hardwon`.
        git_dir: This worktree's git folder, or None outside git.
    """

    def __init__(self, cwd: str | os.PathLike[str] = ".") -> None:
        try:
            self.cwd = Path(cwd).resolve()
        except OSError as error:
            raise UsageError(f"{cwd}: {error.strerror}; name a folder that exists") from error
        if not self.cwd.is_dir():
            raise UsageError(f"{cwd}: no such folder; name one inside the repository")
        folders = (self.cwd, *self.cwd.parents)
        top = next((folder for folder in folders if _git_dir(folder)), None)
        self.git_dir = _git_dir(top) if top else None
        marked = (f for f in folders if (f / ".hardwon").is_dir() and f / ".hardwon" != self.home)
        self.root = top or next(marked, self.cwd)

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
        try:
            common = os.fsdecode((self.git_dir / "commondir").read_bytes().strip())
        except OSError:
            common = "."
        return (self.git_dir / common).resolve() / "hardwon"

    @cached_property
    def cache(self) -> Path:
        """A folder for this worktree's disposable files. It may not exist, or not be writable."""
        if self.git_dir and os.access(self.git_dir, os.W_OK):
            return self.git_dir / "hardwon" / ".cache"
        return self.home / "repositories" / short_hash(str(self.root), 16) / ".cache"

    @property
    def branch(self) -> str | None:
        """The branch that is checked out, if any."""
        try:
            head = (self.git_dir / "HEAD").read_bytes() if self.git_dir else b""
        except OSError:
            return None
        name = head.decode("utf-8", "replace").strip().partition("ref: refs/heads/")[2]
        if name == ".invalid":  # The reftable format keeps HEAD elsewhere.
            name = self.git("branch", "--show-current", check=False).strip()
        return name or None

    @cached_property
    def user(self) -> str:
        """The user's name from git's config, or else the login name."""
        name = self.git("config", "user.name", check=False).strip()
        return name or os.environ.get("USER") or os.environ.get("USERNAME") or "unknown"

    def git(self, *arguments: str, check: bool = True) -> str:
        """Run git and return its output. On failure, raise GitError if `check`, or return ''."""
        return self.git_bytes(*arguments, check=check).decode("utf-8", "replace")

    def git_bytes(self, *arguments: str, stdin: bytes = b"", check: bool = True) -> bytes:
        """Like `git`, but return bytes. Git takes no optional locks and fetches nothing."""
        import subprocess

        command = ["git", "-c", "core.quotePath=false", "-c", "core.fsmonitor=false", *arguments]
        quiet = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_LITERAL_PATHSPECS": "1"}
        env = os.environ | quiet
        if arguments[0] == "-C":  # In a git hook these are set, and not for a submodule.
            for name in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"):
                env.pop(name, None)
        try:
            done = subprocess.run(command, cwd=self.root, input=stdin, capture_output=True, env=env)
        except OSError as error:
            problem = f"cannot run git ({error.strerror}); install it, and put it on the PATH"
        else:
            if done.returncode == 0:
                return done.stdout
            problem = f"git {arguments[0]} failed: {done.stderr.decode('utf-8', 'replace').strip()}"
        if check:
            raise GitError(problem)
        return b""

    def commit(self, revision: str) -> str:
        """Resolve a user's `revision` to a commit hash, which is safe to pass to git."""
        if self.git_dir is None:
            raise GitError(f"{self.root} is not in a git repository; run `git init` first")
        asked = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
        if "\0" not in revision and (found := self.git(*asked, check=False).strip()):
            return found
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
        return self.display(near) if near.is_relative_to(self.root) else None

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


def _git_dir(folder: Path) -> Path | None:
    marker = folder / ".git"
    try:
        if marker.is_file():
            target = os.fsdecode(marker.read_bytes()).partition("gitdir:")[2].strip()
            marker = (folder / target).resolve()
        return marker if (marker / "HEAD").exists() else None
    except OSError:
        return None


def _user_folder(kind: str) -> Path:
    if chosen := os.environ.get("HARDWON_HOME"):
        return Path(chosen).expanduser().resolve()
    import platformdirs

    return Path(getattr(platformdirs, kind)("hardwon", appauthor=False))
