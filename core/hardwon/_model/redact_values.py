"""Deciding whether a matched value is a secret, or a placeholder, a path or code."""

import re

REDACTED = "[REDACTED]"

NAME = (
    r"(?=[acdeklmpst])(?:"  # Ruling out the other first letters at once makes the search faster.
    r"pass(?:word|wd|phrase)|pwd|(?<=[_.-])pass|(?:db|key|store)pass|contrase[nñ]a|secret"
    r"|token|credential|(?<=_)(?:auth|pw)|sonar\.login"
    r"|(?:api|access|priv|private|secret|account|signing|encryption|master"
    r"|license|auth|client|service|db)[_ -]?key)"
)
# What may follow such a name: a plural, a number, or more words, as in `DB_PASSWORD_STAGING`.
SUFFIX = (
    r"(?P<suffix>[sS]?(?:[_.-]{1,2}[A-Za-z0-9]{1,24}+|(?<![A-Z])[A-Z][A-Za-z]{1,24}+|\d{1,4}+"
    r"|(?i:base|value|prod|live|dev|test)){0,5}+)"
)

# A last word that makes a name one for a fact about a secret, as in `PASSWORD_FILE`.
_ABOUT_A_SECRET = (
    r"(?:file|path|dir|folder|env|var|variable|name|url|uri|endpoint|host|header|field|param|prefix"
    r"|id|arn|ref|type|kind|format|mode|method|scheme|algorithm|hasher|encoder|encoding|policy"
    r"|provider|backend|store|storage|manager|helper|source|class|command|cmd|regex|pattern|label"
    r"|prompt|hint|message|error|text|placeholder|len|length|size|count|limit|budget|min|max|ttl"
    r"|age|timeout|lifetime|expiry|expire|expiration|at|in|day|hour|minute|second|version|scope"
    r"|issuer|audience|required|enabled|authentication|validator|rotation|location|region|template"
    r"|usage|used|status|strategy|cache|py|[jt]sx?|go|rs|rb|java|c|h|md|txt|json|ya?ml)s?"
)
# Words that only say which of several secrets is meant.
_WHICH_SECRET = (
    r"base|value|prod|production|live|dev|development|test|testing|stage|staging|qa|uat|ci|local"
    r"|old|new|current|previous|next|backup|primary|secondary|replica|admin|root|ro|rw|eu|us|\d+"
)
# Values that are not secrets: a variable, a blank to fill in, a type name.
_PLACEHOLDER = (
    r"(?i)\$[{(]|\$\w+$|%\(?\w*\)?s$|%\w+%|(?:[*.…_-]+|x+)$|your[_ -]|[|>][+-]?\d?$"
    r"|(?:true|false|null|none|nil|undefined|&?(?:secret)?(?:str|string|bytes)|int|bool|required"
    r"|optional|empty|on|off|yes|no|[01]|file|path|value|ok|done|passed|failed"
    r"|unset|password|passwd|pass|pwd|secret|token|read|write|inherit|include|omit|same-origin)$"
)
_BRACKETED = r"\{[{%]|<%|\[REDACTED\]|<[\w .:/|\[\]-]*>$|[\[({][\w .*-]*[\])}]$"
_CODE = (
    r"(?:await |new )?[&*]?[A-Za-z_]++(?:\w*+[(\[<]|->|::|(?:\??\.[A-Za-z_]+)+(?:[(\[]|$))"
    r"|=[A-Za-z_]++(?:\.[A-Za-z_]++)+$"  # A formula that only names a variable: `=Env.API_KEY`.
)
_PATH = r"(?:~|\.\.?|/[a-z]+)/[\w./-]*$"
_UUID = r"(?i:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"
_NOT_SECRET_NAME = (
    r"(?i)cache|public|pub_?key|idempoten|partition|primary|foreign|sort|object|host_?key|sha\d"
    r"|hash|digest|sum\b|integrity|fingerprint|etag|nonce|cursor|boundary|commit|revision"
)
_COOKIE_ATTRIBUTES = ("path", "domain", "expires", "max-age", "samesite", "priority")
_SECRET_PARAMETER = rf"(?i:{NAME}|(?:^|[_.-])(?:auth|jwt|otp|pw|pass|sig|signature|e?-?mail|ssn)$)"
_UNCLEAR_PARAMETER = r"(?i:key|code|state|sess|sid|ticket|phone|card|user|login|name)"
_GENERIC_DOMAINS = (
    "com|org|net|edu|gov|mil|int|info|biz|name|pro|dev|app|xyz|tech|online|site|cloud|email|mail"
    "|shop|store|blog|team|work|company|agency|digital|systems|solutions|software|network|group"
    "|studio|design|media|club|live|life|world|space|zone|top|one|global|eco|health|law|bank|asia"
    "|example|test|invalid|local|localdomain|internal|corp|lan|consulting|services|engineering"
)
_FILE_SUFFIXES = "py|js|ts|md|sh|go|rb|gz|cs|kt|db"
# In random letters and digits, a run of one class is about two characters long. Words are longer.
_LONGEST_RANDOM_RUN = 2.7


def _unquoted(match: re.Match[str]) -> str:
    return match["secret"].strip("\"'").rstrip(",;:.)}\\")


def is_literal(match: re.Match[str]) -> bool:
    """Return whether the match is an actual value, rather than a placeholder."""
    value, whole = _unquoted(match), match["secret"]
    if re.fullmatch(r"[$<{\[(](?=.*\d)(?=.*[a-z].*[A-Z])[A-Za-z0-9]{8,}[>\]]?", value):
        return _is_gibberish(
            value[1:].rstrip(">]")
        )  # It only starts as a variable or a blank does.
    if not value or re.match(_PLACEHOLDER, value):
        return False
    if value[0] not in "<{[(":
        return True
    inside = whole.strip("\"'").rstrip(",;.\\")
    if re.match(_BRACKETED, inside):
        return inside[0] in "[(" and bool(re.fullmatch(r".(?=.*\d)(?=.*[A-Za-z])\w{8,}.", inside))
    # Outside quotes, a bracket more often opens code than a password.
    return whole[0] in "\"'" or bool(re.fullmatch(r".(?=.*\d)[\w!@#$%^&*+\]-]{8,}", value))


def looks_random(match: re.Match[str]) -> bool:
    """Return whether the value mixes letters and digits or is long, and is not code."""
    value = _unquoted(match)
    mixed = re.search(r"\d", value) and re.search(r"[A-Za-z]", value)
    long = len(value) >= 20 and value.isalnum()
    is_code = re.match(_CODE, value) or re.fullmatch(r"\w+-[a-z]+ed", value)  # "base64-encoded"
    return is_literal(match) and not is_code and len(value) >= 6 and bool(mixed or long)


def _is_gibberish(value: str) -> bool:
    word = r"[A-Z]*+[a-z]{3,}+|[A-Z]{2,}+(?![a-z])|Id|To|By|v?\d++|[_/.,:-][a-z]*+|="
    return bool(re.search(r"\d", value)) and not re.fullmatch(f"(?:{word})++|{_UUID}", value)


def is_gibberish(match: re.Match[str]) -> bool:
    """Return whether the value has a digit and is no word, name, path or UUID. For weak rules."""
    return _is_gibberish(match["secret"])


def is_unnamed_key(match: re.Match[str]) -> bool:
    """Return whether the value is random letters of both cases, and is not called a hash."""
    value = match["secret"]
    runs = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", value)
    mixed = all(len(re.findall(kind, value)) > len(value) / 6 for kind in ("[A-Z]", "[a-z]"))
    before = match.string[max(match.start("secret") - 30, 0) : match.start("secret") + 7]
    if not mixed or re.search(rf"{_NOT_SECRET_NAME}|(?:\b|_)(?:id|h1)\b|(?-i:Id)\b", before):
        return False
    return sum(map(len, runs)) < _LONGEST_RANDOM_RUN * len(runs)


def is_weakly_named_key(match: re.Match[str]) -> bool:
    """Return whether a name such as `key` or `api` is given a value that looks generated."""
    before = match.string[max(match.start() - 16, 0) : match.start("secret")]
    named = not re.search(_NOT_SECRET_NAME, before) and not _is_about_a_secret(match)
    return named and not re.match(_PATH, match["secret"]) and is_gibberish(match)


def is_login(match: re.Match[str]) -> bool:
    """Return whether `-u` gives a login. Docker uses it for a user and group, git for a branch."""
    line = match.string[max(match.start() - 200, 0) : match.start()].rpartition("\n")[2]
    return is_literal(match) and ("curl" in line or not re.search(r"\b(?:docker|git) ", line))


def is_url_password(match: re.Match[str]) -> bool:
    """Return whether a value with a slash is a password, rather than a port and a path."""
    is_web = match.string.endswith(("http", "https", "ws", "wss"), 0, match.start())
    has_port = re.match(r"(?:\d{1,5}|port)[/?#]", match["secret"], re.IGNORECASE)
    return is_literal(match) and not (has_port and (is_web or match["secret"].endswith("/")))


def _suffix_words(match: re.Match[str]) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", match["suffix"])]


def _is_about_a_secret(match: re.Match[str]) -> bool:
    words = [word for word in _suffix_words(match) if not re.fullmatch(_WHICH_SECRET, word)]
    if words == ["id"] and match.string[match.start() : match.start() + 6].lower() == "secret":
        return not _is_gibberish(match["secret"])  # Vault calls a credential a secret id.
    return bool(words and re.fullmatch(_ABOUT_A_SECRET, words[-1]))


def is_named_secret(match: re.Match[str]) -> bool:
    """Return whether a block, an element or a field with a secret's name holds an actual value."""
    is_count = match["suffix"] and re.fullmatch(r"[\d._,]{1,7}[a-zA-Z]?", _unquoted(match))
    return is_literal(match) and not is_count and not _is_about_a_secret(match)


def is_secret_list(match: re.Match[str]) -> bool:
    """Return whether a list under a secret's name holds secrets, rather than their names."""
    items = re.findall(r"[^\s\"',]{6,}", match["secret"])
    return not _is_about_a_secret(match) and any(map(_is_gibberish, items))


def is_assigned_secret(match: re.Match[str]) -> bool:
    """Return whether the value that is assigned to a secret's name is the secret itself."""
    value, name = _unquoted(match), match["name"]
    if not is_named_secret(match) or re.match(_PATH, value):
        return False
    words = _suffix_words(match)
    # "token" has harmless meanings, as in a lexer, but "password" does not.
    unambiguous = name.isupper() or not all(
        re.match("(?i)token|credential|auth|pass$", word)
        for word in (name, *(word for word in words if re.fullmatch(NAME, word)))
    )
    # In `password_reset: broken`, the last word changes what the name means.
    words = [word for word in words if not re.fullmatch(_WHICH_SECRET, word)]
    exact = not words or bool(re.fullmatch(f"{NAME}|key|pass", words[-1]))
    if match["secret"][0] in "\"'":
        plausible = exact or " " not in value
        return plausible and (unambiguous or looks_random(match) or (exact and len(value) >= 16))
    if name.isupper() and match["sign"] == "=":
        return not re.match(r"[\w.]+[(\[]", value)
    identifier = rf"(?i:[a-z_]*(?:{NAME})s?)|[a-z]+(?:_[a-z]+)+"
    if re.match(_CODE, value) or re.fullmatch(identifier, value):
        return False
    if not (exact or name.isupper()):
        in_settings = unambiguous and match["sign"] == "=" and len(value) >= 8
        return in_settings or (looks_random(match) and (unambiguous or _is_gibberish(value)))
    ends_line = match.string[match.end() : match.end() + 1] in ("", "\n")
    symbols = len(value) >= 6 and bool(re.search(r"[!@#$%^&*+\d]", value))
    return looks_random(match) or (unambiguous and (match["sign"] == "=" or ends_line or symbols))


def has_secret_cookie(match: re.Match[str]) -> bool:
    """Return whether any of the cookies is long enough to be a secret."""
    cookies = (each.strip().partition("=") for each in match["secret"].split(";"))
    values = (value for name, _, value in cookies if name.lower() not in _COOKIE_ATTRIBUTES)
    return any(re.match(r"\S{8}", value) for value in values)


def is_secret_parameter(name: str, value: str) -> bool:
    """Return whether a parameter of a URL may hold a secret, or say who somebody is."""
    if not value or re.match(f"{_PLACEHOLDER}|[<{{\\[]", value):
        return False
    if re.search(_SECRET_PARAMETER, name):
        return not (name.lower().endswith("s") and value.isdigit())  # As in max_tokens=100.
    if re.search(_UNCLEAR_PARAMETER, name) and len(value) >= 6 and re.search(r"\d|[A-Z]", value):
        return True
    is_long = len(value) >= 20 and value.isalnum()
    return is_long or "@" in value or "%40" in value or (len(value) >= 10 and _is_gibberish(value))


def is_email_address(match: re.Match[str]) -> bool:
    """Return whether the match is an address, rather than a file's name or a matrix product."""
    user, _, host = match["secret"].partition("@")
    if user.lower() == "git" or re.match(r"\dx\.", host):
        return False
    before = match.string[max(match.start() - 12, 0) : match.start()]
    if re.search(
        r"(?i)(?:<|mail(?:to)?\W{1,4}|\b(?:from|to|cc|author|by): |\b(?:ask|contact) )$", before
    ):
        return True
    ending = host.rpartition(".")[2]
    is_domain = re.fullmatch(f"(?!{_FILE_SUFFIXES})[a-z]{{2}}|{_GENERIC_DOMAINS}", ending.lower())
    is_code = match.string.startswith(("(", "["), match.end()) or re.match("[a-z]+[A-Z]", ending)
    return bool(is_domain) and not is_code
