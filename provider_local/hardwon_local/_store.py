"""Store records as files, in one folder for each tier."""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from hardwon import InputError, Record, StoreError
from hardwon.kernel import ignore_warning, replace, scan_folder
from hardwon.plugin import Warn, Workspace, decode, file_version, mint_id, read_bytes, write_atomic
from hardwon_local._pins import PinLists

PROJECT = ".hardwon/memory"
MAX_FILE = 1024 * 1024

_SUFFIXES = (".md", ".markdown")
_NOT_RECORDS = ("MEMORY.md", "README.md")
_MAX_DEPTH = 100
_MAX_SHOWN_PATH = 120
# The copies that `git mergetool` makes, such as x_BASE_123.md and x.md.LOCAL.123.md.
_MERGE_TOOL_COPY = r"[._](?:BASE|LOCAL|REMOTE|BACKUP)[._]\d+\.\w+$"
_PORTABLE_NAME = r"(?!(?:con|prn|aux|nul|com\d|lpt\d|memory|readme)$)[a-z0-9][a-z0-9_-]{0,99}"


class LocalProvider(PinLists):
    """Lists and writes records. A key is a file's path, from the root if it is below it."""

    name = "local"
    paths: tuple[str, ...] = (PROJECT,)

    def __init__(self, workspace: Workspace, settings: None = None) -> None:
        super().__init__(workspace)
        self._folders = {
            "project": workspace.root / PROJECT,
            "private": workspace.private,
            "personal": workspace.home / "memory",
        }
        self._prefixes = {tier: f"{self._key(folder)}/" for tier, folder in self._folders.items()}

    def scan(self) -> dict[str, str]:
        found: dict[str, str] = {}
        for tier, folder in self._folders.items():
            if tier == "project" and not self._workspace.contains(folder):
                found[PROJECT] = "a symlink"
            else:
                _scan(str(folder), self._prefixes[tier], found)
        return found

    def load(self, key: str, warn: Warn) -> Iterator[Record]:
        path = self._path(key)
        if key.endswith("/"):
            raise InputError(self._why_not_listed(key))
        if key == PROJECT or (
            path.is_symlink() and not self._is_inside_tier(self._tier(key), path)
        ):
            raise InputError(f"{key}: a symlink leads out of the store; put the file itself there")
        if "\ufffd" in key and not path.exists():
            raise InputError(f"{key}: the file's name is not valid UTF-8; rename it")
        return self.parse(key, read_bytes(path, name=key, limit=MAX_FILE), warn)

    def parse(self, key: str, data: bytes, warn: Warn) -> Iterator[Record]:
        from hardwon_local import _merge

        name = key.rpartition("/")[2]
        if _is_record(name) and not re.search(_MERGE_TOOL_COPY, name):
            if len(data) > MAX_FILE:
                raise InputError(f"{key}: larger than the limit of 1 MB; split it")
            record = _merge.read(decode(data, key), key, name.rpartition(".")[0], warn)
            yield replace(record, tier=self._tier(key), location=key)

    def has_conflict(self, key: str) -> bool:
        """Return whether a file holds git's conflict markers."""
        from hardwon_local import _merge

        try:
            data = self._workspace.read_skipped(key) if not self._path(key).exists() else None
            return bool(_merge.sides(decode(data or read_bytes(self._path(key)), key)))
        except (InputError, OSError):
            return False

    def save(self, record: Record) -> Record:
        from hardwon_local import _markdown

        path = self._path(record.location) if record.location else self._new_path(record)
        if not self._is_inside_tier(record.tier, path):
            raise StoreError(f"{path}: a symlink leads out of the store; remove the link")
        content = _markdown.write(record, _decode_name(path.stem)).encode()
        if len(content) > MAX_FILE:
            raise StoreError(f'"{record.title}" is larger than the limit of 1 MB; shorten it')
        write_atomic(path, content)
        self._update_note_list(path, record, new=not record.location)
        return replace(record, location=self._key(path))

    def delete(self, record: Record) -> None:
        try:
            self._path(record.location).unlink(missing_ok=True)
        except OSError as error:
            problem = f"{record.location}: cannot delete ({error.strerror})"
            raise StoreError(f"{problem}; check its permissions") from error
        self._update_note_list(self._path(record.location), None)

    def _why_not_listed(self, key: str) -> str:
        shown = key if len(key) <= _MAX_SHOWN_PATH else f"{key[:_MAX_SHOWN_PATH]}…"
        try:
            os.listdir(self._path(key))
        except OSError as error:
            return f"{shown}: cannot list this folder ({error.strerror}); check its permissions"
        return f"{shown}: folders more than {_MAX_DEPTH} deep are not read; move the files up"

    def _key(self, path: Path) -> str:
        return _decode_name(self._workspace.display(path))

    def _path(self, key: str) -> Path:
        return self._workspace.root / os.fsdecode(key.encode())

    def _update_note_list(self, path: Path, record: Record | None, *, new: bool = False) -> None:
        if path.parent == (folder := self._folders["private"]):
            from hardwon_local import _auto_memory

            _auto_memory.update(
                folder, _decode_name(path.name), record, self._private_records, new=new
            )

    def _private_records(self) -> Iterator[Record]:
        for name in filter(_is_record, sorted(os.listdir(self._folders["private"]))):
            with contextlib.suppress(InputError):
                yield from self.load(self._prefixes["private"] + _decode_name(name), ignore_warning)

    def _new_path(self, record: Record) -> Path:
        """Return an unused path whose name is valid on every file system."""
        stem = (
            record.id if re.fullmatch(_PORTABLE_NAME, record.id) else mint_id(record.id, record.id)
        )
        folder, date = self._folders[record.tier], ""
        if (record.type, record.tier) == ("team-note", "project"):
            # The log is a folder, in order of time: no two branches ever write to the same file.
            folder, date = folder / "team", re.sub(r"\D", "", record.created or "")[:14] + "-"
        while self._is_taken(path := folder / f"{date.lstrip('-')}{stem}.md"):
            stem = mint_id(record.id, stem)
        return path

    def _is_taken(self, path: Path) -> bool:
        """Return whether a file has this name, here or on a system that ignores letter case."""
        if os.path.lexists(path):
            return True
        if re.search(r"-[0-9a-f]{8}$", path.stem):  # No one types a hash, and listing is slow.
            return False
        with contextlib.suppress(OSError):
            if path.name in map(str.lower, os.listdir(path.parent)):
                return True
        return path.is_relative_to(self._folders["project"]) and self._workspace.is_skipped(
            self._key(path)
        )

    def _tier(self, key: str) -> str:
        inside = (tier for tier, prefix in self._prefixes.items() if key.startswith(prefix))
        return next(inside, "project")

    def _is_inside_tier(self, tier: str, path: Path) -> bool:
        folder = os.path.realpath(self._folders[tier])
        inside = Path(os.path.realpath(path)).is_relative_to(folder)
        return inside and (tier != "project" or self._workspace.contains(path))


def _decode_name(name: str) -> str:
    """Decode a file name as UTF-8, whatever the locale."""
    return os.fsencode(name).decode("utf-8", "replace")


def _is_record(name: str) -> bool:
    return name[0] != "." and name.lower().endswith(_SUFFIXES) and name not in _NOT_RECORDS


def _scan(folder: str, prefix: str, found: dict[str, str], depth: int = 0) -> None:
    """Add the files at and below a folder. A folder that cannot be listed gets a key of its own."""
    if depth > _MAX_DEPTH:
        found[prefix] = "too deep"
        return
    try:
        folders = _scan_files(folder, prefix, found)
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError as error:
        # A home that is closed to this user, as in a container, holds none of their records.
        if os.path.lexists(folder):
            found[prefix] = str(error.errno)
        return
    for name in folders:
        _scan(os.path.join(folder, name), f"{prefix}{_decode_name(name)}/", found, depth + 1)


def _scan_files(folder: str, prefix: str, found: dict[str, str]) -> list[str]:
    """Add the records in one folder to `found`, and return the names of its subfolders."""
    folders = []
    with scan_folder(folder) as entries:
        for entry in entries:
            name = entry.name
            if not name.isascii():
                name = _decode_name(name)
            # Test the usual name inline: a hook scans every file on every prompt.
            if (name[-3:] == ".md" and name[0] >= "a") or _is_record(name):
                try:
                    found[prefix + name] = file_version(entry.stat())
                except OSError:
                    if entry.is_symlink():
                        found[prefix + name] = "a broken symlink"
            elif name[0] != "." and entry.is_dir(follow_symlinks=False):
                folders.append(entry.name)
    return folders
