"""Whether anything fits a prompt well enough to be sent unasked."""

from __future__ import annotations

from hardwon._candidates import Candidate, Term


def clearly_fitting(terms: list[Term], candidates: list[Candidate], size: int) -> list[Candidate]:
    """The candidates that match by scope or, if one fits the task's words well, by text."""
    total = sum(term.rarity for term in terms if not term.plain)
    held = [sum(term.rarity for term in c.terms if not term.plain) for c in candidates]
    best = max(held, default=0)
    least = best / 2 if best and best >= min(0.45 * total, 1.2) else float("inf")
    return [c for c, fit in zip(candidates, held, strict=True) if c.matches or fit >= least]
