"""What has become of one anchor or file pattern, and what that makes of its record."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from hardwon._model.results import Freshness

STALE = ("changed", "gone")


class Finding(NamedTuple):
    """The state of one place that a record names.

    Attributes:
        place: The anchor or the file pattern, as the record has it.
        freshness: What has become of the code there.
        now: Where that code is, if it is somewhere else.
        note: Why the verdict is what it is, or how far it can be trusted.
        diff: What changed, if git still has the earlier code.
    """

    place: str
    freshness: Freshness = "fresh"
    now: str | None = None
    note: str = ""
    diff: str = ""


class OutOfTimeError(Exception):
    """The deadline came before a finding did.

    Attributes:
        guess: The verdict as far as the work had come.
    """

    guess: Freshness = "fresh"


def overall(anchors: Sequence[Finding], scopes: Sequence[Finding]) -> Freshness:
    """A record is gone when all that it is about is. With only a part gone, it has changed."""
    if {finding.freshness for finding in anchors or scopes} == {"gone"}:
        return "gone"
    states = {finding.freshness for finding in (*anchors, *scopes)}
    if states.intersection(STALE):
        return "changed"
    return "moved" if "moved" in states else "fresh"
