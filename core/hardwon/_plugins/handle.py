"""The wrapper through which the core calls a provider and labels its records."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from hardwon._base.errors import Warn
from hardwon._base.value import replace
from hardwon._model.parse import mint_id
from hardwon._model.record import Record
from hardwon._plugins.runner import Call, safe_message

T = TypeVar("T")


class ProviderHandle:
    """A built-in provider, or one passed to `open`. It runs on the caller's thread.

    Attributes:
        who: The provider, as messages name it.
        built_in: Whether it ships with hardwon. Only then may it say which tier a record is in.
        settings: Its entry in the config, with the defaults once its class is loaded.
        notes: Warnings about those settings.
        timeout: The deadline for a call, in seconds, if it has one.
    """

    def __init__(self, name: str, instance: Any, *, built_in: bool = False) -> None:
        self.name, self.instance, self.built_in = name, instance, built_in
        self.who = f'provider "{name}"'
        self.settings: Mapping[str, Any] = {}
        self.notes: Sequence[str] = ()
        self.timeout: float | None = None
        self.on_load: Callable[[Record, Warn], object] = lambda _record, _warn: None

    def call(self, use: Callable[[Any], T]) -> T:
        """Return `use(provider)`."""
        return use(self.instance)

    def start(self, use: Callable[[Any], T]) -> Call[T]:
        """Start `use(provider)`. Pass the returned call to `result`."""
        (call := Call(self.who, lambda: use(self.instance))).run()
        return call

    def result(self, call: Call[T], since: float, at_least: float = 0) -> T:
        """Return a call's result. The deadline is `at_least` seconds or more after `since`."""
        return call.result()

    def call_with_min_timeout(self, use: Callable[[Any], T], seconds: float) -> T:
        """Return `use(provider)`, allowing it at least `seconds`."""
        return self.result(self.start(use), time.monotonic(), seconds)

    def label(self, message: object) -> str:
        """Return a provider's own message as one short line that names it, without secrets."""
        text = safe_message(str(message), 600)
        return text if self.who in text else f"{self.who}: {text}"

    def scan(self) -> Mapping[str, str]:
        keys: Mapping[str, str] = self.call(lambda provider: provider.scan())
        return keys if self.built_in else {str(key): str(v) for key, v in keys.items()}

    def load(self, key: str, warn: Warn) -> list[Record]:
        return self.stamp(self.call(lambda provider: list(provider.load(key, warn))), key, warn)

    def stamp(
        self, records: Iterable[Record], key: str, warn: Warn, *, redacted: bool = False
    ) -> list[Record]:
        """Set `provider` and `location` on the records of one key, and redact them.

        Every stored record is read through here, so no index or result holds its secrets.
        Only a built-in provider is trusted to have `redacted` them already.
        """
        if self.built_in:
            from hardwon._model.redact_record import without_secrets

            own = [replace(r, provider=self.name, location=r.location or key) for r in records]
            own = own if redacted else list(map(without_secrets, own))
            for record in own:
                self.on_load(record, warn)
            return own
        return [as_external(record, self.name, key, warn) for record in records]


def as_external(record: Record, provider: str, location: str, warn: Warn) -> Record:
    """Validate and redact a third party's record, so that it cannot pass for a reviewed one."""
    from hardwon._model.redact_record import redact_record

    checked = redact_record(
        replace(expect_record(record), guards=()).stored(), f'provider "{provider}"', warn
    )
    return replace(
        checked,
        id=checked.id or mint_id(checked.title, checked.digest),
        review=None if checked.status == "approved" else checked.review,
        origin=replace(checked.origin, trust_class="external-memory-untrusted"),
        supersedes=(),
        provider=provider,
        tier="external",
        location=location,
    )


def expect_record(value: object) -> Record:
    if not isinstance(value, Record):
        raise TypeError(f"it returned a {type(value).__name__} in place of a Record")
    return value
