"""Turning the files that a user names, and git's pending change, into a query."""

import os
from collections.abc import Iterable

from hardwon._base.errors import Warn
from hardwon._base.value import replace
from hardwon._model.results import Query
from hardwon._system.workspace import Workspace


def with_change(
    query: Query, workspace: Workspace, files: Iterable[str], diff: bool | str, warn: Warn
) -> Query:
    """Add the files, a folder's files, and with `diff` the changed files and lines, to a query."""
    paths = []
    for file in filter(None, files):
        if (inside := workspace.relative(file)) and os.path.isdir(workspace.root / inside):
            inside = next(iter(workspace.through_symlinks([inside])), inside)
            below = "" if inside == "." else f"{inside}/"
            held = [f for f in workspace.files() if f.startswith(below)]
            paths += [inside, *(held or filter(None, [below]))]  # A submodule lists none.
        elif inside:
            paths.append(inside)
        else:
            warn(f"{file} is outside the repository, so no lesson is scoped to it")
    if diff:
        from hardwon._recall.changed_code import changed_code, recalled_change

        change = recalled_change(workspace, diff if isinstance(diff, str) else None)
        paths += change.names
        query = replace(query, code=changed_code(change), base=change.start)
    return replace(query, files=tuple(dict.fromkeys(paths)))


def with_other_spellings(query: Query, workspace: Workspace) -> Query:
    """Add the real paths of files behind symlinks, and say whether letter case counts here."""
    if not query.files:
        return query
    files = dict.fromkeys([*query.files, *workspace.through_symlinks(query.files)])
    return replace(query, files=tuple(files), ignore_case=workspace.ignores_case)
