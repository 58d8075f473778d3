"""Removing secrets from text.

Every pattern starts at a literal or at the edge of a run, and its repeats are possessive or
bounded, so the time is linear in the length of the text.
"""

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

REDACTED = "[REDACTED]"

# Keys with a known prefix. `~` stands for a letter or a digit.
_TOKENS = {
    "GitHub token": r"gh[pousr]_~{20,}+|github_pat_\w{20,}+",
    "GitLab token": r"gl(?:pat|ptt|rt|dt|cbt)-[\w.-]{20,}+",
    "AWS key": r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?!~)",
    "Google key": r"AIza[\w-]{30,}+|ya29\.[\w.-]{20,}+|GOCSPX-[\w-]{20,}+",
    "Slack token": r"(?:xox[abeprs]|xapp)-[\w-]{10,}+",
    "Stripe key": r"[sr]k_(?:live|test)_~{10,}+|whsec_~{20,}+",
    "model API key": (
        r"sk-(?:(?:ant|proj|or|svcacct|admin)-[\w-]{16,}+|~{20,}+[\w-]*+)"
        r"|(?:hf|gsk|r8)_~{30,}+|(?:xai|pplx|m0)-~{30,}+|sm_~{20}\w{10,}+"
        r"|nvapi-[\w-]{40,}+|tvly-[\w-]{30,}+|lsv2_(?:pt|sk)_\w{30,}+"
    ),
    "package registry token": (
        r"npm_~{30,}+|pypi-[\w-]{40,}+|rubygems_~{40,}+|dckr_pat_[\w-]{20,}+|oy2[a-z0-9]{43}"
    ),
    "SendGrid key": r"SG\.[\w-]{16,64}+\.[\w-]{16,}+",
    "Twilio key": r"SK[0-9a-f]{32}(?!~)",
    "Telegram token": r"\d{8,10}:AA[\w-]{30,}+",
    "service token": (
        r"do[opr]_v1_~{40,}+|shp(?:at|ss|ca|pa)_~{30,}+|hv[sb]\.[\w-]{24,}+|lin_api_~{30,}+"
        r"|(?:ntn|secret)_~{40,}+|sq0(?:atp|csp)-[\w-]{20,}+|dapi[0-9a-f]{32}|key-[0-9a-f]{32}"
        r"|glsa_\w{30,}+|glc_[\w=+/]{30,}+|sntry[su]_[\w=+/]{30,}+|ATATT[\w=-]{30,}+|sbp_~{30,}+"
        r"|PMAK-[\w-]{30,}+|dp\.(?:pt|st)\.[\w.]{30,}+|tskey-[\w-]{20,}+|figd_[\w-]{30,}+"
        r"|sq[apu]_[0-9a-f]{40}|(?:bkua_|pul-)[0-9a-f]{40}|NRAK-[A-Z0-9]{27}|CCIPAT_\w{40,}+"
        r"|sb_secret_[\w-]{30,}+|pscale_(?:pw|tkn)_[\w.-]{30,}+"
        r"|AGE-SECRET-KEY-1~{50,}+|[0-9a-f]{32}-us\d\d?(?!~)|~{14}\.atlasv1\.[\w-]{40,}+"
    ),
    "JWT": r"eyJ[\w-]{6,}+\.[\w-]{6,}+\.[\w-]*+",
}

_NAME = (
    r"pass(?:word|wd|phrase)|pwd|(?<=[_.-])pass|secret|token|credentials?|(?<=_)auth"
    r"|(?:api|access|private|secret|account|signing|encryption|master|license|auth)[_ -]?key"
)
_VALUE = r"""(?P<secret>"[^"\n]{1,4096}+"|'[^'\n]{1,4096}+'|[^\s"'`]{1,4096}+)"""
_XML_ELEMENT = rf"<(?i:{_NAME})>(?P<secret>[^<\n]{{1,4096}}+)</"
_KEY_LINE = r"-----(?:BEGIN|END) [A-Z0-9 ]{0,30}?PRIVATE KEY(?: BLOCK)?-----"

# Values that are not secrets: a variable, a blank to fill in, a type name.
_PLACEHOLDER = (
    r"(?i)\$[{(]|\$\w+$|%\(?\w*\)?s$|%\w+%|[<{\[(]|(?:[*.…_-]+|x+)$|your[_ -]"
    r"|(?:true|false|null|none|nil|undefined|&?(?:secret)?(?:str|string|bytes)|int|bool|required"
    r"|optional|empty|on|off|yes|no|[01]|file|path|value|ok|done|passed|failed"
    r"|unset|password|passwd|pass|pwd|secret|token|read|write|inherit|include|omit|same-origin)$"
)
_CODE = r"(?:await |new )?[&*]?[A-Za-z_]++(?:\w*+[(\[<]|->|::|(?:\??\.[A-Za-z_]+)+(?:[(\[]|$))"


class _Rule(NamedTuple):
    """Redacts the group `secret` of `pattern`, if the text has a hint and `applies` accepts it."""

    kind: str
    hints: tuple[str, ...]
    pattern: str
    applies: Callable[[re.Match[str]], bool] | None = None


def _unquoted(match: re.Match[str]) -> str:
    return match["secret"].strip("\"'").rstrip(",;:.)}\\")


def _is_literal(match: re.Match[str]) -> bool:
    """Return whether the match is an actual value, rather than a placeholder."""
    return bool(_unquoted(match)) and not re.match(_PLACEHOLDER, _unquoted(match))


def _looks_random(match: re.Match[str]) -> bool:
    value = _unquoted(match)
    mixed = re.search(r"\d", value) and re.search(r"[A-Za-z]", value)
    long = len(value) >= 20 and value.isalnum()
    is_code = re.match(_CODE, value) or re.fullmatch(r"\w+-[a-z]+ed", value)  # "base64-encoded"
    return _is_literal(match) and not is_code and len(value) >= 6 and bool(mixed or long)


def _is_gibberish(match: re.Match[str]) -> bool:
    """Return whether the value has a digit and is no word, name, path or UUID. For weak rules."""
    word = r"[A-Z]*+[a-z]{3,}+|[A-Z]{2,}+(?![a-z])|Id|To|By|v?\d++|[_/-][a-z]*+|="
    uuid = r"(?i:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"
    value = match["secret"]
    return bool(re.search(r"\d", value)) and not re.fullmatch(f"(?:{word})++|{uuid}", value)


def _is_login(match: re.Match[str]) -> bool:
    """Return whether `-u` gives a login. Docker uses it for a user and group, git for a branch."""
    line = match.string[max(match.start() - 200, 0) : match.start()].rpartition("\n")[2]
    return _is_literal(match) and ("curl" in line or not re.search(r"\b(?:docker|git) ", line))


def _is_assigned_secret(match: re.Match[str]) -> bool:
    value, name = _unquoted(match), match["name"]
    if not _is_literal(match) or re.match(r"(?:~|\.\.?|/[a-z]+)/[\w./-]*$", value):  # A path.
        return False
    # "token" has harmless meanings, as in a lexer, but "password" does not.
    unambiguous = name.isupper() or not re.match("(?i)token|credential|auth|pass$", name)
    if match["secret"][0] in "\"'":
        return unambiguous or _looks_random(match) or len(value) >= 16
    if name.isupper() and match["sign"] == "=":
        return not re.match(r"[\w.]+[(\[]", value)
    identifier = rf"(?i:[a-z_]*(?:{_NAME}))|[a-z]+(?:_[a-z]+)+"
    if re.match(_CODE, value) or re.fullmatch(identifier, value):
        return False
    ends_line = match.string[match.end() : match.end() + 1] in ("", "\n")
    symbols = len(value) >= 6 and bool(re.search(r"[!@#$%^&*+\d]", value))
    return _looks_random(match) or (unambiguous and (match["sign"] == "=" or ends_line or symbols))


def _is_email_address(match: re.Match[str]) -> bool:
    user, _, host = match["secret"].lower().partition("@")
    is_file_name = re.search(r"^\dx\.|\.(?:png|jpe?g|svg|[jt]sx?|service|patch)$", host)
    return user != "git" and not is_file_name


_RULES = (
    _Rule(
        "private key",
        ("private key",),
        rf"(?P<secret>{_KEY_LINE}(?:(?:[^-]|-(?!----))*+{_KEY_LINE}"
        r"|(?:(?:\s|\\n){0,40}+[A-Za-z0-9+/=]{16,}+)++))",
    ),
    _Rule(
        "webhook URL",
        ("hooks.slack.com", "/api/webhooks/", "/webhookb2/"),
        r"(?:hooks\.slack\.com/\w{1,20}/|discord(?:app)?\.com/api/webhooks/|\.com/webhookb2/)"
        r"(?P<secret>[\w/@-]{20,}+)",
    ),
    _Rule(
        "password in a URL",
        ("://",),
        r"://[^\s/:]{0,256}+:(?P<secret>[^\s/]{1,256})@(?=[\w\[])",
        _is_literal,
    ),
    _Rule("password in a URL", ("://",), r"://(?P<secret>[\w-]{20,256}+)@"),
    _Rule(
        "authorization header",
        ("authorization",),
        r"(?i:authorization[\"']?\]? {0,4}[:=] {0,4}[\"']?"
        r"(?:bearer|basic|token|apikey|negotiate) {1,4})"
        r"(?P<secret>[\w.~+/=-]{8,}+)",
    ),
    _Rule(
        "authorization header",
        ("bearer", "authorization"),
        r"(?i:\bbearer {1,4}|authorization[\"']?: {0,4}[\"']?)(?P<secret>[\w.~+/=-]{12,}+)",
        _looks_random,
    ),
    _Rule(
        "cookie",
        ("cookie",),
        r"(?i:cookie[\"']?: {0,4}[\"']?)(?P<secret>[\w.-]{1,64}+=[^\s\"';]{8}[^\n\"']*+)",
    ),
    _Rule(
        "query string",
        ("?",),
        r"(?:://|(?<![^\s\"'`(=])/)(?:(?!://)[^\s?\"'`<>(=]){0,512}+\?"
        r"(?P<secret>[\w.%\[\]&-]{1,128}+=[^\s\"'`<>)#]*+)",
    ),
    _Rule(
        "password or key",
        ("pass", "pwd", "secret", "token", "credential", "key", "_auth"),
        rf"(?P<name>(?i:{_NAME}))(?i:[_-]?(?:base|value|prod|live|dev|test|\d))?"
        rf"\\?[\"'`*\]]{{0,2}}"
        rf"(?:: ?str(?:ing)?)?(?P<sign>[ \t]{{0,16}}(?::=|=>|=(?!=)|:(?!:))[ \t*`]{{0,16}})"
        rf"\\?{_VALUE}",
        _is_assigned_secret,
    ),
    _Rule(
        "password or key",
        ("pass", "secret", "token", "key"),
        rf"(?i:--[a-z-]{{0,20}}?(?:{_NAME}) |\b(?:password|passphrase|api key) (?:is |was )?)"
        rf"`?{_VALUE}",
        _looks_random,
    ),
    _Rule(
        "password or key",
        ("-u ", "--user "),
        r" (?:-u|--user) [\"']?[\w.@-]{1,64}+:(?P<secret>(?!\d+\s)[^\s\"']++)",
        _is_login,
    ),
    _Rule(
        "password or key",
        ("mysql", "login", "sshpass", "redis-cli", "identified by"),
        r"\b(?:mysql\w{0,8} [^\n]{0,80}?(?<= )-p(?! )|(?:login [^\n]{0,80}?(?<= )|sshpass )-p "
        rf"|redis-cli [^\n]{{0,80}}?(?<= )-a |IDENTIFIED BY (?=')){_VALUE}",
        _is_literal,
    ),
    # A name and its value as two fields, as in Kubernetes, ECS and XML settings.
    _Rule(
        "password or key",
        ("value",),
        rf"(?i:(?:name|key)[\"']?[:=] ?[\"']?[\w.-]{{0,40}}?(?:{_NAME})[\"']?,?\s{{1,40}}+"
        r"[\"']?value[\"']?[:=] ?[\"']?)(?P<secret>[^\s\"']{1,4096}+)",
        _is_literal,
    ),
    # Weaker evidence: ambiguous names, and names with no assignment before their value.
    _Rule(
        "password or key",
        ("pass", "secret", "token", "key", "auth", "_pat", "_pw", "密"),
        rf"(?:(?i:{_NAME}|密[码钥])(?: is| was|\((?=[\"']))?[\s\"'`,|:：]{{1,12}}+"
        r"|(?i:(?<!cache)(?<!public)[_-](?:key(?:-data)?|pat|pw)|\"auth)[\"']? ?[:=] ?[\"']?)"
        r"(?:base64:)?(?P<secret>[A-Za-z0-9+/_-]{12,4096}+=*+)(?![(@]|\.\w)",
        _is_gibberish,
    ),
    _Rule("password or key", ("</",), _XML_ELEMENT, _is_literal),
    _Rule(
        "e-mail address",
        ("@",),
        r"(?<![\w.%+-])(?P<secret>[\w.%+-]{1,64}+@(?:[\w-]{1,63}+\.){1,8}[A-Za-z]{2,24}+)"
        r"(?![\w/-]|\.\w|:[\w/~])",
        _is_email_address,
    ),
)


@cache
def _token_pattern() -> re.Pattern[str]:
    shapes = "|".join(f"({shape})" for shape in _TOKENS.values()).replace("~", "[A-Za-z0-9]")
    # An escape such as `\n`, `%20` or a colour code may stand right before a key.
    start = (
        r"(?:(?<![A-Za-z0-9])(?<![\w-]-(?=eyJ))(?<!_(?=eyJ))"
        r"|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=\dm(?!eyJ)))"
    )
    return re.compile(f"{start}(?:{shapes})", re.ASCII)


def redact(text: str, *, addresses: bool = True) -> tuple[str, list[str]]:
    """Return `text` without its secrets, and the kinds removed. A second pass changes nothing.

    Without `addresses`, e-mail addresses and query strings stay: an instruction may need them.
    """
    kinds: dict[str, None] = {}

    def redact_token(match: re.Match[str]) -> str:
        kinds[list(_TOKENS)[(match.lastindex or 1) - 1]] = None
        return REDACTED

    def apply(rule: _Rule, text: str) -> str:
        def redact_secret(match: re.Match[str]) -> str:
            value, whole = match["secret"], match[0]
            if value.strip("\"'") == REDACTED or (rule.applies and not rule.applies(match)):
                return whole
            kinds[rule.kind] = None
            quote = value[0] if value[0] in "\"'" else ""
            start, end = (position - match.start() for position in match.span("secret"))
            return f"{whole[:start]}{quote}{REDACTED}{quote}{whole[end:]}"

        return re.sub(rule.pattern, redact_secret, text)

    lowered = text.lower()
    if re.search(r"[\w.:-]{15}", text):
        text = _token_pattern().sub(redact_token, text)
    for rule in _RULES:
        wanted = addresses or rule.kind not in ("e-mail address", "query string")
        if wanted and any(hint in lowered for hint in rule.hints):
            text = apply(rule, text)
    return text, list(kinds)
