"""The provider of the lessons that `hardwon update` copied from other repositories."""

import contextlib
import os
from collections.abc import Iterable

from hardwon import Record
from hardwon.plugin import Warn, Workspace, file_version, read_bytes

FOLDER = ".hardwon/shared"
FILE = "lessons.yml"
MAX_FILE = 64 * 1024 * 1024


def copy_path(source: str) -> str:
    """Return the path, from the root, of the file that holds a source's lessons."""
    return f"{FOLDER}/{source}/{FILE}"


class CopiesProvider:
    """Lists the copies. A key is a source's file, and an id is the source's name, `/` and an id."""

    name = "shared"
    paths: tuple[str, ...] = (FOLDER,)

    def __init__(self, workspace: Workspace, settings: None = None) -> None:
        self._workspace = workspace

    def scan(self) -> dict[str, str]:
        root, found = self._workspace.root, {}
        try:
            keys = sorted(map(copy_path, os.listdir(f"{root}/{FOLDER}")))
        except (FileNotFoundError, NotADirectoryError):
            return {}
        for key in keys:
            with contextlib.suppress(FileNotFoundError, NotADirectoryError):
                found[key] = file_version(os.stat(f"{root}/{key}"))
        return found

    def load(self, key: str, warn: Warn) -> Iterable[Record]:
        path = self._workspace.require_inside(key)
        return self.parse(key, read_bytes(path, name=key, limit=MAX_FILE), warn)

    def parse(self, key: str, data: bytes, warn: Warn) -> Iterable[Record]:
        from hardwon_plugins.sharing.copy_file import RESTORE, read_copies

        source = key.split("/")[-2]
        if key != copy_path(source):
            return ()
        copies = read_copies(data, key, warn)
        if copies.edited and not copies.damaged:  # Cut short, it is still valid YAML.
            warn(f"{key}: it is not as `hardwon update` wrote it; {RESTORE}")
        return copies.records(source, warn)
