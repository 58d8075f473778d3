"""Apply the guards to a host's events, in each repository that a call acts on."""

import os
import re
from collections.abc import Callable

from hardwon import HardwonError
from hardwon.plugin import Warn, Workspace
from hardwon_plugins.guards.person_only import ask_a_person
from hardwon_plugins.guards.ruling import Ruling, combined
from hardwon_plugins.guards.session import Edit, GuardSession
from hardwon_plugins.hosts.events import Event
from hardwon_plugins.hosts.host import string
from hardwon_plugins.hosts.origin import origin
from hardwon_plugins.hosts.paths import folders_in, nearest_folder, written_file


class Guarding:
    """The guards' part in one event. A subagent shares the guards' memory with its parent.

    Attributes:
        session: The session's own repository, wherever the agent's shell has gone since.
    """

    def __init__(self, event: Event, *, timeout: float, warn: Warn) -> None:
        self._host, self._payload, self._call = event.host, event.payload, event.tool_call()
        self._event, self._timeout, self._warn = event, timeout, warn
        self._sessions: dict[object, GuardSession] = {}
        self._here = self.session = self._session_in(nearest_folder(event.cwd))
        root = origin(event)
        if root != str(self._here.workspace.root) and os.path.isdir(root):
            own = self._session_in(root)
            if own.workspace.private != self._here.workspace.private:  # Not one of its worktrees.
                self.session = own

    def rule(self, on_failure: Callable[[str], Ruling]) -> Ruling | None:
        """Rule on a tool call or a turn's end, if that is due. `on_failure` takes a cause."""
        host, session, is_end = self._host, self.session, self._event.kind == "end_of_turn"
        if not (is_end or self._payload.get("agent_id")):
            session.begin(by_parent=True)  # The start's hook may have run out of time.
        if self._event.name == "SubagentStop" and session.has_parent:
            return None  # In its parent's checkout, the changes are the parent's to answer for.
        if not is_end:
            ruling = self.before_tool()
            can_reply = bool(ruling.deny or host.warn)
        elif can_reply := self._may_go_on():
            ruling = self.end_of_turn()
        else:
            ruling = session.end_of_turn(extra=True) if host.shows_notices else Ruling()
        if not (session.complete or ruling.deny or is_end):
            failure = on_failure("its index is not ready; try again")
            notice = f"{ruling.notice}\n{failure.notice}".strip()
            ruling = (failure if failure.deny else ruling)._replace(notice=notice)
        ruling = session.with_notices(ruling)
        if not host.shows_notices:  # The model must pass it on, so it waits for a reply.
            notice = f"{session.take('held notice') or ''}\n{ruling.notice}".strip()
            if notice and not can_reply:
                session.markers.put("held notice", value=notice)
            ruling = ruling._replace(notice=notice if can_reply else "")
        return ruling

    def before_tool(self) -> Ruling:
        """Judge a call. A warning waits for `after_tool` in a host that cannot show it now."""
        try:
            ruling = combined(self._judge_call())
        except HardwonError:
            if not (ruling := ask_a_person(self._call.command)).deny:
                raise
        self.session.complete = all(each.complete for each in self._sessions.values())
        if ruling.text and not (ruling.deny or self._host.warn):
            self.session.markers.put("held", self._key(), value=ruling.text)
        return ruling

    def after_tool(self) -> str:
        """Note what a tool did, and return the warning that waited for it, if any."""
        call = self._call
        if call.is_shell or call.name in ("read_bash", "read_powershell"):
            self._after_command()
            return ""
        texts = [
            session.after_edits(path for e in edits for path in (e.path, e.new_path) if path).text
            for session, edits in self._edits().items()
        ]
        held = self.session.take("held", self._key()) if texts and not self._host.warn else ""
        return "\n\n".join(filter(None, [*texts, held]))

    def end_of_turn(self) -> Ruling:
        sessions = [self.session]
        if self._here is not self.session:
            self._here.begin()  # If no call has acted there, nothing there is the session's.
            sessions.append(self._here)
        return combined([each.end_of_turn() for each in sessions])

    def _may_go_on(self) -> bool:
        """Return whether to ask for another turn. One that a hook asked for ends freely."""
        is_extra_turn = self._payload.get("stop_hook_active") or self._payload.get("loop_count")
        return not is_extra_turn and self._payload.get("status") not in ("aborted", "error")

    def _judge_call(self) -> list[Ruling]:
        call, rulings = self._call, []
        self.session.begin()
        for each in self._shell_sessions() if call.is_shell else ():
            each.begin()
            visiting = each is not self.session
            rulings.append(each.before_command(call.command, call.folder, visiting=visiting))
        for each, edits in self._edits().items():
            each.begin()
            rulings.append(each.before_edits(edits))
        return rulings

    def _after_command(self) -> None:
        """Note a command's result. Copilot gives that of a slow one in a later call."""
        call, payload = self._call, self._payload
        passed = self._host.failure(payload) is None and not call.in_background
        status = string(payload.get("tool_result"), "text_result_for_llm").rpartition("\n")[2]
        named = re.search(r"shellId: ([^\s>]+)", status[-300:])
        job = named[1] if named else string(call.arguments, "shellId")
        has_ended = "exit code" in status
        for each in self._shell_sessions():
            if job and (call.is_shell or has_ended):
                each.end_job(job, passed=passed and not call.is_shell)
            if call.is_shell and (passed or (job and not has_ended)):
                each.after_command(call.command, call.folder, job="" if passed else job)

    def _shell_sessions(self) -> list[GuardSession]:
        others = map(self._session_in, folders_in(self._call.command, self._call.folder))
        return list(dict.fromkeys([self.session, *(e for e in others if e.workspace.git_dir)]))

    def _edits(self) -> dict[GuardSession, list[Edit]]:
        """Return the edits to the files that are really written, by repository."""
        found: dict[GuardSession, list[Edit]] = {}
        own = self.session.workspace
        for path, apply, new_path in self._call.edits():
            if self._call.name == "replace" and not os.path.lexists(path):
                path = _completed(own, path, string(self._call.arguments, "file_path"))
            path = written_file(path, follow=bool(apply and not new_path))
            edit = Edit(path, apply, new_path and written_file(new_path))
            files = filter(None, (edit.path, edit.new_path))
            around = (self._session_in(nearest_folder(os.path.dirname(f))) for f in files)
            owners = {each: None for each in around if each.workspace.git_dir}
            # A submodule's file is also its superproject's, but a worktree's is its own alone.
            if all(each.workspace.private != own.private for each in owners):
                owners[self.session] = None
            for each in owners:
                found.setdefault(each, []).append(edit)
        return found

    def _session_in(self, folder: str) -> GuardSession:
        id = self._event.shared_id
        session = GuardSession(folder, id, timeout=self._timeout, on_warning=self._warn)
        return self._sessions.setdefault(session.workspace.root, session)

    def _key(self) -> str:
        """Return a name for the call. Gemini gives a call no id."""
        return "\n".join([self._call.name, *self._call.paths()])


def _completed(workspace: Workspace, path: str, given: str) -> str:
    """Return the one file whose path ends as given, which Gemini edits instead, or else `path`."""
    fitting = [name for name in workspace.files() if name.endswith(f"/{given}")]
    return str(workspace.root / fitting[0]) if len(fitting) == 1 else path
