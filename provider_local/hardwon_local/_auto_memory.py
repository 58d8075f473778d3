"""MEMORY.md in the private tier: a list of its notes, for people and tools that read folders."""

import contextlib
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from hardwon import Record, StoreError
from hardwon.plugin import write_atomic

_HEADING = "# Memory\n\nThe active private notes. hardwon writes this list: edit the notes.\n\n"
_LINK = re.compile(r"- \[(?:\\.|[^\\\]])*\]\(<?([^>\n]*?)>?\) — ")


def update(
    folder: Path,
    name: str,
    record: Record | None,
    load_all: Callable[[], Iterable[Record]],
    *,
    new: bool,
) -> None:
    """Update one file's line in MEMORY.md. All notes are read only if the list is missing."""
    index, line = folder / "MEMORY.md", _line(record, name)
    # The list is derived: trouble with it must not fail the write that it follows.
    with contextlib.suppress(StoreError, OSError):
        if not index.exists():
            if line:
                _write(index, (_line(r, r.location.rpartition("/")[2]) for r in load_all()))
        elif new:
            with index.open("ab") as file:
                file.write(line.encode())
        else:
            text = index.read_bytes().decode("utf-8", "replace")
            lines = {m[1]: f"{x}\n" for x in text.splitlines() if (m := _LINK.match(x))}
            if lines.get(name, "") != line:
                present = {os.fsencode(x).decode("utf-8", "replace") for x in os.listdir(folder)}
                _write(index, (x for file, x in (lines | {name: line}).items() if file in present))


def _write(index: Path, lines: Iterable[str]) -> None:
    write_atomic(index, _HEADING + "".join(lines), durable=False)


def _line(record: Record | None, file: str) -> str:
    if record is None or record.status != "approved":
        return ""
    title = re.sub(r"[][\\<>`]", r"\\\g<0>", record.title)
    link = f"<{file}>" if re.search(r"[\s()]", file) else file
    until = f"until {record.expires[:10]}" if record.expires else ""
    labels = filter(None, [record.type, "agent-written" * record.agent_written, until])
    return f"- [{title}]({link}) — {', '.join(labels)}\n"
