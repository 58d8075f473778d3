"""Turning failed tests into few lessons, whether a report or a log told of them."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from hardwon import Origin, Record
from hardwon.plugin import Proposal, one_line, shorten
from hardwon_plugins.learners.machine import lessons
from hardwon_plugins.learners.machine.errors import Error
from hardwon_plugins.learners.machine.naming import file_of, file_under_test, is_path, without_case
from hardwon_plugins.learners.machine.places import Place, Places

# Past this many in one input, more failed tests tell nothing new, and only cost time.
MAX_TESTS = 2000

_SHARED_CAUSE = 4
_ASSERTION = re.compile(r"(?i)assert|expect|should|comparison|not equal|\bwant\b|\bgot\b|^failed")


@dataclass(frozen=True)
class FailedTest:
    """One failure of one test.

    Attributes:
        suite: The class, module or group that holds it.
        step: The CI step that ran it, in words.
        flaky: Whether it passed when it was run again.
    """

    name: str
    error: Error
    suite: str = ""
    file: str = ""
    line: int | None = None
    flaky: bool = False
    time: str | None = None
    step: str = ""
    command: str = ""

    @property
    def label(self) -> str:
        """The name without its case, and with its suite."""
        name = without_case(self.name)
        if not self.suite or name.startswith(self.suite):
            return name
        joint = " › " if not self.is_function else "::" if "::" in self.suite else "."
        return f"{self.suite}{joint}{name}"

    @property
    def is_function(self) -> bool:
        """Whether the name is one in the code, rather than a description in a string."""
        described = re.search(r"\.(?:[cm]?[jt]sx?|feature)$|_spec\.rb$", self.file)
        return not (described or re.search(r"\s", self.suite + without_case(self.name)))


def proposals(tests: Iterable[FailedTest], places: Places) -> Iterator[Proposal]:
    """One lesson for each test with all its cases, or for each error that many tests share."""
    by_test = defaultdict(list)
    rows: dict[object, str] = {}
    for test in (_placed(each, places) for each in tests):
        # Runners join a suite and a name in many ways, so only the words count.
        key = " ".join(["test", test.file, *re.findall(r"\w+", test.label)])
        if test.error.frames and not test.is_function:
            # The rows of a table, such as `adds 1` and `adds 2`, fail at the very same place.
            key = rows.setdefault((lessons.shape(test.label), test.error.frames), key)
        by_test[key].append(test)
    by_cause = defaultdict(list)
    for key, cases in by_test.items():
        cases.sort(key=lambda case: (case.flaky, not case.error.lines))
        headline = cases[0].error.headline
        if headline and not cases[0].flaky and not _ASSERTION.search(headline):
            by_cause[lessons.shape(headline)].append(key)
    for cause, keys in by_cause.items():
        if len(keys) >= _SHARED_CAUSE:
            yield _shared_cause([by_test.pop(key)[0] for key in keys], f"cause {cause}", places)
    for key, cases in sorted(by_test.items(), key=lambda each: each[1][0].flaky):
        yield _one_test(cases, key, places)


def _placed(test: FailedTest, places: Places) -> FailedTest:
    """The test with clean names, and with its file wherever that can be told."""
    name, suite = (shorten(one_line(places.clean(x)), 300) for x in (test.name, test.suite))
    file = test.file
    if is_path(suite):
        file, suite = file or test.suite, ""
    elif suite:
        implied, suite = file_of(suite, places)
        file = file or implied
    elif not file:  # A module that could not be imported stands in for its tests.
        file = name if is_path(name) else file_of(name, places)[0] if "." in name else ""
    if re.match(r"\[\d+\]", name) and suite:  # JUnit 5 may give a case's number and no method.
        name, suite = suite + name.split()[0], ""
    frames = test.error.frames
    file = (places.path(file) if file else None) or _test_file(frames)
    # Frames name files from where the runner stood, and the test's own path is often fuller.
    frames = tuple(f._replace(path=file) if file.endswith(f"/{f.path}") else f for f in frames)
    file = next((f.path for f in frames if file and f.path.endswith(f"/{file}")), file)
    if file and re.fullmatch(r"\S*/\S*|[a-z_.]+_spec", suite):  # It only repeats the path.
        suite = ""
    # Whatever called the test is the runner's business.
    own = [number for number, frame in enumerate(frames, 1) if frame.path == file]
    error = test.error._replace(frames=frames[: max(own, default=None)])
    return replace(test, name=name, suite=suite, file=file, error=error)


def _test_file(frames: tuple[Place, ...]) -> str:
    paths = [frame.path for frame in reversed(frames)]
    return next((path for path in paths if re.search(r"(?i)test|spec", path)), "".join(paths[:1]))


def _one_test(cases: list[FailedTest], key: str, places: Places) -> Proposal:
    test = cases[0]
    names = list(dict.fromkeys(case.name for case in cases))
    whole_file = test.label == test.file
    where = f" in {test.file}" if test.file and not whole_file else ""
    outcome = "failed, then passed when it was run again" if test.flaky else "failed"
    body = lessons.paragraphs(
        f"`{test.label}`{where} {outcome}{test.step and f' during {test.step}'}"
        + (":" if test.error.lines else "."),
        lessons.quoted(test.error.lines),
        _raised_at(test),
        f"Cases: {lessons.some(names)}." if names != [without_case(test.name)] else "",
    )
    label = test.label if len(test.label) <= 60 else without_case(test.name)
    verdict = f"{label} is flaky" if test.flaky else f"{label} failed"
    record = replace(
        _record(cases, places),
        title=lessons.title(": ".join(filter(None, [verdict, test.error.headline]))),
        body=body,
        checks=(f"Run {test.label}{where}" + (" several times" if test.flaky else ""),),
        command=_rerun(test) or test.command or None,
    )
    if test.flaky:
        record = replace(record, type="risk", severity="low", tags=("test-failure", "flaky"))
        return Proposal(record, "A flaky test hides real failures, and wastes reruns.", key)
    return Proposal(record, "This test has caught a fault in this code before.", key)


def _shared_cause(tests: list[FailedTest], key: str, places: Places) -> Proposal:
    first = tests[0]
    body = lessons.paragraphs(
        f"{len(tests):,} tests failed with one error{first.step and f' during {first.step}'}:",
        lessons.quoted(first.error.lines),
        _raised_at(first),
        f"Tests: {lessons.some([test.label for test in tests])}.",
    )
    record = replace(
        _record(tests, places),
        title=lessons.title(f"Many tests failed at once: {first.error.headline}"),
        body=body,
        checks=(f"Run {first.label}" + (first.file and f" in {first.file}"),),
        command=first.command or _rerun(first) or None,
    )
    return Proposal(record, "One cause broke many tests, so look for it first next time.", key)


def _record(tests: list[FailedTest], places: Places) -> Record:
    """What the lessons of one test and of many have in common."""
    first = tests[0]
    frames = first.error.frames[:5]
    files = [*(test.file for test in tests), *(frame.path for frame in frames)]
    files += filter(None, [file_under_test(first.file, places)])
    if not first.file and re.fullmatch(r"[A-Z]\w+Tests?", first.suite):
        files.append(f"{first.suite}.*")
    line = next((frame.line for frame in frames if frame.path == first.file), first.line)
    own = [Place(first.file, line, first.label.rpartition("::")[2] if first.is_function else "")]
    others = [frame for frame in frames if frame.path != first.file]
    return Record(
        type="regression",
        tags=("test-failure",),
        files=places.patterns(files),
        areas=lessons.agreed_areas(files, f"{first.label} {posixpath.basename(first.file)}"),
        anchors=places.anchors([*own, *others[:1]]),
        severity="medium",
        confidence=0.6 if first.error.lines else 0.4,
        created=first.time,
        origin=Origin(trust_class=lessons.TOOL_EVIDENCE),
    )


def _raised_at(test: FailedTest) -> str:
    frame = next(iter(test.error.frames), None)
    return f"At {frame}{frame.symbol and f', in `{frame.symbol}`'}." if frame else ""


def _rerun(test: FailedTest) -> str:
    """A command for this test alone, in the languages that have one usual runner."""
    name = without_case(test.name)
    if re.search(r"test.*\.py$", test.file) and re.fullmatch(r"[\w.]+", test.label):
        if test.command and "pytest" not in test.command:
            return ""
        node = [test.file, *test.label.split(".")] if "." not in name else [test.file]
        return shlex.join(["pytest", "::".join(node)])
    if test.file.endswith("_test.go") and name.isidentifier():
        return shlex.join(["go", "test", "./...", "-run", f"^{name}$"])
    if test.file.endswith(".rs") and re.fullmatch(r"[\w:]+", name):
        return f"cargo test {name}"
    return ""
