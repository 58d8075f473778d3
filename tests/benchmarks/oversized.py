"""What one huge lesson costs the others, and what a huge changed file costs in memory."""

import json
import statistics
import sys
import tempfile
from pathlib import Path

from hook import HOOK, Project

ROUNDS = 15
MEGABYTES = 100
RECALL = [HOOK[0], "recall", "--file", "src/part7/file7.py"]
# A small process in between, since a child's peak starts from its parent's size. Git is counted.
PEAK = (
    "import resource, subprocess, sys\n"
    "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)\n"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def huge_lesson(folder):
    usual, burdened = (Project(folder / name, 200) for name in ("usual", "burdened"))
    for project in (usual, burdened):
        project.run(RECALL)
    patterns = "".join(f"  - {json.dumps('{a,b}' * 8 + f'/{n}.py')}\n" for n in range(5000))
    lesson = burdened.root / ".hardwon/memory/huge.md"
    size = lesson.write_text(f"---\nfiles:\n{patterns}---\nEverywhere.\n", encoding="utf-8")
    seconds, found = burdened.finds(199, "first")
    print(f"  a {size / 1000:.0f} KB lesson: the hook that indexes it takes {seconds:.2f} s")
    print(f"    and finds another lesson: {found}")
    calls = {
        "recall": lambda project, _: project.run(RECALL)[0],
        "hook": lambda project, number: project.prompt(number, "session")[0],
    }
    for name, call in calls.items():
        ratio = statistics.median(call(burdened, n) / call(usual, n) for n in range(ROUNDS))
        print(f"    a whole {name} takes {ratio:.2f}x its usual time", flush=True)


def huge_file(folder):
    project = Project(folder / "diff", 200)
    path = project.root / "bundle.js"

    def git(*arguments):
        user = ("-c", "user.name=tester", "-c", "user.email=tester@example.invalid")
        project.run(["git", *user, "-c", "commit.gpgSign=false", *arguments])

    def write(word):
        with path.open("w", encoding="utf-8") as file:
            for block in range(MEGABYTES):
                file.writelines(f"{word}({block:03}, {n:08});\n" for n in range(50_000))

    def report(state):
        command = [sys.executable, "-c", PEAK, HOOK[0], "recall", "--diff", "base"]
        peak = int(project.run(command)[1]) / (1024**2 if sys.platform == "darwin" else 1024)
        print(f"    {state}: {peak:.0f} MB", flush=True)

    git("add", "--all")
    git("commit", "--message", "Start")
    git("tag", "base")
    print(f"  the largest process of `recall --diff`, with a {MEGABYTES} MB file that is")
    report("absent")
    write("old")
    report("untracked")
    git("add", "--all")
    report("staged")
    git("commit", "--message", "Generate")
    report("committed")
    git("tag", "--force", "base")
    write("new")
    report("rewritten")
    path.rename(path.with_name("moved.js"))
    report("moved")
    git("add", "--all")
    report("moved and staged")
    git("commit", "--message", "Move")
    report("moved and committed")


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        huge_lesson(Path(folder))
        if sys.platform != "win32":
            huge_file(Path(folder))


if __name__ == "__main__":
    main()
