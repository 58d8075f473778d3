"""Sorting commits by a weighted sum of their features."""

import heapq
from collections import defaultdict
from collections.abc import Mapping

from hardwon_plugins.history.evidence import Evidence, Values
from hardwon_plugins.history.index import Past

SHORTLIST = 300

# What each feature adds to a score, with a diff and without one. The benchmark `history_fitting`
# fits these.
WEIGHTS: dict[str, tuple[float, float]] = {
    # The task's words in the commit's message, its subject, its paths and its added names.
    "words": (1.09, 2.00),
    "title": (1.29, 1.95),
    "path_words": (0.33, 0.22),
    "task_names": (0.52, 3.02),
    # The files that it shares with the change, and how lately it changed one.
    "shared_files": (0.62, 2.37),
    "rarest_file": (1.11, 1.31),
    "recent_in_file": (0.95, 1.41),
    # It added lines that the diff removes: last in that file, or in any file.
    "removed_last": (1.50, 0.00),
    "removed_anywhere": (0.23, 0.00),
    # It added the lines beside the diff's.
    "context_last": (0.50, 0.00),
    "context_anywhere": (0.34, 0.00),
    # It removed lines that the diff adds.
    "restored_last": (1.00, 0.00),
    "restored_anywhere": (0.00, 0.00),
    # It added lines that the diff adds again.
    "copied_last": (0.00, 0.00),
    "copied_anywhere": (1.02, 0.00),
    # It changed the same function.
    "function": (1.52, 0.00),
    # The diff's identifiers: it added them, did so in that file, first did, removed or named them.
    "names": (2.97, 0.00),
    "names_here": (0.34, 0.00),
    "first_to_name": (1.05, 0.00),
    "old_names": (2.61, 0.00),
    "names_in_message": (2.31, 0.00),
    # The commit itself.
    "fix": (0.38, 0.30),
    "age": (-2.42, -2.62),
    "lines": (-0.44, 2.65),
    "files": (-0.80, -2.34),
    "words_in_long_message": (0.82, 1.94),
    "names_in_large_commit": (-1.01, 0.00),
}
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
