"""What the hook has to say to one event."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from hardwon.plugin import Workspace
from hardwon_plugins.hosts import WHEN_TO_RECORD
from hardwon_plugins.hosts.events import Event
from hardwon_plugins.hosts.loaded import loaded_by
from hardwon_plugins.hosts.log import Call, Log

if TYPE_CHECKING:
    from hardwon import Memory

# For the opening text and for the lessons of one event. Hosts cut what passes 10,000 bytes.
_BUDGET = 4_500


def answer(memory: Memory, host: str, event: Event) -> tuple[str, Call]:
    """The text for the model, which may be empty, and the line for the log."""
    workspace = memory.workspace
    session = memory.session(
        f"{host}/{event.session}" if event.session else None,
        budget=_BUDGET,
        instructions=False,
        loaded=loaded_by(host, workspace),
    )
    call = Call(event.name, host, event.session)
    opening = Log(workspace.cache).opening(host, event.session) if event.session else ""
    if event.start in ("compact", "clear"):
        session.compacted(prefix=True)
        opening = ""
    due = opening == "owed" or bool(event.start and not opening)
    if host == "gemini" and event.start:
        # Gemini loses start context on /clear, and on resuming it loses the prompt that had it.
        return "", call._replace(opening="owed" if due else "")

    parts: list[str] = []
    sent: list[str] = []
    if due:
        prefix = session.prefix
        if not memory.complete:
            return "", call._replace(opening="owed")
        in_project = workspace.git_dir or (workspace.root / ".hardwon").is_dir()
        parts += [prefix, WHEN_TO_RECORD if in_project else ""]
        sent += session.sent
    if not (due and event.start):
        files = [path for file in event.files if (path := _here(workspace, file))]
        parts.append(session.tail(event.prompt, files=files, error=event.error))
        sent += session.sent
    text = "\n\n".join(filter(None, (part.strip() for part in parts)))
    return text, call._replace(opening="sent" if due else "", sent=sent, bytes=len(text.encode()))


def _here(workspace: Workspace, file: str) -> str | None:
    """The file, if it is this repository's. An agent may reach into another worktree."""
    if (workspace.private.parent / "worktrees").is_dir():
        folder = os.path.dirname(file)
        other = Workspace(folder) if os.path.isdir(folder) else workspace
        if other.git_dir and other.private == workspace.private and (path := other.relative(file)):
            return os.path.join(workspace.root, path)
    return file if workspace.relative(file) else None
