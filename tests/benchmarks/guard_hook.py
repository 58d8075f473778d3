"""What the hook costs before a tool runs, with 1,000 lessons and 100 guards."""

import json
import statistics
import subprocess
import tempfile
from pathlib import Path

from hook import BASELINE, HOOK, ROUNDS, Project

SOURCE = "".join(f"def step_{n}(value):\n    return value + {n}\n\n\n" for n in range(75))
PROGRAMS = ("git", "npm", "make", "docker", "kubectl")


def add_guards(project):
    for number in range(100):
        fields = {"guards": [{"command": f"{PROGRAMS[number % 5]} verb{number} --force"}]}
        if number < 70:
            guard = {"forbid": rf"\bbanned_{number}\(", "action": "block"}
            fields = {"files": [f"src/part{number % 10}/*"], "guards": [guard]}
        lesson = f"---\n{json.dumps(fields)}\n---\n{project.text(30)}\n"
        (project.root / f".hardwon/memory/lesson-{number}.md").write_text(lesson, encoding="utf-8")
    for name in ("src/part1/file1.py", "src/part39/file39.py"):
        (project.root / name).write_text(SOURCE, encoding="utf-8")
    git = ["git", "-C", project.root, "-c", "user.name=b", "-c", "user.email=b@example.org"]
    subprocess.run([*git, "add", "."], check=True)
    subprocess.run([*git, "commit", "--quiet", "-m", "Add lessons"], check=True)


def edit(path, new):
    given = {"file_path": path, "old_string": "value + 70", "new_string": new}
    return lambda _: {"tool_name": "Edit", "tool_input": given}


def shell(line):
    return lambda number: {"tool_name": "Bash", "tool_input": {"command": f"{line} {number}"}}


CASES = {
    "an edit that no guard covers": edit("src/part39/file39.py", "value"),
    "a command that no guard names": shell("git log -n"),
    "an edit that passes its guards": edit("src/part1/file1.py", "value"),
    "an edit that is denied": edit("src/part1/file1.py", "banned_1(value)"),
    "a command that is denied": shell("cd src && git verb70 --force"),
}


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        project = Project(Path(folder), 1_000)
        add_guards(project)
        event = {"hook_event_name": "PreToolUse", "session_id": "s"}
        for name, call in CASES.items():
            project.run(HOOK, **event, **call("first"))
            runs = [
                (project.run(BASELINE)[0], *project.run(HOOK, **event, **call(number)))
                for number in range(ROUNDS)
            ]
            ratio = statistics.median(ours / theirs for theirs, ours, _ in runs)
            denied = sum(b'"deny"' in output for *_, output in runs)
            print(f"{name}: {ratio:.2f}x the baseline; {denied} of {ROUNDS} denied", flush=True)


if __name__ == "__main__":
    main()
