"""This user's consent to a repository's external providers. It is kept out of the repository."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Mapping
from pathlib import Path

from hardwon._base.hashes import short_hash
from hardwon._plugins.config import ProviderEntry
from hardwon._system.files import write_atomic
from hardwon._system.workspace import Workspace


def settings_digest(entry: ProviderEntry) -> str:
    """What consent is given to. The order of the keys and the file's layout do not count."""
    return "sha256:" + short_hash([entry.name, json.dumps(entry.settings, sort_keys=True)], 64)


def read_trust(workspace: Workspace) -> dict[str, str]:
    """Each trusted provider's digest. A damaged file trusts nothing."""
    with contextlib.suppress(OSError, ValueError, TypeError, KeyError):
        return dict(json.loads(_path(workspace).read_bytes())["providers"])
    return {}


def write_trust(workspace: Workspace, digests: Mapping[str, str]) -> None:
    content = {"repository": str(workspace.root), "providers": dict(digests)}
    write_atomic(_path(workspace), json.dumps(content, indent=2) + "\n")


def _path(workspace: Workspace) -> Path:
    # The private folder is the same for all of a clone's worktrees, and for no other clone.
    return workspace.config_home / "trust" / f"{short_hash(str(workspace.private), 32)}.json"
