"""Recognizing the records that this repository published, from any clone of it."""

import contextlib
import json
import os
import re
from collections.abc import Iterable
from pathlib import PurePosixPath
from urllib.parse import unquote

from hardwon import Record
from hardwon.kernel import short_hash
from hardwon.plugin import Workspace, write_atomic

_HOSTED = re.compile(r"(?!file:)[^/\\:]{2,}:")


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
        origin = _plain_address(_git(workspace, "config", "remote.origin.url"))
        names = {"root": _first_commit(workspace), "origin": origin}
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
        log = ("log", "-z", "--format=", "--name-only", "--no-renames", "--", *paths)
        listed = _git(self._workspace, *log)
        return {PurePosixPath(p).stem for p in listed.split("\0") if p} | self._published_ids()

    def remember_published(self, ids: Iterable[str]) -> None:
        """Remember ids as published, since a record may be deleted before it is ever committed."""
        write_atomic(self._published_file, json.dumps(sorted({*ids, *self._published_ids()})))

    def _published_ids(self) -> set[str]:
        with contextlib.suppress(OSError, ValueError, TypeError):
            return set(map(str, json.loads(self._published_file.read_bytes())))
        return set()


def default_scope(workspace: Workspace) -> str:
    """Return the default project name, which is the same in every clone of a repository."""
    return scopes(workspace)[0]


def scopes(workspace: Workspace) -> list[str]:
    """Return the default project name, then those that this clone may have had before.

    The origin's address comes first, since a shallow clone lacks the first commit.
    """
    folders = [str(workspace.root)]
    while True:  # A clone of a folder on this machine takes the name from there.
        address = _git(workspace, "-C", folders[-1], "config", "remote.origin.url")
        path = os.path.realpath(os.path.join(folders[-1], unquote(address.removeprefix("file://"))))
        if not address or path in folders or not os.path.isdir(path):
            break
        folders.append(path)
    origin = _plain_address(address) if _HOSTED.match(address) else ""
    first = next(filter(None, (_first_commit(workspace, each) for each in folders)), "")
    common = workspace.private.parent
    folder = _as_scope((common.parent if common.name == ".git" else workspace.root).name)
    names = [
        origin and f"{_as_scope(origin.rpartition('/')[2])[:80]}-{short_hash(origin, 12)}",
        first and f"repository-{first[:12]}",
        f"repository-{short_hash(str(workspace.private), 12)}",
    ]
    return [*filter(None, names), folder]


def _as_scope(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", lambda match: f"_{ord(match[0]):x}", name)[:100] or "hardwon"


def _first_commit(workspace: Workspace, folder: str = ".") -> str:
    if _git(workspace, "-C", folder, "rev-parse", "--is-shallow-repository") == "true":
        return ""
    roots = ("rev-list", "--first-parent", "--max-parents=0", "HEAD", "--")
    return _git(workspace, "-C", folder, *roots)


def _plain_address(address: str) -> str:
    """Return an address without scheme, user or port, so that SSH and HTTPS clones agree."""
    scheme, _, rest = address.lower().rpartition("://")
    host, separator, path = rest.partition("/" if scheme else ":")
    host = re.sub(r":\d+$", "", host.rpartition("@")[2])
    return f"{host}/{path}".strip("/").removesuffix(".git") if separator else address.lower()


def _git(workspace: Workspace, *arguments: str) -> str:
    return workspace.git(*arguments, check=False).strip() if workspace.git_dir else ""


def _suffix(identity: str) -> str:
    return f"--{short_hash(identity, 8)}"
