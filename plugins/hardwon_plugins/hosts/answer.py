"""Build the hook's answer to one event."""

import os

from hardwon import Memory
from hardwon.plugin import Workspace
from hardwon_plugins.hosts import WHEN_TO_RECORD
from hardwon_plugins.hosts.corrections import nudge
from hardwon_plugins.hosts.events import Event
from hardwon_plugins.hosts.loaded import loaded_by
from hardwon_plugins.hosts.log import Call, Log
from hardwon_plugins.hosts.tool_calls import EDITING_TOOLS, READING_TOOLS

# For the opening text and for the lessons of one event. Hosts truncate at 10,000 bytes.
_BUDGET_BYTES = 4_500


def answer(memory: Memory, host: str, event: Event) -> tuple[str, Call]:
    """Return the text for the model, which may be empty, and the entry for the log."""
    workspace = memory.workspace
    session = memory.session(
        f"{host}/{event.session}" if event.session else None,
        budget=_BUDGET_BYTES,
        instructions=False,
        loaded=loaded_by(host, workspace, event.tool),
    )
    call = Call(event.name, host, event.session)
    opening = Log(workspace.cache).opening(host, event.session) if event.session else ""
    if event.start in ("compact", "clear"):
        session.compacted(prefix=True)
        opening = ""
    if event.start == "compact":
        # A subagent's compaction arrives without its id, so it may be any of them.
        calls = (each for each in Log(workspace.cache).calls() if each.host == host)
        for id in {each.session for each in calls if each.session.startswith(f"{event.session}/")}:
            memory.session(f"{host}/{id}", instructions=False).compacted(prefix=True)
    when = event.host.opening
    opening_due = opening == "owed" or bool(event.start and (not opening or when == "each_start"))
    if event.start and when == "first_prompt":
        return "", call._replace(opening="owed" if opening_due else "")

    parts: list[str] = []
    sent: list[str] = []
    if opening_due:
        prefix = session.prefix
        if not memory.complete:
            return "", call._replace(opening="owed")
        in_project = workspace.git_dir or (workspace.root / ".hardwon").is_dir()
        parts += [prefix, WHEN_TO_RECORD if in_project else ""]
        sent += session.sent
    if not (opening_due and event.start):
        files = [path for file in event.files if (path := _worktree_path(workspace, file))]
        use = {"read": event.tool in READING_TOOLS, "edited": event.tool in EDITING_TOOLS}
        parts.append(session.tail(event.prompt, files=files, error=event.error, **use))
        parts.append(nudge(event.prompt))
        sent += session.sent
    text = "\n\n".join(filter(None, (part.strip() for part in parts)))
    return text, call._replace(
        opening="sent" if opening_due else "", sent=sent, bytes=len(text.encode())
    )


def take_back(memory: Memory, call: Call) -> Call:
    """Let the session be sent again what did not reach the host. Return the entry for the log."""
    if call.session:
        memory.session(f"{call.host}/{call.session}", instructions=False).compacted(prefix=True)
    return call._replace(opening="owed", sent=(), bytes=0)


def _worktree_path(workspace: Workspace, file: str) -> str | None:
    """Return the file's path in this worktree, or None if it is outside the repository."""
    # An agent may read a file in another worktree of the same repository.
    if (workspace.private.parent / "worktrees").is_dir():
        folder = os.path.dirname(file)
        other = Workspace(folder) if os.path.isdir(folder) else workspace
        if other.git_dir and other.private == workspace.private and (path := other.relative(file)):
            return os.path.join(workspace.root, path)
    return file if workspace.relative(file) else None
