"""Run the hook. It always ends in time, with exit code 0 and nothing on stderr."""

import _thread  # `threading` would add a thirtieth to a call that no guard concerns.
import contextlib
import json
import os
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn

import hardwon
from hardwon import plugin
from hardwon_plugins.hosts.events import Event, bare_event, read_event
from hardwon_plugins.hosts.host import Payload, string
from hardwon_plugins.hosts.known import HOSTS, caller
from hardwon_plugins.hosts.log import Call, Log
from hardwon_plugins.hosts.origin import is_ours_to_answer, origin
from hardwon_plugins.hosts.paths import nearest_folder
from hardwon_plugins.hosts.tool_calls import READING_TOOLS

if TYPE_CHECKING:
    from hardwon_plugins.hosts.guarding import Guarding

# Indexing stops by itself in time. The deadline ends anything else that is stuck.
_INDEXING_SECONDS = 0.6
_DEADLINE_SECONDS = 1.5
# A lesson that is late comes with the next event, but a guard that is late stops nothing.
_GUARD_INDEXING_SECONDS = 5.0
_GUARD_DEADLINE_SECONDS = 8.0
_MAX_EVENT_BYTES = 64 * 1024 * 1024
_USAGE = f"usage: hardwon hook {'|'.join(HOSTS)}, with the host's event on stdin"


def main(args: Sequence[str]) -> NoReturn:
    """Answer the event on stdin and exit."""
    run = HookRun()
    _thread.start_new_thread(_watch, (run,))
    run.respond(args)
    os._exit(0)


def _watch(run: "HookRun") -> None:
    time.sleep(_DEADLINE_SECONDS)
    run.give_up()


class HookRun:
    """The state of one hook call. The thread that works and the one that waits race to end it.

    Args:
        read: Returns the event. By default it is read from stdin.
        send: Takes the answer, and returns whether that worked. By default it goes to stdout.

    Attributes:
        deadline: The seconds that the call may take. It grows once the event is known.
    """

    def __init__(
        self, read: Callable[[], Payload] | None = None, send: Callable[[str], bool] | None = None
    ) -> None:
        self._read, self._send = read or _read_payload, send or _print
        self._host, self._bundled = "", False
        self._cwd = "."
        self._event: Event | None = None
        self.deadline = _DEADLINE_SECONDS
        self._problems: list[str] = []
        self._end_lock = _thread.allocate_lock()
        self._silence: Payload | None = None
        self._guarded: Event | None = None

    def respond(self, args: Sequence[str]) -> None:
        """Answer the event. This sets no deadline and does not end the process."""
        try:
            self._answer(args)
            if self._silence is not None and self._end_lock.acquire(blocking=False):
                self._say(self._silence)
        except BaseException as error:
            self._fail(str(error) or repr(error))

    def give_up(self) -> NoReturn:
        time.sleep(self.deadline - _DEADLINE_SECONDS)
        sys.setswitchinterval(1e-5)  # A busy main thread would stall each file that is read.
        self.time_out()
        os._exit(0)

    def time_out(self) -> None:
        self._fail(f"no answer within {self.deadline} seconds", unfinished=self._event is not None)

    def _fail(self, cause: str, *, unfinished: bool = False) -> None:
        """End a run that went wrong. If it was to apply the guards, that is never silent."""
        self._problems.insert(0, cause)
        output = None
        if self._guarded:
            with contextlib.suppress(Exception):
                output = _reply(self._guarded, self._on_failure(self._guarded, cause))
        self._end(output, unfinished=unfinished)

    def _on_failure(self, event: Event, cause: str) -> "hardwon.Ruling":
        from hardwon_plugins.guards.fallback import on_failure

        call, host, at_end = event.tool_call(), event.host, event.kind == "end_of_turn"
        # A notice that this reply cannot carry is still new at the end of the turn.
        audience = repr((event.session, bool(at_end or host.warn or host.shows_notices)))
        paths = call.paths() if call.edits() else []
        return on_failure(plugin.Workspace(self._folder()), audience, paths, call.command, cause)

    def _answer(self, args: Sequence[str]) -> None:
        if self._read is _read_payload and sys.stdin.isatty():
            print(_USAGE, file=sys.stderr)
            return
        self._read_arguments(args)
        payload = self._read()
        if self._host == "cursor" or "cursor_version" in payload:
            # Cursor may take no output for a failure, and block. An "allow" could grant too much.
            is_prompt = "Prompt" in string(payload, "hook_event_name")
            self._silence = {"continue": True} if is_prompt else {}
        if (host := caller(self._host, payload, self._cwd)) is None:
            return
        self._host = host.name
        self._event = event = bare_event(host, payload, self._cwd)
        if not is_ours_to_answer(event, bundled=self._bundled):
            return
        if event.kind in ("before_tool", "end_of_turn"):
            self._guard(event)
        else:
            self._inform(event)

    def _guard(self, event: Event) -> None:
        self.deadline, self._guarded = _GUARD_DEADLINE_SECONDS, event
        guarding = self._guarding(event, _GUARD_INDEXING_SECONDS)
        if (ruling := guarding.rule(partial(self._on_failure, event))) is None:
            return
        unfinished = not guarding.session.complete
        if ruling.text or ruling.notice or self._problems or unfinished:  # Else no log line.
            size = len(ruling.text.encode())
            call = Call(event.name, self._host, event.session, sent=ruling.ids, bytes=size)
            self._end(_reply(event, ruling), call, unfinished=unfinished)

    def _inform(self, event: Event) -> None:
        warning = ""
        if event.kind == "after_tool" and event.payload.get("tool_name") not in READING_TOOLS:
            try:
                warning = self._guarding(event).after_tool()
            except Exception as error:  # The lessons are still worth sending.
                self._problems.append(str(error) or repr(error))
        if event.kind in ("start", "prompt"):  # First, since the lessons may use up the time.
            origin(event)
        if due := read_event(self._host, event.payload, self._cwd):
            self._send_lessons(due._replace(host=event.host), warning)  # VS Code's name is Copilot.
        elif warning:
            self._end(event.host.context(event.name, warning))
        if event.kind == "start":
            self._guarding(event).session.begin(by_parent=not event.payload.get("agent_id"))

    def _guarding(self, event: Event, timeout: float | None = None) -> "Guarding":
        from hardwon_plugins.hosts.guarding import Guarding

        return Guarding(event, timeout=timeout or _INDEXING_SECONDS, warn=self._problems.append)

    def _send_lessons(self, event: Event, warning: str) -> None:
        from hardwon_plugins.hosts.answer import answer, take_back

        self._event, warn = event, self._problems.append
        with hardwon.open(self._folder(), timeout=_INDEXING_SECONDS, on_warning=warn) as memory:
            text, call = answer(memory, self._host, event)
            text = "\n\n".join(filter(None, (warning, text)))
            self._end(
                event.host.context(event.name, text) if text else None,
                call,
                unfinished=not memory.complete,
                if_lost=lambda: take_back(memory, call),
            )

    def _end(
        self,
        output: Payload | None = None,
        call: Call | None = None,
        *,
        unfinished: bool = False,
        if_lost: Callable[[], Call] | None = None,
    ) -> None:
        # Never released: the loser of the race only gives the winner a moment to finish.
        if not self._end_lock.acquire(timeout=0.3):
            if output and if_lost:  # In the server, a run goes on after its deadline.
                if_lost()
            return
        with contextlib.suppress(Exception):
            if output and not self._say(output):
                self._problems.append("the host did not take the answer")
                call = if_lost() if if_lost else None
            elif not output and self._silence is not None:
                self._say(self._silence)
            self._log_and_resume_indexing(call, unfinished)

    def _say(self, output: Payload) -> bool:
        valid = json.dumps(output, ensure_ascii=False).encode("utf-8", "replace")
        # In ASCII, since PowerShell may read it in a legacy code page.
        return self._send(json.dumps(json.loads(valid)))

    def _log_and_resume_indexing(self, call: Call | None, unfinished: bool) -> None:
        workspace = plugin.Workspace(self._folder())
        if call is None and (event := self._event):
            owed = event.start not in ("", "resume")
            call = Call(event.name, self._host, event.session, "owed" if owed else "")
        call = call or Call(host=self._host)
        Log(workspace.cache).write(call._replace(problem=next(iter(self._problems), "")))
        if unfinished:
            plugin.start_in_background("hardwon_plugins.hosts.indexing", cwd=workspace.root)

    def _read_arguments(self, args: Sequence[str]) -> None:
        words = (part for arg in args for part in arg.split("=", arg.startswith("--")))
        for word in words:
            if word == "--cwd":
                self._cwd = next(words, ".")
            elif word == "--bundle":
                self._bundled = True
            elif word == "--format":  # Every command takes it; a host has only one.
                next(words, "")
            else:
                self._host = self._host or word.lower()
        if self._host not in HOSTS:
            raise ValueError(_USAGE)

    def _folder(self) -> str:
        """Return the agent's folder or, if that was deleted, its nearest existing parent."""
        return nearest_folder(self._event.cwd if self._event else os.path.abspath(self._cwd))


def _reply(event: Event, ruling: "hardwon.Ruling") -> Payload:
    return event.host.reply(event.name, ruling, string(event.payload, "permission_mode"))


def _read_payload() -> dict[str, Any]:
    data = sys.stdin.buffer.read(_MAX_EVENT_BYTES)
    with contextlib.suppress(ValueError, RecursionError):
        payload = json.loads(data.decode(json.detect_encoding(data), "replace"))
        if isinstance(payload, dict):
            return payload
    raise ValueError("stdin did not hold an event: one JSON object of at most 64 MB")


def _print(answer: str) -> bool:
    """Print the answer, and return whether that worked."""
    try:
        sys.stdout.buffer.write(answer.encode())
        sys.stdout.buffer.flush()
    except (OSError, ValueError, AttributeError):
        return False
    return True
