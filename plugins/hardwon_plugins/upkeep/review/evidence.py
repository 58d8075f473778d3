"""What speaks for a draft: how its guards did on the fix, on past commits and on today's code."""

from collections.abc import Iterator, Sequence

from hardwon import HardwonError, Memory
from hardwon.plugin import shorten
from hardwon_plugins.guards.proof_text import as_lines, guard_items
from hardwon_plugins.guards.prove import prove_all
from hardwon_plugins.guards.validation import is_quiet
from hardwon_plugins.renderers.wording import describe_guard
from hardwon_plugins.upkeep.named_twins import open_twins
from hardwon_plugins.upkeep.review.cues import suggest_cues
from hardwon_plugins.upkeep.review.queue import QueueItem

_MAX_MATCHES = 3


def with_evidence(memory: Memory, queue: Sequence[QueueItem]) -> list[QueueItem]:
    """Add each lesson's open twins, a cue that it could have, and the proof of waiting guards."""
    cues = suggest_cues(memory, (i.record for i in queue if i.undecided or i.reason == "wide"))
    waiting = [i.record for i in queue if i.record.guards and (i.undecided or i.reason == "guards")]
    try:
        proofs = {each.record.id: each for each in prove_all(memory.kernel, waiting)}
    except HardwonError as error:
        memory.kernel.warn(f"the guards could not be tried: {error}")
        proofs = {}
    return [
        item._replace(
            cue=cues.get(item.record.id),
            proof=proofs.get(item.record.id),
            twins=list(open_twins(memory.workspace, item.record)),
        )
        for item in queue
    ]


def is_proved_and_quiet(item: QueueItem) -> bool:
    """Return whether each guard of a proposal is shown to fire where it should, and seldom does.

    It is shown by the lead's fix or, where there is none to try, by `bad` examples.
    """
    if not (item.undecided and (proof := item.proof) and proof.holds):
        return False
    by_examples = all(guard.get("bad") for guard in item.record.guards)
    by_fix = len(proof.guards) == len(item.record.guards)
    by_fix = by_fix and all(each.fires_on_bug for each in proof.guards)
    quiet = all(is_quiet(len(each.flagged), proof.commits) for each in proof.guards)
    return quiet and not proof.warnings and (by_fix or (by_examples and not proof.fix))


def evidence_lines(item: QueueItem) -> Iterator[str]:
    """Yield a few lines for each guard, and then the twins."""
    if proof := item.proof:
        yield f"in {', '.join(item.record.files) or 'all files'}"
        yield from proof.problems
        tried = list(proof.guards)
        for guard in item.record.guards:
            yield shorten(describe_guard(guard), 200)
            if tried and tried[0].kind in guard:
                yield from as_lines(guard_items(proof, tried.pop(0), _MAX_MATCHES), "  ")
    yield from (f"may still have the mistake: {twin}" for twin in item.twins)
