"""On generated histories, the agent's hook, `check --staged` and `check --diff` agree."""

import itertools
import os
import random
import subprocess
import time

import pytest

from hardwon import Edit, GuardSession

SEEDS = range(int(os.environ.get("SEEDS", "4")))
GUARDS = {
    "no-eval": {"forbid": r"eval\(", "files": ["*.py"]},
    "in-order": {"forbid": r"lock\(\w+\)\nsend\(", "files": ["*.py"]},
    "frozen": {"protect": True, "files": ["db/*"]},
}
KINDS = ["add", "add", "eval", "cut", "cut", "rename", "delete", "new", "migrate", "migrate"]
ENDINGS = ["commit", "amend", "merge", "merge-after", "rebase"]


class Project:
    """A main branch on which others break the guards, and a topic branch for the agent."""

    def __init__(self, repo, seed):
        self.repo, self.random, self.numbers = repo, random.Random(seed), itertools.count()
        for name, guard in GUARDS.items():
            rule = {key: value for key, value in guard.items() if key != "files"}
            repo.lesson(name, name, files=guard["files"], guards=[rule | {"action": "block"}])
        for _ in range(3):
            repo.write(f"m{next(self.numbers)}.py", self.code())
            repo.write(f"db/{next(self.numbers)}.sql", self.code())
        repo.commit()
        repo.git("switch", "--quiet", "-c", "topic")

    def code(self):
        lines = "x{0} = 1\nlock(a{0})\nverify(b{0})\nsend(c{0})\neval(d{0})\n"
        return "".join(lines.format(next(self.numbers)) for _ in range(2))

    def text(self, path):
        return (self.repo.root / path).read_text()

    def plan(self, kind):
        """Return a random edit, and the guard that it breaks, if any."""
        name, choice = f"n{next(self.numbers)}", self.random.choice
        tracked = self.repo.git("ls-files", "db" if kind == "migrate" else "*.py").split()
        if kind == "new" or len(tracked) < 2:
            text = self.code()
            return Edit(f"db/{name}.sql", lambda _: text), None
        lines = self.text(path := choice(tracked)).splitlines(keepends=True)
        broken = None
        if kind == "migrate":
            broken = "frozen" if self.repo.git("ls-tree", "main", path) else None
            kind = choice(["add", "delete", "rename"])
        if kind == "delete":
            return Edit(path, None), broken
        if kind == "rename":
            return Edit(path, lambda text: text, path.replace(".", f"{name}.")), broken
        if kind == "cut":
            fit = [n for n, line in enumerate(lines) if line.startswith(("verify", "eval"))]
            if fit and lines.pop(choice(fit)).startswith("verify"):
                broken = "in-order"
        else:
            at = choice([n for n, line in enumerate(lines) if line.startswith("x")])
            lines.insert(at, f"eval({name})\n" if kind == "eval" else f"x{name} = 2\n")
            broken = "no-eval" if kind == "eval" else broken
        return Edit(path, lambda _: "".join(lines)), broken

    def apply(self, edit):
        file = self.repo.root / edit.path
        text = file.read_text() if file.exists() else ""
        file.unlink(missing_ok=True)
        if edit.apply:
            self.repo.write(edit.new_path or edit.path, edit.apply(text))
        self.repo.git("add", "--all")

    def advance_main(self):
        self.repo.git("switch", "--quiet", "main")
        for kind in self.random.sample(KINDS, 3):
            self.apply(self.plan(kind)[0])
        self.repo.git("commit", "--quiet", "--allow-empty", "-m", "Theirs", "--author", "o <o@o>")
        self.repo.git("switch", "--quiet", "topic")

    def attempt(self, *arguments):
        return not subprocess.run(
            ["git", *arguments], cwd=self.repo.root, capture_output=True
        ).returncode

    def merge(self):
        """Begin to merge main. In a conflict, one side's file is kept."""
        if self.attempt("merge", "--no-commit", "--no-ff", "main"):
            return
        for path in self.repo.git("diff", "--name-only", "--diff-filter=U").split():
            if not self.attempt("checkout", "main", "--", path):
                self.repo.git("rm", "--force", path)


def broken_by(memory, **options):
    checked = memory.check(**options)
    return {each.record_id for each in checked.findings if each.record_id}


def named_in(ruling):
    return {name for name in GUARDS if f"id: {name}" in ruling.text}


@pytest.mark.parametrize("seed", SEEDS)
def test_the_hook_the_commit_and_ci_give_one_verdict(repo, memory, seed):
    project = Project(repo, seed)
    for step, ending in enumerate(project.random.sample(ENDINGS, len(ENDINGS))):
        project.advance_main()
        repo.commit("Earlier")
        before = repo.git("rev-parse", "HEAD")
        time.sleep(0.03)  # A session counts what was written just before it as its own.
        session = GuardSession(repo.root, f"s{step}")
        session.begin()
        if ending == "merge":
            project.merge()
        edit, broken = project.plan(project.random.choice(KINDS))
        if ending != "merge" and edit.path.startswith("db/"):
            fork = repo.git("merge-base", "main", "HEAD")
            broken = "frozen" if repo.git("ls-tree", fork, edit.path) else broken
        verdicts = {"before the edit": named_in(session.before_edits([edit]))}
        project.apply(edit)
        verdicts["staged"] = broken_by(memory, staged=True)
        verdicts["uncommitted"] = broken_by(memory, diff="main")
        amend = ["--amend"] if ending == "amend" else []
        repo.git("commit", "--quiet", "--allow-empty", "-m", f"Step {step}", *amend)
        if ending in ("merge-after", "rebase"):
            command = ending.removesuffix("-after")
            if not project.attempt(command, "main"):
                repo.git(command, "--abort")
        verdicts["in CI"] = broken_by(memory, diff="main")
        verdicts["end of turn"] = named_in(session.end_of_turn())
        expected = {broken} - {None}
        assert verdicts == dict.fromkeys(verdicts, expected), (step, ending, edit)
        if broken:  # It would not have been let in.
            repo.git("reset", "--quiet", "--hard", before)
