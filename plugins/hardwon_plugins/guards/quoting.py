"""Quoting lines of code. A secret may be recognized only by the lines around it."""

import re
from collections.abc import Sequence

from hardwon.plugin import Violation, declares_kubernetes_secret, redact

_MARGIN = 3
_MAX_WIDTH = 2000
# The first line of a key, or of a file of secrets, may be this far above.
_OPENS_A_KEY = r"--[- ]BEGIN |Private-Lines: "
_MAX_LINES_UP = 200


def redacted_lines(
    lines: Sequence[str], numbers: Sequence[int], *, addresses: bool = True
) -> list[str]:
    """Return these lines, counted from 1, without secrets. One that spans lines hides them all."""
    if not numbers:
        return []
    first = max(numbers[0] - 1 - _MARGIN, 0)
    above = range(first, max(first - _MAX_LINES_UP, -1), -1)
    first = next((n for n in above if _opens_a_secret(lines[n][:_MAX_WIDTH])), first)
    written = [line[:_MAX_WIDTH] for line in lines[first : numbers[-1] + _MARGIN]]
    shown = redact("\n".join(written), addresses=addresses)[0].split("\n")
    if len(shown) != len(written):
        shown = [line if line in shown else "[redacted]" for line in written]
    return [shown[number - 1 - first] for number in numbers]


def _opens_a_secret(line: str) -> bool:
    return bool(re.search(_OPENS_A_KEY, line)) or declares_kubernetes_secret(line)


def place_of(found: Violation) -> str:
    place = "".join(f"{part}:" for part in (found.path, found.line) if part)
    return f"{place} " if found.path else place


def place_and_code(found: Violation) -> str:
    """Return where a violation is and its code, or its message if it has none, as one row."""
    return place_of(found) + (found.code or found.message)
