"""Whether anything fits a prompt well enough to be sent unasked.

A lesson's fit is the sum of the prompt's telling words that it holds. What is enough rises with
the prompt's length and the store's size, since each makes a chance match likelier. The figures
were fitted on stores of 5 to 5,000 lessons, with short and long prompts.
"""

from __future__ import annotations

import itertools
import math
from collections import Counter, defaultdict

from hardwon._recall.candidates import Candidate, Term
from hardwon._recall.vocabulary import is_common
from hardwon._store.index import Index

# A word keeps some worth even when every lesson holds it: they may all be on the prompt's subject.
_LEAST_WORTH = 0.3
_IN_BODY, _LONG_BODY = 0.55, 4000
_ALWAYS_ENOUGH, _MOST = 0.5, 0.6
_BESIDE_THE_BEST = 0.4
_FEW_FILES = 6  # Among more paths than this, a word is as easily met by chance as in a body.


def clearly_fitting(terms: list[Term], candidates: list[Candidate], size: int) -> list[Candidate]:
    """The candidates that match by scope and, if one fits the words well, those that come near."""
    bar = _Bar(terms, size)
    fits = [bar.fit(candidate) for candidate in candidates]
    best = max(fits, default=0)
    least = _BESIDE_THE_BEST * best if best >= bar.enough > 0 else math.inf
    return [c for c, fit in zip(candidates, fits, strict=True) if c.matches or fit >= least]


def might_fit(terms: list[Term], index: Index) -> list[int]:
    """The rows whose words could pass `clearly_fitting`. Most prompts end here, with none."""
    bar = _Bar(terms, index.size)
    at_most = defaultdict(float, dict.fromkeys(bar.named, bar.enough))
    for term, value in bar.worth.items():
        prominent = term.in_title | term.in_paths
        for row in term.rows:
            at_most[row] += value if row in prominent else value * _IN_BODY
    if max(at_most.values(), default=0) < bar.enough:
        return []
    return [row for row, fit in at_most.items() if fit >= _BESIDE_THE_BEST * bar.enough]


class _Bar:
    """What one prompt asks of a lesson.

    Attributes:
        worth: What each telling word adds to a fit.
        enough: The fit that breaks the silence.
        common: The words that say nothing if a lesson holds one of them and no other.
        named: The rows whose title holds most of the telling words, which is always enough.
    """

    def __init__(self, terms: list[Term], size: int) -> None:
        telling = [term for term in terms if not term.plain]
        self.worth = {term: _LEAST_WORTH + (1 - _LEAST_WORTH) * term.rarity for term in telling}
        self.common = {term for term in telling if len(telling) > 1 and is_common(term.word)}
        scale = math.log(max(size, 1))
        # A word that a large store has never seen is a sign of another subject.
        unseen = {term: 0.4 if term in self.common else 0.85 + 0.1 * scale for term in telling}
        asked = sum(self.worth[term] if term.rows else unseen[term] for term in telling)
        self.enough = min(_ALWAYS_ENOUGH * asked, (0.25 + 0.083 * scale) * math.pow(asked, 0.3))
        in_title = Counter(itertools.chain.from_iterable(term.in_title for term in telling))
        most = max(2, _MOST * len(telling))
        self.named = {row for row, held in in_title.items() if held >= most}

    def fit(self, candidate: Candidate) -> float:
        held = [term for term in candidate.terms if not term.plain]
        if len(held) == 1 and held[0] in self.common:
            return 0
        row, fit = candidate.entry.row, 0.0
        in_body = _IN_BODY / (1 + candidate.entry.length / _LONG_BODY)
        focused = candidate.entry.breadth <= _FEW_FILES
        for term in held:
            prominent = row in term.in_title or (focused and row in term.in_paths)
            fit += self.worth[term] * (1 if prominent else in_body)
        return max(fit, self.enough) if row in self.named else fit
