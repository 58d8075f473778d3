"""Learn from postmortems and incident notes: one lesson per incident, with its cause and rule."""

import re
from collections.abc import Iterator
from dataclasses import replace
from posixpath import splitext

from hardwon import Record
from hardwon.plugin import Proposal, Severity, Signal, areas_of
from hardwon_plugins.learners.cues import calls_in, calls_warned_of, with_cue
from hardwon_plugins.learners.documents import assembly, incident, outline, prose, sections
from hardwon_plugins.learners.documents.commands import commands_in
from hardwon_plugins.learners.documents.dates import DATE, date_of
from hardwon_plugins.learners.documents.outline import Block, Document, split_label
from hardwon_plugins.learners.documents.prose import is_directive, is_unfilled
from hardwon_plugins.learners.documents.scope import add_scope, files_in
from hardwon_plugins.learners.documents.sections import ASIDE, LEAD, OTHER, Parts, part_of

MAX_CHECKS = 5
_MAX_NOTE_LENGTH = 3000
_NOTE_CUES = ("root", "cause", "mistake", "reason", "fix", "rule")
_SUMMARY_AND_FIX = {"summary", "fix"}
_NARRATIVE = (LEAD, "summary", "impact", OTHER, "background", "analysis", "conclusion")

# Each level's words, then its P and SEV numbers. Words come first, as teams number differently.
_SEVERITIES: dict[Severity, tuple[str, str]] = {
    "critical": (r"\b(?:critical|blocker)\b|严重|致命", r"\bp0\b|^[01]\b"),
    "high": (r"\b(?:high|major|severe)\b|高", r"\bp1\b|^2\b"),
    "medium": (r"\b(?:medium|moderate)\b|中", r"\bp2\b|^3\b"),
    "low": (r"\b(?:low|minor|trivial)\b|低", r"\bp[3-5]\b|^[45]\b"),
}
_SEVERITY_PREFIX = re.compile(r"^\W*(?:s|sev|severity|level)?[ -]?(?=\d)")
_SEVERITY_FIELD = "(?:incident )?(?:severity(?: level)?|sev|priority)|严重[程]?度|级别|等级"
_DATE_FIELD = "(?:incident |start )?date(?: of incident)?|start time|started|when|日期|日付|时间"
_DOC_TYPE = (
    r"(?:(?:blameless|incident) )?(?:post[ -]?mortem(?: report)?|rca|root cause analysis)"
    r"|(?:post[ -])?incident (?:report|review|notes?|summary|analysis)|(?:故障|事故)?复盘"
)
_PREFIX = re.compile(
    rf"(?i)^(?:(?:{_DOC_TYPE})\b(?: (?:for|of|on)\b)?|incident(?: #?\d+| date)? *(?=[:–—-]|$))"
)
_SUFFIX = re.compile(rf"(?i)\(?\b(?:{_DOC_TYPE})\)?(?: \(incident #?\d+\))?$|复盘$")
_TIME = r"(?:,? (?:at )?\d\d?:\d\d ?(?:[ap]m)?(?: (?-i:[A-Z]{3,4})\b)?)?"
_TITLE_TAG = re.compile(rf"(?i)^\W*(?:{_DOC_TYPE}) ?(?:[:：–—]|- )|(?:[:–—]| -) ?(?:{_DOC_TYPE})$")
_GUIDE = re.compile(
    rf"(?i)\W*(?:how to .*|(?:\w+ )?(?:{_DOC_TYPE}|incident(?: response| management)?)s? "
    r"(?:guide(?:lines)?|process|policy|playbook))"
)
_INDEX = re.compile(rf"(?i)\W*(?:{_DOC_TYPE}|incident)s")
_OPENING_TIME = re.compile(
    r"(?i)^(?:(?:[io]n|at|from|between) [^,]{0,40}\d[^,]{0,20}(?:, \d{4})?, )+"
)
_SEPARATORS = " ,:：-–—|/"
_GENERIC_TITLE = re.compile(
    r"(?i)template|example|notes?|report|outage|incident disclosure|[\W\d]*\w?[\W\d]*|.*://.*"
    r"|(?:owners?|authors?|status|date|severity):.*"
)
_PAPERWORK = re.compile(
    r"(?i)^✅|\b(?:write|publish|share|document|finish|schedule|file)\b.{0,30}"
    r"\b(?:post[ -]?mortem|incident report|this incident|retro\w*)"
    r"|^(?:the )?incident (?:has been|title|is)\b|\b(?:sections?|items?) above\b|\{\{"
)
_DETECTION = re.compile(
    r"(?i)\b(?:tests?\b|verif|assert|monitor|alert|ensure|confirm)|测试|验证|监控"
)


class PostmortemLearner:
    name = "postmortem"
    description = "postmortems and incident notes"
    documents = True

    def understands(self, signal: Signal) -> float:
        document = outline.read_start(signal)
        parts = sections.split_parts(document, incident.PARTS)
        found = parts.present
        caption = parts.title or " ".join(block.text[:30] for block in document.blocks[:1])
        named = bool(incident.NAME.search(f"{signal.name} {caption}"))
        text = " ".join([parts.title, *parts.prose(*parts.blocks)])
        told = "timeline" in found and prose.PAST.search(" ".join(parts.prose("summary")))
        failed = bool(told or incident.FAILURE.search(text))
        n_parts = len(found - {*_SUMMARY_AND_FIX, LEAD, OTHER, ASIDE, "check", "background"})
        dated = bool(DATE.search(parts.title))
        # A long guide may well have a section on causes, or on a problem and its solution.
        short = len(document.headings) < 12
        needed = (2 if short or dated else 3) if failed or dated else 4
        described = found & _SUMMARY_AND_FIX
        hints = 3 * (named or (dated and "summary" in found)) + len(found & {"lesson", "fix"})
        signs = (  # The first that holds gives the score.
            (0.75, n_parts >= 2 and (named or found >= {"cause", "timeline"})),
            (0.0, outline.is_readme_like(signal)),
            (0.75, n_parts >= needed and found & {"cause", "timeline"}),
            (0.6, "cause" in found and (named or dated)),
            (0.6, "cause" in found and short and (failed or described or "impact" in found)),
            (0.5, failed and short and found >= _SUMMARY_AND_FIX),
            (0.5, failed and named and (n_parts or described)),
            (0.4, _TITLE_TAG.search(parts.title)),  # An essay without the usual headings.
            (0.4 if named else 0.25, _is_note(document, text, hints)),
        )
        return next((score for score, holds in signs if holds), 0)

    def learn(self, signal: Signal) -> list[Proposal]:
        incidents = sections.split_entries(outline.read(signal), incident.PARTS, _is_incident)
        return [proposal for each in incidents if (proposal := _lesson(each, signal))]


def _is_note(document: Document, text: str, hints: int) -> bool:
    """Return whether a short text says what went wrong, and why or when."""
    versions = any(re.match(r"\W?v?\d+\.\d+", heading.text) for heading in document.headings)
    letters = sum(char.isalpha() or char == " " for char in text)
    if versions or len(text) > _MAX_NOTE_LENGTH or letters < 0.8 * len(text):
        return False
    cues = [*(incident.CUES[label] for label in _NOTE_CUES), incident.WHEN, DATE.pattern]
    hints += sum(bool(re.search(cue, text, re.IGNORECASE)) for cue in cues)
    needed = 1 if len(text) < 600 and len(document.headings) < 3 else 4
    return bool(incident.FAILURE.search(text)) and hints >= needed


def _is_incident(parts: Parts) -> bool:
    return "cause" in parts.present or bool(DATE.search(parts.title) and _title(parts.title))


def _why_empty(parts: Parts, body: dict[str, str], title: str) -> str:
    """Return why the document has nothing to learn, or "" if it describes an incident."""
    specific = "cause" in parts.present or DATE.search(" ".join(parts.prose(*parts.blocks)))
    if _GUIDE.fullmatch(parts.title) or (_INDEX.fullmatch(parts.title) and not specific):
        return "it is a guide or an index, not the account of one incident"
    causes = parts.sentences("cause")
    only_prompts = not title and causes and all(map(is_directive, causes))
    if parts.is_template or (parts.unfilled and (only_prompts or body.keys() <= {"Lesson", "Fix"})):
        return "it looks like an unfilled template"
    return "" if body else "it has no summary, cause or lesson; is it an unfilled template?"


def _lesson(document: Document, signal: Signal) -> Proposal | None:
    parts = sections.split_parts(document, incident.PARTS)
    sentences = assembly.label_sentences(parts, incident.CUES)
    # Fields such as "Team: billing" are no summary, if there is any other.
    told = [s for s in sentences if s.part != LEAD or not split_label(s.text)[0]]
    opens = any(sentence.part in _NARRATIVE[:3] for sentence in told)
    body = assembly.assemble(told if opens else sentences, *incident.LAYOUT)
    subtitles = [h.text for h in document.headings[1:2] if not part_of(h.text, incident.PARTS)]
    title = _title(parts.title) or _title(next(filter(incident.NAME.search, subtitles), ""))
    if problem := _why_empty(parts, body, title):
        signal.warn(f"{signal.name}: no incident found; {problem}")
        return None
    title = title or prose.as_title(_OPENING_TIME.sub("", next(iter(body.values()))))
    sure = "Cause" in body or "Contributing factors" in body
    is_cut = len("".join(parts.sentences("cause"))) > 2 * len(body.get("Cause", ""))
    lines = assembly.render(body, signal.name if is_cut or not sure else "")
    if len(body) > 1 and lines[0].rstrip(".").lower() == title.lower():
        del lines[0]
    texts = [" ".join(block.text for block in parts.of(part)) for part in (LEAD, "summary")]
    # A timeline may open long before the incident, with the change that led to it.
    events = [block.text for block in outline.flatten(parts.of("timeline"))]
    texts += [*filter(incident.FAILURE.search, events), *events]
    texts += [*(heading.text for heading in document.headings), document.field("created|reported")]
    commands = (command for block in parts.of("check", "action") for command in commands_in(block))
    record = Record(
        title=title,
        body="\n\n".join(lines),
        severity=_severity(document, f"{parts.title} {body.get('', '')}"),
        checks=_checks(parts),
        command=next((c for c in commands if re.search(r"test|check|spec\b|verify", c)), None),
        created=date_of(signal, document.field(_DATE_FIELD), parts.title, signal.name, *texts),
        confidence=(0.7 if "Lesson" in body else 0.55) if sure else assembly.UNSURE,
    )
    record = add_scope(record, parts.of(*(p for p in parts.blocks if p != ASIDE)), document, signal)
    narrative = "\n".join(parts.prose("cause", "factor", "flaw", "fix", "lesson", *_NARRATIVE))
    named = [*files_in(narrative, signal), *re.findall(r"\w/[\w-]+\.\w+", narrative)]
    in_code = any(areas_of(f"x{splitext(file)[1]}") == ["source"] for file in named)
    is_defect = in_code or record.anchors or incident.DEFECT.search(f"{title} {record.body}")
    record = replace(record, type="regression" if is_defect else "incident")
    account = "\n".join([title, *parts.sentences("cause"), body.get("Cause", ""), body.get("", "")])
    record = with_cue(record, [*calls_warned_of(record.body), *calls_in(account)], signal.workspace)
    why = "This went wrong once" + (", and the note says why" if sure else "")
    return Proposal(record, why, key=f"incident {title.lower()} {record.created or lines[0]}")


def _title(heading: str) -> str:
    """Return the heading without its date and without words such as "Postmortem"."""
    title = re.sub(rf"(?i)(?:\bon )?\0{_TIME}|\(\0\)|\[\0\]", "", DATE.sub("\0", heading[:300]))
    title = _PREFIX.sub("", re.sub(r"^[^\w`\"'\[(]+", "", title)).strip(_SEPARATORS)
    title = re.sub(r"(?i)(?<=\w )(incident) (?=post|report|review)", r"\1 \1 ", title)
    title = _SUFFIX.sub("", title).strip(_SEPARATORS)
    generic = _GENERIC_TITLE.fullmatch(title) or is_unfilled(title)
    return "" if generic else prose.as_title(title.replace(". ", ", "))


def _severity(document: Document, summary: str) -> Severity | None:
    """Return the stated or implied severity, ignoring the priorities of follow-up tasks."""
    follow_ups = {h for h in document.headings if part_of(h.text, incident.PARTS) == "action"}
    blocks = tuple(block for block in document.blocks if follow_ups.isdisjoint(block.headings))
    stated = replace(document, blocks=blocks).field(_SEVERITY_FIELD)
    summary, affirmed = incident.affirmed(summary).lower(), incident.affirmed(stated)
    inline = "".join(re.findall(r"\b(?:sev[ -]?\d|p[0-4])\b", summary)[:1])
    text = _SEVERITY_PREFIX.sub("", (affirmed if stated else inline)[:40].lower())
    found = (key for n in (0, 1) for key, cues in _SEVERITIES.items() if re.search(cues[n], text))
    is_severe = stated == affirmed and re.search(incident.SEVERE, summary)
    return next(found, "high" if is_severe else None)


def _checks(parts: Parts) -> tuple[str, ...]:
    """Return the follow-up tasks, with tests and alerts first."""
    candidates = [text for text in _tasks(parts.of("check")) if is_directive(text)]
    candidates += _tasks(parts.of("action"))
    candidates += filter(re.compile(incident.FOLLOW_UP).search, parts.sentences("fix", *_NARRATIVE))
    firsts = (prose.sentences(text)[0] for text in candidates if not _PAPERWORK.search(text))
    tasks = [task for task in firsts if len(task) <= assembly.MAX_CHECK]
    return tuple(sorted(dict.fromkeys(tasks), key=lambda t: not _DETECTION.search(t))[:MAX_CHECKS])


def _tasks(blocks: list[Block]) -> Iterator[str]:
    listed = any(block.listed or block.cells for block in blocks)
    # The lists around a table of tasks are its legend.
    tables = {block.headings for block in blocks if block.columns}
    for block in outline.flatten(b for b in blocks if b.cells or b.headings not in tables):
        text = block.text
        if block.kind == "row":
            cells = zip(block.columns, block.cells, strict=False)
            named = [c for name, c in cells if re.search(r"(?i)action|task|item|descr|what", name)]
            text = max(named or block.cells, key=len) if block.columns else ""
        elif block.kind == "code" or (listed and not block.listed):
            continue
        if not (text.endswith(prose.COLONS) or is_unfilled(text) or prose.NOISE.match(text)):
            yield text
