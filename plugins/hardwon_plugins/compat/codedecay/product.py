"""Lessons from product verification reports.

The reports contain real requests and responses. Only titles, targets, routes, files, rerun commands
and the start of an error are read: never source, output, traces, bodies, headers or cookies.
"""

import re
import shlex
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

from hardwon.plugin import Proposal, Signal, shorten
from hardwon_plugins.compat.codedecay.entries import Entry
from hardwon_plugins.compat.codedecay.inference import repository_paths
from hardwon_plugins.compat.codedecay.scope import to_routes


class _Suite(NamedTuple):
    area: str
    tests_key: str
    run_key: str
    flag: str


_SUITES = (
    _Suite("ui", "generatedTests", "generatedTestRun", "--run-generated-tests"),
    _Suite("api", "generatedApiTests", "generatedApiTestRun", "--run-generated-api-tests"),
)
_SEVERITY_BY_STATUS = {"failed": "high", "blocked": "medium", "timed_out": "medium"}
_STAGES = ("setup", "start", "health", "exploration", "generatedTests", "generatedApiTests")
_RUNTIME_FIELDS: dict[str, Any] = {
    "confidence": 0.75,
    "origin": {"trust_class": "runtime-evidence"},
}

# Where an error message starts to quote what was sent or received.
_QUOTE_START = r"""(?i)[\n{\[<"'`]|: |\b(?:bod(?:y|ies)|headers?|cookies?|std(?:out|err)|trace)\b"""
_MAX_ERROR = 200


def from_report(report: Entry, signal: Signal) -> list[Proposal]:
    if report.text("tool").lower() != "codedecay":
        return []
    return list(chain(*report.each("targets", lambda target: list(_from_target(target, signal)))))


def _from_target(target: Entry, signal: Signal) -> Iterator[Proposal]:
    id = _label(target, "id") or "product"
    failures: list[Proposal] = []
    for suite in _SUITES:
        tests = list(target.child(suite.tests_key).each("tests", lambda test: test))
        run = target.child(suite.run_key)
        if run.text("status").lower() == "passed":
            safe = (test for test in tests if test.text("destructive").lower() != "true")
            yield from (_from_passed_test(test, id, suite) for test in safe)
        failures += _from_failures(run, tests, id, suite, signal)
    yield from failures
    if not failures and (status := target.text("status").lower()) in _SEVERITY_BY_STATUS:
        yield _from_stopped_target(target, id, status)


def _from_passed_test(test: Entry, target: str, suite: _Suite) -> Proposal:
    record = test.record(
        type="flow",
        title=f"Product check: {target}: {_label(test, 'title', 'id') or 'untitled'}",
        body=f"This generated {suite.area.upper()} check passed on {target}.",
        checks=_rerun_command(target, suite, _label(test, "id")),
        areas=[suite.area],
        routes=_routes(test, "operationPath", "pageUrl", "targetUrl"),
        **_RUNTIME_FIELDS,
    )
    return Proposal(record, "This works in the running product, and should keep working")


def _from_failures(
    run: Entry, tests: list[Entry], target: str, suite: _Suite, signal: Signal
) -> Iterator[Proposal]:
    by_id = {_label(test, "id"): test for test in reversed(tests)}
    by_title = {_label(test, "title"): test for test in reversed(tests)}

    def from_failure(failure: Entry) -> Proposal:
        id, title = _label(failure, "testId"), _label(failure, "title")
        # A runner puts the file and the suite before a test's own title.
        own_title = re.split(" [›>] ", title)[-1]
        test = (id and by_id.get(id)) or (title and by_title.get(title, by_title.get(own_title)))
        test = test or Entry({}, failure.reading)
        title = title or _label(test, "title") or id or "untitled"
        cause = _error_summary(failure, "error") or _error_summary(failure, "failingStep")
        record = failure.record(
            type="regression",
            title=f"Product regression: {target}: {title}",
            body=f"This generated {suite.area.upper()} check failed on {target}. {cause}",
            severity="high",
            checks=_label(failure, "rerunCommand") or _rerun_command(target, suite, id),
            files=repository_paths(failure.texts("impactedFiles"), signal),
            routes=_routes(test, "operationPath", "pageUrl", "targetUrl")
            + _routes(failure.child("request"), "url"),
            **_RUNTIME_FIELDS,
        )
        return Proposal(record, "This failed in the running product")

    return run.each("failures", from_failure)


def _from_stopped_target(target: Entry, id: str, status: str) -> Proposal:
    stages = map(target.child, (*_STAGES, "teardown"))
    errors = (_error_summary(stage, "error", "blockedReason") for stage in stages)
    record = target.record(
        type="regression",
        title=f"Product workflow: {id}: {status.replace('_', ' ')}",
        body=next(filter(None, errors), ""),
        severity=_SEVERITY_BY_STATUS[status],
        checks=_rerun_command(id),
        routes=_routes(target, "healthCheck", "baseUrl")[:1],
        **_RUNTIME_FIELDS,
    )
    return Proposal(record, "The product could not be verified")


def _label(entry: Entry, *keys: str) -> str:
    """Return a field's text, with the query string removed from any URL in it."""
    return re.sub(r"""(?<=[\w/])\?(?=[\w%\[])[^\s"']*""", "", entry.text(*keys))


def _error_summary(entry: Entry, *keys: str) -> str:
    """Return an error message, cut off where it may start to quote a request or response."""
    message = re.sub(r"^\w{0,40}Error: ", "", _label(entry, *keys))
    return shorten(re.split(_QUOTE_START, message, maxsplit=1)[0].rstrip(" ,;:(="), _MAX_ERROR)


def _routes(entry: Entry, *keys: str) -> list[str]:
    urls = (entry.raw(key) for key in keys)
    found = to_routes(url for url in urls if isinstance(url, str))
    return [entry.clean(route) for route in found if route.startswith("/")]


def _rerun_command(target: str, suite: _Suite | None = None, test: str = "") -> str:
    flags = [suite.flag, *(("--test-id", test) if test else ())] if suite else []
    words = ["npx", "codedecay", "product", "--target", target, *flags, "--format", "markdown"]
    return shlex.join(words)
