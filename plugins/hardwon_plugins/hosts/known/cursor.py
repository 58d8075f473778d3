"""Cursor, as its documentation describes it."""

import contextlib
import json

from hardwon_plugins.hosts.host import Host, Payload, SettingsFile, string


def _failure(payload: Payload) -> str | None:
    if string(payload, "hook_event_name") == "postToolUseFailure":
        return "" if payload.get("is_interrupt") else string(payload, "error_message")
    with contextlib.suppress(ValueError, AttributeError, RecursionError):
        result = json.loads(string(payload, "tool_output"))
        if result.get("exitCode"):
            return "".join(string(result, key) for key in ("output", "stdout", "stderr"))
        if result.get("exitCode") == 0:
            return None
    return ""


def _context(event: str, text: str) -> Payload:
    return {"additional_context": text} | ({"continue": True} if "Prompt" in event else {})


def _deny(_event: str, text: str) -> Payload:
    for_user = "Stopped by a hardwon guard."
    return {"permission": "deny", "agent_message": text, "user_message": for_user}


HOST = Host(
    "cursor",
    files=(
        SettingsFile(
            ".cursor/hooks.json",
            hooks={
                "sessionStart": "",
                "beforeSubmitPrompt": "",
                "preToolUse": "Write|Delete|Shell",
                "postToolUse": "Read|Write|Shell",
                "postToolUseFailure": "Shell",
                "stop": "",
            },
            flat=True,
        ),
        SettingsFile(".cursor/mcp.json", server={"args": ["mcp", "--cwd", "${workspaceFolder}"]}),
    ),
    next_step="Turn the hardwon server on in Cursor's MCP settings.",
    failure=_failure,
    events={
        "sessionStart": "start",
        "beforeSubmitPrompt": "prompt",
        "preToolUse": "before_tool",
        "beforeShellExecution": "before_tool",
        "postToolUse": "after_tool",
        "postToolUseFailure": "after_tool",
        "stop": "end_of_turn",
    },
    context=_context,
    deny=_deny,
    warn=None,
    go_on=lambda _event, text: {"followup_message": text},
    shows_notices=False,
    session_key="conversation_id",
)
