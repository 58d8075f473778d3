"""SARIF 2.1.0, for code scanning. A lesson is always a note, so only a finding can fail a check."""

import hashlib
import re
from collections import Counter
from typing import Any
from urllib.parse import quote

import hardwon
from hardwon import Hit, Recall
from hardwon.plugin import Report, Violation, anchor_path, one_line, printable, shorten
from hardwon_plugins.renderers import findings, wording
from hardwon_plugins.renderers.findings import Findings
from hardwon_plugins.renderers.json import dumps

name = "sarif"

_RULE = {
    "id": "memory-context",
    "name": "MemoryContext",
    "shortDescription": {"text": "A lesson from this repository's memory"},
    "fullDescription": {"text": f"What was learned about this code: {wording.UNTRUSTED}."},
    "defaultConfiguration": {"level": "note"},
}
_WITHOUT_LESSON = {
    findings.UNDONE_FIX: "This change undoes an earlier fix",
    "twin": "This code may have the mistake that a fix corrected",
}
# GitHub refuses a whole upload if one result has no location.
_NO_FILE = ".hardwon"
# GitHub keeps no more than this many results of a run.
_MAX_RESULTS = 5000
_MAX_DESCRIPTION = 1000


def render(result: Recall | Report) -> str:
    if isinstance(result, Report) and isinstance(result.data, Findings):
        run = _check_run(result.data)
    else:
        run = _recall_run(wording.only_recall(result, "sarif"))
    run["properties"] |= {"notice": result.notice} if result.notice else {}
    repeats = Counter[str]()
    for fingerprints in (each["partialFingerprints"] for each in run["results"]):
        repeats[identity := fingerprints["primaryLocationLineHash"]] += 1
        fingerprints["primaryLocationLineHash"] = f"{identity}:{repeats[identity]}"
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _recall_run(recall: Recall) -> dict[str, Any]:
    return {
        "tool": {"driver": {"name": "hardwon", "version": hardwon.__version__, "rules": [_RULE]}},
        "results": [_lesson(hit) for hit in (*recall.hits, *recall.external)],
        "properties": {
            "omitted": recall.omitted,
            "suppressed": [each._asdict() for each in recall.suppressed],
        },
    }


def _check_run(data: Findings) -> dict[str, Any]:
    run, checked = _recall_run(data.lessons), data.checked
    shown = [*checked.findings, *data.reminded_places][: _MAX_RESULTS - len(run["results"])]
    run["tool"]["driver"]["rules"] += {_rule_id(each): _rule(each) for each in shown}.values()
    run["results"][:0] = [_finding(each, data.branch) for each in shown]
    run["properties"]["omitted"] += len(checked.findings) + len(checked.reminders) - len(shown)
    # These are no results, since GitHub would show a suppressed result as an open alert.
    run["properties"] |= {"waived": data["waived"], "skipped": data["skipped"]}
    return run


def _rule_id(found: Violation) -> str:
    return f"{found.kind}/{found.record_id}" if found.record_id else found.kind


def _rule(found: Violation) -> dict[str, Any]:
    general = _WITHOUT_LESSON.get(found.kind, found.kind)
    title = one_line(found.title or found.id) if found.record_id else general
    text = (found.record_id and findings.reason(found)) or title
    return {
        "id": _rule_id(found),
        "shortDescription": {"text": _message(shorten(title, _MAX_DESCRIPTION))},
        "fullDescription": {"text": _message(shorten(text, _MAX_DESCRIPTION))},
        "defaultConfiguration": {"level": findings.level(found)},
    }


def _finding(found: Violation, branch: bool) -> dict[str, Any]:
    path = found.path or _NO_FILE
    return {
        "ruleId": _rule_id(found),
        "level": findings.level(found),
        "message": {"text": _message(findings.explanation(found, branch))},
        "locations": [_location(path, found.line or 1)],
        "partialFingerprints": _fingerprint(found.kind, found.id, path, *found.code.split()),
        "properties": {"id": found.id, "kind": found.kind, "action": found.action},
    }


def _lesson(hit: Hit) -> dict[str, Any]:
    record = hit.record
    parts = [record.title, wording.detail(record), *(f"Check: {c}" for c in record.checks)]
    own_file = [record.location] if record.tier == "project" and record.location else []
    paths = [*hit.files, *own_file, *map(anchor_path, record.anchors), _NO_FILE]
    path, line = hit.place or (paths[0], 1)
    return {
        "ruleId": _RULE["id"],
        "level": "note",
        "message": {"text": _message("\n".join(filter(None, parts)))},
        "locations": [_location(path, line)],
        "partialFingerprints": {"hardwonRecord/v1": record.id, **_fingerprint(record.id, path)},
        "properties": {
            "id": record.id,
            "score": hit.score,
            "trust": hit.trust,
            "freshness": hit.freshness,
            "provider": record.provider,
            "why": list(hit.why),
        },
    }


def _message(text: str) -> str:
    """Escape brackets, which would make links, and braces, which would make placeholders."""
    return re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[\\\[\]]", r"\\\g<0>", printable(text)))


def _location(path: str, line: int) -> dict[str, Any]:
    artifact = {"uri": quote(path, errors="replace")}
    return {"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": line}}}


def _fingerprint(*parts: str) -> dict[str, str]:
    """Return what GitHub tells alerts apart by. With no line number in it, it outlasts a push."""
    digest = hashlib.sha256("\0".join(parts).encode("utf-8", "replace")).hexdigest()
    return {"primaryLocationLineHash": digest[:16]}
