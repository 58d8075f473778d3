"""Sorting commits by a weighted sum of their features."""

import heapq
from collections import defaultdict
from collections.abc import Mapping

from hardwon_plugins.history.evidence import Evidence, Values
from hardwon_plugins.history.index import Past
from hardwon_plugins.history.weights import WEIGHTS

SHORTLIST = 300

# For a query of files alone, and set by judgement: a fix teaches more than other commits.
_FAVOURED = {"revert": 2.2, "fix": 1.0}


def weights_for(*, diff: bool) -> dict[str, float]:
    return {name: pair[0] if diff else pair[1] for name, pair in WEIGHTS.items()}


def rough_scores(evidence: Evidence, weights: Mapping[str, float]) -> Values:
    """Score every matching commit by the features that need no more than its row."""
    scores: Values = defaultdict(float)
    for name, values in evidence.features.items():
        weight = weights[name]
        for row, value in values.items():
            scores[row] += weight * value
    return scores


def rank(past: Past, evidence: Evidence, limit: int | None, *, diff: bool) -> tuple[list[int], int]:
    """Return the rows of the best commits, best first, and the number that match at all."""
    weights = weights_for(diff=diff)
    scores = rough_scores(evidence, weights)
    size = len(scores) if limit is None else max(SHORTLIST, limit)
    shortlist = [row for _, row in heapq.nlargest(size, zip(scores.values(), scores, strict=True))]
    for row, commit in past.index.summaries(shortlist).items():
        own = evidence.own_features(row, commit)
        scores[row] += sum(weights[name] * value for name, value in own.items())
        if not (diff or evidence.said):
            scores[row] += _FAVOURED.get(commit.type, 0)
    return sorted(shortlist, key=lambda row: (-scores[row], -row))[:limit], len(scores)
