"""SARIF from linters and scanners: one lesson for each rule that found something."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple
from urllib.parse import unquote

from hardwon import InputError, Origin, Record
from hardwon.plugin import Proposal, Signal, count, one_line, shorten
from hardwon_plugins.learners.machine import lessons
from hardwon_plugins.learners.machine.loose import (
    Object,
    at,
    list_at,
    number_at,
    objects_at,
    text_at,
)
from hardwon_plugins.learners.machine.places import Place, Places

_Severity = Literal["critical", "high", "medium", "low"]
_WORST_FIRST: tuple[_Severity, ...] = ("critical", "high", "medium", "low")
_SHOWN = 5
_SCORE = "properties.security-severity"


class SarifLearner:
    name = "sarif"
    description = "SARIF"

    def understands(self, signal: Signal) -> float:
        if '"runs"' not in signal.head and "sarif" not in signal.head:
            return 0
        log = signal.json
        versioned = re.match(r"[12]\.\d\.\d", text_at(log, "version")) and "runs" in log
        has_tool = any(at(run, "tool") for run in objects_at(log, "runs"))
        return 0.9 if versioned or has_tool or "sarif" in text_at(log, "$schema") else 0

    def learn(self, signal: Signal) -> Iterator[Proposal]:
        if not isinstance(signal.json.get("runs"), list):
            raise InputError(
                f'{signal.name}: the SARIF has no "runs"; have the tool write it again'
            )
        places = Places(signal)
        by_rule = defaultdict(list)
        unplaced = 0
        for run in (_Run(each, places) for each in objects_at(signal.json, "runs")):
            for finding in run.findings():
                if finding.place:
                    by_rule[f"rule {run.tool.lower()} {finding.rule_id}"].append(finding)
                else:
                    unplaced += 1
        if unplaced:
            signal.warn(f"{signal.name}: skipped {count(unplaced, 'finding')} without a location")
        ranked = sorted(by_rule.items(), key=lambda each: (_rank(each[1]), -len(each[1])))
        if len(ranked) > lessons.MAX_LESSONS:
            lessons.warn_capped(signal, len(ranked))
        return (_proposal(found, key, places) for key, found in ranked[: lessons.MAX_LESSONS])


class _Finding(NamedTuple):
    run: _Run
    rule_id: str
    rule: Object
    message: str
    severity: _Severity
    place: Place | None


class _Run:
    """One tool's results. Version 1 is read too, since the C# compiler writes it by default."""

    def __init__(self, run: Object, places: Places) -> None:
        self.data, self._places = run, places
        self.tool = shorten(text_at(run, "tool.driver.name", "tool.name"), 60) or "A scanner"
        self._paths: dict[tuple[str, str], str | None] = {}

    @cached_property
    def _rules(self) -> dict[str, Object]:
        parts = [at(self.data, "tool.driver"), *objects_at(self.data, "tool.extensions")]
        rules = [rule for part in parts for rule in objects_at(part, "rules")]
        if isinstance(old := self.data.get("rules"), dict):
            rules += [rule for rule in old.values() if isinstance(rule, dict)]
        return {text_at(rule, "id"): rule for rule in reversed(rules)}

    def findings(self) -> Iterator[_Finding]:
        for result in objects_at(self.data, "results"):
            indexed = _item(self.data, "tool.driver.rules", at(result, "ruleIndex"))
            rule_id = text_at(result, "ruleId", "rule.id") or text_at(indexed, "id")
            rule = self._rules.get(rule_id) or indexed
            level = text_at(result, "level") or text_at(rule, "defaultConfiguration.level")
            message = self._message(result, rule) or _summary(rule)
            if message and level not in ("none", "pass") and self._stands(result):
                rule_id = rule_id or lessons.shape(self._places.clean(message))
                severity = _severity(result, rule, level)
                yield _Finding(self, rule_id, rule, message, severity, self._place(result))

    def _stands(self, result: Object) -> bool:
        """Whether the result is a fault that is still there, and that nobody has waved through."""
        statuses = [text_at(each, "status") for each in objects_at(result, "suppressions")]
        return not (
            self.tool.lower() == "hardwon"
            or at(result, "partialFingerprints.hardwonRecord/v1")
            or any(status in ("", "accepted") for status in statuses)
            or result.get("suppressionStates")
            or result.get("baselineState") == "absent"
            or text_at(result, "kind") not in ("", "fail", "open", "review")
        )

    def _message(self, result: Object, rule: Object) -> str:
        text = text_at(result, "message.text", "message.markdown", "message")
        for table in (
            rule.get("messageStrings"),
            at(self.data, "tool.driver.globalMessageStrings"),
        ):
            if not text and isinstance(table, dict):
                text = text_at(table.get(text_at(result, "message.id")), "text")
        values = {str(n): str(each) for n, each in enumerate(list_at(result, "message.arguments"))}
        return re.sub(r"\{(\d+)\}", lambda m: values.get(m[1], m[0]), shorten(text, 10_000))

    def _place(self, result: Object) -> Place | None:
        for location in objects_at(result, "locations"):
            physical = location.get("physicalLocation") or location.get("resultFile")
            artifact = at(physical, "artifactLocation") or physical
            if not text_at(artifact, "uri"):
                artifact = _item(self.data, "artifacts", at(artifact, "index")).get("location")
            if uri := text_at(artifact, "uri"):
                key = (uri, text_at(artifact, "uriBaseId"))
                if key not in self._paths:
                    self._paths[key] = self._path(*key)
                line, end = (number_at(physical, f"region.{x}Line") for x in ("start", "end"))
                return Place(self._paths[key] or "", line, end=end)
        return None

    def _path(self, uri: str, base: str) -> str | None:
        if re.match(r"(?!file:)[a-z][\w+.-]+://", uri):
            return None
        path, bases = _local(uri), self.data.get("originalUriBaseIds")
        start = _local(text_at(bases.get(base), "uri")) if isinstance(bases, dict) else ""
        if found := self._places.find(f"{start}/{path}" if start else path):
            return found
        for invocation in objects_at(self.data, "invocations"):
            if folder := _local(text_at(invocation, "workingDirectory.uri")).rstrip("/"):
                path = path.removeprefix(f"{folder}/")
        return self._places.path(path)


def _local(uri: str) -> str:
    return unquote(re.sub(r"^file:(?://(?:localhost)?)?", "", uri))


def _item(value: object, path: str, index: object) -> Object:
    items = list_at(value, path)
    item = items[index] if isinstance(index, int) and 0 <= index < len(items) else None
    return item if isinstance(item, dict) else {}


def _score(result: Object, rule: Object) -> float:
    """The CVSS score that security scanners attach, or 0."""
    try:
        return float(at(result, _SCORE) or at(rule, _SCORE) or 0)
    except (TypeError, ValueError, OverflowError):
        return 0


def _is_security(rule: Object) -> bool:
    tags = " ".join(map(str, list_at(rule, "properties.tags")))
    return bool(_score({}, rule) or re.search(r"(?i)security|cwe|owasp|vulnerab", tags))


def _severity(result: Object, rule: Object, level: str) -> _Severity:
    if score := _score(result, rule):
        return _WORST_FIRST[sum(score < bound for bound in (9, 7, 4))]
    # A linter calls an unused import an error, which is not what a team calls severe.
    if _is_security(rule):
        return "high" if level == "error" else "low" if level == "note" else "medium"
    return "medium" if level == "error" else "low"


def _rank(findings: list[_Finding]) -> int:
    return min(_WORST_FIRST.index(finding.severity) for finding in findings)


def _summary(rule: Object) -> str:
    text = text_at(rule, "shortDescription.text", "shortDescription")
    # Some tools fill this in with the rule's id, or with a template for its messages.
    empty = text_at(rule, "id") in text or re.search(r"\{\w*\}", text)
    return "" if empty else text


def _prose(text: str, places: Places, length: int) -> str:
    """A message as one plain line. SARIF writes links as `[text](1)`, and escapes brackets."""
    text = re.sub(r"(?<!\\)\[([^\[\]]{1,200})\]\(\d+\)", r"\1", shorten(text, 10_000))
    text = re.sub(r"(?m)^#+ .*", "", re.sub(r"\\([\[\]])", r"\1", text).partition("```")[0])
    return shorten(one_line(places.clean(text)), length)


def _proposal(findings: list[_Finding], key: str, places: Places) -> Proposal:
    run, rule_id, rule, message, *_ = findings[0]
    spots = [finding.place for finding in findings if finding.place]
    files = [path for path, _ in Counter(spot.path for spot in spots).most_common() if path]
    rows = list(dict.fromkeys((finding.place, finding.message) for finding in findings))
    listed = [
        f"- {f'{place}: ' if place and place.path else ''}{_prose(text, places, 240)}"
        for place, text in rows[:_SHOWN]
    ]
    listed += [f"- and {len(rows) - _SHOWN:,} more"] if len(rows) > _SHOWN else []
    summary = _prose(_summary(rule) or message, places, 200)
    advice = _prose(text_at(rule, "fullDescription.text", "fullDescription"), places, 600)
    advice = " ".join(re.split(r"(?<=[a-z)`]\.) (?=[A-Z])", advice)[:2])
    link = text_at(rule, "helpUri")
    body = lessons.paragraphs(
        f"{run.tool} reported `{rule_id}` in {count(len(rows), 'place')}:",
        "\n".join(listed),
        advice if advice != summary else "",
        f"See {link}" if link.startswith("http") else "",
    )
    security = _is_security(rule)
    name = rule_id if len(rule_id) <= 50 else re.split(r"[./]", rule_id)[-1]
    origin = next(iter(objects_at(run.data, "versionControlProvenance")), {})
    invocation = next(iter(objects_at(run.data, "invocations")), {})
    record = Record(
        type="risk" if security else "convention",
        title=lessons.title(f"{name}: {summary.removesuffix('.')}"),
        body=body,
        tags=("static-analysis", *(["security"] if security else [])),
        files=places.patterns(files),
        areas=lessons.agreed_areas(files, summary),
        anchors=places.anchors(spots[:50]),
        severity=_WORST_FIRST[_rank(findings)],
        checks=(f"{run.tool} reports no {rule_id}",),
        confidence=0.7 if security else 0.6 if len(rows) > 1 else 0.5,
        created=lessons.when(text_at(invocation, "endTimeUtc", "startTimeUtc")),
        origin=Origin(
            trust_class=lessons.TOOL_EVIDENCE, revision=text_at(origin, "revisionId") or None
        ),
    )
    why = f"{run.tool} found this in {count(max(len(files), 1), 'file')}, and it can come back."
    return Proposal(record, why, key)
