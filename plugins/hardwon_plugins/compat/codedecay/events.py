"""CodeDecay's learning events: lessons with a review status and an audit trail."""

import hashlib
import json
import re
from collections import defaultdict
from dataclasses import replace
from typing import Any

from hardwon import InputError, Record, Step
from hardwon.plugin import Proposal, Workspace, parse_time, shorten
from hardwon_plugins.compat.codedecay.entries import Entry
from hardwon_plugins.compat.codedecay.scope import read_scope

_RECORD_TYPES = {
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
_MEASURED_CLASSES = ("tool-evidence", "runtime-evidence")
_UNTRUSTED_CLASSES = ("agent-proposal-untrusted", "pr-text-untrusted", "external-memory-untrusted")
_TRUST_CLASSES = (*_MEASURED_CLASSES, "human-approved", *_UNTRUSTED_CLASSES)


def event_records(store: Entry, workspace: Workspace) -> list[Record]:
    """Return the store's events as records with unique ids."""
    records = _number_repeated_ids(list(store.each("learningEvents", _stored_event)))
    # Git is asked for the remotes only if some event names a repository.
    if any(record.origin.repository for record in records) and (names := _remote_names(workspace)):
        return [_quarantine_if_foreign(record, names) for record in records]
    return records


def event_proposal(entry: Entry, actor: str) -> Proposal:
    """Return the proposal of a new event, with the id that CodeDecay would give it."""
    evidence = sorted(set(entry.texts("sourceEvidenceIds")) - {""})
    if not evidence:
        raise InputError(f"{entry.name}: sourceEvidenceIds is empty; cite at least one")
    _require_choice(entry, "kind", tuple(_RECORD_TYPES))
    measured = _require_choice(entry, "trustClass", _TRUST_CLASSES) in _MEASURED_CLASSES
    identity = [entry.raw("kind"), entry.raw("title"), entry.raw("scope") or {}, evidence]
    compact = json.dumps(identity, ensure_ascii=False, separators=(",", ":"))
    record = _event_record(
        entry,
        id="learn_" + hashlib.sha256(compact.encode("utf-8", "replace")).hexdigest()[:16],
        confidence=entry.text("confidence") or (0.75 if measured else 0.25),
        review={"status": "proposed"},
        creator=actor,
    )
    return Proposal(record, "Proposed as a learning event")


def _require_choice(entry: Entry, key: str, choices: tuple[str, ...]) -> str:
    if (value := entry.required(key).lower()) not in choices:
        known = ", ".join(choices)
        raise InputError(f'{entry.name}: {key} "{shorten(value, 40)}" is unknown; use {known}')
    return value


def _stored_event(entry: Entry) -> Record:
    entry.check_version("schemaVersion")
    trail = list(entry.each("auditTrail", _audit_step))
    review = {"status": entry.required("reviewStatus"), "trail": trail}
    return _event_record(entry, entry.required("id"), entry.text("confidence"), review)


def _audit_step(entry: Entry) -> dict[str, Any]:
    return {
        "action": entry.required("action").lower(),
        "actor": entry.text("actor"),
        "time": entry.text("timestamp"),
        "reason": entry.text("reason"),
        "evidence": entry.texts("evidenceIds"),
    }


def _event_record(
    entry: Entry, id: str, confidence: str | float, review: dict[str, Any], creator: str = ""
) -> Record:
    kind, scope = entry.required("kind").lower(), entry.child("scope")
    invariant = entry.text("invariant")
    return entry.record(
        id=id,
        type=_RECORD_TYPES.get(kind, kind),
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
        **read_scope(scope),
    )


def _expiry(entry: Entry) -> str | None:
    """Return the expiry time. Raise InputError for a bad one, or the event would never expire."""
    try:
        return parse_time(time) if (time := entry.text("expiresAt")) else None
    except ValueError as error:
        raise InputError(f"{entry.name}: expiresAt {error}") from None


def _number_repeated_ids(records: list[Record]) -> list[Record]:
    """Add a number to each repeated id. Superseding the first id supersedes its repeats too."""
    new_ids: dict[str, list[str]] = defaultdict(list)
    numbered = []
    for record in records:
        ids = new_ids[record.id]
        ids.append(f"{record.id}-{len(ids) + 1}" if ids else record.id)
        numbered.append(replace(record, id=ids[-1]))
    return [
        replace(r, supersedes=tuple(id for old in r.supersedes for id in new_ids.get(old, [old])))
        for r in numbered
    ]


def _remote_names(workspace: Workspace) -> set[str]:
    """Return the repository's name in the URL of each remote, except local ones."""
    arguments = ("config", "--local", "--get-regexp", r"^remote\..*\.url$")
    lines = workspace.git(*arguments, check=False).splitlines()
    urls = (line.partition(" ")[2] for line in lines)
    return {_repository_name(url) for url in urls if re.match(r"(?!file:)[^/\\:]{2,}:", url)}


def _repository_name(repository: str) -> str:
    """Return the last part of a URL or name, so that a fork counts as the same repository."""
    return re.split("[/:]", repository.lower().rstrip("/").removesuffix(".git"))[-1]


def _quarantine_if_foreign(record: Record, own_names: set[str]) -> Record:
    repository = record.origin.repository
    foreign = repository and _repository_name(repository) not in own_names
    if not (foreign and record.review and record.status == "approved"):
        return record
    reason = f"It is about another repository, {repository}."
    step = Step(action="quarantine", actor="hardwon", time=record.created or "", reason=reason)
    review = replace(record.review, status="quarantined", trail=(*record.review.trail, step))
    return replace(record, review=review)
