"""Third-party plugins and external providers: their state, this user's trust, search and sync."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Iterable, Mapping
from concurrent.futures import wait
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from hardwon._base.errors import HardwonError, ProviderError, UsageError, Warn
from hardwon._model.results import Hit, Query
from hardwon._plugins.config import ProviderEntry
from hardwon._plugins.configured import Link, not_installed
from hardwon._plugins.hookspecs import Searching
from hardwon._plugins.runner import DEADLINE
from hardwon._plugins.settings import key_variables, shown
from hardwon._plugins.trust import read_trust, settings_digest, write_trust
from hardwon._store.store import Store

if TYPE_CHECKING:
    from hardwon._external.sync import Synced
    from hardwon._write.learn import Learned

_HOOKS = ("providers", "learners", "renderers")
_CLOSE_WAIT = 0.3


@dataclass(frozen=True, kw_only=True)
class PluginState:
    """A plugin that is installed, or that the config asks for.

    Attributes:
        package: The distribution that holds it. Empty if it is not installed.
        state: `installed` is one that the config does not use, so it has not been imported.
        offers: The names of its providers, learners and renderers, where it was imported.
        problem: Why it is `untrusted` or `broken`, and the remedy.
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
    """

    name: str
    settings: Mapping[str, Any]
    digest: str
    trusted: bool
    problem: str = ""

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


class Extensions:
    """Get this from `Memory.extensions`. Only `search`, `sync` and `pull` contact anything."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._links: dict[str, tuple[object, Link]] = {}
        self._lock = threading.Lock()

    def plugins(self) -> list[PluginState]:
        """Every plugin, by name. Only those that the config uses are imported."""
        store = self._store
        providers = {provider.name: provider for provider in self.providers()}
        used = {*store.config.plugins, *providers}
        states = {}
        for each in store.plugins.installed:
            state = PluginState(name=each.name, state="installed", offers={})
            if each.built_in or each.name in used:
                state = self._imported(each.name, providers, built_in=each.built_in)
            states[each.name] = replace(state, package=each.package, version=each.version)
        offered = {name for state in states.values() for name in state.offers.get("providers", ())}
        for name in {*store.config.plugins, *(providers.keys() - offered)} - states.keys():
            states[name] = self._imported(name, providers, built_in=False)
        return [states[name] for name in sorted(states)]

    def providers(self) -> list[ProviderState]:
        """The enabled providers that are not built in, in the config's order."""
        since, trusted = time.monotonic(), read_trust(self._store.workspace)
        links = [(entry, self._link(entry)) for entry in self._entries()]
        states = []
        for entry, link, checking in [(entry, link, link.check()) for entry, link in links]:
            try:
                # A tiny timeout must not keep the defaults, such as the key's name, from view.
                link.result(checking, since, at_least=DEADLINE)
                unset = [v for v in key_variables(link.settings) if not os.environ.get(v)]
                problem = f"{link.who}: {unset[0]} is not set; export the key" if unset else ""
            except HardwonError as error:
                problem = str(error)
            for note in link.notes:
                self._store.warn(note)
            digest = settings_digest(entry)
            state = partial(ProviderState, name=entry.name, digest=digest, problem=problem)
            states.append(
                state(settings=shown(link.settings), trusted=trusted.get(entry.name) == digest)
            )
        return states

    def trust(self, providers: Iterable[ProviderState]) -> None:
        """Consent, for this user and repository, to these providers with exactly these settings."""
        workspace = self._store.workspace
        write_trust(workspace, read_trust(workspace) | {p.name: p.digest for p in providers})

    def distrust(self, *names: str) -> list[str]:
        """Withdraw consent from the named providers, or from all, and return those that had it."""
        trusted = read_trust(self._store.workspace)
        gone = [name for name in trusted if name in names or not names]
        if gone:
            write_trust(self._store.workspace, {n: trusted[n] for n in trusted if n not in gone})
        return gone

    def search(self, query: Query, warn: Warn) -> tuple[Hit, ...]:
        """Ask the providers side by side. Each that fails, or is late, costs one warning."""
        since = time.monotonic()
        from hardwon._external.search import Asking

        store, links = self._store, []
        given = [provider.name for provider in store.given if isinstance(provider, Searching)]
        if not (given or self._entries(disabled=True)):
            warn("no external provider is configured; `hardwon setup all` shows how to add one")
        for name in dict.fromkeys([*(entry.name for entry in self._entries()), *given]):
            try:
                links.append(self._usable(name))
            except HardwonError as error:
                warn(str(error))
        askings = [Asking(store, link, query, since) for link in links if query.limit != 0]
        return tuple(hit for asking in askings for hit in asking.hits(warn))

    def sync(self, provider: str, *, apply: bool = False) -> Synced:
        """Publish the approved project records. Nothing is written without `apply`."""
        from hardwon._external.sync import sync

        return sync(self._store, self._usable(provider), apply=apply)

    def pull(self, provider: str, *, apply: bool = False) -> Learned:
        """Propose what others put in a provider. Nothing is written without `apply`."""
        from hardwon._external.sync import pull

        return pull(self._store, self._usable(provider), apply=apply)

    def close(self) -> None:
        with self._lock:
            closing = [link.close() for _, link in self._links.values() if not link.closed]
            self._links = {}
        wait(closing, _CLOSE_WAIT)

    def _entries(self, *, disabled: bool = False) -> list[ProviderEntry]:
        built_in = self._store.built_in(self._store.warn)
        entries = (entry for entry in self._store.config.providers if entry.name not in built_in)
        return [entry for entry in entries if entry.enabled or disabled]

    def _usable(self, name: str) -> Link:
        """The link to a provider that may be called: one that was given, or enabled and trusted."""
        store = self._store
        if given := next((each for each in store.given if each.name == name), None):
            return self._link(ProviderEntry(name, True, {}), given)
        entry = next((each for each in self._entries() if each.name == name), None)
        if entry is None:
            enabled = ", ".join(each.name for each in self._entries())
            remedy = (
                f"choose from {enabled}" if enabled else "`hardwon setup all` shows how to add one"
            )
            raise UsageError(f'the config enables no external provider named "{name}"; {remedy}')
        trusted = read_trust(store.workspace).get(name)
        if trusted == settings_digest(entry):
            return self._link(entry)
        if not (store.config.plugins or any(p.name == name for p in store.plugins.installed)):
            raise not_installed(name, store.config.source)
        raise ProviderError(_untrusted(name, changed=trusted is not None))

    def _link(self, entry: ProviderEntry, given: object = None) -> Link:
        config = self._store.config
        made_for = (entry, config.plugins, config.timeout)
        with self._lock:
            held_for, link = self._links.get(entry.name, (None, None))
            if link and not link.closed and held_for != made_for:
                wait([link.close()], _CLOSE_WAIT)
            if link is None or link.closed:
                link = Link(self._store, entry, given)
                self._links[entry.name] = made_for, link
            return link

    def _imported(
        self, name: str, providers: Mapping[str, ProviderState], *, built_in: bool
    ) -> PluginState:
        store, offers = self._store, {}
        timeout = None if built_in else store.config.timeout or DEADLINE
        try:
            for hook in _HOOKS:
                if found := store.plugins.ask(name, hook, timeout):
                    offers[hook] = [str(each.name) for each in found]
        except HardwonError as error:
            return PluginState(name=name, state="broken", offers=offers, problem=str(error))
        state = PluginState(name=name, state="built-in" if built_in else "enabled", offers=offers)
        own = [p for p in providers.values() if p.name in (name, *offers.get("providers", ()))]
        if broken := next((each for each in own if each.problem), None):
            return replace(state, state="broken", problem=broken.problem)
        if untrusted := next((each for each in own if not each.trusted), None):
            changed = untrusted.name in read_trust(store.workspace)
            return replace(state, state="untrusted", problem=_untrusted(untrusted.name, changed))
        return state


def _untrusted(name: str, changed: bool) -> str:
    why = "has changed settings since you trusted it" if changed else "is not trusted yet"
    return f'provider "{name}" {why}, so it is not used; run `hardwon trust`'
