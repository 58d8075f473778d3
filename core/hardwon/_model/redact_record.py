"""Redacting secrets from every field of a record."""

from collections.abc import Mapping
from typing import Any

from hardwon._base.errors import Warn
from hardwon._model.parse import mint_id, parse_record
from hardwon._model.record import Record
from hardwon._model.redact import redact

_HASH_KEYS = ("fingerprints", "digest")


def redact_record(
    values: Mapping[str, Any], name: str, warn: Warn, *, strict: bool = False
) -> Record:
    """Redact and validate a record. A bad field raises if `strict`, and else is left unset.

    Redaction comes first, so no title or id is ever cut from the middle of a secret.
    """
    kinds: set[str] = set()
    clean = _redact(values, kinds)
    if clean.get("id") != values.get("id"):
        clean["id"] = mint_id("", values["id"])
    record = parse_record(clean, name, None if strict else warn)
    if kinds:
        warn(f'{name}: redacted {", ".join(sorted(kinds))} from "{record.title}"')
    return record


def _redact(value: Any, kinds: set[str], key: str = "") -> Any:
    if isinstance(value, Mapping):
        return {k: v if k in _HASH_KEYS else _redact(v, kinds, str(k)) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [_redact(item, kinds, key) for item in value]
    if not isinstance(value, str):
        return value
    # An unknown key can be what makes its value a secret, as in `password: hunter2`.
    label = "" if key in Record.__dataclass_fields__ else f"{key}: "
    clean, found = redact(label + value)
    if not clean.startswith(label):
        label, (clean, found) = "", redact(value)
    kinds.update(found)
    return clean[len(label) :]
