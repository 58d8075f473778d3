"""`hardwon verify`, as a person and as CI use it."""

import pytest

CODE = (
    "def pay(a):\n    return a > 1\n\n\ndef refund(a):\n    return a < 2 and allowed(a, 'twice')\n"
)


@pytest.fixture
def shop(repo):
    repo.write("a.py", CODE)
    for name in ("pay", "refund"):
        repo.lesson(name, f"Mind {name}.", anchors=[f"a.py::{name}"])
    repo.run("verify", "--update")
    repo.commit()
    return repo


def states(repo, *flags, code=0):
    return {r["id"]: r["freshness"] for r in repo.json("verify", *flags, code=code)["records"]}


def test_verify_shows_what_changed_and_fails_only_with_check(shop):
    assert "2 fresh" in shop.run("verify", "--check").stdout
    shop.write("a.py", CODE.replace("> 1", ">= 1"))
    shop.commit()
    output = shop.run("verify").stdout
    assert "-    return a > 1\n" in output
    assert "+    return a >= 1\n" in output
    assert states(shop, "--check", code=1) == {"pay": "changed", "refund": "fresh"}
    assert shop.git("status", "--porcelain") == ""


def test_the_json_names_each_place(shop):
    shop.git("mv", "a.py", "b.py")
    record = shop.json("verify", "--check")["records"][0]
    moved = {
        "anchor": "a.py::pay",
        "freshness": "moved",
        "now": "b.py::pay",
        "note": "",
        "diff": "",
    }
    assert record["anchors"] == [moved]
    record = shop.json("verify", "--update")["records"][0]
    assert record["updated"] == [{"from": "a.py::pay", "to": "b.py::pay"}]


def test_a_diff_is_still_shown_after_a_move_was_followed(shop):
    shop.git("mv", "a.py", "b.py")
    shop.write("b.py", CODE.replace("> 1", ">= 1"))
    shop.run("verify", "--update")
    shop.commit()
    assert "-    return a > 1\n" in shop.run("verify").stdout


def test_a_diff_shows_no_secret(shop):
    token = "ghp_" + "a1B2" * 9
    shop.write("a.py", CODE.replace("a > 1", f"login('{token}')"))
    output = shop.run("verify").stdout
    assert "login(" in output
    assert token not in output


def test_with_a_base_only_what_the_branch_made_stale_counts(shop):
    stale = CODE.replace("> 1", ">= 1")
    shop.write("a.py", stale)
    shop.commit()
    shop.git("switch", "--create", "topic")
    shop.write("a.py", stale.replace(">= 1", ">= 7"))
    shop.commit()
    assert states(shop, "--diff", "main", "--check") == {}
    shop.write("a.py", stale.replace("< 2", "< 3"))
    shop.commit()
    assert states(shop, "--diff", "main", "--check", code=1) == {"refund": "changed"}
    assert states(shop, "--check", "--diff") == {}


def test_a_branch_answers_for_code_that_had_moved_before_it(shop):
    shop.git("mv", "a.py", "b.py")
    shop.commit()
    shop.write("b.py", CODE.partition("def refund")[0])
    assert states(shop, "--check", "--diff", code=1) == {"refund": "gone"}


def test_an_update_does_not_make_a_branch_answer_for_older_changes(shop):
    shop.write("b.py", "def ship(): return 1\n")
    shop.run("remember", "Mind both.", "--anchor", "a.py::pay", "--anchor", "b.py::ship")
    shop.write("a.py", CODE.replace("> 1", ">= 1"))
    shop.commit()
    shop.git("mv", "b.py", "c.py")
    assert list(states(shop, "--update", "--check", "--diff").values()) == ["fresh"]


def test_a_branch_answers_for_its_own_new_lessons(shop):
    shop.write("b.py", "def new(): return 1\n")
    shop.run("remember", "Mind it.", "--anchor", "b.py::new")
    shop.write("b.py", "def new(): return 2\n")
    assert list(states(shop, "--check", "--diff", code=1).values()) == ["changed"]


def test_confirm_makes_a_changed_lesson_fresh(shop):
    shop.write("a.py", CODE.replace("> 1", ">= 1"))
    assert states(shop, "--confirm", "pa", "--reason", "Still so.") == {"pay": "fresh"}
    assert "Still so." in shop.run("show", "pay").stdout
    shop.run("verify", "--check")


def test_a_retired_lesson_does_not_fail_the_check(shop):
    shop.write("a.py", CODE.replace("> 1", ">= 1"))
    shop.run("expire", "pay")
    assert states(shop, "--check") == {"refund": "fresh"}


def test_wrong_usage_is_refused(shop):
    assert (
        "takes no other action" in shop.run("verify", "--confirm", "pay", "--update", code=2).stderr
    )
    assert "no revision" in shop.run("verify", "--diff", "nowhere", code=1).stderr
