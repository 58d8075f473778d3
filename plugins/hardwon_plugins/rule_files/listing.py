"""Find the repository's rule files, without asking git or walking the tree on every call."""

import contextlib
import json
import os
import time
import zlib
from typing import Any

from hardwon import StoreError
from hardwon.plugin import Workspace, path_version, write_atomic

_FORMAT = 1
_MAX_WATCHED = 300  # Each watched folder costs every call one `stat`.
_MAX_AGE = 600  # Seconds until a new file in a folder that is not watched is found.
_MTIME_TICK_NS = 50_000_000  # A folder this young may change again and keep its time.
_SKIPPED = {".git", ".hardwon", "node_modules", "__pycache__"}
_RULE_FOLDERS = ("/rules/", "/instructions/")
_RULE_NAMES = ("agent", "claude", "gemini", ".cursorrules", ".windsurfrules", ".clinerules")


class RuleListing:
    """The scoped rule files and their imports, cached on disk.

    The files are listed again when a watched folder gains or loses a rule file or a folder. Where
    there are too many folders to watch, a change to git's index has the same effect.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._root = f"{workspace.root}/"
        self._path = workspace.cache / "rule-files.json"
        self._cache: dict[str, Any] = {}

    def versions(self) -> dict[str, str]:
        """Return each rule file with a version that changes when it, or an import of it, does."""
        before = self._cache or self._read_cache()
        cache = before if self._is_current(before) else self._list(before.get("files", {}))
        files = {path: self._with_imports(path, *known) for path, known in cache["files"].items()}
        self._cache = cache = cache | {"files": files}
        if cache != before:
            with contextlib.suppress(StoreError):
                write_atomic(self._path, json.dumps(cache), durable=False)
        return {path: version for path, (version, _) in files.items() if version[0] != "-"}

    def importers(self, path: str) -> list[str]:
        """Return the scoped rule files that import a file, at any depth."""
        self.versions()
        return [file for file, (_, imports) in self._cache["files"].items() if path in imports]

    def _read_cache(self) -> dict[str, Any]:
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            cache: dict[str, Any] = json.loads(self._path.read_bytes())
            if cache["format"] == _FORMAT:
                return cache
        return {}

    def _is_current(self, cache: dict[str, Any]) -> bool:
        if not cache or not 0 <= time.time() - cache["time"] < _MAX_AGE:
            return False
        if len(cache["folders"]) >= _MAX_WATCHED and cache["index"] != self._index_version():
            return False
        return all(
            self._mtime(folder) == mtime or _checksum(self._entries(folder)) == checksum
            for folder, (mtime, checksum) in cache["folders"].items()
        )

    def _list(self, known: dict[str, Any]) -> dict[str, Any]:
        from hardwon_plugins.rule_files.names import is_rule_file, is_scoped

        index, in_git = self._index_version(), self._workspace.git_dir is not None
        paths = self._git_files() if in_git else []
        rules = [path for path in paths if is_rule_file(path)]
        folders: dict[str, list[int]] = {}
        # Shallow folders come first, after those that hold rules already.
        queue, ours = ["", *sorted(_folders_of(rules))], _folders_of(paths)
        for folder in queue:
            if folder not in folders and len(folders) < _MAX_WATCHED:
                mtime, entries = self._mtime(folder), self._entries(folder)
                settled = time.time_ns() - mtime > _MTIME_TICK_NS
                folders[folder] = [mtime if settled else 0, _checksum(entries)]
                if not in_git:
                    rules += [folder + name for name in entries if is_rule_file(folder + name)]
                if not in_git or not folder or folder in ours or _is_tool_folder(folder):
                    queue += [folder + name for name in entries if name.endswith("/")]
        files = {path: known.get(path, ["", []]) for path in sorted(rules) if is_scoped(path)}
        cache = {"format": _FORMAT, "time": time.time(), "index": index}
        return cache | {"folders": folders, "files": files}

    def _git_files(self) -> list[str]:
        listed = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        return self._workspace.git(*listed, check=False).split("\0")

    def _with_imports(self, path: str, version: str, imports: list[str]) -> list[Any]:
        """Return a file's version and imports. It is read only if one of them has changed."""
        if self._version(path, *imports) == version:
            return [version, imports]
        from hardwon_plugins.rule_files.imports import imported_paths

        imports = imported_paths(self._workspace.root, path)
        return [self._version(path, *imports), imports]

    def _version(self, *paths: str) -> str:
        return " ".join(_version_of(self._root + path) for path in paths)

    def _index_version(self) -> str:
        return _version_of(f"{self._workspace.git_dir}/index") if self._workspace.git_dir else ""

    def _mtime(self, folder: str) -> int:
        try:
            return os.stat(self._root + folder).st_mtime_ns
        except OSError:
            return -1

    def _entries(self, folder: str) -> list[str]:
        """Return a folder's subfolders, each with a slash, and the files that may hold rules."""
        names = []
        any_file = ".github/" in folder or any(name in folder for name in _RULE_FOLDERS)
        with contextlib.suppress(OSError), os.scandir(self._root + folder) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    names += [] if entry.name in _SKIPPED else [f"{entry.name}/"]
                elif any_file or entry.name.lower().startswith(_RULE_NAMES):
                    names.append(entry.name)
        return sorted(names)


def _version_of(path: str) -> str:
    """Return a file's version, or "-" if it is missing."""
    return f"v{version}" if (version := path_version(path)) else "-"


def _checksum(names: list[str]) -> int:
    return zlib.crc32("\0".join(names).encode("utf-8", "replace"))


def _is_tool_folder(folder: str) -> bool:
    return folder.endswith((".claude/", ".cursor/", ".windsurf/", ".github/"))


def _folders_of(paths: list[str]) -> set[str]:
    """Return every folder above these paths, with a final slash."""
    found: set[str] = set()
    for path in paths:
        while (path := path.rpartition("/")[0]) and f"{path}/" not in found:
            found.add(f"{path}/")
    return found
