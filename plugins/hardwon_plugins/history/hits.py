"""Commits as hits: marking them, and ordering them in one list with the lessons."""

from collections.abc import Sequence

from hardwon import Hit, Record, Review
from hardwon.kernel import Match, is_generic, is_severe, narrowness, replace, terms
from hardwon.plugin import Query, anchor_path, matches

_BROAD = 0.5  # `src/*` and `*.py` are broader than this, and `src/pay/*` is narrower.


def unreviewed(commit: Record, why: Sequence[str], files: Sequence[str]) -> Hit:
    """Return a commit as a hit, marked so that it cannot pass for a reviewed lesson."""
    record = replace(commit, review=Review(status="proposed"), tier="history")
    return Hit(record, ("unreviewed history", *why), files=tuple(files))


def merge_hits(
    lessons: Sequence[Hit], commits: Sequence[tuple[Hit, bool]], query: Query
) -> list[Hit]:
    """Return the lessons that fit, the commits that fit well, the broad lessons, and the rest.

    Each of `commits` comes with whether it fits well. The list is cut to the query's limit.
    """
    fitting = [place for place, (_, fits_well) in enumerate(commits, 1) if fits_well]
    # Commits keep their order, so one that is ranked above a well-fitting one moves up with it.
    ahead, ranked = max(fitting, default=0), [hit for hit, _ in commits]
    broad = [hit for hit in lessons if ahead and _matches_only_broadly(hit, query)]
    clear = [hit for hit in lessons if hit not in broad]
    return [*clear, *ranked[:ahead], *broad, *ranked[ahead:]][: query.limit]


def _matches_only_broadly(hit: Hit, query: Query) -> bool:
    lesson = hit.record
    if not hit.files or is_severe(lesson.severity) or (lesson.routes and query.routes):
        return False
    if any(anchor_path(anchor) in hit.files for anchor in lesson.anchors):
        return False
    for why in hit.why:
        said = terms(why.removeprefix("text matches ")) if why.startswith("text matches ") else ()
        if why.startswith("the change touches ") or not all(map(is_generic, said)):
            return False
    return all(
        narrowness(Match("file", path, pattern)) < _BROAD
        for pattern in lesson.files
        for path in hit.files
        if not pattern.startswith("!") and matches(pattern, path)
    )
