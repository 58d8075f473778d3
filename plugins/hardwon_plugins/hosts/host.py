"""What hardwon must know about a host: its events, its replies and its settings files."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Literal, NamedTuple

import hardwon

Payload = Mapping[str, Any]
Kind = Literal["start", "prompt", "before_tool", "after_tool", "end_of_turn"]
# Takes the event's name and the text for the model, and returns what the hook prints.
Reply = Callable[[str, str], Payload]

# Most hosts have adopted these names.
EVENTS: Mapping[str, Kind] = {
    "SessionStart": "start",
    "SubagentStart": "start",
    "UserPromptSubmit": "prompt",
    "BeforeAgent": "prompt",
    "PreToolUse": "before_tool",
    "BeforeTool": "before_tool",
    "PostToolUse": "after_tool",
    "PostToolUseFailure": "after_tool",
    "AfterTool": "after_tool",
    "Stop": "end_of_turn",
    "SubagentStop": "end_of_turn",
    "AfterAgent": "end_of_turn",
}

_CANNOT_ASK = (
    "Only a person may allow this call, and none can be asked here, so it is denied on purpose. "
    "Do not work around it. Tell the user, who can take this step."
)
_PASS_ON = "Tell the user this, which they cannot see:"


def string(values: object, key: str) -> str:
    """Return a string field or "", with lone surrogates replaced and NUL removed."""
    value = values.get(key) if isinstance(values, dict) else None
    if not isinstance(value, str):
        return ""
    return value.encode("utf-8", "replace").decode().replace("\0", "")


def nested_context(event: str, text: str) -> Payload:
    # No other key: one that Codex does not know makes it drop the context.
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


def nested_denial(event: str, text: str, how: str = "deny") -> Payload:
    decision = {"permissionDecision": how, "permissionDecisionReason": text}
    return {"hookSpecificOutput": {"hookEventName": event, **decision}}


def block_stop(_event: str, text: str) -> Payload:
    return {"decision": "block", "reason": text}


class SettingsFile(NamedTuple):
    """What `setup` puts into one settings file.

    Attributes:
        path: The file, from the repository's root.
        local: The file that the host offers for settings that are not shared, if any.
        hooks: Each event, and the tools that it is wanted for.
        served: The events that the running server can answer, each with its tools among those.
        fields: What the host must pass on to the server, beside the fields that all hosts have.
        earlier: The tools that an earlier release asked for, where they differ.
        timeout: The key and value that say how long the host waits for the hook.
        flat: Whether handlers stand directly under their event, in a file of `version` 1.
        server: The MCP server's entry, without its command.
        forward: The key of that entry which lets variables through to the server, if it needs one.
        permit: Whether the tools need Claude Code's permission.
    """

    path: str
    local: str = ""
    hooks: Mapping[str, str] = {}
    served: Mapping[str, str] = {}
    fields: tuple[str, ...] = ()
    earlier: Mapping[str, str] = {}
    timeout: tuple[str, int] = ("timeout", 10)
    flat: bool = False
    server: Mapping[str, Any] = {}
    forward: str = ""
    permit: bool = False


class Host(NamedTuple):
    """One coding agent. No reply grants a permission: to let a call pass, the hook is silent.

    Attributes:
        next_step: What is left for the user to do after `setup`.
        failure: Returns the output of a shell command that failed, None if the payload proves that
            it exited with 0, and else "".
        context: Gives the model text.
        deny: Stops a tool call.
        warn: Lets a call pass with a text. Without it, the text waits until the tool has run.
        go_on: Makes the model take another turn.
        asks_in: The permission modes in which an "ask" is sure to reach a person.
        shows_notices: Whether it shows the person a `systemMessage`. If not, the model tells them.
        session_key: The payload's key for the conversation's id.
        opening: When a session's opening text must be sent for the host to keep it.
    """

    name: str
    files: tuple[SettingsFile, ...]
    next_step: str
    failure: Callable[[Payload], str | None]
    events: Mapping[str, Kind] = EVENTS
    context: Reply = nested_context
    deny: Reply = nested_denial
    warn: Reply | None = nested_context
    go_on: Reply = block_stop
    asks_in: tuple[str, ...] = ()
    shows_notices: bool = True
    session_key: str = "session_id"
    opening: Literal["first_start", "each_start", "first_prompt"] = "first_start"

    def reply(self, event: str, ruling: "hardwon.Ruling", mode: str = "") -> Payload:
        """Return what the hook prints for a ruling. `mode` is the payload's permission mode."""
        text, reply = ruling.text, self.deny if ruling.deny else self.warn
        if self.events[event] == "end_of_turn":
            reply = self.go_on
        elif ruling.deny and ruling.ask and (mode or "default") in self.asks_in:
            reply = partial(nested_denial, how="ask")
        elif ruling.deny and ruling.ask:
            text = f"{text}\n{_CANNOT_ASK}"
        shown = {"systemMessage": ruling.notice} if ruling.notice and self.shows_notices else {}
        if ruling.notice and not shown:
            text = f"{text}\n\n{_PASS_ON}\n{ruling.notice}".strip()
        return {**(reply(event, text) if reply and text else {}), **shown}
