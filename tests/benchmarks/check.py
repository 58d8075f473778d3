"""What a whole `hardwon check` costs, and how that grows with the change."""

import json
import resource
import shutil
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


def match_guard(number):
    return f'files: ["src/*"]\nguards: [{{match: "banned_{number}($$$)"}}]\n'


def functions(project, number):
    words = (project.text(3).split() for _ in range(number))
    return "".join(f"def {a}({b}):\n    return {c}({b})  # {a} {c}\n\n\n" for a, b, c in words)


def prepare(root, guard):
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


def edit(project, files, first, end):
    """Each file of 200 lines has 4 replaced by 20, and one file in 40 breaks a guard."""
    for number in range(first, end):
        lines = files[number].read_text("utf-8").splitlines(keepends=True)
        lines[100:104] = [functions(project, 5), "banned_0(1)\n" * (number % 40 == 0)]
        files[number].write_text("".join(lines), encoding="utf-8")
    result = json.loads(project.run(CHECK)[1])
    assert (len(result["findings"]), result["guards"]) == (end // 40, GUARDS), result
    assert not result["skipped"], result


def ast_grep_scan(project, files):
    """Return the command that runs as many rules as there are guards on these files."""
    rule = "id: r{0}\nlanguage: python\nseverity: warning\nrule: {{pattern: 'banned_{0}($$$)'}}\n"
    rules = "---\n".join(map(rule.format, range(GUARDS)))
    command = ["ast-grep", "scan", "--inline-rules", rules, "--json", *map(str, files)]
    assert len(json.loads(project.run(command)[1])) == len(files) // 40
    return command


def compare(project, other):
    """Return the ratios of `check` to another command, by the clock and by the processor."""
    pairs = [(timed(project, other), timed(project, CHECK)) for _ in range(ROUNDS)]
    return [statistics.median(b[n] / a[n] for a, b in pairs) for n in (0, 1)]


def main() -> None:
    print(f"{LESSONS:,} lessons. Target: 40 files within 1.5x the CPU time of `ast-grep scan`")
    for name, make, sizes in (("mixed", guard, SIZES), ("`match`", match_guard, SIZES[:1])):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            project, files = prepare(Path(folder), make)
            for first, size in zip((0, *sizes), sizes, strict=False):
                edit(project, files, first, size)
                wall, cpu = compare(project, BASELINE)
                scan = "ast-grep is not on the PATH"
                if shutil.which("ast-grep"):
                    ratio = compare(project, ast_grep_scan(project, files[:size]))[1]
                    scan = f"{ratio:.2f}x ast-grep's"
                print(
                    f"  check, {size} files, {GUARDS} {name} guards: {wall:.1f}x the baseline, "
                    f"and {cpu:.1f}x in processor time; {scan}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
