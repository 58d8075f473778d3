"""Parse each host's hook payload into a common Event."""

import os
import re
from typing import NamedTuple

from hardwon_plugins.hosts.host import Host, Kind, Payload, string
from hardwon_plugins.hosts.known import host_named
from hardwon_plugins.hosts.paths import in_command, in_prompt, unique_paths
from hardwon_plugins.hosts.tool_calls import ToolCall

# A pasted log says what it is about at one end or the other.
_KEPT_AT_EACH_END = 2_000


class Event(NamedTuple):
    """What happened in a host.

    Attributes:
        payload: All that the host gave.
        name: The host's own name for it.
        session: The conversation's id. A subagent has its own.
        cwd: The agent's working directory.
        start: How the conversation started: startup, resume, compact or clear.
        prompt: What the user asked.
        files: Absolute paths that were read, edited or named.
        error: The output of a command that failed.
        tool: The tool that has just run.
    """

    host: Host
    payload: Payload
    name: str
    session: str
    cwd: str
    start: str = ""
    prompt: str = ""
    files: tuple[str, ...] = ()
    error: str = ""
    tool: str = ""

    @property
    def kind(self) -> Kind | None:
        return self.host.events.get(self.name)

    @property
    def shared_id(self) -> str:
        """The name that a session shares with its subagents."""
        return f"{self.host.name}/{self.session.partition('/')[0]}"

    def tool_call(self) -> ToolCall:
        folder = string(self.payload, "cwd")
        return ToolCall(self.payload, folder if os.path.isabs(folder) else self.cwd)


def bare_event(host: Host, payload: Payload, cwd: str) -> Event:
    """Return an event with only its name, session and working directory."""
    ids = filter(None, (string(payload, host.session_key), string(payload, "agent_id")))
    # In Codex, `cwd` is that of the one command.
    folder = string(payload, "workspace_cwd") or string(payload, "cwd") or _first_root(payload)
    name = string(payload, "hook_event_name")
    return Event(host, payload, name, "/".join(ids), os.path.abspath(os.path.join(cwd, folder)))


def read_event(host_name: str, payload: Payload, cwd: str) -> Event | None:
    """Return the event in a payload, or None if it needs no lessons."""
    event = bare_event(host_named(host_name), payload, cwd)
    if event.kind == "start":
        return event._replace(start=string(payload, "source") or "startup")
    if event.kind == "prompt":
        prompt = _head_and_tail(_user_prompt(string(payload, "prompt")))
        return event._replace(prompt=prompt, files=in_prompt(prompt, event.cwd))
    if event.kind == "after_tool":
        event = _after_tool(event)
        return event if event.files or event.error else None
    return None


def _after_tool(event: Event) -> Event:
    call, host, payload = event.tool_call(), event.host, event.payload
    event = event._replace(tool=call.name)
    if call.is_shell:
        files = in_command(_head_and_tail(call.command), call.folder)
        return event._replace(files=files, error=_head_and_tail(host.failure(payload) or ""))
    response = payload.get("tool_response")
    if isinstance(response, dict) and response.get("error"):
        return event  # Gemini would drop the lessons, and they would count as sent.
    return event._replace(files=unique_paths(call.paths()))


def _first_root(payload: Payload) -> str:
    """Return Cursor's first workspace folder, which on Windows it writes as `/c:/…`."""
    roots = payload.get("workspace_roots")
    root = string({"": roots[0]}, "") if isinstance(roots, list) and roots else ""
    return root and re.sub(r"^/(?=[A-Za-z]:)", "", root)


def _user_prompt(prompt: str) -> str:
    """Return the prompt without what Gemini adds: hook context and the text of `@files`."""
    if prompt.lstrip().startswith("<hook_context>"):
        prompt = prompt.rpartition("</hook_context>")[2]
    return prompt.partition("--- Content from referenced files ---")[0].strip()


def _head_and_tail(text: str) -> str:
    if len(text) <= 2 * _KEPT_AT_EACH_END:
        return text
    return f"{text[:_KEPT_AT_EACH_END]}\n{text[-_KEPT_AT_EACH_END:]}"
