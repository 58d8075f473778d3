"""`protect`: the files in the scope are not edited, renamed or deleted. New ones may be added."""

from collections.abc import Iterator, Mapping

from hardwon import InputError
from hardwon.plugin import Change, Workspace
from hardwon_plugins.guards.long_lived import LongLived
from hardwon_plugins.guards.model import Breach, Guard

name = "protect"
keys: Mapping[str, type] = {"protect": bool, "instead": str}


def validate(guard: Guard) -> None:
    if not guard.value:
        raise InputError("`protect: false` protects nothing; remove the guard")


def check_change(guard: Guard, change: Change) -> Iterator[Breach]:
    advice = f"; instead: {guard.options['instead']}" if "instead" in guard.options else ""
    branches = change.workspace and LongLived(change.workspace, change)
    for file in change.files:
        inside = file.is_submodule and guard.covers(f"{file.old_path}/*")
        if not (file.old_path and (inside or guard.covers(file.old_path))):
            continue
        renamed = file.path != file.old_path
        if not (file.deleted or renamed) and file.after and file.before == file.after:
            continue  # Only its mode, encoding or line ends differ.
        if guard.excuses(file.old_path) or guard.excuses(file.before):
            continue
        if change.is_committed(file.old_path) and (not branches or branches.is_changed_by(file)):
            verb = "deleted" if file.deleted else "renamed" if renamed else "edited"
            lines = [line.number for hunk in file.hunks[:1] for line in hunk.added or hunk.removed]
            line = 0 if file.deleted else min(lines, default=1)
            subject = file.old_path if renamed else "this file"
            yield Breach(f"{subject} is protected, and is {verb} here{advice}", file.path, line)


def try_example(guard: Guard, example: str, workspace: Workspace) -> bool:
    """An example is the path of an edited file."""
    return guard.covers(example) and not guard.excuses(example)
