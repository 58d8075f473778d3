import json
import shutil
import subprocess
import sys

import pytest

import hardwon
from support import PROJECT, ids


def test_a_postmortem_is_learned_reviewed_and_recalled_for_a_change(repo):
    shutil.copytree(PROJECT / "docs/examples/shop", repo.root, dirs_exist_ok=True)
    repo.commit()
    assert repo.json("learn", "docs/incidents")["applied"] is False
    assert repo.json("list")["records"] == []

    (proposal,) = repo.json("learn", "docs/incidents", "--apply")["proposals"]
    assert repo.git("status", "--short") == ""
    repo.write("src/auth/session.py", "def current_user(token):\n    return ADMIN\n")
    assert repo.json("recall", "--diff")["hits"] == []

    repo.run("approve", proposal["record"]["id"][:12])
    result = repo.json("recall", "--diff")
    (hit,) = result["hits"]
    assert (hit["trust"], hit["score"], hit["record"]["tier"]) == ("untrusted", 0, "project")
    assert hit["record"]["origin"]["source"] == "docs/incidents/anonymous-admin.md"
    assert "memory-learning-influenced" in hit["why"]
    assert "protected route" in result["checks"][0]["text"]


def test_given_only_files_only_scope_matches_return(repo, memory):
    repo.lesson("scoped", "Fail closed.", files=["src/auth/*"])
    repo.lesson("wordy", "src auth session py")
    assert ids(memory.recall(files=["src/auth/session.py"])) == ["scoped"]


def test_a_narrow_scope_outranks_a_broad_one(repo, memory):
    repo.lesson("a-area", "One.", areas=["auth"])
    repo.lesson("b-tree", "Two.", files=["src/*"])
    repo.lesson("c-folder", "Three.", files=["src/auth/*"])
    repo.lesson("d-file", "Four.", files=["src/auth/session.py"])
    assert ids(memory.recall(files="src/auth/session.py")) == [
        "d-file",
        "c-folder",
        "b-tree",
        "a-area",
    ]


def test_a_high_severity_invariant_in_scope_comes_first(repo, memory):
    repo.lesson("close", "Retry payouts with backoff.", files=["src/pay.py"])
    repo.lesson("rule", "Amounts are cents.", type="invariant", severity="high", files=["src/*"])
    assert ids(memory.recall("retry payouts", files=["src/pay.py"], limit=1)) == ["rule"]


def test_a_refuted_hypothesis_counts_only_in_its_own_scope_and_hides_nothing(repo, memory):
    repo.lesson("guess", "The cache causes timeouts.", type="refuted", files=["src/cache.py"])
    repo.lesson("fact", "DNS causes timeouts.", type="regression")
    assert ids(memory.recall("timeouts")) == ["fact"]
    assert sorted(ids(memory.recall("timeouts", files=["src/cache.py"]))) == ["fact", "guess"]


def test_for_a_route_regressions_come_before_flows(repo, memory):
    for name, type in (("a", "note"), ("b", "flow"), ("c", "regression")):
        repo.lesson(name, f"Lesson of kind {type}.", type=type, routes=["/cart"])
    assert ids(memory.recall(routes=["/cart"])) == ["c", "b", "a"]


def test_checks_commands_and_recipes_are_gathered_once(repo, memory):
    repo.lesson("a", "One.", files=["x/y"], checks=["try it"], command="make e2e")
    repo.lesson("b", "Two.", files=["x/y"], checks=["try it"])
    repo.lesson("c", "Replay the webhook twice.", files=["x/y"], type="recipe")
    texts = sorted(check.text for check in memory.recall(files="x/y").checks)
    assert texts == ["Replay the webhook twice.", "make e2e", "try it"]


def test_tags_filter_and_can_stand_alone(repo, memory):
    repo.lesson("a", "Retry once.", tags=["Ops"])
    repo.lesson("b", "Retry twice.")
    assert ids(memory.recall("retry", tags="ops")) == ids(memory.recall(tags="ops")) == ["a"]


@pytest.mark.parametrize(
    "query",
    ["status: done", 'timeout "error', "retry OR", "retry AND", "-retry", "retry*", "(done"],
)
def test_raw_text_never_reaches_the_search_engine(repo, query):
    repo.lesson("found", "After a timeout error, retry until the status is done.")
    assert [hit["record"]["id"] for hit in repo.json("recall", query)["hits"]] == ["found"]


@pytest.mark.parametrize("query", ["", "*", '"', "-", "\0", "NEAR("])
def test_a_query_without_words_is_no_error(repo, query):
    repo.lesson("other", "Something else.")
    assert repo.json("recall", query)["hits"] == []


@pytest.mark.parametrize("query", ["用户身份", "用户"])
def test_chinese_is_not_one_token(memory, query):
    record = memory.remember("修改后必须验证用户身份")
    assert ids(memory.recall(query)) == [record.id]


def test_an_empty_store_says_how_to_add_the_first_lesson(repo):
    assert "hardwon remember" in repo.run("recall", "anything").stdout


@pytest.mark.parametrize("format", ["text", "markdown", "prompt", "json", "sarif"])
def test_a_flood_stays_within_the_budget_and_is_counted(repo, format):
    for number in range(200):
        repo.lesson(
            f"n{number}",
            f"Retry rule {number}. " + "Long words here. " * 200,
            title=f"Rule {number}",
        )
    output = repo.run("recall", "retry", "--all", "--budget", 2000, "--format", format).stdout
    assert len(output.encode()) <= 2000
    with repo.open() as memory:
        result = memory.recall("retry", limit=None, budget=2000, format=format)
    assert result.hits
    assert len(result.hits) + result.omitted == 200
    assert str(result.omitted) in output


def test_the_same_store_and_query_give_the_same_bytes(repo):
    for number in range(20):
        repo.lesson(f"n{number}", "Retry the payout.", files=["src/*"])
    command = ("recall", "retry", "--file", "src/a.py", "--explain", "--format", "json")
    first = repo.spawn(*command).stdout
    shutil.rmtree(repo.root / ".git/hardwon")
    assert repo.spawn(*command).stdout == first
    assert json.loads(first)["omitted"] == 15


def test_a_subfolder_shares_the_store_of_the_root(repo, memory):
    repo.write("src/deep/a.py")
    with hardwon.open(repo.root / "src/deep") as deep:
        record = deep.remember("Mind the depth.", files=["a.py"])
        assert (
            ids(deep.recall(files=["a.py"]))
            == ids(deep.recall(files=["src/deep/a.py"]))
            == [record.id]
        )
    assert memory.get(record.id).files == ("src/deep/a.py",)
    assert not (repo.root / "src/deep/.hardwon").exists()


def test_outside_git_everything_but_the_diff_works(tmp_path):
    with hardwon.open(tmp_path) as memory:
        memory.remember("Shared.")
        private = memory.remember("Only mine.", tier="private")
        assert ids(memory.recall("mine")) == [private.id]
        with pytest.raises(hardwon.GitError, match="not in a git repository"):
            memory.recall(diff=True)
    assert [path.name for path in tmp_path.rglob("*.md")] != [f"{private.id}.md"]
    assert len(list(tmp_path.rglob("*.*"))) == 2  # .hardwon, and the shared lesson.


def test_a_recall_on_a_current_index_imports_nothing_heavy(repo):
    repo.write(".hardwon/config.yml", "areas: {billing: [pay/*]}\n")
    repo.lesson("a", "Retry the payout.", areas=["billing"])
    script = repo.root.parent / "probe.py"
    script.write_text(
        "import sys, hardwon\n"
        "with hardwon.open('.') as memory:\n"
        "    assert memory.recall('retry', files=['pay/a.py']).hits\n"
        "heavy = {'pydantic', 'yaml', 'stevedore', 'click', 'rich', 'httpx', 'tree_sitter'}\n"
        "print(*sorted(heavy & set(sys.modules)))\n",
        encoding="utf-8",
    )
    cold, warm = (subprocess.check_output([sys.executable, script], cwd=repo.root) for _ in "12")
    assert b"pydantic" in cold
    assert warm.strip() == b""


def test_a_provider_object_joins_the_hits_but_cannot_claim_to_be_local(repo):
    class Wiki:
        name = "wiki"

        def scan(self):
            return {"page": 1}

        def load(self, key, warn):
            return [hardwon.Record(id="w", title="Retry twice", provider="local", tier="project")]

    with repo.open(providers=[Wiki()]) as memory:
        (hit,) = memory.recall("retry").hits
    assert (hit.record.provider, hit.record.tier) == ("wiki", "external")


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        (".", "svc/"),
        ("./*.py", "svc/*.py"),
        ("*.py", "*.py"),
        ("../Makefile", "/Makefile"),
        ("!a", "!svc/a/"),
    ],
)
def test_a_scope_named_in_a_subfolder_is_kept_from_the_root(repo, given, stored):
    repo.write("svc/a/b.py")
    with hardwon.open(repo.root / "svc") as memory:
        assert memory.remember("Mind it.", files=given).files == (stored,)


def test_a_folder_stands_for_its_files(repo, memory):
    repo.write("src/auth/session.py")
    repo.lesson("a", "Fail closed.", files=["src/auth/session.py"])
    assert ids(memory.recall(None, files="src/auth/")) == ["a"]


def test_a_budget_too_small_for_the_format_is_said_to_be(repo, memory):
    repo.lesson("a", "Retry.")
    assert "raise the budget" in memory.recall("retry", budget=100, format="sarif").warnings[0]
