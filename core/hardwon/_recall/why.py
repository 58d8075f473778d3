"""Explaining why a record is among the hits."""

from collections.abc import Iterator

from hardwon._model.record import Record
from hardwon._model.results import Query
from hardwon._recall.candidates import Candidate, Match
from hardwon._recall.rank import narrowness

_MAX_SHOWN = 3
_PHRASES = {
    "anchor": "{subject} holds its anchor {scope}",
    "route": "route {subject} matches {scope}",
    "file": "file {subject} matches {scope}",
    "area": "{subject} is in area {scope}",
}


def reasons(record: Record, found: Candidate, query: Query) -> Iterator[str]:
    """Yield each reason why the record matched, the most specific first."""
    kinds = list(_PHRASES)
    narrowest: dict[tuple[bool, str], Match] = {}
    for match in sorted(found.matches, key=lambda m: (kinds.index(m.kind), -narrowness(m), m)):
        narrowest.setdefault((match.kind == "route", match.subject), match)
    matches = list(narrowest.values())
    # One example file is enough for each area.
    examples = {match.scope: match for match in reversed(matches) if match.kind == "area"}
    matches = [match for match in matches if match.kind != "area" or match in examples.values()]
    for match in matches[:_MAX_SHOWN]:
        exact = match.kind == "file" and match.scope.lstrip("/") == match.subject
        phrase = "it is about file {subject}" if exact else _PHRASES[match.kind]
        yield phrase.format(subject=match.subject, scope=match.scope)
    if len(matches) > _MAX_SHOWN:
        yield f"and {len(matches) - _MAX_SHOWN} more matches by scope"
    if found.symbols:
        yield "the change touches " + ", ".join(found.symbols[:_MAX_SHOWN])
    if found.terms:
        strongest = sorted(found.terms, key=lambda term: -term.weight)[:8]
        shown = (term for term in found.terms if term in strongest)
        yield "text matches " + ", ".join(
            f"{term.word} (near {term.typed})" if term.typed else term.word for term in shown
        )
    if query.tags:
        yield "tagged " + ", ".join(query.tags)
    if record.review and any(step.action == "approve" for step in record.review.trail):
        yield "memory-learning-influenced"
    if record.agent_written:
        yield "agent-written"
