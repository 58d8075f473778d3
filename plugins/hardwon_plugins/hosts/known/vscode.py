"""Copilot in VS Code, as its documentation describes it. It runs the hooks of the other two."""

from hardwon_plugins.hosts.host import Payload, block_stop, nested_context, nested_denial
from hardwon_plugins.hosts.known import copilot


def _go_on(event: str, text: str) -> Payload:
    reply = block_stop(event, text)
    return {"hookSpecificOutput": {"hookEventName": event, **reply}} if event == "Stop" else reply


HOST = copilot.HOST._replace(
    context=nested_context, deny=nested_denial, go_on=_go_on, shows_notices=True
)
