"""Extract the prose and rules from GitHub Markdown, without templates, images and quotes."""

import re

from hardwon.plugin import one_line, shorten
from hardwon_plugins.learners.fences import outside_fences
from hardwon_plugins.learners.tool_output.repo_view import RepoView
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


def sections(markdown: str, repo: RepoView) -> list[tuple[str, str]]:
    """Return (heading, text) pairs. Text before the first heading gets an empty heading."""
    found: list[tuple[str, list[str]]] = [("", [])]
    for line in _prose_lines(markdown, repo):
        if heading := re.fullmatch(r"#{1,6} ++(.*)|\*\*([^*]{1,60})\*\*:?", line):
            found.append(((heading[1] or heading[2] or "").strip(" :#*"), []))
        else:
            found[-1][1].append(line)
    texts = ((title, re.sub(r"\n{3,}", "\n\n", "\n".join(x)).strip()) for title, x in found)
    return [(title, text) for title, text in texts if text]


def _prose_lines(markdown: str, repo: RepoView) -> list[str]:
    """Return the author's lines of prose, stopping at any pasted hardwon report."""
    lines = shorten(markdown, _MAX_TEXT).replace("\r\n", "\n").split("\n")
    unquoted = [line for line in lines if not line.lstrip().startswith(">")]
    end = next((n for n, line in enumerate(unquoted) if _OWN_REPORT.match(line.strip())), None)
    text = repo.sanitize("\n".join(unquoted[:end]))
    for opening, closing in _HIDDEN:
        first, *rest = text.split(opening)
        text = first + "".join(part.partition(closing)[2] for part in rest)
    prose = outside_fences(_NOISE.sub("", text).split("\n"), ("```", "~~~"))
    return [line.rstrip() for line in prose if not _SKIPPED_LINE.match(line)]


def sentences(text: str) -> list[str]:
    parts = re.split(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.) |(?<=[。！？])|\n", text)
    return [line for part in parts if (line := one_line(part).lstrip("-*• "))]


# Wording that states a rule: an instruction, a prohibition or a team convention.
_RULE = re.compile(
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


def rule_in(text: str, *, strict: bool = False) -> str:
    """Return the first rule or, unless `strict`, the first request with a reason, or ""."""
    candidates = list(filter(_could_be_rule, sentences(text)))
    rules = (each for each in candidates if _RULE.search(each.replace("’", "'")))
    requests = filter(_REQUEST.search, candidates if not strict and _REASON.search(text) else [])
    return next(rules, "") or next(requests, "")


def _could_be_rule(sentence: str) -> bool:
    long_enough = len(sentence.split()) > 3 or (len(sentence) > 8 and not sentence.isascii())
    return long_enough and len(sentence) < 600 and not _NO_RULE.match(sentence.replace("’", "'"))


def routes_in(text: str) -> tuple[str, ...]:
    """Return the routes in the text that follow an HTTP method or start with `/api/`."""
    route = r"(?:\b(?:GET|POST|PUT|PATCH|DELETE) (?=/)|(?<![\w./])(?=/api/))(/[\w/{}:-]++)"
    return tuple(dict.fromkeys(each.rstrip(":") for each in re.findall(route, text)))[:10]
