"""Checking the names of the fields that are passed to `edit`."""

from collections.abc import Mapping
from difflib import SequenceMatcher
from typing import Any

from hardwon._base.errors import Warn
from hardwon._model.record import NOT_STORED, Record
from hardwon._model.schema import RecordModel

_EDITABLE = sorted(RecordModel.model_fields.keys() - {"id", "review", "format"})
# What `remember` and other tools call a field.
_OTHER_NAMES = {"text": "body", "content": "body", "ttl": "expires", "paths": "files"}
_TYPO_SIMILARITY = 0.75
_TYPO_LENGTH_DIFFERENCE = 1


def field_name(key: str) -> str:
    """Return the field that a spelling stands for, such as `tags` for `Tag`, or else `key`."""
    (name,) = RecordModel.fold_keys({key: True})  # type: ignore[operator]
    return name if name in _EDITABLE else key


def checked_changes(old: Record, changes: Mapping[str, Any], warn: Warn) -> dict[str, Any]:
    """Return the changes without misspelt fields. Warn of those, and of each new custom key."""
    kept = {}
    for key, value in changes.items():
        if key in _EDITABLE or key in old.extra:
            kept[key] = value
        elif key in NOT_STORED:
            if value != getattr(old, key):
                remedy = "to share a private note, use `promote`" if key == "tier" else "omit it"
                warn(f'{old.id}: "{key}" cannot be edited, so it is ignored; {remedy}')
        else:
            nearest, is_mistake = _nearest_field(key.lower())
            outcome = "ignored" if is_mistake else "kept as a custom key"
            warn(f'{old.id}: "{key}" is no field, so it is {outcome}; the nearest is "{nearest}"')
            kept |= {} if is_mistake else {key: value}
    return kept


def _nearest_field(key: str) -> tuple[str, bool]:
    """Return the field most like `key`, and whether it is so alike that it must have been meant."""
    if key in _OTHER_NAMES:
        return _OTHER_NAMES[key], True
    similarity, name = max((SequenceMatcher(None, key, name).ratio(), name) for name in _EDITABLE)
    same_length = abs(len(key) - len(name)) <= _TYPO_LENGTH_DIFFERENCE
    return name, similarity >= _TYPO_SIMILARITY and same_length
