"""Made-up secrets, assembled here so that no file in the project holds one."""

import random
import string

_random = random.Random(7)


def _mix(length, alphabet=string.ascii_letters + string.digits):
    return "".join(_random.choices(alphabet, k=length - 2)) + "7" + alphabet[0]


def _hex(length):
    return _mix(length, "abcdef0123456789")


def _key_block(kind, end=True):
    body = _mix(64)
    edge = f"{kind}PRIVATE" + " KEY-----"
    return f"-----BEGIN {edge}\n{body}\n{_mix(64)}\n" + f"-----END {edge}" * end, body


_PREFIXED = [
    *[("gh" + letter + "_", _mix(36)) for letter in "pousr"],
    ("github" + "_pat_", f"{_mix(22)}_{_mix(59)}"),
    ("gl" + "pat-", _mix(20)),
    ("AK" + "IA", _mix(16, string.ascii_uppercase + "234567")),
    ("AS" + "IA", _mix(16, string.ascii_uppercase + "234567")),
    ("AI" + "za", _mix(35)),
    ("ya" + "29.", _mix(60)),
    ("GOC" + "SPX-", _mix(28)),
    ("xo" + "xb-1234567890-", _mix(24)),
    ("xa" + "pp-1-", _mix(40)),
    ("sk" + "_live_", _mix(24)),
    ("rk" + "_test_", _mix(24)),
    ("wh" + "sec_", _mix(32)),
    ("sk" + "-", _mix(48)),
    ("sk" + "-proj-", f"{_mix(20)}_{_mix(40)}"),
    ("sk" + "-ant-api03-", _mix(90)),
    ("hf" + "_", _mix(34)),
    ("npm" + "_", _mix(36)),
    ("py" + "pi-AgEI", _mix(70)),
    ("dckr" + "_pat_", _mix(27)),
    ("S" + f"G.{_mix(22)}.", _mix(43)),
    ("S" + "K", _hex(32)),
    ("dop" + "_v1_", _hex(64)),
    ("shp" + "at_", _hex(32)),
    ("hv" + "s.", _mix(40)),
    ("lin" + "_api_", _mix(40)),
    ("sq" + "p_", _hex(40)),
    ("bk" + "ua_", _hex(40)),
    ("sb" + "_secret_", _mix(31)),
    ("nv" + "api-", _mix(64)),
    ("https://shop.webhook.office" + ".com/webhookb2/", _hex(40)),
    ("123456789" + ":AA", _mix(33)),
    ("ey" + f"J{_mix(20)}.eyJ{_mix(40)}.", _mix(43)),
    ("https://hooks.slack" + ".com/services/T0AAAAAAA/B0BBBBBBB/", _mix(24)),
    ("https://discord" + ".com/api/webhooks/123456789012345678/", _mix(60)),
]
_FRAMED = [
    ("postgres://app:{}@db.internal:5432/shop", _mix(12)),
    ("redis://:{}@cache:6379", f"p@{_mix(10)}"),
    ("https://{}@git.example.com/shop.git", _hex(40)),
    ("Authorization: Bearer {}", _mix(30)),
    ("-H 'authorization: basic {}=='", _mix(22)),
    ("sent with Bearer {}", _mix(30)),
    ("Cookie: session={}; theme=dark", _mix(24)),
    ("X-Api-Key: {}", _hex(32)),
    ("export GITHUB_TOKEN={}", "madeupvalue"),
    ("DB_PASSWORD={}", "correct.horse"),
    ("AWS_SECRET_ACCESS_KEY={}", f"{_mix(20)}/{_mix(19)}"),
    ("aws_secret_access_key = {}", f"{_mix(20)}+{_mix(19)}"),
    ('password = "{}"', "open sesame now"),
    ("password: {}", "swordfish"),
    ("log in with password={} first", "letmeinplease"),
    ('{{"client_secret": "{}"}}', _mix(32)),
    ("apiKey: '{}',", _mix(24)),
    ("Server=db;Pwd={};Encrypt=true", _mix(12)),
    ("AccountKey={}==;EndpointSuffix=core", _mix(86)),
    ("//registry.example.com/:_authToken={}", _mix(36)),
    ("<password>{}</password>", "swordtail"),
    ("deploy --token {} --yes", _mix(20)),
    ("curl -u admin:{} localhost", _mix(10)),
    ("mysql -u root -p{} shop", _mix(10)),
    ("the password is {}.", "hunter2222"),
    ("https://example.com/reset?code={}&x=1", _mix(16)),
    ("GET /api/users?session={} failed", _mix(16)),
    ("- name: DB_PASSWORD\n  value: {}", "swordplay"),
    ('{{"name": "API_TOKEN", "value": "{}"}}', _mix(24)),
    ('<add key="ApiKey" value="{}" />', _mix(24)),
    ("define('DB_PASSWORD', '{}');", _mix(16)),
    ('user.setPassword("{}")', _mix(16)),
    ("ENV API_TOKEN {}", _mix(24)),
    ("aws configure set aws_secret_access_key {}", f"{_mix(20)}/{_mix(19)}"),
    ("the token was {} until noon", _mix(32)),
    ("| password | {} |", _mix(16)),
    ("APP_KEY=base64:{}=", _mix(43)),
    ("client-key-data: {}", _mix(80)),
    ('{{"auth": "{}=="}}', _mix(30)),
    ("redis-cli -h cache -a {} ping", "swordhilt"),
    ("CREATE USER app IDENTIFIED BY '{}';", "swordsmith"),
    ("docker run image curl -u admin:{} localhost", _mix(10)),
    ("ask {} about it", "first.last+ops@example.com"),
]

# Pairs of a text and the part of it that must not survive.
SECRETS = [
    *[(prefix + secret, secret) for prefix, secret in _PREFIXED],
    *[(frame.format(secret), secret) for frame, secret in _FRAMED],
    *[_key_block(kind) for kind in ("", "RSA ", "OPENSSH ")],
    _key_block("EC ", end=False),
]
