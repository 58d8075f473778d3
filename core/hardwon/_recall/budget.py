"""Cutting a recall down to a number of bytes."""

from __future__ import annotations

import bisect
from collections.abc import Callable
from dataclasses import replace

from hardwon._base.text import shorten
from hardwon._model.results import Hit, Recall

# A body is cut to these lengths in turn, and the last one only to fit a single hit.
_LENGTHS = (1200, 400)
_LAST_RESORT = (120, 0)


def fit(recall: Recall, budget: int, render: Callable[[Recall], str]) -> Recall:
    """As much of `recall` as renders within `budget`: bodies shrink first, then the last hits go.

    A format's frame is never cut, so a budget smaller than that gives no hits.
    """

    def too_long(candidate: Recall) -> bool:
        return len(render(candidate).encode("utf-8", "replace")) > budget

    if not too_long(recall):
        return recall
    total = len(recall.hits) + len(recall.external)
    for length in _LENGTHS:
        if not too_long(whole := _cut(recall, total, length)):
            return whole
    for base in (recall, replace(recall, suppressed=())):
        for length in (_LENGTHS[-1], *_LAST_RESORT):
            sizes = range(1, total + 1)
            kept = bisect.bisect_left(sizes, True, key=lambda n: too_long(_cut(base, n, length)))
            if kept:
                return _cut(base, kept, length)
    return _cut(base, 0, 0)


def _cut(recall: Recall, keep: int, length: int) -> Recall:
    def brief(hit: Hit) -> Hit:
        body = shorten(hit.record.body, length) if length else ""
        return replace(hit, record=replace(hit.record, body=body))

    hits = tuple(map(brief, recall.hits[:keep]))
    external = tuple(map(brief, recall.external[: keep - len(hits)]))
    cut = len(recall.hits) + len(recall.external) - keep
    return replace(recall, hits=hits, external=external, omitted=recall.omitted + cut)
