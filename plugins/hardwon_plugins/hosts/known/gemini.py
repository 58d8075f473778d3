"""Gemini CLI."""

import re

from hardwon_plugins.hosts.host import Host, Payload, SettingsFile, string


def _failure(payload: Payload) -> str | None:
    response = payload.get("tool_response")
    content = string(response, "llmContent")
    output, _, status = content.rpartition("\nExit Code: ")
    if re.match(r"-?[1-9]", status):
        return output.partition("Output: ")[2].strip() or output
    # One that was cancelled, timed out or went to the background has a sentence instead.
    has_ended = re.match(r"(?:<untrusted_context>\s*)?(?:Output|Command):", content)
    was_killed = re.search(r"\nSignal: (?!\(none\))", content[-300:])
    has_error = isinstance(response, dict) and response.get("error")
    return None if has_ended and not (was_killed or has_error) else ""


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
