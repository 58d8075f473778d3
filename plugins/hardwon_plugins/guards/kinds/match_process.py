"""Running ast-grep in a process of its own.

It holds the GIL, so no thread can stop a slow rule, and it prints its panics to stderr.
"""

import atexit
import contextlib
import marshal
import os
import re
import subprocess
import sys
import time
from typing import Any

from hardwon import InputError
from hardwon.plugin import one_line, shorten

_SECONDS = 2.5
# After one slow rule the others get less, so that several still end within a hook's deadline.
_SECONDS_AFTER_A_SLOW_ONE = 0.5
_REMEMBERED_SECONDS = 5


class RuleError(InputError):
    """The rule does not compile for this language."""


class _Worker:
    """A process, which starts on first use and again after it was stopped."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._slow_until = 0.0
        atexit.register(self._stop)

    def find_all(
        self, config: dict[str, Any], language: str, path: str, text: str
    ) -> list[tuple[int, int]]:
        """Return the start and end of each match. Raise InputError if the rule cannot tell."""
        seconds = _SECONDS if time.monotonic() > self._slow_until else _SECONDS_AFTER_A_SLOW_ONE
        try:
            answer = self._ask((sys.path, seconds, config, language, text))
        except (EOFError, OSError, ValueError):
            self._stop()
            self._slow_until = time.monotonic() + _REMEMBERED_SECONDS
            raise InputError(
                f"its rule timed out on {path}; simplify it, or add the file to `exclude`"
            ) from None
        except BaseException:
            self._stop()  # Its answer would be taken for that of the next question.
            raise
        if isinstance(answer, list):
            return answer
        causes = answer.partition("Stack backtrace")[0].partition("Caused by:")
        cause = one_line(re.split(r"\n +\d+: ", causes[2] or causes[0])[-1]).strip(" .")
        raise RuleError(
            f"ast-grep refuses its rule for {language} ({shorten(cause, 300)}); correct it"
        )

    def _ask(self, question: tuple[Any, ...]) -> Any:
        if self._process is None:
            script = os.path.join(os.path.dirname(__file__), "match_worker.py")
            self._process = subprocess.Popen(
                [sys.executable, "-I", "-S", script],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env={**os.environ, "RUST_BACKTRACE": "0"},
            )
        assert self._process.stdin
        assert self._process.stdout
        self._process.stdin.write(marshal.dumps(question))
        self._process.stdin.flush()
        return marshal.load(self._process.stdout)

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with contextlib.suppress(OSError), process:
                process.kill()


_idle: list[_Worker] = []


def find_all(config: dict[str, Any], language: str, path: str, text: str) -> list[tuple[int, int]]:
    """Ask a worker that is free, so that one thread's slow rule does not hold up another."""
    try:
        worker = _idle.pop()
    except IndexError:
        worker = _Worker()
    try:
        return worker.find_all(config, language, path, text)
    finally:
        _idle.append(worker)
