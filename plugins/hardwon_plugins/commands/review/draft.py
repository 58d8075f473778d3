"""A record as text for the user's editor, and what the edited text changes."""

from __future__ import annotations

from typing import Any

import click
import yaml

from hardwon import InputError, Record
from hardwon.plugin import decode, parse_record, split_front_matter

_NAME = "your edit"
_ALWAYS = ("type", "title", "severity", "files", "areas", "checks")
_EDITABLE = (*_ALWAYS, "routes", "anchors", "tags", "command", "expires", "supersedes")


def draft_of(record: Record) -> str:
    """The fields that a reviewer may change, without the trail and the evidence."""
    values = record.to_json()
    shown = {name: values[name] or None for name in _EDITABLE if values[name] or name in _ALWAYS}
    lines = yaml.safe_dump(shown, sort_keys=False, allow_unicode=True, width=2**30).splitlines()
    blanks = {f"{name}: null": f"{name}:" for name in _ALWAYS}
    return "\n".join(["---", *(blanks.get(line, line) for line in lines), "---", record.body, ""])


def run_editor(draft: str) -> str:
    try:
        edited = click.edit(draft.encode(), extension=".md")
    except (click.ClickException, ValueError) as error:
        raise InputError(f"{error}; set EDITOR to an editor that works here") from None
    return draft if edited is None else decode(edited, _NAME)


def changes(record: Record, draft: str) -> dict[str, Any]:
    """The fields in which the draft differs from the record."""
    fields, body = split_front_matter(draft, _NAME)
    if not fields:
        raise InputError(f"{_NAME}: the front matter is gone; keep it between two lines of ---")
    edited = parse_record(fields | {"body": body}, _NAME)
    if others := sorted(edited.stored().keys() - {*_EDITABLE, "body"}):
        raise InputError(f'{_NAME}: "{others[0]}" cannot be set here; use {", ".join(_EDITABLE)}')
    old, new = record.to_json(), edited.to_json()
    return {name: new[name] for name in (*_EDITABLE, "body") if new[name] != old[name]}
