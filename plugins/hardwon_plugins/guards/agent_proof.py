"""Telling a model what the guards that it wrote would do, so that it can repair them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from hardwon import HardwonError, Record
from hardwon.plugin import count
from hardwon_plugins.guards.model import WHOLE_FILE_KINDS
from hardwon_plugins.guards.prove import GuardProof, Proof
from hardwon_plugins.guards.quoting import place_and_code

if TYPE_CHECKING:
    from hardwon import Memory

_MAX_PLACES = 15
_MAX_COMMITS = 6
_MAX_CODE = 160


def try_for_agent(memory: Memory, record: Record) -> tuple[list[str], bool | None]:
    """Return the lines to show, and whether the guards hold. That is None if none was tried."""
    if not record.guards:
        return [], None
    try:
        proof = memory.prove(record.id)
    except HardwonError as error:
        return [f"Its guards could not be tried: {error}"], None
    lines = [*proof.problems, *proof.warnings[:3]]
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
            "Read the lines that the guards flag. If one in today's code has the mistake, it is a "
            f"twin. If most are correct code, send {again} with a narrower guard, or with `unless`."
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
    if guard.kind not in WHOLE_FILE_KINDS:
        facts.append(f"it matches {count(len(guard.present), 'line')} today")
    yield f"`{guard.kind}`: {'; '.join(facts)}."
    yield from (f"  {place_and_code(each, _MAX_CODE)}" for each in guard.present[:_MAX_PLACES])
    for past in () if is_cue else guard.flagged[:_MAX_COMMITS]:
        yield f"  {place_and_code(past.findings[0], _MAX_CODE)}  (in commit {past.commit[:10]})"
