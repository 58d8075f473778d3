"""Marking a commit as unreviewed."""

from collections.abc import Sequence

from hardwon import Hit, Record, Review
from hardwon.kernel import replace

UNREVIEWED = "unreviewed history"


def unreviewed(commit: Record, why: Sequence[str], files: Sequence[str]) -> Hit:
    """Return a commit as a hit, marked so that it cannot pass for a reviewed lesson."""
    record = replace(commit, review=Review(status="proposed"), tier="history")
    return Hit(record, (UNREVIEWED, *why), files=tuple(files))
