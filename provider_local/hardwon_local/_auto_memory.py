"""MEMORY.md in the private tier: a list of its notes, for people and tools that read folders."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from hardwon import HardwonError, Record
from hardwon.plugin import read_text, write_atomic

_HEADING = "# Memory\n\nThe active private notes. hardwon writes this list: edit the notes.\n\n"
_LINK = re.compile(r"- \[(?:\\.|[^\\\]])*\]\(<?([^>\n]*?)>?\) — ")
_MAX_SIZE = 64 * 1024 * 1024


def update(
    folder: Path, name: str, record: Record | None, load_all: Callable[[], Iterable[Record]]
) -> None:
    """Bring the line of one file up to date. Only a missing list means reading all the notes."""
    index = folder / "MEMORY.md"
    listed = record is not None and record.status == "approved"
    # The list is derived: trouble with it must not fail the write that it follows.
    with contextlib.suppress(HardwonError, OSError):
        if index.exists():
            lines = read_text(index, limit=_MAX_SIZE).splitlines()
            before = {match[1]: line for line in lines if (match := _LINK.match(line))}
            if not (listed or name in before):
                return
            present = set(os.listdir(folder)) - {name}
            after = {file: line for file, line in before.items() if file in present}
        elif listed:
            active = (each for each in load_all() if each.status == "approved")
            after = {(file := Path(each.location).name): _line(each, file) for each in active}
        else:
            return
        after |= {name: _line(record, name)} if record and listed else {}
        text = "".join(f"{after[file]}\n" for file in sorted(after))
        write_atomic(index, _HEADING + text, durable=False)


def _line(record: Record, file: str) -> str:
    title = re.sub(r"[][\\<>`]", r"\\\g<0>", record.title)
    link = f"<{file}>" if re.search(r"[\s()]", file) else file
    until = f"until {record.expires[:10]}" if record.expires else ""
    labels = filter(None, [record.type, "agent-written" * record.agent_written, until])
    return f"- [{title}]({link}) — {', '.join(labels)}"
