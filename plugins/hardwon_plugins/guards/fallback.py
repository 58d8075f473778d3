"""What an agent's call gets when the guards could not be applied at all, as after a crash."""

import contextlib
import os
import re
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from hardwon.kernel import MEGABYTE, Markers
from hardwon.plugin import Workspace
from hardwon_plugins.guards.ruling import Ruling
from hardwon_plugins.guards.session import as_notice
from hardwon_plugins.guards.table import last_table

_LOOK_SECONDS = 1.0
_NOT_IN_FORCE = r"(?m)^status: *(?!approved)\w"


def on_failure(
    workspace: Workspace, session: str, paths: Sequence[str], line: str, cause: str
) -> Ruling:
    """Ask the person if a blocking guard may concern the call, and else tell them once.

    It goes by the last table of guards, and by the plain text of the lessons that are newer.
    """
    inside = filter(None, map(workspace.relative, paths))
    paths = [each for each in inside if not each.startswith((".hardwon/", ".git/hardwon/"))]
    table, known_until = last_table(workspace)
    guards = table.for_command(line) if line else table.for_paths(paths)
    newer = list(_guards_as_text(workspace, known_until))
    cause = as_notice(cause)
    problem = f"hardwon could not apply this repository's guards: {cause}. Run `hardwon doctor`."
    if any(g.action == "block" for g in guards) or any(_may_block(t, paths, line) for t in newer):
        return Ruling(True, f"{problem} A blocking guard may concern this call.", ask=True)
    is_new = (table.ids or newer) and Markers(workspace.cache, session).is_new("failed", cause)
    return Ruling(notice=problem if is_new else "")


def _may_block(guards: str, paths: Sequence[str], line: str) -> bool:
    commands = " ".join(re.findall(r"""\b(?:command|before)["']?\s*:([^#]*)""", guards))
    on_files = not commands or re.search(r"\b(?:forbid|protect|require|match)\b", guards)
    shared = set(re.findall(r"\w{2,}", line)) & set(re.findall(r"\w+", commands))
    return bool(re.search(r"action\W+block", guards) and (shared or (paths and on_files)))


def _guards_as_text(workspace: Workspace, since: float) -> Iterator[str]:
    """Yield the front matter from `guards:` on of each lesson that has it, and "" if time is up."""
    until = time.monotonic() + _LOOK_SECONDS
    for top in (workspace.root / ".hardwon", workspace.private, workspace.home / "memory"):
        for folder, below, names in os.walk(top):
            below[:] = [name for name in below if name[0] != "."]
            for file in (Path(folder, name) for name in names):
                if time.monotonic() > until:
                    yield ""
                    return
                with contextlib.suppress(OSError):
                    if file.is_file() and file.stat().st_ctime >= since:
                        with file.open(encoding="utf-8", errors="replace") as stream:
                            head = stream.read(4 * MEGABYTE).partition("\n---")[0]
                        if not re.search(_NOT_IN_FORCE, head):
                            yield from re.findall(r"""(?s)\bguards["']?\s*:(.*)""", head)
