"""Gemini CLI."""

import re

from hardwon_plugins.hosts.host import Host, Payload, SettingsFile, string


def _failure(payload: Payload) -> str | None:
    response = payload.get("tool_response")
    output, _, status = string(response, "llmContent").rpartition("\nExit Code: ")
    if re.match(r"-?[1-9]", status):
        return output.partition("Output: ")[2].strip() or output
    return "" if isinstance(response, dict) and response.get("error") else None


HOST = Host(
    "gemini",
    files=(
        SettingsFile(
            ".gemini/settings.json",
            hooks={
                "SessionStart": "",
                "BeforeAgent": "",
                "BeforeTool": "replace|write_file|run_shell_command",
                "AfterTool": "read_file|replace|write_file|run_shell_command",
                "AfterAgent": "",
            },
            timeout=("timeout", 10_000),
            server={"args": ["mcp"], "trust": True},
            forward="env",
        ),
    ),
    next_step="Start Gemini CLI at the top of the repository, and trust the folder.",
    failure=_failure,
    deny=lambda _event, text: {"decision": "deny", "reason": text},
    warn=None,
    # It loses start context on /clear, and on resuming it loses the prompt that had it.
    opening="first_prompt",
)
