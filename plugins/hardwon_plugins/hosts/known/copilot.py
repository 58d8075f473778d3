"""GitHub Copilot: the CLI and the cloud agent."""

import re

from hardwon_plugins.hosts.host import Host, Payload, SettingsFile, string
from hardwon_plugins.hosts.known.claude import MCP_FILE

_LAST_LINE_BYTES = 300


def _failure(payload: Payload) -> str | None:
    """A failed command is reported as a success whose last line gives the exit code."""
    output, _, status = string(payload.get("tool_result"), "text_result_for_llm").rpartition("\n")
    if code := re.search(r"exit code (-?\d+)\W*$", status[-_LAST_LINE_BYTES:]):
        return output if int(code[1]) else None
    return string(payload, "error")  # Without a code, it failed to start or is still running.


HOST = Host(
    "copilot",
    files=(
        SettingsFile(
            ".github/hooks/hardwon.json",
            # With these spellings, Copilot uses Claude Code's keys and tool names.
            hooks={
                "SessionStart": "",
                "UserPromptSubmit": "",
                "PreToolUse": "Edit|Write|Bash|PowerShell",
                "PostToolUse": "",
                "Stop": "",
            },
            timeout=("timeoutSec", 10),
            flat=True,
        ),
        MCP_FILE,
    ),
    next_step=(
        "Start Copilot CLI and trust the folder. For the cloud agent, install hardwon in "
        ".github/workflows/copilot-setup-steps.yml."
    ),
    failure=_failure,
    context=lambda _event, text: {"additionalContext": text},
    deny=lambda _event, text: {"permissionDecision": "deny", "permissionDecisionReason": text},
    shows_notices=False,
    opening="each_start",  # A resumed session has lost it.
)
