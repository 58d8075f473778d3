"""What people wrote on GitHub, without the templates, pictures and quotes around it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hardwon.plugin import one_line, shorten
from hardwon_plugins.learners.machine.places import Places
from hardwon_plugins.renderers.markdown import MARKER
from hardwon_plugins.renderers.wording import UNTRUSTED

_MAX_TEXT = 30_000
_OWN_REPORT = re.compile(rf"{MARKER}|<hardwon-memory |#+ Lessons for this change|.*{UNTRUSTED}")
_HIDDEN = (("<!--", "-->"), ("<details", "</details>"))
_NOISE = re.compile(
    r"!\[[^\[\]]*+\]\([^()]*+\)|</?(?:img|br|p|div|sub|sup|a|b|video|summary)\b[^<>]*+>"
)
_SKIPPED_LINE = re.compile(
    r"(?i)\s*+(?:>|\||[-*_=]{3,}\s*$|https?://\S++$|(?:signed-off|co-authored)-by:|/?cc\b|🤖"
    r"|\W*(?:close|fixe|resolve)[sd]?:? (?:\S*#\d+|https://\S+)\W*$|n/?a\.?$)"
)


def sections(markdown: str, places: Places) -> list[tuple[str, str]]:
    """Each heading with the prose under it. The text before any heading has an empty one."""
    found: list[tuple[str, list[str]]] = [("", [])]
    for line in _own_lines(markdown, places):
        if heading := re.fullmatch(r"#{1,6} ++(.*)|\*\*([^*]{1,60})\*\*:?", line):
            found.append(((heading[1] or heading[2] or "").strip(" :#*"), []))
        else:
            found[-1][1].append(line)
    texts = ((title, re.sub(r"\n{3,}", "\n\n", "\n".join(x)).strip()) for title, x in found)
    return [(title, text) for title, text in texts if text]


def _own_lines(markdown: str, places: Places) -> Iterator[str]:
    """The lines that the author wrote as prose, up to any report of hardwon's that they pasted."""
    lines = shorten(markdown, _MAX_TEXT).replace("\r\n", "\n").split("\n")
    unquoted = [line for line in lines if not line.lstrip().startswith(">")]
    end = next((n for n, line in enumerate(unquoted) if _OWN_REPORT.match(line.strip())), None)
    text = places.clean("\n".join(unquoted[:end]))
    for opening, closing in _HIDDEN:
        first, *rest = text.split(opening)
        text = first + "".join(part.partition(closing)[2] for part in rest)
    fenced = False
    for line in _NOISE.sub("", text).split("\n"):
        if line.lstrip().startswith(("```", "~~~")):
            fenced = not fenced
        elif not (fenced or _SKIPPED_LINE.match(line)):
            yield line.rstrip()


def sentences(text: str) -> list[str]:
    parts = re.split(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.) |(?<=[。！？])|\n", text)
    return [line for part in parts if (line := one_line(part).lstrip("-*• "))]


# A rule, however it is meant: an order, a ban or a team's custom.
_FIRM = re.compile(
    r"""\b(?:
        must(?!\ (?:have\ (?:been|\w+ed)|admit|say)) | mustn't | should\ (?:always|never)
      | we\ (?:always|never|only|prefer|use|avoid|require|(?:don't|do\ not)\ (?:use|allow|want))
      | not\ (?:allowed|permitted|safe) | by\ convention | (?:our|the)\ (?:convention|rule)\ is
      | as\ a\ rule
    )\b
    | (?:^ | [,;:—]\  | \ -\  | \b(?:please|so|and|but)\ ) (?:
        always | never(?!\ mind) | avoid | prefer
      | (?:do\ not|don't)
        (?!\ (?:worry|bother|think|know|mind|merge|see|have|need|understand|hesitate|get\ me))
    )\ \S
    | 必须 | 禁止 | 不要 | 不得 | 务必
    """,
    re.VERBOSE | re.IGNORECASE,
)
# A request, which is a rule only when it comes with its reason.
_REQUEST = re.compile(
    r"(?i)\b(?:should(?:n't)?|needs? to|has to|have to|make sure|ensure|be careful|instead of"
    r"|rather than|can't|cannot)\b|^(?:please )?(?:use|keep|call|wrap|pass)\b"
)
_REASON = re.compile(
    r"(?i)\b(?:because|otherwise|since|or else|so that|or (?:we|it|they|the \w+) (?:will|would)"
    r"|to (?:avoid|prevent)|(?:will|would|can) (?:break|leak|deadlock|crash|fail|cause))\b"
)
_NO_RULE = re.compile(
    r"(?i).*[?？]$|\W*(?:nit|optional|minor)\b|I(?:'ve|'d|'m| have)? (?!think (?:we|this|it) )"
    r"|.*\b(?:this PR|follow-?up|before merging|rebase|changelog entry|lgtm|not sure|maybe)\b"
)


def rule_in(text: str, *, firm: bool = False) -> str:
    """The first sentence that states a rule or, unless `firm`, a request with its reason."""
    plain = [x for x in sentences(text) if len(x) < 600 and not _NO_RULE.match(x.replace("’", "'"))]
    plain = [x for x in plain if len(x.split()) > 3 or (len(x) > 8 and not x.isascii())]
    rules = (x for x in plain if _FIRM.search(x.replace("’", "'")))
    requests = filter(_REQUEST.search, plain if not firm and _REASON.search(text) else [])
    return next(rules, "") or next(requests, "")


def routes_in(text: str) -> tuple[str, ...]:
    """The routes that a text names: those with a method, and those under `/api`."""
    route = r"(?:\b(?:GET|POST|PUT|PATCH|DELETE) (?=/)|(?<![\w./])(?=/api/))(/[\w/{}:-]++)"
    return tuple(dict.fromkeys(each.rstrip(":") for each in re.findall(route, text)))[:10]
