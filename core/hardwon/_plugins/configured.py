"""A provider that the config names: loaded, created and called in its own thread."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, TypeVar

from hardwon._base.errors import HardwonError, ProviderError
from hardwon._plugins.config import Config, ProviderEntry
from hardwon._plugins.discovery import Plugins
from hardwon._plugins.handle import ProviderHandle
from hardwon._plugins.protocols import ROLES
from hardwon._plugins.runner import DEFAULT_TIMEOUT, Call, DeadlineError, Runner, default_timeout
from hardwon._plugins.settings import entry_timeout, redact_api_keys, validate_settings
from hardwon._system.workspace import Workspace

T = TypeVar("T")


class ConfiguredProvider(ProviderHandle):
    """All calls run in one thread, so the provider needs no locks and may keep a connection.

    It is created from its entry in the config, unless an `instance` is given.

    Attributes:
        roles: The names of the optional protocols that its class implements, once it is loaded.
        closed: Whether this handle can no longer be used, as after a missed deadline.
    """

    def __init__(
        self,
        entry: ProviderEntry,
        config: Config,
        plugins: Plugins,
        workspace: Workspace,
        instance: object = None,
    ) -> None:
        super().__init__(entry.name, instance)
        self.settings, self.timeout = entry.settings, config.timeout
        self.entry, self.config = entry, config
        self.roles: tuple[str, ...] = ()
        self.closed = False
        self._plugins, self._workspace = plugins, workspace
        self._loaded: tuple[type[Any], Any] | None = None
        self._ready_at = None if instance is None else time.monotonic()
        self._resources = ExitStack()
        self._runner = Runner(self.who)

    def start_loading(self) -> Call[object]:
        """Start loading the provider's class and validating its settings, with no network use."""
        return self._runner.submit(self._load)

    def call(self, use: Callable[[Any], T]) -> T:
        return self.call_with_min_timeout(use, 0)

    def start(self, use: Callable[[Any], T]) -> Call[T]:
        return self._runner.submit(lambda: use(self._create()))

    def result(self, call: Call[T], since: float, at_least: float = 0) -> T:
        # The deadline is read again each time, because it is not known before the settings are.
        while not call.done.is_set():
            seconds = max(self.timeout or DEFAULT_TIMEOUT, at_least)
            if (left := since + seconds - time.monotonic()) <= 0:
                self.close()
                return self._late_result(call, since, seconds)
            call.done.wait(min(left, 0.05))
        try:
            return call.result()
        except HardwonError as error:
            raise ProviderError(self.label(error)) from None

    def label(self, message: object) -> str:
        return super().label(redact_api_keys(str(message), self.settings))

    def close(self) -> Call[None]:
        """Start closing the provider. This queues behind any running call, which may hang."""
        self.closed = True
        closing = self._runner.submit(self._resources.close)
        self._runner.stop()
        return closing

    def _late_result(self, call: Call[T], since: float, seconds: float) -> T:
        """Return the result if it has just come. Otherwise, raise an error that names the cause."""
        spent = None if self._ready_at is None else self._ready_at - since
        try:
            return call.result(seconds)
        except DeadlineError:
            if spent is not None and spent <= seconds / 2:
                raise
        cause = f"was not asked, because its start-up did not end in time ({seconds:g} s)"
        if spent is not None:
            cause = f"could not answer in time ({seconds:g} s), because start-up took {spent:.1f} s"
        remedy = "start-up loads its code on this machine, so raise memoryProviders.timeout"
        raise DeadlineError(f"{self.who} {cause}; {remedy}")

    def _create(self) -> Any:
        if self.instance is None:
            provider, settings = self._load()
            self.instance = provider(self._workspace, settings)
            self._ready_at = time.monotonic()
            if hasattr(self.instance, "close"):
                self._resources.callback(self.instance.close)
        return self.instance

    def _load(self) -> tuple[type[Any], Any]:
        if self._loaded is None:
            self.timeout = entry_timeout(self.entry.settings) or self.timeout
            provider, notes = self._find_class(), list[str]()
            model = getattr(provider, "Settings", None)
            settings = validate_settings(model, self.entry.settings, self.timeout, notes.append)
            if settings is not None:
                self.settings = settings.model_dump(mode="json", by_alias=True)
            self.timeout = self.timeout or default_timeout(settings) or default_timeout(provider)
            self.notes = [f"{self.config.source}: {self.who}: {note}" for note in notes]
            self.roles = tuple(role.__name__ for role in ROLES if isinstance(provider, role))
            self._loaded = provider, settings
        return self._loaded

    def _find_class(self) -> Any:
        problems: list[str] = []
        own_plugin = [self.name] if self._plugins.is_installed(self.name) else []
        for name in dict.fromkeys([*own_plugin, *self.config.plugins]):
            for provider in self._plugins.collect("providers", [name], problems.append):
                if provider.name == self.name:
                    return provider
        if own_plugin:
            problems.append("its plugin offers no provider of that name; update it")
            raise ProviderError(problems[0])
        raise not_installed(self.name, self.config.source)


def not_installed(name: str, config: str) -> ProviderError:
    return ProviderError(
        f'provider "{name}" is not installed; install its package beside hardwon, '
        f"or fix the name in {config}"
    )
