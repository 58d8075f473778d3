"""Learn from JUnit XML, in the many dialects that test runners write."""

import re
from collections.abc import Iterator
from dataclasses import replace
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from hardwon import InputError
from hardwon.plugin import Proposal, Signal
from hardwon_plugins.learners.ci_log import jobs, lines
from hardwon_plugins.learners.json_path import number_at
from hardwon_plugins.learners.tool_output import failed_tests, lessons
from hardwon_plugins.learners.tool_output.errors import read_error
from hardwon_plugins.learners.tool_output.failed_tests import MAX_TESTS, FailedTest
from hardwon_plugins.learners.tool_output.naming import is_path
from hardwon_plugins.learners.tool_output.repo_view import RepoView

_REPORT_START = re.compile(
    r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*+)?>)*+"
    r"(?=<(?:\w+:)?test(?:suites?|case|run)[\s>/])",
    re.DOTALL | re.IGNORECASE,
)
# Runners copy a test's colour codes into the report, though XML forbids them.
_INVALID_XML = re.compile(
    r"(?:\x1b|&#0*+27;|&#x0*+1[bB];|#x1B)\[[\d;]{0,32}[A-Za-z]|[\x00-\x08\x0b\x0c\x0e-\x1f]"
    r"|&#(?:0{0,4}(?:[0-8]|1[124-9]|2\d|3[01])|x0{0,4}(?:[0-8bcefBCEF]|1[\da-fA-F]));"
    r"|<\?xml [^<>]{0,200}>"
)
_ONLY_EXIT_CODE = re.compile(
    r"(?i).{0,40}\bexit(?:ed)?(?: with)?(?: error)? (?:code|status):? \d+\W*"
)
_FAILURE_TAGS = ("failure", "error")
_FLAKY_TAGS = ("flakyfailure", "flakyerror")


class JunitLearner:
    name = "junit"
    description = "JUnit XML"

    def understands(self, signal: Signal) -> float:
        return 0.9 if _REPORT_START.match(signal.head) else 0

    def learn(self, signal: Signal) -> Iterator[Proposal]:
        repo = RepoView(signal)
        report = _Report(repo)
        _parse(signal, report)
        if report.over_limit:
            signal.warn(f"{signal.name}: read only the first {MAX_TESTS:,} failed tests")
        return lessons.merge_and_limit(signal, failed_tests.proposals(report.failed.values(), repo))


def _parse(signal: Signal, report: TreeBuilder) -> None:
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import XMLParser

    text = _INVALID_XML.sub("", signal.text)
    start = match.end() if (match := _REPORT_START.match(text)) else 0
    parser = XMLParser(target=report)
    problem = "malformed"
    try:
        # A wrapper element lets several concatenated reports parse as one document.
        for part in (text[:start], "<reports>", text[start:]):
            parser.feed(part)
        problem = "truncated"
        parser.feed("</reports>")
        parser.close()
    except DefusedXmlException:
        raise InputError(
            f"{signal.name}: the XML declares entities, which are never expanded; "
            "remove its DOCTYPE"
        ) from None
    except ParseError as error:
        raise InputError(
            f"{signal.name}: the JUnit XML is {problem} at line {error.position[0]}; "
            "generate the report again"
        ) from None


class _Report(TreeBuilder):
    """Collects failed tests during parsing, and frees each element once it has been read."""

    def __init__(self, repo: RepoView) -> None:
        super().__init__()
        self.failed: dict[tuple[str, ...], FailedTest] = {}
        self.over_limit = False
        self._repo = repo
        self._wrappers: list[tuple[str, ...]] = []
        self._suites: list[dict[str, str]] = [{}]

    def start(self, tag: str, attributes: dict[str, str], /) -> Element:
        tag = _local_name(tag)
        attributes = {name.lower(): value for name, value in attributes.items()}
        if tag in ("testsuite", "testsuites"):
            self._suites.append(_inheritable(self._suites[-1]) | attributes)
        return super().start(tag, attributes)

    def end(self, tag: str, /) -> Element:
        element = super().end(_local_name(tag))
        if element.tag == "testcase":
            self._read_case(element, self._suites[-1])
            element.clear()
        elif element.tag in ("testsuite", "testsuites"):
            suite = self._suites.pop()
            if any(child.tag in _FAILURE_TAGS for child in element):  # It failed outside any test.
                self._read_case(element, _inheritable(suite))
            self._explain_exit_codes(element.findtext("system-out") or "")
            element.clear()
        return element

    def _explain_exit_codes(self, output: str) -> None:
        """Replace a case that wraps a whole test program, as in Bazel, with the tests it ran."""
        wrappers, self._wrappers = self._wrappers, []
        if len(wrappers) == 1 and (wrapper := self.failed.get(wrappers[0])):
            steps = jobs.failed_steps(lines.read(output.split("\n")))
            for test in (test for step in steps for test in step.tests.failures(self._repo)):
                self.failed.pop(wrappers[0], None)
                self.failed[(*wrappers[0], test.file, test.name)] = replace(test, time=wrapper.time)

    def _read_case(self, case: Element, suite: dict[str, str]) -> None:
        own = (case.get(name, "") for name in ("classname", "file", "name"))
        identity = (suite.get("name", ""), suite.get("hostname", ""), *own)
        failures = [child for child in case if child.tag in _FAILURE_TAGS]
        retried = [child for child in case if child.tag in _FLAKY_TAGS]
        if not (failures or retried):
            if identity in self.failed and case.find("skipped") is None:
                self.failed[identity] = replace(self.failed[identity], flaky=True)
        elif len(self.failed) >= MAX_TESTS:
            self.over_limit = True
        elif case.find("skipped") is None:
            test = self._failed_test(case, (failures or retried)[0], suite)
            self.failed[identity] = replace(test, flaky=not failures)
            if failures and _ONLY_EXIT_CODE.fullmatch(" ".join(test.error.lines)):
                self._wrappers.append(identity)

    def _failed_test(self, case: Element, failure: Element, suite: dict[str, str]) -> FailedTest:
        message = failure.get("message", "").strip()
        trace = failure.findtext("stacktrace") or failure.text or ""
        if not (message or trace.strip()):
            trace = case.findtext("system-err") or case.findtext("system-out") or ""
        name = case.get("name", "").strip()
        # PHPUnit starts the text with the test's name, and not always with a line end after it.
        trace = re.sub(rf"\A[\w\\]+::{re.escape(name)}\n", "", trace)
        trace = trace.removeprefix(name) if is_path(name) else trace
        group = case.get("classname") or case.get("class") or ""
        file = case.get("file") or failure.get("file") or suite.get("file") or suite.get("filepath")
        if file == group and not is_path(group):  # mypy gives its own name for both.
            file = ""
        if is_path(suite.get("name", "")):
            file = file or suite["name"]
        return FailedTest(
            name or group or "A test",
            read_error(trace, self._repo, message or ("" if trace else failure.get("type", ""))),
            suite=group.strip() if name else "",
            file=file or "",
            line=number_at(failure.attrib, "line") or number_at(case.attrib, "line"),
            time=lessons.timestamp(case.get("timestamp") or suite.get("timestamp", "")),
        )


def _local_name(tag: str) -> str:
    return tag.rpartition("}")[2].lower()


def _inheritable(suite: dict[str, str]) -> dict[str, str]:
    return {name: suite[name] for name in ("file", "timestamp", "hostname") if name in suite}
