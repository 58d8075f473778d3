"""The labelled facts that both pages show below a record's text."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from hardwon_plugins.renderers.wording import describe_guard


class Fact(NamedTuple):
    """A label and its lines. `literal` lines are code, to be shown exactly as they are."""

    name: str
    lines: list[str]
    literal: bool


def facts(record: Mapping[str, Any]) -> list[Fact]:
    """Return the facts that are set on a record, which is given in its JSON form."""
    origin, review = record.get("origin") or {}, record.get("review") or {}
    private = origin.get("private_quote")
    quote = f"{private} (from your transcript; approval drops it)" if private else None
    possible = (
        ("Guards", [describe_guard(guard) for guard in record.get("guards", ())], True),
        ("Checks", record.get("checks"), False),
        ("Command", record.get("command"), True),
        ("Files", record.get("files"), True),
        ("Areas", record.get("areas"), False),
        ("Routes", record.get("routes"), True),
        ("Anchors", record.get("anchors"), True),
        ("Tags", ", ".join(record.get("tags", ())), False),
        ("Supersedes", record.get("supersedes"), True),
        ("Source", origin.get("source") or origin.get("creator"), False),
        ("Copied from", record.get("provider") == "shared" and origin.get("repository"), False),
        ("Commit", origin.get("revision"), True),
        ("Lead", origin.get("lead"), True),
        ("Quote", quote or origin.get("quote"), False),
        ("Evidence", origin.get("evidence"), False),
        ("Created", record.get("created"), False),
        ("Expires", record.get("expires"), False),
        ("Trail", [_describe_step(step) for step in review.get("trail", ())], False),
        ("Id", record.get("id"), True),
        ("Kept in", record.get("location"), True),
    )
    return [
        Fact(name, list(map(str, value if isinstance(value, list) else [value])), literal)
        for name, value, literal in possible
        if value
    ]


def _describe_step(step: Mapping[str, Any]) -> str:
    action = f"{step['action']} by {step.get('actor') or 'someone'}"
    parts = (step.get("time"), action, step.get("reason"), *step.get("evidence", ()))
    return " · ".join(filter(None, parts))
