"""Choosing which of the cues that fired are shown."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from hardwon.plugin import Violation
from hardwon_plugins.guards import tally
from hardwon_plugins.guards.agent_text import agent_text
from hardwon_plugins.guards.ruling import Ruling
from hardwon_plugins.guards.session_base import SessionBase

_MAX_SHOWN = 3


def rarest_first(reminders: Sequence[Violation], cache: Path) -> list[Violation]:
    """Return the reminders, with those whose cues have spoken least often first."""
    if len(here := Counter(each.id for each in reminders)) <= 1:
        return list(reminders)
    spoken = Counter({c.record_id: c.fired for c in tally.read_counts(cache) if c.kind == "cue"})
    return sorted(reminders, key=lambda each: (spoken[each.id], here[each.id], each.id))


def with_reminders(session: SessionBase, ruling: Ruling, reminders: Sequence[Violation]) -> Ruling:
    """Add the lessons whose cues fired, apart from those that this session has had."""
    markers, cache = session.markers, session.workspace.cache
    if not (due := [e for e in reminders if not (e.id in ruling.ids or markers.get("cued", e.id))]):
        return ruling
    session.unsaid(due)  # Those that are only counted do not come back at the end of the turn.
    due = rarest_first(due, cache)
    tally.note(cache, due)
    shown = list(dict.fromkeys(each.id for each in due))[:_MAX_SHOWN]
    for id in shown:
        markers.put("cued", id, value=True)
    text = f"{ruling.text}\n\n{agent_text('remind', due, _MAX_SHOWN)}".strip()
    return ruling._replace(text=text, ids=[*ruling.ids, *shown])
