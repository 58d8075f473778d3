"""Whole-file signatures, by which a failure card notices that its dependencies have changed."""

import os
from functools import lru_cache
from pathlib import Path

from hardwon import InputError
from hardwon.kernel import MEGABYTE
from hardwon.plugin import Workspace, file_version, is_secret_file, read_bytes

DEPENDENCY_FILES = (
    *("uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock", "requirements.txt", "pyproject.toml"),
    *("package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "package.json"),
    *("Cargo.lock", "go.mod", "Gemfile.lock", "composer.lock", "pom.xml", "packages.lock.json"),
    *("build.gradle", "build.gradle.kts"),
)
MAX_WATCHED_FILES = 50


def is_readable(workspace: Workspace, path: str) -> bool:
    """Return whether `path` is a file inside the repository that holds no secrets."""
    exists = os.path.isfile(workspace.root / path)
    return exists and workspace.contains(Path(path)) and not is_secret_file(path)


def signature(workspace: Workspace, path: str) -> str | None:
    """Return `sha256:HASH PATH` for the bytes of a file, or None if it may not be read."""
    if not is_readable(workspace, path):
        return None
    file = workspace.root / path
    try:
        return f"sha256:{_digest(file, file_version(file.stat()))} {path}"
    except (OSError, InputError):
        return None


@lru_cache(maxsize=1024)
def _digest(file: Path, _version: str) -> str:
    import hashlib

    return hashlib.sha256(read_bytes(file, limit=32 * MEGABYTE)).hexdigest()
