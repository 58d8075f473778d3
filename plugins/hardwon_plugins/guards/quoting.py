"""Quoting lines of code. A secret may be recognized only by the lines around it."""

import re
from collections.abc import Sequence

from hardwon.plugin import Violation, declares_kubernetes_secret, redact

_MARGIN = 3
_MAX_WIDTH = 2000
_MAX_REACH = 200  # The line that marks a key, or a manifest of secrets, may be this far away.
_OPENS_A_KEY = r"--[- ]BEGIN |Private-Lines: "


def redacted_lines(
    lines: Sequence[str], numbers: Sequence[int], *, addresses: bool = True
) -> list[str]:
    """Return these lines, counted from 1, without secrets. One that spans lines hides them all."""
    if not numbers:
        return []
    first, end = max(numbers[0] - 1 - _MAX_REACH, 0), numbers[-1] + _MAX_REACH
    around = "\n".join(line[:_MAX_WIDTH] for line in lines[first:end])
    if not (re.search(_OPENS_A_KEY, around) or declares_kubernetes_secret(around)):
        first, end = max(numbers[0] - 1 - _MARGIN, 0), numbers[-1] + _MARGIN
    written = [line[:_MAX_WIDTH] for line in lines[first:end]]
    shown = redact("\n".join(written), addresses=addresses)[0].split("\n")
    if len(shown) != len(written):
        shown = [line if line in shown else "[redacted]" for line in written]
    return [shown[number - 1 - first] for number in numbers]


def place_of(found: Violation) -> str:
    place = "".join(f"{part}:" for part in (found.path, found.line) if part)
    return f"{place} " if found.path else place


def place_and_code(found: Violation) -> str:
    """Return where a violation is and its code, or its message if it has none, as one row."""
    return place_of(found) + (found.code or found.message)
