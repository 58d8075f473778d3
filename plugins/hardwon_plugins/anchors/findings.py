"""The result of checking one anchor or file pattern, and how results combine for a record."""

from collections.abc import Sequence
from typing import NamedTuple

from hardwon.kernel import Freshness

STALE = ("changed", "gone")


class Finding(NamedTuple):
    """The state of one anchor or file pattern of a record.

    Attributes:
        place: The anchor or the file pattern, as written in the record.
        freshness: Whether the code is fresh, moved, changed or gone.
        now: The code's new location, if it has one.
        note: The reason for the result, or a limit on its reliability.
        diff: What changed, if git still has the earlier code.
    """

    place: str
    freshness: Freshness = "fresh"
    now: str | None = None
    note: str = ""
    diff: str = ""


class OutOfTimeError(Exception):
    """The deadline passed before the check finished.

    Attributes:
        guess: The likeliest result, given the work done so far.
    """

    guess: Freshness = "fresh"


def overall_freshness(anchors: Sequence[Finding], scopes: Sequence[Finding]) -> Freshness:
    """Return a record's freshness: gone if all of its code is gone, changed if only some is."""
    if {finding.freshness for finding in anchors or scopes} == {"gone"}:
        return "gone"
    states = {finding.freshness for finding in (*anchors, *scopes)}
    if states.intersection(STALE):
        return "changed"
    return "moved" if "moved" in states else "fresh"
