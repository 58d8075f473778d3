"""The hosts that hardwon knows. To add one, write a module with a `HOST`, and name it here."""

import os
from importlib import import_module

from hardwon.plugin import Workspace
from hardwon_plugins.hosts.host import Host, Payload, string
from hardwon_plugins.hosts.paths import nearest_folder

HOSTS = ("claude", "codex", "gemini", "copilot", "cursor")


def host_named(name: str) -> Host:
    host: Host = import_module(f"{__name__}.{name}").HOST
    return host


def caller(name: str, payload: Payload, cwd: str) -> Host | None:
    """Return the host that ran `hardwon hook NAME`, or None if its own entry will answer it.

    Cursor and Copilot, in a terminal or in VS Code, also run the hooks in Claude Code's settings.
    """
    if name != "cursor" and "cursor_version" in payload:
        return None
    transcript = string(payload, "transcript_path")
    # Only VS Code gives Copilot's tools names in snake case, or has its transcript there.
    in_editor = "copilot-chat" in transcript or "hookEventName" in payload
    in_editor |= "_" in string(payload, "tool_name")
    copilot = "vscode" if in_editor and "timestamp" in payload else "copilot"
    if name == "claude" and "timestamp" in payload and (in_editor or _is_copilots(transcript)):
        host = host_named(copilot)
        root = Workspace(nearest_folder(os.path.join(cwd, string(payload, "cwd")))).root
        return None if (root / host.files[0].path).is_file() else host
    return host_named(copilot if name == "copilot" else name)


def _is_copilots(transcript: str) -> bool:
    return os.path.basename(transcript) in ("", "events.jsonl")
