"""Files that git converts between a commit and the disk, so that like is compared with like.

Git itself runs each filter, so one runs only if the user's own git config defines it.
"""

import os
from collections.abc import Iterable

from hardwon._system import questions as git
from hardwon._system.workspace import Workspace

_CONVERTING = ("filter", "working-tree-encoding", "ident")  # Line ends never count as a change.


def converted_files(workspace: Workspace, paths: Iterable[str]) -> dict[str, str]:
    """Map each converted file to its filter's name, or to "" if something else converts it."""
    names = b"".join(os.fsencode(path) + b"\0" for path in paths)
    asked = ("check-attr", "-z", "--stdin", *_CONVERTING)
    listed = workspace.git_bytes(*asked, stdin=names, check=False) if names else b""
    fields, found = iter(os.fsdecode(listed).split("\0")), dict[str, str]()
    for path, name, value in zip(fields, fields, fields, strict=False):
        if value not in ("unspecified", "unset"):
            found.setdefault(path, value if name == "filter" else "")
    return found


def as_checked_out(workspace: Workspace, path: str, blob: str) -> bytes:
    """Return a blob as git would write it to this path."""
    return workspace.git_bytes("cat-file", "--filters", f"--path={path}", blob) if blob else b""


def as_committed(workspace: Workspace, path: str) -> bytes:
    """Return a tracked file as git would store it. Unlike `hash-object`, a diff writes nothing."""
    options = ("--text", "--no-textconv", "--no-ext-diff", "--no-color", git.empty_tree(workspace))
    lines = workspace.git_bytes("diff", *options, "--", path).partition(b"\n@@")[2].split(b"\n")
    return b"".join(line[1:] + b"\n" for line in lines if line.startswith(b"+"))
