"""Whether anything fits a prompt well enough to be sent unasked.

A lesson's fit is the sum of the prompt's telling words that it holds. What is enough rises with
the prompt's length and the store's size, since each makes a chance match likelier. The figures
were fitted on stores of 5 to 5,000 lessons, with short and long prompts.
"""

from __future__ import annotations

import math

from hardwon._candidates import Candidate, Term

# A word keeps some worth even when every lesson holds it: they may all be on the prompt's subject.
_LEAST_WORTH = 0.3
_IN_BODY, _LONG_BODY = 0.55, 4000
_ALWAYS_ENOUGH = 0.5
_BESIDE_THE_BEST = 0.4


def clearly_fitting(terms: list[Term], candidates: list[Candidate], size: int) -> list[Candidate]:
    """The candidates that match by scope and, if one fits the words well, those that come near."""
    scale = math.log(max(size, 1))
    worth = {t: _LEAST_WORTH + (1 - _LEAST_WORTH) * t.rarity for t in terms if not t.plain}
    # A word that a large store has never seen is a sign of another subject.
    asked = sum(value if term.rows else 0.85 + 0.1 * scale for term, value in worth.items())
    enough = min(_ALWAYS_ENOUGH * asked, (0.22 + 0.085 * scale) * math.pow(asked, 0.3))

    fits = [_fit(candidate, worth) for candidate in candidates]
    best = max(fits, default=0)
    least = _BESIDE_THE_BEST * best if best >= enough > 0 else math.inf
    return [c for c, fit in zip(candidates, fits, strict=True) if c.matches or fit >= least]


def _fit(candidate: Candidate, worth: dict[Term, float]) -> float:
    row, fit = candidate.entry.row, 0.0
    in_body = _IN_BODY / (1 + candidate.entry.length / _LONG_BODY)
    for term in candidate.terms:
        prominent = row in term.in_title or row in term.in_paths
        fit += worth.get(term, 0) * (1 if prominent else in_body)
    return fit
