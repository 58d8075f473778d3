"""Say what is wrong with each record, and which commands settle it."""

import shlex
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from hardwon import Memory, Record
from hardwon_plugins.renderers.wording import provenance

if TYPE_CHECKING:
    from hardwon_plugins.anchors.findings import Finding
    from hardwon_plugins.upkeep.verify import Verdict

_MAX_OTHERS = 5
_STATES = {"moved": "has moved", "changed": "has changed", "gone": "is gone"}


class Problem(NamedTuple):
    """Something about a record that a person should look at.

    Attributes:
        group: The card of the page that lists it, if any does.
        label: The mark in the record's row, unless its own labels already say it.
        reason: What is wrong. Code is in backticks.
        remedies: Sentences that each name a command, the likeliest first.
        diff: How its code changed.
        others: The ids of the other records that are involved.
    """

    group: Literal["review", "conflicts", "stale", ""]
    label: str
    reason: str
    remedies: Sequence[str] = ()
    diff: str = ""
    others: Sequence[str] = ()


def find_problems(memory: Memory, records: list[Record]) -> Iterator[tuple[str, Problem]]:
    """Yield each problem of these records, with the record's id."""
    listed = {record.id for record in records}
    proposed = {record.id for record in records if record.status == "proposed"}
    for record in records:
        yield from ((record.id, problem) for problem in _review_problems(record))
    for id in listed.intersection(memory.muted()):
        remedy = f"To see it again: {_command('unmute', id)}"
        yield id, Problem("", "muted", "you muted it, so recall leaves it out", [remedy])
    for verdict in memory.verify():
        if verdict.id in listed and verdict.freshness != "fresh":
            yield verdict.id, _staleness(verdict)
    for conflict in memory.conflicts():
        # A page of one tier must not name the records of another.
        ids = [id for id in conflict.ids if id in listed]
        action = "revoke" if conflict.kind == "contradiction" else "supersede"
        for id in ids:
            retire = _command("reject" if id in proposed else action, id)
            others = [other for other in ids[: _MAX_OTHERS + 1] if other != id]
            reason, remedy = f"{conflict.kind}: {conflict.reason}", f"To drop this one: {retire}"
            yield id, Problem("conflicts", "conflict", reason, [remedy], others=others)


def _command(words: str, id: str) -> str:
    """Return a command that is safe to paste into a shell, in backticks."""
    return f"`hardwon {words} {shlex.quote(id)}`"


def _review_problems(record: Record) -> Iterator[Problem]:
    def run(words: str) -> str:
        return _command(words, record.id)

    if record.status == "proposed":
        drafted = "lead" in record.origin.extra
        reason = f"{'drafted by an agent' if drafted else 'proposed'} from {provenance(record)}"
        remedies = [f"To accept it: {run('approve')}", f"To turn it down: {run('reject')}"]
        yield Problem("review", "", reason, remedies)
    elif record.status == "quarantined":
        remedy = f"To bring it back: {run('quarantine --restore')}"
        yield Problem("", "withheld", "quarantined, so recall leaves it out", [remedy])
    elif record.withheld and record.edited:
        reason = f"{record.withheld}, so recall leaves it out"
        yield Problem("review", "withheld", reason, [f"If the text is right: {run('approve')}"])
    elif record.withheld:
        retire = run("supersede" if record.status == "superseded" else "expire")
        reason = f"{record.withheld}, so recall leaves it out"
        yield Problem("", "withheld", reason, [f"To record that it is retired: {retire}"])
    elif record.status == "approved" and not record.guards_approved:
        reason = "its guards were not approved with it, so they are off"
        yield Problem("review", "guards off", reason, [f"To turn them on: {run('approve')}"])
    elif record.status == "approved" and record.agent_written:
        remedies = [f"To offer it to the team: {run('promote')}", f"To delete it: {run('forget')}"]
        yield Problem("review", "", "an agent's note", remedies)


def _staleness(verdict: "Verdict") -> Problem:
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


def _describe(finding: "Finding") -> str:
    text = f"`{finding.place}` {_STATES[finding.freshness]}"
    if finding.now:
        text += f"{' to' if finding.freshness == 'moved' else ', and is now'} `{finding.now}`"
    return text + (f" ({finding.note})" if finding.note else "")
