import json
import subprocess
import sys

import pytest

from hardwon import ProviderError
from hardwon.remote import Service, ServiceSettings
from hardwon_mem0 import Mem0Provider
from support import Repo
from support.fakes import KEY
from support.setups import NO_SOCKETS, configure


def warnings(repo):
    return repo.json("recall", "uploads", "--external")["warnings"]


def test_without_trust_nothing_connects(repo, service):
    configure(repo, service.entry(), trust=False)
    (warning,) = warnings(repo)
    assert "run `hardwon trust`" in warning
    assert "hardwon trust" in repo.run("sync", service.name, "--apply", code=1).stderr
    assert "hardwon trust" in repo.run("sync", service.name, "--pull", code=1).stderr
    assert service.connections == 0


def test_without_external_nothing_connects_or_is_said(repo, service):
    configure(repo, service.entry())
    assert repo.json("recall", "uploads")["warnings"] == []
    repo.run("plugins")
    repo.run("setup", service.name, "--apply")
    assert service.connections == 0


def test_a_disabled_provider_is_not_contacted_even_if_it_was_trusted(repo, service):
    configure(repo, service.entry())
    configure(repo, service.entry(enabled=False), trust=False)
    assert warnings(repo) == []
    repo.run("sync", service.name, code=2)
    assert service.connections == 0


def test_trust_shows_the_endpoint_and_the_variable_before_it_asks(repo, mem0):
    configure(repo, mem0.entry(), trust=False)
    repo.commit()
    for answer in ("n\n", ""):
        refused = repo.run("trust", stdin=answer, code=1)
        assert f"endpoint: {mem0.url}" in refused.stderr
        assert "apiKeyEnv: MEM0_API_KEY" in refused.stderr
        assert KEY not in refused.output
        assert len(warnings(repo)) == 1
    repo.run("trust", stdin="y\n")
    assert warnings(repo) == []
    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_settings_can_neither_forge_a_line_nor_show_a_password(repo):
    store = {"password": "hunter2!", "url": "pg://me:hunter2!@db", "a": "b\nendpoint: fine"}
    entry = {"provider": "mem0", "vectorStore": {"provider": "pgvector", "config": store}}
    configure(repo, entry, trust=False)
    output = repo.run("trust", "--yes").output
    assert "hunter2" not in output
    assert "@db" in output
    assert "b\\nendpoint: fine" in output


@pytest.mark.parametrize("change", [{"apiKeyEnv": "SUPERMEMORY_API_KEY"}, {"projectId": "other"}])
def test_changed_settings_need_trust_again(repo, mem0, change):
    configure(repo, mem0.entry())
    with repo.open() as memory:
        assert memory.recall("x", external=True).warnings == ()
        configure(repo, mem0.entry(**change), trust=False)
        assert "changed settings" in memory.recall("x", external=True).warnings[0]
    assert len(mem0.requests) == 1


def test_the_order_of_the_keys_does_not_count(repo, mem0):
    configure(repo, mem0.entry())
    configure(repo, dict(reversed(mem0.entry().items())), trust=False)
    assert warnings(repo) == []


def test_consent_is_to_the_settings_that_were_shown(repo, mem0):
    configure(repo, mem0.entry(), trust=False)
    with repo.open() as memory:
        shown = memory.extensions.providers()
        configure(repo, mem0.entry(projectId="swapped"), trust=False)
        memory.extensions.trust(shown)
    assert "changed settings" in warnings(repo)[0]


def test_trust_holds_for_worktrees_but_not_for_a_copy(repo, mem0, tmp_path):
    configure(repo, mem0.entry())
    repo.commit()
    repo.git("worktree", "add", "--quiet", tmp_path / "tree")
    repo.git("clone", "--quiet", repo.root, tmp_path / "copy")
    assert warnings(Repo(tmp_path / "tree")) == []
    assert "not trusted" in warnings(Repo(tmp_path / "copy"))[0]


def test_trust_can_be_revoked_and_a_damaged_file_trusts_nothing(repo, mem0, home):
    configure(repo, mem0.entry())
    assert repo.json("trust", "--revoke")["revoked"] == ["mem0"]
    assert len(warnings(repo)) == 1
    repo.run("trust", "mem0", "--yes")
    (file,) = home.glob("hardwon/trust/*.json")
    file.write_bytes(b"[1")
    assert len(warnings(repo)) == 1


def test_a_codedecay_config_is_understood(repo, mem0, monkeypatch):
    monkeypatch.setenv("TEAM_KEY", KEY)
    mem0.put("Uploads need a checksum.", scope="123")
    entry = mem0.entry(enabled=True, apiKeyEnv="TEAM_KEY", projectId=123, collection="lessons")
    repo.write(".codedecay/config.yml", json.dumps({"memoryProviders": {"providers": [entry]}}))
    repo.run("trust", "--yes")
    result = repo.json("recall", "uploads", "--external")
    assert (len(result["external"]), result["warnings"]) == (1, [])


def test_an_unknown_setting_gets_the_nearest_known_one(repo, mem0):
    configure(repo, mem0.entry(projectIds="shop"))
    assert 'did you mean "projectId"' in warnings(repo)[0]


def test_a_key_stays_off_plain_http_beyond_loopback():
    def client(endpoint, **settings):  # Making one sends nothing.
        Service(ServiceSettings(endpoint=endpoint, **{"api_key_env": "MEM0_API_KEY"} | settings))

    for host in ("memory.invalid", "localhost.invalid", "127.0.0.1.invalid"):
        with pytest.raises(ProviderError, match="allowInsecureHttp"):
            client(f"http://{host}")
    client("http://memory.invalid", allow_insecure_http=True)
    client("http://memory.invalid", api_key_env="")
    for endpoint in ("https://memory.invalid", "http://localhost:1", "http://[::1]:1"):
        client(endpoint)


def test_embedded_mem0_keeps_to_the_same_rule():
    embedder = {"provider": "openai", "config": {"openai_base_url": "http://models.invalid/v1"}}
    with pytest.raises(ProviderError, match="allowInsecureHttp"):
        Mem0Provider.Settings(embedder=embedder)
    assert Mem0Provider.Settings(embedder=embedder, allowInsecureHttp=True).mode == "embedded"


def test_a_tiny_timeout_does_not_hide_the_variable(repo, mem0):
    configure(repo, mem0.entry(), timeout=0.0001, trust=False)
    assert "apiKeyEnv: MEM0_API_KEY" in repo.run("trust", "--yes").stdout


LOCAL_COMMANDS = """
import sys
from click.testing import CliRunner
from hardwon_plugins.commands.app import app

for line in sys.argv[1:]:
    result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
    assert result.exit_code == 0, (line, result.output)
print(sorted({"hardwon_mem0", "hardwon_supermemory", "mem0", "supermemory"} & set(sys.modules)))
"""


def imported_by(repo, *commands):
    script = [sys.executable, "-c", NO_SOCKETS + LOCAL_COMMANDS, *commands]
    done = subprocess.run(script, cwd=repo.root, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_local_commands_need_no_socket_and_import_no_adapter(repo, mem0, supermemory):
    repo.write("a.py", "def main(): pass\n")
    repo.write("AGENTS.md", "- Always run the linter before you commit.\n")
    repo.write("more.jsonl", '{"id": "more", "body": "Imported."}\n')
    for id in ("one", "two"):
        repo.lesson(id, f"Lesson {id}.", status="proposed")
    configure(repo, mem0.entry(), supermemory.entry())
    repo.commit()
    commands = (
        "init; remember Uploads --anchor a.py::main; recall uploads --history; recall --diff; "
        "learn AGENTS.md --git --apply; import more.jsonl --apply; export; review; approve one; "
        "reject two; revoke one; list; list --format html; show more; quarantine more; "
        "forget more; conflicts; verify; context; pin add a.py; team add Hello; replay; "
        "setup all --apply; setup claude"
    )
    assert imported_by(repo, *commands.split("; ")) == "[]"


def test_an_sdk_is_not_imported_to_show_or_trust_its_provider(repo, mem0, supermemory):
    configure(repo, mem0.entry(mode="hosted"), supermemory.entry(enabled=False), trust=False)
    assert imported_by(repo, "recall x --external") == "[]"
    assert imported_by(repo, "plugins", "trust --yes", "doctor") == "['hardwon_mem0']"
