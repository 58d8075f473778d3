"""Finding the work tree and the git folder that a folder belongs to, as git does."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

# Unsets the variables with which a caller, such as a git hook, names some other repository.
NO_VARIABLES = dict.fromkeys(("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"), "")


class Location(NamedTuple):
    """A repository, and the changes to the environment with which git finds it from `root`."""

    root: Path
    git_dir: Path
    variables: Mapping[str, str]


def find_repository(folder: Path) -> Location | None:
    """Return the repository that GIT_DIR and GIT_WORK_TREE name, or the one that holds `folder`."""
    above = ((top, _git_dir(top)) for top in (folder, *folder.parents))
    found = next((Location(top, git_dir, {}) for top, git_dir in above if git_dir), None)
    git_dir, work_tree = (_path_in(name) for name in ("GIT_DIR", "GIT_WORK_TREE"))
    if not (git_dir or work_tree):
        return found
    git_dir = _follow(git_dir) if git_dir else found.git_dir if found else None
    if git_dir and not work_tree:
        same = found and found.git_dir == git_dir
        work_tree = found.root if found and same else _default_work_tree()
    # The variables are about the current folder. They say nothing of a repository elsewhere.
    if git_dir and work_tree and (folder.is_relative_to(work_tree) or _is_current(folder)):
        variables = {"GIT_DIR": str(git_dir), "GIT_WORK_TREE": str(work_tree)}
        return Location(work_tree, git_dir, variables)
    return found and found._replace(variables=NO_VARIABLES)


def _path_in(variable: str) -> Path | None:
    return Path(os.path.realpath(value)) if (value := os.environ.get(variable)) else None


def _is_current(folder: Path) -> bool:
    return os.path.samestat(os.stat(folder), os.stat("."))


def _default_work_tree() -> Path | None:
    """Ask git for the work tree of GIT_DIR, which its config may name."""
    from hardwon._base.errors import GitError
    from hardwon._system.git import Git

    try:
        top = Git(Path(), {}).run(["rev-parse", "--show-toplevel"])
    except GitError:
        return None
    return Path(os.path.realpath(os.fsdecode(top.rstrip(b"\r\n"))))


def _git_dir(folder: Path) -> Path | None:
    return _follow(folder / ".git")


def _follow(marker: Path) -> Path | None:
    """Return the git folder that `marker` is, or that it points to if it is a file."""
    try:
        if marker.is_file():
            target = os.fsdecode(marker.read_bytes()).partition("gitdir:")[2].strip()
            marker = (marker.parent / target).resolve()
        return marker if (marker / "HEAD").exists() else None
    except OSError:
        return None
