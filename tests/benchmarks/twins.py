"""How often `twins` finds the place that a later fix corrected, and what it costs.

Give it a folder of clones: `run.py twins --repo FOLDER`. The cases are in ../shared/repeats.
Each fix's own tree is searched, without a checkout.
"""

import os
import statistics
import subprocess
import sys
import tempfile

from cases import repeat_cases
from hook import BASELINE

from hardwon.kernel import commit_change
from hardwon.plugin import Workspace
from hardwon_plugins.twins import twins_of_commit
from hardwon_plugins.twins.tree import Tree
from hardwon_plugins.twins.unasked import sure_twins
from support import HARDWON

TIMED = 7  # How many of a repository's fixes are timed.


def load(folders):
    cases = [case for case in repeat_cases() if case["kind"] == "twin"]
    pairs = ((folder / case["repo"].split("/")[1], case) for case in cases for folder in folders)
    return [(clone.resolve(), case) for clone, case in pairs if clone.is_dir()]


def is_site(twin, case):
    """Outside a function, a twin must be within 30 lines of the site, which may have moved."""
    return any(
        (site["path"], site["symbol"]) == (twin.path, twin.symbol or "")
        and (site["symbol"] or site["first"] - 30 <= twin.line <= site["last"] + 30)
        for site in case["sites"]
    )


def accuracy(cases):
    rows = []
    for clone, case in cases:
        workspace, fix = Workspace(clone), case["earlier"]
        found = twins_of_commit(workspace, fix, at=fix).twins
        rank = next((n for n, twin in enumerate(found, 1) if is_site(twin, case)), 99)
        unasked = sure_twins(Tree(workspace, fix), commit_change(workspace, fix))
        rows.append((rank, any(is_site(each, case) for each in unasked)))
    ranks = " / ".join(str(sum(rank <= most for rank, _ in rows)) for most in (1, 5, 10))
    named = sum(unasked for _, unasked in rows)
    print(f"first / in five / in ten: {ranks} of {len(rows)}; unasked: {named}")
    print("the token matcher in the cases' README, on all: 17 / 25 / 31 of 47", flush=True)


def git(root, *arguments):
    identity = ("-c", "user.name=b", "-c", "user.email=b@b")
    return subprocess.check_output(["git", "-C", root, *identity, *arguments], text=True).strip()


def cost(command, cwd):
    """Return the processor seconds of a command and its children, and its peak in MB."""
    process = subprocess.Popen(command, cwd=cwd, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    assert status == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def speed(clone, fixes):
    """Time a first call on each fix, uncommitted, and the last one on ten copies of its tree."""
    with tempfile.TemporaryDirectory() as folder:
        git(clone, "clone", "--quiet", "--shared", "--no-checkout", ".", folder)
        ratios, peaks = [], []
        for fix in fixes:
            git(folder, "checkout", "--quiet", "--force", fix)
            git(folder, "reset", "--quiet", "HEAD^")
            seconds, peak = cost([HARDWON, "twins"], folder)
            ratios.append(seconds / statistics.median(cost(BASELINE, folder)[0] for _ in range(3)))
            peaks.append(peak)
        print(
            f"{clone.name}: {statistics.median(ratios):.1f}x the baseline "
            f"(at most {max(ratios):.1f}x), at most {max(peaks):.0f} MB"
        )
        for number in range(9):
            git(folder, "read-tree", "-u", f"--prefix=copy{number}/", "HEAD")
        git(folder, "commit", "--quiet", "--message", "Copy the tree")
        larger, peak = cost([HARDWON, "twins"], folder)
        print(f"ten times the tree: {larger / seconds:.1f}x the time, {peak:.0f} MB", flush=True)


def main(folders) -> None:
    cases = load(folders)
    if sys.platform == "linux":  # First, since a child's peak starts from its parent's.
        for name in ("curl", "ovs"):
            if some := [(clone, case["earlier"]) for clone, case in cases if clone.name == name]:
                speed(some[0][0], [fix for _, fix in some[:TIMED]])
    accuracy(cases)
