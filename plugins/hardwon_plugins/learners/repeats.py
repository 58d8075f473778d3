"""Recognizing that a lesson repeats a stored one, and merging the two."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import product
from typing import Any

from hardwon import Record
from hardwon.plugin import one_line, severity_rank

_MIN_SHARED_WORDS = 0.6
# A learner chooses between these types by the wording, so they may change along with it.
_SAME_KIND = {"incident": "regression", "command": "convention"}


def merge_scopes(*records: Record) -> Record:
    """Return the first record, with the scopes and checks of all and the highest severity."""
    lists: dict[str, Any] = {
        name: tuple(dict.fromkeys(item for record in records for item in getattr(record, name)))
        for name in ("tags", "files", "areas", "routes", "checks", "anchors")
    }
    severity = max((record.severity for record in records), key=severity_rank)
    return replace(records[0], severity=severity, **lists)


def text_key(record: Record) -> tuple[str, ...]:
    return record.type, record.title, one_line(record.body), *sorted(record.files)


def commit_of(record: Record) -> str:
    """Return the hash of the commit that a lesson was learned from, or the empty string."""
    revision = record.origin.revision or ""
    return revision if record.origin.source == f"commit {revision[:12]}" else ""


def stored_ids(lessons: Iterable[tuple[str, Record]], stored: Collection[Record]) -> dict[str, str]:
    """Map the minted id of each lesson to that of the record it repeats, or else to itself.

    Each lesson comes with the evidence that names its input and that input's hash. If the same
    input gave a stored record that it gives no longer, the learner has changed, and the record
    is the earlier wording of the most similar new lesson.
    """
    # A minted id ends in a hash of the lesson's identity, whatever its title was that time.
    by_hash = {record.id.rpartition("-")[2]: record.id for record in stored}
    by_text = {text_key(record): record.id for record in stored if record.review}
    by_commit = {commit: record.id for record in stored if (commit := commit_of(record))}
    known, ids = {record.id for record in stored}, {}
    new: dict[tuple[str, str], list[Record]] = defaultdict(list)
    for evidence, lesson in lessons:
        same = by_commit.get(commit_of(lesson)) or by_text.get(text_key(lesson), lesson.id)
        ids[lesson.id] = id = by_hash.setdefault(lesson.id.rpartition("-")[2], same)
        if id not in known:
            new[evidence, _SAME_KIND.get(lesson.type, lesson.type)].append(replace(lesson, id=id))
    given = set(ids.values())
    old: dict[tuple[str, str], list[Record]] = defaultdict(list)
    for record in stored:
        for evidence in record.origin.evidence if record.id not in given else ():
            old[evidence, _SAME_KIND.get(record.type, record.type)].append(record)
    reworded = {id: same for key in new for id, same in _pair(new[key], old[key]).items()}
    return {minted: reworded.get(id, id) for minted, id in ids.items()}


def _pair(new: list[Record], old: list[Record]) -> dict[str, str]:
    """Pair the records one to one, the most similar first."""
    if len(new) == len(old) == 1 and new[0].type != "convention":
        return {new[0].id: old[0].id}
    words = {r.id: set(re.findall(r"\w+", f"{r.title} {r.body}".lower())) for r in (*new, *old)}
    scores = [(_overlap(words[a.id], words[b.id]), a.id, b.id) for a, b in product(new, old)]
    pairs: dict[str, str] = {}
    for score, ours, theirs in sorted(scores, reverse=True):
        if score >= _MIN_SHARED_WORDS and theirs not in pairs.values():
            pairs.setdefault(ours, theirs)
    return pairs


def _overlap(ours: set[str], theirs: set[str]) -> float:
    return len(ours & theirs) / (min(len(ours), len(theirs)) or 1)
