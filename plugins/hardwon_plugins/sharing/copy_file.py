"""The YAML file that holds one source's lessons, below a header that says where they came from.

It is one file so that a single rename replaces the whole set, and a hook checks it with one `stat`.
"""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from hardwon import InputError, Record
from hardwon.plugin import Warn, decode, load_yaml, parse_record

Values = dict[str, Any]

_NOTICE = (
    "# Written by `hardwon update`. Do not edit: change a lesson at its source, or leave it out\n"
    '# here with `hardwon revoke NAME/ID --reason "..."`.\n'
)
RESTORE = "run `hardwon update --apply --force` to write the file again"
_SHORT_COMMIT = 12


@dataclass
class Copies:
    """A source's copies.

    Attributes:
        header: The source's `repo`, `rev` and `tags`, the `commit`, and the lessons' `checksum`.
        lessons: The stored fields of each lesson, by its id at the source.
        damaged: Whether any part of the file could not be read.
    """

    header: Values = field(default_factory=dict)
    lessons: dict[str, Values] = field(default_factory=dict)
    damaged: bool = False

    @cached_property
    def edited(self) -> bool:
        """Return whether the lessons differ from what `update` wrote. Layout does not count."""
        return self.damaged or self.header.get("checksum") != checksum(self.lessons)

    def records(self, source: str, warn: Warn) -> Iterator[Record]:
        """Yield the lessons as this repository sees them, with ids that cannot clash."""
        repo = str(self.header.get("repo", source))
        for id, values in self.lessons.items():
            try:
                record = parse_record(values, f".hardwon/shared/{source}: {id}", warn)
            except InputError as error:
                warn(str(error))
                continue
            place = f"{repo} at {(record.origin.revision or 'an unknown commit')[:_SHORT_COMMIT]}"
            origin = replace(record.origin, source=place, repository=repo)
            yield replace(record, id=f"{source}/{id}", origin=origin, supersedes=(), tier="project")


def checksum(lessons: Mapping[str, Values]) -> str:
    return "sha256:" + hashlib.sha256(json.dumps(lessons, sort_keys=True).encode()).hexdigest()[:32]


def read_copies(data: bytes, name: str, warn: Warn) -> Copies:
    """Parse each lesson of a file by itself, so that a damaged one costs only a warning."""
    text, copies, line, problems = decode(data, name), Copies(), 1, []
    first = re.search(r"(?mi)^lessons:(?:[^\n]*\n\s*?^( *)- )?", text)
    header = text[: first.start()] if first else ""  # It may hold a list of its own, `tags`.
    lessons = re.split(rf"(?m)^(?=\w|{(first and first[1]) or ''}- )", text[len(header) :])
    for part in (*re.split(r"(?m)^(?=\w)", header), *lessons):
        try:
            _add_part(copies, part, name, line)
        except InputError as error:
            problems.append(str(error).rpartition("; ")[0] or str(error))
        line += part.count("\n")
    if problems:
        copies.damaged = True
        warn(f"{problems[0]}; {RESTORE}")
    return copies


def _add_part(copies: Copies, text: str, name: str, line: int) -> None:
    """Add one key of the header, or one lesson."""
    if re.search(r"(?m)^(?:<{7}|={7}|>{7})(?: |$)", text):
        raise InputError(f"{name}:{line}: holds git conflict markers")
    lessons = load_yaml(text, name, first_line=line) or []
    if isinstance(lessons, dict):
        copies.header |= lessons
        lessons = copies.header.pop("lessons", None) or []
    for values in lessons if isinstance(lessons, list) else [lessons]:
        if not (isinstance(values, dict) and "id" in values) or str(values["id"]) in copies.lessons:
            raise InputError(f"{name}:{line}: this is not a lesson with an id of its own")
        copies.lessons[str(values["id"])] = values


def write_copies(header: Values, lessons: Mapping[str, Values]) -> str:
    """Return the text of a file of copies. The same values always give the same text."""
    import yaml

    class Dumper(yaml.SafeDumper):
        """Writes a long text line by line, so that a diff of it can be read."""

        def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
            super().increase_indent(flow, False)

        def ignore_aliases(self, data: Any) -> bool:
            return True

        def represent_text(self, text: str) -> yaml.ScalarNode:
            plain = text.replace("\n", "").isprintable() and not text.endswith("\n")
            style = '"' if not plain else "|" if "\n" in text else None
            return self.represent_scalar("tag:yaml.org,2002:str", text, style)

    Dumper.add_representer(str, Dumper.represent_text)
    listed = [lessons[id] for id in sorted(lessons)]
    document = header | {"checksum": checksum(lessons), "lessons": listed}
    text = yaml.dump(document, Dumper=Dumper, sort_keys=False, allow_unicode=True, width=2**30)
    return _NOTICE + text
