"""The rules that find a secret by the text around it.

Every pattern starts at a literal or at the edge of a run, and its repeats are possessive or
bounded, so the time is linear in the length of the text.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from hardwon._model import redact_values as values
from hardwon._model.redact_values import NAME, REDACTED, SUFFIX

ADDRESS_KINDS = ("e-mail address", "query string")
LONG_WORD = "LONG WORD"  # The hint that a text has a word of 32 characters or more.

_MAX_RESCAN = 4096
_PASSWORD = "password or key"
_KUBERNETES_SECRET = r"""kind"?: {0,8}+["']?Secret\b"""
_INDENTED_BLOCK = r"(?P<secret>[^\n]++(?:\n(?P=indent)[^\n]++)*+)"
_NAME_HINTS = (
    "pass",
    "pwd",
    "secret",
    "token",
    "credential",
    "key",
    "_auth",
    "_pw",
    "sonar.",
    "contrase",
)
_NAMED = rf"(?P<name>(?i:{NAME})){SUFFIX}"
_QUOTED = r""""(?:\\"(?=[^\s,:}\]])|[^"\n]){1,4096}+"|'[^'\n]{1,4096}+'"""
_VALUE = rf"""(?P<secret>{_QUOTED}|[^\s"'`]{{1,4096}}+)"""
_SIGN = (
    r"\\?[\"'`*\]]{0,2}(?:: ?str(?:ing)?|\[\d{0,4}\])?"
    r"(?P<sign>[ \t]{0,16}(?::=|\?=|=>|=(?!=)|:(?!:))[ \t*`]{0,16})"
)
_KEY_LINE = r"----[- ](?:BEGIN|END) ?[A-Z0-9 ]{0,30}?PRIVATE KEY(?: BLOCK)?[- ]----"
_NAME_AND_SIGN = rf"(?:{'|'.join(_NAME_HINTS)})[^\s:=]{{0,200}}+[ \t?]{{0,17}}+[:=]"
_DIGIT_IN_A_RUN = r"\d(?:[\w+/=-]{6}|(?<=[\w+/=-]{7}))"  # Any run of 12 with a digit has this.
_QUERY = (
    r"(?:://|(?<![^\s\"'`(=])/)(?:(?!://)[^\s?\"'`<>(=]){0,512}+\?"
    r"(?P<secret>[\w.%\[\]&-]{1,128}+=[^\s\"'`<>)#]*+)"
)
# Programs, and the option after which each takes a password.
_PASSWORD_OPTIONS = {
    "mysql|mysqldump|mysqladmin|mysqlimport|mysqlcheck|mysqlsh|mariadb|7z": "-p(?! )",
    "login|sshpass|mongo|mongosh|mongodump|mongorestore|mongoexport|mongoimport": "-p ",
    "sqlcmd|bcp|osql|isql|tsql|zip|unzip|mosquitto_pub|mosquitto_sub|ipmitool": "-P ?",
    "redis-cli": "-a ",
    "ldapsearch|ldapadd|ldapmodify|ldapdelete|ldapwhoami": "-w ",
    "keytool|jarsigner": "-(?:src|dest)?(?:store|key)pass ",
    "openssl": "pass:",
    "smbclient": r"-U [\w.\\/-]{1,64}+%",
}


def declares_kubernetes_secret(text: str) -> bool:
    """Return whether YAML, or a line of it, makes a manifest one whose values are all secret."""
    return bool(re.search(_KUBERNETES_SECRET, text))


def _is_no_template(match: re.Match[str]) -> bool:
    return "{{" not in match["secret"] and "${" not in match["secret"]


class Rule(NamedTuple):
    """Finds the group `secret` of `pattern`, if the text has a hint and `applies` accepts it."""

    kind: str
    hints: tuple[str, ...]
    pattern: str
    applies: Callable[[re.Match[str]], bool] | None = None
    needs: str = ""  # A quick pattern. The rule finds nothing unless the lowered text has it.

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Yield the start, the end and the kind of each secret, without its quotes."""
        pattern, position = re.compile(self.pattern), 0
        while match := pattern.search(text, position):
            value, (start, end) = match["secret"], match.span("secret")
            position = match.end()
            if value.strip("\"'") != REDACTED and (not self.applies or self.applies(match)):
                quoted = len(value) > 2 and value[0] == value[-1] and value[0] in "\"'"
                yield start + quoted, end - quoted, self.kind
            elif len(value) < _MAX_RESCAN and (separator := re.search("[,;&]", value)):
                position = start + separator.end()  # As in `token_type=bearer&token=...`.


class _QueryRule(Rule):
    """Finds the secret values in a query string, and leaves its harmless parameters."""

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        parameter = re.compile(r"([^&=]*+)=?([^&]*+)")
        for query in re.finditer(self.pattern, text):
            for match in parameter.finditer(text, *query.span("secret")):
                if values.is_secret_parameter(match[1], value := match[2].rstrip(".,;")):
                    yield match.start(2), match.start(2) + len(value), self.kind


WHOLE_QUERY = Rule("query string", ("?",), _QUERY)
RULES = (
    Rule(
        "private key",
        ("private key",),
        rf"(?P<secret>{_KEY_LINE}(?:(?:[^-]|-(?!---[- ]))*+{_KEY_LINE}"
        r"|(?:(?:\s|\\n){0,40}+[A-Za-z0-9+/=]{16,}+)++)"
        # Or only its end, as the context of a diff shows it.
        rf"|(?m:^)(?:[ \t@-]{{0,40}}+[A-Za-z0-9+/=]++\n){{1,100}}+ *+(?=-+ ?END){_KEY_LINE})",
    ),
    Rule(
        "private key",
        ("private-lines",),
        r"Private-Lines: \d{1,4}+\s{1,8}+(?P<secret>[\w+/=]{16,}+(?:\n[\w+/=]++(?![^\n]))*+)",
    ),
    # The values of a Kubernetes Secret, whatever their names are.
    Rule(
        _PASSWORD,
        ("kind:",),
        rf"{_KUBERNETES_SECRET}(?:(?!\n(?:---|kind:)|{_KUBERNETES_SECRET})(?s:.))*?"
        r"\n(?:data|stringData):\n"
        rf"(?P<indent> {{1,8}}+){_INDENTED_BLOCK}",
        _is_no_template,
    ),
    # kubectl sorts the keys, so it prints the values first, in YAML and in JSON.
    Rule(
        _PASSWORD,
        ("kind:",),
        rf"(?m)^(?P<keys> {{0,8}}+)data:\n(?P<indent>(?P=keys) {{1,8}}+){_INDENTED_BLOCK}"
        rf"(?=(?:\n *+immutable: \w++)?\n *+{_KUBERNETES_SECRET})",
        _is_no_template,
    ),
    Rule(
        _PASSWORD,
        ('"kind":',),
        r'"data": ?\{(?P<secret>[^{}]++)\}(?=,\s*+(?:"immutable": ?\w++,\s*+)?"kind": ?"Secret")',
    ),
    Rule(
        "webhook URL",
        ("hooks.slack.com", "/api/webhooks/", "/webhookb2/"),
        r"(?:hooks\.slack\.com/\w{1,20}/|discord(?:app)?\.com/api/webhooks/|\.com/webhookb2/)"
        r"(?P<secret>[\w/@+-]{20,}+)",
    ),
    # A password that holds a slash, before or after an @.
    Rule(
        "password in a URL",
        ("://",),
        r"://[^\s/:\[]{0,256}+:(?P<secret>[^\s/@]{0,256}+(?:@[^\s/@.:]{0,64}+)?/[^\s@\"'`]{0,256}+"
        r"(?:@[^\s@/.:]{1,64}+(?=@))?)"
        r"@(?=[\w\[])",
        values.is_url_password,
    ),
    Rule(
        "password in a URL",
        ("://",),
        r"://[^\s/:]{0,256}+:(?P<secret>[^\s/]{1,256})@(?=[\w\[])",
        values.is_literal,
    ),
    Rule("password in a URL", ("://",), r"://(?P<secret>[\w-]{20,256}+)@"),
    # Connection strings with no scheme, as Go's and Oracle's drivers take.
    Rule(
        "password in a URL",
        ("@tcp", "@unix(", "@("),
        r"(?<![\w.-])[\w.-]{1,64}+:(?!//)(?P<secret>[^\s\"'`]{1,256})@(?:tcp[46]?|unix)?\(",
        values.is_literal,
    ),
    Rule(
        "password in a URL",
        ("@",),
        r"(?<![^\s\"'=(])[\w.-]{1,64}+:(?!//)(?P<secret>[^\s\"'`@/]{1,256}+)@[\w.-]{1,99}+:\d{2,5}\b",
        values.is_literal,
    ),
    Rule(
        "password in a URL",
        ("oracle:", "sqlplus"),
        r"(?:oracle:\w{3,4}:|sqlplus )\w{1,64}+/(?P<secret>[^\s@]{1,256}+)@",
        values.is_literal,
    ),
    Rule(
        "authorization header",
        ("authorization",),
        r"(?i:authorization[\"']?\]? {0,4}[:=] {0,4}[\"']?"
        r"(?:bearer|basic|(?:api-)?token|apikey|negotiate) {1,4})"
        r"(?P<secret>[\w.~+/=@-]{8,}+)",
    ),
    Rule(
        "authorization header",
        ("bearer", "authorization"),
        r"(?i:\bbearer {1,4}|authorization[\"']?: {0,4}[\"']?)(?P<secret>[\w.~+/=-]{12,}+)",
        values.looks_random,
    ),
    Rule(
        "cookie",
        ("cookie", "curl "),
        r"(?:(?i:cookies?[\"']?\]?(?::| ?=) {0,4})|--cookie[ =]|curl [^\n]{0,80}?(?<= )-b )[\"']?"
        r"(?P<secret>[\w.-]{1,64}+=(?:(?<==)\"[^\s\"]{1,4096}+\"|[^\n\"'`])*+)",
        values.has_secret_cookie,
    ),
    _QueryRule("query string", ("?",), _QUERY),
    # A YAML block: the lines that are indented as far as its first.
    Rule(
        _PASSWORD,
        (" |", " >"),
        rf"{_NAMED}[\"']?: {{1,8}}(?:[!&]\S{{1,40}}+ )?[|>][+\d-]{{0,2}}"
        rf"(?: {{1,8}}#[^\n]{{0,200}}+| {{0,8}})\n{{1,4}}"
        r"(?P<indent>[ \t]{1,80}+)(?P<secret>[^\n]++(?:\n++(?P=indent)[^\n]++)*+)",
        values.is_named_secret,
        _NAME_AND_SIGN,
    ),
    Rule(
        _PASSWORD,
        ('"""', "'''"),
        rf"{_NAMED}{_SIGN}(?:\"{{3}}|'{{3}})(?P<secret>[^\"']{{1,4096}}+)(?:\"{{3}}|'{{3}})",
        values.is_named_secret,
    ),
    # A list in brackets, or values on the lines below.
    Rule(
        _PASSWORD,
        _NAME_HINTS,
        rf"{_NAMED}{_SIGN}(?:[\[(](?=\s{{0,40}}+[\"']|[\w-]{{1,200}}+[,\]])|\n[ \t]{{0,80}}+(?=- )"
        r"|\n[ \t]{1,80}+)(?P<secret>(?<=[\[(])[^\[\]()]{1,4096}+(?=[\])])"
        r"|(?:- )?[^\s:]{1,4096}+(?:\n[ \t]{0,80}+- [^\s:]{1,4096}+){0,100}+(?![^\n]))",
        values.is_secret_list,
        _NAME_AND_SIGN,
    ),
    Rule(
        _PASSWORD,
        _NAME_HINTS,
        rf"{_NAMED}{_SIGN}(?:\\|[@bru](?=[\"'])|(?<=: )(?:!!|&)\w{{1,40}}+ )?{_VALUE}",
        values.is_assigned_secret,
        _NAME_AND_SIGN,
    ),
    Rule(
        _PASSWORD,
        ("pass", "secret", "token", "key"),
        rf"(?i:--[a-z-]{{0,20}}?(?:{NAME}) |\b(?:password|passphrase|api key) (?:is |was )?)"
        rf"`?{_VALUE}",
        values.looks_random,
    ),
    Rule(
        _PASSWORD,
        ("-u", "-user"),
        r" (?:-u ?|--(?:proxy-)?user[ =])[\"']?[\w.@-]{1,64}+[\"']?:[\"']?"
        r"(?P<secret>(?!\d+\s)[^\s\"']++)",
        values.is_login,
    ),
    *(
        Rule(
            _PASSWORD,
            (f" {re.split('[ (]', option.lower())[0]}",),
            rf"\b(?i:{programs})(?i:\.exe)? (?:[^\n|;&]|(?<=\\)\n){{0,200}}?(?<= ){option}{_VALUE}",
            values.is_literal,
            programs,
        )
        for programs, option in _PASSWORD_OPTIONS.items()
    ),
    Rule(
        _PASSWORD,
        ("identified by", "password '", "securestring"),
        rf"(?:(?i:IDENTIFIED BY|WITH PASSWORD|ConvertTo-SecureString)|PASSWORD) (?=[\"']){_VALUE}",
        values.is_literal,
    ),
    # A quoted value that a password is compared with, or is made from.
    Rule(
        _PASSWORD,
        ("passw", "secret"),
        r"(?i:passw(?:or)?d|secret)(?: ?[!=]==? ?|\.(?:assign|equals)\()(?=[\"'])" + _VALUE,
        values.is_literal,
    ),
    # A user and a password as two arguments.
    Rule(
        _PASSWORD,
        ("auth", "credential", "login"),
        r"(?i:auth|credentials?|login)[\"']?(?: ?[:=] ?)?[(\[]\s{0,40}+"
        rf"(?:b?(?:{_QUOTED})|[\w.]{{1,64}}+),\s{{0,40}}+b?(?=[\"']){_VALUE}(?=,?\s{{0,40}}+[)\]])",
        values.is_literal,
    ),
    # A name and its value as two fields, as in Kubernetes, ECS and XML settings.
    Rule(
        _PASSWORD,
        ("value",),
        rf"(?i:name|key)[\"']?[:=] ?[\"']?[\w.-]{{0,40}}?{_NAMED}[\"']?,?\s{{0,40}}+"
        rf"[\"']?(?i:value)[\"']?[:=] ?[\"']??{_VALUE}",
        values.is_named_secret,
        needs="name|key",
    ),
    Rule(
        _PASSWORD,
        ("</",),
        rf"<[\w.:-]{{0,60}}?{_NAMED}(?: [^<>\n]{{0,200}}+)?>\s{{0,80}}+(?:<!\[CDATA\[)?"
        r"(?P<secret>(?:(?!\]\]>)[^<\n]){1,4096}+)(?:\]\]>)?\s{0,80}+</",
        values.is_named_secret,
    ),
    Rule(
        _PASSWORD,
        ("</",),
        rf"(?i:name|key)(?:=[\"']|>)[\w.-]{{0,60}}?{_NAMED}"
        r"(?:[\"']>|</\w{3,6}>\s{0,80}+<(?:value|string)>)(?P<secret>[^<\n]{1,4096}+)</",
        values.is_named_secret,
    ),
    # Weaker evidence: ambiguous names, and names with no assignment before their value.
    Rule(
        _PASSWORD,
        ("pass", "secret", "token", "key", "auth", "credential", "pwd", "_pat", "_pw", "密"),
        rf"(?:(?i:(?:{NAME})s?|密[码钥])(?: is| was|\((?=[\"']))?[\s\"'`,|:：]{{1,12}}+"
        r"|(?i:(?<!cache)(?<!public)[_-](?:key(?:-data)?|pat|pw)|\"auth)[\"']? ?[:=] ?[\"']?)"
        r"(?:base64:)?(?P<secret>[A-Za-z0-9+/_-]{12,4096}+=*+)(?![(@]|\.\w)",
        values.is_gibberish,
        _DIGIT_IN_A_RUN,
    ),
    Rule(
        _PASSWORD,
        ("key", "api", "auth", "access", "creds", "login", "session", "salt"),
        rf"(?i:key|api|auth|access|creds|login|session|salt){SUFFIX}{_SIGN}[\"']?"
        r"(?P<secret>[\w+/=-]{16,4096}+)(?![(@:]|\.\w)",
        values.is_weakly_named_key,
        _DIGIT_IN_A_RUN,
    ),
    # Weakest: a long random value under any name, or after a short prefix as vendors' keys have.
    Rule(
        _PASSWORD,
        (LONG_WORD,),
        r"(?:(?<=\w)[\"']? ?[:=] ?[\"']?(?!/)|(?<![\w/+.=-])(?=[A-Za-z][A-Za-z0-9]{1,11}+[_-]))"
        r"(?P<secret>[A-Za-z0-9+/_-]{32,}+={0,2}+)(?![(@]|\.\w)",
        values.is_unnamed_key,
    ),
    Rule(
        "e-mail address",
        ("@",),
        r"(?<![\w.%+-])(?P<secret>[\w.%+-]{1,64}+@(?:[\w-]{1,63}+\.){1,8}[A-Za-z]{2,24}+)"
        r"(?![\w/-]|\.\w|:[\w/~])",
        values.is_email_address,
    ),
)
