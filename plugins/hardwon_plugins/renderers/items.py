"""Build the items of a report."""

from collections.abc import Collection, Iterable
from typing import Any

from hardwon import Record
from hardwon.plugin import Item
from hardwon_plugins.renderers.wording import describe_guard, detail, labels, provenance


def more_notice(hidden: int) -> str:
    """Return the last line of a list that was cut short."""
    return f"… and {hidden:,} more; --format json shows all"


def brief(record: Record, *, muted: bool = False) -> Item:
    """Return a one-line item with the record's id, title and labels."""
    return Item(f"{record.id}  {record.title}", ", ".join(labels(record) + ["muted"] * muted))


def quote_of(record: Record) -> str:
    """Return the passage of its lead that a drafted lesson rests on, or "" for any other record."""
    if private := record.origin.extra.get("private_quote"):
        return f'"{private}" (from your transcript; approval drops it)'
    return f'"{quote}"' if (quote := record.origin.extra.get("quote")) else ""


def full(record: Record, *, trail: bool = False) -> Item:
    """Return an item with everything that a reviewer needs to judge the record."""
    facts = [
        *(("check", check) for check in record.checks),
        ("run", record.command),
        *((name, ", ".join(getattr(record, name))) for name in ("files", "areas", "routes")),
        *((name, ", ".join(getattr(record, name))) for name in ("anchors", "tags", "supersedes")),
        *(("guard", describe_guard(guard)) for guard in record.shown_guards),
        ("guards", "" if record.guards_approved else "off until the record is approved again"),
        ("expires", record.expires),
        ("withheld", record.withheld),
        ("from", provenance(record)),
        ("quote", quote_of(record)),
        ("id", record.id),
    ]
    if trail:
        facts += [("file", record.location), *(("evidence", e) for e in record.origin.evidence)]
        for step in record.review.trail if record.review else ():
            facts.append((step.action, f"{step.time} by {step.actor}. {step.reason}".strip()))
    lines = [detail(record), *(f"{name + ':':8} {value}" for name, value in facts if value)]
    return Item(record.title, ", ".join(labels(record)), list(filter(None, lines)))


def listing(records: Iterable[Record], muted: Collection[str]) -> dict[str, Any]:
    """Return the JSON of `list` and of its alias."""
    return {"records": [record.to_json() | {"muted": record.id in muted} for record in records]}
