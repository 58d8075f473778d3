"""Redacting secrets from every field of a record."""

import re
from collections.abc import Mapping
from typing import Any

from hardwon._base.errors import Warn, ignore_warning
from hardwon._base.value import replace
from hardwon._model.parse import mint_id, parse_record
from hardwon._model.record import Record
from hardwon._model.redact import redact

_PATH_KEYS = ("files", "anchors")
# hardwon's own words and times, which a wide pattern in the config must not make unreadable.
_OWN_KEYS = ("type", "severity", "status", "action", "from", "trust_class")
_TIME_KEYS = ("created", "expires", "due", "time")

_HASH_KEYS = ("fingerprints", "digest")


def redact_record(
    values: Mapping[str, Any], name: str, warn: Warn, *, strict: bool = False
) -> Record:
    """Redact and validate a record. A bad field raises if `strict`, and else is left unset.

    Redaction comes first, so no title or id is ever cut from the middle of a secret.
    An approval of the text as it was given also covers the redacted text.
    """
    kinds: set[str] = set()
    clean = _redact(values, kinds)
    if clean.get("id") != values.get("id"):
        clean["id"] = mint_id("", values["id"])
    record = parse_record(clean, name, None if strict else warn)
    if record.review and record.edited and not parse_record(values, name, ignore_warning).edited:
        record = replace(record, review=replace(record.review, digest=record.digest))
    if kinds:
        warn(f'{name}: redacted {", ".join(sorted(kinds))} from "{record.title}"')
    return record


def _redact(value: Any, kinds: set[str], key: str = "") -> Any:
    if isinstance(value, Mapping):
        return {k: v if k in _HASH_KEYS else _redact(v, kinds, str(k)) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [_redact(item, kinds, key) for item in value]
    if not isinstance(value, str) or _is_own_value(key, value):
        return value
    # An unknown key can be what makes its value a secret, as in `password: hunter2`.
    label = "" if key in Record.__dataclass_fields__ else f"{key}: "
    clean, found = redact(label + value, addresses=key not in _PATH_KEYS)
    if not clean.startswith(label):
        label, (clean, found) = "", redact(value)
    kinds.update(found)
    return clean[len(label) :]


def _is_own_value(key: str, value: str) -> bool:
    if key in _TIME_KEYS:
        return bool(re.fullmatch(r"[\d:.TZ+-]+", value))
    return key in _OWN_KEYS and bool(re.fullmatch("[a-z-]+", value))
