"""Split text into sentences, and classify them as instructions or template placeholders."""

import re
from itertools import accumulate

from hardwon.plugin import one_line, shorten

MAX_TITLE = 120
_MAX_LIST = 600
COLONS = (":", "：")

PAST = re.compile(r"\b(?:\w\w+[^e\W]ed|was|were|had|did|went|took|got|ran|came|broke)\b")

# A quoted log line, a single word, or a pointer to something that is not quoted.
NOISE = re.compile(
    r'(?i)\W{0,3}(?:\{"|\[?\d{4}-\d\d-\d\dT|https?://|link to |see \S+(?:$| for ))|\S+$(?<=[ -~])'
    r"|.*\b(?:viewed|found|seen|available|sign up|click) here\W*$"
)
_SENTENCE_END = re.compile(
    r"`[^`]*`|[.!?][\"')”]?\s+(?=[^\sa-z])(?!\d\d?(?:st|nd|rd|th)\b)|\. (?=[a-z]{2})|[。！？]"
)
_FIRST_WORD = re.compile(r"(?:I|We|They?|This|That|It|An?|Do|Don't|Never|Always|Use|Run|If|When) ")
_ABBREVIATION = re.compile(
    r"(?i)(?:\b(?:e\.g|i\.e|etc|vs|cf|approx|incl|no|fig|jan|feb|aug|sept?|oct|nov|dec)"
    r"|\s\d\d?|\.\.)$"
)

_REQUIREMENT = re.compile(
    r"(?i)\b(?:must|never|always|should(?:n['’]t)?|shall|do not|don['’]t|avoid|prefer(?:red)?"
    r"|prohibited|required|mandatory|make sure|be sure|ensure|not allowed|ha(?:ve|s) to|needs? to"
    r"|forbidden|from now on|going forward|in future|next time"
    r"|muss|müssen|niemals|immer|doit|doivent|jamais|toujours|debe|deben|nunca|siempre|sempre"
    r"|всегда|никогда|нельзя|долж[её]?н\w?)\b"
    r"|必须|必須|禁止|不要|不得|不能|不用|不可|务必|应该|应当|避免|确保|严禁|一律|优先|必ず|こと$|しない"
    r"|ください|반드시|금지|해야"
)
_VERBS = (
    "add|adhere|aim|annotate|apply|ask|assume|ban|base|be|break|build|bump|call|catch|check|choose"
    "|clean|co-?locate|comment|commit|configure|confirm|conform|consider|convert|cover|create|declare"
    "|default|define|delete|describe|disable|document|edit|enable|end|enforce|escape|explain|export"
    "|expose|extend|extract|fail|favou?r|fix|focus|follow|format|generate|give|group|guard|handle"
    "|implement|import|include|indent|inject|install|keep|leave|let|limit|link|lint|load|log"
    "|maintain|make|mark|match|mention|minimi[sz]e|mirror|mock|move|name|no|omit|only|open"
    "|optimi[sz]e|organi[sz]e|pass|pin|place|please|prefix|preserve|prioriti[sz]e|provide|push|put"
    "|raise|read|rebase|refactor|regenerate|register|reject|rely|remember|remove|rename|replace"
    "|report|require|respect|respond|return|reuse|review|run|sanitize|separate|set|sign|skip|sort"
    "|specify|split|squash|start|stay|stick|stop|store|structure|target|tell|test|throw|treat|try"
    "|update|use|utili[sz]e|validate|verify|wait|wrap|write"
)
# Many of these verbs are also nouns: "Test files are…" and "Build: …" are not instructions.
_IMPERATIVE = re.compile(
    rf"(?i)(?:^\W{{0,4}}|[,:;—] |\. )(?:{_VERBS}) (?!(?:[\w-]+ )?(?:is|are|was|were|has|lives?)\b)"
    r"\S|(?:^|[，：])请?使用"
)

_PLACEHOLDER = re.compile(
    r'(?i)\{\{[^{}]{0,80}\}\}|\{(?!")[^{}]{2,200}\}|\[(?!REDACTED\])[^\[\]]{1,200}\]'
    r"|<[^<>=]{2,200}>|\bHH:MM\b|\b(?:YYYY|MM|DD)(?:[-/](?:YYYY|MM|DD)){2}\b"
    r"|\b(?:TBD|TBC|TBA|TODO|N/A|none|X{2,})\b|待补充|待定"
)
_PROMPT = re.compile(
    r"(?i)\W{0,3}(?:(?:please |briefly |clearly )?(?:describe|explain|summari[sz]e|outline|state"
    r"|capture|list|fill (?:in|out)|insert|enter) (?:the|what|how|why|any|all|each|key|of|in|here"
    r"|your|a|an|who|when|and)\b"
    r"|(?:provide|give|write|include|add) (?:an? )?(?:brief|short|high-level|detailed|summary|one)"
    r"|(?:an? |one )?(?:brief|short|quick|detailed|concise|one|high-level|chronological)\b"
    r"[\w ,-]{0,24}(?:summary|description|overview|explanation|paragraph|sentences?|account)\b"
    r"|ideally these should|every action item should|optional section|bulleted list"
    r"|(?:a couple|a few|one or two) (?:of )?sentences?"
    r"|(?:summary|description|explanation) of (?:what|the incident|how)"
    r"|(?:this section|use this template|copy this|things that (?:went|could)|these are (?:only"
    r"|good things)|for example\W*$|the (?:change|issue) (?:that we're proposing|motivating this))"
    r"|lorem ipsum|简要描述|简述|请描述|请填写)"
)


def sentences(text: str) -> list[str]:
    """Split a paragraph into sentences. A line break may end one; a full stop in code does not."""
    runs: list[list[str]] = [[]]
    for line in text.split("\n"):
        last = runs[-1][-1] if runs[-1] else ""
        unwrapped = len(last) > 130 and line[:1].isupper()
        if last[-1:].isalnum() and (unwrapped or _FIRST_WORD.match(line)):
            runs.append([])
        runs[-1].append(line.strip())
    return [sentence for run in runs for sentence in _split_at_punctuation(one_line(" ".join(run)))]


def _split_at_punctuation(text: str) -> list[str]:
    found, start = [], 0
    for end in _SENTENCE_END.finditer(text):
        before = text[max(start, end.start() - 8) : end.start()]
        if end[0][0] != "`" and not (end[0][0] == "." and _ABBREVIATION.search(before)):
            found.append(text[start : end.end()].strip())
            start = end.end()
    return [*found, text[start:]] if text[start:] else found


def with_list(lead: str, items: list[str]) -> str:
    """Return an introduction and its items as one statement, which says if any are left out."""
    items = [item.rstrip(".;,。") for item in items]
    kept = max(1, sum(length <= _MAX_LIST for length in accumulate(map(len, items))))
    more = [f"and {len(items) - kept} more"] if items[kept:] else []
    return f"{lead.rstrip(':：')}: {'; '.join(items[:kept] + more)}."


def with_full_stop(text: str) -> str:
    """Return `text` with a full stop added, unless it ends in punctuation."""
    return text if not text or text.rstrip("\"')”")[-1:] in tuple(".!?;:…。！？：") else f"{text}."


def as_title(text: str) -> str:
    """Return the first sentence as a title: capitalised, cut at a clause if long, no full stop."""
    title = next(iter(sentences(text[:1000])), "").rstrip(" .:。：")
    if len(title) > MAX_TITLE:
        breaks = re.finditer(r"[;；]| [—–-] | \(|,? (?:because|so|which) ", title[:MAX_TITLE])
        heads = [title[: each.start()] for each in breaks if each.start() > 20]
        heads = [x for x in heads if x.count("`") % 2 == 0 and x.count("(") == x.count(")")]
        heads = [head for head in heads if is_directive(head) == is_directive(title)]
        title = heads[-1] if heads else shorten(title, MAX_TITLE)
    return title[0].upper() + title[1:] if re.match(r"[a-z]+ ", title) else title


def word_count(text: str) -> int:
    """Count the words. Two characters of Chinese or Japanese count as one word."""
    return len(text.split()) + len(re.findall("[\u3040-\u30ff\u4e00-\u9fff]{2}", text))


def _without_code(text: str) -> str:
    """Replace each code span with a placeholder, so that its words are not matched."""
    return re.sub("`[^`]*`", "`_`", text)


def is_mandatory(text: str) -> bool:
    """Return whether the text says what must, or must not, be done."""
    return bool(_REQUIREMENT.search(_without_code(text)))


def is_directive(text: str) -> bool:
    """Return whether the text states a requirement or uses the imperative."""
    return is_mandatory(text) or bool(_IMPERATIVE.search(_without_code(text)))


def has_placeholder(text: str) -> bool:
    """Return whether the text contains a template placeholder, such as `[date]` or `TBD`."""
    return bool(_PLACEHOLDER.search(_without_code(text)))


def is_unfilled(text: str) -> bool:
    """Return whether the text is only a template's placeholder, question or writing prompt."""
    has_words = re.search(r"[^\W\d]", _PLACEHOLDER.sub("", _without_code(text)))
    questions = (sentence.endswith(("?", "？")) for sentence in sentences(text))
    return not has_words or bool(_PROMPT.match(text)) or all(questions)
