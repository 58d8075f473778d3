"""Collect the failed tests of one step from its test runner's output."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from hardwon_plugins.learners.ci_log.patterns import TEST_STARTS, TESTS, Test
from hardwon_plugins.learners.tool_output.errors import GO_ERROR, read_error
from hardwon_plugins.learners.tool_output.failed_tests import FailedTest
from hardwon_plugins.learners.tool_output.repo_view import RepoView

_MAX_FAILURES = 300


class Excerpt:
    """Keeps only the first and last lines of some output, and Go's errors, to bound memory."""

    def __init__(self, *lines: str) -> None:
        self._first = list(lines)
        self._last: deque[str] = deque(maxlen=30)
        self._room = 40

    def add(self, line: str) -> None:
        if self._room <= len(self._first) < 70 and GO_ERROR.match(line):
            self._room += 10
        (self._first if len(self._first) < self._room else self._last).append(line)

    def __str__(self) -> str:
        return "\n".join([*self._first, *self._last])


@dataclass
class _Failure:
    name: str
    suite: str
    file: str
    summary: str = ""
    output: Excerpt = field(default_factory=Excerpt)
    flaky: bool = False

    def is_in(self, file: str) -> bool:
        return self.file.endswith(file) or file.endswith(self.file)


class TestRun:
    """Merges a runner's reports of each failure: as it happens, in detail and in a summary."""

    def __init__(self) -> None:
        self.full = False
        self._details: list[_Failure] = []
        self._mentions: dict[tuple[str, str], _Failure] = {}
        self._files: dict[str, _Failure] = {}
        self._passed_later: set[tuple[str, str]] = set()
        self._failed_names: set[str] = set()
        self._current: _Failure | None = None
        self._started: dict[str, Excerpt] = {}  # For runners that give the result last.
        self._running = Excerpt()
        self._file = ""
        self._list: Test | None = None
        self._name_lines_left = 0

    def __len__(self) -> int:
        return len(self._details) + len(self._mentions) + len(self._files)

    @property
    def in_failure(self) -> bool:
        return self._current is not None

    def feed(self, line: str, before: Iterable[str]) -> bool:
        """Read a line that follows `before`, and return whether it is a failure's output."""
        kind, parts = TESTS.match(line.lstrip())
        if kind is None or not self._is_runner_line(kind, parts, line):
            self._add_output(self._current, line)
            return self.in_failure
        previous, self._current = self._current, None
        if start := TEST_STARTS.match(line):
            if len(self._started) > _MAX_FAILURES:
                del self._started[next(iter(self._started))]
            self._running = self._started.setdefault(start[1] or start[2], Excerpt())
        elif kind in (Test.LIST, Test.FLAKY_LIST, Test.PASSES):
            self._list = kind
        elif kind is Test.FILE:
            self._file = parts["file"]
            self._current = _Failure("", "", self._file)
            if len(self._files) < _MAX_FAILURES:
                self._files.setdefault(self._file, self._current)
        elif kind is Test.PASSED:
            self._started.pop(name := _test_name(parts), None)
            if name in self._failed_names:
                self._passed_later.add((parts.get("file", ""), name))
        elif kind not in (Test.END, Test.SUMMARY):
            self._on_failed(kind, parts, line, before)
            # Vitest lists the tests that share an error, and then prints the error once.
            listed = kind is Test.DETAIL and line.lstrip().startswith("FAIL ")
            if listed and previous and previous.name and self._current and not str(previous.output):
                self._current.output = previous.output
        elif self._list is Test.PASSES and line.startswith("="):
            self._list = None
        return False

    def _is_runner_line(self, kind: Test, parts: dict[str, str], line: str) -> bool:
        """Return whether an ambiguous line comes from a test runner in this context."""
        if kind is Test.NUMBERED:
            return self._list is Test.LIST
        if kind is Test.REPEAT:
            return _test_name(parts) in self._failed_names
        if line.startswith("●"):
            return bool(self._file) or " › " in line
        return not (kind is Test.DETAIL and self._list is Test.PASSES)

    def _add_output(self, test: _Failure | None, line: str) -> None:
        if test is None:
            self._running.add(line)
        # Mocha prints each part of a test's name on its own line, with a colon after the last.
        elif self._name_lines_left and re.fullmatch(r" {7,}+(?!Failure/|Message:)\S.*", line):
            test.name += f" › {line.strip().removesuffix(':')}"
            self._name_lines_left = 0 if line.endswith(":") else self._name_lines_left - 1
        else:
            self._name_lines_left = 0
            test.output.add(line)

    def _on_failed(
        self, kind: Test, parts: dict[str, str], line: str, before: Iterable[str]
    ) -> None:
        if len(self) >= _MAX_FAILURES:
            self.full = True
            return
        name = _test_name(parts)
        file = parts.get("file") or (self._file if line.lstrip().startswith("●") else "")
        test = _Failure(name.removesuffix(":"), parts.get("suite", ""), file)
        self._failed_names.add(test.name)
        self._passed_later.discard((file, test.name))
        if kind in (Test.MENTION, Test.REPEAT):
            if not self:  # An excerpt may start below the heading of the first failure.
                test.output = Excerpt(*(x for x in before if x.startswith("E ")))
            test = self._mentions.setdefault((file, test.name), test)
            test.summary = parts.get("error") or test.summary
            test.flaky = self._list is Test.FLAKY_LIST
            return
        self._details.append(test)
        if kind is Test.RESULT:
            test.output = self._started.pop(test.name, test.output)
        self._name_lines_left = 8 if kind is Test.NUMBERED and not name.endswith(":") else 0
        self._current = None if line.startswith("[  FAILED") else test

    def failures(self, repo: RepoView) -> Iterator[FailedTest]:
        tests = list(self._details)
        unmatched = list(self._details)
        for mention in self._mentions.values():
            same = (t for t in unmatched if t.name == mention.name and t.is_in(mention.file))
            if detail := next(same, None):
                unmatched = [each for each in unmatched if each is not detail]
                detail.file, detail.flaky = mention.file or detail.file, mention.flaky
                detail.summary = mention.summary
            else:
                tests.append(mention)
        covered = {test.file for test in tests}
        tests += [test for file, test in self._files.items() if file not in covered]
        for test in tests:
            output = str(test.output)
            error = read_error(output, repo, "" if output.strip() else test.summary)
            # Go, node:test and TAP also report each group that holds a failed test.
            group = "subtestsFailed" in output or (not output.strip() and test in self._details)
            group = group or any(each.name.startswith(f"{test.name}/") for each in tests)
            if (test.name or test.file) and not (group and len(tests) > 1 and not test.summary):
                suite, name = _suite_and_name(test)
                flaky = test.flaky or (test.file, test.name) in self._passed_later
                yield FailedTest(name or test.file, error, suite, test.file, flaky=flaky)


def _test_name(parts: dict[str, str]) -> str:
    name = parts.get("name", "").strip()
    if parts.get("file", "").endswith(".py"):  # pytest's headings join with dots.
        path, bracket, case = name.partition("[")
        return path.replace("::", ".") + bracket + case
    return name


def _suite_and_name(test: _Failure) -> tuple[str, str]:
    """Return the suite and the test name, splitting them if the runner joined them."""
    if test.suite:
        return test.suite.removesuffix(f".{test.name}"), test.name
    if match := re.fullmatch(r"([\w.$+]+)\.(\w+(?:[\[(].*)?)|([\w\\]+Test)::(\w+.*)", test.name):
        return match[1] or match[3], match[2] or match[4]
    return "", test.name
