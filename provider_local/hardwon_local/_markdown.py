"""Read and write a record as a Markdown file with front matter."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from hardwon import InputError, Record
from hardwon.plugin import Warn, one_line, parse_record, split_front_matter
from hardwon_local._review_traces import stray_review_line

_CONFLICT = r"(?m)^<{7}(?: |$)"
# Any other key is the user's own, but a mistake in one of these changes what is recalled.
_RECALL_KEYS = ("files", "anchors", "routes", "severity", "expires")
_COMMON_MISTAKES = {
    "paths": "files",
    "globs": "files",
    "expiry": "expires",
    "supercedes": "supersedes",
}
_NOT_ACTIVE = ("draft", "wip", "pending", "deprecated", "obsolete", "archived", "retired")


def read(text: str, name: str, stem: str, warn: Warn) -> Record:
    """Parse a record from a file's text. Its id is the file's `stem` unless the text has one."""
    _refuse_conflict(text, name)
    fields, body = split_front_matter(text, name)
    below = body
    heading, _, rest = body.strip().partition("\n")
    has_title = any(key.lower() == "title" and fields[key] for key in fields)
    if heading.startswith("# ") and not has_title:
        fields, body = fields | {"title": heading[2:]}, rest
    if body.strip():
        fields["body"] = body
    record = parse_record(fields, name, warn, text=text)
    if line := stray_review_line(record, text, below):
        raise InputError(
            f"{name}:{line}: this line belongs to a review that cannot be read, so the record is "
            "withheld; start the file with ---, and put the line under `review:` in the front "
            "matter, or in a code block if it is only text"
        )
    for mistake in _key_warnings(record):
        warn(f"{name}: {mistake}")
    return record if record.id else replace(record, id=one_line(stem))


def write(record: Record, stem: str) -> str:
    """Return the text of the record's file, whose name without the suffix is `stem`."""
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

        def write_double_quoted(self, text: str, split: bool = True) -> None:
            """Escape a tab in a path by number: `"src\\test"` reads as a Windows path."""
            path = text in record.files or text in record.anchors
            numbered = {c: f"u{ord(c):04X}" for c in text if path and c < "\ufffe" and c != '"'}
            escapes = yaml.SafeDumper.ESCAPE_REPLACEMENTS | numbered
            self.ESCAPE_REPLACEMENTS = escapes  # type: ignore[misc]
            super().write_double_quoted(text, split)

    fields = record.stored()
    if record.id == stem:
        del fields["id"]

    def front_matter(values: dict[str, Any]) -> str:
        front = yaml.dump(values, Dumper=Dumper, sort_keys=False, allow_unicode=True, width=2**30)
        return f"---\n{front}---\n"

    body = f"{record.body}\n" if record.body else ""
    text = front_matter({key: value for key, value in fields.items() if key != "body"}) + body
    # A body that quotes conflict markers or a review would read as damage, so it goes in a field.
    if re.search(_CONFLICT, body) or stray_review_line(record, text, body):
        return front_matter(fields)
    return text


def _key_warnings(record: Record) -> Iterator[str]:
    """Yield a warning for each key that looks like a mistake and has no effect."""
    for key, value in record.extra.items():
        import difflib

        word = key.lower()
        near = difflib.get_close_matches(word, _RECALL_KEYS, n=1, cutoff=0.8)
        meant = _COMMON_MISTAKES.get(word) or "".join(near)
        # A known key is here only with a bad value, which has had its warning.
        if meant and word not in (meant, meant[:-1]) and not getattr(record, meant):
            yield f'the key "{key}" has no effect; did you mean "{meant}"?'
        elif word == "status" and not record.review and str(value).lower() in _NOT_ACTIVE:
            yield f'status "{value}" does not keep it out of recall; write proposed or expired'


def _refuse_conflict(text: str, name: str) -> None:
    start = re.search(_CONFLICT, text)
    if start and "\n>>>>>>>" in text[start.end() :]:
        line = text.count("\n", 0, start.start()) + 1
        raise InputError(f"{name}:{line}: holds git conflict markers; resolve the merge")
