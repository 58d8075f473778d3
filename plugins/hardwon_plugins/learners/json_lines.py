"""Reading JSON Lines, and the importer for the records that `export` writes."""

import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import replace

from hardwon import InputError
from hardwon.plugin import Proposal, Signal, Warn, parse_record, redact
from hardwon_plugins.learners.json_path import Object, json_series

_MAX_PROBLEMS = 20


class JsonLinesImporter:
    name = "json-lines"
    description = "JSON Lines of records"
    verbatim = True

    def understands(self, signal: Signal) -> float:
        has_text = re.search(r'"(?:title|body)"\s*:', signal.head, re.IGNORECASE)
        return 0.5 if has_text and re.search(r"(?m)^[ \t]*[{\[]", signal.head) else 0

    def learn(self, signal: Signal) -> Iterator[Proposal]:
        problems: list[str] = []
        for where, row in rows(signal.text, signal.name, problems.append):
            try:
                record = parse_record(row, where, lambda problem: signal.warn(redact(problem)[0]))
            except InputError as error:
                problems.append(str(error))
                continue
            if not any(key.lower() == "title" and value for key, value in row.items()):
                record = replace(record, title="")  # The core derives one from the redacted body.
            yield Proposal(replace(record, tier=str(row.get("tier", ""))), "Imported as it is")
        if problems:
            raise InputError("\n".join(first_problems(problems, signal.name)))


def rows(text: str, name: str, warn: Warn) -> Iterator[tuple[str, Object]]:
    """Yield the objects of JSON Lines, an array or `list`'s output, each with its location."""
    for where, row in _values(text, name, warn):
        if isinstance(row, dict):
            yield where, row
        else:
            warn(f"{where}: not a JSON object, so it is skipped; fix or remove it")


def _values(text: str, name: str, warn: Warn) -> Iterator[tuple[str, object]]:
    with contextlib.suppress(ValueError, RecursionError):
        whole = json.loads(text)
        items = whole.get("records", [whole]) if isinstance(whole, dict) else whole
        if isinstance(items, list):
            yield from ((f"{name}: entry {n}", item) for n, item in enumerate(items, 1))
            return
    if name.lower().endswith(".json") and text.lstrip().startswith("["):
        raise InputError(f"{name}: the JSON is truncated or malformed; fix it")
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if not line.lstrip().startswith("#"):
                # teaAgent may write two values on a line.
                yield from ((f"{name}:{number}", value) for value in json_series(line))
        except ValueError:
            warn(f"{name}:{number}: not valid JSON, so it is skipped; put one record on each line")


def first_problems(problems: list[str], name: str) -> list[str]:
    """Return the first few problems of a file's entries, and a count of the rest."""
    shown, rest = problems[:_MAX_PROBLEMS], problems[_MAX_PROBLEMS:]
    return [*shown, f"{name}: {len(rest):,} more entries are bad; fix the file"] if rest else shown
