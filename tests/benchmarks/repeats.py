"""Guards drafted from one fix, tried on the later fix of the same mistake and on later commits.

Give it a folder of clones: `run.py repeats --repo FOLDER`. The cases are in ../shared/repeats.
"""

import json
import statistics
import subprocess
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

from cases import repeat_cases
from hook import BASELINE, HOOK, Project

import hardwon
from hardwon.kernel import commit_changes
from hardwon.plugin import SourceLines, compile_pattern, matches
from hardwon_plugins.guards import replay_guards

REPLAYED = ("curl", "ovs", "vite")
COMMITS = 300
ROUNDS = 11


def git(root, *arguments):
    return subprocess.check_output(["git", "-C", root, *arguments], text=True, errors="replace")


def write_lesson(root, id, draft, guards):
    path = root / f".hardwon/memory/{id}.md"
    path.parent.mkdir(parents=True, exist_ok=True)
    fields = json.dumps({"files": draft["files"], "guards": guards})
    path.write_text(f"---\n{fields}\n---\n{draft['lesson']}\n", encoding="utf-8")


def as_drafted(draft):
    return [{key: draft[name]} for key, name in (("cue", "cue"), ("match", "rule")) if draft[name]]


def check(clone, old, new, draft, guards):
    """Run `check` in a small repository, on the files that differ between two commits."""
    names = git(clone, "diff", "--name-only", "--no-renames", old, new).splitlines()
    with tempfile.TemporaryDirectory() as folder:
        root, texts = Path(folder), defaultdict(list)
        git(root, "init", "--quiet")
        write_lesson(root, "lesson", draft, guards)
        for commit in (old, new):
            for name in (n for n in names if any(matches(p, n) for p in draft["files"])):
                show = ["git", "-C", clone, "show", f"{commit}:{name}"]
                data = subprocess.run(show, capture_output=True, check=False).stdout
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                (root / name).write_bytes(data)
                texts[name].append(data.decode("utf-8", "replace"))
            if commit == old:
                git(root, "add", ".")
                git(root, "-c", "user.name=b", "-c", "user.email=b@b", "commit", "-qm", "Start")
        with hardwon.open(root) as memory:
            return memory.check(), texts


def adds_cue(cue, texts):
    """Whether the change adds a line, not there before, on which the cue matches in code."""
    for name, (before, after) in texts.items():
        source, old = SourceLines(name, after), Counter(map(str.strip, before.split("\n")))
        for number, line in enumerate(source.lines, 1):
            old[line.strip()] -= 1
            is_new = old[line.strip()] < 0 and compile_pattern(cue).search(line)
            if is_new and compile_pattern(cue).search(source.without_comments(number)):
                return True
    return False


def fires_when_undone(case, clone):
    """Check out the later fix, take it back, and run `check` with the draft as it is."""
    with tempfile.TemporaryDirectory() as folder:
        git(folder, "clone", "--quiet", "--shared", "--no-checkout", clone, ".")
        git(folder, "checkout", "--quiet", case["later"])
        git(folder, "revert", "--no-commit", case["later"])
        write_lesson(Path(folder), "lesson", case["draft"], as_drafted(case["draft"]))
        config = {
            "memoryProviders": {"providers": ["local", {"provider": "history", "enabled": False}]}
        }
        Path(folder, ".hardwon/config.yml").write_text(json.dumps(config), encoding="utf-8")
        with hardwon.open(folder) as memory:
            return any(each.record_id and not each.unjudged for each in memory.check().findings)


def repeats(cases, clones):
    results = defaultdict(list)
    for case in cases:
        draft, clone, culprit = case["draft"], clones[case["repo"]], case["culprit"]
        if draft["rule_catches"]:
            fires = fires_when_undone(case, clone)
            results["the rule fires when the later fix is taken back"].append((case, fires))
        if culprit and draft["cue"]:
            checked, texts = check(clone, f"{culprit}^", culprit, draft, as_drafted(draft))
            if adds_cue(draft["cue"], texts):
                results["the cue reminds at the culprit"].append((case, bool(checked.reminders)))
    for name, rows in results.items():
        missed = [case["later"][:8] for case, found in rows if not found]
        print(f"{name}: {len(rows) - len(missed)} of {len(rows)}; missed: {missed}", flush=True)


def noise(name, clone, cases):
    """All of a project's drafts at once, on its newest commits and on those after the cases."""
    drafts = {case["earlier"]: case["draft"] for case in cases}
    for label, tip in (("newest", "HEAD"), ("after the median fix", median_tip(clone, drafts))):
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder)
            git(root, "clone", "--quiet", "--shared", "--no-checkout", clone, ".")
            git(root, "update-ref", "HEAD", git(clone, "rev-parse", tip).strip())
            for commit, draft in drafts.items():
                write_lesson(root, f"lesson-{commit[:8]}", draft, as_drafted(draft))
            with hardwon.open(root) as memory:
                records = [memory.get(f"lesson-{commit[:8]}") for commit in drafts]
                started = time.monotonic()
                replay = replay_guards(memory.kernel, records, COMMITS, print)
                seconds = time.monotonic() - started
                changes = commit_changes(memory.workspace, replay.commits, lambda _: False)
                names = [change.names for _, change in changes]
        spoke = [each.commit for flagged in replay.flagged for each in flagged]
        scopes = [
            sum(any(matches(p, n) for p in d["files"] for n in each) for d in drafts.values())
            for each in names
        ]
        print(
            f"{name}, {len(drafts)} lessons, {len(names)} commits ({label}): spoke on "
            f"{len(set(spoke))} commits, {len(spoke)} times; the scopes match "
            f"{sum(map(bool, scopes))} commits, {sum(scopes)} times ({seconds:.0f} s)",
            flush=True,
        )


def median_tip(clone, commits):
    """The commit that comes 300 after the middle one of these."""
    line = git(clone, "rev-list", "--no-merges", "HEAD").split()
    places = sorted(line.index(commit) for commit in commits if commit in line)
    return line[max(places[len(places) // 2] - COMMITS, 0)]


def hook_cost():
    kinds = (
        lambda n: {"cue": rf"\bcall_{n}\("},
        lambda n: {"forbid": rf"\bcall_{n}\("},
        lambda n: {"require": "done", "when": rf"\bcall_{n}\("},
        lambda n: {"match": f"call_{n}($$$)"},
    )
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        project = Project(Path(folder), 100)
        for n in range(100):
            draft = {"files": [f"src/part{n % 10}/*"], "lesson": project.text(30)}
            write_lesson(project.root, f"guard-{n}", draft, [kinds[n // 25](n)])
        for name, part, lines, new in (
            ("no guard covers it", 39, 200, "value"),
            ("ten guards cover it, and none matches", 1, 200, "value"),
            ("a `match` fires, 200 lines", 1, 200, "call_81(value)"),
            ("a `match` fires, 20,000 lines", 1, 20_000, "call_81(value)"),
        ):
            path = f"src/part{part}/file{part}.py"
            steps = (
                f"def step_{n}(value):\n    return value - {n}\n\n\n" for n in range(lines // 4)
            )
            (project.root / path).write_text("".join(steps), encoding="utf-8")
            edit = {"file_path": path, "old_string": "value - 0", "new_string": new}
            event = {"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": edit}
            for n in range(ROUNDS):
                project.run(HOOK, hook_event_name="SessionStart", session_id=f"s{n}")
            runs = [
                (project.run(BASELINE)[0], project.run(HOOK, **event, session_id=f"s{n}")[0])
                for n in range(ROUNDS)
            ]
            ratio = statistics.median(ours / theirs for theirs, ours in runs)
            best = min(ours for _, ours in runs) * 1000
            print(f"the hook, {name}: {ratio:.2f}x the baseline, {best:.0f} ms at best", flush=True)


def load(folders):
    cases = [case for case in repeat_cases() if case.get("draft")]
    found = {c["repo"]: folder / c["repo"].split("/")[1] for folder in folders for c in cases}
    clones = {repo: path.resolve() for repo, path in found.items() if path.is_dir()}
    return [case for case in cases if case["repo"] in clones], clones


def main(folders) -> None:
    cases, clones = load(folders)
    repeats(cases, clones)
    for repo, clone in clones.items():
        if clone.name in REPLAYED:
            noise(clone.name, clone, [case for case in cases if case["repo"] == repo])
    hook_cost()
