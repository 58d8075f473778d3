"""Running git, and explaining why it failed."""

import os
import re
import shlex
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from hardwon._base.errors import GitError
from hardwon._base.text import one_line, shorten
from hardwon._system.location import NO_VARIABLES

OLDEST_VERSION = (2, 30)

_FETCH_SECONDS = 60
_MAX_REASON = 400
# All but the first two bound git's memory. It streams a file above the threshold.
_SETTINGS = (
    *("core.quotePath=false", "core.fsmonitor=false", "core.packedGitWindowSize=8m"),
    *("core.bigFileThreshold=8m", "core.packedGitLimit=48m", "core.deltaBaseCacheLimit=32m"),
)
_QUIET = {"GIT_OPTIONAL_LOCKS": "0", "GIT_LITERAL_PATHSPECS": "1", "GIT_TERMINAL_PROMPT": "0"}
# Older versions of git do not know the first variable. The second leaves them no way to connect.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}


class Git:
    """Runs git in `root`. `location` overrides the variables that name a repository; "" unsets."""

    def __init__(self, root: Path, location: Mapping[str, str]) -> None:
        self._root, self._location = root, location

    def run(self, arguments: Sequence[str], stdin: bytes = b"", *, online: bool = False) -> bytes:
        """Return git's output, or raise GitError. Git can fetch only if it is `online`."""
        try:
            done = subprocess.run(
                _command(arguments),
                cwd=self._root,
                input=stdin,
                capture_output=True,
                env=self._environment(arguments, online),
                timeout=_FETCH_SECONDS if online else None,
            )
        except subprocess.TimeoutExpired:
            raise GitError(f"git fetched nothing in {_FETCH_SECONDS} seconds") from None
        except OSError as error:
            problem = f"cannot run git ({error.strerror}); install it, and put it on the PATH"
            raise GitError(problem) from error
        if done.returncode:
            name = next((word for word in arguments if re.fullmatch(r"\w[\w-]*", word)), "")
            reason = shorten(one_line(done.stderr.decode("utf-8", "replace")), _MAX_REASON)
            raise GitError(f"git {name} failed: {reason}")
        return done.stdout

    def require_usable(self) -> None:
        """Raise GitError, with the remedy, if git is missing, too old, or refuses to work here."""
        version = re.search(rb"(\d+)\.(\d+)", self.run(["version"]))
        if version and (int(version[1]), int(version[2])) < OLDEST_VERSION:
            raise GitError(
                f"git {version[0].decode()} is too old; "
                f"install git {'.'.join(map(str, OLDEST_VERSION))} or later"
            )
        try:
            self.run(["rev-parse", "--git-dir"])
        except GitError as error:
            reason = str(error).partition("failed: ")[2].removeprefix("fatal: ")
            remedy = "fix that, until `git status` works there"
            if "safe.directory" in reason:  # The only part of git's advice in every language.
                reason = re.split(r" To add an exception| git config", reason)[0]
                allow = f"safe.directory {shlex.quote(self._root.as_posix())}"
                remedy = f"if you trust it, run `git config --global --add {allow}`"
            raise GitError(f"{self._root}: git refuses to work here ({reason}); {remedy}") from None

    def _environment(self, arguments: Sequence[str], online: bool) -> dict[str, str]:
        # In a git hook the variables are set, and not for the submodule that -C enters.
        location = NO_VARIABLES if arguments[0] == "-C" else self._location
        merged = {**os.environ, **_QUIET, **({} if online else _OFFLINE), **location}
        return {name: value for name, value in merged.items() if value or name not in location}


def _command(arguments: Sequence[str]) -> list[str]:
    return ["git", *(word for setting in _SETTINGS for word in ("-c", setting)), *arguments]
