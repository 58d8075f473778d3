"""Instruction files: REASONIX.md, AGENTS.md and CLAUDE.md, and their local forms."""

from __future__ import annotations

import codecs
import os
from collections.abc import Iterator
from pathlib import Path

from hardwon import InputError, StoreError
from hardwon.plugin import (
    Warn,
    Workspace,
    decode,
    detect_encoding,
    is_secret_file,
    read_bytes,
    write_atomic,
)
from hardwon_plugins.compat.reasonix.provider import reasonix_home

_STEMS = ("REASONIX", "AGENTS", "CLAUDE")
# An encoding that starts a file with a mark, and how to go on in it without another.
_CONTINUED = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)


class InstructionsProvider:
    """These are not records: they go whole into a session's prefix."""

    name = "instructions"

    def __init__(self, workspace: Workspace, settings: None = None) -> None:
        self._workspace = workspace

    def instructions(self, warn: Warn) -> Iterator[tuple[Path, str, str]]:
        from hardwon_plugins.sources.instruction_imports import Reader

        reader = Reader(self._workspace, warn)
        for path, scope in self._files():
            try:
                self._check(path, scope)
                if text := reader.read(path):
                    yield path, scope, text
            except InputError as error:
                warn(str(error))

    def instruct(self, line: str, scope: str) -> Path:
        workspace = self._workspace
        folder = workspace.config_home if scope == "user" else workspace.cwd
        own = (p for p, s in self._files() if s == scope and (s == "user" or p.parent == folder))
        path = next(own, folder / _name("AGENTS", scope))
        self._check(path, scope)
        real, name = Path(os.path.realpath(path)), workspace.display(path)
        new = not real.exists()
        write_atomic(real, _appended(b"" if new else read_bytes(real, name=name), line, name))
        if new and scope == "local":
            self._exclude(path.name)
        return path

    def _files(self) -> Iterator[tuple[Path, str]]:
        workspace = self._workspace
        cwd = workspace.cwd
        above = [f for f in reversed(cwd.parents) if f.is_relative_to(workspace.root)]
        above = above if workspace.git_dir else []
        folders = [(workspace.config_home, "user"), (reasonix_home(), "user")]
        folders += [*((folder, "ancestor") for folder in above), (cwd, "project")]
        folders += [(folder, "local") for folder in (*above, cwd)]
        for folder, scope in folders:
            try:
                present = sorted(os.listdir(folder))
            except OSError:
                continue
            for stem in _STEMS:
                wanted = _name(stem, scope)
                # In any letter case, so that every file system gives the same prefix.
                names = [name for name in present if name.lower() == wanted.lower()]
                if names:
                    yield folder / (wanted if wanted in names else names[0]), scope

    def _check(self, path: Path, scope: str) -> None:
        """The user's own files may link anywhere, as dotfiles do. A repository's may not."""
        workspace = self._workspace
        name = workspace.display(path)
        if scope != "user" and not workspace.contains(path):
            raise InputError(f"{name}: a symlink leads out of the repository; put the file there")
        if is_secret_file(workspace.display(Path(os.path.realpath(path)))):
            raise InputError(f"{name}: a symlink leads to a file that may hold secrets; remove it")

    def _exclude(self, name: str) -> None:
        """Keep a local file out of git, without a change that git would show."""
        workspace = self._workspace
        relative = workspace.display(workspace.cwd / name)
        unseen = ("ls-files", "--others", "--exclude-standard", "--", relative)
        if workspace.git_dir and workspace.git(*unseen, check=False):
            path = workspace.private.parent / "info" / "exclude"
            before = read_bytes(path) if path.exists() else b""
            write_atomic(path, before + f"\n{name}\n".encode())


def _name(stem: str, scope: str) -> str:
    return f"{stem}.local.md" if scope == "local" else f"{stem}.md"


def _appended(data: bytes, line: str, name: str) -> bytes:
    """`data` with every byte as it was, then a list item in its encoding and with its line ends."""
    text = decode(data, name)
    marked = (encoding for mark, encoding in _CONTINUED if data.startswith(mark))
    encoding = next(marked, detect_encoding(data) or "utf-8")
    end = "\r\n" if "\r\n".encode(encoding) in data else "\n"
    start = end if text and not text.endswith("\n") else ""
    try:
        return data + f"{start}- {line}{end}".encode(encoding)
    except UnicodeEncodeError as error:
        raise StoreError(
            f'{name}: its encoding ({encoding}) has no "{error.object[error.start]}"; '
            "save it as UTF-8 first"
        ) from None
