"""Tables of the lines that CI services and tools print. To support another tool, add rows."""

import re
from enum import Enum, auto
from functools import cached_property
from typing import Generic, TypeVar

from hardwon_plugins.learners.tool_output.errors import EXCEPTION, SOURCE_SUFFIX
from hardwon_plugins.renderers.markdown import MARKER
from hardwon_plugins.renderers.wording import UNTRUSTED

Kind = TypeVar("Kind", bound=Enum)


class Table(Generic[Kind]):
    """An ordered list of patterns for the start of a line. The first match gives its kind."""

    def __init__(self, *rows: tuple[Kind, str]) -> None:
        self._rows = rows

    @cached_property
    def _combined(self) -> re.Pattern[str]:
        """Join all rows into one fast regex. An empty group after each shows which matched."""
        unnamed = (re.sub(r"\(\?P<\w+>", "(?:", pattern) for _, pattern in self._rows)
        return re.compile("|".join(f"(?:{pattern})()" for pattern in unnamed))

    def match(self, line: str) -> tuple[Kind | None, dict[str, str]]:
        """Return the kind of an unindented line, and the named groups of its pattern."""
        if (hit := self._combined.match(line)) and hit.lastindex:
            kind, pattern = self._rows[hit.lastindex - 1]
            if match := re.match(pattern, line):
                return kind, match.groupdict("")
        return None, {}


class Service(Enum):
    """The kinds of line that a CI service prints."""

    SCRIPT = auto()  # A step whose script and settings follow, up to the end of the group.
    STEP = auto()
    SHELL = auto()  # A step whose command is the next line.
    CLEANUP = auto()
    COMMAND = auto()
    TRACE = auto()  # A command that a script ran, as `set -x` shows it.
    STEP_FAILED = auto()
    JOB_FAILED = auto()
    JOB_PASSED = auto()
    CANCELLED = auto()
    OWN_REPORT = auto()
    NOISE = auto()


_GITHUB_ERROR = r"(?:##\[error\]|Error: )"
_EXIT = r"(?P<exit>-?\d{1,10})"
_NONZERO = rf"(?!0){_EXIT}"

SERVICE = Table(
    # GitHub Actions and Azure Pipelines
    (Service.SCRIPT, r"(?:##\[group\]|::group::)Run(?: (?P<command>.+)|$)"),
    (Service.STEP_FAILED, rf"{_GITHUB_ERROR}?Process completed with exit code {_EXIT}"),
    (Service.STEP_FAILED, rf"##\[error\]\S+ exited with code '?{_EXIT}"),
    (Service.STEP_FAILED, rf"##\[error\]\S+ failed with return code: '?{_EXIT}"),
    (Service.STEP_FAILED, rf"{_GITHUB_ERROR}(?P<error>The (?:action|job) .*timed out.*)"),
    (Service.STEP_FAILED, rf"{_GITHUB_ERROR}(?P<error>The (?:action|job) .*exceeded the max.*)"),
    (Service.CANCELLED, rf"{_GITHUB_ERROR}The (?:operation was canceled|runner has received a sh)"),
    (Service.CLEANUP, r"Post job cleanup\.$|##\[section\]Starting: (?:Post-job|Finalize Job)"),
    (Service.JOB_PASSED, r"Cleaning up orphan processes$"),
    (Service.STEP, r"##\[section\]Starting: (?P<name>.+)"),
    (Service.TRACE, r"(?:##)?\[command\](?P<command>.+)"),
    (Service.TRACE, r"Run (?P<command>[\w./-]++(?: [\w./:=@-]++){0,8})(?<![.:])$"),
    (Service.NOISE, r"##\[(?!error)\w+\]|::(?:(?:end)?group|debug|warning|notice|add-mask)\b"),
    # GitLab
    (Service.CLEANUP, r"Running after[_ ]script|Uploading artifacts for "),
    (Service.CLEANUP, r"Cleaning up (?:proj|file)"),
    (Service.NOISE, r"section_(?:start|end):\d+:|Running with gitlab-(?:ci-multi-)?runner"),
    (Service.JOB_FAILED, rf"ERROR: Job failed: (?:.*exit (?:code|status) {_EXIT}|(?P<error>.+))"),
    (Service.JOB_FAILED, r"ERROR: Job failed \(system failure\): (?P<error>.+)"),
    (Service.JOB_PASSED, r"Job succeeded$"),
    # Jenkins
    (Service.CLEANUP, r"\[Pipeline\] \{ \(Declarative: Post Actions\)"),
    (Service.STEP, r"\[Pipeline\] \{ \((?P<name>.+)\)$"),
    (Service.NOISE, r"\[Pipeline\] |Stage \".*\" skipped due to"),
    (Service.JOB_FAILED, rf"ERROR: script returned exit code {_EXIT}|Finished: (?:FAIL|UNSTABLE)"),
    (Service.JOB_FAILED, r"Build step '.*' marked build as failure"),
    (Service.JOB_PASSED, r"Finished: SUCCESS"),
    (Service.CANCELLED, r"Finished: ABORTED|ERROR: Job canceled"),
    # Buildkite
    (Service.CLEANUP, r"~~~ (?:Running .*(?:post-command|pre-exit) hook|Uploading artifacts)"),
    (Service.STEP, r"~~~ (?:Running|Preparing) |(?:---|\+\+\+) :[\w+-]+: (?P<name>.+)"),
    (Service.JOB_FAILED, rf"(?:🚨 )?Error: The command exited with status {_EXIT}"),
    # Travis CI, CircleCI, AppVeyor, CodeBuild and TeamCity
    (Service.STEP_FAILED, rf'The command "(?P<command>.+)" (?:failed and )?exited with {_NONZERO}'),
    (Service.SHELL, r"#!/bin/(?:ba)?sh (?:--login )?-eo pipefail$"),
    (Service.JOB_PASSED, r"Done\. Your build exited with 0|Build success$"),
    (Service.NOISE, r'The command ".*" exited with 0|travis_(?:fold|time):|Done\. Your build'),
    (Service.JOB_FAILED, rf"(?:Exited|Command exited|Process exited) with code \D*{_NONZERO}$"),
    (Service.JOB_FAILED, r"(?P<error>(?:Too long with no output|No output has been received).*)"),
    (Service.COMMAND, r"\[Container\] [\d/]+ [\d:.]+ Running command (?P<command>.+)"),
    (Service.JOB_FAILED, rf"\[Container\] .* did not exit successfully .*exit status {_EXIT}"),
    # Shells
    (Service.COMMAND, r"\$ (?P<command>[\w./].*)"),
    (Service.TRACE, r"\+{1,3} (?P<command>(?:\.{0,2}/|[a-z])[\w./-]*+(?: (?![=:{(]).*)?)$"),
    (Service.OWN_REPORT, rf"{MARKER}|<hardwon-memory |\d[\w, ]+ \({UNTRUSTED}\)"),
    (Service.OWN_REPORT, r"## Lessons for this change|(?:Found|Stored) [\d,]+ lessons?[.;]"),
)


class Test(Enum):
    """The kinds of line that a test runner prints."""

    DETAIL = auto()  # A failed test, with its error below.
    RESULT = auto()  # A failed test, with its output above or below.
    NUMBERED = auto()  # Like DETAIL, but only inside a list of failures.
    MENTION = auto()  # A failed test, in one line.
    REPEAT = auto()  # Like MENTION, but only for a test that is known to have failed.
    PASSED = auto()
    FILE = auto()  # A file that failed, which holds the tests that follow.
    LIST = auto()  # A list of failures starts.
    FLAKY_LIST = auto()
    PASSES = auto()  # The output of tests that passed.
    END = auto()  # The end of a failed test's output.
    SUMMARY = auto()  # Like END, in words that only a test runner prints.


_PYTEST_ID = r"(?P<file>[\w./\\-]++(?<=\.py))(?:::(?P<name>[\w:.]++(?:\[.*?\](?= |$))?))?"
_JS_FILE = r"(?P<file>\S++(?<=[jt]s)|\S++(?<=[jt]sx))"
_NEXTEST_FAILURE = r"(?:FAIL|SIGSEGV|SIGABRT|TIMEOUT)"
_PLAYWRIGHT = r"(?:\[[^\]]++\] › )?(?P<file>[^\s:]++):(?P<line>\d{1,9}):\d+ › (?P<name>[^─]++)"

TESTS = Table(
    # pytest and unittest
    (Test.DETAIL, r"_++ ERROR collecting (?P<file>\S++) _+$"),
    (
        Test.DETAIL,
        r"_++ (?:ERROR at \w+ of |\[doctest\] )?(?!summary )(?P<name>[^\W_][\w.]*+(?:\[.*\])?)"
        r"(?: [(\[].*[)\]])? _+$",
    ),
    (Test.PASSES, r"=++ (?:PASSES|XFAILURES) ="),
    (Test.MENTION, rf"(?:FAILED|ERROR) (?:\[[\d.]+s\] )?{_PYTEST_ID}(?: - (?P<error>.+))?$"),
    (Test.MENTION, rf"SUBFAIL(?:ED)?(?:[(\[].*?[)\]])? {_PYTEST_ID}(?: - (?P<error>.+))?$"),
    (Test.MENTION, rf"{_PYTEST_ID} (?:<- \S+ )?(?:FAILED|ERROR|RERUN)\b"),
    (Test.PASSED, rf"{_PYTEST_ID} (?:<- \S+ )?PASSED\b"),
    (Test.MENTION, rf"\[gw\d+\] (?:\[ *\d+%\] )?(?:FAILED|ERROR|RERUN) {_PYTEST_ID}"),
    (Test.PASSED, rf"\[gw\d+\] (?:\[ *\d+%\] )?PASSED {_PYTEST_ID}"),
    (Test.DETAIL, r"(?:FAIL|ERROR)(?: \[[\d.]+s\])?: (?P<name>\w++) \((?P<suite>[\w.]++)\)"),
    (Test.END, r"-++ (?:Captured |generated |coverage:)|={5,}+(?: (?!test session)|$)"),
    (Test.SUMMARY, r"Ran \d+ tests? in |=++ test session starts"),
    # Jest, Vitest, Playwright, Mocha and node:test
    (Test.END, r"● (?:Console$|Validation |Deprecation )"),
    (Test.END, r"Test Suites: |PASS |⎯{5}|Summary of all fail"),
    (Test.DETAIL, r"● (?:Test suite failed to run|(?P<name>.+))"),
    (Test.DETAIL, rf"FAIL ++(?:\S++ ++)??{_JS_FILE} (?:> (?P<name>.+)|\[ )"),
    (Test.FILE, rf"FAIL ++(?:\S++ ++)??{_JS_FILE}(?: \(.*)?$"),
    (Test.DETAIL, rf"\d+\) {_PLAYWRIGHT}"),
    (Test.FLAKY_LIST, r"\d+ flaky$"),
    (Test.REPEAT, _PLAYWRIGHT),
    (Test.LIST, r"\d+ failing$|Failures:$|There (?:was|were) \d+ (?:failure|error)s?:"),
    (Test.NUMBERED, r"\d+\) (?!Failure:|Error:)(?P<name>\S.*)"),
    (Test.DETAIL, r"✖ (?P<name>.+) \([\d.]+ms\)$"),
    (Test.DETAIL, r"not ok \d+ (?:- )?(?!.*# (?:TODO|SKIP))(?P<name>.+)"),
    (Test.END, r"\d+ failed$|ok \d+ |# Subtest: |1\.\.\d+$|[✔✓ℹ▶] |test at \S+$|✖ failing tests"),
    # Go and Rust
    (Test.RESULT, r"(?:--- FAIL:|=== FAIL: \S++) (?P<name>\S++) \("),
    (Test.PASSED, r"--- PASS: (?P<name>\S++) \("),
    (Test.END, r"=== (?:RUN|CONT|NAME) |(?:FAIL|PASS)$|(?:FAIL|ok)(?: *\t|  )|failures:$"),
    (Test.DETAIL, r"---- (?P<name>\S++) stdout ----"),
    (Test.MENTION, r"test (?P<name>\S++) (?:- should panic )?\.\.\. FAILED"),
    (Test.DETAIL, rf"{_NEXTEST_FAILURE} \[[ \d.]+s\] (?:\(.*\) )?\S++ (?P<name>\S++)$"),
    # Maven, Gradle and .NET
    (
        Test.DETAIL,
        r"(?:\[ERROR\] )?(?!Tests run)(?P<name>[^\s({]++(?: [^\s({T-][^\s({]*+)*+)"
        r"(?:\((?P<suite>\w++\.[\w.$]++)\)|[({][^)}]*+[)}]\S*+)?"
        r" ++(?:-- )?Time elapsed: [\d.,]++ s(?:ec)? ++<<< (?:FAILURE|ERROR)!",
    ),
    (Test.END, r"\[(?:INFO|ERROR|WARNING)\](?: |$)|> Task :|\d+ tests? completed|Failed! +-"),
    (Test.DETAIL, r"(?P<suite>[\w.$]++) > (?P<name>.+) FAILED$"),
    (Test.DETAIL, r"Failed (?P<name>[\w.+]++(?:\(.*\))?) \[(?:< )?\d[\d ms]*+\]$"),
    # GoogleTest, CTest, RSpec, Minitest and PHPUnit
    (Test.RESULT, r"\[  FAILED  \] (?P<name>[\w/]++\.[\w/]++).* \(\d+ ms\)$"),
    (Test.END, r"\[(?: RUN {6}| {7}OK |-{10}|={10})\]|Start +\d+: |\d+% tests passed"),
    (Test.DETAIL, r"\d+/\d+ Test ++#\d+: (?P<name>\S++) \.*+\*\*\*(?:Failed|Timeout|Exception)"),
    (Test.DETAIL, r"(?P<suite>[\w:]++)#(?P<name>test\w++)(?: \[(?P<file>[^:]++):\d+\])?:$"),
    (Test.END, r"Finished in \d|Failed examples:|FAILURES!|ERRORS!|Failure:$|Error:$"),
    (Test.SUMMARY, r"\d+ examples?, \d+ failure|\d+ runs, \d+ assertions"),
)

# The start of a test's output, for runners that print the result after the output.
TEST_STARTS = re.compile(r"=== (?:RUN|CONT|NAME) ++(\S++)|\[ RUN {6}\] (\S++)")


class Tool(Enum):
    """The kinds of line that compilers, linters and other tools print."""

    DIAGNOSTIC = auto()  # An error with a file and line.
    HEADING = auto()  # An error whose location may be on the next line.
    ARROW = auto()  # The `--> file:line` below a HEADING.
    FILE = auto()  # The file of the rows that follow.
    ROW = auto()  # An error with a line number, below a FILE.
    TRACEBACK = auto()
    EXCEPTION = auto()
    ERROR = auto()
    FAILED = auto()  # The tool reports failure. The cause is in earlier lines.
    PASSED = auto()
    HARMLESS = auto()


_FILE = r"(?P<file>(?:[A-Za-z]:)?[\w./\\@+~$\[\]-]++)"
_LINE = r"(?P<line>\d{1,9})"
_ERROR = r"(?i:fatal error|error|fatal)"
_NPM_ERROR = r"npm (?:ERR!|error)"

TOOLS = Table(
    (Tool.HARMLESS, r"ERROR: pip's dependency resolver|Exception ignored |npm (?:WARN|warn)"),
    (Tool.HARMLESS, rf"{_FILE}[:(][\d:,]++\)?:? (?:- )?(?i:warning|note|info|remark|hint)\b"),
    (Tool.FAILED, r"g?make(?:\[\d+\])?: \*\*\* \[(?!.*\(ignored\))|ninja: build stopped|FAILED: "),
    (Tool.FAILED, r"(?:\[INFO\] )?BUILD FAIL|FAILURE: Build|Build FAILED|\*\* \w+ FAILED \*\*"),
    (Tool.FAILED, r"(?i:(?:build|tests?|compilation|job) failed[.!]?$)"),
    (Tool.FAILED, r"(?:Command|Process|Job) (?:failed|exited) with (?:exit )?code [1-9]"),
    (Tool.FAILED, r"(?:Command|Process|Job) (?:failed|exited) with (?:exit )?status [1-9]"),
    (Tool.FAILED, r"error Command failed with|ELIFECYCLE|exit (?:status|code):? [1-9]\d*$"),
    (Tool.FAILED, r"error: (?:could not compile|test failed|aborting|subprocess-exited|script \")"),
    (Tool.FAILED, r"collect2: error|✖ \d+ problems? \([1-9]"),
    (Tool.FAILED, r"Found \d+ errors?\b(?!.*\b0 remaining)"),
    (Tool.FAILED, rf"{_NPM_ERROR}(?:$| (?:code|errno|path|command|workspace|location|syscall| ))"),
    (Tool.FAILED, rf"{_NPM_ERROR} (?:Lifecycle|A complete|Exit status|Test|Failed at|This is)"),
    (Tool.FAILED, r"=* ?\d+ (?:failed|errors?)\b.* in [\d.]+s|Tests?: .*\b[1-9]\d* failed"),
    (Tool.PASSED, r"=* ?\d+ (?:passed|passing)\b|Tests:? ++(?:\d+ \w+, )*\d+ passed|OK(?: \(.*)?$"),
    (Tool.PASSED, r"(?:\[INFO\] )?BUILD SUCCESS|Build succeeded"),
    (Tool.PASSED, r"test result: ok|ok\s++\S++\s++[\d(]"),
    (Tool.PASSED, r"All checks passed|Success: no issues|(?:✨ +)?Done in \d|100% tests passed"),
    (Tool.PASSED, r"Successfully (?:built|installed|compiled)|\d+ examples?, 0 failures|# fail 0$"),
    (Tool.PASSED, r"Finished .* target\(s\) in|\[100%\] Built target|Passed! +-|Compiled success"),
    # GCC, Clang, javac, mypy, tsc, MSBuild, Maven, Kotlin, and linters in the same style
    (Tool.DIAGNOSTIC, rf"{_FILE}:{_LINE}(?::\d+)?(?::| -) {_ERROR}\b:? ?(?P<error>.+)"),
    (Tool.DIAGNOSTIC, rf"(?:\d+>)?{_FILE}\({_LINE}[,\d]*+\) ?: {_ERROR}:? (?P<error>.+)"),
    (Tool.DIAGNOSTIC, rf"\[ERROR\] {_FILE}:\[{_LINE},\d+\] (?P<error>.+)"),
    (Tool.DIAGNOSTIC, rf"(?:e: (?:file://)?)?{_FILE}:{_LINE}:\d+:? (?P<error>[^\s|].+)"),
    (Tool.DIAGNOSTIC, rf"{_FILE}:{_LINE}: (?P<error>[A-Z]{{1,4}}\d{{3,4}}\b.+)"),
    (Tool.DIAGNOSTIC, rf"{_FILE}:\([^)]++\): (?P<error>(?:undefined reference|multiple def).+)"),
    (
        Tool.DIAGNOSTIC,
        rf"::error (?:[^,]*+,)*?file=(?P<file>[^,]+?)(?:,line={_LINE})?(?:,[^:]*+)?::"
        r"(?:\S+:\d+: )?(?P<error>.+)",
    ),
    (Tool.DIAGNOSTIC, rf"(?P<error>[Ww]ould reformat):? {_FILE}$"),
    (Tool.DIAGNOSTIC, rf"(?P<error>Diff) in {_FILE}(?::| at line ){_LINE}:$"),
    (Tool.DIAGNOSTIC, rf"SUMMARY: (?P<error>\w+Sanitizer: [\w -]+) {_FILE}:{_LINE}"),
    (Tool.ERROR, r"==\d+==ERROR: \w+Sanitizer"),
    (Tool.ARROW, rf"--> {_FILE}:{_LINE}"),
    (Tool.HEADING, r"(?P<error>(?:[A-Z]{1,5}\d{3,4}|unformatted:|invalid-syntax:) .+)"),
    (Tool.FILE, rf"(?=\S+{SOURCE_SUFFIX}$){_FILE}$"),
    (Tool.ROW, rf"{_LINE}:\d+ ++(?:error|Error:|✖) ++(?P<error>.+)"),
    (Tool.TRACEBACK, r"Traceback \(most recent call last\):"),
    (Tool.EXCEPTION, rf"(?:Exception in thread \S+ |Uncaught |Unhandled exception\. ){EXCEPTION}"),
    (Tool.EXCEPTION, rf"(?!Error\b){EXCEPTION}(?: \[\w+\])?: |panic: |thread '.* panicked at "),
    (Tool.ERROR, rf"(?:[\w./-]++: )?{_ERROR}(?:\[\w+\]| [A-Z]+\d+)?: |\[(?:ERROR|FATAL)\] \w|E: "),
    (Tool.ERROR, rf"{_NPM_ERROR} |ERR_PNPM|CMake Error|ERROR in |× |::error"),
    (Tool.ERROR, r"error (?:An unexpected|Couldn't|Your lockfile|TS\d+:|during build:|\S+@\S+:)"),
    (Tool.ERROR, r"g?make(?:\[\d+\])?: \*\*\* |Execution failed for task |Module not found: "),
    (Tool.ERROR, r"[^\s:]++: (?:line \d+: |\d+: )?[^\s:]++: (?:command )?not found$"),
    (Tool.ERROR, r"[^\s:]++: (?:line \d+: |\d+: )?[^\s:]++: Permission denied$"),
    (Tool.ERROR, r"FAIL: \S|(?:ERROR|FATAL|FAILED) ++(?:- )?\w|\[error\] \S"),
    (Tool.ERROR, r"curl: \(\d+\) |(?:docker: )?Error response from daemon|Segmentation fault"),
    (Tool.ERROR, r"[^.]++\.{5,}+Failed$|\[warn\] Code style issues"),
)
