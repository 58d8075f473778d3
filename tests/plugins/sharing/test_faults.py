"""Whatever a provider does, the local answer stands, at the price of one warning."""

import json
import sys
import threading
import time

import pytest

from hardwon import Record
from support.fakes import KEY, Loopback, refusing
from support.setups import configure

# These never end, so a test of them ends only if the deadline works.
SLOW = ("hang", "trickle")


@pytest.fixture
def shop(repo):
    repo.lesson("retry", "Retry uploads on 503.")
    repo.lesson("size", "Uploads are capped at 5 GB.")
    return repo


def only_warning(repo, *entries, **section):
    before = repo.json("recall", "uploads")["hits"]
    configure(repo, *entries, **section)
    run = repo.run("recall", "uploads", "--external", "--format", "json")
    result = json.loads(run.stdout)
    assert len(before) == 2
    assert json.dumps(result["hits"]) == json.dumps(before)
    assert result["external"] == []
    assert KEY not in run.output
    (warning,) = result["warnings"]
    assert run.stderr == f"warning: {warning}\n"
    return warning


@pytest.mark.parametrize(
    ("fault", "remedy"),
    [
        (401, "put a valid one in"),
        (404, "check `endpoint`"),
        (429, "wait, then try again"),
        (500, "check its log"),
        ("hang", "raise memoryProviders.timeout"),
        ("trickle", "raise memoryProviders.timeout"),
        ("huge", "larger than 16 MB"),
        ("drop", "broke off"),
        (b"<html>", "did not answer with JSON"),
        (b"[" * 100_000, "did not answer with JSON"),
        (b"[]", "wrong shape"),
        (b"{}", "wrong shape"),
        (b'{"results": [{"id": 1, "memory": null}]}', "wrong shape"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_a_failing_service_costs_one_warning(shop, service, fault, remedy):
    service.fault = lambda request: fault
    warning = only_warning(shop, service.entry(timeout=0.3 if fault in SLOW else 60))
    assert warning.startswith(f'provider "{service.name}"')
    assert remedy in warning


def test_a_refused_connection_costs_one_warning(shop, service):
    with refusing() as address:
        assert "start the service" in only_warning(shop, service.entry(endpoint=address))


def test_a_missing_key_is_named_and_nothing_is_sent(shop, service):
    assert "NO_SUCH_KEY is not set" in only_warning(shop, service.entry(apiKeyEnv="NO_SUCH_KEY"))
    assert service.connections == 0


def test_a_key_with_a_line_break_is_not_quoted(shop, mem0, monkeypatch):
    monkeypatch.setenv("MEM0_API_KEY", f"{KEY}\nmore")
    assert "export the key alone" in only_warning(shop, mem0.entry())


def test_the_key_does_not_follow_a_redirect(shop, service):
    with Loopback() as elsewhere:
        service.fault, service.redirect = lambda request: 307, elsewhere.url
        assert "final address" in only_warning(shop, service.entry())
        assert elsewhere.connections == 0


def test_the_key_does_not_go_to_a_proxy(shop, service, monkeypatch):
    with Loopback() as proxy:
        for name in ("http_proxy", "all_proxy"):
            monkeypatch.setenv(name, proxy.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        configure(shop, service.entry())
        assert shop.json("recall", "uploads", "--external")["warnings"] == []
        assert proxy.connections == 0


def test_a_missing_sdk_is_named(shop, service, monkeypatch):
    monkeypatch.setitem(sys.modules, service.name, None)
    entry = service.entry() | ({"mode": "hosted"} if service.name == "mem0" else {})
    assert "pip install" in only_warning(shop, entry)


def test_a_missing_package_is_named(shop):
    assert "install its package" in only_warning(shop, "absent")


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({"projectId": "*"}, "projectId must be one word"),
        ({"projectId": ""}, "projectId must be one word"),
        ({"endpoint": "127.0.0.1"}, "endpoint is not an address"),
        ({"endpoint": f"http://me:{KEY}@127.0.0.1"}, "no user, password"),
        ({"apiKeyEnv": KEY}, "not the key itself"),
        ({"mode": "cloud"}, "mode should be 'server', 'hosted' or 'embedded'"),
        ({"timeout": "soon"}, "timeout is not a number"),
    ],
)
def test_bad_settings_are_named_without_their_value(shop, mem0, settings, problem):
    assert problem in only_warning(shop, mem0.entry(**settings))
    assert mem0.connections == 0


@pytest.mark.parametrize(
    ("methods", "top", "problem"),
    [
        ("def search(self, q): raise RuntimeError('boom')", "", "RuntimeError: boom"),
        ("def search(self, q): raise OSError(os.environ['MEM0_API_KEY'])", "", "[REDACTED]"),
        ("def search(self, q): sys.exit(3)", "", "SystemExit: 3"),
        ("def search(self, q): raise KeyboardInterrupt", "", "KeyboardInterrupt"),
        ("def search(self, q): time.sleep(3600)", "", "in time"),
        ("def search(self, q): return ['text']", "", "in place of a Record"),
        ("def search(self, q): return 7", "", "TypeError"),
        ("def __init__(self, *a): sys.exit(1)", "", "SystemExit"),
        ("def scan(self): time.sleep(3600)\ndef load(self): pass", "", "in time"),
        ("def scan(self): return None\ndef load(self): pass", "", "AttributeError"),
        ("def scan(s): return dict(a=1, b=1)\ndef load(s, k, w): 1 / 0", "", "1 more problem"),
        ("def scan(s): return dict(a=1)\ndef load(s, k, w): time.sleep(3600)", "", "in time"),
        ("pass", "", "neither search nor list"),
        ("pass", "sys.exit(0)", "SystemExit"),
        ("pass", "import no_such_module", "no_such_module"),
        ("pass", "time.sleep(3600)", "in time"),
    ],
)
def test_a_failing_plugin_costs_one_warning(shop, plugin, monkeypatch, methods, top, problem):
    monkeypatch.setattr(
        "hardwon_plugins.sharing.providers.extensions.DEFAULT_TIMEOUT", 0
    )  # How long `trust` waits at the least.
    settings = "from pydantic import BaseModel\nclass S(BaseModel): key_env: str = 'MEM0_API_KEY'"
    name = plugin(f"Settings = S\n{methods}", f"{settings}\n{top}")
    warning = only_warning(shop, name, timeout=0.3 if problem == "in time" else 60)
    assert problem in warning
    assert name in warning


def test_providers_are_asked_side_by_side(repo):
    meeting = threading.Barrier(2)

    class Waits:
        def __init__(self, name):
            self.name = name

        def search(self, query):
            meeting.wait(60)
            return [Record(title=f"From {self.name}")]

    with repo.open(providers=[Waits("a"), Waits("b")]) as opened:
        external = opened.recall("x", external=True).external
    assert [hit.record.title for hit in external] == ["From a", "From b"]


def test_the_others_answer_when_one_hangs(shop, mem0, plugin):
    mem0.put("Uploads need a checksum.")
    hung = plugin("def search(self, q): time.sleep(3600)")
    configure(shop, {"provider": hung, "timeout": 0.2}, mem0.entry(timeout=60))
    result = shop.json("recall", "uploads", "--external")
    assert [hit["record"]["provider"] for hit in result["external"]] == ["mem0"]
    assert len(result["warnings"]) == 1


def test_a_provider_that_hung_once_is_asked_afresh(shop, plugin):
    name = plugin(
        "def search(s, q):\n    time.sleep(3600 * (q.task == 'hang'))\n    yield Record(body='Hi')"
    )
    configure(shop, name, timeout=0.5)
    with shop.open() as memory:
        assert memory.recall("hang", external=True).external == ()
        deadline = time.monotonic() + 60
        while not memory.recall("again", external=True).external:
            assert time.monotonic() < deadline


def test_a_noisy_plugin_with_a_hung_pool_spoils_neither_json_nor_exit(shop, plugin):
    name = plugin(
        "def search(self, q):\n"
        "    print('noise'); os.write(1, b'noise'); atexit.register(print, 'noise')\n"
        "    ThreadPoolExecutor().submit(time.sleep, 3600)\n"
        "    return [Record(body='Hello')]\n"
        "def close(self): time.sleep(3600)",
        "import atexit; from concurrent.futures import ThreadPoolExecutor; print('noise')",
    )
    configure(shop, name, timeout=60)
    done = shop.spawn("recall", "uploads", "--external", "--format", "json", timeout=60)
    assert done.returncode == 0
    assert json.loads(done.stdout)["external"][0]["record"]["body"] == "Hello"
    assert b"noise" in done.stderr


def test_a_provider_may_name_its_own_default_deadline(shop, plugin):
    name = plugin("default_timeout = 0.25\ndef search(self, q): time.sleep(3600)")
    assert "(0.25 s)" in only_warning(shop, name)
    assert "(0.3 s)" in only_warning(shop, name, timeout=0.3)


def test_a_plugin_left_running_cannot_crash_the_exit(shop, plugin):
    # Native code in an abandoned thread crashes once the interpreter is torn down.
    name = plugin(
        "def search(self, q): return []\ndef close(self): time.sleep(3600)",
        "class Native:\n    def __del__(self, end=os._exit): end(6)\nsys.native = Native()",
    )
    configure(shop, name, timeout=60, trust=False)
    shop.spawn("trust", "--yes")
    done = shop.spawn("recall", "uploads", "--external", timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize(
    ("methods", "top", "slow_start"),
    [
        ("pass", "time.sleep(3600)", True),
        ("def __init__(self, *a): time.sleep(3600)", "", True),
        ("def __init__(s, *a): time.sleep(0.6)\ndef search(s, q): time.sleep(3600)", "", True),
        ("def search(self, q): time.sleep(3600)", "", False),
    ],
)
def test_a_deadline_spent_on_start_up_says_so(shop, plugin, monkeypatch, methods, top, slow_start):
    monkeypatch.setattr("hardwon_plugins.sharing.providers.extensions.DEFAULT_TIMEOUT", 0)
    warning = only_warning(shop, plugin(methods, top), timeout=1)
    assert ("start-up" in warning, "did not answer" in warning) == (slow_start, not slow_start)
