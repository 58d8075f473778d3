"""Reading arguments as people and models type them: lists with commas, and misspelt names.

The command line and the agent's tools pass their values on unchanged, so this serves all three.
"""

import os
import re
from collections.abc import Collection, Iterable
from typing import Any

from hardwon._base.errors import Warn
from hardwon._base.text import split_list
from hardwon._model.matching import anchor_path
from hardwon._system.workspace import Workspace

PathLike = str | os.PathLike[str]
Values = PathLike | Iterable[PathLike]

LIST_ARGUMENTS = ("tags", "files", "areas", "routes", "anchors", "supersedes")


def as_list(values: Values) -> list[Any]:
    """Return one value, several, or None as a list."""
    return [values] if isinstance(values, str | os.PathLike) else list(values or ())


def split_values(name: str, values: Values, workspace: Workspace) -> list[Any]:
    """Return the values of one of LIST_ARGUMENTS, with each `a, b` split into its items."""
    items: list[Any] = []
    for value in as_list(values):
        parts = split_list(value) if isinstance(value, str) and "," in value else [value]
        if parts != [value] and _is_list(name, str(value), workspace):
            items += parts
        else:
            items.append(os.fspath(value) if isinstance(value, os.PathLike) else value)
    return items


def warn_if_unknown(name: str, value: str | None, known: Collection[str], warn: Warn) -> None:
    """Warn that a filter's value matches nothing, and name the nearest one that would."""
    if known and value and value not in known:
        from difflib import get_close_matches

        (nearest,) = get_close_matches(str(value).lower(), known, n=1, cutoff=0)
        warn(f'no record has the {name} "{value}"; the nearest is "{nearest}"')


def _is_list(name: str, value: str, workspace: Workspace) -> bool:
    """Return whether the commas separate items, and are not part of a path, route or symbol."""
    if name == "files":
        # Only the part up to the last name with a comma must exist: a glob or new file may follow.
        return not _exists(re.sub(r"/[^,]*$", "", value.removeprefix("!")), workspace)
    if name == "anchors":
        return all(_exists(anchor_path(item), workspace) for item in split_list(value))
    if name == "routes":
        return all(re.match(r"(\w+ +)?/", item) for item in split_list(value))
    return True


def _exists(path: str, workspace: Workspace) -> bool:
    """Return whether a path is on disk, or is a tracked file that is deleted or not checked out."""
    if not (inside := workspace.relative(path)):
        return False
    if os.path.lexists(workspace.root / inside):
        return True
    return bool(workspace.git_dir and workspace.git("ls-files", "--", inside, check=False))
