"""Finding plugins by entry point, and calling each one's hooks in isolation."""

import contextlib
import importlib
import os
import sys
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from hardwon._base.errors import HardwonError, ProviderError, Warn
from hardwon._plugins.runner import call_safely
from hardwon._system.files import cached, file_version

if TYPE_CHECKING:
    import pluggy

GROUP = "hardwon"


class Installed(NamedTuple):
    """An entry point in the group, and the distribution that declares it."""

    name: str
    module: str
    package: str
    version: str
    file: str

    @property
    def built_in(self) -> bool:
        return self.package == "hardwon"


class Plugins:
    """The installed plugins. Each is imported on first use."""

    def __init__(self, cache: Path | None) -> None:
        self._cache = cache
        self._managers: dict[str, pluggy.PluginManager] = {}
        self._paths: dict[str, dict[str, str]] = {}

    @cached_property
    def installed(self) -> list[Installed]:
        path = self._cache and self._cache / "plugins.json"
        rows = cached(path, f"{Installed._fields} {_versions(sys.path)}", _entry_points)
        return [Installed(*row) for row in rows]

    def is_installed(self, name: str) -> bool:
        """Return whether a third party has an entry point with this name."""
        return any(each.name == name and not each.built_in for each in self.installed)

    def built_in(self, hook: str, warn: Warn) -> list[Any]:
        """Call a hook on the built-in plugins, and return the combined results."""
        return self.collect(hook, [each.name for each in self.installed if each.built_in], warn)

    def built_in_paths(self, hook: str) -> dict[str, str]:
        """Map the name of each built-in class or module from a hook to its import path.

        This is cached, so that an agent's hook imports neither pluggy nor what it does not use.
        """
        own = [each for each in self.installed if each.built_in]

        def compute() -> dict[str, str]:
            found = (each for plugin in own for each in self.ask(plugin.name, hook))
            return {each.name: _import_path(each) for each in found}

        if hook not in self._paths:
            key = _versions([*sys.path, *(each.file for each in own)])
            self._paths[hook] = cached(self._cache and self._cache / f"{hook}.json", key, compute)
        return self._paths[hook]

    def collect(
        self, hook: str, names: Iterable[str], warn: Warn, timeout: float | None = None
    ) -> list[Any]:
        """Call a hook on the named plugins and combine the results. Warn for each failure."""
        found = []
        for name in names:
            try:
                found += self.ask(name, hook, timeout)
            except HardwonError as error:
                warn(str(error))
        return found

    def ask(self, name: str, hook: str, timeout: float | None = None) -> list[Any]:
        """Call a hook, such as `learners`, on one plugin and return its results."""
        from hardwon._plugins.hookspecs import REQUIRED_ATTRIBUTES

        required = REQUIRED_ATTRIBUTES[hook]

        def call() -> list[Any]:
            answers = getattr(self._manager(name).hook, f"hardwon_{hook}")()
            objects = [each for answer in answers for each in answer]
            for each in objects:
                if missing := [part for part in required if not hasattr(each, part)]:
                    raise TypeError(f"hardwon_{hook} returned something without {missing[0]}")
            return objects

        return call_safely(f'plugin "{name}"', call, timeout=timeout)

    def unknown_hooks(self, name: str) -> list[str]:
        """Return a message for each hook of a loaded plugin that this version does not have."""
        return [
            f'plugin "{name}": its hook {hook} is ignored; check the spelling, or upgrade hardwon'
            for hook, caller in vars(self._manager(name).hook).items()
            if not caller.has_spec()
        ]

    def _manager(self, name: str) -> "pluggy.PluginManager":
        import pluggy

        from hardwon._plugins import hookspecs

        # One manager a plugin, since pluggy ends a whole call at the first exception.
        if name not in self._managers:
            manager = pluggy.PluginManager(GROUP)
            manager.add_hookspecs(hookspecs)
            manager.register(self._load(name), name)
            self._managers[name] = manager
        return self._managers[name]

    def _load(self, name: str) -> object:
        found = [each for each in self.installed if each.name == name]
        if own := next((each for each in found if each.built_in), None):
            return importlib.import_module(own.module)  # Importing stevedore doubles start-up.
        if not found:
            raise ProviderError(
                f'plugin "{name}" is not installed; install its package beside hardwon, '
                "or remove it from the config"
            )
        if len(found) > 1:
            packages = " and ".join(each.package for each in found)
            raise ProviderError(f'{packages} both offer a plugin "{name}"; uninstall one')
        return _load_named(name)


def import_object(path: str) -> Any:
    """Import `package.module` or `package.module:name`."""
    module, _, name = path.partition(":")
    return (
        getattr(importlib.import_module(module), name) if name else importlib.import_module(module)
    )


def _import_path(value: Any) -> str:
    return f"{value.__module__}:{value.__name__}" if isinstance(value, type) else value.__name__


def _versions(paths: Iterable[str]) -> str:
    """Return a cache key for files or folders. Installing a package changes its folder's."""
    stamps = []
    for path in paths:
        with contextlib.suppress(OSError):
            stamps.append(f"{path}:{file_version(os.stat(path))}")
    return "\n".join(stamps)


def _entry_points() -> list[Installed]:
    from importlib.metadata import entry_points
    from importlib.util import find_spec

    rows = []
    for each in entry_points(group=GROUP):
        if dist := each.dist:
            spec = find_spec(each.value) if dist.name == "hardwon" else None
            file = (spec and spec.origin) or ""
            rows.append(Installed(each.name, each.value, dist.name, dist.version, file))
    return sorted(rows)


def _load_named(name: str) -> object:
    from importlib.metadata import EntryPoint, entry_points

    from stevedore import NamedExtensionManager

    class Uncached(NamedExtensionManager[object]):
        """Stevedore's own cache is a file in the user's home, and can go stale."""

        def list_entry_points(self) -> list[EntryPoint]:
            return list(entry_points(group=self.namespace))

    def fail(_manager: object, _entry_point: object, error: BaseException) -> None:
        raise error

    return Uncached(GROUP, [name], on_load_failure_callback=fail)[name].plugin


def name_taken(plugin: str, command: str) -> str:
    return f'plugin "{plugin}": its command "{command}" is ignored, as the name is taken; rename it'
