"""The command hook's CPU time, beside a bare Python and any other hardwon given as an argument."""

import operator
import shutil
import statistics
import sys
import tempfile
from copy import copy
from pathlib import Path

from guard_hook import CASES, add_guards, edit, shell
from hook import BASELINE, HOOK, ROUNDS, Project, children_seconds


def events(project):
    def prompt(number):
        text = f"Please change {project.titles[100 + number]} and then more"
        return {"hook_event_name": "UserPromptSubmit", "prompt": text}

    calls = CASES | {
        "an edit that passes, with a guard's word": edit("src/part1/file1.py", "banned_1"),
        "an edit that passes, with a match in a comment": edit(
            "src/part1/file1.py", "value  # banned_1(value)"
        ),
        "a command that passes, with a guard's words": shell("git verb70 --dry-run"),
        "a command that passes, with its flag quoted": shell("git verb70 -m '--force'"),
    }
    return {
        name: lambda number, call=call: {"hook_event_name": "PreToolUse"} | call(number)
        for name, call in calls.items()
    } | {"a prompt": prompt, "the end of a turn": lambda _: {"hook_event_name": "Stop"}}


def main(others=(), rounds=ROUNDS) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        project = Project(Path(folder, "ours"), 1_000)
        add_guards(project)
        runners = {"this": (project, HOOK), "the baseline": (project, BASELINE)}
        for number, program in enumerate(others):  # Each has caches of its own.
            other = copy(project)
            other.root = shutil.copytree(project.root, Path(folder, str(number)))
            runners[program] = other, [program, *HOOK[1:]]
        for each, command in runners.values():
            if command is not BASELINE:
                each.run([command[0], "recall", "anything"])
                each.run(command, hook_event_name="SessionStart", session_id="s", source="startup")
                (each.root / "src/part1/file41.py").write_text("x = 1\n", encoding="utf-8")
        for name, event in events(project).items():
            seconds = {who: [] for who in runners}
            for number in range(rounds + 1):  # The first round fills caches.
                for who, (each, command) in runners.items():
                    given = event(number) | {"session_id": "s", "tool_use_id": str(number)}
                    seconds[who].append(each.run(command, children_seconds, **given)[0])
            ours = seconds.pop("this")[1:]
            ratios = (
                f"{statistics.median(map(operator.truediv, ours, theirs[1:])):.2f}x {who}"
                for who, theirs in seconds.items()
            )
            print(f"{name}: {', '.join(ratios)}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
