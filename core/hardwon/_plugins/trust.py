"""This user's consent to a repository's external providers. It is kept out of the repository."""

import contextlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from hardwon._base.hashes import short_hash
from hardwon._plugins.config import ProviderEntry
from hardwon._system.files import write_atomic
from hardwon._system.workspace import Workspace


class Consent(NamedTuple):
    """The digest of the settings that were trusted, and the roles that the provider then had."""

    digest: str
    roles: Sequence[str] = ()


def settings_digest(entry: ProviderEntry) -> str:
    """Hash a provider's settings. The order of the keys and the file's layout do not count."""
    return "sha256:" + short_hash([entry.name, json.dumps(entry.settings, sort_keys=True)], 64)


def read_trust(workspace: Workspace) -> dict[str, Consent]:
    """Return the consent to each trusted provider. A damaged file trusts nothing."""
    with contextlib.suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
        stored = json.loads(_path(workspace).read_bytes())
        roles = stored.get("roles", {})
        return {n: Consent(d, tuple(roles.get(n, ()))) for n, d in stored["providers"].items()}
    return {}


def consent_to(workspace: Workspace, entry: ProviderEntry) -> Consent | None:
    """Return this user's consent to a provider, if it was given to the settings that it has now."""
    consent = read_trust(workspace).get(entry.name)
    return consent if consent and consent.digest == settings_digest(entry) else None


def write_trust(workspace: Workspace, consents: Mapping[str, Consent]) -> None:
    content = {
        "repository": str(workspace.root),
        "providers": {name: consent.digest for name, consent in consents.items()},
        "roles": {name: consent.roles for name, consent in consents.items() if consent.roles},
    }
    write_atomic(_path(workspace), json.dumps(content, indent=2) + "\n")


def _path(workspace: Workspace) -> Path:
    # The private folder is the same for all of a clone's worktrees, and for no other clone.
    return workspace.config_home / "trust" / f"{short_hash(str(workspace.private), 32)}.json"
