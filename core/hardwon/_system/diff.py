"""Reading changed files, changed lines and old file contents from git."""

import io
import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hardwon._base.errors import GitError
from hardwon._system.workspace import Workspace

# Each file has a share, so that a lock file cannot crowd out the code beside it.
_MAX_CODE = 60_000
_MAX_PER_FILE = 6000
_MAX_NEW_FILES = 50
_DIFF = ("diff", "--no-ext-diff", "--no-textconv", "--no-color", "--no-renames")


class Change(NamedTuple):
    """The files and lines that differ from `start`, which is None before the first commit."""

    start: str | None
    files: list[str]
    code: str


def read_change(workspace: Workspace, base: str | None) -> Change:
    """Return staged, unstaged and untracked changes since HEAD or the merge base with `base`."""
    start = _start_commit(workspace, base)
    added = _git_paths(workspace, "ls-files", "--others", "--exclude-standard")
    changed: list[str] = []
    code: list[str] = []
    if start is None:
        added += _git_paths(workspace, "ls-files")
    else:
        changed += _git_paths(workspace, *_DIFF, "--name-only", start, "--")
        changed += _git_paths(workspace, *_DIFF, "--name-only", "--cached", start, "--")
        changed += [p for name in set(changed) for p in _submodule_changes(workspace, name, start)]
        code += _changed_lines(workspace.git(*_DIFF, "--unified=0", start, "--"))
    code += [_first_lines(workspace, name) for name in added[:_MAX_NEW_FILES]]
    share = max(_MAX_CODE // max(len(code), 1), _MAX_PER_FILE // 10)
    text = "\n".join(part[: min(share, _MAX_PER_FILE)] for part in code if part)
    return Change(start, sorted({*added, *changed}), text[:_MAX_CODE])


def _git_paths(workspace: Workspace, command: str, *arguments: str) -> list[str]:
    names = workspace.git(command, "-z", *arguments).split("\0")
    return [name for name in names if name and not name.startswith(".hardwon/")]


def _submodule_changes(workspace: Workspace, name: str, start: str) -> list[str]:
    """Return the changed files in a submodule, or else its folder. Git lists only its name."""
    folder = workspace.root / name
    if not os.path.isdir(folder) or os.path.islink(folder):
        return []
    names = ""
    if os.path.exists(folder / ".git"):
        old = workspace.git("rev-parse", "--verify", "--quiet", f"{start}:{name}", check=False)
        command = (*_DIFF, "--name-only", "-z", old.strip(), "--") if old else ("ls-files", "-z")
        names = workspace.git("-C", name, *command, check=False)
    return [f"{name}/{path}" for path in names.rstrip("\0").split("\0")]


def _start_commit(workspace: Workspace, base: str | None) -> str | None:
    if workspace.git_dir is None:
        raise GitError(f"{workspace.root} is not in a git repository; name the files with --file")
    if base is None:
        head = workspace.git("rev-parse", "--verify", "--quiet", "HEAD", check=False)
        return head.strip() or None
    try:
        commit = workspace.commit(base)
    except GitError as error:
        if os.path.lexists(workspace.cwd / base) or " " in base:
            remedy = "put a task before --diff, and files after --file"
        elif ".." in base:
            remedy = "name the base alone, without a range"
        else:
            raise
        raise GitError(f'no revision "{base}" in this repository; {remedy}') from error
    if start := workspace.git("merge-base", commit, "HEAD", check=False).strip():
        return start
    raise GitError(
        f'"{base}" shares no history with HEAD; in a shallow clone, run `git fetch --unshallow`'
    )


def _changed_lines(diff: str) -> Iterator[str]:
    """Yield each file's added and removed lines, with the headings of the enclosing functions."""
    for part in diff.split("\ndiff --git "):
        header, _, hunks = part.partition("\n@@")
        if ".hardwon/" not in header:
            lines = f"@@{hunks[: 4 * _MAX_PER_FILE]}".split("\n")
            kept = (line for line in lines if not line.startswith("\\"))
            yield "\n".join(x.rpartition("@@")[2] if x[:1] == "@" else x[1:] for x in kept)


def _first_lines(workspace: Workspace, name: str) -> str:
    path = workspace.root / name
    if path.is_symlink() or not path.is_file() or not workspace.contains(path):
        return ""
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_PER_FILE)
    except OSError:
        return ""
    return "" if b"\0" in data else data.decode("utf-8", "replace")


def read_blobs(workspace: Workspace, commit: str, paths: Sequence[str]) -> dict[str, bytes]:
    """Return the content of each path at `commit`. Skip paths that were not files old."""
    paths = [path for path in paths if "\n" not in path]
    if not paths:
        return {}
    request = "".join(f"{commit}:{path}\n" for path in paths).encode("utf-8", "replace")
    output = io.BytesIO(workspace.git_bytes("cat-file", "--batch", stdin=request, check=False))
    blobs = {}
    for path in paths:
        header = output.readline().split()
        if len(header) == 3 and header[2].isdigit():
            content = output.read(int(header[2]) + 1)[:-1]
            if header[1] == b"blob":
                blobs[path] = content
    return blobs
