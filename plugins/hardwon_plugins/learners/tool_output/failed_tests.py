"""Group the failed tests from a report or a log into a few lessons."""

import posixpath
import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from hardwon import Record
from hardwon.plugin import Proposal
from hardwon_plugins.learners.tool_output import lessons, naming
from hardwon_plugins.learners.tool_output.errors import Error
from hardwon_plugins.learners.tool_output.naming import is_path, without_case
from hardwon_plugins.learners.tool_output.repo_view import Location, RepoView

# The most failed tests read from one input. More would cost time and add nothing.
MAX_TESTS = 2000

_MIN_TESTS_PER_CAUSE = 4
_ASSERTION = re.compile(r"(?i)assert|expect|should|comparison|not equal|\bwant\b|\bgot\b|^failed")


@dataclass(frozen=True)
class FailedTest:
    """One failure of one test.

    Attributes:
        suite: The class, module or group that holds it.
        step: A description of the CI step that ran it.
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
        """The suite and the name, without the parameters of the case."""
        name = without_case(self.name)
        if not self.suite or name.startswith(self.suite):
            return name
        separator = " › " if not self.is_function else "::" if "::" in self.suite else "."
        return f"{self.suite}{separator}{name}"

    @property
    def is_function(self) -> bool:
        """Whether the name is an identifier in the code, rather than a description."""
        described = re.search(r"\.(?:[cm]?[jt]sx?|feature)$|_spec\.rb$", self.file)
        return not (described or re.search(r"\s", self.suite + without_case(self.name)))


def proposals(tests: Iterable[FailedTest], repo: RepoView) -> Iterator[Proposal]:
    """Yield one lesson per test (with all its cases), or per error that many tests share."""
    by_test = defaultdict(list)
    rows: dict[object, str] = {}
    for test in (_resolve_test(each, repo) for each in tests):
        # Runners join a suite and a name in many ways, so only the words count.
        key = " ".join(["test", test.file, *re.findall(r"\w+", test.label)])
        if test.error.frames and not test.is_function:
            # Cases of a table-driven test, such as `adds 1` and `adds 2`, fail on the same line.
            key = rows.setdefault((lessons.fingerprint(test.label), test.error.frames), key)
        by_test[key].append(test)
    by_cause = defaultdict(list)
    for key, cases in by_test.items():
        cases.sort(key=lambda case: (case.flaky, not case.error.lines))
        headline = cases[0].error.headline
        if headline and not cases[0].flaky and not _ASSERTION.search(headline):
            by_cause[lessons.fingerprint(headline)].append(key)
    for cause, keys in by_cause.items():
        if len(keys) >= _MIN_TESTS_PER_CAUSE:
            yield _cause_lesson([by_test.pop(key)[0] for key in keys], f"cause {cause}", repo)
    for key, cases in sorted(by_test.items(), key=lambda each: each[1][0].flaky):
        yield _test_lesson(cases, key, repo)


def _resolve_test(test: FailedTest, repo: RepoView) -> FailedTest:
    """Return the test with sanitized names, and with its file if that can be worked out."""
    name, suite = repo.line(test.name, 300), repo.line(test.suite, 300)
    file = test.file
    if is_path(suite):
        file, suite = file or test.suite, ""
    elif suite:
        implied, suite = naming.file_of(suite, repo)
        file = file or implied
    elif not file:  # A module that could not be imported stands in for its tests.
        file = name if is_path(name) else naming.file_of(name, repo)[0] if "." in name else ""
    if re.match(r"\[\d+\]", name) and suite:  # JUnit 5 may give a case's number and no method.
        name, suite = suite + name.split()[0], ""
    frames = test.error.frames
    file = (repo.guess(file) if file else None) or _test_file(frames)
    # Frames are relative to the runner's directory. The test's own path is often longer.
    frames = tuple(f._replace(path=file) if file.endswith(f"/{f.path}") else f for f in frames)
    file = next((f.path for f in frames if file and f.path.endswith(f"/{file}")), file)
    # The frames that called the test belong to the runner, so drop them.
    own = [number for number, frame in enumerate(frames, 1) if frame.path == file]
    error = test.error._replace(frames=frames[: max(own, default=None)])
    return replace(test, name=name, suite=suite, file=file, error=error)


def _test_file(frames: tuple[Location, ...]) -> str:
    paths = [frame.path for frame in reversed(frames)]
    return next((path for path in paths if re.search(r"(?i)test|spec", path)), "".join(paths[:1]))


def _test_lesson(cases: list[FailedTest], key: str, repo: RepoView) -> Proposal:
    test = cases[0]
    names = list(dict.fromkeys(case.name for case in cases))
    whole_file = test.label == test.file
    where = f" in {test.file}" if test.file and not whole_file else ""
    outcome = "failed, then passed when it was run again" if test.flaky else "failed"
    body = lessons.paragraphs(
        f"`{test.label}`{where} {outcome}{test.step and f' during {test.step}'}"
        + (":" if test.error.lines else "."),
        lessons.code_block(test.error.lines),
        _raised_at(test),
        f"Cases: {lessons.short_list(names)}." if names != [without_case(test.name)] else "",
    )
    label = test.label if len(test.label) <= 60 else without_case(test.name)
    verdict = f"{label} is flaky" if test.flaky else f"{label} failed"
    record = replace(
        _base_record(cases, repo),
        title=lessons.title(": ".join(filter(None, [verdict, test.error.headline]))),
        body=body,
        checks=(f"Run {test.label}{where}" + (" several times" if test.flaky else ""),),
        command=_rerun_command(test) or test.command or None,
    )
    if test.flaky:
        record = replace(record, type="risk", severity="low", tags=("test-failure", "flaky"))
        return Proposal(record, "A flaky test hides real failures, and wastes reruns.", key)
    return Proposal(record, "This test has caught a fault in this code before.", key)


def _cause_lesson(tests: list[FailedTest], key: str, repo: RepoView) -> Proposal:
    first = tests[0]
    body = lessons.paragraphs(
        f"{len(tests):,} tests failed with one error{first.step and f' during {first.step}'}:",
        lessons.code_block(first.error.lines),
        _raised_at(first),
        f"Tests: {lessons.short_list([test.label for test in tests])}.",
    )
    record = replace(
        _base_record(tests, repo),
        title=lessons.title(f"Many tests failed at once: {first.error.headline}"),
        body=body,
        checks=(f"Run {first.label}" + (first.file and f" in {first.file}"),),
        command=first.command or _rerun_command(first) or None,
    )
    return Proposal(record, "One cause broke many tests, so look for it first next time.", key)


def _base_record(tests: list[FailedTest], repo: RepoView) -> Record:
    """Build the fields that single-test and shared-cause lessons have in common."""
    first = tests[0]
    frames = first.error.frames[:5]
    files = [*(test.file for test in tests), *(frame.path for frame in frames)]
    files += filter(None, [naming.file_under_test(first.file, repo)])
    if not first.file and re.fullmatch(r"[A-Z]\w+Tests?", first.suite):
        files.append(f"{first.suite}.*")
    line = next((frame.line for frame in frames if frame.path == first.file), first.line)
    own = [Location(first.file, line, first.label.rpartition("::")[2] if first.is_function else "")]
    others = [frame for frame in frames if frame.path != first.file]
    return Record(
        type="regression",
        tags=("test-failure",),
        files=repo.patterns(files),
        areas=lessons.likely_areas(files, f"{first.label} {posixpath.basename(first.file)}"),
        anchors=repo.anchors([*own, *others[:1]]),
        severity="medium",
        confidence=0.6 if first.error.lines else 0.4,
        created=first.time,
    )


def _raised_at(test: FailedTest) -> str:
    frame = next(iter(test.error.frames), None)
    return f"At {frame}{frame.symbol and f', in `{frame.symbol}`'}." if frame else ""


def _rerun_command(test: FailedTest) -> str:
    """Return a command that runs only this test (pytest, Go or Cargo), or ""."""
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
