"""Anyone can rerun the accuracy figures on a repository of their own."""

import shutil
import subprocess
import sys

import pytest

from support import PROJECT
from support.commits import import_commits

FILLER = [("Send mail", ["mail.py"]), ("Empty carts", ["cart.py"])]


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


def row(output, name):
    """Return the words that follow `name` in the first indented line that has it."""
    lines = (line.split() for line in output.splitlines() if line.startswith("  "))
    words = next(words for words in lines if name in words)
    return words[words.index(name) + 1 :]


def test_several_repositories_are_reported_beside_the_baselines(repo, tmp_path):
    causes = [("Add tax", ["tax.py"]), ("Round refunds", ["refund.py"]), *FILLER]
    by_path = ("Handle nulls\n\nFixes: {0}", ["tax.py"])
    by_text = ("Log refunds\n\nFixes: {1}", ["log.py"])
    import_commits(repo.root, [*causes, by_path, by_text])
    other = shutil.copytree(repo.root, tmp_path / "other")
    done = bench("accuracy", "--repo", repo.root, "--repo", other)
    assert done.returncode == 0, done.stderr
    rates = ["1.000", "0.500", "0.500", "0.500", "1.000", "0.500", "1.000"]
    assert row(done.stdout, "repo") == row(done.stdout, "other") == ["4", "2", *rates]
    assert row(done.stdout, "all") == ["8", "4", *rates]
    assert "The strongest baseline is bm25+paths." in done.stdout


@pytest.mark.parametrize("subject", ["Back out the levy", "[1.x] Add sales tax, again"])
def test_a_commit_that_undoes_or_repeats_its_answer_is_not_a_question(repo, subject):
    causes = [("Add sales tax", ["tax.py"]), ("Round refunds", ["refund.py"]), *FILLER]
    fair = ("Log refunds\n\nFixes: {1}", ["log.py"])
    import_commits(repo.root, [*causes, (subject + "\n\nSee {0}", ["tax.py"]), fair])
    assert row(bench("accuracy", "--repo", repo.root).stdout, "repo")[:2] == ["4", "1"]


def test_fitting_learns_that_authors_cite_the_older_of_two_equal_lessons(repo):
    pytest.importorskip("numpy")
    twins = [("Add tax", ["tax.py"])] * 2
    import_commits(repo.root, [*twins, *FILLER, *[("Fix tax\n\nFixes: {0}", ["tax.py"])] * 2])
    done = bench("fitting", "--repo", repo.root)
    assert done.returncode == 0, done.stderr
    default, fitted = map(float, row(done.stdout, "recency"))
    assert fitted < 0 < default
    default, fitted = row(done.stdout, "diff_words")
    assert fitted == default


def test_a_repository_without_commits_is_refused(repo):
    done = bench("accuracy", "--repo", repo.root)
    assert (done.returncode, "has no commits" in done.stderr) == (1, True)
