"""The check of `doctor` for stores below the repository's root, which hardwon does not read."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from hardwon.plugin import Diagnosis, Workspace

_STORE = ".hardwon/memory"
_MAX_LISTED = 5
# Outside git, the root may be a whole home folder.
_MAX_WALKED = 20_000


def check_nested_stores(workspace: Workspace) -> list[Diagnosis]:
    """Return a warning that names the stores below the root, if there are any."""
    stores = (folder / _STORE for folder in _folders(workspace) if folder != workspace.root)
    found = sorted(workspace.display(store) for store in stores if os.path.isdir(store))
    if not found:
        return []
    more = f" and {len(found) - _MAX_LISTED:,} more" if len(found) > _MAX_LISTED else ""
    message = f"{', '.join(found[:_MAX_LISTED])}{more}: not read, since only the root's store is"
    remedy = f"move the lessons to {_STORE} at the root, and start their paths from there"
    return [Diagnosis("store", "warning", message, remedy)]


def _folders(workspace: Workspace) -> Iterator[Path]:
    """Yield the repository's folders. Submodules have stores of their own, and are left out."""
    if workspace.git_dir:
        parents = {Path(file).parent for file in workspace.files()}
        yield from {workspace.root / each for path in parents for each in (path, *path.parents)}
        return
    for folder, below, _ in islice(os.walk(workspace.root), _MAX_WALKED):
        below[:] = [name for name in below if name[0] != "." and name != "node_modules"]
        yield Path(folder)
