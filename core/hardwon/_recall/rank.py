"""Putting candidates in order. The same records and query always give the same order.

A score is a weighted sum of text, scope and recency. The weights were fitted, with a softmax
loss, to the commits that the authors of two public projects cited. They were then rounded, and
moved in favour of narrow scopes: big commits get cited more, but make worse lessons.
"""

from __future__ import annotations

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from functools import lru_cache

from hardwon._model.record import is_severe, severity_rank
from hardwon._model.results import Query
from hardwon._recall.candidates import Candidate, Match, Search, Term, rarity
from hardwon._recall.vocabulary import is_plain
from hardwon._store.index import Index
from hardwon._store.words import neighbourhoods, terms, words

Scores = dict[int, float]

# Text. Each part is scaled by the best that any candidate reaches.
_BM25, _HELD, _IN_TITLE = 1.8, 3.5, 1.5
_IN_PATHS, _IN_PATHS_WITHOUT_FILES = 1.2, 3.8
# Scope: the narrowest match, the rarest file shared, all that are shared, and neighbours.
_NARROWEST, _RAREST, _SHARED, _NEAR = 1.0, 1.6, 1.7, 1.0
# A diff: its rare names, and all of its words. These two are set by judgement, not fitted.
_SYMBOL, _CODE = 2.0, 1.0
_RECENT, _HALF_AGE = 0.6, 180 * 86400

_FOCUSED, _CATCH_ALL = 6, 0.25  # A lesson that names more files says less about each.
_OWN_SCOPE = 0.3
_ORDINARY = 3
_CONTENDERS = 200
_VARIED, _COMPARED, _ALIKE = 10, 60, 0.7


def rank(
    index: Index, query: Query, search: Search, favoured: Mapping[str, float] | None = None
) -> list[Candidate]:
    """The candidates, best first. `favoured` adds to the score of some types of record."""
    if len(search.candidates) < 2:
        return search.candidates
    text = _text(index, query, search)
    scope = _scope(query, search.candidates, index.size)
    near, code = _neighbours(index, query), _code(index, query)
    newest, favoured = index.newest, favoured or {}
    # Without words to go by, age may only order the records whose scopes are equally narrow.
    recent = _RECENT if search.terms else _RECENT / 6

    def place(candidate: Candidate) -> tuple[int, float, float, int, str]:
        entry = candidate.entry
        row = entry.row
        score = text.get(row, 0) + scope.get(row, 0) + near.get(row, 0) + code.get(row, 0)
        age = _HALF_AGE if entry.created is None else max(newest - entry.created, 0)
        score += recent / (1 + age / _HALF_AGE) + favoured.get(entry.type, 0)
        if candidate.symbols:
            score += _SYMBOL * math.sqrt(len(candidate.symbols))
        first = _precedence(candidate, query) if candidate.matches else _ORDINARY
        urgency = severity_rank(entry.severity) or 1.5  # No severity counts for more than low.
        return first, -score, -urgency, entry.breadth, entry.id

    return _varied(index, query, sorted(search.candidates, key=place))


def shortlist_for(query: Query) -> Callable[[list[Term], Index], list[int]] | None:
    """A way to pass over hopeless rows, unless the query wants so many that all must be ranked."""
    return _contenders if query.limit is not None and query.limit <= _CONTENDERS // 8 else None


def _contenders(asked: list[Term], index: Index) -> list[int]:
    """The rows whose words give them a chance of the first places, and all that may be withheld.

    In a large store most matches share one common word, and it is enough to count those.
    """
    rough: Scores = defaultdict(float)
    for term in asked:
        weight = term.weight * term.rarity
        for row in itertools.chain(term.rows, term.in_title, term.in_paths):
            rough[row] += weight
    conditional = [row for row in index.conditional if rough.pop(row, None) is not None]
    least = min(sorted(rough.values())[-_CONTENDERS:], default=0)
    return conditional + [row for row, score in rough.items() if score >= least]


@lru_cache(maxsize=4096)
def narrowness(match: Match) -> float:
    """How closely a scope aims at its subject: 1 for the very file, little for a whole area."""
    kind, subject, scope = match
    if kind != "file":
        return {"area": 0.1, "blame": 1.5}.get(kind, 1.0)
    if scope.lstrip("/") == subject:
        return 1.0
    if "/" not in scope:
        return 0.6 if subject.endswith(f"/{scope}") else 0.3 if scope[0] != "*" else 0.15
    # An extension narrows a pattern, but less than a folder does.
    named = sum(0.3 if part[0] == "*" else 1 for part in scope.split("/") if part.strip("*"))
    return 0.85 * (1 - math.pow(0.6, named))


def out_of_scope(candidate: Candidate, query: Query) -> str | None:
    """Why a record does not count here, if it is of a type that holds only where it says."""
    kind = candidate.entry.type
    if kind == "refuted" and all(narrowness(match) < _OWN_SCOPE for match in candidate.matches):
        return "refuted, and outside its own scope"
    elsewhere = query.files and candidate.entry.breadth and not candidate.matches
    return f"{kind} of other files" if kind in ("convention", "ownership") and elsewhere else None


def _precedence(candidate: Candidate, query: Query) -> int:
    """What comes first, whatever the score, among the candidates that match by scope."""
    entry = candidate.entry
    if entry.type == "invariant" and is_severe(entry.severity) and candidate.matches:
        return 0
    if entry.type == "regression" and any(match.kind == "route" for match in candidate.matches):
        return 1
    return 2 if query.routes and entry.type == "flow" and candidate.matches else _ORDINARY


def _text(index: Index, query: Query, search: Search) -> Scores:
    """How much of the task a record holds, rare words most, and where it holds them."""
    in_paths = _IN_PATHS if query.files else _IN_PATHS_WITHOUT_FILES
    by_row = {c.entry.row: c for c in search.candidates if c.terms}
    held, placed = dict.fromkeys(by_row, 0.0), dict.fromkeys(by_row, 0.0)
    for term in search.terms:
        weight = term.weight * term.rarity
        for row in by_row.keys() & term.rows:
            held[row] += weight
        for rows, bonus in ((term.in_title, _IN_TITLE), (term.in_paths, in_paths)):
            for row in by_row.keys() & rows:
                placed[row] += bonus * term.weight
    if not held:
        return {}
    best = by_row[max(held, key=held.__getitem__)]
    bm25 = index.bm25([term.word for term in search.terms if term.rows], list(held))
    most = held[best.entry.row]
    # Where even the best holds only common words, the files should decide.
    trust = min(0.3 + most / rarity(1, index.size) ** 2, 1) if query.files else 1
    by_held, by_bm25 = trust * _HELD / most, trust * _BM25 / max(bm25.values())
    by_place = trust / sum(term.weight for term in best.terms)
    return {r: by_held * held[r] + by_bm25 * bm25[r] + by_place * placed[r] for r in bm25}


def _scope(query: Query, candidates: list[Candidate], size: int) -> Scores:
    """How closely a record aims at the change, and how few others aim at the same files."""
    alike: dict[tuple[Match, ...], list[Candidate]] = defaultdict(list)
    for candidate in candidates:
        if candidate.matches:
            alike[candidate.matches].append(candidate)
    sharing = Counter[str]()
    for matches, group in alike.items():
        sharing.update({m.subject: len(group) for m in matches if narrowness(m) >= _OWN_SCOPE})
    rare = {each: rarity(sharing[each] or 1, size) for each in (*query.files, *query.routes)}

    scores = {}
    focused = _FOCUSED if query.task else _FOCUSED // 2
    for matches, group in alike.items():
        # Each file and each pattern counts once: `src/*` gains nothing from a large change.
        shares, used = [], set[tuple[bool, str]]()
        for match in sorted(matches, key=lambda m: (-narrowness(m), -rare[m.subject], m)):
            if used.isdisjoint(pair := {(True, match.subject), (False, match.scope)}):
                shares.append(narrowness(match) * rare[match.subject])
                used |= pair
        score = _NARROWEST * max(map(narrowness, matches))
        score += _RAREST * max(shares) + _SHARED * math.log1p(sum(shares))
        for candidate in group:
            focus = focused / max(candidate.entry.breadth, focused)
            scores[candidate.entry.row] = score * focus**0.3 + _CATCH_ALL * math.log(focus)
    return scores


def _neighbours(index: Index, query: Query) -> Scores:
    """A lift for records about a file beside a changed one. It makes none a candidate."""
    filed = index.filed("near", {near for path in query.files for near in neighbourhoods(path)})
    scores: Scores = {}
    for _, _, rows in sorted(filed, key=lambda facet: -len(facet[2])):
        scores |= dict.fromkeys(rows, _NEAR * rarity(len(rows), index.size))
    return scores


def _code(index: Index, query: Query) -> Scores:
    """A lift for records that share words with the changed lines."""
    counts = Counter(words(query.code)).most_common(200)
    bm25 = index.bm25([word for word, _ in counts if not is_plain(word)][:30])
    best = max(bm25.values(), default=1)
    return {row: _CODE * score / best for row, score in bm25.items()}


def _varied(index: Index, query: Query, ranked: list[Candidate]) -> list[Candidate]:
    """The ranking, with each near-copy of a better record moved behind the first ten."""
    kept: list[Candidate] = []
    copies: list[Candidate] = []
    seen: list[set[str]] = []
    for candidate in ranked[:_COMPARED]:
        if len(kept) == _VARIED:
            break
        (record,) = index.load([candidate.entry.row]).values()
        own = {word for word in terms(f"{record.title} {record.body[:600]}") if not word.isdigit()}
        is_copy = any(len(own & other) > _ALIKE * len(own | other) for other in seen)
        if is_copy and _precedence(candidate, query) == _ORDINARY:
            copies.append(candidate)
        else:
            kept.append(candidate)
            seen.append(own)
    return [*kept, *copies, *ranked[len(kept) + len(copies) :]]
