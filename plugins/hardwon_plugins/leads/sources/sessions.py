"""Leads from the user's transcripts: standing requests, refusals and repeated corrections."""

import re
from collections.abc import Iterator, Sequence
from hashlib import sha256

from hardwon.plugin import Signal, one_line, redact, shorten
from hardwon_plugins.leads.model import Lead, LeadSearch
from hardwon_plugins.leads.sources.cues import REASON, RULE
from hardwon_plugins.leads.sources.recurring import group_similar
from hardwon_plugins.leads.sources.transcripts import (
    Turn,
    find_transcripts,
    looks_like_transcript,
    read_turns,
)

_MAX_TURNS = 5000
_MAX_SHOWN = 3
_MAX_CONTEXT = 500
_MAX_CORRECTION = 600
_MAX_RETYPED = 120
_MIN_WORDS = 3
_OPENING = r"(?:^|[.!,;:] +|\b(?:please|and|also) )"
_STANDING = re.compile(
    rf"(?im){_OPENING}(?:remember(?: that| to| this|[:,]| we)|keep in mind)"
    rf"|{_OPENING}(?:always \w|never (?!mind)\w)"
    r"|\b(?:from now on|going forward|for future reference|we (?:always|never)|don't forget that)\b"
)
_CORRECTION = re.compile(
    rf"(?im)^\W*(?:no|nope|wrong|stop|again)\b|{_OPENING}(?:don't|do not|stop) \w"
    r"|\b(?:instead of|I (?:already )?(?:told you|said)|you (?:forgot|keep))\b"
    r"|\bwe (?:don't|do not|use)\b|\buse \S+,? not\b"
)
_PASSING = re.compile(r"(?i)\?\W*$|^wait\b|\b(?:for now|this time|just this once|not yet)\b")


class SessionLeads:
    name = "sessions"

    def understands(self, signal: Signal) -> float:
        return 0.9 if looks_like_transcript(signal.head) else 0

    def leads(self, search: LeadSearch) -> list[Lead]:
        paths = [
            each.path for each in search.inputs if search.sessions or each.path in search.named
        ]
        if len(paths) < len(search.inputs):
            search.warn("the transcripts in that folder were not read; add --sessions to read them")
        if search.sessions and not (paths := [*paths, *find_transcripts(search.workspace)]):
            search.warn("no Claude Code or Codex transcript of this repository was found")
        # A resumed or forked session repeats the earlier turns, with their times. A long prompt
        # that comes again word for word was sent again, and is no correction that recurs.
        turns: dict[tuple[str, str], Turn] = {}
        for path in paths:
            try:
                for turn in filter(_is_notable, read_turns(path)):
                    when = "" if len(turn.text) > _MAX_RETYPED else turn.time or str(path)
                    if len(turns) < _MAX_TURNS:
                        turns.setdefault((when, turn.text), turn)
            except OSError as error:
                search.warn(f"{path}: {error.strerror}; it was skipped")
        ordered = sorted(turns.values(), key=lambda turn: (turn.time, turn.text))
        groups = group_similar(ordered, lambda turn: turn.text)
        open_groups = (each for each in groups if not any(_id(t) in search.done for t in each))
        leads = (_to_lead(group, search) for group in open_groups)
        return sorted((lead for lead in leads if lead.score), key=lambda lead: -lead.score)


def _is_notable(turn: Turn) -> bool:
    text = turn.text.replace("’", "'")
    corrects = len(text) <= _MAX_CORRECTION and _CORRECTION.search(text)
    return len(text.split()) >= _MIN_WORDS and bool(
        turn.rejected or corrects or _STANDING.search(text)
    )


def _id(turn: Turn) -> str:
    return f"session-{sha256(one_line(turn.text).encode('utf-8', 'replace')).hexdigest()[:10]}"


def _score(group: Sequence[Turn]) -> float:
    """Return 0 for a correction that was made only once, as most of those are not lasting."""
    text = "\n".join(turn.text for turn in group).replace("’", "'")
    standing, rejected = bool(_STANDING.search(text)), any(turn.rejected for turn in group)
    if not (standing or rejected or group[1:]):
        return 0
    short = len(group[0].text) <= _MAX_CORRECTION
    cues = bool(REASON.search(text)) + bool(RULE.search(text))
    cues += bool(_CORRECTION.search(text))
    score = 0.25 + 0.25 * standing + 0.1 * min(len(group) - 1, 2) + 0.15 * short + 0.05 * cues
    return score - 0.2 * bool(_PASSING.search(text))


def _to_lead(group: Sequence[Turn], search: LeadSearch) -> Lead:
    first = group[0]
    paths = (search.workspace.relative(turn.path) for turn in group if turn.path)
    return Lead(
        id=_id(first),
        kind="session",
        source=f"a {first.host} session",
        text="\n\n".join(_parts(group)),
        files=tuple(filter(None, paths)),
        score=_score(group),
        private=True,
    )


def _parts(group: Sequence[Turn]) -> Iterator[str]:
    for turn in group[:_MAX_SHOWN]:
        yield f"The user said: {turn.text}"
        before = one_line(redact(turn.before)[0])
        if turn.rejected:
            yield f"That was on refusing the tool call: {shorten(before, _MAX_CONTEXT)}"
        elif before and "<hardwon" not in before:
            cut = "…" * (len(before) > _MAX_CONTEXT)
            yield f"The agent had just said: {cut}{before[-_MAX_CONTEXT:]}"
    if group[1:]:
        yield f"The user said much the same {len(group)} times."
