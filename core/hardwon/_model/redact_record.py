"""Redacting secrets from every field of a record."""

import json
import re
from collections.abc import Mapping
from typing import Any

from hardwon._base.errors import InputError, Warn, ignore_warning
from hardwon._base.value import replace
from hardwon._model.parse import mint_id, parse_record
from hardwon._model.record import NOT_STORED, Record
from hardwon._model.redact import redact

_PATH_KEYS = ("files", "anchors")
# hardwon's own words and times, which a wide pattern in the config must not make unreadable.
_OWN_KEYS = ("type", "severity", "status", "action", "from", "trust_class")
_TIME_KEYS = ("created", "expires", "due", "time")
# What records, files and code are found by.
_MATCHED_KEYS = ("id", "supersedes", "guards", "areas", *_PATH_KEYS, *NOT_STORED)
_HASH_KEYS = ("fingerprints", "digest", "guards_digest")
_CHARACTER_CLASS = re.compile(r"\[[^\]\n]{1,80}\]")


def redact_record(
    values: Mapping[str, Any], name: str, warn: Warn, *, strict: bool = False
) -> Record:
    """Redact and validate a record. A bad field raises if `strict`, and else is left unset.

    Redaction comes first, so no title or id is ever cut from the middle of a secret.
    An approval of the text as it was given also covers the redacted text.
    """
    kinds: set[str] = set()
    # A guard is never rewritten, since it would then match something else. A secret refuses it.
    guards = values.get("guards")
    if holds_secret(guards):
        raise InputError(f"{name}: a guard holds a secret; match its shape, not its value")
    clean = _redact({**values, "guards": None}, kinds)
    clean["guards"] = guards
    if clean.get("id") != values.get("id"):
        clean["id"] = mint_id("", values["id"])
    record = parse_record(clean, name, None if strict else warn)
    if record.review and record.edited and not parse_record(values, name, ignore_warning).edited:
        record = replace(record, review=replace(record.review, digest=record.digest))
    if kinds:
        warn(f'{name}: redacted {", ".join(sorted(kinds))} from "{record.title}"')
    return record


def without_secrets(record: Record) -> Record:
    """Return a stored record as it may be shown. It keeps its approval, and its guards work.

    E-mail addresses stay, as in a rule file: whoever wrote the file meant them to be read.
    """
    values, kinds = json.loads(record.pack()), set[str]()
    texts = {key: value for key, value in values.items() if key not in _MATCHED_KEYS}
    clean = _redact(texts, kinds, addresses=False)
    if holds_secret(record.guards):
        kinds.add("secret in a guard")
    if not kinds:
        return record
    from hardwon._model.schema import title_from_body

    if record.title == title_from_body(record.body):  # It may be cut from inside a secret.
        clean["title"] = title_from_body(clean["body"])
    shown = Record.unpack(json.dumps(values | clean | {"held_secrets": sorted(kinds)}))
    if shown.review and shown.review.digest == record.digest:
        return replace(shown, review=replace(shown.review, digest=shown.digest))
    return shown


def redact_guard(value: Any) -> Any:
    """Return a guard, or a text that quotes one, without real secrets. Patterns for them stay."""
    if isinstance(value, Mapping):
        return {key: redact_guard(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [redact_guard(item) for item in value]
    return redact(_unescaped(value), addresses=False)[0] if holds_secret(value) else value


def secret_kinds(values: Mapping[str, Any]) -> set[str]:
    """Return the kinds of secret that redaction would remove from a record's values."""
    kinds: set[str] = set()
    _redact(values, kinds)
    return kinds


def _redact(value: Any, kinds: set[str], key: str = "", addresses: bool = True) -> Any:
    if isinstance(value, Mapping):
        return {
            k: v if k in _HASH_KEYS else _redact(v, kinds, str(k), addresses)
            for k, v in value.items()
        }
    if isinstance(value, list | tuple):
        return [_redact(item, kinds, key, addresses) for item in value]
    if not isinstance(value, str) or _is_own_value(key, value):
        return value
    # An unknown key can be what makes its value a secret, as in `password: hunter2`.
    label = "" if key in Record._names else f"{key}: "
    clean, found = redact(label + value, addresses=addresses and key not in _PATH_KEYS)
    if not clean.startswith(label):
        label, (clean, found) = "", redact(value, addresses=addresses)
    kinds.update(found)
    return clean[len(label) :]


def _is_own_value(key: str, value: str) -> bool:
    if key in _TIME_KEYS:
        return bool(re.fullmatch(r"[\d:.TZ+-]+", value))
    return key in _OWN_KEYS and bool(re.fullmatch("[a-z-]+", value))


def holds_secret(value: object) -> bool:
    """Return whether any text in a guard holds a real secret, rather than a pattern for one."""
    if isinstance(value, Mapping | list | tuple):
        return any(map(holds_secret, value.values() if isinstance(value, Mapping) else value))
    if not isinstance(value, str):
        return False
    # A class, such as [a-z0-9], matches a secret's shape.
    text = _CHARACTER_CLASS.sub(" ", _unescaped(value))
    clean = redact(text, addresses=False)[0]
    return any(_looks_random(w) for w in re.findall(r"[\w+/-]{8,}", text) if w not in clean)


def _unescaped(pattern: str) -> str:
    return re.sub(r"\\(?=[-.+/_=])", "", pattern)  # A secret may have been escaped, to be matched.


def _looks_random(word: str) -> bool:
    return len(word) >= 20 or bool(re.search(r"\d", word) and re.search("[A-Za-z]", word))
