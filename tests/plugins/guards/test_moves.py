"""A guard follows the files of its scope when they move."""

import pytest

from hardwon import Edit, GuardSession

GUARD = {"forbid": r"eval\(", "action": "block", "exclude": ["pay/legacy/*"]}


def move(repo, old, new):
    (repo.root / new).parent.mkdir(parents=True, exist_ok=True)
    repo.git("mv", old, new)
    repo.commit("Move")


@pytest.mark.parametrize("scope", ["pay/*", "pay/", "pay/**/*.py", "pay/card.py"])
def test_a_guard_holds_where_its_folder_has_moved_to(repo, memory, scope):
    for path in ("pay/card.py", "pay/legacy/old.py", "shop/cart.py"):
        repo.write(path, f"name = {path!r}\n")
    memory.remember("No eval.", files=scope, guards=GUARD)
    repo.commit()
    assert not memory.check().findings
    move(repo, "pay", "src/pay")
    assert not memory.check().findings
    move(repo, "src/pay", "src/billing")
    edit = Edit("src/billing/card.py", lambda text: f"{text}eval(x)\n")
    assert GuardSession(repo.root, "s").before_edits([edit]).deny
    for path in ("src/billing/card.py", "src/billing/legacy/old.py", "shop/cart.py"):
        repo.write(path, "eval(x)\n")
    assert [each.path for each in memory.check().findings] == ["src/billing/card.py"]


def test_a_guard_holds_in_the_very_change_that_moves_its_folder(repo, memory):
    repo.write("pay/card.py", "rate = 1\n")
    memory.remember("No eval.", files="pay/*", guards=GUARD)
    repo.commit()
    GuardSession(repo.root, "s").begin()
    repo.git("mv", "pay", "billing")
    repo.write("billing/new.py", "eval(x)\n")
    repo.git("add", "--all")
    assert [each.path for each in memory.check(staged=True).findings] == ["billing/new.py"]
    assert "billing/new.py:1" in GuardSession(repo.root, "s").end_of_turn().text


def test_ignored_files_that_stay_behind_do_not_hide_a_move(repo, memory):
    repo.write("pay/card.py", "rate = 1\n")
    repo.write(".gitignore", "__pycache__/\n")
    memory.remember("No eval.", files="pay/*", guards=GUARD)
    repo.commit()
    move(repo, "pay", "billing")
    repo.write("pay/__pycache__/card.pyc", "stale")
    repo.write("billing/card.py", "eval(x)\n")
    assert [each.path for each in memory.check().findings] == ["billing/card.py"]


def test_a_scope_that_was_deleted_or_never_existed_covers_nothing_else(repo, memory):
    repo.write("pay/card.py", "rate = 1\n")
    memory.remember("No eval.", files=["pay/*", "planned/*"], guards=GUARD)
    repo.commit()
    repo.git("rm", "-r", "pay")
    repo.write("shop/cart.py", "total = 0\n")
    repo.commit()
    repo.write("shop/cart.py", "eval(x)\n")
    assert not memory.check().findings


@pytest.mark.parametrize("into", ["app", "app/shop"])
def test_a_folder_that_joins_another_brings_only_its_own_files(repo, memory, into):
    for path in ("app/pay/card.py", "app/pay/rates.json", f"{into}/cart.py"):
        repo.write(path, f"name = {path!r}\n")
    memory.remember("No eval.", files="app/pay/*.py", guards=GUARD)
    repo.commit()
    repo.git("mv", "app/pay/card.py", "app/pay/rates.json", into)
    repo.commit("Dissolve a folder")
    for name in ("card.py", "rates.json", "cart.py"):
        repo.write(f"{into}/{name}", "eval(x)\n")
    assert [each.path for each in memory.check().findings] == [f"{into}/card.py"]
