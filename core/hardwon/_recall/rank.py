"""Sort candidates by a weighted score. The same records and query always give the same order."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from hardwon._model.record import is_severe, severity_rank
from hardwon._model.results import Query
from hardwon._recall.candidates import Candidate, Match, Search, Term, rarity
from hardwon._recall.terms import terms
from hardwon._recall.vocabulary import is_generic
from hardwon._store.index import Index
from hardwon._store.words import proximity_keys, words

Scores = dict[int, float]

_HALF_AGE = 180 * 86400  # The age, in seconds, at which the recency bonus is halved.
_FOCUSED_FILES = 6  # A lesson that names more files says less about each.
NARROW_SCOPE = 0.3  # Broader matches, such as `*.py`, do not count as a record's own scope.
_NO_PRECEDENCE = 3
_SHORTLIST_SIZE = 200
_DISTINCT_HITS = 10  # Near-duplicates are moved behind this many hits.
_MAX_COMPARED = 60
_DUPLICATE_OVERLAP = 0.7  # Near-duplicates share more than this part of their words.


class Weights(NamedTuple):
    """What each feature adds to a score. tests/benchmarks/fitting.py fits them to cited commits.

    The defaults also favour narrow scopes: big commits get cited more, but make worse lessons.
    """

    bm25: float = 1.8  # BM25 of the task, relative to the best candidate's.
    coverage: float = 3.5  # The task's words that the record contains, rare ones most.
    in_title: float = 1.5  # The task's words in its title.
    in_paths: float = 1.2  # The task's words in its paths.
    in_paths_without_files: float = 3.8  # The same, when the query names no files.
    narrowest_scope: float = 1.0  # The narrowness of its closest scope match.
    rarest_file: float = 1.6  # The rarest file that it shares with the change.
    shared_files: float = 1.7  # All the files that it shares with the change.
    focus: float = 0.25  # A penalty for naming many files.
    neighbour: float = 1.0  # A file with the same folder or stem as a changed one.
    recency: float = 0.6  # How new it is, relative to the newest record.
    diff_symbols: float = 2.0  # Rare names from the diff. Set by judgement, not fitted.
    diff_words: float = 1.0  # BM25 of the diff's words. Set by judgement, not fitted.


WEIGHTS = Weights()


def rank(
    index: Index,
    query: Query,
    search: Search,
    weights: Weights = WEIGHTS,
) -> list[Candidate]:
    """Return the candidates, best first."""
    if len(search.candidates) < 2:
        return search.candidates
    scores = score_candidates(index, query, search, weights)

    def sort_key(candidate: Candidate) -> tuple[int, bool, float, float, int, str]:
        entry = candidate.entry
        precedence = _precedence(candidate, query) if candidate.matches else _NO_PRECEDENCE
        severity = severity_rank(entry.severity) or 1.5  # Unset ranks between low and medium.
        spare = not (candidate.matches or candidate.symbols) and all(
            t.spare for t in candidate.terms
        )
        return precedence, spare, -scores[entry.row], -severity, entry.breadth, entry.id

    return _demote_duplicates(index, query, sorted(search.candidates, key=sort_key))


def score_candidates(index: Index, query: Query, search: Search, weights: Weights) -> Scores:
    """Return each candidate's score, by row. Fitting needs it to be linear in the weights."""
    text = _text_scores(index, query, search, weights)
    scope = _scope_scores(query, search.candidates, index.size, weights)
    near, diff = _neighbour_scores(index, query, weights), _diff_scores(index, query, weights)
    # Without words to go by, age may only order the records whose scopes are equally narrow.
    recency = weights.recency if search.terms else weights.recency / 6
    scores, newest = {}, index.newest
    for candidate in search.candidates:
        entry, row = candidate.entry, candidate.entry.row
        age = _HALF_AGE if entry.created is None else max(newest - entry.created, 0)
        scores[row] = text.get(row, 0) + scope.get(row, 0) + near.get(row, 0) + diff.get(row, 0)
        scores[row] += recency / (1 + age / _HALF_AGE)
        if candidate.symbols:
            scores[row] += weights.diff_symbols * math.sqrt(len(candidate.symbols))
    return scores


def shortlist_for(query: Query) -> Callable[[list[Term], Index], list[int]] | None:
    """Return a function that drops weak text matches, or None if the query wants many hits."""
    return _shortlist if query.limit is not None and query.limit <= _SHORTLIST_SIZE // 8 else None


def _shortlist(task_terms: list[Term], index: Index) -> list[int]:
    """Return the best text matches by a rough score, and every match that the gate may withhold."""
    rough: Scores = defaultdict(float)
    for term in task_terms:
        weight = term.weight * term.rarity
        for row in itertools.chain(term.rows, term.in_title, term.in_paths):
            rough[row] += weight
    conditional = [row for row in index.conditional if rough.pop(row, None) is not None]
    cutoff = min(sorted(rough.values())[-_SHORTLIST_SIZE:], default=0)
    return conditional + [row for row, score in rough.items() if score >= cutoff]


@lru_cache(maxsize=4096)
def narrowness(match: Match) -> float:
    """Return how specific a scope match is: 1 for the exact file, near 0 for a whole area."""
    kind, subject, scope = match
    if kind != "file":
        return 0.1 if kind == "area" else 1.0
    if scope.lstrip("/") == subject:
        return 1.0
    if "/" not in scope:
        return 0.6 if subject.endswith(f"/{scope}") else 0.3 if scope[0] != "*" else 0.15
    # An extension narrows a pattern, but less than a folder does.
    named = sum(0.3 if part[0] == "*" else 1 for part in scope.split("/") if part.strip("*"))
    return 0.85 * (1 - math.pow(0.6, named))


def out_of_scope(candidate: Candidate, query: Query) -> str | None:
    """Return why a record that applies only within its scope is left out, or None to keep it."""
    kind = candidate.entry.type
    if kind == "refuted" and all(narrowness(match) < NARROW_SCOPE for match in candidate.matches):
        return "refuted, and outside its own scope"
    elsewhere = query.files and candidate.entry.breadth and not candidate.matches
    return f"{kind} of other files" if kind in ("convention", "ownership") and elsewhere else None


def _precedence(candidate: Candidate, query: Query) -> int:
    """Return the group that a candidate is sorted in. Lower groups come first at any score."""
    entry = candidate.entry
    if entry.type == "invariant" and is_severe(entry.severity) and candidate.matches:
        return 0
    if entry.type == "regression" and any(match.kind == "route" for match in candidate.matches):
        return 1
    return 2 if query.routes and entry.type == "flow" and candidate.matches else _NO_PRECEDENCE


def _text_scores(index: Index, query: Query, search: Search, weights: Weights) -> Scores:
    """Score each record by the task's words that it contains, and by where they appear."""
    in_paths = weights.in_paths if query.files else weights.in_paths_without_files
    by_row = {c.entry.row: c for c in search.candidates if c.terms}
    coverage, bonus = dict.fromkeys(by_row, 0.0), dict.fromkeys(by_row, 0.0)
    for term in search.terms:
        weight = term.weight * term.rarity
        for row in by_row.keys() & term.rows:
            coverage[row] += weight
        for rows, field_weight in ((term.in_title, weights.in_title), (term.in_paths, in_paths)):
            for row in by_row.keys() & rows:
                bonus[row] += field_weight * term.weight
    if not coverage:
        return {}
    best = max(coverage, key=coverage.__getitem__)
    bm25 = index.bm25([term.word for term in search.terms if term.rows], list(coverage))
    # Where even the best match contains only common words, the files should decide.
    trust = min(0.3 + coverage[best] / rarity(1, index.size) ** 2, 1) if query.files else 1
    # So should they where it contains only near words.
    trust *= max(term.trust for term in by_row[best].terms) if query.files else 1
    per_word = trust * weights.coverage / coverage[best]
    per_bm25 = trust * weights.bm25 / max(bm25.values())
    per_bonus = trust / sum(term.weight for term in by_row[best].terms)
    return {r: per_word * coverage[r] + per_bm25 * bm25[r] + per_bonus * bonus[r] for r in bm25}


def _scope_scores(query: Query, candidates: list[Candidate], size: int, weights: Weights) -> Scores:
    """Score each record by how narrowly it covers the change, and how few others do."""
    by_matches: dict[tuple[Match, ...], list[Candidate]] = defaultdict(list)
    for candidate in candidates:
        if candidate.matches:
            by_matches[candidate.matches].append(candidate)
    sharing = Counter[str]()
    for matches, group in by_matches.items():
        sharing.update({m.subject: len(group) for m in matches if narrowness(m) >= NARROW_SCOPE})
    rare = {each: rarity(sharing[each] or 1, size) for each in (*query.files, *query.routes)}

    scores = {}
    focused = _FOCUSED_FILES if query.task else _FOCUSED_FILES // 2
    for matches, group in by_matches.items():
        # Each file and each pattern counts once: `src/*` gains nothing from a large change.
        shares, used = [], set[tuple[bool, str]]()
        for match in sorted(matches, key=lambda m: (-narrowness(m), -rare[m.subject], m)):
            if used.isdisjoint(pair := {(True, match.subject), (False, match.scope)}):
                shares.append(narrowness(match) * rare[match.subject])
                used |= pair
        score = weights.narrowest_scope * max(map(narrowness, matches))
        score += weights.rarest_file * max(shares) + weights.shared_files * math.log1p(sum(shares))
        for candidate in group:
            focus = focused / max(candidate.entry.breadth, focused)
            scores[candidate.entry.row] = score * focus**0.3 + weights.focus * math.log(focus)
    return scores


def _neighbour_scores(index: Index, query: Query, weights: Weights) -> Scores:
    """Score the records about a file next to a changed one. This adds no candidates."""
    filed = index.facet_rows(
        "near", {near for path in query.files for near in proximity_keys(path)}
    )
    scores: Scores = {}
    for _, _, rows in sorted(filed, key=lambda facet: -len(facet[2])):
        scores |= dict.fromkeys(rows, weights.neighbour * rarity(len(rows), index.size))
    return scores


def _diff_scores(index: Index, query: Query, weights: Weights) -> Scores:
    """Score the records that share words with the changed lines."""
    counts = Counter(words(query.code)).most_common(200)
    bm25 = index.bm25([word for word, _ in counts if not is_generic(word)][:30])
    best = max(bm25.values(), default=1)
    return {row: weights.diff_words * score / best for row, score in bm25.items()}


def _demote_duplicates(index: Index, query: Query, ranked: list[Candidate]) -> list[Candidate]:
    """Move each near-duplicate of a better record behind the first distinct hits."""
    kept: list[Candidate] = []
    copies: list[Candidate] = []
    seen: list[set[str]] = []
    for candidate in ranked[:_MAX_COMPARED]:
        if len(kept) == _DISTINCT_HITS:
            break
        (record,) = index.load([candidate.entry.row]).values()
        own = {word for word in terms(f"{record.title} {record.body[:600]}") if not word.isdigit()}
        is_copy = any(len(own & other) > _DUPLICATE_OVERLAP * len(own | other) for other in seen)
        if is_copy and _precedence(candidate, query) == _NO_PRECEDENCE:
            copies.append(candidate)
        else:
            kept.append(candidate)
            seen.append(own)
    return [*kept, *copies, *ranked[len(kept) + len(copies) :]]
