"""Cutting a recall down to a number of bytes."""

from collections.abc import Callable

from hardwon._base.text import shorten
from hardwon._base.value import replace
from hardwon._model.results import Hit, Recall

# Bodies are cut to these lengths in turn. The last resort is only for fitting a single hit.
_BODY_LENGTHS = (1200, 400)
_LAST_RESORT_LENGTHS = (120, 0)


def fit(recall: Recall, budget: int, render: Callable[[Recall], str]) -> Recall:
    """Shrink `recall` to render within `budget`: shorten the bodies, then drop the last hits.

    A format's frame is never cut, so a budget smaller than that gives no hits.
    """

    def too_long(candidate: Recall) -> bool:
        return len(render(candidate).encode("utf-8", "replace")) > budget

    if not too_long(recall):
        return recall
    import bisect

    total = len(recall.hits) + len(recall.external)
    for length in _BODY_LENGTHS:
        if not too_long(whole := _truncate(recall, total, length)):
            return whole
    for base in (recall, replace(recall, suppressed=())):
        for length in (_BODY_LENGTHS[-1], *_LAST_RESORT_LENGTHS):
            sizes = range(1, total + 1)
            kept = bisect.bisect_left(
                sizes, True, key=lambda n: too_long(_truncate(base, n, length))
            )
            if kept:
                return _truncate(base, kept, length)
    return _truncate(base, 0, 0)


def _truncate(recall: Recall, keep: int, length: int) -> Recall:
    hits = tuple(shortened(hit, length) for hit in recall.hits[:keep])
    external = tuple(shortened(hit, length) for hit in recall.external[: keep - len(hits)])
    dropped = len(recall.hits) + len(recall.external) - keep
    return replace(recall, hits=hits, external=external, omitted=recall.omitted + dropped)


def shortened(hit: Hit, length: int) -> Hit:
    """Return the hit with at most `length` characters of its record's body."""
    body = shorten(hit.record.body, length) if length else ""
    return replace(hit, record=replace(hit.record, body=body))
