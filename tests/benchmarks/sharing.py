"""What a hook costs with lessons copied from 20 sources, beside as many of the repository's own."""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from hook import HOOK, Project

SOURCES = 20
LESSONS = 500
ROUNDS = 21
STRIDE = 491  # Between the lessons that are asked for, so that every source has some.
HARDWON = HOOK[0]
# On a busy machine, both sides would otherwise be cut off at the hook's deadline, and look alike.
WITHOUT_DEADLINE = [
    sys.executable,
    "-c",
    "import gc, os; gc.disable(); from hardwon_plugins.hosts.hook import HookRun;"
    "HookRun().respond(['claude']); os._exit(0)",
]
COMMIT = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "commit", "-qm", "Add"]


def move_into_sources(project):
    """Move the project's lessons into repositories beside it, and extend those."""
    for number in range(SOURCES):
        source = project.root.with_name(f"source-{number}")
        (source / ".hardwon/memory").mkdir(parents=True)
        for lesson in range(number * LESSONS, (number + 1) * LESSONS):
            path = f".hardwon/memory/lesson-{lesson}.md"
            os.rename(project.root / path, source / path)
        for arguments in (["init", "--quiet"], ["add", "."], COMMIT):
            subprocess.run(["git", *arguments], cwd=source, check=True)
    extends = [{"name": f"s{n}", "repo": f"../source-{n}"} for n in range(SOURCES)]
    (project.root / ".hardwon/config.yml").write_text(json.dumps({"extends": extends}), "utf-8")


def files(project):
    found = (path for path in (project.root / ".hardwon").rglob("*") if path.is_file())
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in found}


def prompt(project, lesson):
    """Return a prompt's seconds on the clock and of CPU, and whether it found its lesson."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    event = {"hook_event_name": "UserPromptSubmit", "prompt": f"Change {project.titles[lesson]}"}
    seconds, output = project.run(WITHOUT_DEADLINE, session_id="s", **event)
    cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return seconds, cpu, f"lesson-{lesson}\\n".encode() in output


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        own, copied = (Project(Path(folder, name), SOURCES * LESSONS) for name in ("own", "copied"))
        move_into_sources(copied)
        first, _ = copied.run([HARDWON, "update", "--apply"])
        before = files(copied)
        second, _ = copied.run([HARDWON, "update", "--apply"])
        changed = sum(before.get(path) != state for path, state in files(copied).items())
        print(f"update: {first:.1f} s; with nothing new {second:.1f} s, {changed} files written")
        for project in (own, copied):
            project.run([HARDWON, "recall", "index"])
            project.run(
                WITHOUT_DEADLINE, hook_event_name="SessionStart", session_id="s", source="startup"
            )
        pairs = [(prompt(own, n * STRIDE), prompt(copied, n * STRIDE)) for n in range(ROUNDS)]
        clock, cpu = (statistics.median(b[i] / a[i] for a, b in pairs) for i in (0, 1))
        found = [sum(each[2] for each in side) for side in zip(*pairs, strict=True)]
        assert all(found), "the hook found no lesson, so the ratio would mean nothing"
        print(
            f"a prompt with {SOURCES} sources of {LESSONS} takes {clock:.2f}x the time and "
            f"{cpu:.2f}x the CPU of as many own lessons (target 1.1x); "
            f"found {found[1]} of {ROUNDS}, against {found[0]}"
        )


if __name__ == "__main__":
    main()
