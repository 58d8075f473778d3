"""Listing the files that a change touches, and where their contents are. None is read here."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hardwon._base.errors import GitError
from hardwon._change.merging import sides_in_progress
from hardwon._system import questions as git
from hardwon._system.objects import with_trees
from hardwon._system.workspace import Workspace

ON_DISK = "on disk"

_RAW = ("--raw", "-z", "--no-abbrev", "--no-ext-diff")
_ONLY_POINTERS = "--ignore-submodules=dirty"
_SUBMODULE = "160000"
_UNSHALLOW = "in a shallow clone, run `git fetch --unshallow`"


class Entry(NamedTuple):
    """A changed file. A blob is a hash, `ON_DISK`, or empty where there is no regular file."""

    path: str
    old_path: str = ""
    old_blob: str = ""
    new_blob: str = ON_DISK
    deleted: bool = False
    is_submodule: bool = False


def start_commit(workspace: Workspace, base: str | None) -> str | None:
    """Return HEAD, or its merge base with `base`. Return None before the first commit."""
    if workspace.git_dir is None:
        raise GitError(f"{workspace.root} is not in a git repository; name the files with --file")
    if base is None:
        return git.head(workspace) or None
    try:
        commit = workspace.commit(base)
    except GitError as error:
        workspace.runner.require_usable()
        if os.path.lexists(workspace.cwd / base) or " " in base:
            remedy = "put a task before --diff, and files after --file"
        elif ".." in base:
            remedy = "name the base alone, without a range"
        else:
            raise
        raise GitError(f'no revision "{base}" in this repository; {remedy}') from error
    merged = (side.commit for side in sides_in_progress(workspace) if not side.since)
    if start := git.merge_base(workspace, commit, *merged):
        return start
    raise GitError(f'"{base}" shares no history with HEAD; {_UNSHALLOW}')


def pending_entries(
    workspace: Workspace, start: str | None, under: Sequence[str], *, staged: bool, names_only: bool
) -> list[Entry]:
    """List what differs from `start`: in git's index if `staged`, or else in the working tree.

    With `names_only`, git reads no file to find renames, and files in submodules are named.
    """
    tree, renames = start or git.empty_tree(workspace), not names_only
    options = ["--no-relative", tree, "--", *under]
    if not names_only:
        options.insert(0, _ONLY_POINTERS)
    if staged:
        return list(_parse(_raw_diff(workspace, "diff", "--cached", *options, renames=renames)))
    try:
        entries = list(_parse(_raw_diff(workspace, "diff", *options, renames=renames)))
    except GitError:
        # A partial clone lacks what `diff` compares. `diff-index` reads no content, and so it
        # also lists a file that was only touched.
        raw = with_trees(workspace, "diff-index", *_RAW, *options)
        edited = {*git.changed_files(workspace, "--cached", tree)}
        edited.update(git.list_files(workspace, "modified"))
        entries = [e for e in _parse(_fields(raw)) if e.path in edited or e.is_submodule]
    sparse = workspace.is_sparse
    for number, entry in enumerate(entries):
        if entry.new_blob and (not sparse or os.path.lexists(workspace.root / entry.path)):
            entries[number] = entry._replace(new_blob=ON_DISK)
    entered = (each for each in entries if names_only and each.is_submodule)
    inner = [e for each in entered for e in _inside(workspace, each, tree)]
    # Git lists a nested repository as its folder.
    new = (path for path in git.untracked(workspace, under) if names_only or path[-1] != "/")
    return [*entries, *inner, *map(Entry, new)]


def commit_entries(workspace: Workspace, commit: str, *, reverse: bool) -> list[Entry]:
    """List what a commit changed from its first parent or, with `reverse`, the opposite."""
    options = ["-r", "--root", "--no-commit-id", "--diff-merges=first-parent", _ONLY_POINTERS]
    if reverse:
        options.append("-R")
    return list(_parse(_raw_diff(workspace, "diff-tree", *options, commit, "--")))


def paths_between(workspace: Workspace, old: str, new: str) -> dict[str, bool]:
    """Map each path that differs to whether it is new. An `old` that does not exist is empty."""
    old = (old and git.resolve(workspace, old)) or git.empty_tree(workspace)
    raw = with_trees(workspace, "diff-tree", "-r", *_RAW, old, new, "--")
    return {entry.path: not entry.old_path for entry in _parse(_fields(raw))}


def range_entries(workspace: Workspace, base: str, tip: str) -> tuple[str, list[Entry]]:
    """Return the merge base of two revisions, and list what `tip` has changed since."""
    start = workspace.git("merge-base", workspace.commit(base), tip, check=False).strip()
    if not start:
        raise GitError(f'"{base}" shares no history with {tip[:12]}; {_UNSHALLOW}')
    return start, list(_parse(_raw_diff(workspace, "diff-tree", "-r", start, tip, "--")))


def entries_by_commit(workspace: Workspace, commits: Sequence[str]) -> dict[str, list[Entry]]:
    """List what each of these commits changed, with one call of git."""
    if not commits:
        return {}
    stdin = "".join(f"{commit}\n" for commit in commits).encode()
    options = ("-r", "--stdin", "--always", "--format=%H", "--no-show-signature", _ONLY_POINTERS)
    fields = _raw_diff(workspace, "diff-tree", *options, stdin=stdin)
    next(fields)
    # Each commit's entries end where the next commit's hash stands in place of a header.
    return {commit: list(_parse(fields)) for commit in commits}


def _inside(workspace: Workspace, submodule: Entry, tree: str) -> list[Entry]:
    """List the changed files of a submodule by name alone, or else its folder."""
    name, listed = submodule.path, b""
    if not os.path.isdir(folder := workspace.root / name) or os.path.islink(folder):
        return []
    if os.path.exists(folder / ".git"):
        old = workspace.git("rev-parse", "--verify", "--quiet", f"{tree}:{name}", check=False)
        diff = ("diff", "--name-only", "--no-renames", "-z", old.strip(), "--")
        listed = workspace.git_bytes("-C", name, *diff if old else ("ls-files", "-z"), check=False)
    return [Entry(f"{name}/{path}", new_blob="") for path in _fields(listed.rstrip(b"\0"))]


def _raw_diff(
    workspace: Workspace, command: str, *options: str, renames: bool = True, stdin: bytes = b""
) -> Iterator[str]:
    """List the changed files. Finding edited renames needs content that a clone may lack."""
    if renames:
        with contextlib.suppress(GitError):
            arguments = (command, *_RAW, "--find-renames", *options)
            return _fields(workspace.git_bytes(*arguments, stdin=stdin))
    return _fields(workspace.git_bytes(command, *_RAW, "--no-renames", *options, stdin=stdin))


def _fields(raw: bytes) -> Iterator[str]:
    return iter(os.fsdecode(raw).split("\0"))


def _parse(fields: Iterator[str]) -> Iterator[Entry]:
    for header in fields:
        if not header.lstrip().startswith(":"):
            return
        old_mode, new_mode, old_blob, new_blob, status = header.lstrip("\n:").split()
        old_path = path = next(fields)
        if status[0] in "RC":
            path = next(fields)
        yield Entry(
            path,
            "" if status[0] in "AC" else old_path,
            old_blob if old_mode.startswith("100") and status[0] != "C" else "",
            new_blob if new_mode.startswith("100") else "",
            deleted=status == "D",
            is_submodule=_SUBMODULE in (old_mode, new_mode),
        )
