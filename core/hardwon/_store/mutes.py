"""The ids that this user has muted. They are kept out of the working tree."""

from collections.abc import Iterable

from hardwon._system.files import write_atomic
from hardwon._system.workspace import Workspace

MUTED = "muted by you"
_FILE = ".muted"


def read_mutes(workspace: Workspace) -> frozenset[str]:
    """Return the muted ids, which all worktrees of a clone share."""
    try:
        data = (workspace.private / _FILE).read_bytes()
    except OSError:
        return frozenset()
    return frozenset(filter(None, data.decode("utf-8", "replace").splitlines()))


def write_mutes(workspace: Workspace, ids: Iterable[str]) -> None:
    write_atomic(workspace.private / _FILE, "".join(f"{id}\n" for id in sorted(ids)))
