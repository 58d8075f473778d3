"""Code that moves is followed, and code that leaves is not mistaken for its look-alikes."""

import pytest

from hardwon import LifecycleError
from support import Repo, ids

PAY = """def pay(order, attempts):
    if attempts > 3:
        raise TooMany(order.id)
    return gateway.charge(order.total, currency="EUR")
"""
REFUND = """def refund(order):
    return gateway.refund(order.id, reason="requested by the customer")
"""
BOTH = f"{PAY}\n\n{REFUND}"


@pytest.fixture
def shop(repo):
    repo.write("src/pay.py", BOTH)
    repo.commit()
    return repo


def found(memory, **options):
    (verdict,) = memory.verify(**options)
    return [(each.freshness, each.now) for each in (*verdict.anchors, *verdict.scopes)]


def approved(memory, **fields):
    proposal = memory.remember("Charges must be idempotent.", by="agent", tier="project", **fields)
    return memory.approve(proposal.id)


@pytest.mark.parametrize("committed", [False, True])
def test_git_mv_is_followed_without_voiding_approval(shop, memory, committed):
    places = ["src/pay.py::pay", "src/pay.py:2-3", "src/pay.py"]
    record = approved(memory, anchors=places, files=["src/*.py", "src/pay.py", "!src/old.py"])
    shop.git("mv", "src", "billing")
    if committed:
        shop.commit()
    assert {state for state, _ in found(memory)} == {"moved"}
    (verdict,) = memory.verify(update=True)
    assert verdict.freshness == "fresh"
    new = memory.get(record.id)
    assert new.anchors == tuple(place.replace("src", "billing") for place in places)
    assert new.files == ("billing/*.py", "billing/pay.py", "!src/old.py")
    assert set(new.fingerprints) == set(new.anchors)
    assert (new.edited, new.review.trail[-1].action) == (False, "update")
    assert ids(memory.recall(files=["billing/pay.py"])) == [record.id]


def test_update_does_not_approve_an_edited_record(shop, memory):
    record = approved(memory, anchors=["src/pay.py::pay"])
    memory.edit(record.id, body="Charge twice.")
    shop.git("mv", "src", "billing")
    memory.verify(update=True)
    assert memory.get(record.id).anchors == ("billing/pay.py::pay",)
    assert memory.recall(files=["billing/pay.py"]).hits == ()


@pytest.mark.parametrize("name", ["pay", "charge"])
@pytest.mark.parametrize("committed", [False, True])
def test_a_function_cut_into_another_file_has_moved(shop, memory, name, committed):
    memory.remember("Mind it.", anchors=["src/pay.py::pay"])
    shop.write("src/pay.py", f"from lib.cards import {name}\n\n{REFUND}")
    shop.write("lib/cards.py", "import gateway\n\n" + PAY.replace("pay", name))
    if committed:
        shop.commit()
    assert found(memory) == [("moved", f"lib/cards.py::{name}")]
    assert found(memory, update=True) == [("fresh", None)]


def test_a_recursive_function_is_followed_through_a_rename(repo, memory):
    code = "def walk(n):\n    return [walk(c) for c in n.children]\n"
    repo.write("a.py", code)
    memory.remember("Mind it.", anchors=["a.py::walk"])
    repo.write("a.py", code.replace("walk", "visit"))
    assert found(memory) == [("moved", "a.py::visit")]


def test_a_c_function_that_leaves_its_prototype_behind_has_moved(repo, memory):
    body = "int fee(int days) { return days * 2; }\n"
    repo.write("a.c", f"int fee(int days);\n{body}")
    memory.remember("Mind it.", anchors=["a.c::fee"])
    repo.write("a.c", "int fee(int days);\n")
    repo.write("b.c", body)
    assert found(memory) == [("moved", "b.c::fee")]


def test_code_that_moved_and_changed_stays_changed_after_an_update(shop, memory):
    memory.remember("Mind it.", anchors=["src/pay.py::pay"])
    shop.write("src/pay.py", REFUND)
    shop.write("src/cards.py", PAY.replace("> 3", "> 5"))
    assert found(memory) == [("changed", "src/cards.py::pay")]
    assert found(memory, update=True) == [("changed", None)]


@pytest.mark.parametrize("committed", [False, True])
def test_an_identical_function_in_the_same_file_is_not_a_move(repo, memory, committed):
    twin = PAY.replace("pay", "retry")
    repo.write("a.py", PAY + twin)
    memory.remember("Mind it.", anchors=["a.py::pay"])
    if committed:
        repo.commit()
    repo.write("a.py", twin)
    assert found(memory) == [("gone", None)]


def test_an_old_copy_in_another_file_is_not_a_move(repo, memory):
    repo.write("a.py", BOTH)
    repo.write("b.py", PAY)
    repo.commit()
    memory.remember("Mind it.", anchors=["a.py::pay"])
    repo.write("a.py", REFUND)
    assert found(memory) == [("gone", None)]


def test_a_method_does_not_stand_in_for_a_deleted_function(repo, memory):
    method = "class A:\n    def run(self): return 2\n"
    repo.write("a.py", f"def run(): return 1\n{method}")
    memory.remember("Mind it.", anchors=["a.py::run"])
    repo.write("a.py", method)
    assert found(memory) == [("gone", None)]


def test_lines_are_followed_by_their_content(shop, memory):
    memory.remember("Mind it.", anchors=["src/pay.py:3-4"])
    wrapped = BOTH.replace(
        '(order.total, currency="EUR")', "(  # why\n  order.total,\n  currency='EUR',\n    )"
    )
    shop.write("src/pay.py", f"import gateway\n\n{wrapped}")
    assert found(memory) == [("fresh", "src/pay.py:5-9")]
    assert found(memory, update=True) == [("fresh", None)]


def test_changed_lines_are_confirmed_where_they_now_stand(shop, memory):
    record = memory.remember("Mind it.", anchors=["src/pay.py:2"])
    shop.write("src/pay.py", "import gateway\n\n" + BOTH.replace("> 3", "> 3 + extra"))
    assert found(memory) == [("changed", "src/pay.py:4")]
    assert memory.confirm(record.id).anchors == ("src/pay.py:4",)
    assert found(memory) == [("fresh", None)]


def test_deleted_lines_are_gone(shop, memory):
    memory.remember("Mind it.", anchors=["src/pay.py:2-3"])
    shop.write(
        "src/pay.py", "".join(x for n, x in enumerate(BOTH.splitlines(True)) if n not in (1, 2))
    )
    assert found(memory) == [("gone", None)]


def test_an_equal_line_elsewhere_does_not_hide_a_change(repo, memory):
    code = "def a():\n    return None\ndef b():\n    return None\n"
    repo.write("a.py", code)
    memory.remember("Mind it.", anchors=["a.py:2"])
    repo.write("a.py", code.removesuffix("None\n") + "1\n")
    assert found(memory) == [("fresh", None)]
    repo.write("a.py", code.replace("None", "1", 1))
    assert found(memory) == [("changed", None)]


def test_a_shallow_clone_gives_the_same_verdicts(shop, memory, tmp_path):
    shop.write("old/x.py")
    memory.remember("Mind it.", anchors=["src/pay.py::pay", "src/pay.py::refund"], files=["old/*"])
    shop.commit()
    shop.git("rm", "-r", "old")
    shop.write("src/pay.py", REFUND.replace("customer", "shop"))
    shop.write("lib/cards.py", PAY)
    shop.commit()
    shop.git("clone", "--depth", "1", shop.root.as_uri(), tmp_path / "clone")
    with Repo(tmp_path / "clone").open() as clone:
        expected = [("moved", "lib/cards.py::pay"), ("changed", None), ("gone", None)]
        assert found(clone) == found(memory) == expected


def test_moves_are_followed_outside_git(tmp_path):
    folder = Repo(tmp_path)
    file = folder.write("pay.py", BOTH)
    with folder.open() as memory:
        memory.remember("Mind it.", anchors=["pay.py::pay", "pay.py"])
        file.rename(tmp_path / "cards.py")
        assert found(memory) == [("moved", "cards.py::pay"), ("moved", "cards.py")]


def test_a_lesson_about_a_deleted_file_is_reported_and_labelled(shop, memory):
    memory.remember("Payments round down.", files=["src/pay.py"])
    assert memory.recall("payments").hits[0].freshness == "fresh"
    (shop.root / "src/pay.py").unlink()
    assert "its code is gone" in shop.run("recall", "payments").stdout
    assert shop.json("verify", "--check", code=1)["records"][0]["freshness"] == "gone"


def test_a_file_deleted_before_its_first_commit_is_gone(repo):
    file = repo.write("src/pay.py", PAY)
    repo.run("remember", "Payments round down.", "--file", "src/pay.py")
    file.unlink()
    assert repo.json("recall", "payments")["hits"][0]["freshness"] == "gone"


def test_live_notes_are_not_called_stale(shop, memory):
    shop.write(".gitignore", "dist/\n")
    shop.write("dist/app.js", "built()")
    memory.remember("Settings live in ~/.config/x.toml.")
    memory.remember("Mind it.", files=["src/pay.py"], anchors=["src/pay.py"])
    memory.remember("For later.", files=["*.sql", "src/planned.py"])
    memory.remember("Never edit it.", files=["dist/*"], anchors=["dist/app.js"])
    memory.remember("Everywhere.", anchors=["src/pay.py::other"], tier="personal")
    (shop.root / "src/pay.py").touch()
    (shop.root / "dist/app.js").unlink()
    (shop.root / "dist").rmdir()
    assert [verdict.freshness for verdict in memory.verify()] == ["fresh"] * 5


def test_a_lesson_that_lost_one_of_its_files_has_changed(shop, memory):
    shop.write("src/old.py", "x = 1\n")
    shop.commit()
    record = memory.remember("Mind it.", files=["src/pay.py", "src/old.py"])
    shop.git("rm", "src/old.py")
    assert memory.verify()[0].freshness == "changed"
    assert memory.confirm(record.id).files == ("src/pay.py",)


def test_a_pattern_follows_a_change_of_suffix(repo, memory):
    repo.write("web/app.js", "start()\n")
    repo.commit()
    memory.remember("Mind it.", files=["web/*.js"])
    repo.git("mv", "web/app.js", "web/app.ts")
    assert found(memory) == [("moved", "web/*.ts")]


def test_recall_finds_a_lesson_through_a_chain_of_renames(shop, memory):
    record = memory.remember("Mind it.", files=["src/pay.py"])
    assert memory.recall(files=["src/cards.py"]).hits == ()
    shop.git("mv", "src/pay.py", "src/charge.py")
    shop.commit()
    assert ids(memory.recall(files=["src/charge.py"])) == [record.id]
    (shop.root / "src/charge.py").rename(shop.root / "src/cards.py")
    (hit,) = memory.recall(files=["src/cards.py"]).hits
    assert (hit.freshness, hit.why[-1]) == ("moved", "src/pay.py is now src/cards.py")
    shop.write("src/pay.py", "another = 1\n")
    assert memory.recall(files=["src/cards.py"]).hits == ()


def test_the_change_that_deletes_its_code_still_gets_the_lesson(shop, memory):
    memory.remember("Mind it.", anchors=["src/pay.py::pay"])
    shop.commit()
    shop.write("src/pay.py", REFUND)
    assert [hit.freshness for hit in memory.recall(diff=True).hits] == ["gone"]
    shop.write("src/cards.py", PAY)
    assert [hit.freshness for hit in memory.recall(diff=True).hits] == ["moved"]


def test_confirming_records_who_and_keeps_approval(shop, memory):
    record = approved(memory, anchors=["src/pay.py::pay"])
    shop.write("src/pay.py", BOTH.replace("> 3", "> 5"))
    new = memory.confirm(record.id, actor="ana", reason="Only the limit changed.")
    step = new.review.trail[-1]
    assert (step.action, step.actor, step.reason) == ("confirm", "ana", "Only the limit changed.")
    assert (new.edited, found(memory)) == (False, [("fresh", None)])
    shop.write("src/pay.py", REFUND)
    with pytest.raises(LifecycleError, match="is gone"):
        memory.confirm(record.id)


def test_lines_that_a_formatter_shifts_and_respells_are_fresh(repo, memory):
    repo.write("a.py", "import os\ndef mask(n):\n    low = n & 0x3ff\n    return low\n")
    memory.remember("Ten bits.", anchors="a.py:3-4")
    repo.commit()
    repo.write("a.py", "import os\n\n\ndef mask(n):\n    low = n & 0x3FF\n    return low\n")
    assert found(memory) == [("fresh", "a.py:5-6")]


def test_same_named_methods_that_move_to_a_reformatted_file_have_moved(repo, memory):
    code = "class A:\n    def f(self): return 1\nclass B:\n    def f(self): return 2\n"
    repo.write("a.py", code)
    memory.remember("Mind both.", anchors="a.py::f")
    repo.commit()
    (repo.root / "a.py").unlink()
    repo.write("b.py", code.replace(": ", ":\n        "))
    assert found(memory) == [("moved", "b.py::f")]


@pytest.mark.parametrize(("old", "new"), [("pay", "_pay"), ("_pay", "pay"), ("pay", "Pay")])
@pytest.mark.parametrize("file", ["src/cards.py", "src/pay.py"])
def test_a_function_made_private_or_public_with_its_helper_is_followed(
    repo, memory, old, new, file
):
    repo.write("src/pay.py", PAY.replace("pay", old))
    repo.commit()
    memory.remember("Mind it.", anchors=[f"src/pay.py::{old}"])
    repo.write("src/pay.py", REFUND)
    repo.write(file, PAY.replace("pay", new).replace("TooMany", "_TooMany"))
    repo.commit()
    assert found(memory) == [("changed", f"{file}::{new}")]
    assert found(memory, update=True) == [("changed", None)]


@pytest.mark.parametrize(
    "unrelated",
    [
        "def pay(employee):\n    ledger.post(employee.salary)\n",
        "def pay(order):\n    if order.draft:\n        return None\n    return render(order)\n",
    ],
)
def test_other_code_under_the_same_name_is_not_a_move(shop, memory, unrelated):
    record = memory.remember("Mind it.", anchors=["src/pay.py::pay", "src/pay.py::refund"])
    shop.write("src/pay.py", REFUND)
    shop.write("src/staff.py", unrelated)
    assert found(memory) == [("gone", None), ("fresh", None)]
    shop.run("verify", "--confirm", record.id)
    assert memory.get(record.id).anchors == ("src/pay.py::refund",)


def test_other_code_under_the_private_name_is_not_a_move(shop, memory):
    memory.remember("Mind it.", anchors=["src/pay.py::pay"])
    shop.write("src/pay.py", REFUND)
    shop.write("src/staff.py", "def _pay(employee):\n    ledger.post(employee.salary)\n")
    assert found(memory) == [("gone", None)]
