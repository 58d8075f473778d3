"""Postmortems and incident notes: one lesson for each incident, with its cause and its rule."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from hardwon import Record
from hardwon.plugin import Proposal, Signal, areas_of, shorten
from hardwon_plugins.learners.documents import incident, outline
from hardwon_plugins.learners.documents.commands import commands_in
from hardwon_plugins.learners.documents.dates import DATE, date_of
from hardwon_plugins.learners.documents.outline import Block, Document, split_label
from hardwon_plugins.learners.documents.parts import ASIDE, LEAD, OTHER, Parts, entries, sort
from hardwon_plugins.learners.documents.prose import (
    as_title,
    excerpt,
    is_order,
    is_unfilled,
    sentences,
)
from hardwon_plugins.learners.documents.scope import files_in, scoped

Severity = Literal["low", "medium", "high", "critical"]

MAX_CHECKS = 5
_MAX_NOTE = 3000
_ACCOUNT = {"summary", "fix"}
_STORY = (LEAD, "summary", OTHER, "impact")

# Words come first, since teams number their levels differently.
_SEVERITIES: tuple[tuple[str, Severity], ...] = (
    (r"\b(?:critical|blocker)\b|严重|致命", "critical"),
    (r"\b(?:high|major|severe)\b|高", "high"),
    (r"\b(?:medium|moderate)\b|中", "medium"),
    (r"\b(?:low|minor|trivial)\b|低", "low"),
    (r"\bp0\b|^\W*(?:s|sev|severity|level)?[ -]?[01]\b", "critical"),
    (r"\bp1\b|^\W*(?:s|sev|severity|level)?[ -]?2\b", "high"),
    (r"\bp2\b|^\W*(?:s|sev|severity|level)?[ -]?3\b", "medium"),
    (r"\bp[3-5]\b|^\W*(?:s|sev|severity|level)?[ -]?[45]\b", "low"),
)
_KIND = (
    r"(?:(?:blameless|incident) )?(?:post[ -]?mortem(?: report)?|rca|root cause analysis)"
    r"|(?:post[ -])?incident (?:report|review|notes?|summary|analysis)|(?:故障|事故)?复盘"
)
_PREFIX = re.compile(
    rf"(?i)^(?:(?:{_KIND})\b(?: (?:for|of|on)\b)?|incident(?: #?\d+| date)? ?(?=[:–—-]|$))"
)
_SUFFIX = re.compile(rf"(?i)\(?\b(?:{_KIND})\)?(?: \(incident #?\d+\))?$|复盘$")
_LABELLED = re.compile(rf"(?i)^\W*(?:{_KIND}) ?(?:[:：–—]|- )|(?:[:–—]| -) ?(?:{_KIND})$")
_GUIDE = re.compile(
    rf"(?i)\W*(?:how to .*|(?:\w+ )?(?:{_KIND}|incident(?: response| management)?)s? "
    r"(?:guide(?:lines)?|process|policy|playbook))"
)
_INDEX = re.compile(rf"(?i)\W*(?:{_KIND}|incident)s")
_OPENING_TIME = re.compile(r"(?i)^(?:(?:on|at|from|between) [^,]{0,40}\d[^,]{0,20}(?:, \d{4})?, )+")
_EDGES = " ,:：-–—|/"
_LOGGED = re.compile(r"\d\d:\d\d:\d\d|\b(?:FAIL|FAILED|PASS|PASSED|ERROR|INFO|WARN)\b|(?i:error):")
_CHORE = re.compile(
    r"(?i)\b(?:write|publish|share|document|finish|schedule|file)\b.{0,30}"
    r"\b(?:post[ -]?mortem|incident report|this incident|retro\w*)"
)
_PROVES = re.compile(r"(?i)\b(?:tests?\b|verif|assert|monitor|alert|ensure|confirm)|测试|验证|监控")


class PostmortemLearner:
    name = "postmortem"
    description = "postmortems and incident notes"
    documents = True

    def understands(self, signal: Signal) -> float:
        document = outline.glance(signal)
        parts = sort(document, incident.PARTS)
        found = parts.announced
        caption = parts.title or " ".join(block.text[:30] for block in document.blocks[:1])
        named = bool(incident.NAME.search(f"{signal.name} {caption}"))
        text = " ".join([parts.title, *parts.prose(*parts.blocks)])
        harmed = bool(incident.HARM.search(text))
        telling = len(found & {"cause", "timeline", "impact", "lesson", "action", "factor", "flaw"})
        if telling >= 2 and (named or found >= {"cause", "timeline"}):
            return 0.75
        if outline.is_manual(signal):
            return 0
        if len(_LOGGED.findall(text)) > 2 and not (named or document.headings):
            return 0
        dated = bool(DATE.search(parts.title))
        # A long guide may well have a section on causes, or on a problem and its solution.
        short = len(document.headings) < 12
        enough = (2 if short or dated else 3) if harmed or dated else 4
        if telling >= enough and found & {"cause", "timeline"}:
            return 0.75
        hurt = harmed or "impact" in found
        if "cause" in found and (named or dated or (short and (hurt or found & _ACCOUNT))):
            return 0.6
        if harmed and ((short and found >= _ACCOUNT) or (named and (telling or found & _ACCOUNT))):
            return 0.5
        when = DATE.search(f"{signal.name} {text[:1000]}")
        if _LABELLED.search(parts.title) or (harmed and when and incident.NAME.search(caption)):
            return 0.4  # An essay, with headings of its own or none.
        hints = 3 * (named or (dated and "summary" in found)) + len(found & {"lesson", "fix"})
        return 0.25 if _is_note(document, text, hints) else 0

    def learn(self, signal: Signal) -> list[Proposal]:
        told = entries(outline.read(signal), incident.PARTS, _stands_alone)
        if not (found := [proposal for each in told if (proposal := _lesson(each, signal))]):
            signal.warn(
                f"{signal.name}: tells of no incident; it may be a guide or an unfilled template"
            )
        return found


def _is_note(document: Document, text: str, hints: int) -> bool:
    """Whether a few lines of prose tell of something that went wrong, and of why or when."""
    versions = any(re.match(r"\W?v?\d+\.\d+", heading.text) for heading in document.headings)
    letters = sum(char.isalpha() or char == " " for char in text)
    if versions or len(text) > _MAX_NOTE or letters < 0.8 * len(text):
        return False
    marks = (incident.CAUSE, incident.FIX, incident.RULE, incident.WHEN, DATE)
    signs = [words.search(text) for words in marks]
    needed = 1 if len(text) < 600 and len(document.headings) < 3 else 4
    return bool(incident.HARM.search(text)) and sum(map(bool, signs)) + hints >= needed


def _stands_alone(parts: Parts) -> bool:
    dated = DATE.search(parts.title) and _title(parts.title)
    return "cause" in parts.announced or bool(dated)


def _is_guide(parts: Parts) -> bool:
    """Whether the document is about postmortems, and not about an incident."""
    told = "cause" in parts.announced or DATE.search(" ".join(parts.prose(*parts.blocks)))
    return bool(_GUIDE.fullmatch(parts.title) or (_INDEX.fullmatch(parts.title) and not told))


def _lesson(document: Document, signal: Signal) -> Proposal | None:
    parts = sort(document, incident.PARTS)
    if parts.blank or _is_guide(parts):
        return None
    account = _account(parts)
    below = [h.text for h in document.headings[1:2] if not incident.PARTS.part(h.text)]
    titles = map(_title, [parts.title, *filter(incident.NAME.search, below)])
    opening = _OPENING_TIME.sub("", next(iter(account.values()), ""))
    own = next(filter(None, titles), "")
    title = own or as_title(opening)
    only_advice = parts.unfilled and account.keys() <= {"Lesson", "Fix"}
    causes = parts.sentences("cause")
    says_what_to_write = parts.unfilled and not own and causes and all(map(is_order, causes))
    if only_advice or says_what_to_write or not (title and account):
        return None
    lines = [f"{label}: {text}" if label else text for label, text in account.items()]
    if len(lines) > 1 and lines[0].rstrip(".").lower() == title.lower():
        del lines[0]
    stated = document.field(
        "(?:incident |start )?date(?: of incident)?|start time|started|when|日期|日付|时间"
    )
    told = [" ".join(b.text for b in parts.of(part)) for part in (LEAD, "summary", "timeline")]
    told += [*(heading.text for heading in document.headings), document.field("created|reported")]
    proofs = (command for block in parts.of("check", "action") for command in commands_in(block))
    record = Record(
        title=title,
        body="\n\n".join(lines),
        severity=_severity(document, f"{parts.title} {account.get('', '')}"),
        checks=_checks(parts),
        command=next((c for c in proofs if re.search(r"test|check|spec\b|verify", c)), None),
        created=date_of(signal, stated, parts.title, signal.name, *told),
        confidence=round(0.4 + 0.15 * len(account.keys() & {"Cause", "Lesson"}), 2),
    )
    evidence = [b for part in parts.blocks if part != ASIDE for b in parts.of(part)]
    record = scoped(record, evidence, document, signal)
    blamed = files_in(
        "\n".join(parts.prose("cause", "factor", "flaw", "fix", "lesson", *_STORY)), signal
    )
    in_code = any(map(_is_code, blamed)) or incident.DEFECT.search(f"{title} {record.body}")
    record = replace(record, type="regression" if in_code or record.anchors else "incident")
    why = "This went wrong once" + (", and the note says why" if "Cause" in account else "")
    return Proposal(record, why, key=f"incident {title.lower()} {record.created or lines[0]}")


def _account(parts: Parts) -> dict[str, str]:
    """What happened (under no label), why, and what to do about it. Nothing is said twice."""
    openings = [
        said for part in ("summary", LEAD, "impact", OTHER) if (said := parts.sentences(part))
    ]
    openings = [[s for s in said if s != parts.title] or said for said in openings]
    story = min(openings, key=lambda said: bool(split_label(said[0])[0]), default=[])
    rest = parts.sentences(*_STORY, "fix", "timeline")
    cause = _gist(parts, "cause") or _gist(parts, "factor")
    if not parts.prose("cause"):
        cause = [*[s for s in _saying(incident.CAUSE, rest) if s not in story[:1]][:2], *cause]
    taught = _gist(parts, "lesson")
    rule = [s for s in taught if is_order(s)] or taught
    rule = rule or _saying(incident.RULE, parts.sentences(*_STORY, "fix")[1:])
    fix = _gist(parts, "fix") or _saying(incident.FIX, story[1:])
    if sum(map(len, fix)) > 400:
        fix = _saying(incident.FIX, fix) or fix
    taken = {*cause, *rule, *fix}
    told = [s for s in story if s not in taken] or story[:1]
    if not incident.affirms(incident.HARM, excerpt(told, 360)):  # It opens with background.
        told = [s for s in told if incident.affirms(incident.HARM, s)] or told
    pieces = {
        "": (told, 360),
        "Cause": (cause, 520),
        "Went wrong": ([] if cause and rule else _gist(parts, "flaw"), 360),
        "Lesson": (rule, 400),
        "Fix": (fix, 240),
    }
    account: dict[str, str] = {}
    for label, (said, length) in pieces.items():
        once = {sentence.lower().rstrip("."): sentence for sentence in said}.values()
        new = [s for s in once if not any(s in text for text in account.values())]
        if new:
            account[label] = excerpt(new, length)
    return account


def _saying(words: re.Pattern[str], said: list[str]) -> list[str]:
    return [sentence for sentence in said if words.search(sentence)]


def _gist(parts: Parts, part: str) -> list[str]:
    """A part's sentences. Of several listed points, each one's first statement, so all fit."""
    points = [block.text for block in parts.of(part) if block.listed and block.text]
    if len(points) > 1 and sum(map(len, points)) > 500:
        stated = ([s for s in sentences(point) if not is_unfilled(s)] for point in points)
        return [said[0] for said in stated if said]
    return parts.sentences(part)


def _title(heading: str) -> str:
    """The heading without its date, and without words that every postmortem has."""
    title = re.sub(r"(?i)(?:\bon )?\0|\(\0\)|\[\0\]", "", DATE.sub("\0", heading[:300]))
    title = _PREFIX.sub("", re.sub(r"^[^\w`\"'\[(]+", "", title)).strip(_EDGES)
    title = _SUFFIX.sub("", title).strip(_EDGES)
    generic = re.fullmatch(r"(?i)template|example|notes?|report|outage|[\W\d]*\w?[\W\d]*", title)
    return "" if generic or is_unfilled(title) else as_title(title.replace(". ", ", "))


def _severity(document: Document, summary: str) -> Severity | None:
    follow_ups = {h for h in document.headings if incident.PARTS.part(h.text) == "action"}
    blocks = tuple(block for block in document.blocks if follow_ups.isdisjoint(block.headings))
    stated = replace(document, blocks=blocks).field(  # A task has a priority of its own.
        "(?:incident )?(?:severity(?: level)?|sev|priority)|严重[程]?度|级别|等级"
    )
    inline = re.search(r"(?i)\b(?:sev[ -]?\d|p[0-4])\b", summary)
    level = (stated or (inline[0] if inline else ""))[:40].lower()
    found = (severity for words, severity in _SEVERITIES if re.search(words, level))
    return next(found, "high" if incident.affirms(incident.GRAVE, summary) else None)


def _checks(parts: Parts) -> tuple[str, ...]:
    """The follow-ups, with those that would catch a repeat first."""
    asked = [text for text in _tasks(parts.of("check")) if is_order(text)]
    asked += _tasks(parts.of("action"))
    elsewhere = parts.sentences("fix", *_STORY)
    asked += _saying(incident.FOLLOW_UP, elsewhere)
    tasks = [shorten(sentences(text)[0], 240) for text in asked if not _CHORE.search(text)]
    return tuple(sorted(dict.fromkeys(tasks), key=lambda t: not _PROVES.search(t)))[:MAX_CHECKS]


def _tasks(blocks: list[Block]) -> Iterator[str]:
    listed = any(block.kind in ("item", "step", "row") for block in blocks)
    for block in (each for top in blocks for each in top.walk()):
        text = block.text
        if block.kind == "row":
            cells = zip(block.columns, block.cells, strict=False)
            named = [c for name, c in cells if re.search(r"(?i)action|task|item|descr|what", name)]
            text = max(named or block.cells, key=len) if block.columns else ""
        elif block.kind == "code" or (listed and not block.listed):
            continue
        if text and not text.endswith((":", "：")) and not is_unfilled(text):
            yield text


def _is_code(path: str) -> bool:
    return bool(re.search(r"\.\w+$", path)) and areas_of("x" + path[path.rfind(".") :]) == [
        "source"
    ]
