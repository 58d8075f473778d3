"""Say what is wrong with each record, and which commands settle it."""

import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from hardwon import Memory, Record
from hardwon.kernel import LOCAL, SHARED, ignore_warning
from hardwon.plugin import count
from hardwon_plugins.anchors.findings import Finding
from hardwon_plugins.guards.damage import lost_guard
from hardwon_plugins.guards.in_force import GuardsInForce
from hardwon_plugins.guards.kind_registry import BROKEN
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
_STALE_STEPS = {"changed": _STILL_TRUE | {"If not": "expire"}, "gone": {"To retire it": "expire"}}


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
            remedies = _remedies({"To bring it back": "quarantine --restore"}, id)
            yield id, Problem("", "withheld", "quarantined, so recall leaves it out", remedies)
        elif record.withheld and id not in waiting:
            retire = "supersede" if record.status == "superseded" else "expire"
            remedies = _remedies({"To record that it is retired": retire}, id)
            reason = f"{record.withheld}, so recall leaves it out"
            yield id, Problem("", "withheld", reason, remedies)
        elif record.status in ("approved", "proposed"):
            for twin in open_twins(memory.workspace, record):
                reason = f"`{twin.path}:{twin.line}` {twin.why or 'may have this mistake too'}"
                yield id, Problem("twins", "open twin", reason, diff=f" {twin.code}")
    for id in memory.muted():
        remedies = _remedies({"To see it again": "unmute"}, id)
        yield id, Problem("", "muted", "you muted it, so recall leaves it out", remedies)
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
                retire = "reject" if listed[id].status == "proposed" else action
                remedies = _remedies({"To drop this one": retire}, id)
                yield id, Problem("conflicts", "conflict", reason, remedies, rank=rank)


def guard_activity(memory: Memory, records: Iterable[Record]) -> Iterator[tuple[str, Problem]]:
    """Yield how often each guard in force has spoken, and each guard that cannot run."""
    in_force = GuardsInForce(memory.kernel, ignore_warning)
    counts = {(c.record_id, c.kind): (c.fired, c.waived) for c in memory.guard_counts()}
    # A lesson's guards of one kind are counted together.
    for id, kind in sorted({(g.lesson["id"], g.kind) for g in in_force.guards if g.kind != BROKEN}):
        fired, waived = counts.get((id, kind), (0, 0))
        spoke = f"spoke {count(fired, 'time')}, {waived:,} waived" if fired else "has not spoken"
        yield id, Problem("guards", "", f"`{kind}` {spoke}", rank=-fired)
    for record in records:
        if record.status == "approved" and record.provider in (LOCAL, SHARED):
            faults = list(filter(None, [lost_guard(record)]))
            in_force.kinds.parse_all(record, faults.append)
            yield from ((record.id, Problem("broken", "broken guard", each)) for each in faults)


def _remedies(steps: Mapping[str, str], id: str) -> list[str]:
    """Return a sentence for each occasion and its command, which is safe to paste into a shell."""
    return [f"{when}: `hardwon {words} {shlex.quote(id)}`" for when, words in steps.items()]


def _to_review(item: QueueItem, own: bool) -> Problem:
    record, reason = item.record, REASON_TEXT[item.reason]
    if item.reason == "proposed":
        drafted = "lead" in record.origin.extra
        reason = f"{'drafted by an agent' if drafted else reason} from {provenance(record)}"
    if item.report and own:  # What the agent wrote stays in this clone.
        reason += f' It says: "{item.report}"'
    label, steps = _REVIEW.get(item.reason, (item.reason, {}))
    return Problem("review", label, reason, _remedies(steps, record.id))


def _staleness(verdict: Verdict) -> Problem:
    code = [each for each in (*verdict.anchors, *verdict.scopes) if each.freshness != "fresh"]
    reasons = [_describe(each) for each in code]
    if verdict.source and verdict.source_stale:
        reasons.append(f"in `{verdict.source.place}`, {verdict.source.note}")
    remedies = _remedies(_STALE_STEPS.get(verdict.freshness, {}), verdict.id)
    if verdict.freshness == "gone":
        remedies.append(f"If it still applies, name the new place in `{verdict.record.location}`")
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
