"""What a whole `hardwon check` costs, and how that grows with the change."""

import json
import resource
import statistics
import subprocess
import tempfile
from pathlib import Path

from hook import BASELINE, HOOK, Project

CHECK = [HOOK[0], "check", "--format", "json"]
GIT = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
LESSONS = 1_000
GUARDS = 100
SIZES = (40, 160, 640)
ROUNDS = 7


def guard(number):
    """Six in ten are `forbid`, and every kind is there. All but `protect` cover each file."""
    scope, options = "src/*", {"forbid": rf"\bbanned_{number}\("}
    match number % 10:
        case 6:
            options = {"together": ["lock.txt"], "when": rf"^VERSION_{number} ="}
        case 7:
            scope, options = f"migrations/{number}/*", {"protect": True}
        case 8:
            options = {"command": f"tool{number} push --force|-f"}
        case 9:
            options = {"before": f"tool{number} commit", "run": "make lint"}
    return f"files: [{json.dumps(scope)}]\nguards: {json.dumps([options])}\n"


def functions(project, number):
    words = (project.text(3).split() for _ in range(number))
    return "".join(f"def {a}({b}):\n    return {c}({b})  # {a} {c}\n\n\n" for a, b, c in words)


def prepare(root):
    project = Project(root, LESSONS)
    for number in range(GUARDS):
        text = f"---\ntitle: {project.titles[number]}\n{guard(number)}---\n{project.text(45)}\n"
        (root / f".hardwon/memory/lesson-{number}.md").write_text(text, encoding="utf-8")
    files = [root / f"src/module{number}.py" for number in range(max(SIZES))]
    for file in files:
        file.write_text(functions(project, 50), encoding="utf-8")
    subprocess.run([*GIT, "add", "--all"], cwd=root, check=True)
    subprocess.run([*GIT, "commit", "--quiet", "--message", "Start"], cwd=root, check=True)
    project.run([HOOK[0], "index", "--history"])
    return project, files


def timed(project, command):
    """The wall-clock seconds, the processor's seconds, and the output."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds, output = project.run(command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return seconds, sum(after[:2]) - sum(before[:2]), output


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        project, files = prepare(Path(folder))
        changed = 0
        for size in SIZES:
            # Each file of 200 lines has 4 replaced by 20, and one file in 40 breaks a guard.
            for number in range(changed, size):
                lines = files[number].read_text("utf-8").splitlines(keepends=True)
                lines[100:104] = [functions(project, 5), "banned_0(1)\n" * (number % 40 == 0)]
                files[number].write_text("".join(lines), encoding="utf-8")
            changed = size
            result = json.loads(project.run(CHECK)[1])
            assert (len(result["findings"]), result["guards"]) == (size // 40, GUARDS), result
            assert not result["skipped"], result
            pairs = [(timed(project, BASELINE), timed(project, CHECK)) for _ in range(ROUNDS)]
            wall, cpu = (statistics.median(b[n] / a[n] for a, b in pairs) for n in (0, 1))
            spent = statistics.median(ours[1] for _, ours in pairs) * 1000
            print(
                f"check, {size} files, {LESSONS:,} lessons, {GUARDS} guards: {wall:.1f}x the "
                f"baseline, and {cpu:.1f}x in processor time ({spent:.0f} ms)",
                flush=True,
            )


if __name__ == "__main__":
    main()
