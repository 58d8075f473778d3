"""What git says has changed."""

from __future__ import annotations

from typing import NamedTuple

from hardwon._errors import GitError
from hardwon._workspace import Workspace

_MAX_CODE = 20_000
_DIFF = ("diff", "--no-ext-diff", "--no-textconv", "--no-color", "--no-renames")


class Change(NamedTuple):
    """The files and lines that differ from `start`, which is None before the first commit."""

    start: str | None
    files: list[str]
    code: str


def read_change(workspace: Workspace, base: str | None) -> Change:
    """Everything since HEAD, or since the merge base with `base`: staged, unstaged, untracked."""
    start = _start(workspace, base)
    names = workspace.git("ls-files", "-z", "--others", "--exclude-standard")
    code = ""
    if start is None:
        names += workspace.git("ls-files", "-z")
    else:
        names += workspace.git(*_DIFF, "--name-only", "-z", start, "--")
        names += workspace.git(*_DIFF, "--name-only", "-z", "--cached", start, "--")
        code = _changed_lines(workspace.git(*_DIFF, "--unified=0", start, "--"))
    files = {name for name in names.split("\0") if name and not name.startswith(".hardwon/")}
    return Change(start, sorted(files), code)


def _start(workspace: Workspace, base: str | None) -> str | None:
    if workspace.git_dir is None:
        raise GitError(f"{workspace.root} is not in a git repository; name the files with --file")
    if base is None:
        return (
            workspace.git("rev-parse", "--verify", "--quiet", "HEAD", check=False).strip() or None
        )
    if start := workspace.git("merge-base", workspace.commit(base), "HEAD", check=False).strip():
        return start
    raise GitError(
        f'"{base}" shares no history with HEAD; in a shallow clone, run `git fetch --unshallow`'
    )


def _changed_lines(diff: str) -> str:
    lines, ours = [], False
    for line in diff.split("\n"):
        if line.startswith("diff --git "):
            ours = ".hardwon/" in line
        elif line.startswith("@@") and not ours:
            lines.append(line.rpartition("@@")[2])
        elif line[:1] in ("+", "-") and line[:4] not in ("+++ ", "--- ") and not ours:
            lines.append(line[1:])
    return "\n".join(lines)[:_MAX_CODE]
