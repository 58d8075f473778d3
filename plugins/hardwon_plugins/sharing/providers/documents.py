"""Converting records to and from a memory service's format: one text and flat string metadata."""

import contextlib
import json
from collections.abc import Mapping
from typing import Any

from hardwon import Origin, Record
from hardwon.plugin import Query, one_line, shorten

# Hosted services cap metadata, at as little as 2,000 characters. The last fields are dropped first.
_FIELDS_SIZE = 1200
TEXT_FIELDS = ("type", "severity", "created", "expires", "command")
LIST_FIELDS = ("tags", "files", "areas", "routes", "checks")
_QUERY_SIZE = 2000


def to_document(record: Record) -> tuple[str, dict[str, str]]:
    """Return a record's text and metadata. No key is omitted, since services merge on update."""
    fields: dict[str, object] = {}
    for name in (*TEXT_FIELDS, *LIST_FIELDS):
        value = getattr(record, name)
        if value and len(json.dumps(json.dumps(fields | {name: value}))) <= _FIELDS_SIZE:
            fields[name] = value
    return f"{record.title}\n\n{record.body}".rstrip(), {
        "hardwon_id": record.id,
        "hardwon_title": shorten(record.title, 200),
        "hardwon_repository": record.origin.repository or "",
        "hardwon_revision": record.origin.revision or "",
        "hardwon_fields": json.dumps(fields),
    }


def from_document(id: str, text: str, metadata: Mapping[str, Any] | None) -> Record:
    """Rebuild a record from the result of `to_document`, given the whole text or a part of it.

    A document that another tool stored becomes a note, with the service's `id`.
    """

    def field(key: str) -> str:
        value = (metadata or {}).get(key)
        return value if isinstance(value, str) else ""

    title = field("hardwon_title") or field("title")
    head, _, rest = text.partition("\n\n")
    if title and (head == title or (title[-1] == "…" and head.startswith(title[:-1]))):
        title, text = head, rest
    origin = Origin(
        repository=field("hardwon_repository") or None, revision=field("hardwon_revision") or None
    )
    fields = _unpack_fields(field("hardwon_fields"))
    return Record(id=field("hardwon_id") or id, title=title, body=text, origin=origin, **fields)


def query_text(query: Query) -> str:
    """Return the search text for a service: the task, or else paths and routes, but never code."""
    text = query.task.strip() or " ".join([*query.files, *query.routes, *query.tags])
    text = shorten(text, _QUERY_SIZE).replace("\0", " ")
    return one_line(text.encode("utf-8", "replace").decode())


def _unpack_fields(packed: str) -> dict[str, Any]:
    with contextlib.suppress(ValueError, RecursionError, AttributeError):
        values = json.loads(packed)
        texts = {name: str(values[name]) for name in TEXT_FIELDS if values.get(name)}
        lists = (name for name in LIST_FIELDS if isinstance(values.get(name), list))
        return texts | {name: tuple(map(str, values[name])) for name in lists}
    return {}
