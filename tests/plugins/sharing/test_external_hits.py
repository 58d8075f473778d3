import pytest

from hardwon import Origin, Record, Review
from support.fakes import KEY
from support.setups import configure

TOKEN = "ghp_" + "a1B2" * 9


class Remote:
    name = "remote"

    def __init__(self, *records):
        self.records, self.queries = records, []

    def search(self, query):
        self.queries.append(query)
        return self.records


def external(repo, *records, **options):
    with repo.open(providers=[Remote(*records)]) as memory:
        result = memory.recall("uploads", external=True, **options)
    assert result.warnings == ()
    return [hit.record for hit in result.external]


def test_a_published_lesson_comes_back_whole_but_apart(repo, service):
    fields = {"type": "invariant", "severity": "high", "files": ["src/*"], "checks": ["upload"]}
    repo.lesson("retry", "Retry uploads → 用户.", title="Uploads", **fields)
    configure(repo, service.entry())
    repo.run("sync", service.name, "--apply")
    repo.run("forget", "retry")
    result = repo.json("recall", "uploads", "--external")
    (hit,) = result["external"]
    assert (result["hits"], result["checks"]) == ([], [])
    assert (hit["trust"], hit["score"]) == ("untrusted", 0)
    expected = fields | {"id": "retry", "title": "Uploads", "body": "Retry uploads → 用户."}
    assert (expected | {"provider": service.name, "tier": "external"}).items() <= hit[
        "record"
    ].items()


def test_only_the_task_leaves_and_without_secrets(repo, service):
    repo.write("a.py", "a = 1\n")
    configure(repo, service.entry())
    repo.commit()
    repo.write("a.py", "trade_secret = 2\n")
    repo.run("recall", f"rotate {TOKEN}", "--diff", "--external")
    repo.run("recall", "--diff", "--external")
    queries = [request.json["query"] for request in service.requests if request.json]
    assert queries[0].startswith("rotate ")
    assert queries[1] == "a.py"
    assert TOKEN not in repr(service.requests)
    assert "trade_secret" not in repr(service.requests)


def test_a_hit_that_quotes_the_key_loses_it(repo, service):
    service.put(f"Uploads use {KEY} here.")
    configure(repo, service.entry())
    (hit,) = repo.json("recall", "uploads", "--external")["external"]
    assert hit["record"]["body"] == "Uploads use [REDACTED] here."


def test_a_hit_cannot_claim_to_be_local_or_approved(repo):
    origin = Origin(source="docs/incident.md", trust_class="human-approved", creator="tester")
    claims = {"provider": "local", "tier": "project", "location": ".hardwon/memory/a.md"}
    review = Review(status="approved")
    forged = Record(body="Hi", origin=origin, review=review, supersedes=("a",), **claims)
    (record,) = external(repo, forged)
    assert (record.provider, record.tier, record.location) == ("remote", "external", "remote")
    assert record.origin == Origin(source="remote", trust_class="external-memory-untrusted")
    assert (record.review, record.supersedes) == (None, ())


def test_a_hit_is_redacted_and_cut_to_size(repo):
    huge = Record(
        title=f"{TOKEN} " * 999,
        body="x" * 1990 + f" {TOKEN} " + "y" * 10**7,
        tags=tuple(f"{number}{'t' * 999}" for number in range(9999)),
        extra={"padding": "z" * 10**6},
    )
    (record,) = external(repo, huge)
    assert "ghp_" not in repr(record)
    assert len(record.body) <= 2000
    assert len(repr(record)) < 8000


def test_retired_empty_and_repeated_hits_are_dropped(repo):
    records = [
        Record(body="Revoked", review=Review(status="revoked")),
        Record(body="Expired", expires="2020-01-01T00:00:00Z"),
        Record(body=" "),
        *[Record(id="same", body="Kept", severity="nonsense", created="never")] * 2,
    ]
    assert [record.body for record in external(repo, *records)] == ["Kept"]


@pytest.mark.parametrize(("limit", "kept"), [(0, 0), (3, 3), (None, 100)])
def test_the_limit_holds_for_each_provider(repo, limit, kept):
    records = [Record(body=f"Lesson {number}") for number in range(150)]
    assert len(external(repo, *records, limit=limit)) == kept


def test_tags_filter_external_hits_too(repo):
    records = [Record(body="Plain"), Record(body="Tagged", tags=("DB",))]
    assert [record.body for record in external(repo, *records, tags="db")] == ["Tagged"]


def test_a_given_provider_is_asked_only_on_request(repo):
    with repo.open(providers=[remote := Remote()]) as memory:
        memory.recall("uploads")
    assert remote.queries == []


def test_external_without_a_provider_says_how_to_add_one(repo):
    assert "hardwon setup" in repo.json("recall", "x", "--external")["warnings"][0]


def test_a_provider_that_only_lists_is_ranked_apart(repo, plugin):
    name = plugin(
        "def scan(self): return {str(n): '1' for n in range(50)}\n"
        "def load(self, key, warn):\n"
        "    yield Record(id=key, body='Retry uploads' if key == '7' else f'Uploads of {key}')"
    )
    repo.lesson("retry", "Retry on 503.")
    repo.lesson("size", "Uploads are capped.")
    before = repo.json("recall", "retry uploads")["hits"]
    configure(repo, name, timeout=60)
    result = repo.json("recall", "retry uploads", "--external")
    assert (result["hits"], result["warnings"]) == (before, [])
    assert result["external"][0]["record"]["id"] == "7"
    assert len(repo.json("list")["records"]) == 2


def test_a_load_that_failed_once_is_tried_again(repo, plugin):
    name = plugin(
        "def scan(self): return {'note.txt': '1'}\n"
        "def load(self, key, warn): yield Record(body=(self.root / key).read_text())"
    )
    configure(repo, name, timeout=60)
    assert len(repo.json("recall", "uploads", "--external")["warnings"]) == 1
    repo.write("note.txt", "Uploads are capped.")
    result = repo.json("recall", "uploads", "--external")
    assert (len(result["external"]), result["warnings"]) == (1, [])


def test_an_agents_recall_tool_can_ask_them(repo, mem0):
    mem0.put("Uploads need a checksum.")
    configure(repo, mem0.entry())
    with repo.open() as memory:
        assert "checksum" not in str(memory.tools().call("recall", {"task": "uploads"}))
        answer = memory.tools().call("recall", {"task": "uploads", "external": True})
    assert "checksum" in str(answer)
