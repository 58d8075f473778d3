"""The importer for JSON Lines of records, as `export` writes them."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace

from hardwon import InputError
from hardwon.plugin import Proposal, Signal, parse_record, redact

_MAX_PROBLEMS = 20


class JsonLinesImporter:
    name = "json-lines"
    description = "JSON Lines of records"
    verbatim = True

    def understands(self, signal: Signal) -> float:
        has_text = re.search(r'"(?:title|body)"\s*:', signal.head, re.IGNORECASE)
        return 0.5 if has_text and re.search(r"(?m)^[ \t]*[{\[]", signal.head) else 0

    def learn(self, signal: Signal) -> Iterator[Proposal]:
        problems = []
        for name, row in _rows(signal):
            try:
                yield _proposal(row, name, signal)
            except InputError as error:
                problems.append(str(error))
        if problems:
            shown, rest = "\n".join(problems[:_MAX_PROBLEMS]), problems[_MAX_PROBLEMS:]
            raise InputError(f"{shown} ({len(rest)} more lines are bad)" if rest else shown)


def _rows(signal: Signal) -> list[tuple[str, object]]:
    """Return each line, or each item of a JSON array or of `list`'s output, with its location."""
    whole = signal.json
    whole = whole.get("records", [whole]) if isinstance(whole, dict) else whole
    if isinstance(whole, list):
        return [(f"{signal.name}: record {n}", row) for n, row in enumerate(whole, 1)]
    lines = enumerate(signal.text.split("\n"), 1)
    return [(f"{signal.name}:{n}", line) for n, line in lines if line.strip()[:1] not in "#"]


def _proposal(row: object, name: str, signal: Signal) -> Proposal:
    try:
        fields = json.loads(row) if isinstance(row, str) else row
    except (ValueError, RecursionError):
        raise InputError(f"{name}: not valid JSON; put one whole record on each line") from None
    if not isinstance(fields, dict):
        raise InputError(f"{name}: not a JSON object; put one record on each line")
    record = parse_record(fields, name, lambda problem: signal.warn(redact(problem)[0]))
    if not any(key.lower() == "title" and value for key, value in fields.items()):
        record = replace(record, title="")  # The core derives one from the redacted body.
    return Proposal(replace(record, tier=str(fields.get("tier", ""))), "Imported as it is")
