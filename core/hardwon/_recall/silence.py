"""Decide whether any lesson fits a prompt well enough to be sent unasked.

A lesson's fit is the summed weight of the prompt's keywords that it contains. The threshold rises
with the prompt's length and the store's size, since each makes a chance match likelier.
"""

import heapq
import itertools
import math
from collections import Counter, defaultdict

from hardwon._recall.candidates import Candidate, Term
from hardwon._recall.vocabulary import is_common
from hardwon._store.index import Index

_MIN_WEIGHT = 0.3  # Even for a word in every lesson: they may all be on the prompt's subject.
_BODY_WEIGHT = 0.55  # A word in the body, relative to one in the title.
_LONG_BODY = 4000  # The length at which the body's weight is halved.
_SUFFICIENT_SHARE = 0.5  # This share of the prompt's weight always reaches the threshold.
_TITLE_SHARE = 0.6  # So does this share of its keywords in a title.
_SHARE_OF_BEST = 0.4  # Other lessons are sent with the best one if they reach this much of its fit.
_MAX_BEST = 50
_FEW_FILES = 6  # Among more paths than this, a word matches by chance as easily as in a body.
_ACCOUNT_LENGTH = 300
_IN_TITLE = 2.5  # How many telling words one in the title counts for.


def clearly_fitting(terms: list[Term], candidates: list[Candidate], size: int) -> list[Candidate]:
    """Return the scope matches, plus the best text matches if one reaches the threshold."""
    by_text = set(fitting_by_text(terms, candidates, size))
    return [candidate for candidate in candidates if candidate.matches or candidate in by_text]


def fitting_by_text(terms: list[Term], candidates: list[Candidate], size: int) -> list[Candidate]:
    """Return the best text matches if one reaches the threshold, and otherwise none."""
    threshold = RelevanceThreshold(terms, size)
    fits = [threshold.fit(candidate) for candidate in candidates]
    best = max(fits, default=0)
    cutoff = _SHARE_OF_BEST * best if best >= threshold.minimum > 0 else math.inf
    return [c for c, fit in zip(candidates, fits, strict=True) if fit >= cutoff]


def best_fitting(terms: list[Term], size: int) -> list[int]:
    """Return the rows with most of the prompt's keywords, best first, however weak their fit."""
    threshold = RelevanceThreshold(terms, size)
    fits: dict[int, float] = defaultdict(float)
    for term, weight in threshold.weights.items():
        for row in term.rows:
            fits[row] += weight
    return heapq.nlargest(_MAX_BEST, fits, key=fits.__getitem__)


def might_fit(terms: list[Term], index: Index) -> list[int]:
    """Return the rows whose words could pass `clearly_fitting`. Most prompts have none."""
    threshold = RelevanceThreshold(terms, index.size)
    at_most = defaultdict(float, dict.fromkeys(threshold.title_matches, threshold.minimum))
    for term, weight in threshold.weights.items():
        prominent = term.in_title | term.in_paths
        for row in term.rows:
            at_most[row] += weight if row in prominent else weight * _BODY_WEIGHT
    if max(at_most.values(), default=0) < threshold.minimum:
        return []
    return [row for row, fit in at_most.items() if fit >= _SHARE_OF_BEST * threshold.minimum]


class RelevanceThreshold:
    """How well a lesson must fit one prompt to be sent.

    Attributes:
        weights: What each keyword, a word that is not generic, adds to a fit.
        minimum: The fit that the best lesson must reach.
        title_matches: The rows whose title contains most keywords, which is always enough.
    """

    def __init__(self, terms: list[Term], size: int) -> None:
        self._few = max(3, size / 3)  # A word that more lessons contain is not telling.
        self.weights = {
            term: term.trust * (_MIN_WEIGHT + (1 - _MIN_WEIGHT) * term.rarity)
            for term in terms
            if not term.generic
        }
        keywords = [term for term in self.weights if not term.guessed]
        self._telling = min(max(len(keywords), 3), 5)  # How many a long account must have.
        common = {term for term in keywords if is_common(term.word)}
        scale = math.log(max(size, 1))
        # A word that a large store has never seen is a sign of another subject.
        unseen = {term: 0.4 if term in common else 0.85 + 0.1 * scale for term in keywords}
        total = sum(self.weights[term] if term.rows else unseen[term] for term in keywords)
        # These numbers were fitted on stores of 5 to 5,000 lessons, with short and long prompts.
        self.minimum = min(_SUFFICIENT_SHARE * total, (0.25 + 0.083 * scale) * math.pow(total, 0.3))
        in_title = Counter(itertools.chain.from_iterable(term.in_title for term in keywords))
        needed = max(2, _TITLE_SHARE * len(keywords))
        self.title_matches = {row for row, count in in_title.items() if count >= needed}

    def fit(self, candidate: Candidate) -> float:
        """Return the summed weight of the prompt's keywords that the candidate contains."""
        keywords = [term for term in candidate.terms if not term.generic]
        # A guessed word adds to a fit, but is no reason to speak by itself.
        certain = [term for term in keywords if not term.guessed]
        if len(certain) < 2:
            return 0
        entry, row, fit = candidate.entry, candidate.entry.row, 0.0
        # The long account of an incident or a fix shares a few words with most prompts.
        if entry.type in ("incident", "regression") and entry.length > _ACCOUNT_LENGTH:
            telling = (term for term in certain if len(term.rows) <= self._few)
            if sum(_IN_TITLE if row in term.in_title else 1 for term in telling) < self._telling:
                return 0
        in_body = _BODY_WEIGHT / (1 + entry.length / _LONG_BODY)
        focused = entry.breadth <= _FEW_FILES
        for term in keywords:
            prominent = row in term.in_title or (focused and row in term.in_paths)
            fit += self.weights[term] * (1 if prominent else in_body)
        return max(fit, self.minimum) if row in self.title_matches else fit
