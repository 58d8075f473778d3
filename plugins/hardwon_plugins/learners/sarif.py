"""Learn from the SARIF of linters and scanners: one lesson for each rule with findings."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote

from hardwon import InputError, Origin, Record
from hardwon.plugin import SEVERITIES, Proposal, Severity, Signal, count, shorten
from hardwon_plugins.learners.json_path import Object, at, list_at, number_at, objects_at, text_at
from hardwon_plugins.learners.tool_output import lessons
from hardwon_plugins.learners.tool_output.repo_view import Location, RepoView

_MAX_LISTED = 5
_NOTIFICATIONS = ("toolExecutionNotifications", "toolConfigurationNotifications")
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
        if not isinstance(at(signal.json, "runs"), list):
            raise InputError(f'{signal.name}: the SARIF has no "runs"; generate it again')
        repo = RepoView(signal)
        by_rule = defaultdict(list)
        skipped, failed = 0, list[str]()
        for run in (_Run(each, repo) for each in objects_at(signal.json, "runs")):
            failed += filter(None, [run.failure()])
            for finding in run.findings():
                if finding.location:
                    by_rule[f"rule {run.tool.lower()} {finding.rule_id}"].append(finding)
                else:
                    skipped += 1
        if skipped:
            signal.warn(f"{signal.name}: skipped {count(skipped, 'finding')} without a location")
        ranked = sorted(by_rule, key=lambda key: _importance(by_rule[key]), reverse=True)
        lessons.warn_if_over_limit(signal, len(ranked))
        yield from (_proposal(by_rule[key], key, repo) for key in ranked[: lessons.MAX_LESSONS])
        if failed:
            raise InputError(
                f"{signal.name}: {failed[0]}, so findings may be missing; run it again"
            )


class _Finding(NamedTuple):
    run: "_Run"
    rule_id: str
    rule: Object
    message: str
    severity: Severity
    location: Location | None


class _Run:
    """One tool's results. Version 1 is read too, since the C# compiler writes it by default."""

    def __init__(self, run: Object, repo: RepoView) -> None:
        self.data, self._repo = run, repo
        self.tool = shorten(text_at(run, "tool.driver.name", "tool.name"), 60) or "A scanner"
        self._resolve = cache(self._path)  # Many results name the same file.
        parts = [at(run, "tool.driver"), *objects_at(run, "tool.extensions")]
        rules = [rule for part in parts for rule in objects_at(part, "rules")]
        if isinstance(version_1_rules := run.get("rules"), dict):
            rules += [rule for rule in version_1_rules.values() if isinstance(rule, dict)]
        self._rules = {text_at(rule, "id"): rule for rule in reversed(rules)}

    def findings(self) -> Iterator[_Finding]:
        for result in objects_at(self.data, "results"):
            indexed = self._indexed_rule(result)
            rule_id = text_at(result, "ruleId", "rule.id") or text_at(indexed, "id")
            rule = self._rules.get(rule_id) or indexed
            level = text_at(result, "level") or text_at(rule, "defaultConfiguration.level")
            message = self._message(result, rule) or _summary(rule)
            if message and level not in ("none", "pass") and self._is_active(result):
                rule_id = rule_id or lessons.fingerprint(self._repo.sanitize(message))
                severity = _severity(result, rule, level)
                yield _Finding(self, rule_id, rule, message, severity, self._location(result))

    def failure(self) -> str:
        """Return that the tool did not finish and why, or "" if it did."""
        for invocation in objects_at(self.data, "invocations"):
            if invocation.get("executionSuccessful") is False:
                notes = [note for key in _NOTIFICATIONS for note in objects_at(invocation, key)]
                first = max(notes, key=lambda note: note.get("level") == "error", default={})
                cause = text_at(first, "message.text") or text_at(invocation, "exitCodeDescription")
                cause = _plain_text(cause, self._repo, 200)
                return f"{self.tool} did not finish" + (cause and f' ("{cause}")')
        return ""

    def _indexed_rule(self, result: Object) -> Object:
        """Return the rule that a result names by number, in the tool or one of its extensions."""
        extension = _item_at(self.data, "tool.extensions", at(result, "rule.toolComponent.index"))
        index = number_at(result, "ruleIndex", "rule.index")
        return _item_at(extension or at(self.data, "tool.driver"), "rules", index)

    def _is_active(self, result: Object) -> bool:
        """Return whether the result is a current problem that nobody has suppressed."""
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
        shared_messages = at(self.data, "tool.driver.globalMessageStrings")
        for table in (rule.get("messageStrings"), shared_messages):
            if not text and isinstance(table, dict):
                text = text_at(table.get(text_at(result, "message.id")), "text")
        values = {str(n): str(each) for n, each in enumerate(list_at(result, "message.arguments"))}
        values |= {"{{": "{", "}}": "}"}
        placeholder = r"\{\{|\}\}|\{(\d+)\}"
        return re.sub(placeholder, lambda m: values.get(m[1] or m[0], m[0]), shorten(text, 10_000))

    def _location(self, result: Object) -> Location | None:
        for entry in objects_at(result, "locations"):
            physical = entry.get("physicalLocation") or entry.get("resultFile")
            artifact = at(physical, "artifactLocation") or physical
            if not text_at(artifact, "uri"):
                artifact = _item_at(self.data, "artifacts", at(artifact, "index")).get("location")
            if uri := text_at(artifact, "uri"):
                path = self._resolve(uri, text_at(artifact, "uriBaseId"))
                line, end = (number_at(physical, f"region.{x}Line") for x in ("start", "end"))
                return Location(path or "", line, end=end)
        return None

    def _path(self, uri: str, base: str) -> str | None:
        if re.match(r"(?!file:)[a-z][\w+.-]+://", uri):
            return None
        path, bases = _uri_to_path(uri), self.data.get("originalUriBaseIds")
        start = _uri_to_path(text_at(bases.get(base), "uri")) if isinstance(bases, dict) else ""
        return self._repo.find(f"{start}/{path}" if start else path) or self._repo.guess(path)


def _uri_to_path(uri: str) -> str:
    return unquote(re.sub(r"^file:(?://(?:localhost)?)?", "", uri))


def _item_at(value: object, path: str, index: object) -> Object:
    items = list_at(value, path)
    item = items[index] if isinstance(index, int) and 0 <= index < len(items) else None
    return item if isinstance(item, dict) else {}


def _cvss_score(result: Object, rule: Object) -> float:
    """Return the CVSS score that a security scanner attached, or 0."""
    try:
        return float(at(result, _SCORE) or at(rule, _SCORE) or 0)
    except (TypeError, ValueError, OverflowError):
        return 0


def _is_security(rule: Object) -> bool:
    tags = " ".join(map(str, list_at(rule, "properties.tags")))
    return bool(_cvss_score({}, rule) or re.search(r"(?i)security|cwe|owasp|vulnerab", tags))


def _severity(result: Object, rule: Object, level: str) -> Severity:
    if score := _cvss_score(result, rule):
        return SEVERITIES[bisect_right((4, 7, 9), score)]  # The CVSS bands.
    # Linters report even an unused import as an error, so that level alone is not "high".
    if _is_security(rule):
        return "high" if level == "error" else "low" if level == "note" else "medium"
    return "medium" if level == "error" else "low"


def _importance(findings: list[_Finding]) -> tuple[int, int]:
    return max(SEVERITIES.index(finding.severity) for finding in findings), len(findings)


def _summary(rule: Object) -> str:
    text = text_at(rule, "shortDescription.text", "shortDescription")
    # Some tools fill this in with the rule's id, or with a template for its messages.
    empty = text_at(rule, "id") in text or re.search(r"\{\w*\}", text)
    return "" if empty else text


def _plain_text(text: str, repo: RepoView, length: int) -> str:
    """Return a message as one plain line, without SARIF's `[text](1)` links and escapes."""
    text = re.sub(r"(?<!\\)\[([^\[\]]{1,200})\]\(\d+\)", r"\1", shorten(text, 10_000))
    text = re.sub(r"(?m)^#+ .*", "", re.sub(r"\\([\[\]])", r"\1", text).partition("```")[0])
    return repo.line(text, length)


def _proposal(findings: list[_Finding], key: str, repo: RepoView) -> Proposal:
    run, rule_id, rule, message, *_ = findings[0]
    locations = [finding.location for finding in findings if finding.location]
    files = [path for path, _ in Counter(each.path for each in locations).most_common() if path]
    rows = list(dict.fromkeys((finding.location, finding.message) for finding in findings))
    listed = [
        f"- {f'{where}: ' if where and where.path else ''}{_plain_text(text, repo, 240)}"
        for where, text in rows[:_MAX_LISTED]
    ]
    listed += [f"- and {len(rows) - _MAX_LISTED:,} more"] if len(rows) > _MAX_LISTED else []
    summary = _plain_text(_summary(rule) or message, repo, 200)
    advice = _plain_text(text_at(rule, "fullDescription.text", "fullDescription"), repo, 600)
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
    provenance = next(iter(objects_at(run.data, "versionControlProvenance")), {})
    revision = text_at(provenance, "revisionId")
    invocation = next(iter(objects_at(run.data, "invocations")), {})
    record = Record(
        type="risk" if security else "convention",
        title=lessons.title(f"{name}: {summary.removesuffix('.')}"),
        body=body,
        tags=("static-analysis", "security") if security else ("static-analysis",),
        files=repo.patterns(files),
        areas=lessons.likely_areas(files, summary),
        anchors=repo.anchors(locations[:50]),
        severity=max((finding.severity for finding in findings), key=SEVERITIES.index),
        checks=(f"{run.tool} reports no {rule_id}",),
        confidence=0.7 if security else 0.6 if len(rows) > 1 else 0.5,
        created=lessons.timestamp(text_at(invocation, "endTimeUtc", "startTimeUtc")),
        origin=Origin(revision=revision or None),
    )
    why = f"{run.tool} found this in {count(max(len(files), 1), 'file')}, and it can come back."
    return Proposal(record, why, key)
