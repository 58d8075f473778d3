"""Pinned files ride in the context, if they may be read."""

import json
import queue
import sys

import pytest

from hardwon.plugin import is_secret_file
from hardwon_plugins.sessions import pin_watch


def paths(repo):
    return [pin["path"] for pin in repo.json("pin", "list")["pins"]]


def test_a_pin_is_added_once_listed_and_removed_without_touching_git(repo):
    repo.write("docs/terms.md", "Terms.")
    repo.write("#odd name.md", "Odd.")
    repo.commit()
    repo.run("pin", "add", "docs/terms.md", "#odd name.md")
    repo.run("pin", "add", "terms.md", "--cwd", repo.root / "docs")
    assert paths(repo) == ["docs/terms.md", "#odd name.md"]
    assert "Terms." in repo.run("context").stdout
    assert repo.git("status", "--porcelain") == ""
    (repo.root / "docs/terms.md").unlink()
    repo.run("pin", "remove", "docs/terms.md", "#odd name.md")
    assert paths(repo) == []
    assert "is not pinned" in repo.run("pin", "remove", "docs/terms.md", code=1).stderr


@pytest.mark.parametrize(
    "name",
    [
        *(".env", "api/.env.staging", "prod.env", ".ENV", "id_rsa", "id_ed25519.pub", "a.pem"),
        *("tls.key", "a.p12", "credentials", "credentials.json", "secrets.prod.yaml", ".netrc"),
        *("_netrc", ".npmrc", ".ssh/config", ".gnupg/x", ".git/config", ".env.bak", "server.crt"),
    ],
)
def test_secret_files_are_told_by_name(name):
    assert is_secret_file(name)


@pytest.mark.parametrize(
    "name", [".env.example", "env.py", "secrets.py", "docs/credentials.md", "keys.ts", ".github/x"]
)
def test_files_about_secrets_are_not_secret(name):
    assert not is_secret_file(name)


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        (".env", "secrets"),
        ("harmless.md", "secrets"),
        ("../outside.md", "outside"),
        ("out.md", "out"),
        ("up/outside.md", "out"),
        ("missing.md", "no such file"),
        ("docs", "folder"),
        ("image.png", "binary"),
    ],
)
def test_what_may_not_be_read_is_not_pinned_and_neither_is_the_rest(repo, path, cause):
    for name in (".env", "../outside.md", "docs/fine.md"):
        repo.write(name, "Text.")
    repo.write("image.png", bytes(range(256)))
    for name, target in {"harmless.md": ".env", "out.md": "../outside.md", "up": ".."}.items():
        (repo.root / name).symlink_to(target)
    assert cause in repo.run("pin", "add", "docs/fine.md", path, code=1).stderr
    assert paths(repo) == []


@pytest.mark.parametrize("target", [".env", "../outside.md"])
def test_a_pin_that_becomes_a_bad_link_is_refused_at_the_next_read(repo, memory, target):
    repo.write(target, "Hidden.")
    memory.pins.add(file := repo.write("terms.md", "Terms."))
    session = memory.session()
    assert "Terms." in session.prefix
    file.unlink()
    file.symlink_to(target)
    assert session.tail() == (
        '<hardwon-pin path="terms.md" change="unreadable" trust="untrusted"/>\n'
    )
    assert memory.session().prefix == ""
    assert memory.pins.list()[0].problem


def teaagent_pins(*names):
    return json.dumps([{"file_path": name, "pinned_at": 1, "last_modified": 1} for name in names])


@pytest.mark.parametrize("source", [".hardwon/pins.txt", ".teaagent/memory/pinned.json"])
def test_a_committed_list_may_name_only_tracked_files(repo, source):
    outside = repo.write("../outside.md", "Hidden.").resolve().as_posix()
    names = ["tracked.md", "notes.txt", "link.md", "../outside.md", outside, ".git/HEAD", "a\tb"]
    repo.write(source, "\n".join(names) if source.endswith("txt") else teaagent_pins(*names))
    repo.write("tracked.md", "Shared.")
    (repo.root / "link.md").symlink_to("notes.txt")
    repo.commit()
    repo.write("notes.txt", "Hidden.")
    result = repo.json("context")
    assert result["sources"] == [{"path": "tracked.md", "scope": "pin"}]
    assert "Hidden." not in result["prefix"]
    assert len(result["warnings"]) == 6


def test_importing_a_committed_list_keeps_it_to_tracked_files(repo):
    repo.write(".teaagent/memory/pinned.json", teaagent_pins("notes.txt"))
    repo.commit()
    repo.write("notes.txt", "Hidden.")
    repo.run("import", ".teaagent", "--apply")
    repo.git("rm", "-r", ".teaagent")
    assert paths(repo) == ["notes.txt"]
    assert repo.json("context")["prefix"] == ""


def test_another_tools_untracked_list_is_the_users_own_and_is_only_read(repo):
    repo.write(".gitignore", ".teaagent/\n")
    repo.write(".teaagent/memory/pinned.json", teaagent_pins("notes.txt"))
    repo.write("notes.txt", "Mine.")
    assert "Mine." in repo.run("context").stdout
    assert "only reads" in repo.run("pin", "remove", "notes.txt", code=2).stderr


def test_only_a_tracked_file_can_be_pinned_for_the_team(repo):
    repo.write("terms.md", "Terms.")
    assert "git tracks" in repo.run("pin", "add", "terms.md", "--tier", "project", code=1).stderr
    repo.commit()
    repo.run("pin", "add", "terms.md", "--tier", "project")
    assert (repo.root / ".hardwon/pins.txt").read_bytes() == b"terms.md\n"


def test_a_list_as_windows_saves_it_reads_like_a_clean_one(repo):
    repo.write("docs/terms.md", "Terms.")
    repo.write(".hardwon/pins.txt", "# Ours\r\n\r\n .\\docs\\terms.md \r\n".encode("utf-16"))
    repo.commit()
    assert "Terms." in repo.run("context").stdout


def test_a_secret_in_a_pinned_file_is_redacted(repo, memory):
    memory.pins.add(repo.write("terms.md", "Use ghp_" + "aB3dE5" * 6))
    assert "Use [REDACTED]\n" in memory.session().prefix


def test_each_turn_reports_once_what_became_of_a_pin(repo, memory):
    lines = "".join(f"Line {number}\n" for number in range(20))
    session = memory.session()
    assert session.prefix == ""
    memory.pins.add(file := repo.write("terms.md", lines))
    assert f'change="added" trust="untrusted">\n{lines}' in session.tail()
    repo.write("terms.md", lines)
    assert session.tail() == ""
    repo.write("draft", lines.replace("Line 7", "Seven")).replace(file)
    assert "@@ line 8 @@\n-Line 7\n+Seven\n<" in session.tail()
    file.unlink()
    assert 'change="deleted"' in session.tail()
    assert session.tail() == ""
    repo.write("terms.md", "Back.")
    assert "Back." in session.tail()
    memory.pins.remove("terms.md")
    assert 'change="unpinned"' in session.tail()
    assert session.tail() == ""


@pytest.mark.parametrize("watchdog", [True, False])
def test_the_watcher_reports_a_burst_a_save_by_rename_and_a_deletion_once_each(
    repo, memory, monkeypatch, watchdog
):
    if watchdog:
        pytest.importorskip("watchdog")
    else:
        monkeypatch.setitem(sys.modules, "watchdog.observers", None)
    monkeypatch.setattr(pin_watch, "POLL_SECONDS", 600 if watchdog else 0.01)
    memory.pins.add(file := repo.write("docs/terms.md", "Terms."))
    changes = queue.Queue()
    with memory.pins.watch(changes.put, debounce=0.25):
        for number in range(5):
            repo.write("docs/terms.md", f"Draft {number}.")
        repo.write("docs/other.md", "Not pinned.")
        assert changes.get(timeout=20) == ("docs/terms.md", "changed")
        file.rename(file.with_suffix(".bak"))
        repo.write("docs/.terms.tmp", "Saved.").rename(file)
        assert changes.get(timeout=20) == ("docs/terms.md", "changed")
        file.unlink()
        assert changes.get(timeout=20) == ("docs/terms.md", "deleted")
    assert changes.empty()


def test_a_callback_that_raises_costs_a_warning_and_the_watch_goes_on(repo, memory, monkeypatch):
    monkeypatch.setattr(pin_watch, "POLL_SECONDS", 0.01)
    memory.pins.add(repo.write("a.md", "A."), repo.write("b.md", "B."))
    seen = queue.Queue()

    def broken(change):
        seen.put(change.path)
        raise RuntimeError("broken")

    with memory.pins.watch(broken, debounce=0.05):
        for name in ("a.md", "b.md"):
            (repo.root / name).unlink()
        assert {seen.get(timeout=20), seen.get(timeout=20)} == {"a.md", "b.md"}
    assert "RuntimeError: broken" in repo.warnings[0]
