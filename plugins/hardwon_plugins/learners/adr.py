"""Learn from architecture decision records (ADRs) in Nygard's format, MADR and similar ones."""

import re
from dataclasses import replace
from itertools import groupby, takewhile

from hardwon import Record, Review
from hardwon.plugin import Proposal, Signal, shorten
from hardwon_plugins.learners.cues import calls_warned_of, with_cue
from hardwon_plugins.learners.documents import assembly, outline, sections
from hardwon_plugins.learners.documents.assembly import Paragraph
from hardwon_plugins.learners.documents.dates import date_of
from hardwon_plugins.learners.documents.outline import Block, Document
from hardwon_plugins.learners.documents.prose import as_title, is_unfilled
from hardwon_plugins.learners.documents.scope import add_scope
from hardwon_plugins.learners.documents.sections import ASIDE, LEAD, OTHER, Parts, part_of

_PARTS = {
    "aside": r"(?:\w+ ){0,2}(?:options|alternatives?)|pros and cons|references|links|notes$"
    r"|more information|non-goals|open questions|reviews?$|备选方案|検討した",
    "status": r"status$|状态|ステータス|estado$|statut$|статус",
    "drivers": r"(?:decision )?drivers",
    "context": r"context|background|problem|motivation|issue$|背景|上下文"
    r"|コンテキスト|kontext|contexto|contexte|контекст",
    "reason": r"(?:decision )?rationale|why|reason(?:s|ing)?$|justification|理由|begründung",
    "decision": r"decisions$|(?:\w+ )?decision(?: outcome| made| taken| and \w+)?$|outcome$"
    r"|chosen (?:solution|approach)|decision statement|决策|决定|決定|entscheidung|decisión"
    r"|décision|decisão|решение",
    "proposal": r"what$|proposal|(?:proposed )?(?:solution|design)$|summary|abstract",
    "drawback": r"negative(?: consequences)?$|(?:drawback|downside)s?$",
    "consequence": r"(?:\w+ )?consequences?|implications|trade-?offs|后果|影响|結果|影響"
    r"|konsequenzen|consecuencias|conséquences|consequências|последствия",
    "check": r"confirmation|compliance|validation$|verification$|enforcement",
}
_CUES = {
    "drawback": r"^\W*(?:bad|negative|cons?|risks?)\b",
    "choice": r"\b(?:chosen|chose|decided|selected|we will)\b",
}
_LAYOUT = (
    Paragraph("", 700, ["decision", "proposal", LEAD, OTHER], prefer=["choice"]),
    Paragraph("Why", 360, ["reason"]),
    Paragraph("Context", 480, ["context"], unless=["Why"]),
    Paragraph("Consequences", 360, ["consequence"], prefer=["drawback"]),
    Paragraph("Drawbacks", 280, ["drawback"]),
)
_OUTCOMES = ("decision", "reason", "consequence", "drawback")
_PRO_OR_CON = re.compile(r"(?i)\W*(?:positive|neutral|good|bad|benefits|pros|cons|risks)\b")
_BARE_OPTION = re.compile(r"\b[Oo]ption [\dA-Z]\d?\b(?! ?[(–—-]|[.:] (?!This|It|We)\S|\.\d)")
_NAME = re.compile(r"(?i)(?<![a-z])adrs?(?![a-z])|decision[ _-](?:record|log)|\bdecisions(?:/|\.)")
_NUMBER = re.compile(
    r"(?i)^.{0,40}?\bADR[ #_-]{0,2}\d[\d-]*\]?\W*?(?=[\w`\"])|^\d{1,4}(?:[.:)] | ?[–—:-] )|^0\d+ "
    r"|^\W?(?:ADR|(?:architectur\w+ )?decision(?: record)?(?: #?\d+)?)(?:\]| ?[:–—-]) ?"
)
_STATUSES = {
    "superseded": r"super[sc]eded|deprecated|obsolete|retired|replaced by|reversed"
    "|废弃|取代|廃止",
    "rejected": r"rejected|declined|withdrawn|abandoned|not (?:accepted|adopted)|拒绝|否决|却下"
    "|abgelehnt|rechazad[oa]|rejeté|отклон",
    "accepted": r"accepted|approved|adopted|decided|implemented|active|接受|采纳|承認|採用"
    "|akzeptiert|aceptad[oa]|accepté|aceit[oa]|принят",
    "proposed": r"proposed|draft|pending|(?:in|under) (?:review|discussion)|提议|提案|草",
}
# Phrases that mention superseding, but leave this decision in force.
_NOT_RETIRED = re.compile(
    r"(?i)\b(?:partly|partially|not|be) super[sc]eded|super[sc]eded (?:in part|partially)"
    r"|super[sc]eded[ -]by\W*(?:n/a|none|$)|\b(?:super[sc]edes|replaces|amends)\b.*"
)


class AdrLearner:
    name = "adr"
    description = "architecture decision records"
    documents = True

    def understands(self, signal: Signal) -> float:
        document = outline.read_start(signal)
        parts = sections.split_parts(document, _PARTS)
        found = parts.present
        named = bool(_NAME.search(f"{signal.name} {parts.title} {document.front.get('status')}"))
        stated = bool(_status(document, parts)[0])
        signs = len(found & {"context", "reason", "consequence"}) + stated + named
        if outline.is_readme_like(signal) and not (stated and "decision" in found):
            return 0
        if "decision" in found and (signs >= 2 or "context" in found):
            return 0.8 if stated or named else 0.7
        if stated and (named or _NUMBER.match(parts.title) or "context" in found):
            return 0.65
        brief = "decision" in found and signs and len(document.headings) < 6
        return 0.4 if brief or re.match(r"ADR[ #-]{0,2}\d", parts.title) else 0

    def learn(self, signal: Signal) -> list[Proposal]:
        document = outline.read(signal)
        found = sections.split_entries(document, _PARTS, lambda parts: "decision" in parts.present)
        return [proposal for each in found if (proposal := _lesson(each, signal))]


def _lesson(document: Document, signal: Signal) -> Proposal | None:
    parts = sections.split_parts(document, _PARTS)
    own = _own_parts(parts)
    choices = ("decision",) if "decision" in parts.present else ("proposal", LEAD, OTHER)
    decision = " ".join(next(filter(None, map(own.sentences, choices)), []))
    if parts.is_template or not decision:
        blank = parts.is_template or parts.unfilled
        problem = "it looks like an unfilled template" if blank else "no text says what was decided"
        signal.warn(f"{signal.name}: no decision found; {problem}")
        return None
    found = assembly.label_sentences(own, _CUES)
    found = [s for s in found if s.part in choices or not _BARE_OPTION.search(s.text)]
    body = assembly.assemble(found, *_LAYOUT)
    body[""] = opening = _with_option_names(body.get("", decision), parts, document)
    sure = own.sentences("decision", "proposal") and not _BARE_OPTION.search(opening[:40])
    is_cut = len(" ".join(parts.sentences("decision"))) > len(opening)
    checks = [text for text in own.sentences("check") if len(text) <= assembly.MAX_CHECK]
    status, stated = _status(document, parts)
    heading = _NUMBER.sub("", parts.title[:300])
    untitled = is_unfilled(heading.rstrip("?")) or heading.lower() in ("adr", "decision")
    title = as_title(decision if untitled else heading.replace(". ", ", "))
    lines = [f"Status: {shorten(stated, 160)}"] if status not in ("", "accepted") else []
    when = document.field("(?:decision )?date|decided(?: on)?|created|日期|日付|datum|fecha")
    record = Record(
        type="decision",
        title=title,
        body="\n\n".join(lines + assembly.render(body, signal.name if is_cut or not sure else "")),
        tags=("adr", status) if status else ("adr",),
        checks=tuple(checks[:3]),
        created=date_of(signal, when, stated, signal.name),
        confidence={"accepted": 0.8, "proposed": 0.4}.get(status, 0.6) if sure else assembly.UNSURE,
    )
    if status in ("rejected", "superseded"):
        review = Review(status="rejected" if status == "rejected" else "superseded")
        record = replace(record, review=review)
    why = {
        "accepted": "The team accepted this decision",
        "proposed": "This decision is not accepted yet",
        "": "The team recorded this decision",
    }.get(status, f"This decision was {status}, so it is kept out of recall")
    key = f"adr {parts.title.lower()} {decision}"  # The same after a change of status.
    # Files that the lesson does not quote are mostly examples and asides.
    quoted = [Block("text", text) for text in (record.body, *record.checks)]
    record = add_scope(record, quoted, document, signal)
    calls = calls_warned_of(f"{title}\n{decision}")
    return Proposal(with_cue(record, calls, signal.workspace), why, key=key)


def _own_parts(parts: Parts) -> Parts:
    """Return the parts without their digressions, such as usage notes and rejected designs."""
    own = {p: [b for b in parts.of(p) if _is_outcome(b, parts.title)] for p in _OUTCOMES}
    context = parts.of("context")
    own["context"] = [block for block in context if block.headings == context[0].headings]
    if own["decision"][:1] != parts.of("decision")[:1]:  # Each subsection decides one question.
        own["decision"] = [
            Block("text", f"{headings[-1].text} — {text}")
            for headings, group in groupby(parts.of("decision"), lambda block: block.headings)
            for text in sections.statements(list(group))[:1]
        ]
    return replace(parts, blocks=parts.blocks | own)


def _is_outcome(block: Block, title: str) -> bool:
    """Return whether every heading above the block names the decision or what follows from it."""
    names = [heading.text for heading in block.headings if heading.text != title]
    return all(part_of(name, _PARTS) in _OUTCOMES or _PRO_OR_CON.match(name) for name in names)


def _with_option_names(text: str, parts: Parts, document: Document) -> str:
    """Add its name to each option that is cited only by number, if just one has that number."""
    steps = [block for block in parts.of(ASIDE) if block.kind == "step"]
    listed = [f"{n}. {b.text}" for n, b in enumerate(steps, 1) if b.headings == steps[0].headings]
    headed = [heading.text for heading in document.headings]
    for cited in dict.fromkeys(_BARE_OPTION.findall(text)):
        defines = re.compile(rf"(?i)(?:{cited}|{cited.split()[-1]})[.:) –—-]+(?=\D)(.+)")
        names = [m[1] for m in map(defines.match, headed) if m]
        names = names or [m[1] for m in map(defines.match, listed) if m]
        if len(names) == 1:
            text = text.replace(cited, f"{cited} ({as_title(names[0])})", 1)
    return text


def _status(document: Document, parts: Parts) -> tuple[str, str]:
    """Return the status and the text that states it. A retired status overrides "accepted"."""
    # A status further down belongs to an option or a task.
    stated = [b for b in parts.of("status") if b.headings == parts.of("status")[0].headings]
    asides = {block.headings for block in parts.of(ASIDE) if len(block.headings) > 1}
    top = takewhile(lambda block: block.headings not in asides, document.blocks)
    head = Document(document.front, (), tuple(top))
    texts = [head.field("status|state|状态|ステータス"), *(b.text for b in outline.flatten(stated))]
    texts += re.findall(r"[\[(](\w+(?: by [^\])]*)?)[\])]", parts.title[:300])
    if not is_unfilled(successor := document.field("(?:super[sc]eded|replaced)[ -]?by")):
        texts.append(f"Superseded by {successor}")
    banner = r"(?i)\W*(?:this (?:\w+ ){1,3})?(?:super[sc]eded|deprecated|rejected)\b"
    texts += [block.text for block in parts.of(LEAD) if re.match(banner, block.text)]
    for status, words in _STATUSES.items():
        for text in texts:
            if _states_status(words, _NOT_RETIRED.sub("", text[:300])):
                return status, text
    return "", ""


def _states_status(words: str, text: str) -> bool:
    """Return whether a status starts the text or a clause, and is not in a list of choices."""
    choices = sum(bool(re.search(each, text, re.IGNORECASE)) for each in _STATUSES.values())
    start = r"(?:^|[.,;(→>—–-])\W{0,8}(?:[\d-]{8,10}\W{1,4})?"
    filler = r"(?:(?:status|this \w+|was|is|has been|now|and|but|later)\W{1,4}){0,3}已?被?"
    return choices <= 2 and bool(re.search(rf"{start}{filler}(?:{words})", text, re.IGNORECASE))
