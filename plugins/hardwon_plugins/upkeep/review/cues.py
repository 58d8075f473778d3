"""Suggesting a cue for a lesson whose scope is too wide to say when it matters."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from hardwon import Memory, Record
from hardwon.kernel import LOCAL
from hardwon.plugin import count
from hardwon_plugins.guards.replay import replay_guards
from hardwon_plugins.learners.cues import calls_in, calls_warned_of, cue_of


class Cue(NamedTuple):
    """A suggested cue, which would have `spoken` on that many of the last `commits`."""

    pattern: str
    spoken: int
    commits: int

    def __str__(self) -> str:
        rate = f"{self.spoken:,} of the last {count(self.commits, 'commit')}"
        return f"Suggested cue: {self.pattern}, which would have spoken on {rate}"


def cue_for(record: Record) -> str:
    """Return a cue for a lesson that names a call, and has no guard and no narrow scope."""
    files = [each for each in record.files if not each.startswith("!")]
    wide = any("*" in each or "." not in each.rpartition("/")[2] for each in files)
    if record.guards or record.provider != LOCAL or not (wide or not (files or record.anchors)):
        return ""
    text = f"{record.title}\n{record.body}"
    return cue_of(calls_warned_of(text)) or cue_of(calls_in(text))


def suggest_cues(memory: Memory, records: Iterable[Record]) -> dict[str, Cue]:
    """Return the cue of each lesson that could have one, by its id."""
    drafts = [replace(r, guards=({"cue": cue},)) for r in records if (cue := cue_for(r))]
    if not (drafts and memory.workspace.git_dir):
        return {draft.id: Cue(draft.guards[0]["cue"], 0, 0) for draft in drafts}
    replay = replay_guards(memory.kernel, drafts)
    return {
        draft.id: Cue(draft.guards[0]["cue"], len(spoken), len(replay.commits))
        for draft, spoken in zip(drafts, replay.flagged, strict=True)
    }
