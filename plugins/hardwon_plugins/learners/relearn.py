"""Recognizing a stored lesson that an earlier release worded differently."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import product

from hardwon import Record

_MIN_SHARED_WORDS = 0.6
# A learner chooses between these types by the wording, so they may change along with it.
_SAME_KIND = {"incident": "regression", "command": "convention"}


def earlier_ids(
    lessons: Iterable[tuple[str, Record]], stored: Collection[Record]
) -> dict[str, str]:
    """Map the ids of lessons that only look new to the ids under which they are stored.

    Each lesson comes with the evidence that names its input and that input's hash. If the same
    input gave a stored record that it gives no longer, the learner has changed, and the record
    is the earlier wording of the most similar new lesson.
    """
    known = {record.id for record in stored}
    new: dict[tuple[str, str], list[Record]] = defaultdict(list)
    given = set()
    for evidence, record in lessons:
        given.add(record.id)
        if record.id not in known:
            new[evidence, _SAME_KIND.get(record.type, record.type)].append(record)
    old: dict[tuple[str, str], list[Record]] = defaultdict(list)
    for record in stored:
        for evidence in record.origin.evidence if record.id not in given else ():
            old[evidence, _SAME_KIND.get(record.type, record.type)].append(record)
    return {id: same for key in new for id, same in _pair(new[key], old[key]).items()}


def _pair(new: list[Record], old: list[Record]) -> dict[str, str]:
    """Pair the records one to one, the most similar first."""
    if len(new) == len(old) == 1 and new[0].type != "convention":
        return {new[0].id: old[0].id}
    words = {r.id: set(re.findall(r"\w+", f"{r.title} {r.body}".lower())) for r in (*new, *old)}
    scores = [
        (
            len(words[a.id] & words[b.id]) / (min(len(words[a.id]), len(words[b.id])) or 1),
            a.id,
            b.id,
        )
        for a, b in product(new, old)
    ]
    pairs: dict[str, str] = {}
    for score, ours, theirs in sorted(scores, reverse=True):
        if score >= _MIN_SHARED_WORDS and theirs not in pairs.values():
            pairs.setdefault(ours, theirs)
    return pairs
