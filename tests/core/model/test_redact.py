import gzip
import json
from functools import partial

import pytest
import yaml
from hypothesis import given, strategies as st

from hardwon.plugin import redact
from support.guards import guarded
from support.scanner_shapes import DETECT_SECRETS, GITLEAKS, samples
from support.secret_shapes import SECRETS

ORDINARY = [
    "Fixed in 3f786850e387550fdab836ed7e6dc881de23001b.",
    "request 123e4567-e89b-12d3-a456-426614174000 failed",
    "sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
    "token = get_token(request)",
    "token = request.headers['Authorization']",
    "password = os.environ['DB_PASSWORD']",
    "connect(user=user, password=password)",
    "self.api_key = settings.api_key",
    "apiKey: =Env.OPENAI_API_KEY",
    "def login(password: str, token: Optional[str] = None):",
    "if password == expected:",
    "max_tokens=4096",
    "GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}",
    "export API_KEY=$API_KEY",
    "id-token: write",
    "apiKeyEnv: MEM0_API_KEY",
    "password: reject an empty one",
    "Authorization: Bearer <token>",
    "Bearer authentication is required",
    "git clone git@github.com:example/shop.git",
    "uses: actions/checkout@v4",
    "npm install @types/node@20.1.0",
    "assets/logo@2x.png",
    "@pytest.mark.slow",
    "const name = user?.name ?? (a ? b : c)",
    "https://example.com:8443/docs#install",
    "the task-scheduler-and-the-queue-runner, and sk-learn",
    "docker run -u 1000:1000 image",
    "docker run -u node:node image",
    "git push -u origin topic:main",
    "mysqldump --port=3306 --set-gtid-purged=OFF shop",
    "def login(password: SecretStr):",
    "fn login(password: &str)",
    "test_reset_password: FAILED",
    "the password is base64-encoded",
    "the secret prod-payments-db-2024 was missing",
    "wrap the token (OAuth2BearerToken) first",
    "idempotency_key=123e4567-e89b-12d3-a456-426614174000",
    "CACHE_KEY=3f786850e387550fdab836ed7e6dc881de23001b",
    "cmake -DDISABLE_BEARER_AUTH=ON",
    "--private-key=/etc/ssl/server.pem",
    "PASSWORD_MIN_LENGTH=12 and MAX_TOKENS=4096",
    "DB_PASSWORD_FILE=secrets.txt TOKEN_URL=https://example.com/token",
    "password_reset: broken",
    "secrets: [db_password, api_key]",
    'password = "<your password>" or "{{ vault_password }}" or "[hidden]"',
    "http://localhost:4873/@scope/package and https://example.com:8443/users/@me",
    "Set-Cookie: theme=dark; Domain=example.com; SameSite=Strict",
    "backup@daily.timer starts getty@tty1.service",
    "a@b.transpose, q@k.mT and x@w.to(device)",
    "GET /api/users?include=all&page=2&sort=-created_at&max_tokens=100",
    "integrity: sha512-Qm9yZGVyQ29sbGllR29lc1RvVGhlUGFyazEyMzQ1Njc4OTBhYmNkZWY=",
    "test_ParseHTTP2SettingsFrameWithUnknownIdentifier",
    "print('\\x1b[31m') in red, می\u200cخواهم and 👩\u200d💻",
]


@pytest.mark.parametrize(("text", "secret"), SECRETS, ids=range(len(SECRETS)))
def test_a_secret_is_removed_and_its_kind_is_named(text, secret):
    clean, kinds = redact(f"Before.\n{text}\nAfter it.")
    assert secret not in clean
    assert kinds
    assert clean.startswith("Before.\n")
    assert clean.endswith("\nAfter it.")
    assert redact(clean) == (clean, [])


@pytest.mark.parametrize("text", ORDINARY)
def test_hashes_and_ordinary_code_are_left_alone(text):
    assert redact(text) == (text, [])


# These are too like ordinary words, paths and code to be removed.
NOT_CAUGHT = {
    "AP6<a24>",
    "https://api.softlayer.com/soap/v3/<l64>",
    'database_pass = "<s11>"',
    'std::string secret("<s11>");',
    '"<s11>" != my_password',
    'private_key "<s11>";',
}


def test_the_shapes_that_secret_scanners_know_are_removed():
    found = samples([*GITLEAKS, *DETECT_SECRETS])
    assert {shape for shape, text, secret in found if secret in redact(text)[0]} == NOT_CAUGHT


@pytest.mark.parametrize(
    "frame",
    [
        *("DB_PASSWORD_STAGING={}", "SECRET_KEY_OLD={}", "API_KEYS={}", "API_KEYS=first,{}"),
        *("dbPasswordProd = '{}'", "db.password.replica={}", "secret_key_old: {}"),
        *('API_KEYS = ["k7f2x9q1", "{}"]', "api_keys:\n  - k7f2x9q1\n  - {}"),
        *("Cookie: theme=dark; session={}", 'Cookie: a="b"; sid={}', "curl -b 'sid={}' localhost"),
        *("postgres://app:ab/{}@db/shop", "amqp://app:a@b/{}@mq", "mysql://app:12/{}@db"),
        *("app:{}@tcp(db)/shop", "app:a/{}@unix(/run/db)", "jdbc:oracle:thin:app/{}@db"),
        *("<db.password>{}</db.password>", '<x:Password a="b"><![CDATA[{}]]></x:Password>'),
        *("password: |\n  first\n  {}\nuser: app", "- secret: >-\n    {}", 'password = """{}"""'),
        *('password = "[{}"', '"password": "{{x!{}"', "password: '({}'", 'pwd = "a\\"{}"'),
        *("sqlcmd -S db -U sa -P {}", 'bcp t in f -P"{}"', "keytool -list -storepass {}"),
        *('auth=("bob", "{}")', "HTTPBasicAuth(user, '{}')", "mvn -Dsonar.login={} verify"),
        *("PASSWORD_FILE=x;PASSWORD={}", "token_type=bearer&client_secret={}", "SMTP_PW={}"),
        *("app:{}@db:5432/shop", "https://app:a/b@{}@example.com/x", 'auth=(b"bob", b"{}")'),
        *('<entry key="password">{}</entry>', "<name>db.password</name><value>{}</value>"),
        *("password: !!binary |\n  {}", "password: &shared {}", "SQLCMD.EXE -P {}"),
        *("password\xa0=\xa0“{}”", "ＰＡＳＳＷＯＲＤ＝{}"),
    ],
)
def test_a_plainly_named_secret_is_removed(frame):
    clean, kinds = redact(frame.format("swordfish"))
    assert "swordfish" not in clean
    assert kinds
    assert redact(clean) == (clean, [])


@pytest.mark.parametrize("name", ["password", "DB_PASSWORD", "api_key"])
@pytest.mark.parametrize("bracket", "([<")
def test_a_secret_that_starts_like_a_formula_is_removed(name, bracket):
    assert redact(f"{name}: =kJ8s2mQ{bracket}7zLp")[0] == f"{name}: [REDACTED]"


def test_only_the_secret_parameters_of_a_query_go_unless_it_is_from_a_log():
    text = "GET /users?include=all&sig=abc&email=a%40b.co&page=2 failed"
    kept = "GET /users?include=all&sig=[REDACTED]&email=[REDACTED]&page=2 failed"
    assert redact(text)[0] == kept
    assert redact(text, whole_queries=True)[0] == "GET /users?[REDACTED] failed"


@pytest.mark.parametrize(
    "unseen",
    [
        *("\x1b[31m", "\x1b[38;5;1m\x1b[K", "\x1b(B\x1b[m", "\x9b0m", "\x1b]8;;http://a\x1b\\"),
        *("\\x1b[0m", "\\033[1;31m", "\\u001b[0m", "\\e[0m", "^[[0m", "#x1B[0m", "[0;32m"),
        *("\u200b", "\u200c", "\u200d", "\xad", "\u2060", "\ufe0f", "\u034f", "\0", "\\u200b"),
    ],
    ids=ascii,
)
def test_nothing_unseen_in_a_name_or_a_value_hides_a_secret(unseen):
    token = SECRETS[0][0]
    for text, expected in [
        (token, "[REDACTED]"),
        ('"password": "sesame"', '"password": "[REDACTED]"'),
    ]:
        for cut in range(len(text) + 1):
            clean, _ = redact(f"See {text[:cut]}{unseen}{text[cut:]} here")
            assert clean.replace(unseen, "") == f"See {expected} here"
            assert redact(clean)[0] == clean


def test_a_secret_in_the_target_of_a_terminal_link_is_removed():
    token, secret = SECRETS[0]
    assert secret not in redact(f"\x1b]8;;https://example.com/{token}\x07log\x1b]8;;\x07")[0]


@given(st.lists(st.sampled_from([*ORDINARY, *(text for text, _ in SECRETS)]), max_size=5))
def test_redacting_twice_is_the_same_as_once(lines):
    clean, _ = redact("\n\n".join(lines))
    assert redact(clean)[0] == clean


def test_no_secret_survives_remember_learn_or_import(repo, home):
    with repo.open() as memory:
        for text, _ in SECRETS:
            memory.remember(text, checks=[text], command=text, tags=["leak"])
    rows = [{"body": text, "ticket": {"note": text}} for text, _ in SECRETS]
    notes = repo.root.parent / "notes"
    notes.mkdir()
    for number, (text, _) in enumerate(SECRETS):
        (notes / f"{number}.md").write_text(
            f"# Postmortem: outage {number}\n\n## Root cause\n\nThe job printed it:\n{text}\n\n"
            "## Action items\n\n- Rotate the credentials\n",
            encoding="utf-8",
        )
    imported = repo.run("import", "-", "--apply", stdin="\n".join(map(json.dumps, rows)))
    learned = repo.run("learn", notes, "--apply", "--format", "json")
    assert len(json.loads(learned.stdout)["proposals"]) == len(SECRETS)

    everything = [imported.output, learned.output, repo.run("export").output, *repo.warnings]
    for path in [*repo.root.rglob("*"), *home.rglob("*")]:
        everything += [path.name, path.read_bytes().decode("latin-1") if path.is_file() else ""]
    haystack = "\n".join(everything).lower()
    assert [secret for _, secret in SECRETS if secret.lower() in haystack] == []
    assert "redacted GitHub token" in "\n".join(repo.warnings)


def test_a_key_that_names_a_secret_is_redacted_among_unknown_fields(repo):
    repo.run(
        "import", "-", "--apply", stdin=json.dumps({"title": "Deploys", "password": "swordfish"})
    )
    assert repo.json("list")["records"][0]["password"] == "[REDACTED]"


def test_no_real_lesson_is_altered(shared):
    lessons = json.loads(gzip.decompress((shared / "recall/curl.json.gz").read_bytes()))["lessons"]
    altered = [x for x in lessons if redact(x["title"])[1] or redact(x["body"])[1]]
    assert altered == []


@pytest.mark.parametrize("kind", ["Secret", '"Secret"', " 'Secret'", "Secret  # for the shop"])
@pytest.mark.parametrize("labels", [0, 40])
def test_a_kubernetes_secret_is_known_to_redaction_and_quoting_alike(repo, memory, kind, labels):
    manifest = f"kind: {kind}\nmetadata:\n" + "  a: b\n" * labels + "data:\n  db: c3dvcmRmaXNo\n"
    assert redact(manifest)[0] == manifest.replace("db: c3dvcmRmaXNo", "[REDACTED]")
    guarded(repo, {"cue": "c3dv"}, {"a.yml": "a: 1\n"})
    repo.write("a.yml", manifest)
    assert [each.code.strip() for each in memory.check().reminders] == ["[REDACTED]"]


VALUES = {"db": "c3dvcmRmaXNo"} | {f"k{n}": "b3RoZXI=" for n in range(10)}
SECRET = {"apiVersion": "v1", "data": VALUES, "kind": "Secret"}


@pytest.mark.parametrize("dump", [yaml.safe_dump, json.dumps, partial(json.dumps, indent=4)])
@pytest.mark.parametrize("manifest", [SECRET, {"items": [SECRET]}, SECRET | {"immutable": True}])
def test_a_secret_as_kubectl_prints_it_is_redacted_and_not_quoted(repo, memory, dump, manifest):
    text = dump(manifest, sort_keys=True)
    assert "c3dv" not in redact(text)[0]
    other = text.replace("Secret", "ConfigMap")
    assert redact(other) == (other, [])
    guarded(repo, {"cue": "c3dv"}, {"a.yml": "a: 1\n"})
    repo.write("a.yml", text)
    assert ["c3dv" in each.code for each in memory.check().reminders] == [False]


@pytest.mark.parametrize("start", ["kind: SecretStore", "kind: Secret\n---\nkind: ConfigMap"])
def test_the_data_of_another_kind_of_manifest_stays(start):
    manifest = f"{start}\ndata:\n  colour: green\n"
    assert redact(manifest) == (manifest, [])
