"""Turn the events of `go test -json` back into the text that `go test -v` prints."""

import json
import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator

from hardwon_plugins.learners.json_path import at, text_at

# An event, after whatever a CI service puts before a line.
EVENT = re.compile(
    r'(?m)^([^{\n]{0,600}+)(\{(?:"(?:Time|ImportPath)": ?"[^"\n]*+", ?)?"Action": ?"[a-z-]++".*)'
)
_MAX_PIECES = 2000

# For each test of a package, the pieces of its output, each with the prefix of its line.
_Tests = dict[str, deque[tuple[str, str]]]


def as_text(lines: Iterable[str]) -> Iterator[str]:
    """Yield the lines with the events as text. Tests run in parallel, so each is kept together."""
    packages: dict[str, _Tests] = defaultdict(dict)
    for line in lines:
        if not (found := '"Action"' in line and EVENT.match(line)):
            yield line
            continue
        try:
            event = json.loads(found[2])
        except (ValueError, RecursionError):
            continue  # The log was cut off here.
        action, package, test = (text_at(event, key) for key in ("Action", "Package", "Test"))
        if isinstance(output := at(event, "Output"), str):
            if action == "build-output":
                yield found[1] + output.rstrip("\n")
            else:
                pieces = packages[package].setdefault(test, deque(maxlen=_MAX_PIECES))
                pieces.append((found[1], output))
        elif action in ("pass", "fail", "skip") and not test:
            yield from _package_lines(packages.pop(package, {}))
    for tests in packages.values():
        yield from _package_lines(tests)


def _package_lines(tests: _Tests) -> Iterator[str]:
    """Yield each test's lines, then the package's own. A long line comes in several events."""
    for _, pieces in sorted(tests.items(), key=lambda pair: not pair[0]):
        text = "".join(output for _, output in pieces)
        yield from (pieces[0][0] + line for line in text.removesuffix("\n").split("\n"))
