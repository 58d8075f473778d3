"""Anyone can rerun the accuracy figures on a repository of their own."""

import subprocess
import sys

from support import PROJECT
from support.commits import import_commits


def bench(*arguments):
    command = [sys.executable, PROJECT / "tests/benchmarks/run.py", *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def test_any_git_repository_can_be_the_data(repo):
    causes = [(f"Add {name}", [f"src/{name}.py"]) for name in ("tax", "fees", "mail", "cart")]
    fixes = [("Mend tax\n\nFixes: {0}", ["src/tax.py"]), ("Mend it\n\nFixes: {1}", ["src/fees.py"])]
    import_commits(repo.root, [*causes, *fixes])
    done = bench("accuracy", "--repo", repo.root)
    assert done.returncode == 0, done.stderr
    assert "repo 4 2 1.000 0.500" in " ".join(done.stdout.split())


def test_a_repository_without_commits_is_refused(repo):
    done = bench("accuracy", "--repo", repo.root)
    assert (done.returncode, "has no commits" in done.stderr) == (1, True)
