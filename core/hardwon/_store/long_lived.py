"""The long-lived branches: the default one, `develop`, `release/*`, and those in the config."""

import contextlib
from fnmatch import fnmatchcase

from hardwon._base.errors import HardwonError
from hardwon._plugins.config import load_config
from hardwon._store.from_git import config_at
from hardwon._system import questions as git
from hardwon._system.workspace import Workspace

_DEFAULTS = ("main", "master", "trunk")
_OTHERS = ("develop", "release/*")


def long_lived_tips(workspace: Workspace) -> list[str]:
    """Return their newest commits, local and remote, or none if the default one is not known."""
    branches = git.branches(workspace)

    def tips(*patterns: str) -> list[str]:
        return list({tip: 1 for name, tip, _ in branches for p in patterns if fnmatchcase(name, p)})

    names = [*_DEFAULTS, *(name for name, _, is_default in branches if is_default)]
    # The default branch's own list holds too, so that another branch cannot shorten it.
    names += [name for tip in tips(*names) for name in config_at(workspace, tip).branches]
    with contextlib.suppress(HardwonError):
        names += load_config(workspace).branches
    return tips(*names) and tips(*names, *_OTHERS)
