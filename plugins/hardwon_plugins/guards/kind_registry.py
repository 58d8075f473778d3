"""Finding the kinds of guard that plugins offer, and validating a guard against its kind."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from hardwon import HardwonError, InputError, kernel as core
from hardwon.kernel import DEFAULT_TIMEOUT, Plugins, as_text, call_safely, normalize_pattern
from hardwon.plugin import Warn, shorten, split_list
from hardwon_plugins.guards.damage import lost_guard
from hardwon_plugins.guards.model import COMMON_KEYS, Guard, compile_pattern

if TYPE_CHECKING:
    from hardwon import Record

T = TypeVar("T")

# The kind of a guard that cannot run, and so can judge nothing. Its value is the cause.
BROKEN = "broken"

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class UnknownKindError(InputError):
    """No plugin that was asked offers this kind of guard."""


class GuardKinds:
    """The built-in kinds, and those of the plugins named. Each is imported on first use."""

    def __init__(
        self, plugins: Plugins, configured: Sequence[str], warn: Warn, timeout: float | None = None
    ) -> None:
        self.configured = list(configured)
        self._plugins, self._warn, self._timeout = plugins, warn, timeout

    @classmethod
    def of(cls, kernel: "core.Kernel") -> Self:
        """Return the kinds that a repository's config enables."""
        config = kernel.registry.config
        return cls(kernel.registry.plugins, config.plugins, kernel.warn, config.timeout)

    @cached_property
    def _built_in(self) -> dict[str, str]:
        return self._plugins.built_in_paths("guards", self._warn)

    @cached_property
    def _third_party(self) -> dict[str, Any]:
        timeout = self._timeout or DEFAULT_TIMEOUT
        found = self._plugins.collect("guards", self.configured, self._warn, timeout)
        return {kind.name: kind for kind in found if kind.name not in self._built_in}

    def sources(self) -> list[Path]:
        """Return each third-party plugin's module or, if it is in one, its package."""
        found = []
        for each in self._plugins.installed:
            if each.name in self.configured and each.file and not each.built_in:
                file = Path(each.file).resolve()
                found.append(file.parent if "." in each.module or file.stem == "__init__" else file)
        return found

    def is_built_in(self, name: str) -> bool:
        return name in self._built_in

    def get(self, name: str) -> Any:
        """Return the kind with this name, or None."""
        if name in self._built_in:
            return core.import_object(self._built_in[name])
        return self._third_party.get(name)

    def has(self, guard: Guard, method: str) -> bool:
        """Return whether a guard's kind has one of the optional methods."""
        return hasattr(self.get(guard.kind), method)

    def call(self, name: str, use: Callable[[Any], T]) -> T:
        """Return `use(kind)`. A third party's kind runs under a deadline."""
        if (kind := self.get(name)) is None:
            raise InputError(
                "it is of no known kind; install its plugin, and name that in the config"
            )
        timeout = self._timeout or core.default_timeout(kind) or DEFAULT_TIMEOUT
        deadline = None if name in self._built_in else timeout
        return call_safely(f'guard kind "{name}"', lambda: use(kind), timeout=deadline)

    def parse(self, written: Mapping[str, Any]) -> Guard:
        """Validate a guard as a record holds it. Raise InputError if it cannot run."""
        if core.INVALID_YAML in written:
            raise InputError("it is not valid YAML; check the indents and quotes under `guards`")
        names = [key for key in written if key not in COMMON_KEYS and self.get(key)]
        names = [n for n in names if not any(n in self.get(o).keys for o in names if o != n)]
        if len(names) > 1:
            raise InputError(f"it has both `{names[0]}` and `{names[1]}`; make it two guards")
        if not names:
            known = ", ".join([*self._built_in, *self._third_party])
            keys = shorten(", ".join(written), 60)
            raise UnknownKindError(
                f"with the keys {keys}, it is of no known kind; use one of {known}, "
                "or install its plugin and name that in the config"
            )
        types = {**COMMON_KEYS, **self.get(names[0]).keys}
        if unknown := [key for key in written if key not in types]:
            raise InputError(
                f"`{names[0]}` takes no key `{shorten(unknown[0], 40)}`; use {', '.join(types)}"
            )
        options = {key: _convert(key, value, types[key]) for key, value in written.items()}
        _validate_common_keys(options)
        guard = Guard(names[0], options)
        self.call(guard.kind, lambda kind: kind.validate(guard))
        return guard

    def parse_all(
        self,
        record: "Record",
        on_broken: Warn,
        *,
        known_only: bool = False,
        broken: bool = False,
    ) -> list[Guard]:
        """Return those of a record's guards that can run, and report the others.

        With `broken`, one that was meant to block a change still does, as it can judge none.
        """
        guards = []
        for number, written in enumerate(record.guards, 1):
            try:
                guards.append(self.parse(written))
            except HardwonError as error:
                cause = core.redact_guard(str(error))
                cause = f"{record.location or record.id}: guard {number} cannot run: {cause}"
                if not (known_only and isinstance(error, UnknownKindError)):
                    on_broken(cause)
                if broken and _would_block_a_change(written):
                    options = {BROKEN: cause, "action": "block", "exclude": [f"/{record.location}"]}
                    guards.append(Guard(BROKEN, options))  # It lets its own repair pass.
        return guards


def _would_block_a_change(written: Mapping[str, Any]) -> bool:
    text = str(written.get("invalid_yaml") or "\n".join(f"{k}: {v}" for k, v in written.items()))
    keys = {key.lower(): value for key, value in re.findall(r"""(\w+)["']?: *["']?(\w*)""", text)}
    return keys.get("action", "").lower() == "block" and not {"command", "before", "cue"} & {*keys}


def report_broken_guards(kernel: "core.Kernel", record: "Record", warn: Warn) -> None:
    """Warn of each guard that cannot run. No third party is imported: `check` tries their kinds."""
    if record.status in ("approved", "proposed") and record.provider in (core.LOCAL, core.SHARED):
        if record.guards:
            kinds = GuardKinds(kernel.registry.plugins, (), kernel.warn)
            kinds.parse_all(record, warn, known_only=bool(kernel.registry.config.plugins))
        if "guards" not in record.extra and (fault := lost_guard(record)):  # Else reading warned.
            warn(f"{record.location or record.id}: {fault}")


def _convert(key: str, value: object, wanted: type) -> object:
    if wanted is bool and (word := as_text(value).strip().lower()) in _BOOLEANS:
        return _BOOLEANS[word]
    items = list(value) if wanted is list and isinstance(value, list | tuple) else [value]
    scalars = all(isinstance(item, str | int | float) and item != "" for item in items)
    if wanted in (str, list) and scalars:
        return [as_text(item) for item in items] if wanted is list else as_text(value)
    if wanted in (str, list, bool) or not isinstance(value, wanted):
        expected = {str: "text, in quotes", list: "text or a list of texts", bool: "true or false"}
        raise InputError(f"`{key}` has a wrong value; give {expected.get(wanted, wanted.__name__)}")
    return value


def _validate_common_keys(options: dict[str, Any]) -> None:
    if "action" in options:
        options["action"] = options["action"].strip().lower()
        if options["action"] not in ("warn", "block"):
            raise InputError(f'its action is "{shorten(options["action"], 20)}"; use warn or block')
    if "unless" in options:
        compile_pattern(options["unless"])
    if "exclude" in options:
        options["exclude"] = file_patterns(options["exclude"])


def file_patterns(written: Sequence[str]) -> list[str]:
    """Return file patterns in their stored spelling. Commas separate them, outside braces."""
    try:
        return [normalize_pattern(each) for item in written for each in split_list(item)]
    except ValueError as error:
        raise InputError(f"it {error}; shorten it") from None
