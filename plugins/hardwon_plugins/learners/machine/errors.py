"""Finding the error, and where it was raised, in what a test or a program printed."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from hardwon.plugin import one_line, shorten
from hardwon_plugins.learners.machine.places import Place, Places

MAX_LINES = 6
_KEPT = 80
_WIDTH = 240

SOURCE_SUFFIX = (
    r"\.(?:pyi?|pyx|[cm]?[jt]sx?|vue|svelte|go|rs|java|kts?|scala|groovy|swift|mm?|c|h|cc|cu"
    r"|[ch](?:pp|xx)|cs|fs|vb|rb|phpt?|exs?|erl|dart|lua|pl|t|sh|bats|feature|sql|tf|zig|hs)"
)
EXCEPTION = r"(?:[\w$]{1,80}+(?:\.|::|\\)){0,12}+[\w$]{0,80}(?:Error|Exception)\b"

_PYTHON_FRAME = re.compile(r'\s*+File "([^"]++)", line (\d{1,9})(?:, in (\w++))?')
_JVM_FRAME = re.compile(r"\s*+at (?:\S{1,60}/)?([\w$.]++)[^(]*+\(([\w$]++\.\w++):(\d{1,9})\)")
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
_STATES_AN_ERROR = re.compile(rf"\s*+(?:{EXCEPTION}|panic: |error: |Error:\s)")
# A line that says nothing until it is joined with the next ones.
_INCOMPLETE = re.compile(rf"(?:.*[:=]|{EXCEPTION}|.*expect\(\w+\)\S+|.*left [=!]= right. failed)$")


class Error(NamedTuple):
    """What went wrong, in a few lines, and the project's own frames, the innermost first."""

    lines: tuple[str, ...] = ()
    frames: tuple[Place, ...] = ()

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


def read_error(text: str, places: Places, message: str = "") -> Error:
    """The error in a stack trace or a test's output. `message` is the tool's own summary."""
    lines, summary = _lines(text, places), _lines(message, places)
    stated = _from_python(lines) or _from_python(summary)
    if not stated:
        stated, brief = _from_any(lines), _from_any(summary)
        # A summary that the text does not repeat may be all there is, or only say "failed".
        repeated = brief and one_line(brief[0]) in one_line(" ".join(lines))
        if brief and not repeated and not (stated and re.match(r"(?i)(?:test )?fail", brief[0])):
            stated = [*brief, *stated]
    causes = [line.strip() for line in lines if line.lstrip().startswith("Caused by: ")]
    stated = list(dict.fromkeys([*stated[:MAX_LINES], *causes[-1:]]))
    shown = textwrap.dedent("\n".join(stated)).split("\n") if stated else []
    return Error(tuple(shorten(line.rstrip(), _WIDTH) for line in shown), frames(lines, places))


def _lines(text: str, places: Places) -> list[str]:
    lines = text.split("\n")
    if len(lines) > 4 * _KEPT:  # The error is at the top in most languages, and last in Python.
        lines[2 * _KEPT : -2 * _KEPT] = []
    cleaned = places.clean("\n".join(shorten(line, 4000) for line in lines))
    return [shorten(line.rstrip(), 1000) for line in cleaned.expandtabs(4).split("\n")]


def _from_python(lines: list[str]) -> list[str]:
    """The last error that pytest marks with `E`, or else the end of the last traceback."""
    if any(line.endswith(": DocTestFailure") for line in lines):  # Its source is numbered.
        said = (x for x in lines if not re.match(r"\d{3,}(?: |$)|\S+: DocTestFailure", x))
        return [one_line(" ".join(said))]
    marked: list[str] = []
    within = False
    for line in lines:
        mark = re.match(r"\s*+E(?: |$)", line)
        if mark:
            marked = [*(marked if within else []), line[mark.end() :]]
        within = bool(mark)
    lines = marked or lines
    last = max((n for n, line in enumerate(lines) if _PYTHON_FRAME.match(line)), default=None)
    if last is not None:
        depth = _indent(lines[last])
        lines = lines[last + 1 :]
        start = next((n for n, x in enumerate(lines) if x and _indent(x) < depth), None)
        # Where the indentation was lost, the exception is told by its name.
        named = next((n for n, x in enumerate(lines) if _STATES_AN_ERROR.match(x)), len(lines))
        lines = lines[named if start is None else start :]
        lines = lines[: lines.index("")] if "" in lines else lines
    elif not marked:
        return []
    return [line for line in lines if not _NOT_THE_ERROR.match(line)]


def _from_any(lines: list[str]) -> list[str]:
    stated: list[str] = []
    in_diff = False
    for line in lines:
        if stated and _END_OF_ERROR.match(line):
            break
        in_diff = in_diff or line.lstrip().startswith(("@@ ", "- Expected"))
        unchanged = in_diff and not line.lstrip().startswith(("+", "-"))
        if not (unchanged or _NOT_THE_ERROR.match(line)):
            stated.append(line)
    start = next((n for n, line in enumerate(stated) if _STATES_AN_ERROR.match(line)), 0)
    stated = stated[start:]
    return [stated[0].lstrip(": "), *_dedented(stated[1:MAX_LINES])] if stated else []


def _dedented(lines: list[str]) -> list[str]:
    return textwrap.dedent("\n".join(lines)).split("\n") if lines else []


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def frames(lines: list[str], places: Places) -> tuple[Place, ...]:
    """The places in the project's own code that the lines name, the innermost first."""
    # TAP says where the test is declared before it gives the stack.
    lines = sorted(lines, key=lambda line: line.lstrip().startswith("location: "))
    named = [place for line in lines for place in _named(line, places)]
    own = [place._replace(path=path) for place in named if (path := places.path(place.path))]
    if any(places.has(place.path) for place in own):
        own = [place for place in own if places.has(place.path)]
    if all(place.path.endswith(".py") for place in own):
        own.reverse()
    return tuple(dict.fromkeys(own))


def _named(line: str, places: Places) -> Iterator[Place]:
    if python := _PYTHON_FRAME.match(line):
        yield Place(python[1], int(python[2]), python[3] or "")
    elif (jvm := _JVM_FRAME.match(line)) and not re.search(r"\.[cm]?[jt]sx?$", jvm[2]):
        # Only its package tells a library's frame from the project's, so it has to exist,
        # unless its name says that it is a test.
        names = jvm[1].split(".")
        if found := places.find("/".join([*names[:-2], jvm[2]])):
            yield Place(found, int(jvm[3]), names[-1])
        elif re.search(r"\w(?:Tests?|Spec|IT)\.|^Test[A-Z]", jvm[2]) and not _JVM_RUNNER.search(
            jvm[1]
        ):
            yield Place(jvm[2], int(jvm[3]))
    else:
        for match in _ANY_FRAME.finditer(line):
            if re.search(f"{SOURCE_SUFFIX}$", match[1]) and "node:" not in line:
                yield Place(match[1].lstrip("["), int(match[2]), match[3] or "")
