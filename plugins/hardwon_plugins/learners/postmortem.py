"""Learn from postmortems and incident notes: one lesson per incident, with its cause and rule."""

import re
from collections.abc import Iterator
from dataclasses import replace

from hardwon import Record
from hardwon.plugin import Proposal, Severity, Signal, areas_of, shorten
from hardwon_plugins.learners.documents import incident, outline, prose, sections
from hardwon_plugins.learners.documents.commands import commands_in
from hardwon_plugins.learners.documents.dates import DATE, date_of
from hardwon_plugins.learners.documents.outline import Block, Document, split_label
from hardwon_plugins.learners.documents.prose import is_directive, is_unfilled
from hardwon_plugins.learners.documents.scope import add_scope, files_in
from hardwon_plugins.learners.documents.sections import ASIDE, LEAD, OTHER, Parts

MAX_CHECKS = 5
_MAX_NOTE_LENGTH = 3000
_SUMMARY_AND_FIX = {"summary", "fix"}
_NARRATIVE = (LEAD, "summary", OTHER, "impact")

# Words are tried first, since teams number their levels differently.
_SEVERITY_PATTERNS: tuple[tuple[str, Severity], ...] = (
    (r"\b(?:critical|blocker)\b|严重|致命", "critical"),
    (r"\b(?:high|major|severe)\b|高", "high"),
    (r"\b(?:medium|moderate)\b|中", "medium"),
    (r"\b(?:low|minor|trivial)\b|低", "low"),
    (r"\bp0\b|^\W*(?:s|sev|severity|level)?[ -]?[01]\b", "critical"),
    (r"\bp1\b|^\W*(?:s|sev|severity|level)?[ -]?2\b", "high"),
    (r"\bp2\b|^\W*(?:s|sev|severity|level)?[ -]?3\b", "medium"),
    (r"\bp[3-5]\b|^\W*(?:s|sev|severity|level)?[ -]?[45]\b", "low"),
)
_SEVERITY_FIELD = "(?:incident )?(?:severity(?: level)?|sev|priority)|严重[程]?度|级别|等级"
_DATE_FIELD = "(?:incident |start )?date(?: of incident)?|start time|started|when|日期|日付|时间"
_DOC_TYPE = (
    r"(?:(?:blameless|incident) )?(?:post[ -]?mortem(?: report)?|rca|root cause analysis)"
    r"|(?:post[ -])?incident (?:report|review|notes?|summary|analysis)|(?:故障|事故)?复盘"
)
_PREFIX = re.compile(
    rf"(?i)^(?:(?:{_DOC_TYPE})\b(?: (?:for|of|on)\b)?|incident(?: #?\d+| date)? ?(?=[:–—-]|$))"
)
_SUFFIX = re.compile(rf"(?i)\(?\b(?:{_DOC_TYPE})\)?(?: \(incident #?\d+\))?$|复盘$")
_TITLE_TAG = re.compile(rf"(?i)^\W*(?:{_DOC_TYPE}) ?(?:[:：–—]|- )|(?:[:–—]| -) ?(?:{_DOC_TYPE})$")
_GUIDE = re.compile(
    rf"(?i)\W*(?:how to .*|(?:\w+ )?(?:{_DOC_TYPE}|incident(?: response| management)?)s? "
    r"(?:guide(?:lines)?|process|policy|playbook))"
)
_INDEX = re.compile(rf"(?i)\W*(?:{_DOC_TYPE}|incident)s")
_OPENING_TIME = re.compile(r"(?i)^(?:(?:on|at|from|between) [^,]{0,40}\d[^,]{0,20}(?:, \d{4})?, )+")
_SEPARATORS = " ,:：-–—|/"
_LOG_TEXT = re.compile(
    r"\d\d:\d\d:\d\d|\b(?:FAIL|FAILED|PASS|PASSED|ERROR|INFO|WARN)\b|(?i:error):"
)
_PAPERWORK = re.compile(
    r"(?i)\b(?:write|publish|share|document|finish|schedule|file)\b.{0,30}"
    r"\b(?:post[ -]?mortem|incident report|this incident|retro\w*)"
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
        failed = bool(incident.FAILURE.search(text))
        n_parts = len(found & {"cause", "timeline", "impact", "lesson", "action", "factor", "flaw"})
        if n_parts >= 2 and (named or found >= {"cause", "timeline"}):
            return 0.75
        if outline.is_readme_like(signal):
            return 0
        if len(_LOG_TEXT.findall(text)) > 2 and not (named or document.headings):
            return 0
        dated = bool(DATE.search(parts.title))
        # A long guide may well have a section on causes, or on a problem and its solution.
        short = len(document.headings) < 12
        needed = (2 if short or dated else 3) if failed or dated else 4
        if n_parts >= needed and found & {"cause", "timeline"}:
            return 0.75
        has_impact = failed or "impact" in found
        described = found & _SUMMARY_AND_FIX
        if "cause" in found and (named or dated or (short and (has_impact or described))):
            return 0.6
        if failed and ((short and found >= _SUMMARY_AND_FIX) or (named and (n_parts or described))):
            return 0.5
        date = DATE.search(f"{signal.name} {text[:1000]}")
        if _TITLE_TAG.search(parts.title) or (failed and date and incident.NAME.search(caption)):
            return 0.4  # An essay without the usual headings.
        hints = 3 * (named or (dated and "summary" in found)) + len(found & {"lesson", "fix"})
        return 0.25 if _is_note(document, text, hints) else 0

    def learn(self, signal: Signal) -> list[Proposal]:
        incidents = sections.split_entries(outline.read(signal), incident.PARTS, _is_incident)
        if not (found := [proposal for each in incidents if (proposal := _lesson(each, signal))]):
            signal.warn(f"{signal.name}: no incident found; is it a guide or an unfilled template?")
        return found


def _is_note(document: Document, text: str, hints: int) -> bool:
    """Return whether a short text says what went wrong, and why or when."""
    versions = any(re.match(r"\W?v?\d+\.\d+", heading.text) for heading in document.headings)
    letters = sum(char.isalpha() or char == " " for char in text)
    if versions or len(text) > _MAX_NOTE_LENGTH or letters < 0.8 * len(text):
        return False
    patterns = (incident.CAUSE, incident.FIX, incident.RULE, incident.WHEN, DATE)
    matches = [words.search(text) for words in patterns]
    needed = 1 if len(text) < 600 and len(document.headings) < 3 else 4
    return bool(incident.FAILURE.search(text)) and sum(map(bool, matches)) + hints >= needed


def _is_incident(parts: Parts) -> bool:
    dated = DATE.search(parts.title) and _title(parts.title)
    return "cause" in parts.present or bool(dated)


def _is_guide(parts: Parts) -> bool:
    """Return whether the document is about postmortems in general, not about an incident."""
    specific = "cause" in parts.present or DATE.search(" ".join(parts.prose(*parts.blocks)))
    return bool(_GUIDE.fullmatch(parts.title) or (_INDEX.fullmatch(parts.title) and not specific))


def _lesson(document: Document, signal: Signal) -> Proposal | None:
    parts = sections.split_parts(document, incident.PARTS)
    if parts.is_template or _is_guide(parts):
        return None
    body = _body_paragraphs(parts)
    subtitles = [h.text for h in document.headings[1:2] if not incident.PARTS.part(h.text)]
    titles = map(_title, [parts.title, *filter(incident.NAME.search, subtitles)])
    opening = _OPENING_TIME.sub("", next(iter(body.values()), ""))
    own_title = next(filter(None, titles), "")
    title = own_title or prose.as_title(opening)
    only_advice = parts.unfilled and body.keys() <= {"Lesson", "Fix"}
    causes = parts.sentences("cause")
    only_prompts = parts.unfilled and not own_title and causes and all(map(is_directive, causes))
    if only_advice or only_prompts or not (title and body):
        return None
    lines = [f"{label}: {text}" if label else text for label, text in body.items()]
    if len(lines) > 1 and lines[0].rstrip(".").lower() == title.lower():
        del lines[0]
    stated = document.field(_DATE_FIELD)
    texts = [" ".join(b.text for b in parts.of(part)) for part in (LEAD, "summary", "timeline")]
    texts += [*(heading.text for heading in document.headings), document.field("created|reported")]
    commands = (command for block in parts.of("check", "action") for command in commands_in(block))
    record = Record(
        title=title,
        body="\n\n".join(lines),
        severity=_severity(document, f"{parts.title} {body.get('', '')}"),
        checks=_checks(parts),
        command=next((c for c in commands if re.search(r"test|check|spec\b|verify", c)), None),
        created=date_of(signal, stated, parts.title, signal.name, *texts),
        confidence=round(0.4 + 0.15 * len(body.keys() & {"Cause", "Lesson"}), 2),
    )
    evidence = [b for part in parts.blocks if part != ASIDE for b in parts.of(part)]
    record = add_scope(record, evidence, document, signal)
    narrative = "\n".join(parts.prose("cause", "factor", "flaw", "fix", "lesson", *_NARRATIVE))
    names_code = any(map(_is_code, files_in(narrative, signal)))
    in_code = names_code or incident.DEFECT.search(f"{title} {record.body}")
    record = replace(record, type="regression" if in_code or record.anchors else "incident")
    why = "This went wrong once" + (", and the note says why" if "Cause" in body else "")
    return Proposal(record, why, key=f"incident {title.lower()} {record.created or lines[0]}")


def _body_paragraphs(parts: Parts) -> dict[str, str]:
    """Return the body's paragraphs by label ("" for the summary), with no sentence repeated."""
    openings = list(filter(None, map(parts.sentences, ("summary", LEAD, "impact", OTHER))))
    openings = [[s for s in texts if s != parts.title] or texts for texts in openings]
    story = min(openings, key=lambda texts: bool(split_label(texts[0])[0]), default=[])
    rest = parts.sentences(*_NARRATIVE, "fix", "timeline")
    cause = _key_sentences(parts, "cause") or _key_sentences(parts, "factor")
    if not parts.prose("cause"):
        cause = [s for s in rest if incident.CAUSE.search(s) and s not in story[:1]][:2] + cause
    lessons = _key_sentences(parts, "lesson")
    rule = [s for s in lessons if is_directive(s)] or lessons
    rule = rule or list(filter(incident.RULE.search, parts.sentences(*_NARRATIVE, "fix")[1:]))
    fix = _key_sentences(parts, "fix") or list(filter(incident.FIX.search, story[1:]))
    if sum(map(len, fix)) > 400:
        fix = list(filter(incident.FIX.search, fix)) or fix
    taken = {*cause, *rule, *fix}
    summary = [s for s in story if s not in taken] or story[:1]
    # If the summary opens with background, keep only the sentences about the failure.
    if not incident.confirms(incident.FAILURE, prose.excerpt(summary, 360)):
        summary = [s for s in summary if incident.confirms(incident.FAILURE, s)] or summary
    pieces = {
        "": (summary, 360),
        "Cause": (cause, 520),
        "Went wrong": ([] if cause and rule else _key_sentences(parts, "flaw"), 360),
        "Lesson": (rule, 400),
        "Fix": (fix, 240),
    }
    body: dict[str, str] = {}
    for label, (texts, length) in pieces.items():
        unique = {sentence.lower().rstrip("."): sentence for sentence in texts}.values()
        new = [s for s in unique if not any(s in text for text in body.values())]
        if new:
            body[label] = prose.excerpt(new, length)
    return body


def _key_sentences(parts: Parts, part: str) -> list[str]:
    """Return a part's sentences. For a long list, return only the first sentence of each item."""
    points = [block.text for block in parts.of(part) if block.listed and block.text]
    if len(points) > 1 and sum(map(len, points)) > 500:
        items = ([s for s in prose.sentences(point) if not is_unfilled(s)] for point in points)
        return [item[0] for item in items if item]
    return parts.sentences(part)


def _title(heading: str) -> str:
    """Return the heading without its date and without words such as "Postmortem"."""
    title = re.sub(r"(?i)(?:\bon )?\0|\(\0\)|\[\0\]", "", DATE.sub("\0", heading[:300]))
    title = _PREFIX.sub("", re.sub(r"^[^\w`\"'\[(]+", "", title)).strip(_SEPARATORS)
    title = _SUFFIX.sub("", title).strip(_SEPARATORS)
    generic = re.fullmatch(r"(?i)template|example|notes?|report|outage|[\W\d]*\w?[\W\d]*", title)
    return "" if generic or is_unfilled(title) else prose.as_title(title.replace(". ", ", "))


def _severity(document: Document, summary: str) -> Severity | None:
    """Return the stated or implied severity, ignoring the priorities of follow-up tasks."""
    follow_ups = {h for h in document.headings if incident.PARTS.part(h.text) == "action"}
    blocks = tuple(block for block in document.blocks if follow_ups.isdisjoint(block.headings))
    stated = replace(document, blocks=blocks).field(_SEVERITY_FIELD)
    inline = re.search(r"(?i)\b(?:sev[ -]?\d|p[0-4])\b", summary)
    level = (stated or (inline[0] if inline else ""))[:40].lower()
    found = (severity for words, severity in _SEVERITY_PATTERNS if re.search(words, level))
    return next(found, "high" if incident.confirms(incident.SEVERE, summary) else None)


def _checks(parts: Parts) -> tuple[str, ...]:
    """Return the follow-up tasks, with tests and alerts first."""
    candidates = [text for text in _tasks(parts.of("check")) if is_directive(text)]
    candidates += _tasks(parts.of("action"))
    candidates += filter(incident.FOLLOW_UP.search, parts.sentences("fix", *_NARRATIVE))
    tasks = [shorten(prose.sentences(t)[0], 240) for t in candidates if not _PAPERWORK.search(t)]
    ranked = sorted(dict.fromkeys(tasks), key=lambda task: not _DETECTION.search(task))
    return tuple(ranked[:MAX_CHECKS])


def _tasks(blocks: list[Block]) -> Iterator[str]:
    listed = any(block.kind in ("item", "step", "row") for block in blocks)
    for block in outline.flatten(blocks):
        text = block.text
        if block.kind == "row":
            cells = zip(block.columns, block.cells, strict=False)
            named = [c for name, c in cells if re.search(r"(?i)action|task|item|descr|what", name)]
            text = max(named or block.cells, key=len) if block.columns else ""
        elif block.kind == "code" or (listed and not block.listed):
            continue
        if text and not text.endswith(prose.COLONS) and not is_unfilled(text):
            yield text


def _is_code(path: str) -> bool:
    extension = re.search(r"\.\w+$", path)
    return extension is not None and areas_of(f"x{extension[0]}") == ["source"]
