"""The hook as a tool of the running MCP server, which saves starting Python for each event.

Shell commands never come this way. A host lets a call pass when the server is gone, and a command
cannot be taken back. Nor can a call of this tool then claim that a test has passed.
"""

import asyncio
import json
from collections.abc import Mapping, Sequence
from typing import Any

from hardwon import UsageError
from hardwon_plugins.hosts.hook import HookRun
from hardwon_plugins.hosts.host import Payload, string
from hardwon_plugins.hosts.known import HOSTS, host_named

TOOL = "hook"  # It is not listed, so hosts do not let the model call it.

_ALWAYS = ("hook_event_name", "session_id", "cwd", "permission_mode")
_OF_A_TOOL = ("tool_name", "tool_input", "tool_use_id")
_SET_ON_A_MODELS_CALL = ("claudecode/toolUseId", "callId")


def hook_input(event: str, fields: Sequence[str]) -> dict[str, str]:
    """Return the placeholders with which a host passes an event on to the tool."""
    own = _OF_A_TOOL if "Tool" in event else ("prompt",)
    return {name: f"${{{name}}}" for name in (*_ALWAYS, *own, *fields)}


def read_call(arguments: Payload, meta: Mapping[str, Any]) -> tuple[list[str], Payload]:
    """Return the arguments and the event that the command would get. Raise for any other call."""
    name, event = string(arguments, "host"), string(arguments, "hook_event_name")
    file = host_named(name).files[0] if name in HOSTS else None
    tools = file.served[event].split("|") if file and event in file.served else []
    is_models = any(key in meta for key in _SET_ON_A_MODELS_CALL)
    if not file or is_models or string(arguments, "tool_name") not in tools:
        raise UsageError(f'"{TOOL}" takes only the events that `hardwon setup` sends to it')
    payload = {key: arguments.get(key, "") for key in hook_input(event, file.fields)}
    if isinstance(payload.get("tool_input"), str):  # Claude Code gives it as JSON text.
        try:
            payload["tool_input"] = json.loads(payload["tool_input"])
        except (ValueError, RecursionError):
            raise UsageError("tool_input is not JSON, so this call was not checked") from None
    if meta.get("threadId", payload["session_id"]) != payload["session_id"]:
        payload["agent_id"] = meta["threadId"]  # Codex cannot pass a subagent's id on.
    return [name, "--bundle" if arguments.get("bundle") else ""], payload


async def answer(options: Sequence[str], payload: Payload) -> str:
    """Return what the command would print, within the same deadlines."""
    answers: list[str] = []

    def keep(text: str) -> bool:
        answers.append(text)
        return True

    run, waited = HookRun(lambda: payload, keep), 0.0
    work = asyncio.create_task(asyncio.to_thread(run.respond, options))
    while not work.done() and (left := run.deadline - waited) > 0:
        waited += left
        await asyncio.wait([work], timeout=left)
    if not work.done():
        await asyncio.to_thread(run.time_out)
    return "".join(answers)
