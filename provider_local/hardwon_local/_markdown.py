"""A record as a Markdown file with front matter."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

from hardwon import InputError, Record
from hardwon.plugin import Warn, one_line, parse_record, split_front_matter

_CONFLICT = r"(?m)^<{7}(?: |$)"


def read(text: str, name: str, stem: str, warn: Warn) -> Record:
    """The record in a file's text. Its id is the file's `stem` unless the text gives one."""
    _refuse_conflict(text, name)
    fields, body = split_front_matter(text, name)
    heading, _, rest = body.strip().partition("\n")
    if heading.startswith("# ") and not any(
        key.lower() == "title" and fields[key] for key in fields
    ):
        fields, body = fields | {"title": heading[2:]}, rest
    if body.strip():
        fields["body"] = body
    record = parse_record(fields, name, warn, text=text)
    return record if record.id else replace(record, id=one_line(stem))


def write(record: Record, stem: str) -> str:
    """The text of the file `stem` for a record."""
    import yaml

    class Dumper(yaml.SafeDumper):
        """Indents lists under their key, and keeps each text on its line."""

        def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
            super().increase_indent(flow, False)

        def ignore_aliases(self, data: Any) -> bool:
            return True

        def choose_scalar_style(self) -> str:
            value = self.event.value  # type: ignore[union-attr]
            style: str = super().choose_scalar_style()
            return style if value.isprintable() else '"'

    fields = record.stored()
    if record.id == stem:
        del fields["id"]
    # A body that quotes conflict markers would read as a conflict, so it goes in a quoted field.
    body = "" if re.search(_CONFLICT, record.body) else fields.pop("body", "")
    front = yaml.dump(fields, Dumper=Dumper, sort_keys=False, allow_unicode=True, width=2**30)
    return f"---\n{front}---\n{body}\n" if body else f"---\n{front}---\n"


def _refuse_conflict(text: str, name: str) -> None:
    start = re.search(_CONFLICT, text)
    if start and "\n>>>>>>>" in text[start.end() :]:
        line = text.count("\n", 0, start.start()) + 1
        raise InputError(f"{name}:{line}: holds git conflict markers; resolve the merge")
