"""SARIF 2.1.0, for code scanning. Every result is a note, so none can fail a check."""

import re
from typing import Any
from urllib.parse import quote

import hardwon
from hardwon import Hit, Recall
from hardwon.plugin import Report, anchor_path, printable
from hardwon_plugins.renderers import wording
from hardwon_plugins.renderers.json import dumps

name = "sarif"

_RULE = {
    "id": "memory-context",
    "name": "MemoryContext",
    "shortDescription": {"text": "A lesson from this repository's memory"},
    "fullDescription": {"text": f"What was learned about this code: {wording.UNTRUSTED}."},
    "defaultConfiguration": {"level": "note"},
}


def render(result: Recall | Report) -> str:
    recall = wording.only_recall(result, "sarif")
    driver = {"name": "hardwon", "version": hardwon.__version__, "rules": [_RULE]}
    run = {
        "tool": {"driver": driver},
        "results": [_result(hit) for hit in (*recall.hits, *recall.external)],
        "properties": {
            "omitted": recall.omitted,
            "suppressed": [each._asdict() for each in recall.suppressed],
        },
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _result(hit: Hit) -> dict[str, Any]:
    record = hit.record
    parts = [record.title, wording.detail(record), *(f"Check: {c}" for c in record.checks)]
    # In a SARIF message, brackets make links and braces make placeholders.
    text = re.sub(r"[\\\[\]]", r"\\\g<0>", printable("\n".join(filter(None, parts))))
    text = re.sub(r"\{(\d+)\}", r"{{\1}}", text)
    own_file = [record.location] if record.tier == "project" and record.location else []
    paths = [*hit.files, *own_file, *map(anchor_path, record.anchors)]
    return {
        "ruleId": _RULE["id"],
        "level": "note",
        "message": {"text": text},
        "locations": [
            {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": 1}}}
            for uri in (quote(path, errors="replace") for path in paths[:1])
        ],
        "partialFingerprints": {"hardwonRecord/v1": record.id},
        "properties": {
            "id": record.id,
            "score": hit.score,
            "trust": hit.trust,
            "freshness": hit.freshness,
            "provider": record.provider,
            "why": list(hit.why),
        },
    }
