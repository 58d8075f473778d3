"""Opening the files, folders and streams that the user gives to `learn`, `import` and `leads`."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from hardwon import InputError
from hardwon.plugin import Signal, Warn, Workspace

FileInput = str | os.PathLike[str] | IO[bytes]

_SKIPPED_FOLDERS = {".git", ".hardwon", "node_modules", ".venv", "venv", "__pycache__"}


@contextlib.contextmanager
def open_input(given: FileInput, workspace: Workspace, warn: Warn) -> Iterator[Signal | Path]:
    """Yield a file as a Signal, or a folder as its path. A stream becomes a temporary file."""
    if not isinstance(given, str | os.PathLike):
        with tempfile.TemporaryDirectory() as folder:
            with (copy := Path(folder, "stdin")).open("wb") as file:
                shutil.copyfileobj(given, file)
            yield Signal(copy, workspace, warn, "stdin")
    elif (path := input_path(given, workspace)).is_dir():
        yield path.resolve()
    elif path.is_file():
        yield Signal(path.parent.resolve() / path.name, workspace, warn)
    elif path.is_fifo():  # As from process substitution.
        with path.open("rb") as pipe, open_input(pipe, workspace, warn) as signal:
            yield signal
    elif path.exists():
        raise InputError(f"{given}: this is a device, not a file; name a file or a folder")
    else:
        raise InputError(f"{given}: no such file or folder; check the path")


def input_path(given: str | os.PathLike[str], workspace: Workspace) -> Path:
    """Return an input's full path. Raise InputError if a symlink leads out of the repository."""
    path = Path(os.path.abspath(workspace.cwd / given))
    path = path if path.exists() else Path(os.path.abspath(given))
    return workspace.require_inside(path) if path.is_relative_to(workspace.root) else path


def files_below(folder: Path) -> list[Path]:
    """Return a folder's files, without tools' folders and symlinks that lead out of it."""
    paths = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [each for each in folders if each not in _SKIPPED_FOLDERS]
        paths += [Path(parent, each) for each in names]
    return sorted(p for p in paths if p.is_file() and p.resolve().is_relative_to(folder))
