"""Arguments are read as people type them, and a mistake is named."""

from pathlib import Path

import pytest

import hardwon
from support import Repo, ids

RULES = "# Rules\n\n- Never call the payment gateway from a request handler; use the queue.\n"


@pytest.fixture
def shop(repo):
    repo.lesson("one", "First.", files=["a.py"], tags=["a"])
    repo.lesson("two", "Second.", files=["b.py"], tags=["a", "b"], type="invariant")
    return repo


def recalled(repo, *flags):
    return sorted(hit["record"]["id"] for hit in repo.json("recall", *flags)["hits"])


@pytest.mark.parametrize("files", ["a.py,b.py", "a.py, b.py", " a.py ,b.py,", '"a.py", "b.py"'])
def test_comma_lists_are_split_for_the_command_the_api_and_the_tools(shop, memory, files):
    assert recalled(shop, "--file", files) == ["one", "two"]
    assert sorted(ids(memory.recall(files=[files]))) == ["one", "two"]
    assert len(memory.tools().call("recall", {"files": files}).data["hits"]) == 2
    stored = memory.tools().call("remember", {"text": "Third.", "files": files}).data["record"]
    assert stored["files"] == ["a.py", "b.py"]
    assert memory.edit("one", files=[files]).files == ("a.py", "b.py")


def test_every_list_of_a_new_lesson_is_split_outside_braces(shop, memory):
    for name in "ab":
        shop.write(f"{name}.py", "def f(): pass\n")
    lists = {
        "tags": ("x", "y"),
        "files": ("src/*.{js,ts}", "!/b.py"),
        "areas": ("auth", "database"),
        "routes": ("/a", "/b/{id}"),
        "anchors": ("a.py::f", "b.py::f"),
        "supersedes": ("one", "two"),
    }
    typed = {name: ",".join(items) for name, items in lists.items()}
    record = memory.remember("Third.", checks="Build, then test.", **typed)
    assert {name: getattr(record, name) for name in lists} == lists
    assert record.checks == ("Build, then test.",)


def test_a_comma_in_a_real_path_a_route_or_a_symbol_stays(repo, memory):
    for path in ("a,b.py", "x, y/c.py", "deleted,file.py", "m.cpp"):
        repo.write(path)
    repo.commit()
    (repo.root / "deleted,file.py").unlink()
    files = ("a,b.py", "x, y/*.py", "deleted,file.py")
    places = {"routes": ("/map/1,2",), "anchors": ("m.cpp::Map<K, V>::get",)}
    record = memory.remember("Mind it.", files=[*files, Path("new,file.py")], **places)
    assert record.files == ("/a,b.py", *files[1:], "new,file.py")
    assert {name: getattr(record, name) for name in places} == places
    assert ids(memory.recall(files="a,b.py")) == [record.id]
    assert memory.edit(record.id, files="a,b.py").files == ("/a,b.py",)


@pytest.mark.parametrize("tags", ["--tag a,b", "--tag a --tag b --tag a", "--tag A,b,A"])
def test_every_tag_counts(shop, tags):
    assert recalled(shop, *tags.split()) == ["two"]
    assert [record["id"] for record in shop.json("list", *tags.split())["records"]] == ["two"]


def test_a_tag_that_was_stored_with_its_comma_is_still_found(repo, memory):
    repo.lesson("old", "Written by an earlier release.", tags=["a,b"])
    for tags in ("a,b", "b"):
        assert ids(memory.recall(tags=tags)) == [r.id for r in memory.list(tags=tags)] == ["old"]


@pytest.mark.parametrize(
    ("key", "advice"),
    [("titel", '"title"'), ("severty", '"severity"'), ("text", '"body"'), ("tier", "promote")],
)
def test_a_mistaken_field_is_named_and_changes_nothing(shop, memory, key, advice):
    file = shop.root / ".hardwon/memory/one.md"
    before = file.read_bytes()
    memory.edit("one", **{key: "private"})
    (warning,) = shop.warnings
    assert key in warning
    assert advice in warning
    assert file.read_bytes() == before


def test_other_spellings_and_custom_keys_are_still_edited(shop, memory):
    record = memory.edit("one", Title="New", tag="x,y", ticket="T-1")
    assert (record.title, record.tags, record.extra) == ("New", ("x", "y"), {"ticket": "T-1"})
    assert memory.edit("one", ticket="T-2").extra == {"ticket": "T-2"}
    (warning,) = shop.warnings
    assert "custom key" in warning


@pytest.mark.parametrize(
    ("name", "typed", "meant"),
    [
        ("status", "aproved", "approved"),
        ("status", "Revoked", "revoked"),
        ("tier", "privat", "private"),
        ("type", "invarient", "invariant"),
        ("tags", "bb", "b"),
    ],
)
def test_a_misspelt_filter_names_the_nearest_word(shop, memory, name, typed, meant):
    memory.list(**{name: meant})
    assert shop.warnings == []
    assert memory.list(**{name: typed}) == []
    (warning,) = shop.warnings
    assert f'the nearest is "{meant}"' in warning


@pytest.mark.parametrize("scope", ["project", "local", "user"])
def test_an_instruction_is_appended_once(repo, memory, scope):
    path = memory.notes.instruct("Mail a@example.org first.", scope)
    run = repo.run("remember", "-  Mail a@example.org  first.", "--doc", scope)
    assert "already" in run.stderr
    memory.notes.instruct("Mail a@example.org", scope)
    assert path.read_text("utf-8") == "- Mail a@example.org first.\n- Mail a@example.org\n"


def test_an_instruction_written_by_hand_is_not_repeated(repo, memory):
    before = "# Rules\r\n* Use tabs.\r\n".encode("utf-16")
    repo.write("AGENTS.md", before)
    assert memory.notes.instruct("Use tabs.").read_bytes() == before


def test_files_are_learned_even_where_git_is_asked_for_and_absent(tmp_path):
    folder = Repo(tmp_path)
    folder.write("AGENTS.md", RULES)
    report = folder.json("learn", "--git", "AGENTS.md")
    assert len(report["proposals"]) == 1
    assert "not in a git repository" in report["warnings"][0]
    with folder.open() as memory, pytest.raises(hardwon.HardwonError):
        memory.learn(git=True)


@pytest.mark.parametrize("setting", ["git", "ignored", "no git"])
def test_doctor_names_a_store_below_the_root(repo, tmp_path, setting):
    repo = Repo(tmp_path / "plain") if setting == "no git" else repo
    repo.lesson("top", "At the root.")
    repo.write("apps/pkg/.hardwon/memory/deep.md", "Below it.")
    if setting == "ignored":
        repo.write("apps/pkg/.gitignore", ".hardwon\n")
    Repo.create(repo.root / ".vendor").lesson("theirs", "Another repository's.")
    (finding,) = [f for f in repo.json("doctor")["findings"] if ".hardwon/memory" in f["message"]]
    assert finding["status"] == "warning"
    assert finding["message"].startswith("apps/pkg/.hardwon/memory: ")
