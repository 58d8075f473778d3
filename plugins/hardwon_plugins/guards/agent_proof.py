"""Telling a model what the guards that it wrote would do, so that it can repair them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from hardwon import HardwonError, Record
from hardwon.plugin import Violation, count, shorten
from hardwon_plugins.guards.prove import GuardProof, Proof

if TYPE_CHECKING:
    from hardwon import Memory

_MAX_PLACES = 15
_MAX_COMMITS = 3


def try_for_agent(memory: Memory, record: Record) -> tuple[list[str], bool | None]:
    """Return the lines to show, and whether the guards hold. That is None if none was tried."""
    if not record.guards:
        return [], None
    try:
        proof = memory.prove(record.id)
    except HardwonError as error:
        return [f"Its guards could not be tried: {error}"], None
    lines = [*proof.problems, *proof.warnings[:_MAX_COMMITS]]
    lines += [line for each in proof.guards for line in _describe(each, proof)]
    if not proof.judges_changes:
        given = count(proof.examples, "example")
        lines.append(f"A guard on a command is tried only on `bad` and `good`; it has {given}.")
    misses = any(each.fires_on_bug is False for each in proof.guards)
    again = "the lesson again under the same title"
    if misses or not proof.holds:
        lines.append(f"Send {again}, with that guard repaired or left out.")
    elif proof.flagged or proof.present:
        lines.append(
            "Read the lines that the guards flag. One that has the mistake is a twin: report it. "
            f"If most are correct code, send {again} with a narrower guard, or with `unless`."
        )
    return lines, proof.holds and not misses


def _describe(guard: GuardProof, proof: Proof) -> Iterator[str]:
    is_cue = guard.kind == "cue"
    facts = []
    if guard.fires_on_bug is not None:
        verb = "matches" if is_cue else "catches"
        facts.append(f"it {verb if guard.fires_on_bug else 'MISSES'} the code that was fixed")
    if guard.silent_on_fix is False:
        facts.append("it FLAGS the fix itself")
    facts.append(
        f"it would have spoken on {len(guard.flagged)} of the last {proof.commits} commits"
    )
    if guard.kind not in ("protect", "together"):  # These judge only changes.
        facts.append(f"it matches {count(len(guard.present), 'line')} today")
    yield f"`{guard.kind}`: {'; '.join(facts)}."
    yield from map(_place, guard.present[:_MAX_PLACES])
    for past in () if is_cue else guard.flagged[:_MAX_COMMITS]:
        yield f"{_place(past.findings[0])}  (in commit {past.commit[:10]})"


def _place(found: Violation) -> str:
    place = "".join(f"{part}:" for part in (found.path, found.line) if part)
    return f"  {place} {shorten(found.code or found.message, 160)}"
