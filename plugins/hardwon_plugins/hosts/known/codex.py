"""Codex."""

import json
import os
import re

from hardwon_plugins.hosts.host import Host, Payload, SettingsFile, string

_TRANSCRIPT_TAIL_BYTES = 1024 * 1024
_SEARCHED_AT_EACH_END = 2_000
_LOOKS_FAILED = (
    r"(?im)^(?:Traceback \(most recent|FAIL(?:ED)?\b|fatal:|panic:|npm (?:ERR!|error)"
    r"|[\w.]{0,80}(?:error|exception)(?:\[\w{1,10}\])?:)|: command not found$|: error[: ]"
)


def _failure(payload: Payload) -> str | None:
    output = string(payload, "tool_response")
    code = _exit_code(string(payload, "transcript_path"), string(payload, "tool_use_id"))
    ends = f"{output[:_SEARCHED_AT_EACH_END]}\n{output[-_SEARCHED_AT_EACH_END:]}"
    if code is None:
        return output if re.search(_LOOKS_FAILED, ends) else ""
    return output if code else None


def _exit_code(transcript: str, call: str) -> int | None:
    """Read a command's exit code from the transcript, the only place that has it."""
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


HOST = Host(
    "codex",
    files=(
        SettingsFile(
            ".codex/hooks.json",
            hooks={
                "SessionStart": "",
                "SubagentStart": "",
                "UserPromptSubmit": "",
                "PreToolUse": "Bash|apply_patch",
                "PostToolUse": "Bash|apply_patch",
                "Stop": "",
            },
            served={
                "UserPromptSubmit": "",
                "PreToolUse": "apply_patch",
                "PostToolUse": "apply_patch",
            },
            fields=("turn_id",),  # A field that an event may lack would fail the hook.
        ),
        SettingsFile(
            ".codex/config.toml",
            server={
                "args": ["mcp"],
                "default_tools_approval_mode": "approve",
                "env_vars": ["HARDWON_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"],
            },
            forward="env_vars",
        ),
    ),
    next_step="Start Codex, trust this folder and approve the hooks. It skips them until you do.",
    failure=_failure,
)
