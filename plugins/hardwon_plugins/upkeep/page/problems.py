"""Say what is wrong with each record, and which commands settle it."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from hardwon import Memory, Record
from hardwon.plugin import count
from hardwon_plugins.anchors.findings import Finding
from hardwon_plugins.renderers.wording import provenance
from hardwon_plugins.upkeep.named_twins import open_twins
from hardwon_plugins.upkeep.review.queue import REASON_TEXT, QueueItem
from hardwon_plugins.upkeep.verify import Verdict

_STATES = {"moved": "has moved", "changed": "has changed", "gone": "is gone"}
_STILL_TRUE = {"If it is still true": "verify --confirm"}
# The mark and the commands for a reason to review. Any other reason is its own mark.
_REVIEW = {
    "edited": ("withheld", {"If the text is right": "approve"}),
    "guards": ("guards off", {"To turn them on": "approve"}),
    "reported": ("reported", _STILL_TRUE | {"If not": "revoke"}),
    "proposed": ("", {"To accept it": "approve", "To turn it down": "reject"}),
    "agent-written": ("", {"To share it": "approve", "To turn it down": "reject"}),
    "due": ("due", _STILL_TRUE | {"If not": "expire"}),
    "stale": ("", {}),
}


class Problem(NamedTuple):
    """Something about a record that a person should look at.

    Attributes:
        group: The card of the page that lists it, if any does.
        label: The mark in the record's row, unless its other marks already say it.
        reason: What is wrong. Code is in backticks.
        remedies: Sentences that each name a command, the likeliest first.
        diff: How its code changed.
        rank: Its place in its card. The records of one conflict share theirs.
    """

    group: Literal["review", "conflicts", "stale", "twins", "broken", "guards", ""]
    label: str
    reason: str
    remedies: Sequence[str] = ()
    diff: str = ""
    rank: int = 0


def find_problems(
    memory: Memory, listed: Mapping[str, Record], queue: Sequence[QueueItem]
) -> Iterator[tuple[str, Problem]]:
    """Yield the problems of the `listed` records, and of some others, each with its record's id."""
    for rank, item in enumerate(queue):
        yield item.record.id, _to_review(item, memory.private)._replace(rank=rank)
    waiting = {item.record.id for item in queue}
    for id, record in listed.items():
        if record.status == "quarantined":
            remedy = f"To bring it back: {_command('quarantine --restore', id)}"
            yield id, Problem("", "withheld", "quarantined, so recall leaves it out", [remedy])
        elif record.withheld and id not in waiting:
            retire = _command("supersede" if record.status == "superseded" else "expire", id)
            reason = f"{record.withheld}, so recall leaves it out"
            yield id, Problem("", "withheld", reason, [f"To record that it is retired: {retire}"])
        elif record.status in ("approved", "proposed"):
            for twin in open_twins(memory.workspace, record):
                reason = f"`{twin.path}:{twin.line}` {twin.why or 'may have this mistake too'}"
                yield id, Problem("twins", "open twin", reason, diff=f" {twin.code}")
    for id in memory.muted():
        remedy = f"To see it again: {_command('unmute', id)}"
        yield id, Problem("", "muted", "you muted it, so recall leaves it out", [remedy])
    yield from ((v.id, _staleness(v)) for v in memory.verify() if v.freshness != "fresh")
    yield from find_conflicts(memory, listed)


def find_conflicts(memory: Memory, listed: Mapping[str, Record]) -> Iterator[tuple[str, Problem]]:
    """Yield each conflict of a listed record. Records that are not listed are only counted."""
    private = memory.readers.private if memory.readers else ()
    for rank, conflict in enumerate(memory.conflicts()):
        ids = [id for id in conflict.ids if id not in private]
        action = "revoke" if conflict.kind == "contradiction" else "supersede"
        reason = f"{conflict.kind}: {conflict.reason}"
        if elsewhere := sum(id not in listed for id in ids):
            reason += f" (with {count(elsewhere, 'record')} not on this page)"
        for id in ids if len(ids) > 1 else ():
            if id in listed:
                retire = _command("reject" if listed[id].status == "proposed" else action, id)
                remedies = [f"To drop this one: {retire}"]
                yield id, Problem("conflicts", "conflict", reason, remedies, rank=rank)


def _command(words: str, id: str) -> str:
    """Return a command that is safe to paste into a shell, in backticks."""
    return f"`hardwon {words} {shlex.quote(id)}`"


def _to_review(item: QueueItem, own: bool) -> Problem:
    record, reason = item.record, REASON_TEXT[item.reason]
    if item.reason == "proposed":
        drafted = "lead" in record.origin.extra
        reason = f"{'drafted by an agent' if drafted else reason} from {provenance(record)}"
    if item.report and own:  # What the agent wrote stays in this clone.
        reason += f' It says: "{item.report}"'
    label, steps = _REVIEW.get(item.reason, (item.reason, {}))
    remedies = [f"{when}: {_command(words, record.id)}" for when, words in steps.items()]
    return Problem("review", label, reason, remedies)


def _staleness(verdict: Verdict) -> Problem:
    code = [each for each in (*verdict.anchors, *verdict.scopes) if each.freshness != "fresh"]
    reasons = [_describe(each) for each in code]
    if verdict.source and verdict.source_stale:
        reasons.append(f"in `{verdict.source.place}`, {verdict.source.note}")
    expire = _command("expire", verdict.id)
    remedies = {
        "moved": [],
        "changed": [
            f"If it is still true: {_command('verify --confirm', verdict.id)}",
            f"If not: {expire}",
        ],
        "gone": [
            f"To retire it: {expire}",
            f"If it still applies, name the new place in `{verdict.record.location}`",
        ],
    }[verdict.freshness]
    if verdict.freshness == "moved" or any(each.now for each in code):
        remedies.insert(0, "To follow the move: `hardwon verify --update`")
    diff = "\n".join(each.diff for each in (*code, *filter(None, [verdict.source])) if each.diff)
    label = "moved" if verdict.freshness == "moved" else "stale"
    return Problem("stale", label, "; ".join(dict.fromkeys(reasons)), remedies, diff)


def _describe(finding: Finding) -> str:
    text = f"`{finding.place}` {_STATES[finding.freshness]}"
    if finding.now:
        text += f"{' to' if finding.freshness == 'moved' else ', and is now'} `{finding.now}`"
    return text + (f" ({finding.note})" if finding.note else "")
