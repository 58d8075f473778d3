"""The Mem0 adapter and its stand-in, held to traffic recorded from the real server and client."""

import contextlib
import json

import httpx
import pytest

from hardwon import ProviderError, Record
from hardwon.plugin import Query, Workspace
from hardwon_mem0 import Mem0Provider
from support.fakes import KEY, Loopback

# The recorded requests of the kinds that the adapter makes, and the ways in which they fail.
USED = """
list_empty search_empty add add_second add_same_again delete add_other_scope list search
search_no_match add_keyed_by_run_id list_by_run_id list_includes_keyed_rows delete_keyed
list_wildcard update delete_updated update_not_found delete_not_found delete_non_uuid auth_missing
auth_wrong_key auth_key_as_bearer auth_key_as_token hosted_ping_route trailing_slash add_no_scope
add_scope_with_space list_top_k_too_large search_no_scope search_blank_query
add_without_infer_false add_nul_character
"""


def recorded(shared, name):
    file = json.loads((shared / "contracts/exchanges" / name).read_bytes())
    return {exchange["name"]: exchange for exchange in file["exchanges"]}


class Replay(Loopback):
    """Gives recorded replies in turn, to requests like those that drew them."""

    def __init__(self, exchanges):
        super().__init__()
        self.left = list(exchanges)

    def answer(self, request):
        exchange = self.left.pop(0)
        theirs, url = exchange["request"], httpx.URL(exchange["request"]["path"])
        assert (request.method, request.path) == (theirs["method"], url.path)
        assert set(url.params) <= set(request.query) <= {*url.params, "top_k", "page", "page_size"}
        assert shape(request.json) == shape(theirs.get("json"))
        assert {name.lower() for name in theirs["headers"]} <= set(request.headers)
        reply = exchange.get("reply") or exchange["scripted_reply"]
        return reply["status"], reply["json"]


def shape(value):
    """JSON with types for values. Metadata is free-form."""
    if isinstance(value, dict):
        return {key: dict if key == "metadata" else shape(each) for key, each in value.items()}
    return [shape(each) for each in value] if isinstance(value, list) else type(value)


@contextlib.contextmanager
def replaying(repo, exchanges, names, **settings):
    with Replay(exchanges[name] for name in names.split()) as server:
        settings = Mem0Provider.Settings(endpoint=server.url, project_id="demo-repo", **settings)
        with contextlib.closing(Mem0Provider(Workspace(repo.root), settings)) as provider:
            yield provider
        assert server.left == []


@pytest.fixture
def exchanges(shared):
    return recorded(shared, "mem0_server.json")


def test_recorded_searches_and_lists_are_read(repo, exchanges):
    with replaying(repo, exchanges, "search search_no_match list_empty list") as provider:
        first, second = provider.search(Query(task="tests fail"))
        assert first.title == "Run migrations before tests"
        assert second.body == "The storage gateway drops one upload in fifty; retry twice. Café ✓"
        assert provider.search(Query(task="banana smoothie")) == []
        assert provider.scan() == {}
        assert list(provider.scan()) == [first.id, second.id]


def test_writes_are_the_recorded_requests(repo, exchanges):
    with replaying(repo, exchanges, "list_by_run_id add_keyed_by_run_id") as provider:
        provider.save(Record(id="rec-003", title="Clear the cache"))  # The row is another tool's.

    row = exchanges["list_by_run_id"]["reply"]["json"]["results"][0]
    row["id"] = exchanges["get"]["reply"]["json"]["id"]
    row["metadata"]["hardwon_id"] = "rec-003"
    names = "list_by_run_id update list_by_run_id delete_updated list_by_run_id delete_not_found"
    with replaying(repo, exchanges, names) as provider:
        record = provider.save(Record(id="rec-003", title="Clear the cache", body="Always."))
        provider.delete(record)
        provider.delete(record)


def test_rows_of_another_scope_are_dropped(repo, exchanges):
    exchanges["list"]["reply"] = exchanges["list_wildcard"]["reply"]
    with replaying(repo, exchanges, "list") as provider:
        assert len(provider.scan()) == len(exchanges["list"]["reply"]["json"]["results"]) - 1


@pytest.mark.parametrize(
    ("name", "message"), [("auth_wrong_key", "MEM0_API_KEY"), ("search_embedder_refuses", "502")]
)
def test_recorded_failures_are_plain_errors(repo, exchanges, name, message):
    exchanges["search"]["reply"] = exchanges[name]["reply"]
    with replaying(repo, exchanges, "search") as provider, pytest.raises(ProviderError) as error:
        provider.search(Query(task="uploads"))
    assert message in str(error.value)


def test_hosted_requests_are_the_recorded_ones(repo, shared, hosted):
    exchanges = recorded(shared, "mem0_platform_requests.json")
    for name in ("list", "list_by_run_id"):  # The recordings were made without this documented key.
        exchanges[name]["request"]["json"]["include_merged"] = True
    names = "construct search list list_by_run_id add_keyed_by_run_id"
    with replaying(repo, exchanges, names, mode="hosted") as provider:
        (found,) = provider.search(Query(task="migrations"))
        assert list(provider.scan()) == [found.id]
        provider.save(Record(id="rec-001", title=found.title, body=found.body))


def test_the_stand_in_answers_as_the_real_server_did(exchanges, mem0):
    ids = {}
    with httpx.Client(base_url=mem0.url, trust_env=False) as client:
        for name in USED.split():
            text = json.dumps(exchanges[name]["request"]).replace("dummy-admin-key-0123456789", KEY)
            for theirs, ours in ids.items():
                text = text.replace(theirs, ours)
            request, real = json.loads(text), exchanges[name]["reply"]
            reply = client.request(request.pop("method"), request.pop("path"), **request)
            assert (name, reply.status_code) == (name, real["status"])
            assert reply.json().keys() == real["json"].keys()
            rows, real_rows = reply.json().get("results", []), real["json"].get("results", [])
            if name.startswith("add"):
                ids |= {a["id"]: b["id"] for a, b in zip(real_rows, rows, strict=True)}
            elif name.startswith("list"):
                assert shape(rows) == shape(real_rows)
                assert [row["id"] for row in rows] == [ids[row["id"]] for row in real_rows]
