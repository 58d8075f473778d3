"""Run the hook. It always ends in time, with exit code 0 and nothing on stderr."""

import contextlib
import gc
import json
import os
import sys
import threading
import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NoReturn

from hardwon_plugins.hosts.events import Event, bare_event, read_event
from hardwon_plugins.hosts.host import Host, Payload
from hardwon_plugins.hosts.known import HOSTS, caller
from hardwon_plugins.hosts.log import Call, Log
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
    """Answer the event on stdin and exit. Garbage collection would only slow it down."""
    gc.disable()
    run = HookRun()
    threading.Timer(_DEADLINE_SECONDS, run.give_up).start()
    run.respond(args)
    os._exit(0)


class HookRun:
    """The state of one hook call. The main thread and the deadline timer race to end it."""

    def __init__(self) -> None:
        self._host = ""
        self._cwd = "."
        self._event: Event | None = None
        self._deadline = _DEADLINE_SECONDS
        self._problems: list[str] = []
        self._end_lock = threading.Lock()

    def respond(self, args: Sequence[str]) -> None:
        """Answer the event on stdin. This sets no deadline and does not end the process."""
        try:
            self._answer(args)
        except BaseException as error:
            self._problems.insert(0, str(error) or repr(error))
            self._end()

    def give_up(self) -> NoReturn:
        time.sleep(self._deadline - _DEADLINE_SECONDS)
        self._problems.insert(0, f"no answer within {self._deadline} seconds")
        self._end(unfinished=self._event is not None)
        os._exit(0)

    def _answer(self, args: Sequence[str]) -> None:
        if sys.stdin.isatty():
            print(_USAGE, file=sys.stderr)
            return
        self._read_arguments(args)
        payload = _read_payload()
        if (host := caller(self._host, payload, self._cwd)) is None:
            return
        self._host = host.name
        self._event = event = bare_event(host, payload, self._cwd)
        kind, warning = host.events.get(event.name), ""
        if kind in ("before_tool", "end_of_turn"):
            self._guard(host, payload, event)
            return
        if kind == "after_tool" and payload.get("tool_name") not in READING_TOOLS:
            try:
                warning = self._guarding(host, payload, event, _INDEXING_SECONDS).after_tool()
            except Exception as error:  # The lessons are still worth sending.
                self._problems.append(str(error) or repr(error))
        if due := read_event(host.name, payload, self._cwd):
            self._send_lessons(host, due, warning)
        elif warning:
            self._end(host.context(event.name, warning))
        if kind == "start":
            self._guarding(host, payload, event, _INDEXING_SECONDS).session.begin()

    def _guard(self, host: Host, payload: Payload, event: Event) -> None:
        self._deadline = _GUARD_DEADLINE_SECONDS
        guarding = self._guarding(host, payload, event, _GUARD_INDEXING_SECONDS)
        is_end = host.events[event.name] == "end_of_turn"
        reply, ruling = guarding.end_of_turn() if is_end else guarding.before_tool()
        unfinished = not guarding.session.complete
        if ruling.text or self._problems or unfinished:  # Most calls are not worth a log line.
            size = len(ruling.text.encode())
            call = Call(event.name, host.name, event.session, sent=ruling.ids, bytes=size)
            output = reply(event.name, ruling.text) if reply and ruling.text else None
            self._end(output, call, unfinished=unfinished)

    def _guarding(self, host: Host, payload: Payload, event: Event, timeout: float) -> "Guarding":
        from hardwon_plugins.hosts.guarding import Guarding

        return Guarding(host, payload, event, timeout=timeout, warn=self._problems.append)

    def _send_lessons(self, host: Host, event: Event, warning: str) -> None:
        import hardwon
        from hardwon_plugins.hosts.answer import answer, take_back

        self._event, warn = event, self._problems.append
        with hardwon.open(self._folder(), timeout=_INDEXING_SECONDS, on_warning=warn) as memory:
            text, call = answer(memory, host.name, event)
            text = "\n\n".join(filter(None, (warning, text)))
            self._end(
                host.context(event.name, text) if text else None,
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
            return
        with contextlib.suppress(Exception):
            if output and not _print(output):
                self._problems.append("the host did not take the answer")
                call = if_lost() if if_lost else None
            self._log_and_resume_indexing(call, unfinished)

    def _log_and_resume_indexing(self, call: Call | None, unfinished: bool) -> None:
        from hardwon.plugin import Workspace

        workspace = Workspace(self._folder())
        if call is None:
            event = self._event or Event("", "", "")
            owed = event.start not in ("", "resume")
            call = Call(event.name, self._host, event.session, "owed" if owed else "")
        Log(workspace.cache).write(call._replace(problem=next(iter(self._problems), "")))
        if unfinished:
            from hardwon.plugin import start_in_background  # It imports subprocess.

            start_in_background("hardwon_plugins.hosts.indexing", cwd=workspace.root)

    def _read_arguments(self, args: Sequence[str]) -> None:
        words = (part for arg in args for part in arg.split("=", arg.startswith("--")))
        for word in words:
            if word == "--cwd":
                self._cwd = next(words, ".")
            elif word == "--format":  # Every command takes it; a host has only one.
                next(words, "")
            else:
                self._host = self._host or word.lower()
        if self._host not in HOSTS:
            raise ValueError(_USAGE)

    def _folder(self) -> str:
        """Return the agent's folder or, if that was deleted, its nearest existing parent."""
        return nearest_folder(self._event.cwd if self._event else os.path.abspath(self._cwd))


def _read_payload() -> dict[str, Any]:
    data = sys.stdin.buffer.read(_MAX_EVENT_BYTES)
    with contextlib.suppress(ValueError, RecursionError):
        payload = json.loads(data.decode(json.detect_encoding(data), "replace"))
        if isinstance(payload, dict):
            return payload
    raise ValueError("stdin did not hold an event: one JSON object of at most 64 MB")


def _print(output: Payload) -> bool:
    """Print the answer, and return whether that worked."""
    valid = json.dumps(output, ensure_ascii=False).encode("utf-8", "replace")
    try:
        # In ASCII, since PowerShell may read it in a legacy code page.
        sys.stdout.buffer.write(json.dumps(json.loads(valid)).encode())
        sys.stdout.buffer.flush()
    except (OSError, ValueError, AttributeError):
        return False
    return True
