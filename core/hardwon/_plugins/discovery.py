"""Finding plugins by entry point, and calling each one's hooks in isolation."""

import importlib
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from hardwon._base.errors import HardwonError, ProviderError, Warn
from hardwon._plugins.runner import DEFAULT_TIMEOUT, call_safely
from hardwon._system.files import cached, path_version

if TYPE_CHECKING:
    import pluggy

GROUP = "hardwon"
# The attributes that every object from a hook must have.
REQUIRED_ATTRIBUTES = {
    "providers": ("name", "__call__"),
    "learners": ("name", "description", "understands", "learn"),
    "renderers": ("name", "render"),
    "guards": ("name", "keys", "validate", "try_example"),
    "leads": ("name", "leads"),
    "tools": ("name", "arguments", "result", "run"),
    "commands": ("name", "make_context", "invoke"),
}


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
        self._hooks: dict[tuple[str, ...], dict[str, list[str]]] = {}
        self._keys: dict[tuple[str, ...], str] = {}
        self._said: set[str] = set()

    @cached_property
    def installed(self) -> list[Installed]:
        path = self._cache and self._cache / "plugins.json"
        rows = cached(path, f"{Installed._fields} {_versions(sys.path)}", _entry_points)
        return [Installed(*row) for row in rows]

    def is_installed(self, name: str) -> bool:
        """Return whether a third party has an entry point with this name."""
        return any(each.name == name and not each.built_in for each in self.installed)

    def is_built_in(self, name: str) -> bool:
        return name in self._own

    def built_in(self, hook: str, warn: Warn) -> list[Any]:
        """Call a hook on the built-in plugins, and return the combined results."""
        return self.collect(hook, self.implementing(hook, warn), warn)

    def built_in_paths(self, hook: str, warn: Warn) -> dict[str, str]:
        """Map the name of each built-in class or module from a hook to its import path.

        This is cached, so that an agent's hook imports only what it uses.
        """

        def compute() -> dict[str, Any]:
            problems: list[str] = []
            found = self.built_in(hook, problems.append)
            return {"paths": {each.name: _import_path(each) for each in found}, "failed": problems}

        if hook not in self._paths:
            table = self._table(hook, self._own, compute, retry=True)
            self._paths[hook] = table["paths"]
            self.warn_once(table["failed"], warn)
        return self._paths[hook]

    def implementing(
        self, hook: str, warn: Warn, configured: Sequence[str] = (), *, retry: bool = True
    ) -> list[str]:
        """Return the built-in plugins that have a hook, and then those of the `configured` ones.

        This is cached, so that no other is imported. A third party's plugin that failed to load
        is tried again only with `retry`, since it may hang.
        """
        found: list[str] = []
        for names in filter(None, (self._own, tuple(n for n in configured if n not in self._own))):
            if names not in self._hooks:
                own, compute = names is self._own, partial(self._list_hooks, names)
                file = "hooks" if own else "configured-hooks"
                self._hooks[names] = self._table(file, names, compute, retry=retry or own)
            self.warn_once(self._hooks[names]["failed"], warn)
            found += self._hooks[names].get(hook, ())
        return found

    def warn_once(self, problems: Iterable[str], warn: Warn) -> None:
        for problem in problems:
            if problem not in self._said:
                self._said.add(problem)
                warn(problem)

    def call(self, name: str, hook: str, **arguments: Any) -> list[Any]:
        """Call a hook on one plugin, and return its answers other than None.

        A built-in plugin is called directly, which keeps pluggy off an agent's hook.
        """
        if name not in self._own:
            return list(getattr(self._manager(name).hook, f"hardwon_{hook}")(**arguments))
        function = getattr(self._load(name), f"hardwon_{hook}", None)
        answer = function(**arguments) if function else None
        return [] if answer is None else [answer]

    @cached_property
    def _own(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.installed if each.built_in)

    def _table(
        self, name: str, plugins: Sequence[str], compute: Callable[[], Any], *, retry: bool
    ) -> dict[str, Any]:
        """Return a table that is kept until a package or one of these plugins' modules changes."""
        if (names := tuple(plugins)) not in self._keys:
            files = (each.file for each in self.installed if each.name in names)
            self._keys[names] = f"{names} {_versions([*sys.path, *files])}"
        path = self._cache and self._cache / f"{name}.json"
        usable = (lambda table: not table["failed"]) if retry else bool
        return dict(cached(path, self._keys[names], compute, usable))

    def _list_hooks(self, names: Sequence[str]) -> dict[str, list[str]]:
        table: dict[str, list[str]] = {"failed": []}
        for name in names:
            timeout = None if name in self._own else DEFAULT_TIMEOUT
            try:
                who, load = f'plugin "{name}"', partial(self._manager, name)
                hooks = vars(call_safely(who, load, timeout=timeout).hook)
            except HardwonError as error:
                table["failed"].append(str(error))
                continue
            for hook in (hook for hook, caller in hooks.items() if caller.get_hookimpls()):
                table.setdefault(hook.removeprefix("hardwon_"), []).append(name)
        return table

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
        required = REQUIRED_ATTRIBUTES[hook]

        def call() -> list[Any]:
            objects = [each for answer in self.call(name, hook) for each in answer]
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
        from hardwon._plugins.hookspecs import new_manager

        # One manager a plugin, since pluggy ends a whole call at the first exception.
        if name not in self._managers:
            manager = new_manager(marked=name not in self._own)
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
    loaded = importlib.import_module(module)
    return getattr(loaded, name) if name else loaded


def _import_path(value: Any) -> str:
    return f"{value.__module__}:{value.__name__}" if isinstance(value, type) else value.__name__


def _versions(paths: Iterable[str]) -> str:
    """Return a cache key for files or folders. Installing a package changes its folder's."""
    return "\n".join(f"{path}:{path_version(path)}" for path in paths)


def _entry_points() -> list[Installed]:
    from importlib.metadata import entry_points

    return sorted(
        Installed(each.name, each.value, dist.name, dist.version, _module_file(each.module))
        for each in entry_points(group=GROUP)
        if (dist := each.dist)
    )


def _module_file(module: str) -> str:
    """Return the file of a module, or "", without importing it or the packages above it."""
    from importlib.machinery import PathFinder

    spec = None
    for part in module.split("."):
        folders = spec.submodule_search_locations or [] if spec else None
        if (spec := PathFinder.find_spec(part, folders)) is None:
            return ""
    return (spec and spec.origin) or ""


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
