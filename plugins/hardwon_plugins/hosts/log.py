"""The hook's log: one line a call, kept on this machine, without prompts or lessons' text."""

import contextlib
import json
import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

Opening = Literal["", "owed", "sent"]

MAX_BYTES = 256 * 1024


class Call(NamedTuple):
    """One run of the hook.

    Attributes:
        opening: Whether it sent the session's opening text, or left that for a later call.
        sent: The ids of the lessons that it sent.
        bytes: The size of all that it sent.
        problem: What went wrong, if anything.
    """

    event: str = ""
    host: str = ""
    session: str = ""
    opening: Opening = ""
    sent: Sequence[str] = ()
    bytes: int = 0
    problem: str = ""
    time: int = 0


class Log:
    """Two files of at most MAX_BYTES: when the newer is full, it replaces the older."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "hook.log"
        self._older = folder / "hook.log.1"

    def write(self, call: Call) -> None:
        """Add a line. A log that cannot be written is no reason to fail."""
        call = call._replace(session=call.session[:200], problem=call.problem[:500])
        line = json.dumps(call._replace(time=int(time.time()))._asdict()).encode() + b"\n"
        with contextlib.suppress(OSError):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab", buffering=0) as file:  # One write, so that lines never mix.
                file.write(line)
                full = file.tell() > MAX_BYTES
            if full:
                os.replace(self.path, self._older)

    def calls(self) -> list[Call]:
        """Return every call that is still in the log, oldest first."""
        calls = []
        for line in self._read().splitlines():
            with contextlib.suppress(ValueError, TypeError):
                call = Call(**json.loads(line))
                if [*map(type, call)] == [str, str, str, str, list, int, str, int]:
                    calls.append(call)
        return calls

    def opening(self, host: str, session: str) -> Opening:
        """Return whether a session's opening text was sent, is still owed, or neither."""
        data = self._read()
        # Parsing every line would cost each prompt more than its search does.
        start = f'"host": "{host}", "session": {json.dumps(session[:200])}, "opening": '.encode()
        owed, sent = (data.rfind(start + state) for state in (b'"owed"', b'"sent"'))
        return "" if owed == sent else "owed" if owed > sent else "sent"

    def _read(self) -> bytes:
        data = b""
        for path in (self._older, self.path):
            with contextlib.suppress(OSError):
                data += path.read_bytes()
        return data
