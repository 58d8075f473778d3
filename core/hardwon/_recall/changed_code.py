"""The pending change as recall sees it: every name, and a bounded sample of the changed lines."""

import re
from collections.abc import Iterator

from hardwon._change.listing import start_commit
from hardwon._change.model import Change, FileChange
from hardwon._change.reader import pending_change
from hardwon._system.files import MEGABYTE
from hardwon._system.workspace import Workspace

# Each file has a share, so that a lock file cannot crowd out the code beside it.
_MAX_CODE = 60_000
_MAX_PER_FILE = 6000
_MAX_NEW_FILES = 100
_MAX_COMPARED_FILES = 1000
_HEADING = re.compile(r"[A-Za-z_$].{0,79}")  # Git's own rule for the line that starts a function.


def recalled_change(workspace: Workspace, base: str | None) -> Change:
    """Return the change since HEAD, or the merge base with `base`. No huge file is read."""
    start = start_commit(workspace, base)
    return pending_change(workspace, start, base, limit=MEGABYTE, names_only=True)


def changed_code(change: Change) -> str:
    """Return the added and removed lines, with the headings of the enclosing functions."""
    files = [file for file in change.files if file.old_path][:_MAX_COMPARED_FILES]
    files += [file for file in change.files if not file.old_path][:_MAX_NEW_FILES]
    share = min(max(_MAX_CODE // max(len(files), 1), _MAX_PER_FILE // 10), _MAX_PER_FILE)
    code = ""
    for file in files:
        if len(code) < _MAX_CODE and (
            text := "\n".join(_lines(file)) if file.before else file.after
        ):
            code += f"{text[:share]}\n"
    return code[:_MAX_CODE]


def _lines(file: FileChange) -> Iterator[str]:
    old, searched, growth = file.before.split("\n"), 0, 0
    for removed, added in file.hunks:
        start = (removed[0].number if removed else added[0].number - growth) - 1
        if heading := next(filter(None, map(_HEADING.match, reversed(old[searched:start]))), None):
            yield heading[0]
        yield from (line.text for line in (*removed, *added))
        searched, growth = start, growth + len(added) - len(removed)
