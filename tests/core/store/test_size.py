"""One oversized thing costs the other lessons nothing. The benchmark `oversized` has the times."""

import os
import sys
import tracemalloc

import pytest

from hardwon import UsageError
from support import ids


@pytest.mark.parametrize("alternatives", ["{a,b}" * 8, "**/x/" * 8], ids=["braces", "stars"])
def test_a_lesson_with_a_huge_scope_is_named_and_kept(repo, memory, alternatives):
    patterns = [f"{alternatives}/{number}.py" for number in range(5000)]
    path = repo.lesson("huge", "Everywhere.", files=patterns)
    before = path.read_bytes()
    repo.lesson("retry", "Retry once.", files=["pay.py"])
    result = memory.recall(files="pay.py")
    assert ids(result) == ["retry"]
    (warning,) = result.warnings
    assert warning.startswith(".hardwon/memory/huge.md:2: ")
    assert "expands to more than 10,000 patterns" in warning
    assert (path.read_bytes(), memory.get("huge").files) == (before, ())
    memory.revoke("huge")
    assert patterns[-1] in path.read_text("utf-8")
    with pytest.raises(UsageError, match="10,000 patterns"):
        memory.remember("Everywhere.", files=patterns)


def test_five_thousand_plain_patterns_are_a_scope(repo, memory):
    repo.lesson("wide", "Generated.", files=[f"**/gen/{number}.py" for number in range(5000)])
    assert ids(memory.recall(files="src/gen/4999.py")) == ["wide"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs long paths")
def test_deeply_nested_folders_get_one_warning(repo, memory):
    repo.lesson("retry", "Retry once.")
    repo.lesson("d/d/d/near", "Retry here too.")
    folders = [f"{repo.root}/.hardwon/memory{'/d' * depth}" for depth in range(4, 1101)]
    for folder in folders:
        os.mkdir(folder)
    try:
        result = memory.recall("retry")
    finally:
        for folder in reversed(folders):  # pytest cannot remove so deep a tree.
            os.rmdir(folder)
    assert sorted(ids(result)) == ["near", "retry"]
    (warning,) = result.warnings
    assert warning.endswith("folders more than 100 deep are not read; move the files up")


@pytest.mark.parametrize("change", ["added", "rewritten", "emptied", "deleted"])
def test_a_huge_file_in_the_diff_is_matched_by_name_and_never_read(repo, memory, change):
    size = 12_000_000
    repo.lesson("generated", "Regenerate it.", files=["bundle.js"])
    repo.lesson("symbol", "Never call round_half_down here.")
    repo.write("tax.py", "RATE = 1\n")
    if change != "added":
        repo.write("bundle.js", b"old()\n" * (size // 6))
    repo.commit()
    memory.recall(diff="main")
    path = repo.write("bundle.js", b"" if change == "emptied" else b"new()\n" * (size // 6))
    repo.write("tax.py", "RATE = round_half_down(1)\n")
    if change == "deleted":
        path.unlink()
    if change == "added":
        repo.git("add", "bundle.js")
    tracemalloc.start()
    try:
        found = ids(memory.recall(diff="main"))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert sorted(found) == ["generated", "symbol"]
    assert peak < size / 2


@pytest.mark.parametrize("committed", [False, True])
def test_renames_beside_a_huge_one_are_still_followed(repo, memory, committed):
    code = "".join(f"def step{number}(): return {number}\n" for number in range(20))
    repo.lesson("retry", "Retry once.", files=["src/pay.py"])
    repo.write("src/pay.py", code)
    repo.write("bundle.1.js", b"old()\n" * 1_500_000)
    repo.commit()
    repo.git("rm", "--quiet", "src/pay.py", "bundle.1.js")
    repo.write("src/payout.py", code + "done = True\n")
    repo.write("bundle.2.js", b"old()\n" * 1_500_001)
    repo.git("add", "--all")
    if committed:
        repo.commit()
    assert ids(memory.recall(files="src/payout.py")) == ["retry"]
