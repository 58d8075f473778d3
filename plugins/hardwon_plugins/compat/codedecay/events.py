"""CodeDecay's learning events: lessons with a review status and an audit trail."""

from __future__ import annotations

import hashlib
import json
import re
from collections import defaultdict
from dataclasses import replace
from typing import Any

from hardwon import InputError, Record, Step
from hardwon.plugin import Workspace, parse_time, shorten
from hardwon_plugins.compat.codedecay.entries import Entry
from hardwon_plugins.compat.codedecay.scope import scope_of

KINDS = {
    "confirmed-regression": "regression",
    "verified-repair": "repair",
    "refuted-hypothesis": "refuted",
    "accepted-risk": "risk",
    "incident": "incident",
    "architecture-decision": "decision",
    "convention": "convention",
    "ownership-change": "ownership",
    "proof-recipe": "recipe",
}
_MEASURED = ("tool-evidence", "runtime-evidence")
_TRUST_CLASSES = (
    *_MEASURED,
    *("human-approved", "agent-proposal-untrusted"),
    *("pr-text-untrusted", "external-memory-untrusted"),
)


def event_records(store: Entry, workspace: Workspace) -> list[Record]:
    """The store's events, each with an id of its own."""
    records = _told_apart(list(store.each("learningEvents", _stored)))
    named = any(record.origin.repository for record in records)
    own = _repository_names(workspace) if named else set()
    return [_set_aside(record) if _clashes(record, own) else record for record in records]


def proposed_event(entry: Entry, actor: str) -> Record:
    """The record for an input of `memory learning --action propose`, under CodeDecay's id."""
    evidence = sorted(set(entry.texts("sourceEvidenceIds")) - {""})
    if not evidence:
        raise InputError(f"{entry.name}: sourceEvidenceIds is empty; cite at least one")
    _one_of(entry, "kind", tuple(KINDS))
    measured = _one_of(entry, "trustClass", _TRUST_CLASSES) in _MEASURED
    identity = [entry.raw("kind"), entry.raw("title"), entry.raw("scope") or {}, evidence]
    compact = json.dumps(identity, ensure_ascii=False, separators=(",", ":"))
    return _event(
        entry,
        id="learn_" + hashlib.sha256(compact.encode("utf-8", "replace")).hexdigest()[:16],
        confidence=entry.text("confidence") or (0.75 if measured else 0.25),
        review={"status": "proposed"},
        creator=actor,
    )


def _one_of(entry: Entry, key: str, choices: tuple[str, ...]) -> str:
    if (value := entry.required(key).lower()) not in choices:
        known = ", ".join(choices)
        raise InputError(f'{entry.name}: {key} "{shorten(value, 40)}" is unknown; use {known}')
    return value


def _stored(entry: Entry) -> Record:
    entry.check_version("schemaVersion")
    trail = list(entry.each("auditTrail", _step))
    review = {"status": entry.required("reviewStatus"), "trail": trail}
    return _event(entry, entry.required("id"), entry.text("confidence"), review)


def _step(entry: Entry) -> dict[str, Any]:
    return {
        "action": entry.required("action").lower(),
        "actor": entry.text("actor"),
        "time": entry.text("timestamp"),
        "reason": entry.text("reason"),
        "evidence": entry.texts("evidenceIds"),
    }


def _event(
    entry: Entry, id: str, confidence: str | float, review: dict[str, Any], creator: str = ""
) -> Record:
    kind, scope = entry.required("kind").lower(), entry.child("scope")
    invariant = entry.text("invariant")
    return entry.record(
        id=id,
        type=KINDS.get(kind, kind),
        title=entry.required("title"),
        body=entry.text("summary") + (f"\n\nInvariant: {invariant}" if invariant else ""),
        severity="high" if kind in ("confirmed-regression", "incident") else None,
        checks=entry.text("proofRecipe"),
        # An anchor needs a file, and CodeDecay does not say which one holds a symbol.
        tags=scope.texts("symbols"),
        confidence=confidence,
        created=entry.text("createdAt", "timestamp"),
        expires=_expiry(entry),
        supersedes=entry.texts("supersedes"),
        origin={
            "creator": entry.text("creator") or creator,
            "trust_class": entry.text("trustClass").lower(),
            "evidence": entry.texts("sourceEvidenceIds"),
            "repository": scope.text("repository"),
            "revision": scope.text("revision"),
        },
        review=review | {"due": entry.text("reviewDueAt")},
        **scope_of(scope),
    )


def _expiry(entry: Entry) -> str | None:
    """A bad date is refused, since the event would never expire without it."""
    try:
        return parse_time(time) if (time := entry.text("expiresAt")) else None
    except ValueError as error:
        raise InputError(f"{entry.name}: expiresAt {error}") from None


def _told_apart(records: list[Record]) -> list[Record]:
    """CodeDecay's ids can repeat. Later ones get a number, and are superseded with the first."""
    twins: dict[str, list[str]] = defaultdict(list)
    numbered = []
    for record in records:
        ids = twins[record.id]
        ids.append(f"{record.id}-{len(ids) + 1}" if ids else record.id)
        numbered.append(replace(record, id=ids[-1]))
    return [
        replace(r, supersedes=tuple(id for old in r.supersedes for id in twins.get(old, [old])))
        for r in numbered
    ]


def _repository_names(workspace: Workspace) -> set[str]:
    """What the remotes on other machines call this repository."""
    asked = ("config", "--local", "--get-regexp", r"^remote\..*\.url$")
    lines = workspace.git(*asked, check=False).splitlines()
    urls = (line.partition(" ")[2] for line in lines)
    return {_name(url) for url in urls if re.match(r"(?!file:)[^/\\:]{2,}:", url)}


def _name(repository: str) -> str:
    """The last part alone, so that a fork is the same repository."""
    return re.split("[/:]", repository.lower().rstrip("/").removesuffix(".git"))[-1]


def _clashes(record: Record, own: set[str]) -> bool:
    return bool(own and record.origin.repository and _name(record.origin.repository) not in own)


def _set_aside(record: Record) -> Record:
    if not record.review or record.status != "approved":
        return record
    reason = f"It is about another repository, {record.origin.repository}."
    step = Step(action="quarantine", actor="hardwon", time=record.created or "", reason=reason)
    review = replace(record.review, status="quarantined", trail=(*record.review.trail, step))
    return replace(record, review=review)
