"""Gathering the failed tests of one step from what its test runner printed."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from hardwon_plugins.learners.ci_log.patterns import TEST_STARTS, TESTS, Test
from hardwon_plugins.learners.machine.errors import read_error
from hardwon_plugins.learners.machine.failed_tests import FailedTest
from hardwon_plugins.learners.machine.places import Places

MAX_SIGHTINGS = 300


class Excerpt:
    """The first and the last lines of some output, however long it is."""

    def __init__(self, *lines: str) -> None:
        self._first = list(lines)
        self._last: deque[str] = deque(maxlen=30)

    def add(self, line: str) -> None:
        (self._first if len(self._first) < 40 else self._last).append(line)

    def __str__(self) -> str:
        return "\n".join([*self._first, *self._last])


@dataclass
class _Sighting:
    name: str
    suite: str
    file: str
    summary: str = ""
    output: Excerpt = field(default_factory=Excerpt)
    flaky: bool = False

    def is_in(self, file: str) -> bool:
        return self.file.endswith(file) or file.endswith(self.file)


class TestRun:
    """Runners tell of one failure several times: as it happens, in detail and in a summary."""

    def __init__(self) -> None:
        self.full = False
        self._details: list[_Sighting] = []
        self._mentions: dict[tuple[str, str], _Sighting] = {}
        self._files: dict[str, _Sighting] = {}
        self._passed_later: set[tuple[str, str]] = set()
        self._failed_names: set[str] = set()
        self._open: _Sighting | None = None
        self._file = ""
        self._list: Test | None = None
        self._name_goes_on = 0

    def __len__(self) -> int:
        return len(self._details) + len(self._mentions) + len(self._files)

    @property
    def within_error(self) -> bool:
        return self._open is not None

    def feed(self, line: str, before: Sequence[str]) -> bool:
        """Take a line, which follows those `before`. Returns whether it belongs to a failure."""
        kind, parts = TESTS.match(line.lstrip())
        if kind is None or not self._means_it(kind, parts, line):
            if self._open:
                self._more(self._open, line)
            return self.within_error
        self._open = None
        if kind in (Test.LIST, Test.FLAKY_LIST, Test.PASSES):
            self._list = kind
        elif kind is Test.FILE:
            self._file = parts["file"]
            self._open = _Sighting("", "", self._file)
            if len(self._files) < MAX_SIGHTINGS:
                self._files.setdefault(self._file, self._open)
        elif kind is Test.PASSED:
            if self._failed_names and (name := _name(parts)) in self._failed_names:
                self._passed_later.add((parts.get("file", ""), name))
        elif kind not in (Test.END, Test.SUMMARY):
            self._failed(kind, parts, line, before)
        elif self._list is Test.PASSES and line.startswith("="):
            self._list = None
        return False

    def _means_it(self, kind: Test, parts: dict[str, str], line: str) -> bool:
        """Whether a line that other programs print too comes, this time, from a test runner."""
        if kind is Test.NUMBERED:
            return self._list is Test.LIST
        if kind is Test.REPEAT:
            return _name(parts) in self._failed_names
        if line.startswith("●"):
            return bool(self._file) or " › " in line
        return not (kind is Test.DETAIL and self._list is Test.PASSES)

    def _more(self, test: _Sighting, line: str) -> None:
        # Mocha prints each group of a name on a line of its own, and a colon after the last.
        if self._name_goes_on and re.fullmatch(r" {7,}+(?!Failure/|Message:)\S.*", line):
            test.name += f" › {line.strip().removesuffix(':')}"
            self._name_goes_on = 0 if line.endswith(":") else self._name_goes_on - 1
        else:
            self._name_goes_on = 0
            test.output.add(line)

    def _failed(self, kind: Test, parts: dict[str, str], line: str, before: Sequence[str]) -> None:
        if len(self) >= MAX_SIGHTINGS:
            self.full = True
            return
        name, file = _name(parts), parts.get("file") or self._file * line.lstrip().startswith("●")
        test = _Sighting(name.removesuffix(":"), parts.get("suite", ""), file)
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
        if kind is Test.AFTERWORD:
            test.output = Excerpt(*_output_before(test.name, before))
        self._name_goes_on = 8 if kind is Test.NUMBERED and not name.endswith(":") else 0
        self._open = None if line.startswith("[  FAILED") else test

    def failures(self, places: Places) -> Iterator[FailedTest]:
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
        told = {test.file for test in tests}
        tests += [test for file, test in self._files.items() if file not in told]
        for test in tests:
            output = str(test.output)
            error = read_error(output, places, "" if output.strip() else test.summary)
            # node:test and TAP also report each group that holds a failed test.
            group = "subtestsFailed" in output or (not output.strip() and test in self._details)
            if (test.name or test.file) and not (group and len(tests) > 1 and not test.summary):
                suite, name = _split(test)
                flaky = test.flaky or (test.file, test.name) in self._passed_later
                yield FailedTest(name or test.file, error, suite, test.file, flaky=flaky)


def _name(parts: dict[str, str]) -> str:
    name = parts.get("name", "").strip()
    if parts.get("file", "").endswith(".py"):  # pytest's headings join with dots.
        path, bracket, case = name.partition("[")
        return path.replace("::", ".") + bracket + case
    return name


def _split(test: _Sighting) -> tuple[str, str]:
    """The suite and the name, where a runner prints them as one."""
    if test.suite:
        return test.suite.removesuffix(f".{test.name}"), test.name
    if match := re.fullmatch(r"([\w.$+]+)\.(\w+(?:[\[(].*)?)|([\w\\]+Test)::(\w+.*)", test.name):
        return match[1] or match[3], match[2] or match[4]
    return "", test.name


def _output_before(name: str, before: Sequence[str]) -> list[str]:
    output, within = [], False
    for line in before:
        if start := TEST_STARTS.match(line):
            within = name == (start[1] or start[2])
        elif within:
            output.append(line)
    return output
