"""Telling what a merge, a cherry-pick or a rebase brings by itself from what it only takes over."""

import bisect
import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from hardwon._change.model import Change, FileChange, Texts, differences, split_lines
from hardwon._system.workspace import Workspace

# The markers of a conflict, with the common ancestor's lines where git shows them.
_CONFLICT = r"(?m)^(?:\|{7}(?: .*)?\n(?:(?![<=]{7}).*\n)*)?(?:={7}|[<>]{7} .*)$"


class Side(NamedTuple):
    """A commit whose work is taken over: all of it in a merge, or else what it did `since`."""

    commit: str
    since: str = ""


def sides_in_progress(workspace: Workspace) -> list[Side]:
    """Return what git is merging or replaying into HEAD. This runs nothing."""

    def named_in(name: str) -> list[str]:
        return re.findall(r"(?m)^[0-9a-f]{40,64}\b", workspace.git_file(name).decode("latin-1"))

    # In its pre-merge-commit hook, git names the commits only in the environment.
    merged = named_in("MERGE_HEAD") or re.findall(r"\bGITHEAD_(\w{40,64})", " ".join(os.environ))
    picked = named_in("CHERRY_PICK_HEAD")
    if any(os.path.isdir(f"{workspace.git_dir}/rebase-{how}") for how in ("merge", "apply")):
        picked = picked or named_in("REBASE_HEAD")  # It can outlast its rebase.
    return [*map(Side, merged)] or [Side(commit, f"{commit}^") for commit in picked]


def without_side(
    files: Sequence[FileChange],
    from_side: Change,
    touched: dict[str, bool],
    ancestor: Callable[..., str],
) -> Iterator[FileChange]:
    """Yield the files without what a side explains.

    Args:
        from_side: The same result, measured from the side.
        touched: The paths that the side changed, and whether the result should gain each.
        ancestor: Returns what a file held before the sides parted, given its names.
    """
    others = {file.path: file for file in from_side.files}
    for file in files:
        other = others.pop(file.path, None)
        their_name = other.old_path if other and file.old_path else ""
        if touched.keys().isdisjoint([file.path, file.old_path, their_name]):
            yield file
        elif other:
            yield _combined(file, other, partial(ancestor, file.old_path, other.old_path))
    yield from (file for file in others.values() if file.deleted and touched.get(file.path))


def _combined(file: FileChange, other: FileChange, ancestor: Callable[[], str]) -> FileChange:
    def read() -> Texts:
        before = taken_over(file.before, other.before, file.after, ancestor)
        return before, file.after, file.problem or other.problem

    if file.deleted or not (file.old_path and other.old_path):
        return file if file.old_path else other
    old_path = file.path if other.old_path == file.path else file.old_path
    return FileChange(file.path, old_path, read, is_submodule=file.is_submodule)


def taken_over(ours: str, theirs: str, result: str, ancestor: Callable[[], str]) -> str:
    """Return `result` as it would be without the lines in which it differs from both parents."""
    old, other, new = map(split_lines, (ours, theirs, result))
    markers = {line for found in re.findall(_CONFLICT, result) for line in found.split("\n")}
    their_hunks, lines, done = list(differences(other, new)), list[str](), 0
    common = cache(lambda: set(split_lines(ancestor())))
    for removed, added in differences(old, new):
        first = bisect.bisect_left(their_hunks, added.start, key=lambda hunk: hunk[1].stop)
        last = bisect.bisect_right(their_hunks, added.stop, key=lambda hunk: hunk[1].start)
        near = their_hunks[first:last]
        own = {n for _, numbers in near for n in numbers if n in added and new[n] not in markers}
        lost, lost_there = [old[n] for n in removed], {other[n]: 1 for a, _ in near for n in a}
        if own:  # A new line may be an edit of either parent's.
            lost += [text for text in lost_there if text not in lost]
        else:
            # Both parents wrote something here, and the result has neither's.
            is_gap = lost and lost_there and not (added and all(there for _, there in near))
            dropped = set(lost) - common() if is_gap and lost_there.keys() - common() else ()
            lost = [text for text in lost if text in lost_there or text in dropped]
        at = min(own, default=added.start)
        lines += [*new[done:at], *lost, *(new[n] for n in range(at, added.stop) if n not in own)]
        done = added.stop
    lines += new[done:]
    return result if lines == new else "".join(f"{line}\n" for line in lines)
