import os
import sys

import pytest

from support.setups import configure, install_plugin

SNIPPET = ".hardwon/local/memory-providers.yml"


def states(repo):
    return {each["name"]: each for each in repo.json("plugins")["plugins"]}


def test_plugins_tells_installed_from_enabled_and_broken(repo, plugin, mem0, monkeypatch):
    unused, broken = plugin("pass"), plugin("pass", "1 / 0")
    configure(repo, mem0.entry(), "absent", plugins=[broken, "missing"], trust=False)
    found = states(repo)
    expected = {"local": "built-in", unused: "installed", "mem0": "untrusted"}
    expected |= dict.fromkeys([broken, "absent", "missing"], "broken")
    assert {name: found[name]["state"] for name in expected} == expected
    assert "ZeroDivisionError" in found[broken]["problem"]
    assert unused not in sys.modules

    repo.run("trust", "--yes")
    assert states(repo)["mem0"]["state"] == "enabled"
    assert "mem0  [enabled]\n  hardwon-mem0 " in repo.run("plugins").stdout
    monkeypatch.delenv("MEM0_API_KEY")
    assert "MEM0_API_KEY is not set" in states(repo)["mem0"]["problem"]


def test_a_misspelt_hook_is_reported(repo, site):
    source = "from hardwon import hookimpl\n@hookimpl\ndef hardwon_learner(): return []"
    install_plugin(site, "misspelt", source)
    configure(repo, plugins=["misspelt"])
    assert "hardwon_learner" in states(repo)["misspelt"]["problem"]


def test_a_plugin_cannot_take_the_place_of_the_local_store(repo, site):
    install_plugin(site, "local", "raise SystemExit('imported')")
    repo.lesson("retry", "Retry uploads on 503.")
    configure(repo, plugins=["local"])
    assert len(repo.json("recall", "uploads", "--external")["hits"]) == 1
    assert "local" not in sys.modules


@pytest.mark.parametrize("name", ["mem0", "supermemory", "local", "all"])
def test_setup_writes_only_an_ignored_snippet_that_is_a_valid_config(repo, name):
    assert repo.json("setup", name)["applied"] is False
    assert not (repo.root / ".hardwon").exists()
    repo.run("setup", name, "--apply")
    assert repo.git("status", "--porcelain") == ""

    repo.write(".hardwon/config.yml", (repo.root / SNIPPET).read_bytes())
    with repo.open() as memory:
        providers = memory.extensions.providers()
    expected = {"all": ["mem0", "supermemory"], "local": []}.get(name, [name])
    assert [(each.name, each.problem) for each in providers] == [(each, "") for each in expected]
    assert repo.warnings == []


def test_the_alias_writes_the_same_snippet(repo):
    repo.run("memory", "setup", "--provider", "mem0", "--apply")
    assert (repo.root / SNIPPET).read_text("utf-8") == repo.json("setup", "mem0")["snippet"]


def test_setup_replaces_its_own_snippet_but_not_an_edited_one(repo):
    repo.run("setup", "mem0", "--apply")
    repo.run("setup", "all", "--apply")
    file = repo.write(SNIPPET, "mine\n")
    assert "edited" in repo.run("setup", "all", "--apply", code=1).stderr
    assert file.read_bytes() == b"mine\n"


def test_setup_follows_no_symlink_out_of_the_repository(repo, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (repo.root / ".hardwon").symlink_to(outside)
    assert "symlink" in repo.run("setup", "all", "--apply", code=1).stderr
    assert list(outside.iterdir()) == []


@pytest.mark.skipif(os.name == "nt", reason="needs preexec_fn")
@pytest.mark.parametrize("descriptor", [1, 2])
def test_a_closed_stream_is_no_error(repo, descriptor):
    done = repo.spawn("list", preexec_fn=lambda: os.close(descriptor))
    assert (done.returncode, done.stderr) == (0, b"")
    assert (b"No records" in done.stdout) == (descriptor == 2)
