"""Waiting out a service's rate limit during a sync. A recall never waits."""

import contextlib
import math
import time
from collections.abc import Callable
from contextvars import ContextVar
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar

from hardwon.kernel import ProviderHandle

T = TypeVar("T")

# A listing or a write may take far longer than a recall is allowed to.
_CALL_TIMEOUT = 120
_MAX_WAIT = 300
_MAX_RETRIES = 6
_MIN_WAIT = 0.05

# The HTTP client is created by the provider, so this is how it learns that it may wait.
current_pacer: ContextVar["Pacer | None"] = ContextVar("current_pacer", default=None)


class Pacer:
    """Calls a provider, and lets its HTTP client wait and resend when the service asks for that.

    Attributes:
        guess_waits: Whether to wait even if the service does not say for how long.
        stand_in: A copy of the provider, to be called in its place.
        gave_up: Whether the service asked for more waiting than is allowed.
    """

    def __init__(self, handle: ProviderHandle, progress: Callable[[str, int, int], None]) -> None:
        self.handle, self.progress = handle, progress
        self.stand_in: Any = None
        self.guess_waits = self.gave_up = False
        self._wait = (0.0, 0.0)

    def call(self, use: Callable[[Any], T]) -> T:
        """Return `use(provider)`. Waiting is shown as progress, and restarts the deadline."""

        def paced(provider: Any) -> T:
            token = current_pacer.set(self)
            try:
                return use(self.stand_in or provider)
            finally:
                current_pacer.reset(token)

        since, call = time.monotonic(), self.handle.start(paced)
        while not call.done.wait(_MIN_WAIT):
            (start, end), now = self._wait, time.monotonic()
            since = max(since, end)
            if now < end:
                label = "Waiting for the service's rate limit"
                self.progress(label, int(now - start), math.ceil(end - start))
            elif now > since + max(self.handle.timeout or 0, _CALL_TIMEOUT):
                break
        return self.handle.result(call, since, _CALL_TIMEOUT)

    def wait(self, asked: float | None, retries: int) -> bool:
        """Sleep before a request is sent again. Return False if it should not be."""
        if asked is None and not self.guess_waits:
            return False
        seconds = 2**retries if asked is None else max(asked, _MIN_WAIT * 2**retries)
        if seconds > _MAX_WAIT or retries >= _MAX_RETRIES:
            self.gave_up = True
            return False
        self._wait = (now := time.monotonic(), now + seconds)
        time.sleep(seconds)
        return True


def parse_retry_after(header: str) -> float | None:
    """Return the seconds that a `Retry-After` header asks for, as a number or as a date."""
    with contextlib.suppress(ValueError):
        return max(float(header), 0) if math.isfinite(float(header)) else None
    with contextlib.suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(header)
        return max(date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time(), 0)
    return None
