"""A sync finishes within a service's limits on rows, requests and the length of a text."""

import time
from email.utils import formatdate

import pytest

from hardwon_plugins.sharing.providers.pacing import parse_retry_after
from support import Repo
from support.setups import configure, counts


@pytest.fixture
def shop(repo):
    for number in range(8):
        repo.lesson(f"rule-{number}", f"Rule {number} of the shop.")
    repo.commit()
    return repo


@pytest.fixture
def full(mem0):
    """A Mem0 server whose list is filled by another tool's rows."""
    for number in range(1000):
        mem0.put(f"Note {number}.")
    return mem0


def sync(repo, *flags, name="mem0", **options):
    return repo.json("sync", name, *flags, **options)


@pytest.mark.parametrize("search_works", [True, False])
@pytest.mark.parametrize("retire", ["revoke", "forget"])
def test_a_suffixed_record_past_the_listing_is_removed(repo, full, tmp_path, search_works, retire):
    full.fault = lambda request: not search_works and request.path == "/search" and 502
    other = Repo.create(tmp_path / "other")
    for each, text in ((other, "Always retry."), (repo, "Never retry.")):
        each.lesson("retry", text)
        configure(each, full.entry())
        (added,) = sync(each, "--apply")["added"]
    assert added.startswith("retry--")
    repo.commit()  # This changes the suffix that the repository would choose.
    assert counts(sync(repo, "--apply")) == (0, 0, 0, 1)
    repo.run(retire, "retry")
    report = sync(repo, "--apply")
    assert report["removed"] == [added]
    assert "partial" in report["warnings"][0]
    assert [text for text in full.texts() if "retry" in text] == ["Always retry.\n\nAlways retry."]


def test_an_unchanged_sync_past_the_listing_takes_two_requests(shop, full):
    configure(shop, full.entry())
    shop.run("remember", "A private note.", "--tier", "private")
    sync(shop, "--apply")
    full.requests.clear()
    report = sync(shop, "--apply")
    assert (counts(report), len(full.requests)) == ((0, 0, 0, 8), 2)
    assert "projectId" in report["warnings"][0]


def test_a_pull_finds_the_newest_row_past_the_listing(repo, full):
    full.put("The newest.")
    configure(repo, full.entry())
    assert "The newest." in [each["record"]["body"] for each in sync(repo, "--pull")["proposals"]]


@pytest.mark.parametrize("status", [429, 503])
def test_a_rate_limit_is_waited_out_with_progress(shop, service, status):
    configure(shop, service.entry())
    service.retry_after, seen = "0.15", []
    service.fault = lambda request: len(service.requests) in (1, 6, 7) and status
    with shop.open(on_progress=lambda label, *_: seen.append(label)) as memory:
        synced = memory.extensions.sync(service.entry()["provider"], apply=True)
    assert (len(synced.changes), synced.pending, synced.warnings) == (8, (), ())
    assert [text.count("\n\n") for text in service.texts()] == [1] * 8
    assert any("rate limit" in label for label in seen)


def test_a_wait_does_not_use_up_the_deadline(shop, mem0, monkeypatch):
    monkeypatch.setattr("hardwon_plugins.sharing.providers.pacing._CALL_TIMEOUT", 0)
    configure(shop, mem0.entry(timeout=1.5))
    mem0.retry_after = "1.6"
    mem0.fault = lambda request: len(mem0.requests) == 3 and 429
    assert counts(sync(shop, "--apply")) == (8, 0, 0, 0)


def test_a_rate_limit_that_names_no_wait_is_waited_out_once_writes_work(shop, mem0):
    configure(shop, mem0.entry())
    mem0.fault = lambda request: len(mem0.requests) == 7 and 429
    assert counts(sync(shop, "--apply")) == (8, 0, 0, 0)


def test_a_wait_of_hours_ends_the_sync_and_is_named(shop, mem0):
    configure(shop, mem0.entry())
    mem0.retry_after, mem0.fault = "7200", lambda request: request.method == "POST" and 429
    report = sync(shop, "--apply", code=1)
    assert (len(report["pending"]), len(mem0.writes())) == (8, 1)
    assert "7,200 s" in report["warnings"][0]


def test_a_recall_never_waits_for_a_rate_limit(shop, mem0):
    configure(shop, mem0.entry())
    mem0.retry_after, mem0.fault = "0", lambda request: 429
    assert "429" in shop.json("recall", "rule", "--external")["warnings"][0]
    assert len(mem0.requests) == 1


def test_retry_after_is_read_as_seconds_or_a_date():
    assert 500 < parse_retry_after(formatdate(time.time() + 600, usegmt=True)) <= 600
    assert parse_retry_after(formatdate(0, usegmt=True)) == parse_retry_after("-1") == 0
    assert [parse_retry_after(each) for each in ("", "soon", "nan", "inf")] == [None] * 4


@pytest.mark.parametrize("status", [502, 413])
def test_texts_too_long_for_the_service_are_named_and_the_rest_go_on(shop, mem0, status):
    long = [f"long-{number}" for number in range(5)]
    for id in long:
        shop.lesson(id, f"{id} " * 2000)
    configure(shop, mem0.entry())
    mem0.fault = lambda request: len(repr(request.json)) > 8000 and status
    for expected in ((8, 0, 0, 0), (0, 0, 0, 8)):
        report = sync(shop, "--apply", code=1)
        assert (counts(report), report["pending"]) == (expected, long)
        assert [warning.partition(":")[0] for warning in report["warnings"]] == long
        assert all("shorten" in each and "later" not in each for each in report["warnings"])


def test_a_broken_embedder_still_stops_the_sync(shop, mem0):
    configure(shop, mem0.entry())
    mem0.fault = lambda request: request.method == "POST" and 502
    assert "shorten" not in str(sync(shop, "--apply", code=1)["warnings"])
    assert len(mem0.writes()) == 3


def test_a_row_that_hosted_mem0_merged_is_not_added_again(shop, hosted):
    configure(shop, hosted.entry())
    sync(shop, "--apply")
    next(iter(hosted.rows.values()))["merged"] = True
    assert counts(sync(shop, "--apply")) == (0, 0, 0, 8)


def test_setup_names_the_port_of_mem0s_compose_file(repo):
    assert "127.0.0.1:8888" in repo.json("setup", "mem0")["snippet"]
