"""Parse teaAgent's files into records, for both the provider and the importer."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from hardwon import InputError, Record
from hardwon.kernel import AGENT_WRITTEN
from hardwon.plugin import Warn, mint_id, one_line, parse_record, parse_time, redact
from hardwon_plugins.learners.json_lines import first_problems, rows

Row = Mapping[str, Any]

TEAM_ENTRY = r"(?m)^[-*] +(\d{4}-\d\d-\d\dT[\d:.+Z-]{5,30}) +[—–-] "
AUTO_SECTION = r"(?m)^## +(\d{4}-\d\d-\d\dT[\d:.+Z-]{5,30})[ \t]*$"

_DEFAULT_TTL_DAYS = 30
_SIGNATURE_PREFIX = "test_signature_"


def catalog(text: str, name: str, warn: Warn) -> list[Record]:
    """Return the entries of memory.jsonl or memory-quarantine.jsonl."""
    return _json_records(text, name, warn, _entry_fields)


def failure_cards(text: str, name: str, warn: Warn) -> list[Record]:
    """Return the cards of failures.json."""
    return _json_records(text, name, warn, _card_fields)


def pinned(text: str, name: str, warn: Warn) -> list[str]:
    """Return the paths in pinned.json."""
    paths = []
    for where, row in rows(text, name, warn):
        if isinstance(path := row.get("file_path"), str) and path.strip():
            paths.append(path)
        else:
            warn(f"{where}: there is no file_path, so it is skipped; fix or remove it")
    return paths


def team_notes(text: str, name: str, warn: Warn) -> list[Record]:
    """Return the entries of team-memory.md, each of which may span lines."""
    return _dated_notes(TEAM_ENTRY, text, name, warn, "project", type="team-note")


def auto_memory(text: str, name: str, warn: Warn) -> list[Record]:
    """Return the sections of .claude/MEMORY.md, which an agent wrote."""
    origin = {"trust_class": AGENT_WRITTEN}
    return _dated_notes(AUTO_SECTION, text, name, warn, "private", origin=origin)


def _dated_notes(
    pattern: str, text: str, name: str, warn: Warn, tier: str, **fields: Any
) -> list[Record]:
    _, *parts = re.split(pattern, redact(text)[0])
    notes = {}
    for time, body in zip(parts[::2], parts[1::2], strict=True):
        if body.strip():
            note = parse_record({**fields, "body": body, "created": time}, name, warn)
            id = mint_id(note.title, [time, note.body])
            notes[time, note.body] = replace(note, id=id, tier=tier)
    return list(notes.values())


def _json_records(
    text: str, name: str, warn: Warn, convert: Callable[[Row], tuple[dict[str, Any], str]]
) -> list[Record]:
    problems: list[str] = []
    records = {}
    for where, row in rows(text, name, problems.append):
        try:
            fields, tier = convert(_redacted(row))
            record = parse_record(fields, where, problems.append)
        except InputError as error:
            problems.append(str(error))
        except (ValueError, TypeError, OverflowError, RecursionError) as error:
            problems.append(f"{where}: a value cannot be read ({error}); fix or remove the entry")
        else:
            id = record.id or mint_id(record.title, record.digest)
            # The private tier keeps these out of git when they are imported.
            withheld = record.status in ("quarantined", "rejected")
            records[id] = replace(record, id=id, tier="private" if withheld else tier)
    for problem in first_problems(problems, name):
        warn(problem)
    return list(records.values())


def _redacted(value: Any) -> Any:
    # Keys are not considered: the hash under `test_signature_src/token` is no secret.
    if isinstance(value, dict):
        return {key: _redacted(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_redacted(each) for each in value]
    return redact(value)[0] if isinstance(value, str) else value


def _entry_fields(row: Row) -> tuple[dict[str, Any], str]:
    meta, provenance = (_section(row, key) for key in ("meta", "provenance"))
    state = str(meta.get("review_state") or "pending").lower() if meta else "approved"
    ttl_days = meta.get("ttl_days", _DEFAULT_TTL_DAYS) if meta else None
    # teaAgent recalls a pending entry at once, as hardwon does an agent's private note.
    unreviewed = state not in ("approved", "promoted") and not provenance.get("promoted_at")
    fields = {
        "id": row.get("memory_id"),
        "body": row.get("content"),
        "tags": row.get("tags"),
        "created": row.get("created_at"),
        "confidence": meta.get("confidence") or None,
        "expires": _add_days(row.get("created_at"), ttl_days),
        "origin": {
            "source": "teaAgent",
            "creator": None if meta.get("owner") == "unknown" else meta.get("owner"),
            "trust_class": AGENT_WRITTEN if unreviewed else None,
            "evidence": provenance.get("attestation"),
            "branch": row.get("branch_name") or provenance.get("original_branch"),
            "run": row.get("run_id") or meta.get("source_run_id"),
        },
    }
    if _is_true(row.get("quarantine")) or state == "quarantined":
        time, reason = provenance.get("quarantined_at"), provenance.get("reason")
        fields["review"] = _review("quarantined", "quarantine", reason, time)
    elif state == "rejected":
        fields["review"] = _review("rejected", "reject")
    return fields, "private" if unreviewed or meta.get("scope") == "personal" else "project"


def _card_fields(row: Row) -> tuple[dict[str, Any], str]:
    path, line = _path(row.get("file_path")), row.get("line_number")
    context = row.get("context_files") or []
    files = filter(None, [path, *map(_path, context if isinstance(context, list) else [context])])
    error = ": ".join(str(row[key]) for key in ("error_type", "error_message") if row.get(key))
    signature_keys = (key for key in row if key.startswith(_SIGNATURE_PREFIX))
    signed = {_path(key.removeprefix(_SIGNATURE_PREFIX)): row[key] for key in signature_keys}
    signed[path] = row.get("file_signature")
    blocks = (row.get("reviewer_type"), row.get("warning_behavior")) == ("human", "block")
    fields = {
        "id": row.get("id"),
        "type": "failure",
        "title": one_line(str(row.get("task_description") or error)),
        "body": error + (f"\nAt {path}:{line}" if path and line else ""),
        "files": [f"/{file}" for file in files],
        "severity": "high" if blocks else None,
        "tags": ["blocking"] if blocks else None,
        "command": row.get("evidence_command"),
        "confidence": row.get("confidence") or "low",
        "created": row.get("timestamp"),
        "expires": row.get("expires_at", _add_days(row.get("timestamp"), _DEFAULT_TTL_DAYS)),
        "origin": {"source": "teaAgent", "run": row.get("run_id")},
    }
    if signatures := [f"sha256:{hash} {file}" for file, hash in signed.items() if file and hash]:
        fields["signatures"] = signatures
    if _is_true(row.get("invalidated")):
        fields["review"] = _review("expired", "expire", row.get("invalidation_reason"))
    return fields, "project"


def _section(row: Row, key: str) -> Row:
    return value if isinstance(value := row.get(key), dict) else {}


def _path(value: object) -> str:
    return value.strip().replace("\\", "/").removeprefix("./") if isinstance(value, str) else ""


def _is_true(value: object) -> bool:
    return str(value).lower() in ("true", "1", "yes")


def _review(status: str, action: str, reason: object = None, time: object = None) -> Row:
    step = {"action": action, "actor": "teaAgent", "time": time, "reason": reason}
    return {"status": status, "trail": [step]}


def _add_days(time: Any, days: Any) -> str | None:
    if not time or days is None:
        return None
    return (datetime.fromisoformat(parse_time(time)) + timedelta(days=float(days))).isoformat()
