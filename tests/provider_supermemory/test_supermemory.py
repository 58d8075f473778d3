"""The real SDK, against a stand-in that checks all traffic against the SDK's OpenAPI file."""

import jsonschema
import pytest

from support.fakes import KEY, Request
from support.setups import configure, counts


@pytest.fixture
def shop(repo, supermemory):
    configure(repo, supermemory.entry())
    return repo


def sync(repo, **options):
    return repo.json("sync", "supermemory", "--apply", **options)


def test_the_stand_in_refuses_what_the_api_does_not_allow(supermemory):
    headers = {"authorization": f"Bearer {KEY}"}
    nested = {"content": "x", "metadata": {"evidence": {"line": 12}}}
    for path, body in (("/ns/shop/document", nested), ("/ns/a.b/search", {"query": "x"})):
        with pytest.raises(jsonschema.ValidationError):
            supermemory.answer(Request("POST", path, {}, headers, body))


def test_queued_documents_are_not_sent_again(shop, supermemory):
    supermemory.queueing = True
    shop.lesson("retry", "Retry uploads on 503.")
    assert counts(sync(shop)) == (1, 0, 0, 0)
    assert counts(sync(shop)) == (0, 0, 0, 1)
    assert shop.json("recall", "uploads", "--external")["external"] == []
    supermemory.settle()
    assert len(shop.json("recall", "uploads", "--external")["external"]) == 1


def test_a_document_that_failed_is_sent_again(shop, supermemory):
    shop.lesson("retry", "Retry uploads on 503.")
    sync(shop)
    next(iter(supermemory.documents.values()))["status"] = "failed"
    assert counts(sync(shop)) == (0, 1, 0, 0)


def test_many_chunks_of_a_document_are_one_hit(shop, supermemory):
    shop.lesson("long", "Uploads fail in many ways. " * 40, title="Uploads")
    sync(shop)
    supermemory.put("Uploads need a checksum. " * 40)
    assert len(shop.json("recall", "uploads", "--external")["external"]) == 2


def test_a_lesson_that_is_an_address_is_stored_as_text(shop, supermemory):
    shop.lesson("link", "https://wiki.invalid/uploads")
    sync(shop)
    (hit,) = shop.json("recall", "uploads", "--external")["external"]
    assert hit["record"]["title"] == hit["record"]["body"] == "https://wiki.invalid/uploads"


def test_a_post_is_never_retried(shop, supermemory):
    shop.lesson("retry", "Retry uploads on 503.")
    supermemory.fault = lambda request: request.path.endswith("/document") and 500
    assert sync(shop, code=1)["pending"] == ["retry"]
    assert [request.method for request in supermemory.writes()] == ["PATCH", "POST"]


def test_a_delete_that_fails_inside_a_success_is_reported(shop, supermemory):
    shop.lesson("retry", "Retry uploads on 503.")
    sync(shop)
    shop.run("forget", "retry")
    refusal = b'{"count": 0, "errors": [{"id": "hardwon-retry", "error": "locked"}]}'
    supermemory.fault = lambda request: request.method == "DELETE" and refusal
    assert sync(shop, code=1)["pending"] == ["retry"]


def test_a_server_without_api_v5_is_named_as_such(shop, supermemory):
    supermemory.fault = lambda request: 404
    assert "API v5" in shop.json("recall", "uploads", "--external")["warnings"][0]
