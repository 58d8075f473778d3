"""Leads from documents that `learn` cannot read with confidence."""

import re
from collections.abc import Iterator
from hashlib import sha256

from hardwon import HardwonError
from hardwon.kernel import Plugins, ignore_warning
from hardwon.plugin import Signal, is_prose, redact
from hardwon_plugins.leads.model import Lead, LeadSearch
from hardwon_plugins.leads.sources.cues import REASON, RULE

_CONFIDENT = 0.5
_PART_LENGTH = 12_000
_MAX_PARTS = 20
_MAX_PATHS = 100
_MIN_CUES_PER_PAGE = 3
_PAGE = 3000
_PATH = re.compile(r"(?<![\w./-])[\w./-]{1,200}\.[A-Za-z]\w{0,5}\b")


class DocumentLeads:
    name = "documents"

    def understands(self, signal: Signal) -> float:
        if signal.path.suffix and not is_prose(signal.path.name):
            return 0
        head = signal.head.strip()
        return 0.1 if head and not re.match(r'\{\s*"|\[\s*[{"]|#!', head) else 0

    def leads(self, search: LeadSearch) -> list[Lead]:
        found: list[Lead] = []
        readable = []
        for signal in search.inputs:
            try:
                if _learn_is_confident(signal):
                    readable.append(signal.name)
                else:
                    found += _leads_in(signal, named=signal.path in search.named)
            except HardwonError as error:
                search.warn(str(error))
        if readable:
            more = f" and {len(readable) - 1:,} more" if readable[1:] else ""
            search.warn(f"{readable[0]}{more}: no agent is needed; use `hardwon learn`")
        return sorted(found, key=lambda lead: -lead.score)


def _learn_is_confident(signal: Signal) -> bool:
    """Return whether a learner is sure of the document's kind, and finds a lesson in it."""
    quiet = Signal(signal.path, signal.workspace, ignore_warning, signal.name)
    built_in = Plugins(signal.workspace.cache).built_in("learners", signal.warn)
    learners = (each for each in built_in if not getattr(each, "verbatim", False))
    try:
        score, best = max(
            ((each.understands(quiet), each) for each in learners), key=lambda p: p[0]
        )
        return score >= _CONFIDENT and any(True for _ in best.learn(quiet))
    except HardwonError:
        return False


def _leads_in(signal: Signal, *, named: bool) -> Iterator[Lead]:
    """Yield a document's parts. In a folder, keep only those that give reasons or rules."""
    longest = _PART_LENGTH * _MAX_PARTS
    if len(signal.text) > longest:
        signal.warn(f"{signal.name}: only its first {longest:,} characters were read; split it")
    parts = list(_split(redact(signal.text[: longest + _PART_LENGTH])[0][:longest]))
    for number, part in enumerate(parts, 1):
        cues = 2 * len(REASON.findall(part)) + len(RULE.findall(part))
        density = cues / max(len(part) / _PAGE, 1)
        if named or density >= _MIN_CUES_PER_PAGE:
            paths = list(dict.fromkeys(_PATH.findall(part)))[:_MAX_PATHS]
            yield Lead(
                id=f"doc-{sha256(' '.join(part.split()).encode()).hexdigest()[:10]}",
                kind="document",
                source=signal.name + (f", part {number} of {len(parts)}" if parts[1:] else ""),
                text=part,
                files=tuple(filter(None, map(signal.locate, paths))),
                score=0.3 + min(density / 40, 0.5),
            )


def _split(text: str) -> Iterator[str]:
    """Yield parts that fit a lead, cut before a heading or else between paragraphs."""
    while len(text) > _PART_LENGTH:
        breaks = (
            text.rfind(mark, _PART_LENGTH // 2, _PART_LENGTH) for mark in ("\n#", "\n\n", " ")
        )
        end = next((each for each in breaks if each > 0), _PART_LENGTH)
        yield text[:end].strip()
        text = text[end:]
    yield text.strip()
