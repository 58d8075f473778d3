"""The parts of a prefix or a tail, and how they share a budget of bytes."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from hardwon._base.text import printable
from hardwon._model.results import Hit, Recall
from hardwon._recall.budget import fit

PIN = "pin"
INSTRUCTIONS = "instructions"

# What could close our own frames, or pass for a host's or a model's.
_TAG = r"(?i)[<＜](?=\s{0,8}(?:\||[/／]?\s{0,8}(?:hardwon|system)))"
_WITHDRAWN = "<hardwon-withdrawn>\nThese lessons no longer hold:\n{}</hardwon-withdrawn>\n"
_SMALLEST_SHARE = 400


class Section(NamedTuple):
    """Text that fits, and what it delivers: the ids of records, or the keys of documents."""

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


Cut = Callable[[int], Section]


def size(text: str) -> int:
    return len(text.encode("utf-8", "replace"))


def inert(text: str) -> str:
    """`text`, unable to close the frame that it stands in."""
    text = printable(text)
    return re.sub(_TAG, "&lt;", text) if "<" in text or "＜" in text else text


def share(budget: int, cuts: Sequence[Cut], weights: Sequence[int]) -> list[Section]:
    """Each part within its share. What a small part leaves over goes to the larger ones."""
    needs = [size(cut(budget * 4).text) for cut in cuts]
    sections = [Section()] * len(cuts)
    left = sum(weights)
    for n in sorted(range(len(cuts)), key=lambda n: needs[n] / weights[n]):
        sections[n] = cuts[n](budget * weights[n] // left) if needs[n] else Section()
        budget -= size(sections[n].text)
        left -= weights[n]
    for n in range(len(cuts)):  # A share can be too small for anything, where the rest is not.
        if needs[n] and not sections[n].text:
            sections[n] = cuts[n](budget)
            budget -= size(sections[n].text)
    return sections


def lessons(hits: Sequence[Hit], omitted: int, render: Callable[[Recall], str]) -> Cut:
    """The first hits that fit. One too large for the budget does not hold up the others."""

    def cut(budget: int) -> Section:
        for first in range(len(hits)):
            fitted = fit(Recall(hits=tuple(hits[first:]), omitted=omitted + first), budget, render)
            if fitted.hits:
                return Section(render(fitted), [hit.record.id for hit in fitted.hits])
        return Section()

    return cut


def withdrawals(reasons: Mapping[str, str]) -> Cut:
    """The lessons that were given earlier and no longer hold. Their text is not repeated."""

    def cut(budget: int) -> Section:
        lines: dict[str, str] = {}
        budget -= size(_WITHDRAWN.format(""))
        for id, reason in reasons.items():
            if size(line := inert(f"- {id}: {reason}\n")) <= budget:
                lines[id] = line
                budget -= size(line)
        return Section(_WITHDRAWN.format("".join(lines.values())), [*lines]) if lines else Section()

    return cut


def documents(found: Sequence[Document]) -> Cut:
    """Every document, the longest ones cut. Where there are too many, the last are kept."""
    found = [_safe(each) for each in found]

    def cut(budget: int) -> Section:
        kept = list(found)
        floors = [min(size(_framed(each)), _SMALLEST_SHARE + size(each.path)) for each in kept]
        while len(kept) > 1 and sum(floors) > budget:
            del kept[0], floors[0]
        parts = share(budget, [_document(each) for each in kept], [1] * len(kept))
        return Section("".join(p.text for p in parts), [key for p in parts for key in p.delivered])

    return cut


def whole(document: Document, text: str) -> bool:
    """Whether `text` holds all of the document."""
    return _framed(_safe(document)) in text


def _safe(document: Document) -> Document:
    return document._replace(text=inert(document.text).strip("\n"))


def _document(document: Document) -> Cut:
    def cut(budget: int) -> Section:
        if size(whole := _framed(document)) <= budget:
            return Section(whole, [document.key])
        notice = "\n[Cut to fit the budget. The file has the rest.]"
        room = budget - size(_framed(document._replace(text=notice)))
        if room <= 0:
            return Section()
        start = document.text.encode("utf-8", "replace")[:room].decode("utf-8", "ignore")
        end = start.rfind("\n", len(start) // 2)
        text = (start[:end] if end > 0 else start) + notice
        return Section(_framed(document._replace(text=text)), [document.key])

    return cut


def _framed(document: Document) -> str:
    path = " ".join(inert(document.path).split()).replace('"', "&quot;")
    labels = {"path": path, "scope": document.scope, "change": document.change}
    tag = "hardwon-instructions"
    if document.scope == PIN:
        tag, labels = "hardwon-pin", labels | {"scope": "", "trust": "untrusted"}
    opening = tag + "".join(f' {name}="{value}"' for name, value in labels.items() if value)
    return f"<{opening}>\n{document.text}\n</{tag}>\n" if document.text else f"<{opening}/>\n"
