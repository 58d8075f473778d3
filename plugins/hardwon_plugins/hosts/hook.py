"""Run the hook. It always ends in time, with exit code 0 and nothing on stderr."""

import contextlib
import gc
import json
import os
import sys
import threading
from collections.abc import Sequence
from typing import Any, NoReturn

from hardwon_plugins.hosts.events import HOSTS, Event, read_event
from hardwon_plugins.hosts.log import Call, Log

# Indexing stops by itself in time. The deadline ends anything else that is stuck.
_INDEXING_SECONDS = 0.6
_DEADLINE_SECONDS = 1.5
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
        self._problems.insert(0, f"no answer within {_DEADLINE_SECONDS} seconds")
        self._end(unfinished=self._event is not None)
        os._exit(0)

    def _answer(self, args: Sequence[str]) -> None:
        if sys.stdin.isatty():
            print(_USAGE, file=sys.stderr)
            return
        self._read_arguments(args)
        self._event = event = read_event(self._host, _read_payload(), self._cwd)
        if event is None:
            return

        import hardwon
        from hardwon_plugins.hosts.answer import answer

        warn = self._problems.append
        with hardwon.open(self._folder(), timeout=_INDEXING_SECONDS, on_warning=warn) as memory:
            text, call = answer(memory, self._host, event)
            self._end(text, call, unfinished=not memory.complete)

    def _end(self, text: str = "", call: Call | None = None, unfinished: bool = False) -> None:
        # Never released: the loser of the race only gives the winner a moment to finish.
        if not self._end_lock.acquire(timeout=0.3):
            return
        with contextlib.suppress(Exception):
            if text and self._event:
                _print(self._event.name, text)
        with contextlib.suppress(Exception):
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
            from hardwon_plugins.hosts import indexing

            indexing.start(workspace.root)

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
        folder = self._event.cwd if self._event else os.path.abspath(self._cwd)
        while not os.path.isdir(folder) and folder != os.path.dirname(folder):
            folder = os.path.dirname(folder)
        return folder


def _read_payload() -> dict[str, Any]:
    data = sys.stdin.buffer.read(_MAX_EVENT_BYTES)
    with contextlib.suppress(ValueError, RecursionError):
        payload = json.loads(data.decode(json.detect_encoding(data), "replace"))
        if isinstance(payload, dict):
            return payload
    raise ValueError("stdin did not hold an event: one JSON object of at most 64 MB")


def _print(event: str, text: str) -> None:
    # No other key: one that Codex does not know makes it drop the context.
    output = {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}
    sys.stdout.buffer.write(json.dumps(output, ensure_ascii=False).encode("utf-8", "replace"))
    sys.stdout.buffer.flush()
