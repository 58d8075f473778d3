"""Lessons from CI failures, pull requests, incidents and CodeDecay's own findings."""

import re
from typing import Any

from hardwon import InputError
from hardwon.plugin import Proposal, Signal, one_line, shorten
from hardwon_plugins.compat.codedecay import inference, product
from hardwon_plugins.compat.codedecay.entries import Entry

UNTITLED = "Incident learning"

_MAX_BODY = 2000
_MAX_PROSE = 500


def _origin(entry: Entry, trust_class: str) -> dict[str, Any]:
    numbers = {"run": entry.text("runId"), "pull request": entry.text("number")}
    evidence = [f"{name} {number}" for name, number in numbers.items() if number]
    return {"trust_class": trust_class, "evidence": [*evidence, entry.text("url")]}


def from_ci_failure(entry: Entry, signal: Signal) -> list[Proposal]:
    name = entry.text("title", "name", "job", "workflow")
    body = shorten(entry.text("description", "summary", "message"), _MAX_BODY)
    command = entry.text("command", "testCommand")
    scope = inference.infer_scope(entry, f"{name}\n{body}", signal)
    if not (name or body or command or any(scope.values())):
        return []
    title = name or "CI failure"
    common = {"body": body, "confidence": 0.75, "origin": _origin(entry, "tool-evidence"), **scope}
    check = entry.text("check") or command or f"Re-run failing CI path: {title}"
    failure = entry.record(type="regression", title=title, severity="high", checks=check, **common)
    found = [Proposal(failure, "CI failed here, so a change here can fail it again")]
    if command:
        rerun = entry.record(type="command", title=f"{title} check", command=command, **common)
        found.append(Proposal(rerun, "This command caught the failure"))
    return found


def from_pull_request(entry: Entry, signal: Signal) -> list[Proposal]:
    title, body = entry.required("title"), entry.text("body", "description", "summary")
    commits = list(filter(None, entry.texts("commits", "message", "messageHeadline")))
    checks = list(filter(None, entry.texts("checks", "name")))
    text = "\n".join([title, body, *commits])
    common = {
        "title": title,
        "body": shorten(body or "\n".join(f"- {one_line(each)}" for each in commits), _MAX_BODY),
        "confidence": 0.5,
        "origin": _origin(entry, "pr-text-untrusted"),
        **inference.infer_scope(entry, text, signal),
    }
    note = entry.record(type="architecture", **common)
    found = [Proposal(note, "A pull request explains why this code is as it is")]
    if checks:
        flow = entry.record(type="flow", checks=checks, **common)
        found.append(Proposal(flow, "A pull request lists the checks that this code needs"))
    if inference.mentions_fix(text):
        check = checks[:1] or inference.default_check(title, text)
        fixed = entry.record(type="regression", severity="medium", checks=check, **common)
        found.append(Proposal(fixed, "A pull request fixed this, and it can break again"))
    return found


def from_incident(entry: Entry, signal: Signal) -> list[Proposal]:
    markdown = entry.text("markdown", "content", "body")
    lines = [line.strip() for line in markdown.splitlines()]
    heading = next((line[2:].strip() for line in lines if line.startswith("# ")), "")
    prose = one_line(" ".join(line for line in lines if not line.startswith("#")))
    name = entry.text("title", "name") or heading
    body = shorten(entry.text("description", "summary"), _MAX_BODY) or shorten(prose, _MAX_PROSE)
    if not (name or body):
        raise InputError(f"{entry.name}: there is no text; give the incident a title or a summary")
    title = name or UNTITLED
    text = "\n".join([title, body, markdown])
    common = {
        "title": title,
        "body": body,
        "severity": inference.read_severity(entry, "high"),
        "confidence": 0.6,
        "origin": {"source": _source_name(entry.text("path"), signal)},
        **inference.infer_scope(entry, text, signal),
    }
    rule = entry.record(type="invariant", **common)
    found = [Proposal(rule, "An incident showed that this must hold")]
    if inference.mentions_fix(text) or entry.text("check"):
        check = entry.text("check") or inference.default_check(title, text)
        regression = entry.record(type="regression", checks=check, **common)
        found.append(Proposal(regression, "This went wrong once, and it can again"))
    return found


def _source_name(path: str, signal: Signal) -> str:
    if re.match(r"[/\\~]|[A-Za-z]:", path):
        return signal.locate(path) or re.split(r"[/\\]", path)[-1]
    return path


def from_report(report: Entry, signal: Signal) -> list[Proposal]:
    """Propose a regression for each finding above low that has a file, an area or a test."""
    labels = report.texts("impactedAreas", "kind")
    tests = list(filter(None, report.texts("recommendedTests")))

    def from_finding(entry: Entry) -> Proposal | None:
        severity = inference.read_severity(entry, "medium")
        files = inference.repository_paths([entry.text("file")], signal)
        if severity == "low" or not (files or inference.infer_areas(labels, (), "") or tests):
            return None
        title, body = entry.text("title", "ruleId") or "finding", entry.text("description")
        record = entry.record(
            type="regression",
            title=f"CodeDecay: {title}",
            body=shorten(body, _MAX_BODY),
            severity=severity,
            checks=tests[:1] or f"Re-check CodeDecay finding: {title}",
            files=files,
            areas=inference.infer_areas(labels, files, f"{title}\n{body}"),
            confidence=0.5,
        )
        return Proposal(record, f"CodeDecay reported this as a {severity} risk")

    return [
        *filter(None, report.each("findings", from_finding)),
        *product.from_report(report, signal),
    ]
