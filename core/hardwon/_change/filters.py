"""Files that git converts between a commit and the disk, so that like is compared with like."""

import contextlib
import os
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from hardwon._system import questions as git
from hardwon._system.files import MEGABYTE
from hardwon._system.workspace import Workspace

_CONVERTING = ("filter", "working-tree-encoding", "ident")  # Line ends never count as a change.


def converted_files(workspace: Workspace, paths: Iterable[str]) -> dict[str, str]:
    """Map each converted file to its filter, or to "". Git runs only if there may be one."""

    @cache
    def mentions(file: Path, words: str = "|".join(_CONVERTING)) -> bool:
        with contextlib.suppress(OSError):
            if file.is_file() and file.stat().st_size <= MEGABYTE:
                return bool(re.search(rf"(?i)\s(?:{words})\b", file.read_text("latin-1")))
        return False

    paths, common = list(paths), workspace.private.parent
    user = Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git")
    folders = {
        above for each in set(map(os.path.dirname, paths)) for above in Path(each, "x").parents
    }
    files = [workspace.root / folder / ".gitattributes" for folder in folders]
    configs = (common / "config", user / "config", Path(os.path.expanduser("~/.gitconfig")))
    if not (
        any(map(mentions, [*files, common / "info/attributes", user / "attributes"]))
        or any(mentions(config, "attributesFile") for config in configs)
    ):
        return {}
    names = b"".join(os.fsencode(path) + b"\0" for path in paths)
    listed = workspace.git_bytes(
        "check-attr", "-z", "--stdin", *_CONVERTING, stdin=names, check=False
    )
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
