"""Parse each host's hook payload into a common Event."""

import json
import os
import re
from typing import Any, NamedTuple

from hardwon_plugins.hosts.paths import in_command, in_patch, in_prompt

HOSTS = ("claude", "codex", "gemini")

_STARTS = ("SessionStart", "SubagentStart")
_PROMPTS = ("UserPromptSubmit", "BeforeAgent")
_AFTER_TOOL = ("PostToolUse", "PostToolUseFailure", "AfterTool")
_SHELLS = ("Bash", "run_shell_command")
_PATH_KEYS = {
    **dict.fromkeys(("Read", "Edit", "MultiEdit", "Write"), "file_path"),
    **dict.fromkeys(("read_file", "replace", "write_file"), "file_path"),
    "NotebookEdit": "notebook_path",
}

# A pasted log says what it is about at one end or the other.
_KEPT_AT_EACH_END = 2_000
_TRANSCRIPT_TAIL_BYTES = 1024 * 1024
_LOOKS_FAILED = (
    r"(?im)^(?:Traceback \(most recent|FAIL(?:ED)?\b|fatal:|panic:|npm (?:ERR!|error)"
    r"|[\w.]{0,80}(?:error|exception)(?:\[\w{1,10}\])?:)|: command not found$|: error[: ]"
)


class Event(NamedTuple):
    """What happened in a host.

    Attributes:
        name: The host's own name for it.
        session: The conversation's id. A subagent has its own.
        cwd: The agent's working directory.
        start: How the conversation started: startup, resume, compact or clear.
        prompt: What the user asked.
        files: Absolute paths that were read, edited or named.
        error: The output of a command that failed.
        tool: The tool that has just run.
    """

    name: str
    session: str
    cwd: str
    start: str = ""
    prompt: str = ""
    files: tuple[str, ...] = ()
    error: str = ""
    tool: str = ""


def read_event(host: str, payload: dict[str, Any], cwd: str) -> Event | None:
    """Return the event in a payload, or None if it needs no lessons."""
    if "cursor_version" in payload:  # Cursor runs Claude Code's hooks, and is served over MCP.
        return None
    session = "/".join(filter(None, (_string(payload, "session_id"), _string(payload, "agent_id"))))
    name = _string(payload, "hook_event_name")
    event = Event(name, session, os.path.abspath(os.path.join(cwd, _string(payload, "cwd"))))
    if name in _STARTS:
        return event._replace(start=_string(payload, "source") or "startup")
    if name in _PROMPTS:
        prompt = _head_and_tail(_user_prompt(_string(payload, "prompt")))
        return event._replace(prompt=prompt, files=in_prompt(prompt, event.cwd))
    if name in _AFTER_TOOL:
        event = _after_tool(host, payload, event._replace(tool=_string(payload, "tool_name")))
        # In Codex, `cwd` is that of the one command.
        event = event._replace(cwd=_string(payload, "workspace_cwd") or event.cwd)
        return event if event.files or event.error else None
    return None


def _after_tool(host: str, payload: dict[str, Any], event: Event) -> Event:
    tool, tool_input = _string(payload, "tool_name"), payload.get("tool_input")
    if tool in _SHELLS:
        folder = os.path.join(event.cwd, _string(tool_input, "dir_path"))
        files = in_command(_head_and_tail(_string(tool_input, "command")), folder)
        return event._replace(files=files, error=_head_and_tail(_failure_output(host, payload)))
    response = payload.get("tool_response")
    if host == "gemini" and isinstance(response, dict) and response.get("error"):
        return event  # Gemini would drop the lessons, and they would count as sent.
    if tool == "apply_patch":
        return event._replace(files=in_patch(_string(tool_input, "command"), event.cwd))
    if tool in _PATH_KEYS and (path := _string(tool_input, _PATH_KEYS[tool])):
        return event._replace(files=(os.path.join(event.cwd, path),))
    return event


def _failure_output(host: str, payload: dict[str, Any]) -> str:
    """Return a failed shell command's output, without the host's wrapping."""
    if host == "claude":
        error = "" if payload.get("is_interrupt") else _string(payload, "error")
        return re.sub(r"\AExit code \d+\s*", "", error)
    if host == "gemini":
        content = _string(payload.get("tool_response"), "llmContent")
        output, _, status = content.rpartition("\nExit Code: ")
        output = output.partition("Output: ")[2].strip() or output
        return output if re.match(r"-?[1-9]", status) else ""
    output = _string(payload, "tool_response")
    code = _exit_code(_string(payload, "transcript_path"), _string(payload, "tool_use_id"))
    failed = re.search(_LOOKS_FAILED, _head_and_tail(output)) if code is None else code != 0
    return output if failed else ""


def _exit_code(transcript: str, call: str) -> int | None:
    """Read a command's exit code from Codex's transcript, the only place that has it."""
    if not (call and os.path.isfile(transcript)):
        return None
    try:
        with open(transcript, "rb") as file:
            file.seek(max(os.path.getsize(transcript) - _TRANSCRIPT_TAIL_BYTES, 0))
            lines = file.read().splitlines()
        for line in reversed(lines):
            if b'"item_completed"' in line and call.encode() in line:
                item = json.loads(line)["payload"]["item"]
                if item["id"] == call:
                    return int(item["exit_code"])
    except (OSError, ValueError, LookupError, TypeError):
        pass
    return None


def _user_prompt(prompt: str) -> str:
    """Return the prompt without what Gemini adds: hook context and the text of `@files`."""
    if prompt.lstrip().startswith("<hook_context>"):
        prompt = prompt.rpartition("</hook_context>")[2]
    return prompt.partition("--- Content from referenced files ---")[0].strip()


def _head_and_tail(text: str) -> str:
    if len(text) <= 2 * _KEPT_AT_EACH_END:
        return text
    return f"{text[:_KEPT_AT_EACH_END]}\n{text[-_KEPT_AT_EACH_END:]}"


def _string(values: object, key: str) -> str:
    """Return a string field or "", with lone surrogates replaced and NUL removed."""
    value = values.get(key) if isinstance(values, dict) else None
    if not isinstance(value, str):
        return ""
    return value.encode("utf-8", "replace").decode().replace("\0", "")
