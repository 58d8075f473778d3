"""Recognizing the records that this repository published, from any clone of it."""

import contextlib
import json
import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from hardwon import Record, git
from hardwon.kernel import short_hash
from hardwon.plugin import Workspace, write_atomic


class Publisher:
    """Identifies a repository by hashes of its first commit and of its origin's address.

    Either is enough: a shallow clone lacks the first, and a renamed repository changes the other.

    Attributes:
        identity: The value of `origin.repository` in each published record.
        suffix: What is added to an id that another repository has taken.
        possible_suffixes: The suffixes of this clone, and of one with no history or no origin.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._published_file = workspace.private / "published.json"
        names = {"root": self._first_commit(), "origin": self._origin()}
        hashes = [f"{kind}:{short_hash(name, 16)}" for kind, name in names.items() if name]
        # A repository with neither, such as a new one, is known by its place on the disk.
        place = f"path:{short_hash(str(workspace.private), 16)}"
        self.identity = " ".join(hashes or [place])
        self._identities = {*hashes, place}
        self.suffix = _suffix(self.identity)
        self.possible_suffixes = {self.suffix, *map(_suffix, self._identities)}

    def owns(self, record: Record) -> bool:
        return not self._identities.isdisjoint((record.origin.repository or "").split())

    def known_ids(self, paths: Iterable[str]) -> set[str]:
        """Return the ids that this clone published, and the stem of every file ever in `paths`."""
        listed = self._git("log", "-z", "--format=", "--name-only", "--no-renames", "--", *paths)
        return {PurePosixPath(p).stem for p in listed.split("\0") if p} | self._published_ids()

    def remember_published(self, ids: Iterable[str]) -> None:
        """Remember ids as published, since a record may be deleted before it is ever committed."""
        write_atomic(self._published_file, json.dumps(sorted({*ids, *self._published_ids()})))

    def _published_ids(self) -> set[str]:
        with contextlib.suppress(OSError, ValueError, TypeError):
            return set(map(str, json.loads(self._published_file.read_bytes())))
        return set()

    def _first_commit(self) -> str:
        if git.is_shallow(self._workspace):
            return ""
        return self._git("rev-list", "--first-parent", "--max-parents=0", "HEAD", "--")

    def _origin(self) -> str:
        """Return the origin without scheme, user or port, so that SSH and HTTPS clones agree."""
        address = self._git("config", "remote.origin.url").lower()
        scheme, _, rest = address.rpartition("://")
        host, separator, path = rest.partition("/" if scheme else ":")
        host = re.sub(r":\d+$", "", host.rpartition("@")[2])
        return f"{host}/{path}".strip("/").removesuffix(".git") if separator else address

    def _git(self, *arguments: str) -> str:
        workspace = self._workspace
        return workspace.git(*arguments, check=False).strip() if workspace.git_dir else ""


def _suffix(identity: str) -> str:
    return f"--{short_hash(identity, 8)}"
