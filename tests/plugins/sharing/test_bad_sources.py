"""Sources, configs and copies that are wrong, and updates that are cut short."""

import itertools
import os
import shutil

import pytest
import yaml
from hypothesis import given, strategies as st

from hardwon_plugins.sharing.copy_file import read_copies, write_copies
from hardwon_plugins.sharing.remote import public_address
from support import Repo
from support.sharing import COPIES, active, extend

# Python runs this at start-up. It ends the process at the Nth step that can change a file.
KILL = """\
import os, sys

left = int(os.environ["KILL_AT"])

def watch(event, arguments):
    global left
    changes = event in ("os.rename", "os.remove", "os.rmdir", "open")
    writes = event != "open" or arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if changes and writes and ".hardwon" in str(arguments[0]):
        left -= 1
        if left < 0:
            os._exit(137)

sys.addaudithook(watch)
"""


@pytest.fixture
def copied(repo, source):
    repo.run("update", "--apply")
    return repo.root / COPIES


def test_an_update_killed_at_any_step_leaves_each_sources_old_set_or_its_new_one(
    repo, source, tmp_path, site
):
    other = Repo.create(tmp_path / "other")
    for each in (source, other):
        each.lesson("cents", "Store money in integer cents.")
        each.lesson("old", "Deploy on Fridays.")
        each.commit()
        each.git("tag", "v1")
        each.run("forget", "old")
        each.lesson("new", "Retry on 503.")
        each.commit()
        each.git("tag", "v2")
    org, team = {"name": "org", "repo": "../source"}, {"name": "team", "repo": "../other"}
    extend(repo, org | {"rev": "v1"}, team | {"rev": "v1"}, org | {"name": "gone", "rev": "v1"})
    repo.run("update", "--apply")
    extend(repo, org | {"rev": "v1"}, team | {"rev": "v2"})
    repo.commit()
    (site / "sitecustomize.py").write_text(KILL, encoding="utf-8")

    def sets():
        ids = active(repo)
        names = ("org/", "team/", "gone/")
        return tuple(" ".join(i.removeprefix(n) for i in ids if i.startswith(n)) for n in names)

    old, new, seen = "cents old", "cents new", []
    for step in itertools.count():
        environment = os.environ | {"KILL_AT": str(step), "TMPDIR": str(tmp_path)}
        done = repo.spawn("update", "--latest", "--apply", env=environment)
        seen.append(sets())
        if done.returncode != 137:
            break
        repo.run("update", "--latest", "--apply")
        assert sets() == (new, new, "")
        assert list(repo.root.glob(".hardwon/shared/*/.*")) == []
        repo.git("reset", "--quiet", "--hard")
    states = [(old, old, old), (new, old, old), (new, new, old), (new, new, "")]
    assert (done.returncode, list(dict.fromkeys(seen)), repo.warnings) == (0, states, [])


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        ({"repo": "../nowhere"}, "does not appear to be a git repository"),
        ({"rev": "v404"}, "couldn't find remote ref v404"),
        ({"rev": "0" * 39 + "1"}, "not our ref"),
        ({"rev": "abcdef12"}, 'no branch, tag or commit "abcdef12"'),
        ({"rev": "--help"}, 'no branch, tag or commit "--help"'),
        ({"rev": "main:refs/heads/x"}, "no branch, tag or commit"),
        ({"repo": "--version"}, "would read this `repo` as an option"),
        ({"repo": "ext::true"}, 'the transport "ext::" is not allowed'),
        ({"repo": "http://lessons.invalid/x"}, 'the transport "http://" is not allowed'),
    ],
)
def test_a_bad_source_keeps_its_copies_and_does_not_stop_the_others(repo, copied, entry, reason):
    before, good = copied.read_bytes(), {"name": "good", "repo": "../source"}
    extend(repo, good | {"name": "org"} | entry, good)
    assert reason in repo.run("update", "--apply", code=1).stderr
    assert copied.read_bytes() == before
    assert active(repo) == ["good/cents", "org/cents"]


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for ssh is a shell line")
def test_a_failed_login_gives_gits_reason(repo, copied, monkeypatch):
    monkeypatch.setenv("GIT_SSH_COMMAND", "echo 'Permission denied (publickey).' >&2; false")
    extend(repo, {"name": "org", "repo": "git@lessons.invalid:acme/lessons.git"})
    assert "Permission denied (publickey)" in repo.run("update", "--apply", code=1).stderr
    assert active(repo) == ["org/cents"]


def test_an_address_is_shown_and_stored_without_its_password():
    assert public_address("https://me:pw@host/a.git") == "https://host/a.git"
    assert public_address("https://token@host/a.git") == "https://host/a.git"
    assert public_address("ssh://git:pw@host/a.git") == "ssh://git@host/a.git"
    assert public_address("git@host:a.git") == "git@host:a.git"


@pytest.mark.parametrize("names", [["../up"], ["a/b"], ["a..b"], [".git"], ["org", "ORG"]])
def test_a_name_that_is_no_plain_folder_of_its_own_is_refused(repo, names):
    extend(repo, *({"name": name, "repo": "../source"} for name in names))
    error = repo.run("update", "--apply", code=1).stderr
    assert ".hardwon/config.yml: " in error
    assert names[0] in error


def test_a_symlink_in_the_source_is_not_followed(repo, source, tmp_path):
    (tmp_path / "private.md").write_text("A private note.", encoding="utf-8")
    (source.root / ".hardwon/memory/link.md").symlink_to(tmp_path / "private.md")
    source.commit()
    assert "link.md is a symlink" in repo.run("update", "--apply").stderr
    shutil.rmtree(source.root / ".hardwon/memory")
    (source.root / ".hardwon/memory").symlink_to(tmp_path)
    source.commit()
    assert "its .hardwon/memory is a symlink" in repo.run("update", "--apply", code=1).stderr
    assert active(repo) == ["org/cents"]


def test_copies_are_not_written_through_a_symlink(repo, source, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (repo.root / ".hardwon/shared").symlink_to(outside)
    assert "a symlink leads out" in repo.run("update", "--apply", code=1).stderr
    assert os.listdir(outside) == []


def test_the_sources_hooks_filters_and_plugins_are_not_used(repo, source, tmp_path):
    source.write(".gitattributes", "*.md filter=mark\n")
    source.write(".hardwon/config.yml", "plugins: [not-installed]\n")
    source.commit()
    mark = f"touch {(tmp_path / 'ran').as_posix()}"
    source.git("config", "filter.mark.smudge", mark)
    source.write(".git/hooks/post-checkout", f"#!/bin/sh\n{mark}\n").chmod(0o755)
    assert repo.json("update", "--apply")["warnings"] == []
    assert not (tmp_path / "ran").exists()


def test_two_lessons_with_one_id_at_the_source_are_left_out(repo, source):
    source.lesson("twin", "Another text.", id="Cents")
    source.commit()
    assert "have the same id" in repo.run("update", "--apply").stderr
    assert active(repo) == []


@pytest.mark.parametrize(
    "edit", [(b"integer", b"float"), (b"lessons:\n", b"lessons:\n<<<<<<< ours\n")]
)
def test_a_hand_edit_is_reported_and_only_force_overwrites_it(repo, copied, edit):
    before = copied.read_bytes()
    copied.write_bytes(before.replace(*edit))
    assert f"{COPIES} was edited by hand" in repo.run("update").stdout
    repo.run("update", "--check", code=1)
    assert "--force" in repo.run("update", "--apply", code=1).stderr
    assert copied.read_bytes() == before.replace(*edit)
    repo.run("update", "--apply", "--force")
    assert copied.read_bytes() == before


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_other_line_ends_and_encodings_are_no_hand_edit(repo, copied, encoding):
    copied.write_bytes(copied.read_text("utf-8").replace("\n", "\r\n").encode(encoding))
    repo.run("update", "--check")
    assert active(repo) == ["org/cents"]


def test_the_file_is_one_yaml_document_that_a_formatter_may_lay_out_again(repo, copied):
    copied.write_text("---\n" + yaml.safe_dump(yaml.safe_load(copied.read_bytes())), "utf-8")
    repo.run("update", "--check")
    assert active(repo) == ["org/cents"]


def test_one_damaged_copy_does_not_hide_the_others(repo, copied):
    copied.write_bytes(copied.read_bytes() + b"  - id: [broken\n")
    assert active(repo) == ["org/cents"]
    assert repo.warnings[0].startswith(f"{COPIES}:")


AWKWARD = st.sampled_from(
    ["---", "- ", "lessons:", "\n", " ", "\t", "#", ": ", "1.10", "null", "<<<<<<< ", "======="]
)
TEXT = st.lists(AWKWARD | st.text(max_size=3), max_size=8).map("".join)


@given(TEXT, TEXT)
def test_any_text_comes_back_from_the_file_as_it_was(body, pattern):
    lessons = {"1": {"id": "1", "body": body, "confidence": 0.5, "guards": [{"forbid": pattern}]}}
    copies = read_copies(write_copies({}, lessons).encode(), COPIES, pytest.fail)
    assert (copies.lessons, copies.edited) == (lessons, False)
