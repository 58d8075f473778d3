"""Opening the files, folders and streams that the user gives as inputs of `leads`."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from hardwon import InputError
from hardwon.plugin import Signal, Warn, Workspace, is_secret_file
from hardwon_plugins.learners.intake import files_below

LeadInput = str | os.PathLike[str] | IO[bytes]


def open_input(
    given: LeadInput, workspace: Workspace, warn: Warn, scratch: Path
) -> Iterator[tuple[Signal, bool]]:
    """Yield each file of an input, and whether it was named itself. Copy a stream to `scratch`."""
    if not isinstance(given, str | os.PathLike):
        with scratch.open("wb") as file:
            shutil.copyfileobj(given, file)
        yield Signal(scratch, workspace, warn, "stdin"), True
        return
    path = Path(os.path.abspath(workspace.cwd / given))
    path = path if path.exists() else Path(os.path.abspath(given))
    if path.is_relative_to(workspace.root):
        workspace.require_inside(path)
    if path.is_dir():
        files = (each for each in files_below(path.resolve()) if not is_secret_file(each.name))
        yield from ((Signal(each, workspace, warn), False) for each in files)
    elif path.is_fifo():
        with path.open("rb") as pipe:
            yield from open_input(pipe, workspace, warn, scratch)
    elif not path.is_file():
        raise InputError(f"{given}: no such file or folder; check the path")
    elif is_secret_file(path.name):
        raise InputError(f"{given}: a file of this name holds secrets, so it cannot be a lead")
    else:
        yield Signal(path.parent.resolve() / path.name, workspace, warn), True
