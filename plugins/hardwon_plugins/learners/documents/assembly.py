"""Label the sentences of a document's parts, and assemble a lesson's body from them."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hardwon.plugin import shorten
from hardwon_plugins.learners.documents import prose
from hardwon_plugins.learners.documents.sections import LEAD, Parts

UNSURE = 0.4  # The confidence of a proposal that can only quote its document's summary.
MAX_CHECK = 240  # A longer check is left out, not cut.
_MAX_STATEMENT = 900
_REFERS_BACK = re.compile(r"(?i)(?:\S+ )?(?:this|that|these|they|it(?! turn| was \w+ that))\b")


class Sentence(NamedTuple):
    number: int
    text: str
    part: str
    label: str


class Paragraph(NamedTuple):
    """A paragraph of the body, which quotes the first of its `sources` that has sentences left.

    A source is a list of parts and, after a colon, of labels: "summary lead: cause". One that opens
    with "short" is skipped if it is over twice the `length`. Labels in `prefer` are kept if not all
    fits. The paragraph is left out if the body has all of `unless`.
    """

    name: str
    length: int
    sources: Sequence[str]
    prefer: Sequence[str] = ()
    unless: Sequence[str] = ()


def label_sentences(parts: Parts, cues: Mapping[str, str]) -> list[Sentence]:
    """Give each sentence the first label whose cue it matches, or else the label "plain"."""
    found: list[Sentence] = []
    for part in parts.blocks:
        for text in parts.sentences(part):
            labels = (name for name, cue in cues.items() if re.search(cue, text, re.IGNORECASE))
            found.append(Sentence(len(found), text, part, next(labels, "plain")))
    return [sentence for sentence in found if not prose.NOISE.match(sentence.text)]


def assemble(sentences: list[Sentence], opening: Paragraph, *others: Paragraph) -> dict[str, str]:
    """Return each paragraph's text by its name. The opening gets what the others leave."""
    summary = _candidates(sentences, opening)
    used = {sentence.text for sentence in summary[:1]}
    body = {opening.name: ""}
    for paragraph in others:
        if not (paragraph.unless and all(map(body.get, paragraph.unless))):
            unused = [sentence for sentence in sentences if sentence.text not in used]
            body[paragraph.name] = " ".join(_fit(_candidates(unused, paragraph), unused, paragraph))
            used |= {each.text for each in unused if each.text.rstrip(";,") in body[paragraph.name]}
    summary[1:] = [sentence for sentence in summary[1:] if sentence.text not in used]
    body[opening.name] = " ".join(_fit(summary, summary, opening))
    return {name: text.replace("。 ", "。") for name, text in body.items() if text}


def render(body: Mapping[str, str], link: str = "") -> list[str]:
    """Return the paragraphs with their names and, given a file to `link` to, a line for that."""
    lines = [f"{name}: {text}" if name else text for name, text in body.items()]
    return lines if link in ("", "stdin") else [*lines, f"See {link} for the full account."]


def _candidates(sentences: list[Sentence], paragraph: Paragraph) -> list[Sentence]:
    for source in paragraph.sources:
        parts, _, labels = map(str.split, source.partition(":"))
        found = [s for s in sentences if s.part in parts and (not labels or s.label in labels)]
        is_long = sum(len(s.text) for s in sentences if s.part in parts) > 2 * paragraph.length
        if found and not ("short" in parts and is_long):
            return found
    return []


def _fit(found: list[Sentence], context: list[Sentence], paragraph: Paragraph) -> list[str]:
    """Return the sentences that fit, in order, each with the one before it if it refers to that."""
    # The opening is shown above the other paragraphs, and a timeline's entries stand alone.
    apart = ("summary", LEAD, "timeline") if paragraph.name else ()
    before = {(s.part, s.number + 1): s for s in context if s.part not in apart}
    labelled = ([each for each in found if each.label == label] for label in paragraph.prefer)
    preferred = [each for group in labelled for each in group[: 3 if paragraph.name else 1]][:3]
    chosen: dict[int, str] = {}
    for each in [*preferred[: bool(paragraph.name)], *found[:1], *preferred, *found]:
        extended = chosen | {each.number: each.text}
        if _REFERS_BACK.match(each.text) and (previous := before.get((each.part, each.number))):
            extended[previous.number] = previous.text
        if sum(len(text) + 2 for text in extended.values()) <= paragraph.length:
            chosen = extended
        elif chosen and each not in preferred:
            break
        chosen = chosen or {each.number: each.text}
    texts = {chosen[n].lower().rstrip("."): chosen[n].rstrip(";,") for n in sorted(chosen)}
    return [prose.with_full_stop(shorten(text, _MAX_STATEMENT)) for text in texts.values()]
