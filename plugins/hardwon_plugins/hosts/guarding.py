"""Apply the guards to a host's events."""

import os

from hardwon.plugin import Warn, Workspace
from hardwon_plugins.guards.ruling import Ruling
from hardwon_plugins.guards.session import Edit, GuardSession
from hardwon_plugins.hosts.events import Event, tool_call
from hardwon_plugins.hosts.host import Host, Payload, Reply
from hardwon_plugins.hosts.paths import nearest_folder


class Guarding:
    """The guards' part in one event. A subagent shares the guards' memory with its parent."""

    def __init__(
        self, host: Host, payload: Payload, event: Event, *, timeout: float, warn: Warn
    ) -> None:
        self._host, self._payload = host, payload
        self._call = tool_call(payload, event)
        self._edits = [Edit(*each) for each in self._call.edits()]
        id = f"{host.name}/{event.session.partition('/')[0]}"
        folder = nearest_folder(event.cwd)
        self.session = GuardSession(folder, id, timeout=timeout, on_warning=warn)
        if self._edits and (other := _other_checkout(self.session.workspace, self._edits[0].path)):
            self.session = GuardSession(other, id, timeout=timeout, on_warning=warn)

    def before_tool(self) -> tuple[Reply | None, Ruling]:
        """Return how to answer before a tool runs. Without a reply, the call passes in silence."""
        call, session = self._call, self.session
        session.begin()
        if call.is_shell:
            ruling = session.before_command(call.command, call.folder)
        else:
            ruling = session.before_edits(self._edits)
        if ruling.deny:
            return self._host.deny, ruling
        if ruling.text and not self._host.warn:
            session.hold(self._key(), ruling.text)
        return self._host.warn, ruling

    def after_tool(self) -> str:
        """Note what a tool did, and return the warning that waited for it, if any."""
        if self._call.is_shell:
            if not self._in_background() and self._host.failure(self._payload) is None:
                self.session.after_command(self._call.command)
        elif self._edits:
            self.session.after_edits(self._call.paths())
            return "" if self._host.warn else self.session.take(self._key())
        return ""

    def end_of_turn(self) -> tuple[Reply | None, Ruling]:
        """Return how to answer at the end of a turn. A turn that a hook asked for ends freely."""
        payload = self._payload
        is_extra_turn = payload.get("stop_hook_active") or payload.get("loop_count")
        if is_extra_turn or payload.get("status") in ("aborted", "error"):
            return None, Ruling()
        return self._host.go_on, self.session.end_of_turn()

    def _in_background(self) -> bool:
        return any(map(self._call.arguments.get, ("run_in_background", "is_background")))

    def _key(self) -> str:
        """Return a name for the call. Gemini gives a call no id."""
        return "\n".join([self._call.name, *self._call.paths()])


def _other_checkout(workspace: Workspace, file: str) -> str:
    """Return the root of the other repository or worktree that holds a file, if one does."""
    inside = workspace.relative(file) is not None
    if inside and not os.path.isdir(workspace.private.parent / "worktrees"):
        return ""
    other = Workspace(nearest_folder(file))
    is_submodule = inside and other.private != workspace.private
    return str(other.root) if other.git_dir and not is_submodule else ""
