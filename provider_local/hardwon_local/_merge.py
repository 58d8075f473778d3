"""Read a file with conflict markers, if both of its sides hold the same lesson.

That happens when two people approve or write one lesson on two branches. Only their names and
times differ, so the record has the text that they share and the steps of both.
"""

import re
from dataclasses import replace

from hardwon import InputError, Record
from hardwon.plugin import Warn
from hardwon_local import _markdown

# The side that the lines after each marker belong to. The merge base follows `|`.
_AFTER_MARKER = {"<": "ours", "|": "base", "=": "theirs", ">": "both"}
_MAY_FOLLOW = {"both": "<", "ours": "|=", "base": "=", "theirs": ">"}
# The fields that depend on who wrote a record, when, and at which commit. All others must agree.
_MAY_DIFFER = ("created", "expires", "confidence", "fingerprints", "origin", "review")


def read(text: str, name: str, stem: str, warn: Warn) -> Record:
    """Parse a record. Raise InputError for a conflict that a person has to resolve."""
    if both := sides(text):
        problems: list[str] = []
        try:
            merged = _merge(*(_markdown.read(side, name, stem, problems.append) for side in both))
        except InputError:
            merged = None
        if merged and not problems:
            line = text.count("\n", 0, text.index("<" * 7)) + 1
            warn(
                f"{name}:{line}: holds git conflict markers, but both sides have the same lesson; "
                "run `hardwon conflicts --resolve`"
            )
            return merged
    return _markdown.read(text, name, stem, warn)


def sides(text: str) -> tuple[str, str] | None:
    """Return the two versions of a file with conflict markers, or None if it has none."""
    if "<" * 7 not in text:
        return None
    ours, theirs, side, conflicts = [], [], "both", 0
    for line in text.split("\n"):
        if re.match(r"([<|>])\1{6}(?: |$)|={7}$", line) and line[0] in _MAY_FOLLOW[side]:
            side = _AFTER_MARKER[line[0]]
            conflicts += side == "both"
            continue
        if side in ("both", "ours"):
            ours.append(line)
        if side in ("both", "theirs"):
            theirs.append(line)
    return ("\n".join(ours), "\n".join(theirs)) if conflicts and side == "both" else None


def _merge(ours: Record, theirs: Record) -> Record | None:
    if _agreement(ours) != _agreement(theirs):
        return None
    first, second = sorted((ours, theirs), key=lambda record: record.created or "")
    review = first.review
    if review and second.review:
        steps = [*review.trail, *(s for s in second.review.trail if s not in review.trail)]
        trail = tuple(sorted(steps, key=lambda step: step.time))
        review = replace(review, trail=trail, due=_earlier(review.due, second.review.due))
    evidence = tuple(dict.fromkeys([*first.origin.evidence, *second.origin.evidence]))
    return replace(
        first,
        review=review,
        expires=_earlier(first.expires, second.expires),
        origin=replace(first.origin, evidence=evidence),
        fingerprints={**first.fingerprints, **second.fingerprints},
        confidence=max(first.confidence, second.confidence, key=lambda value: value or 0),
    )


def _earlier(*times: str | None) -> str | None:
    return min(filter(None, times), default=None)


def _agreement(record: Record) -> list[object]:
    """Return all that decides what a record says, and whether it is recalled."""
    fields = {key: value for key, value in record.stored().items() if key not in _MAY_DIFFER}
    review = record.review and replace(record.review, trail=(), due=None)
    return [fields, review, bool(record.expires), record.origin.trust_class]
