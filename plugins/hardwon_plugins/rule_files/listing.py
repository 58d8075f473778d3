"""Serve the scoped rule files, without asking git or walking the tree on every call."""

import contextlib
import os
import time
import zlib
from collections.abc import Collection, Iterable
from typing import Any

from hardwon import Record
from hardwon.kernel import ancestors, cached
from hardwon.plugin import Warn, Workspace, path_version

_MAX_WATCHED = 300  # Each watched folder costs every call one `stat`.
_MAX_AGE = 600  # Seconds until a new file in a folder that is not watched is found.
_MTIME_TICK_NS = 50_000_000  # A folder this young may change again and keep its time.
_SKIPPED = {".git", ".hardwon", "node_modules", "__pycache__"}
_RULE_FOLDERS = ("/rules/", "/instructions/")
_RULE_NAMES = ("agent", "claude", "gemini", ".cursorrules", ".windsurfrules", ".clinerules")


class RuleFilesProvider:
    """Lists the sections of the scoped rule files. A key is a rule file's path from the root.

    The list is cached until a watched folder gains or loses a rule file or a folder. Where there
    are too many folders to watch, a change to git's index has the same effect.
    """

    name = "rule-files"

    def __init__(self, workspace: Workspace, settings: None = None) -> None:
        self._workspace = workspace
        self._root = f"{workspace.root}/"

    def scan(self) -> dict[str, str]:
        """Return each rule file with a version that changes when it, or an import of it, does."""
        found = with_imports(self._workspace, self._files()).items()
        return {path: " ".join(versions.values()) for path, versions in found if versions[path]}

    def load(self, key: str, warn: Warn) -> list[Record]:
        from hardwon_plugins.rule_files.sections import read_sections

        return read_sections(self._workspace.root, key, warn)

    def importers(self, path: str) -> list[str]:
        """Return the scoped rule files that import a file, at any depth."""
        found = with_imports(self._workspace, self._files())
        return [file for file, versions in found.items() if path in versions]

    def _files(self) -> list[str]:
        path = self._workspace.cache / "rule-files.json"
        return list(cached(path, "", self._list, self._is_current)["files"])

    def _is_current(self, cache: dict[str, Any]) -> bool:
        if not 0 <= time.time() - cache["time"] < _MAX_AGE:
            return False
        if len(cache["folders"]) >= _MAX_WATCHED and cache["index"] != self._index_version():
            return False
        return all(
            self._mtime(folder) == mtime or _checksum(self._entries(folder)) == checksum
            for folder, (mtime, checksum) in cache["folders"].items()
        )

    def _list(self) -> dict[str, Any]:
        from hardwon import git
        from hardwon_plugins.rule_files.names import is_rule_file, is_scoped

        index, in_git = self._index_version(), self._workspace.git_dir is not None
        paths = git.list_files(self._workspace, "cached", "others", check=False)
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
        files = sorted(filter(is_scoped, set(rules)))
        return {"time": time.time(), "index": index, "folders": folders, "files": files}

    def _index_version(self) -> str:
        return path_version(f"{self._workspace.git_dir}/index") if self._workspace.git_dir else ""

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


def with_imports(workspace: Workspace, files: Collection[str]) -> dict[str, dict[str, str]]:
    """Map each rule file to the versions of itself and its imports. A missing one has "".

    The answers are kept, so that a hook parses a file only when one of those has changed.
    """
    path = workspace.cache / "imports.json"
    known: dict[str, dict[str, str]] = cached(path, "", dict) if files else {}
    changed = [f for f in files if f not in known or known[f] != versions_of(workspace, known[f])]
    if changed:
        from hardwon_plugins.rule_files.imports import imported_paths

        for file in changed:
            known[file] = versions_of(workspace, [file, *imported_paths(workspace.root, file)])
        cached(path, "", lambda: known, usable=lambda _older: False)
    return {file: known[file] for file in files}


def versions_of(workspace: Workspace, paths: Iterable[str]) -> dict[str, str]:
    return {path: path_version(f"{workspace.root}/{path}") for path in paths}


def _checksum(names: list[str]) -> int:
    return zlib.crc32("\0".join(names).encode("utf-8", "replace"))


def _is_tool_folder(folder: str) -> bool:
    return folder.endswith((".claude/", ".cursor/", ".windsurf/", ".github/"))


def _folders_of(paths: list[str]) -> set[str]:
    """Return every folder above these paths, with a final slash."""
    parents = {path.rpartition("/")[0] for path in paths}
    return {f"{folder}/" for parent in parents for folder in ancestors(parent) if folder}
