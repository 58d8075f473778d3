"""Instruction files: REASONIX.md, AGENTS.md and CLAUDE.md, and their `.local.md` forms."""

import os
from collections.abc import Iterator
from pathlib import Path

from hardwon import InputError, StoreError, git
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


class InstructionsProvider:
    """Reads and appends to instruction files. They are not records: a session gets them whole."""

    name = "instructions"

    def __init__(self, workspace: Workspace, settings: None = None) -> None:
        self._workspace = workspace

    def instructions(self, warn: Warn) -> Iterator[tuple[Path, str, str]]:
        from hardwon_plugins.rule_files.imports import RuleReader

        reader = RuleReader(self._workspace.root, warn, whole=True)
        for path, scope in self._files():
            try:
                self._check_symlink(path, scope)
                if reader.is_new(path) and (text := reader.read(path).expanded()):
                    yield path, scope, text
            except InputError as error:
                warn(str(error))

    def instruct(self, line: str, scope: str) -> Path:
        workspace = self._workspace
        folder = workspace.config_home if scope == "user" else workspace.cwd
        existing = (
            p for p, s in self._files() if s == scope and (s == "user" or p.parent == folder)
        )
        path = next(existing, folder / _file_name("AGENTS", scope))
        self._check_symlink(path, scope)
        real, name = Path(os.path.realpath(path)), workspace.display(path)
        new = not real.exists()
        write_atomic(real, _append_item(b"" if new else read_bytes(real, name=name), line, name))
        if new and scope == "local":
            self._hide_from_git(path.name)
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
                wanted = _file_name(stem, scope)
                # Ignore letter case, so that every file system finds the same files.
                names = [name for name in present if name.lower() == wanted.lower()]
                if names:
                    yield folder / (wanted if wanted in names else names[0]), scope

    def _check_symlink(self, path: Path, scope: str) -> None:
        """Raise InputError if a file links to secrets, or a repository's file links outside it."""
        workspace = self._workspace
        name = workspace.display(path)
        if scope != "user":  # Dotfiles are often symlinks.
            workspace.require_inside(path)
        if is_secret_file(workspace.display(Path(os.path.realpath(path)))):
            raise InputError(f"{name}: a symlink leads to a file that may hold secrets; remove it")

    def _hide_from_git(self, name: str) -> None:
        """Add a local file to .git/info/exclude, unless git already tracks or ignores it."""
        workspace = self._workspace
        relative = workspace.display(workspace.cwd / name)
        if git.untracked(workspace, [relative], check=False):
            path = workspace.private.parent / "info" / "exclude"
            before = read_bytes(path) if path.exists() else b""
            write_atomic(path, before + f"\n{name}\n".encode())


def _file_name(stem: str, scope: str) -> str:
    return f"{stem}.local.md" if scope == "local" else f"{stem}.md"


def _append_item(data: bytes, line: str, name: str) -> bytes:
    """Return `data` with a list item appended, in the file's own encoding and line endings."""
    text = decode(data, name)
    encoding = detect_encoding(data) or "utf-8"
    end = "\r\n" if "\r\n".encode(encoding) in data else "\n"
    start = end if text and not text.endswith("\n") else ""
    try:
        return data + f"{start}- {line}{end}".encode(encoding)
    except UnicodeEncodeError as error:
        problem = f'its encoding ({encoding}) has no "{error.object[error.start]}"'
        raise StoreError(f"{name}: {problem}; save it as UTF-8 first") from None
