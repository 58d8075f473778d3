"""Choosing which of the cues that fired are shown."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from hardwon.plugin import Violation
from hardwon_plugins.guards.tally import read_counts

MAX_SHOWN = 3


def rarest_first(reminders: Sequence[Violation], cache: Path) -> list[Violation]:
    """Return the reminders, with those whose cues have spoken least often first."""
    if len(here := Counter(each.id for each in reminders)) <= 1:
        return list(reminders)
    spoken = Counter({c.record_id: c.fired for c in read_counts(cache) if c.kind == "cue"})
    return sorted(reminders, key=lambda each: (spoken[each.id], here[each.id], each.id))
