"""Keys and tokens that can be recognized by their prefix alone."""

import re
from collections.abc import Iterator
from functools import cache

# Keys with a known prefix. `~` stands for a letter or a digit.
TOKENS = {
    "GitHub token": r"gh[pousr]_~{20,}+|github_pat_\w{20,}+",
    "GitLab token": (
        r"gl(?:pat|ptt|rt|dt|cbt|ft|imt|soat|oas|agent|ffct)-[\w.-]{20,}+|GR1348941[\w-]{20,}+"
    ),
    "AWS key": (
        r"(?:AKIA|ASIA|ABIA|ACCA|A3T[A-Z0-9])[A-Z0-9]{16}(?!~)|(?:ABSK|bedrock-api-key-)[\w+/=]{28,}+"
    ),
    "Google key": r"AIza[\w-]{30,}+|ya29\.[\w.-]{20,}+|GOCSPX-[\w-]{20,}+",
    "Slack token": r"(?:xox[abeoprs]|xapp)-[\w-]{10,}+",
    "Stripe key": r"[sr]k_(?:live|test|prod)_~{10,}+|whsec_~{20,}+",
    "model API key": (
        r"sk-(?:(?:ant|proj|or|svcacct|admin)-[\w-]{16,}+|~{20,}+[\w-]*+)"
        r"|(?:hf|gsk|r8)_~{30,}+|(?:xai|pplx|m0)-~{30,}+|sm_~{20}\w{10,}+"
        r"|nvapi-[\w-]{40,}+|tvly-[\w-]{30,}+|lsv2_(?:pt|sk)_\w{30,}+"
    ),
    "package registry token": (
        r"npm_~{30,}+|pypi-[\w-]{40,}+|rubygems_~{40,}+|dckr_pat_[\w-]{20,}+|oy2[a-z0-9]{43}"
        r"|(?:AKC|cmVmd)~{50,}+|CLOJARS_~{60}"
    ),
    "SendGrid key": r"SG\.(?:[\w-]{16,64}+\.[\w-]{16,}+|[\w.=-]{66,}+)",
    "Twilio key": r"SK(?:[0-9a-fA-F]{32}|[0-9a-z]{32})(?!~)",
    "Telegram token": r"\d{8,10}:(?:AA[\w-]{30,}+|(?=[\w-]{0,34}[A-Z])[\w-]{35}(?![\w-]))",
    "Discord token": r"[MNO][\w-]{23,27}+\.[\w-]{6}\.(?=[a-zA-Z_-]{0,40}+\d)[\w-]{27,}+",
    "Azure secret": r"[\w.\x7e]{3}\dQ\x7e[\w.\x7e-]{31,}+",
    "service token": (
        r"do[opr]_v1_~{40,}+|shp(?:at|ss|ca|pa)_~{30,}+|hv[sb]\.[\w-]{24,}+|lin_api_~{30,}+"
        r"|(?:ntn|secret)_~{40,}+|sq0(?:atp|csp)-[\w-]{20,}+|dapi[0-9a-f]{32}|key-[0-9a-f]{32}"
        r"|glsa_\w{30,}+|glc_[\w=+/]{30,}+|sntry[su]_[\w=+/]{30,}+|ATATT[\w=-]{30,}+|sbp_~{30,}+"
        r"|PMAK-[\w-]{30,}+|dp\.(?:pt|st)\.[\w.]{30,}+|tskey-[\w-]{20,}+|figd_[\w-]{30,}+"
        r"|sq[apu]_[0-9a-f]{40}|(?:bkua_|pul-)[0-9a-f]{40}|NRAK-[A-Z0-9]{27}|CCIPAT_\w{40,}+"
        r"|sb_secret_[\w-]{30,}+|pscale_(?:pw|tkn|oauth)_[\w=.-]{30,}+"
        r"|AGE-SECRET-KEY-1~{50,}+|[0-9a-z]{32}-us\d\d?(?!~)|~{14}\.atlasv1\.[\w=-]{40,}+"
        r"|A3-[A-Z0-9]{6}(?:-[A-Z0-9]{5,11}+){4,5}|pat~{14}\.[0-9a-f]{64}|LTAI~{20}|4b1d(?![0-9a-f]{38})~{38}"
        r"|v1\.0-[0-9a-f]{24}-[0-9a-f]{100,}+|(?:duffel_(?:test|live)_|fio-u-|dnkey-)[\w=-]{40,}+"
        r"|EZ[AT]K~{50,}+|\d{15,16}[|%][\w-]{27,}+|FLW(?:PUB|SEC)K(?:_TEST)?-[\w-]{12,}+"
        r"|(?:fo1|fm1[ar]|fm2)_[\w+/=-]{40,}+|[ps]at\.[\w-]{22}\.~{24}\.~{20}|HRKU-[\w-]{30,}+"
        r"|(?:api_org_|ico-|rdme_)~{32,}+|~{6}_~{29}_mmk|NRII-[\w-]{32}|API-[A-Z0-9]{26,}+"
        r"|sha256\x7e[\w-]{43}|(?:tk-us-|xkeysib-)[\w-]{48,}+|sm_[aps]at_~{16,}+|sgp_\w{40,}+"
        r"|(?<![+/])EAAA[\w-]{22,}+(?![+/])|tfp_[\w.=-]{50,}+|AQVN[\w-]{35,}+"
        r"|p8e-~{32}|dt0c01\.~{24}\.~{64}|EAA[MC]~{100,}+|eyJrIjoi[\w=]{70,}+|s-s4t2\w\w-~{64}"
        r"|shippo_(?:live|test)_~{40}|(?:sc|ext|scauth|authress)_~{5,30}+\.~{4,6}+\.acc[\w.+/=-]{40,}+"
    ),
    "JWT": r"eyJ[\w-]{6,}+\.[\w-]{6,}+\.[\w-]*+|ZXlK[\w+/=-]{60,}+",
}


@cache
def _pattern() -> re.Pattern[str]:
    shapes = "|".join(f"({shape})" for shape in TOKENS.values()).replace("~", "[A-Za-z0-9]")
    # An escape such as `\n`, `%20` or a colour code may stand right before a key.
    start = (
        r"(?:(?<![A-Za-z0-9])(?<![\w-]-(?=eyJ))(?<!_(?=eyJ))"
        r"|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=\dm(?!eyJ)))"
    )
    return re.compile(f"{start}(?:{shapes})", re.ASCII)


def find_tokens(text: str) -> Iterator[tuple[int, int, str]]:
    """Yield the start, the end and the kind of each token in `text`."""
    if any(re.search(r"[\w.:-]{15}", word) for word in text.split() if len(word) >= 15):
        for word in re.finditer(r"[!-~]{15,}+", text):  # No token is shorter, or holds a space.
            for match in _pattern().finditer(text, *word.span()):
                yield *match.span(), list(TOKENS)[(match.lastindex or 1) - 1]
