"""Providers as the index sees them: whatever they return is stamped with where it came from."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace

from hardwon._base.errors import Warn
from hardwon._model.parse import mint_id
from hardwon._model.record import Record
from hardwon._plugins.hookspecs import Listing


class Stamped:
    """A listing provider, wrapped. Only a built-in one may say which tier a record is in."""

    def __init__(self, provider: Listing, *, built_in: bool) -> None:
        self.name = provider.name
        self.provider = provider
        self.built_in = built_in

    def scan(self) -> Mapping[str, str]:
        keys = self.provider.scan()
        return keys if self.built_in else {str(key): str(v) for key, v in keys.items()}

    def load(self, key: str, warn: Warn) -> list[Record]:
        return self.stamp(self.provider.load(key, warn), key, warn)

    def stamp(self, records: Iterable[Record], key: str, warn: Warn) -> list[Record]:
        if self.built_in:
            return [replace(r, provider=self.name, location=r.location or key) for r in records]
        return [foreign(record, self.name, key, warn) for record in records]


def foreign(record: Record, provider: str, location: str, warn: Warn) -> Record:
    """A third party's record: valid, redacted, and unable to pass for a local or approved one."""
    from hardwon._model.scrub import scrub

    checked = scrub(expect_record(record).stored(), f'provider "{provider}"', warn)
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
