"""Editing a record in the user's text editor."""

from typing import Any

import click
import yaml

from hardwon import InputError, Record
from hardwon.plugin import decode, parse_record, split_front_matter

_LABEL = "your edit"  # Stands for the file name in error messages.
_BASIC = ("type", "title", "severity", "files", "areas", "checks")  # Shown even when empty.
_EDITABLE = (*_BASIC, "routes", "anchors", "tags", "command", "expires", "supersedes", "guards")


def to_draft(record: Record) -> str:
    """Return the text to edit: the body, and the fields that a reviewer may change."""
    values = record.to_json()
    shown = {name: values[name] or None for name in _EDITABLE if values[name] or name in _BASIC}
    lines = yaml.safe_dump(shown, sort_keys=False, allow_unicode=True, width=2**30).splitlines()
    blanks = {f"{name}: null": f"{name}:" for name in _BASIC}
    return "\n".join(["---", *(blanks.get(line, line) for line in lines), "---", record.body, ""])


def run_editor(draft: str) -> str:
    try:
        edited = click.edit(draft.encode(), extension=".md")
    except (click.ClickException, ValueError) as error:
        raise InputError(f"{error}; set EDITOR to an editor that works here") from None
    return draft if edited is None else decode(edited, _LABEL)


def changed_fields(record: Record, draft: str) -> dict[str, Any]:
    """Return the fields in which the edited text differs from the record."""
    fields, body = split_front_matter(draft, _LABEL)
    if not fields:
        raise InputError(f"{_LABEL}: the front matter is gone; keep it between two lines of ---")
    edited = parse_record(fields | {"body": body}, _LABEL)
    if others := sorted(edited.stored().keys() - {*_EDITABLE, "body"}):
        raise InputError(f'{_LABEL}: "{others[0]}" cannot be set here; use {", ".join(_EDITABLE)}')
    old, new = record.to_json(), edited.to_json()
    return {name: new[name] for name in (*_EDITABLE, "body") if new[name] != old[name]}
