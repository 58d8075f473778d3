"""Claude Code."""

import re

from hardwon_plugins.hosts.host import Host, Payload, SettingsFile, string

MCP_FILE = SettingsFile(".mcp.json", server={"args": ["mcp"], "alwaysLoad": True})
# A command that timed out, or whose exit code Claude Code excuses, is reported as a success.
_NOT_EXIT_ZERO = ("interrupted", "backgroundTaskId", "timedOutAfterMs", "returnCodeInterpretation")


def _failure(payload: Payload) -> str | None:
    response = payload.get("tool_response")
    is_unproved = isinstance(response, dict) and any(map(response.get, _NOT_EXIT_ZERO))
    if payload.get("is_interrupt") or is_unproved:
        return ""
    error = string(payload, "error")
    return re.sub(r"\AExit code \d+\s*", "", error) if error else None


HOST = Host(
    "claude",
    files=(
        SettingsFile(
            ".claude/settings.json",
            local=".claude/settings.local.json",
            hooks={
                "SessionStart": "",
                "SubagentStart": "",
                "UserPromptSubmit": "",
                "PreToolUse": "Edit|Write|NotebookEdit|Bash|PowerShell",
                "PostToolUse": "Read|Edit|Write|NotebookEdit|Bash|PowerShell",
                "PostToolUseFailure": "Bash|PowerShell",
                "Stop": "",
                "SubagentStop": "",
            },
            served={
                "UserPromptSubmit": "",
                "PreToolUse": "Edit|Write|NotebookEdit",
                "PostToolUse": "Read|Edit|Write|NotebookEdit",
            },
            fields=("prompt_id", "agent_id"),
            earlier={
                "PostToolUse": "Read|Edit|Write|NotebookEdit|Bash",
                "PostToolUseFailure": "Bash",
            },
            permit=True,
        ),
        MCP_FILE,
    ),
    next_step="Start Claude Code at the top of the repository, and approve the hardwon server.",
    failure=_failure,
    asks_in=("default", "acceptEdits", "plan"),  # The others approve an "ask" unseen.
)
