"""Extract the error message and the stack frames from a test's or a program's output."""

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from hardwon.plugin import one_line, shorten
from hardwon_plugins.learners.tool_output.repo_view import Location, RepoView

MAX_LINES = 6
_LINES_AT_EACH_END = 160
_MAX_WIDTH = 240

SOURCE_SUFFIX = (
    r"\.(?:pyi?|pyx|[cm]?[jt]sx?|vue|svelte|go|rs|java|kts?|scala|groovy|swift|mm?|c|h|cc|cu"
    r"|[ch](?:pp|xx)|cs|fs|vb|rb|phpt?|exs?|erl|dart|lua|pl|t|sh|bats|feature|sql|tf|zig|hs)"
)
EXCEPTION = r"(?:[\w$]{1,80}+(?:\.|::|\\)){0,12}+[\w$]{0,80}(?:Error|Exception)\b"

_PYTHON_FRAME = re.compile(r'\s*+File "([^"]++)", line (\d{1,9})(?:, in (\w++))?')
_JVM_FRAME = re.compile(r"\s*+at (?:\S{1,60}/)?([\w$.]++)[^(]*+\(([\w$]++\.\w++):(\d{1,9})\)")
_JVM_TEST_FILE = re.compile(r"\w(?:Tests?|Spec|IT)\.|^Test[A-Z]")
_JVM_RUNNER = re.compile(r"junit|testng|gradle|surefire|springframework")
_ANY_FRAME = re.compile(
    r"(?<![\w.@+~/\\$<>\[\]-])((?:[A-Za-z]:)?[\w.@+~/\\$<>\[\]-]++)"
    r"(?::line |:|\()(\d{1,9})(?:: in (\w++))?"
)
_NOT_THE_ERROR = re.compile(
    r"""\s*+(?:
      # Stack frames
        at\ .*[):\d{]$ | at\ <anonymous> | File\ " | ❯\  | \#\ \S+:\d | \d++:\ ++[\w<]\S*(?:::|$)
      | [^\s:]++(?::[^\s:]*+)?:\d++(?::in\ .*|\ \+0x\w+|\))?$ | \S+:\d++:\ Failure$
      | \.\.\.\ \d+\ more | from\ \S+:\d+:in | thread\ '[^']*+'[ (\d)]*\ panicked\ at\ \S+:$
      # Quoted source, rules and carets
      | >?\s*+\d*+\s*+\| | [\W_]*+$
      # Headings and advice
      | (?:Error\ Message|Message|FAILED):\s*$ | Error\ Trace:
      | (?:---|\+\+\+)\ (?:Expected|Actual)
      | Traceback\ \( | Use\ -v+\ to\ get | Error\ Context: | \[\[ATTACHMENT | Node\.js\ v\d
      | note:\ (?:run\ with|Some\ details) | (?:duration_ms|location|failureType|type|code):\ .
      | error:\ [|>]-?$ | (?:name|operator):\ '\w+'$
      | \S+:\d+:\d+\ ›\  | \[\w+\]\ ›\  | [-=]{3}\ (?:FAIL|RUN|PAUSE|CONT|NAME|STDOUT|STDERR)\b
    )""",
    re.VERBOSE,
)
_END_OF_ERROR = re.compile(
    r"\s*+(?:at \S.*[)\d]$|❯ |stack backtrace:|Stack ?[Tt]race:|stack: |goroutine \d|Retry #\d"
    r"|Call log:|>? *\d+ ?\|)"
)
_ERROR_START = re.compile(rf"\s*+(?:{EXCEPTION}|panic: |error: |Error:\s)")
# Go prints what a test logs and what it reports alike, so only the words tell them apart.
_GO_LOG = r"\s*+\w+\.go:\d+:(?: |$)"
GO_ERROR = re.compile(
    rf"(?i){_GO_LOG}(?!\W*(?:clean|tear))(?:$|.*\b(?:want(?:ed)?|got|(?:un)?expected|err(?:or)?"
    r"|fail(?:ed)?|should|not|cannot|unable|mismatch|timed out)\b)"
)
_GO_STATEMENT = re.compile(rf"(?i){_GO_LOG}(?!\w+(?:ing|ed)\b|clean|tear)")
# A line that only makes sense when it is joined with the next ones.
_INCOMPLETE = re.compile(rf"(?:.*[:=]|{EXCEPTION}|.*expect\(\w+\)\S+|.*left [=!]= right. failed)$")


class Error(NamedTuple):
    """A few lines of an error message, and the project's stack frames, innermost first."""

    lines: tuple[str, ...] = ()
    frames: tuple[Location, ...] = ()

    @property
    def headline(self) -> str:
        """The error in one line."""
        if not self.lines:
            return ""
        first = self.lines[0].strip().removesuffix(" // Object.is equality")
        if "expect(" in first and " ".join(self.lines[1:2]).lstrip().startswith("Expected"):
            return one_line(", ".join(self.lines[1:3]))
        if _INCOMPLETE.match(first):
            first = " ".join([first, *self.lines[1:3]])
        return re.sub(r"^(?:[a-z]\w*\.){2,}(?=[A-Z])", "", one_line(first))


def read_error(text: str, repo: RepoView, message: str = "") -> Error:
    """Extract the error from a stack trace or test output. `message` is the tool's summary."""
    lines = text.split("\n")
    starts = (n for cue in (GO_ERROR, _GO_STATEMENT) for n, x in enumerate(lines) if cue.match(x))
    text = "\n".join(lines[next(starts, 0) :])
    lines, summary = _sanitized_lines(text, repo), _sanitized_lines(message, repo)
    error = _python_error(lines) or _python_error(summary)
    if not error:
        error, short = _generic_error(lines), _generic_error(summary)
        # Keep a summary that the text does not repeat, unless it only says "failed".
        repeated = short and one_line(short[0]) in one_line(" ".join(lines))
        if short and not repeated and not (error and re.match(r"(?i)(?:test )?fail", short[0])):
            error = [*short, *error]
    causes = [line.strip() for line in lines if line.lstrip().startswith("Caused by: ")]
    error = list(dict.fromkeys([*error[:MAX_LINES], *causes[-1:]]))
    shown = tuple(shorten(line.rstrip(), _MAX_WIDTH) for line in _dedent(error))
    return Error(shown, frames(lines, repo))


def _sanitized_lines(text: str, repo: RepoView) -> list[str]:
    lines = text.split("\n")
    # Keep both ends of a long text: Python puts the error last, most other languages first.
    del lines[_LINES_AT_EACH_END:-_LINES_AT_EACH_END]
    cleaned = repo.sanitize("\n".join(shorten(line, 4000) for line in lines))
    return [shorten(line.rstrip(), 1000) for line in cleaned.expandtabs(4).split("\n")]


def _python_error(lines: list[str]) -> list[str]:
    """Return the last error that pytest marks with `E`, or the end of the last traceback."""
    if any(line.endswith(": DocTestFailure") for line in lines):  # Its source is numbered.
        report = (x for x in lines if not re.match(r"\d{3,}(?: |$)|\S+: DocTestFailure", x))
        return [one_line(" ".join(report))]
    marked: list[str] = []
    in_marked_run = False
    for line in lines:
        mark = re.match(r"\s*+E(?: |$)", line)
        if mark:
            marked = [*(marked if in_marked_run else []), line[mark.end() :]]
        in_marked_run = bool(mark)
    lines = marked or lines
    last = max((n for n, line in enumerate(lines) if _PYTHON_FRAME.match(line)), default=None)
    if last is not None:
        depth = _indent(lines[last])
        lines = lines[last + 1 :]
        start = next((n for n, x in enumerate(lines) if x and _indent(x) < depth), None)
        # If the indentation was lost, find the exception by its name.
        named = next((n for n, x in enumerate(lines) if _ERROR_START.match(x)), len(lines))
        lines = lines[named if start is None else start :]
        lines = lines[: lines.index("")] if "" in lines else lines
    elif not marked:
        return []
    return [line for line in lines if not _NOT_THE_ERROR.match(line)]


def _generic_error(lines: list[str]) -> list[str]:
    error: list[str] = []
    in_diff = False
    for line in lines:
        if error and _END_OF_ERROR.match(line):
            break
        in_diff = in_diff or line.lstrip().startswith(("@@ ", "- Expected"))
        unchanged = in_diff and not line.lstrip().startswith(("+", "-"))
        if not (unchanged or _NOT_THE_ERROR.match(line)):
            error.append(line)
    start = next((n for n, line in enumerate(error) if _ERROR_START.match(line)), 0)
    error = error[start:]
    return [error[0].lstrip(": "), *_dedent(error[1:MAX_LINES])] if error else []


def _dedent(lines: list[str]) -> list[str]:
    return textwrap.dedent("\n".join(lines)).split("\n") if lines else []


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def frames(lines: list[str], repo: RepoView) -> tuple[Location, ...]:
    """Return the locations in the project's own code that the lines name, innermost first."""
    # TAP says where the test is declared before it gives the stack.
    lines = sorted(lines, key=lambda line: line.lstrip().startswith("location: "))
    named = [location for line in lines for location in _frames_in_line(line, repo)]
    own = [frame._replace(path=path) for frame in named if (path := repo.guess(frame.path))]
    if any(repo.has(location.path) for location in own):
        own = [location for location in own if repo.has(location.path)]
    if all(location.path.endswith(".py") for location in own):
        own.reverse()
    return tuple(dict.fromkeys(own))


def _frames_in_line(line: str, repo: RepoView) -> Iterator[Location]:
    if python := _PYTHON_FRAME.match(line):
        yield Location(python[1], int(python[2]), python[3] or "")
    elif (jvm := _JVM_FRAME.match(line)) and not re.search(r"\.[cm]?[jt]sx?$", jvm[2]):
        # A library's frame looks like the project's, so the file must be in the repository
        # or be named like a test.
        names = jvm[1].split(".")
        if found := repo.find("/".join([*names[:-2], jvm[2]])):
            yield Location(found, int(jvm[3]), names[-1])
        elif _JVM_TEST_FILE.search(jvm[2]) and not _JVM_RUNNER.search(jvm[1]):
            yield Location(jvm[2], int(jvm[3]))
    else:
        for match in _ANY_FRAME.finditer(line):
            if re.search(f"{SOURCE_SUFFIX}$", match[1]) and "node:" not in line:
                yield Location(match[1].lstrip("["), int(match[2]), match[3] or "")
