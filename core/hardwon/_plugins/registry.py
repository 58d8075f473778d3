"""The plugin registry: the providers, learners and renderers that one repository uses."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from hardwon._base.errors import HardwonError, ProviderError, UsageError, Warn
from hardwon._model.record import LOCAL, SHARED, Record
from hardwon._model.redact_config import use_patterns
from hardwon._plugins.config import Config, ProviderEntry, load_config
from hardwon._plugins.discovery import Plugins, import_object
from hardwon._plugins.handle import ProviderHandle
from hardwon._plugins.protocols import History, Listing, MemoryProvider, Searching, has_role
from hardwon._plugins.runner import DEFAULT_TIMEOUT, call_safely, default_timeout
from hardwon._system.workspace import Workspace

if TYPE_CHECKING:
    from hardwon._model.report import Report
    from hardwon._model.results import Recall
    from hardwon._plugins.configured import ConfiguredProvider

T = TypeVar("T")

_CLOSE_WAIT = 0.3


class Registry:
    """Combines the installed plugins, the config and this user's trust.

    Attributes:
        given: The provider objects that were passed to `open`.
        on_load: Is shown each record that a built-in provider loads.
    """

    def __init__(self, workspace: Workspace, given: Sequence[MemoryProvider], warn: Warn) -> None:
        self.workspace, self.warn = workspace, warn
        self.given = [ProviderHandle(provider.name, provider) for provider in given]
        self.plugins = Plugins(workspace.cache)
        self.on_load: Callable[[Record, Warn], object] = lambda _record, _warn: None
        self.stand_in: Config | None = None  # It holds while the config cannot be read.
        self._config: Config | None = None
        self._built_in: dict[str, ProviderHandle] = {}
        self._configured: dict[str, ConfiguredProvider] = {}
        self._lock = threading.RLock()

    @property
    def config(self) -> Config:
        """The settings as they are on disk now."""
        return self.apply_config()

    @property
    def last_config(self) -> Config:
        """The settings as they were last read, for what is asked many times in one call."""
        return self._config or self.config

    def apply_config(self) -> Config:
        """Return the current settings, and make redaction on this thread use their patterns."""
        self._config = config = load_config(self.workspace, self._config, self.stand_in)
        use_patterns(config.source, config.redact)
        return config

    def close(self) -> None:
        use_patterns("", ())
        self.close_configured()
        with self._lock:
            built_in, self._built_in = self._built_in, {}
        for provider in built_in.values():
            with contextlib.suppress(HardwonError):
                call_safely(provider.who, getattr(provider.instance, "close", lambda: None))

    # Learners and renderers

    def configured_objects(self, hook: str, warn: Warn) -> list[tuple[Any, float | None]]:
        """Call a hook on the configured plugins, and return each result with its timeout."""
        names, timeout = self.config.plugins, self.config.timeout
        found = self.plugins.collect(hook, names, warn, timeout or DEFAULT_TIMEOUT)
        return [(each, timeout or default_timeout(each) or DEFAULT_TIMEOUT) for each in found]

    def render(self, result: Recall | Report, format: str, *, terminal: bool = False) -> str:
        """Render a result. Import configured plugins only if the format is not built in."""
        paths = self.plugins.built_in_paths("renderers", self.warn)
        found: list[tuple[Any, float | None]] = (
            [(import_object(paths[format]), None)]
            if format in paths
            else self.configured_objects("renderers", self.warn)
        )
        for renderer, timeout in found:
            if renderer.name == format:
                render = partial(_render, renderer, result, terminal)
                return call_safely(f'renderer "{format}"', render, timeout=timeout)
        known = ", ".join([*paths, *(renderer.name for renderer, _ in found)])
        raise UsageError(f'no format is named "{format}"; choose one of {known}')

    # Providers

    @property
    def built_in(self) -> dict[str, ProviderHandle]:
        """hardwon's own providers by name, including those that the config turns off."""
        with self._lock:
            if not self._built_in:
                paths = self.plugins.built_in_paths("providers", self.warn)
                # Of two records with one id, that of the earlier provider counts.
                for name in sorted(paths, key=lambda name: (name != LOCAL, name != SHARED)):
                    try:
                        cls = call_safely(f'provider "{name}"', partial(import_object, paths[name]))
                    except HardwonError as error:
                        self.warn(str(error))
                        continue
                    handle = ProviderHandle(name, cls(self.workspace, None), built_in=True)
                    handle.on_load = self.on_load
                    self._built_in[name] = handle
            if LOCAL not in self._built_in:
                raise ProviderError("hardwon's own plugins are missing; install hardwon again")
            return self._built_in

    @property
    def local(self) -> ProviderHandle:
        """The provider that hardwon writes to. It cannot be turned off."""
        return self.built_in[LOCAL]

    def lesson_providers(self, *, disabled: bool = False) -> list[ProviderHandle]:
        """Return the providers whose records are indexed as this repository's lessons."""
        listing = (p for p in self._in_process(disabled) if has_role(p.instance, Listing))
        return [p for p in listing if not has_role(p.instance, Searching, History)]

    def with_role(self, role: type, *, disabled: bool = False) -> list[ProviderHandle]:
        """Return the providers that implement one of the optional protocols, built-in ones first.

        A configured one counts only if it was trusted in that role, so no other is imported.
        """
        found = [each for each in self._in_process(disabled) if has_role(each.instance, role)]
        for entry in self.external_entries():
            from hardwon._plugins.trust import consent_to

            consent = consent_to(self.workspace, entry)
            if consent and role.__name__ in consent.roles:
                found.append(self.configured(entry))
        return found

    def collect(self, role: type, ask: Callable[[Any], Iterable[T]]) -> list[T]:
        """Call `ask(provider)` on each provider in a role and combine the results, or warn."""
        found: list[T] = []
        for provider in self.with_role(role):
            try:
                found += call_safely(provider.who, partial(provider.call, lambda p: list(ask(p))))
            except HardwonError as error:
                self.warn(str(error))
        return found

    def external_entries(self, *, disabled: bool = False) -> list[ProviderEntry]:
        """Return the config's entries for providers that are not built in."""
        entries = (entry for entry in self.config.providers if entry.name not in self.built_in)
        return [entry for entry in entries if entry.enabled or disabled]

    def configured(self, entry: ProviderEntry, instance: object = None) -> ConfiguredProvider:
        """Return the handle for an entry in the config. The caller checks that it is trusted."""
        from hardwon._plugins.configured import ConfiguredProvider

        with self._lock:
            config, provider = self.config, self._configured.get(entry.name)
            if provider and not provider.closed and provider.config != config:
                provider.close().done.wait(_CLOSE_WAIT)
            if provider is None or provider.closed:
                provider = ConfiguredProvider(entry, config, self.plugins, self.workspace, instance)
                self._configured[entry.name] = provider
            return provider

    def close_configured(self) -> None:
        with self._lock:
            closing = [each.close() for each in self._configured.values() if not each.closed]
            self._configured = {}
        for call in closing:
            call.done.wait(_CLOSE_WAIT / len(closing))

    def _in_process(self, disabled: bool) -> list[ProviderHandle]:
        off = {entry.name for entry in self.config.providers if not entry.enabled} - {LOCAL}
        return [p for name, p in self.built_in.items() if disabled or name not in off] + self.given


def _render(renderer: Any, result: Recall | Report, terminal: bool) -> str:
    method = "render_terminal" if terminal and hasattr(renderer, "render_terminal") else "render"
    if not isinstance(output := getattr(renderer, method)(result), str):
        raise TypeError(f"it returned a {type(output).__name__} in place of a string")
    return output
