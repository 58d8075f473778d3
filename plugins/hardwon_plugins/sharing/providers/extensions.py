"""Listing, trusting, searching and syncing third-party plugins and external providers."""

import os
import time
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from hardwon import HardwonError, Hit, ProviderError, UsageError
from hardwon.kernel import (
    DEFAULT_TIMEOUT,
    REQUIRED_ATTRIBUTES,
    Consent,
    Kernel,
    ProviderEntry,
    ProviderHandle,
    consent_to,
    name_taken,
    not_installed,
    read_trust,
    redact_settings,
    settings_digest,
    write_trust,
)
from hardwon.plugin import Query, Searching, Warn, key_variables
from hardwon_plugins.learners.learning import Learned
from hardwon_plugins.sharing.providers.snapshots import delete_snapshot
from hardwon_plugins.sharing.providers.sync import Synced, pull, sync


@dataclass(frozen=True, kw_only=True)
class PluginState:
    """A plugin that is installed, or that the config asks for.

    Attributes:
        package: The distribution that holds it. Empty if it is not installed.
        state: `installed` means that the config does not use it, so it was not imported.
        offers: The names of what each of its hooks returns, where it was imported.
        problem: Why it is `untrusted` or `broken`, or what part of it is ignored, and the remedy.
    """

    name: str
    package: str = ""
    version: str = ""
    state: Literal["built-in", "installed", "enabled", "untrusted", "broken"]
    offers: Mapping[str, list[str]]
    problem: str = ""

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True, kw_only=True)
class ProviderState:
    """An external provider that the config enables.

    Attributes:
        settings: Its settings with their defaults, less any secret that is written in them.
        digest: A hash of its settings, to which trust is tied.
        problem: What would keep it from working even when trusted, and the remedy.
        roles: The optional protocols that it implements, such as `History`.
    """

    name: str
    settings: Mapping[str, Any]
    digest: str
    trusted: bool
    problem: str = ""
    roles: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


class Extensions:
    """Manages plugins and providers. Only `search`, `sync` and `pull` contact a service."""

    def __init__(self, kernel: Kernel) -> None:
        self._kernel, self._registry = kernel, kernel.registry

    def plugins(self) -> list[PluginState]:
        """Return every plugin's state, by name. Only plugins that the config uses are imported."""
        registry = self._registry
        providers = {provider.name: provider for provider in self.providers()}
        used = {*registry.config.plugins, *providers}
        states = {}
        for each in registry.plugins.installed:
            state = PluginState(name=each.name, state="installed", offers={})
            if each.built_in or each.name in used:
                state = self._load_state(each.name, providers, built_in=each.built_in)
            states[each.name] = replace(state, package=each.package, version=each.version)
        offered = {name for state in states.values() for name in state.offers.get("providers", ())}
        for name in {*registry.config.plugins, *(providers.keys() - offered)} - states.keys():
            states[name] = self._load_state(name, providers, built_in=False)
        return [states[name] for name in sorted(states)]

    def providers(self) -> list[ProviderState]:
        """Return the state of each enabled provider that is not built in, in the config's order."""
        since, consents = time.monotonic(), read_trust(self._kernel.workspace)
        handles = [self._registry.configured(entry) for entry in self._registry.external_entries()]
        states = []
        for handle, loading in [(handle, handle.start_loading()) for handle in handles]:
            try:
                # A tiny timeout must not hide the defaults, such as the key's name.
                handle.result(loading, since, at_least=DEFAULT_TIMEOUT)
                unset = [v for v in key_variables(handle.settings) if not os.environ.get(v)]
                problem = f"{handle.who}: {unset[0]} is not set; export the key" if unset else ""
            except HardwonError as error:
                problem = str(error)
            for note in handle.notes:
                self._kernel.warn(note)
            digest, consent = settings_digest(handle.entry), consents.get(handle.name, Consent(""))
            shared = {"shared": True} if handle.entry.shared else {}
            state = ProviderState(
                name=handle.name,
                settings=redact_settings(handle.settings) | shared,
                digest=digest,
                trusted=consent.digest == digest and set(handle.roles) <= set(consent.roles),
                problem=problem,
                roles=handle.roles,
            )
            states.append(state)
        return states

    def trust(self, providers: Iterable[ProviderState]) -> None:
        """Trust these providers with exactly these settings, for this user and repository."""
        workspace = self._kernel.workspace
        consents = {each.name: Consent(each.digest, each.roles) for each in providers}
        write_trust(workspace, read_trust(workspace) | consents)

    def distrust(self, *names: str) -> list[str]:
        """Stop trusting the named providers, or all, and delete their snapshots. Return them."""
        trusted = read_trust(self._kernel.workspace)
        gone = [name for name in trusted if name in names or not names]
        if gone:
            write_trust(self._kernel.workspace, {n: trusted[n] for n in trusted if n not in gone})
        for name in gone:
            delete_snapshot(self._kernel.workspace, name)
        return gone

    def search(self, query: Query, warn: Warn) -> tuple[Hit, ...]:
        """Search the providers in parallel. Each one that fails or times out gives one warning."""
        since = time.monotonic()
        from hardwon_plugins.sharing.providers.search import PendingSearch

        registry, handles = self._registry, []
        given = [each.name for each in registry.given if isinstance(each.instance, Searching)]
        if not (given or registry.external_entries(disabled=True)):
            warn("no external provider is configured; `hardwon setup all` shows how to add one")
        for name in dict.fromkeys([*(e.name for e in registry.external_entries()), *given]):
            try:
                handles.append(self.usable_provider(name))
            except HardwonError as error:
                warn(str(error))
        pending = [
            PendingSearch(self._kernel, h, query, since) for h in handles if query.limit != 0
        ]
        return tuple(hit for search in pending for hit in search.hits(warn))

    def sync(self, provider: str, *, apply: bool = False) -> Synced:
        """Publish the approved project records. Nothing is written without `apply`."""
        return sync(self._kernel, self.usable_provider(provider), apply=apply)

    def pull(self, provider: str, *, apply: bool = False) -> Learned:
        """Propose records that others added to a provider. Nothing is written without `apply`."""
        return pull(self._kernel, self.usable_provider(provider), apply=apply)

    def close(self) -> None:
        """Close the configured providers. They are opened again when next needed."""
        self._registry.close_configured()

    def usable_provider(self, name: str) -> ProviderHandle:
        """Return a provider that may be called: one passed to `open`, or enabled and trusted."""
        registry = self._registry
        if given := next((each for each in registry.given if each.name == name), None):
            remote = isinstance(given.instance, Searching)
            entry = ProviderEntry(name, True, {})
            return registry.configured(entry, given.instance) if remote else given
        entries = {entry.name: entry for entry in registry.external_entries()}
        if name not in entries:
            remedy = "`hardwon setup all` shows how to add one"
            remedy = f"choose from {', '.join(entries)}" if entries else remedy
            raise UsageError(f'the config enables no external provider named "{name}"; {remedy}')
        if consent_to(registry.workspace, entries[name]):
            return registry.configured(entries[name])
        if not (registry.config.plugins or registry.plugins.is_installed(name)):
            raise not_installed(name, registry.config.source)
        raise ProviderError(self._not_trusted(name))

    def _load_state(
        self, name: str, providers: Mapping[str, ProviderState], *, built_in: bool
    ) -> PluginState:
        registry, offers = self._registry, {}
        timeout = None if built_in else registry.config.timeout or DEFAULT_TIMEOUT
        try:
            for hook in REQUIRED_ATTRIBUTES:
                if found := registry.plugins.ask(name, hook, timeout):
                    offers[hook] = [str(each.name) for each in found]
        except HardwonError as error:
            return PluginState(name=name, state="broken", offers=offers, problem=str(error))
        state = PluginState(name=name, state="built-in" if built_in else "enabled", offers=offers)
        if not built_in:
            ours = {each.name for each in registry.plugins.built_in("commands", registry.warn)}
            ignored = [name_taken(name, c) for c in offers.get("commands", ()) if c in ours]
            ignored += registry.plugins.unknown_hooks(name)
            state = replace(state, problem=next(iter(ignored), ""))
        own = [p for p in providers.values() if p.name in (name, *offers.get("providers", ()))]
        if broken := next((each for each in own if each.problem), None):
            return replace(state, state="broken", problem=broken.problem)
        if untrusted := next((each for each in own if not each.trusted), None):
            return replace(state, state="untrusted", problem=self._not_trusted(untrusted.name))
        return state

    def _not_trusted(self, name: str) -> str:
        changed = name in read_trust(self._kernel.workspace)
        why = "has changed settings since you trusted it" if changed else "is not trusted yet"
        return f'provider "{name}" {why}, so it is not used; run `hardwon trust`'
