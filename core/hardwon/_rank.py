"""Putting candidates in order. The same records and query always give the same order."""

from __future__ import annotations

import math
from collections import Counter

from hardwon._candidates import Candidate, Match
from hardwon._index import Index
from hardwon._results import Query

_DAY = 86400
_NARROW = 0.5


def rank(
    index: Index, query: Query, candidates: list[Candidate], *, strict: bool
) -> list[Candidate]:
    """The candidates that count, best first. With `strict`, only those that clearly fit."""
    candidates = [c for c in candidates if c.entry.type != "refuted" or _narrowly_scoped(c)]
    if strict:
        candidates = [c for c in candidates if c.matches or c.text > 0]
    best = max((candidate.text for candidate in candidates), default=0) or 1
    sharing = Counter(path for c in candidates for path in {m.subject for m in c.matches})
    size, newest = index.size + 1, index.newest

    def score(candidate: Candidate) -> float:
        entry = candidate.entry
        scope: dict[str, float] = {}
        for match in candidate.matches:
            rarity = 0.2 + math.log(size / min(sharing[match.subject], size)) / math.log(size + 1)
            scope[match.subject] = max(scope.get(match.subject, 0), narrowness(match) * rarity)
        covered = len(scope) / max(len(query.files) + len(query.routes), 1)
        age = (newest - entry.created) / _DAY if entry.created else 365
        return (
            candidate.text / best
            + 0.5 * max(scope.values(), default=0)
            + 0.15 * covered
            - 0.04 * math.log1p(max(age, 0) / 30)
        )

    return sorted(candidates, key=lambda c: (_precedence(c, query), -score(c), c.entry.id))


def narrowness(match: Match) -> float:
    """How closely a scope aims at its subject: 1 for the very file, little for a whole area."""
    if match.kind == "area":
        return 0.1
    if match.kind != "file" or match.scope.lstrip("/") == match.subject:
        return 1.0
    named = sum(bool(part.strip("*")) for part in match.scope.split("/"))
    return 0.2 if "/" not in match.scope else 0.9 * named / (named + 1)


def _narrowly_scoped(candidate: Candidate) -> bool:
    return any(narrowness(match) >= _NARROW for match in candidate.matches)


def _precedence(candidate: Candidate, query: Query) -> int:
    entry = candidate.entry
    if entry.type == "invariant" and entry.severity in ("high", "critical") and candidate.matches:
        return 0
    if entry.type == "regression" and any(match.kind == "route" for match in candidate.matches):
        return 1
    return 2 if query.routes and entry.type == "flow" and candidate.matches else 3
