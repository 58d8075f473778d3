"""A record as an item of a report."""

from __future__ import annotations

from hardwon import Record
from hardwon.plugin import Item
from hardwon_plugins.renderers.wording import detail, labels, provenance


def brief(record: Record) -> Item:
    """One line: the id, the title and the labels."""
    return Item(f"{record.id}  {record.title}", ", ".join(labels(record)))


def full(record: Record, *, trail: bool = False) -> Item:
    """All that a reviewer needs to judge the record."""
    facts = [
        *(("check", check) for check in record.checks),
        ("run", record.command),
        *((name, ", ".join(getattr(record, name))) for name in ("files", "areas", "routes")),
        *((name, ", ".join(getattr(record, name))) for name in ("anchors", "tags", "supersedes")),
        ("expires", record.expires),
        ("withheld", record.withheld),
        ("from", provenance(record)),
        ("id", record.id),
    ]
    if trail:
        facts += [("file", record.location), *(("evidence", e) for e in record.origin.evidence)]
        for step in record.review.trail if record.review else ():
            facts.append((step.action, f"{step.time} by {step.actor}. {step.reason}".strip()))
    lines = [detail(record), *(f"{name + ':':8} {value}" for name, value in facts if value)]
    return Item(record.title, ", ".join(labels(record)), list(filter(None, lines)))
