"""Find the passage of a commit message that says what went wrong and why."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hardwon_plugins.history.messages import main_message

_MAX_LENGTH = 1100
_MAX_PROBLEM_DEPTH = 3  # The problem is stated within this many paragraphs, or not at all.

_SYMPTOM = re.compile(
    r"(?i)\b(?:fail(?:s|ed|ing|ures?)?|crash\w*|hangs?|hung|hanging|deadlock\w*|leak\w*|panic\w*"
    r"|segfault\w*|corrupt\w*|overflow\w*|underflow\w*|race|outage|broke\w*|breaks?|breaking"
    r"|lost|los[et]s?|losing|vanish\w*|dropp(?:ed|ing)|silently|ignor(?:ed|ing)|wrong(?:ly)?"
    r"|incorrect(?:ly)?|twice|duplicated?|stale|stuck|forever|infinite|timed? out|timeouts?"
    r"|errors?|\w+(?:error|exception)|exceptions?|threw|throws?|reject(?:s|ed)|bypass\w*"
    r"|use.after.free|double.free|out.of.(?:bounds|memory)|null (?:pointer|deref\w*)|slow(?:er|ed)?"
    r"|(?:in|not )compatible|never \w+(?:ed|s)|(?:was|were|could|would) never"
    r"|(?:did|does|would|could)(?: not|n't) (?:work|start|run))\b"
)
_NAMED_CAUSE = re.compile(
    r"(?i)\bcause:|\b(?:root cause|caused by|the (?:bug|cause|issue|problem|reason) (?:was|is))\b"
)
_CAUSE = re.compile(
    r"(?i)\b(?:because|due to|caus(?:ed|es|ing)|(?:would|could|can|may) (?:cause|lead|result)"
    r"|(?:led|leads|leading) to|result(?:ed|s|ing) in|as a result|which meant?|this meant"
    r"|consequently|therefore)\b|, (?:so (?!that|we|let|it can|use)|since )"
)
# The old behaviour is told in the past tense, or as a condition.
_OLD_BEHAVIOUR = re.compile(
    r"(?i)\b(?:was|were|had|did|didn't|wasn't|used to|previously|earlier|would|could|when|if"
    r"|caused|led|resulted|broke|failed|crashed|because)\b"
)
_HAPPENED = re.compile(
    r"(?i)\b(?:caused|causing|led to|resulted in|broke|crashed|(?:was|were) (?:failing|crashing))\b"
)
_DOUBT = re.compile(
    r"(?i)\b(?:perhaps|maybe|hopefully|hope|probably|possibly|suspect\w*|guess\w*|somehow|seems?"
    r"|not (?:at all |\S+ )?sure|no idea|unclear|for (?:some|unknown|random) reasons?|might be"
    r"|let's (?:see|try)|(?:I|we) (?:think|believe|wonder)|for now|right now"
    r"|temporar(?:y|ily) (?:revert|disabl)\w*"
    r"|(?:revert|disabl)\w* temporarily|until (?:we|I)|will re-?(?:land|apply))\b|\?(?:\s|$)"
)
_REMEDY = re.compile(
    r"(?i)\b(?:fix(?:e[sd])?|now|instead|must|always|this (?:change|commit|patch))\b"
)

# A later commit of a squash merge that may have replaced the fix that the first one describes.
_REPLACES = re.compile(r"(?i)\b(?:instead\s+of|rather\s+than|replac\w+|rework\w*|revert\w*)\b")
_BOILERPLATE = re.compile(
    r"(?im)^(?:This reverts commit \w+(?:,\s+reversing\s+changes made to \w+)?[.,]?"
    r"|Reverts \S*#\d+|, reversing\s+changes made to \w+\.?"
    r"|(?:also )?(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?|refs?|see(?: also)?|bug|follow-up to):? "
    r"+(?:\S*#\d+|[a-z]+-\d+|https?://\S+"
    r"|[0-9a-f]{7,64}\b)(?:[ ,]+\S*#\d+)*(?: \(.*\))?\.?$"
    r"|[a-z]+(?:-[a-z]+)+: .*|\W*generated with .*|#+ .*|[-=]{3,}$|[-*] \[[ x]\] .*)"
    r"|<!--(?s:.*?)-->"
)
_HOUSEKEEPING = re.compile(
    r"(?i)\W*(?:also\b|while (?:at it|here|there)|(?:tested|verified|testing|tests?|test plan)\b"
    r"|(?:add|update|include|extend)\w* .{0,60}?\b(?:tests?|coverage|changelog|docs|readme)\b"
    r"|(?:a |the |new )*(?:regression|unit) tests?\b|all \S* ?tests|thanks\b|sorry\b|\w+[.!]$)"
)
_LIST_ITEM = re.compile(r"\s*(?:[-*•]|\d+[.)]) ")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\d\.)\s+(?=[A-Z`_])")


class Explanation(NamedTuple):
    """The quoted passage, and which parts of a lesson it has."""

    text: str
    symptom: bool
    cause: bool
    named_cause: bool
    happened: bool  # It reports a fault that was seen, not one that it foresees.
    remedy: bool


def explain(subject: str, body: str, *, must_have_happened: bool = False) -> Explanation | None:
    """Return the message's account of the problem, or None if it has none or is only a guess."""
    if must_have_happened and not _HAPPENED.search(" ".join(body.split())):
        return None
    message = main_message(subject, body)
    if not message or _REPLACES.search(body.partition(message)[2]):
        return None
    paragraphs = list(_paragraphs(message))
    if not any(map(_states_problem, paragraphs[:_MAX_PROBLEM_DEPTH])):
        return None
    if _DOUBT.search(" ".join(paragraphs)):
        return None
    text = _within_limit(paragraphs)
    named = bool(_NAMED_CAUSE.search(text))
    cause = named or any(_CAUSE.search(p) and _OLD_BEHAVIOUR.search(p) for p in text.split("\n"))
    symptom = bool(_SYMPTOM.search(text))
    happened, remedy = bool(_HAPPENED.search(text)), bool(_REMEDY.search(text))
    return Explanation(text, symptom, cause, named, happened, remedy)


def names_symptom(subject: str) -> bool:
    """Return whether a subject says what went wrong."""
    return bool(_SYMPTOM.search(subject))


def _paragraphs(message: str) -> Iterator[str]:
    """Yield each paragraph unwrapped, without trailers and remarks about tests or chores."""
    for block in re.split(r"\n\s*\n", _BOILERPLATE.sub("", message)):
        if not (block := block.strip("\n")).strip() or re.fullmatch(r"https?://\S+", block):
            continue
        if block.startswith(("  ", "\t", "```")) and not _LIST_ITEM.match(block):
            yield block  # Code or output.
            continue
        items = re.split(rf"\n(?={_LIST_ITEM.pattern})", block)
        if _HOUSEKEEPING.match(items[0]) and items[0].endswith(":"):
            continue
        texts = (_without_housekeeping(" ".join(item.split())) for item in items)
        if kept := list(filter(None, texts)):
            yield "\n".join(kept)


def _without_housekeeping(text: str) -> str:
    sentences = _SENTENCE_END.split(text)
    return " ".join(each for each in sentences if not _HOUSEKEEPING.match(each))


def _states_problem(paragraph: str) -> bool:
    """Return whether prose states a symptom or a cause. A list of changes does neither."""
    prose = (line for line in paragraph.split("\n") if not _LIST_ITEM.match(line))
    return any(cue.search(line) for line in prose for cue in (_SYMPTOM, _NAMED_CAUSE, _CAUSE))


def _within_limit(paragraphs: list[str]) -> str:
    """Return the first paragraphs that fit, whole, without one that announces what was cut."""
    kept: list[str] = []
    for paragraph in paragraphs:
        if len("\n\n".join([*kept, paragraph])) > _MAX_LENGTH:
            while kept and _LIST_ITEM.match(paragraph) and _LIST_ITEM.match(kept[-1]):
                kept.pop()  # Half a list would mislead.
            break
        kept.append(paragraph)
    while kept and (kept[-1].endswith(":") or "\n".join(kept).count("```") % 2):
        kept.pop()
    return "\n\n".join(kept)
