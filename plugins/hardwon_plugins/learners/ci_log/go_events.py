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


def as_text(lines: Iterable[str]) -> Iterator[str]:
    """Yield the lines with the events as text. Tests run in parallel, so each is kept together."""
    running: dict[tuple[str, str], deque[str]] = defaultdict(lambda: deque(maxlen=_MAX_PIECES))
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
            pieces = running[package, test]
            # A long line comes in several events.
            pieces.append(output if pieces and pieces[-1][-1:] != "\n" else found[1] + output)
        if action in ("pass", "fail", "skip", "build-output"):
            yield from "".join(running.pop((package, test), ())).splitlines()
    for pieces in running.values():
        yield from "".join(pieces).splitlines()
