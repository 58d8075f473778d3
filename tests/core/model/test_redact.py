import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.plugin import redact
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


def test_under_one_percent_of_real_lessons_are_altered(shared):
    lessons = json.loads(gzip.decompress((shared / "recall/curl.json.gz").read_bytes()))["lessons"]
    altered = [x for x in lessons if redact(x["title"])[1] or redact(x["body"])[1]]
    assert len(altered) < len(lessons) / 100
