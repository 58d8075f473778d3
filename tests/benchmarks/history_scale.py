"""The cost of a long history: the first answer, the whole index, and warm calls.

Given the path of a scratch clone with an AGENTS.md, it times only the commands, in that clone.
"""

import itertools
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SIZES = (10_000, 100_000)
FILES = 2000
LINES = 60
RUNS = 9
BASELINE = (sys.executable, "-c", "import json, sqlite3, pluggy")
GIT_LOG = ("git", "log", "--format=%H %s")
HARDWON = str(Path(sys.executable).with_name("hardwon"))


def main() -> None:
    print("Targets: first answer in 5 s, under 300 MB, warm calls within 8x, indexing within 12x")
    costs = []
    for size in SIZES:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            costs.append(measure(generate(Path(folder), size), size))
            if size == max(SIZES):
                Path(folder, "AGENTS.md").write_text("See `src/none.py`.\n", encoding="utf-8")
                measure_commands(Path(folder))
    print(f"  ten times the commits cost {costs[1] / costs[0]:.1f}x to index")


def generate(root, size):
    """Make a history in which each commit rewrites a few lines of two files, and edit one more."""
    rng = random.Random(1)
    vocabulary = ["".join(rng.choices("abcdefghilmnoprstu", k=7)) for _ in range(5000)]
    weights = list(itertools.accumulate(1 / n for n in range(1, len(vocabulary) + 1)))

    def words(number):
        return rng.choices(vocabulary, cum_weights=weights, k=number)

    def line():
        return "    {}_{} = {}({}, {})\n".format(*words(5))

    files = {}
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", root], check=True)
    with subprocess.Popen(
        ["git", "fast-import", "--quiet"], cwd=root, stdin=subprocess.PIPE
    ) as git:
        for number in range(size):
            message = f"{rng.choice(['Fix', 'Add', 'Use'])} {' '.join(words(5))}\n\n"
            message += " ".join(words(25))
            parts = [
                f"commit refs/heads/main\ncommitter t <t@example.invalid> {10**9 + number * 3600} "
                f"+0000\ndata {len(message)}\n{message}\n"
            ]
            for file in {int(FILES * rng.random() ** 2) for _ in range(2)}:
                path = f"src/part{file % 40}/file{file}.py"
                lines = files[path] = files.get(path) or [line() for _ in range(LINES)]
                start = rng.randrange(LINES - 4)
                lines[start : start + 4] = [line() for _ in range(4)]
                content = "".join(lines)
                parts.append(f"M 644 inline {path}\ndata {len(content)}\n{content}\n")
            git.stdin.write("".join(parts).encode())
    subprocess.run(["git", "checkout", "--quiet", "--force", "main"], cwd=root, check=True)
    for path in sorted(files)[:3]:
        files[path][20:26] = [line() for _ in range(8)]
        (root / path).write_text("".join(files[path]), encoding="utf-8")
    return root


def measure(root, size):
    recall = (HARDWON, "recall", "--diff", "--history")
    cache = root / ".git/hardwon/.cache"
    cache.mkdir(parents=True)
    (cache / "commits.indexing").touch()  # So that no background process competes with this one.
    first, _, first_peak, _ = run(root, *recall)
    _, cost, peak, output = run(root, HARDWON, "index", "--history", "--rebuild", "--format=json")
    megabytes = json.loads(output)["history"]["bytes"] / 1e6
    print(
        f"  {size:7,} commits: first answer {first:.1f} s, whole index {cost:.0f} s of CPU, "
        f"{megabytes:.0f} MB on disk, peak memory {max(peak, first_peak):.0f} MB"
    )
    calls = {"baseline": BASELINE, "recall": recall, "check": (HARDWON, "check")}
    times = [{name: run(root, *call)[1] for name, call in calls.items()} for _ in range(RUNS)]
    for name in ("recall", "check"):
        ratio = statistics.median(each[name] / each["baseline"] for each in times)
        print(f"          warm {name}: {ratio:.1f}x the baseline's CPU time", flush=True)
    return cost


def measure_commands(root):
    """Time each command on an indexed history: its first run, and the median of later ones."""
    print("  Target: each command within 2.5x the CPU time of `git log`, and 150 MB")
    run(root, HARDWON, "index", "--history")
    for kept in root.glob(".git/hardwon/.cache/past-*"):
        kept.unlink()
    for command in ("verify --instructions", "leads", "learn --git", "index --history"):
        logs, runs = [], []
        for _ in range(4):
            with tempfile.TemporaryDirectory() as folder:
                if in_new_worktree := command.startswith("index"):
                    run(root, "git", "worktree", "add", "--detach", folder, "HEAD~3")
                logs.append(run(root, *GIT_LOG)[1])
                runs.append(run(folder if in_new_worktree else root, HARDWON, *command.split()))
        first, *later = (each[1] / statistics.median(logs) for each in runs)
        print(
            f"          {command}{' in a new worktree' * in_new_worktree}: {first:.1f}x at first, "
            f"then {statistics.median(later):.1f}x; {max(each[2] for each in runs):.0f} MB",
            flush=True,
        )


def run(root, *command):
    """Return a command's seconds, its CPU time with git's, its peak MB, and its output."""
    start = time.monotonic()
    with subprocess.Popen(
        command, cwd=root, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as p:
        output = p.stdout.read()
        _, status, usage = os.wait4(p.pid, 0)
    assert status == 0, command
    return time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output


if __name__ == "__main__":
    measure_commands(Path(sys.argv[1])) if sys.argv[1:] else main()
