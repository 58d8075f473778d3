"""Calling a plugin so that whatever it does comes back as a value or as one HardwonError."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TypeVar

from hardwon._base.errors import HardwonError, ProviderError
from hardwon._base.text import one_line, shorten

T = TypeVar("T")

DEADLINE = 5.0


class LateError(ProviderError):
    """A call did not end in time, and may be running still."""

    def __init__(self, who: str, seconds: float) -> None:
        super().__init__(
            f"{who} did not answer in time ({seconds:g} s); "
            "raise memoryProviders.timeout, or disable it"
        )


def call_safely(who: str, call: Callable[[], T], *, timeout: float | None = None) -> T:
    """The result of `call`. With a `timeout`, it runs in a thread that exit does not wait for."""
    outcome: list[T] = []
    failure: list[HardwonError] = []

    def run() -> None:
        try:
            outcome.append(call())
        except HardwonError as error:
            failure.append(error)
        except BaseException as error:
            if isinstance(error, KeyboardInterrupt) and _in_main_thread():
                raise
            failure.append(
                ProviderError(f"{who} failed ({cause(error)}); update it, or disable it")
            )
            failure[0].__cause__ = error

    if timeout is None:
        run()
    else:
        thread = threading.Thread(target=run, name=f"hardwon: {who}", daemon=True)
        thread.start()
        thread.join(max(timeout, 0))
    if outcome:
        return outcome[0]
    raise failure[0] if failure else LateError(who, timeout or 0)


def cause(error: BaseException) -> str:
    """Someone else's exception as a short line without secrets."""
    from hardwon._model.redact import redact

    text = shorten(f"{type(error).__name__}: {error}", 10_000).removesuffix(": ")
    return shorten(one_line(redact(text)[0]), 300)


def _in_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()
