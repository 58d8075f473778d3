"""Calling a plugin so that whatever it does comes back as a value or as one HardwonError."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TypeVar

from hardwon._errors import HardwonError, ProviderError
from hardwon._text import one_line, shorten

T = TypeVar("T")

DEADLINE = 5.0


def guarded(who: str, call: Callable[[], T], *, timeout: float | None = None) -> T:
    """The result of `call`. With a `timeout`, it runs in a thread that exit does not wait for."""
    outcome: list[T] = []
    failure: list[HardwonError] = []

    def run() -> None:
        try:
            outcome.append(call())
        except HardwonError as error:
            failure.append(error)
        except (Exception, SystemExit) as error:
            from hardwon._redact import redact

            cause = shorten(redact(one_line(f"{type(error).__name__}: {error}"))[0], 300)
            failure.append(ProviderError(f"{who} failed ({cause}); update it, or disable it"))
            failure[0].__cause__ = error

    if timeout is None:
        run()
    else:
        thread = threading.Thread(target=run, name=f"hardwon: {who}", daemon=True)
        thread.start()
        thread.join(max(timeout, 0))
    if outcome:
        return outcome[0]
    if failure:
        raise failure[0]
    raise ProviderError(
        f"{who} did not answer in time; raise memoryProviders.timeout, or disable it"
    )
