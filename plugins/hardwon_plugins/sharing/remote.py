"""Reading a source through git, into a scratch repository. Nothing is checked out or run."""

import contextlib
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from hardwon import GitError, InputError, git
from hardwon.kernel import OWN_FILES
from hardwon.plugin import Warn, one_line, redact, shorten

_MEMORY = ".hardwon/memory"
_MAX_LESSON = 1024 * 1024
_SECONDS = 300
_MAX_REASON = 400
_SCHEMES = ("https", "ssh", "file")
_SETTINGS = {
    "GIT_ALLOW_PROTOCOL": ":".join(_SCHEMES),  # This also holds for redirects and `insteadOf`.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_TERMINAL_PROMPT": "0",
}
# Set in a git hook, where they name the repository that is being committed to.
_LOCATION = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
_COMMIT = r"[0-9a-fA-F]{7,64}"
_VERSION_TAG = r"(\D*)(\d{1,12}(?:[._-]\d{1,12})*)"


def public_address(repo: str) -> str:
    """Return a source's address without the password or token that it may hold."""
    return re.sub(r"(?i)^(ssh://[^/:@]*):[^/]*(?=@)|^(https?://)[^/]*@", r"\1\2", repo)


def resolve_address(repo: str, root: Path) -> str:
    """Return what git is to be given. Raise InputError for anything but https, ssh or a path."""
    scheme = re.match(r"([\w+.-]*)(?:://|::)", repo)
    if repo.startswith("-") or "@-" in repo or "://-" in repo or not repo.isprintable():
        raise InputError("git would read this `repo` as an option; give a URL or a path")
    if scheme and scheme[0] not in (f"{each}://" for each in _SCHEMES):
        raise InputError(f'the transport "{scheme[0]}" is not allowed; use https, ssh or a path')
    if scheme or re.match(r"[^/\\]{2,}:", repo):  # The second is ssh, as in git@host:team/lessons.
        return repo
    return os.path.normpath(root / os.path.expanduser(repo))


@contextlib.contextmanager
def open_remote(repo: str, root: Path) -> Iterator["Remote"]:
    """Yield a Remote for a source's `repo`. A relative path starts from `root`."""
    address = resolve_address(repo, root)
    with tempfile.TemporaryDirectory(prefix="hardwon-", ignore_cleanup_errors=True) as folder:
        yield Remote(address, folder)


class Remote:
    """One source. A revision is a branch, a tag, a commit, or "" for the default branch."""

    def __init__(self, address: str, folder: str) -> None:
        self._address, self._folder = address, folder

    @cached_property
    def _refs(self) -> dict[str, str]:
        listed = self._git("ls-remote", "--", self._address, "HEAD", "refs/heads/*", "refs/tags/*")
        rows = (line.split("\t", 1) for line in listed.decode("utf-8", "replace").splitlines())
        # The commit of an annotated tag is listed after the tag itself, and so takes its place.
        refs = {name.removesuffix("^{}"): commit for commit, name in rows}
        init = ["init", "--quiet", "--bare", "--template="]
        if any(len(commit) == 64 for commit in refs.values()):
            init.append("--object-format=sha256")
        self._git(*init)
        return refs

    def _ref(self, rev: str) -> str:
        names = (rev or "HEAD", f"refs/tags/{rev}", f"refs/heads/{rev}")
        return next((name for name in names if name in self._refs), "")

    @property
    def has_default_branch(self) -> bool:
        return "HEAD" in self._refs

    def is_pinned(self, rev: str) -> bool:
        """Return whether `rev` is a tag or a commit, which an update does not follow."""
        return bool(rev) and not self._ref(rev).startswith(("refs/heads/", "HEAD"))

    def latest(self, rev: str) -> str:
        """Return the highest tag of the same pattern for a tag, or the newest commit."""
        if not self.is_pinned(rev):
            return rev
        if not self._ref(rev):
            newest = self.fetch("")
            return rev if newest.startswith(rev.lower()) else newest
        tags = (
            ref.removeprefix("refs/tags/") for ref in self._refs if ref.startswith("refs/tags/")
        )
        own = re.fullmatch(_VERSION_TAG + "(.*)", rev.removeprefix("refs/tags/"))
        if not own:
            return rev  # A tag such as `stable` has no successor.
        # A pre-release, such as v4-rc1, does not match, and neither does another series of tags.
        found = (match for tag in tags if (match := re.fullmatch(_VERSION_TAG, tag)))
        same_series = [match for match in found if match[1] == own[1]]
        current = [] if own[3] else [own]
        best = max([*current, *same_series, own], key=lambda m: [*map(int, re.split(r"\D", m[2]))])
        return rev if best is own else best[0]

    def fetch(self, rev: str) -> str:
        """Fetch a revision, and return its commit."""
        ref, fetch = self._ref(rev), ("fetch", "--quiet", "--no-tags", "--recurse-submodules=no")
        if ref or re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", rev):
            self._git(*fetch, "--depth=1", "--", self._address, ref or rev)
            return self._git("rev-parse", "--verify", "FETCH_HEAD^{commit}").decode().strip()
        if not rev:
            raise GitError("the source has no default branch; commit there, or set `rev`")
        if re.fullmatch(_COMMIT, rev):  # Only the whole history can say what a short hash means.
            self._git(*fetch, "--depth=2147483647", "--", self._address, "+refs/*:refs/source/*")
            with contextlib.suppress(GitError):
                return self._git("rev-parse", "--verify", f"{rev}^{{commit}}").decode().strip()
        elif re.fullmatch(r"\w[\w./-]*", rev):
            self._git(*fetch, "--depth=1", "--", self._address, rev)  # Git gives its own reason.
            return self._git("rev-parse", "--verify", "FETCH_HEAD^{commit}").decode().strip()
        raise GitError(f'the source has no branch, tag or commit "{rev}"; fix `rev`')

    def memory_files(self, commit: str, warn: Warn) -> dict[str, bytes]:
        """Return the content of the source's config and lessons. No symlink is followed."""
        listed = self._git("ls-tree", "-r", "-l", "-z", commit, "--", ".hardwon")
        blobs, unread = {}, {}
        for row in filter(None, listed.decode("utf-8", "replace").split("\0")):
            details, _, path = row.partition("\t")
            mode, _, blob, size = details.split()
            if not mode.startswith("100") and _MEMORY.startswith(path):
                raise InputError(
                    f"its {path} is a symlink or a submodule; name the real repository"
                )
            if not (path.startswith(f"{_MEMORY}/") or path in OWN_FILES) or "/." in path:
                continue
            if not mode.startswith("100"):
                warn(f"{path} is a symlink or a submodule, and is left out")
            elif int(size) > _MAX_LESSON:
                warn(f"{path} is larger than the limit of 1 MB, and is left out")
                unread[path] = b""  # What was copied from it stays.
            else:
                blobs[path] = blob
        found = git.read_objects(lambda a, stdin: self._git(*a, stdin=stdin), [*blobs.values()])
        return unread | {path: found[blob] for path, blob in blobs.items()}

    def _git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        inherited = {name: value for name, value in os.environ.items() if name not in _LOCATION}
        try:
            done = subprocess.run(
                ["git", "-c", "gc.auto=0", "-c", "maintenance.auto=false", *arguments],
                cwd=self._folder,
                env=inherited | _SETTINGS | {"GIT_DIR": self._folder},
                input=stdin,
                capture_output=True,
                timeout=_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise GitError(f"git got no answer in {_SECONDS} seconds; try again later") from None
        except OSError as error:
            problem = f"cannot run git ({error.strerror}); install it, and put it on the PATH"
            raise GitError(problem) from error
        if done.returncode:
            reason = done.stderr.decode("utf-8", "replace").strip().partition("\n\n")[0]
            reason = reason.replace(self._address, public_address(self._address))
            reason = shorten(redact(one_line(reason), addresses=False)[0], _MAX_REASON).rstrip(".")
            raise GitError(f'git says "{reason}"; check `repo`, `rev` and your access')
        return done.stdout
