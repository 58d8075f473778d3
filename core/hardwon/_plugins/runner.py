"""Calling plugin code with a deadline, and turning any failure into a HardwonError."""

import threading
from collections.abc import Callable
from contextvars import copy_context
from functools import partial
from typing import Any, Generic, TypeVar

from hardwon._base.errors import HardwonError, ProviderError
from hardwon._base.text import one_line, shorten

T = TypeVar("T")

DEFAULT_TIMEOUT = 5.0


class DeadlineError(ProviderError):
    """A call did not end in time, and may still be running."""


class Call(Generic[T]):
    """One call of a plugin's code, and its outcome. `who` names the plugin in errors."""

    def __init__(self, who: str, function: Callable[[], T]) -> None:
        self.done = threading.Event()
        self._who, self._function = who, function
        self._error: HardwonError | None = None

    def run(self) -> None:
        try:
            self._value = self._function()
        except HardwonError as error:
            self._error = error
        except BaseException as error:
            in_main_thread = threading.current_thread() is threading.main_thread()
            if isinstance(error, KeyboardInterrupt) and in_main_thread:
                raise
            self._error = plugin_failed(self._who, error)
        self.done.set()

    def result(self, seconds: float = 0) -> T:
        """Return the value or raise the error. Raise DeadlineError if it is still running."""
        if not self.done.is_set():
            self._error = DeadlineError(
                f"{self._who} did not answer in time ({seconds:g} s); "
                "raise memoryProviders.timeout, or disable it"
            )
            self.done.set()  # So that a runner that has not begun it skips it.
        if self._error:
            raise self._error
        return self._value


class Runner:
    """Runs calls one after another in a thread that Python does not wait for at exit."""

    def __init__(self, who: str) -> None:
        import queue

        self._who = who
        self._calls: queue.SimpleQueue[Call[Any] | None] = queue.SimpleQueue()
        threading.Thread(target=self._work, name=f"hardwon: {who}", daemon=True).start()

    def submit(self, function: Callable[[], T]) -> Call[T]:
        # The context holds the patterns that redaction uses.
        self._calls.put(call := Call(self._who, partial(copy_context().run, function)))
        return call

    def stop(self) -> None:
        """End the thread after the calls that were already submitted."""
        self._calls.put(None)

    def _work(self) -> None:
        while call := self._calls.get():
            if not call.done.is_set():
                call.run()


def call_safely(who: str, function: Callable[[], T], *, timeout: float | None = None) -> T:
    """Call `function` and return its result: on this thread or, with a `timeout`, in a Runner."""
    if timeout is None:
        (call := Call(who, function)).run()
        return call.result()
    runner = Runner(who)
    call = runner.submit(function)
    runner.stop()
    call.done.wait(max(timeout, 0))
    return call.result(timeout)


def plugin_failed(who: str, error: BaseException) -> ProviderError:
    """Wrap a plugin's exception in an error with a short message and no secrets."""
    cause = safe_message(f"{type(error).__name__}: {error}".removesuffix(": "), 300)
    failure = ProviderError(f"{who} failed ({cause}); update it, or disable it")
    failure.__cause__ = error
    return failure


def safe_message(text: str, length: int) -> str:
    """Return a plugin's message as one line of at most `length` characters, without secrets."""
    from hardwon._model.redact import redact

    return shorten(one_line(redact(shorten(text, 10_000))[0]), length)


def default_timeout(plugin_object: object) -> float:
    """Return the deadline that an object asks for, or 0 if it asks for none."""
    return float(getattr(plugin_object, "default_timeout", None) or 0)
