"""One external provider, held at arm's length: found, made and called in a thread of its own."""

from __future__ import annotations

import contextlib
import queue
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from typing import TYPE_CHECKING, Any, TypeVar

from hardwon._base.errors import HardwonError, ProviderError, Warn
from hardwon._base.text import one_line, shorten
from hardwon._model.redact import redact
from hardwon._plugins.config import ProviderEntry
from hardwon._plugins.runner import DEADLINE, LateError, call_safely
from hardwon._plugins.settings import own_timeout, validated, without_keys

if TYPE_CHECKING:
    from hardwon._store.store import Store

T = TypeVar("T")


class Link:
    """Every call to the provider runs in one daemon thread, one after the other.

    So a provider needs no locks, may keep a database connection, and cannot hold up the caller.

    Attributes:
        settings: The entry's settings, with their defaults once the provider's class is loaded.
        notes: What is odd about the settings, without being wrong.
        resources: Whatever else is to be closed with the provider.
        closed: Whether the link is spent. It is, once a call has been late.
    """

    def __init__(self, store: Store, entry: ProviderEntry, given: object = None) -> None:
        self.name = entry.name
        self.who = f'provider "{entry.name}"'
        self.settings: Mapping[str, Any] = entry.settings
        self.notes: list[str] = []
        self.resources = contextlib.ExitStack()
        self.closed = False
        self._store, self._entry, self._provider = store, entry, given
        self._config = store.config
        self._timeout = self._config.timeout
        self._loaded: tuple[type[Any], Any] | None = None
        self._jobs: queue.SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None]
        self._jobs = queue.SimpleQueue()
        threading.Thread(target=self._work, name=f"hardwon: {self.who}", daemon=True).start()

    @property
    def timeout(self) -> float:
        """The configured deadline, or else the provider's own default, or else ours."""
        return self._timeout or DEADLINE

    def check(self) -> Future[object]:
        """Load the provider's class and validate its settings. This contacts nothing."""
        return self._submit(self._load)

    def start(self, use: Callable[[Any], T]) -> Future[T]:
        """Call `use` with the provider, which is made the first time."""
        return self._submit(lambda: use(self._made()))

    def result(self, future: Future[T], since: float, at_least: float = 0) -> T:
        """Wait for a call until the deadline. Whatever went wrong is one ProviderError."""
        # The deadline is read again each time, because it is not known before the settings are.
        while not future.done():
            seconds = max(self.timeout, at_least)
            if (left := since + seconds - time.monotonic()) <= 0:
                future.cancel()
                self.close()
                raise LateError(self.who, seconds)
            wait([future], min(left, 0.05))
        return future.result()

    def named(self, warn: Warn) -> Warn:
        """`warn`, for what the provider itself has to say."""
        return lambda message: warn(self._message(message))

    def close(self) -> Future[None]:
        """Close the provider after the call that is running, if that ever ends."""
        closing = self._submit(self.resources.close)
        self.closed = True
        self._jobs.put(None)
        return closing

    def _submit(self, call: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()
        self._jobs.put((future, call))
        return future

    def _work(self) -> None:
        while job := self._jobs.get():
            future, call = job
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(call_safely(self.who, call))
                except HardwonError as error:
                    future.set_exception(ProviderError(self._message(error)))

    def _message(self, message: object) -> str:
        text = without_keys(str(message), self.settings)
        text = shorten(one_line(redact(shorten(text, 10_000))[0]), 600)
        return text if self.who in text else f"{self.who}: {text}"

    def _made(self) -> Any:
        if self._provider is None:
            provider, settings = self._load()
            self._provider = provider(self._store.workspace, settings)
            if hasattr(self._provider, "close"):
                self.resources.callback(self._provider.close)
        return self._provider

    def _load(self) -> tuple[type[Any], Any]:
        if self._loaded is None:
            self._timeout = own_timeout(self._entry.settings) or self._timeout
            provider, notes = self._find(), list[str]()
            model = getattr(provider, "Settings", None)
            settings = validated(model, self._entry.settings, self._timeout, notes.append)
            if settings is not None:
                self.settings = settings.model_dump(mode="json", by_alias=True)
            if default := _default_timeout(settings) or _default_timeout(provider):
                self._timeout = self._timeout or default
            self.notes = [f"{self._config.source}: {self.who}: {note}" for note in notes]
            self._loaded = provider, settings
        return self._loaded

    def _find(self) -> type[Any]:
        plugins, problems = self._store.plugins, list[str]()
        names = [each.name for each in plugins.installed if each.name == self.name][:1]
        for name in dict.fromkeys([*names, *self._config.plugins]):
            for provider in plugins.collect("providers", [name], problems.append):
                if provider.name == self.name:
                    found: type[Any] = provider
                    return found
        if names:
            raise ProviderError(
                problems[0] if problems else "its plugin offers no provider of that name; update it"
            )
        raise not_installed(self.name, self._config.source)


def _default_timeout(holder: object) -> float:
    return float(getattr(holder, "default_timeout", None) or 0)


def not_installed(name: str, config: str) -> ProviderError:
    return ProviderError(
        f'provider "{name}" is not installed; install its package beside hardwon, '
        f"or mend the name in {config}"
    )
