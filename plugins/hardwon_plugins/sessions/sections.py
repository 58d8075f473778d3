"""Building the sections of a prefix or a tail within a shared budget of bytes."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from hardwon import Hit, Recall
from hardwon.kernel import fit
from hardwon.plugin import escape_tags

PIN = "pin"
INSTRUCTIONS = "instructions"

_WITHDRAWN = "<hardwon-withdrawn>\nThese lessons no longer hold:\n{}</hardwon-withdrawn>\n"
_SMALLEST_SHARE = 400


class Section(NamedTuple):
    """A section's text, and the record ids or document keys that it contains."""

    text: str = ""
    delivered: Sequence[str] = ()


class Document(NamedTuple):
    """An instruction file or a pinned file. `change` is empty unless it changed in the session."""

    path: str
    scope: str
    text: str
    change: str = ""

    @property
    def key(self) -> str:
        return f"{PIN if self.scope == PIN else INSTRUCTIONS}:{self.path}"


Fitter = Callable[[int], Section]


def size(text: str) -> int:
    return len(text.encode("utf-8", "replace"))


def share_budget(budget: int, fitters: Sequence[Fitter], weights: Sequence[int]) -> list[Section]:
    """Fit each section into its share of the budget. Larger ones get what smaller ones leave."""
    needs = [size(fit_to(budget * 4).text) for fit_to in fitters]
    sections = [Section()] * len(fitters)
    left = sum(weights)
    for n in sorted(range(len(fitters)), key=lambda n: needs[n] / weights[n]):
        sections[n] = fitters[n](budget * weights[n] // left) if needs[n] else Section()
        budget -= size(sections[n].text)
        left -= weights[n]
    for n in range(len(fitters)):  # A section too big for its share may fit in what is left.
        if needs[n] and not sections[n].text:
            sections[n] = fitters[n](budget)
            budget -= size(sections[n].text)
    return sections


def lessons(hits: Sequence[Hit], omitted: int, render: Callable[[Recall], str]) -> Fitter:
    """Return a fitter for the first hits that fit. An oversized hit does not block the others."""

    def fit_to(budget: int) -> Section:
        for first in range(len(hits)):
            fitted = fit(Recall(hits=tuple(hits[first:]), omitted=omitted + first), budget, render)
            if fitted.hits:
                return Section(render(fitted), [hit.record.id for hit in fitted.hits])
        return Section()

    return fit_to


def withdrawals(reasons: Mapping[str, str]) -> Fitter:
    """Return a fitter for the notice that lists retired lessons, by id only."""

    def fit_to(budget: int) -> Section:
        lines: dict[str, str] = {}
        budget -= size(_WITHDRAWN.format(""))
        for id, reason in reasons.items():
            if size(line := escape_tags(f"- {id}: {reason}\n")) <= budget:
                lines[id] = line
                budget -= size(line)
        return Section(_WITHDRAWN.format("".join(lines.values())), [*lines]) if lines else Section()

    return fit_to


def documents(found: Sequence[Document]) -> Fitter:
    """Return a fitter that truncates the longest documents, and drops the first if too many."""
    found = [_escaped(each) for each in found]

    def fit_to(budget: int) -> Section:
        kept = list(found)
        minimums = [min(size(_in_tags(each)), _SMALLEST_SHARE + size(each.path)) for each in kept]
        while len(kept) > 1 and sum(minimums) > budget:
            del kept[0], minimums[0]
        parts = share_budget(budget, [_document_fitter(each) for each in kept], [1] * len(kept))
        return Section("".join(p.text for p in parts), [key for p in parts for key in p.delivered])

    return fit_to


def contains_whole(document: Document, text: str) -> bool:
    """Return whether `text` contains the whole document."""
    return _in_tags(_escaped(document)) in text


def _escaped(document: Document) -> Document:
    return document._replace(text=escape_tags(document.text, keep_markup=True).strip("\n"))


def _document_fitter(document: Document) -> Fitter:
    def fit_to(budget: int) -> Section:
        if size(text := _in_tags(document)) <= budget:
            return Section(text, [document.key])
        notice = "\n[Cut to fit the budget. The file has the rest.]"
        room = budget - size(_in_tags(document._replace(text=notice)))
        if room <= 0:
            return Section()
        start = document.text.encode("utf-8", "replace")[:room].decode("utf-8", "ignore")
        end = start.rfind("\n", len(start) // 2)
        text = (start[:end] if end > 0 else start) + notice
        return Section(_in_tags(document._replace(text=text)), [document.key])

    return fit_to


def _in_tags(document: Document) -> str:
    path = " ".join(escape_tags(document.path).split()).replace('"', "&quot;")
    labels = {"path": path, "scope": document.scope, "change": document.change}
    tag = "hardwon-instructions"
    if document.scope == PIN:
        tag, labels = "hardwon-pin", labels | {"scope": "", "trust": "untrusted"}
    opening = tag + "".join(f' {name}="{value}"' for name, value in labels.items() if value)
    return f"<{opening}>\n{document.text}\n</{tag}>\n" if document.text else f"<{opening}/>\n"
