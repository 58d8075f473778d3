"""How often recall finds the commit that a later one cites, beside `git blame` alone."""

import re
from collections import Counter

import hardwon
from hardwon.plugin import Query
from hardwon_plugins.history.indexer import CommitIndexer
from hardwon_plugins.history.replay import HITS, answer, questions_of

QUESTIONS = 200  # The newest that are not reverts, whose diffs would give the answer away.
MAX_BLAMED_FILES = 20


def main(repos=()) -> None:
    if not repos:
        print("Name a repository with --repo.")
    for repo in repos:
        with hardwon.open(repo) as memory:
            indexer = CommitIndexer(memory.kernel)
            coverage = indexer.finish()
            found = indexer.read(lambda i, m=memory, x=indexer: measure(m, x, i), print)
        asked = found.pop("questions", 0)
        print(f"  {repo.name}: {coverage.commits:,} commits, {asked} questions, hit@5")
        for method, hits in found.items():
            print(f"    {method:24}{hits / asked:.3f}", flush=True)


def measure(memory, indexer, index):
    found = Counter()
    for asked in questions_of(indexer, index, limit=QUESTIONS, diff=True, reverts=False):
        ways = {
            "subject and diff": asked,
            "diff alone": asked._replace(query=Query(files=asked.query.files)),
            "subject and files": asked._replace(patch=[]),
        }
        found.update({name: answer(each).rank is not None for name, each in ways.items()})
        cited = {commit.location for commit in asked.cited.values()}
        blamed = blame(memory.workspace, asked.commit.location)
        found.update({"git blame": not cited.isdisjoint(blamed), "questions": 1})
    return found


def blame(workspace, commit):
    """Return the commits that wrote most of the changed lines, or the line above an insertion."""
    diff = workspace.git("diff", "-U0", "-M", "--no-prefix", f"{commit}^", commit, check=False)
    lines = Counter()
    for part in diff.split("\ndiff --git ")[:MAX_BLAMED_FILES]:
        old = re.search(r"(?m)^--- (.*)$", part)
        hunks = re.findall(r"(?m)^@@ -(\d+)(?:,(\d+))? ", part)
        if old and old[1] != "/dev/null":
            ranges = [f"-L{int(start) or 1},+{int(size or 1) or 1}" for start, size in hunks]
            options = ("--incremental", "-w", *ranges, f"{commit}^", "--", old[1].rstrip("\t"))
            output = workspace.git("blame", *options, check=False)
            for found, size in re.findall(r"(?m)^([0-9a-f]{40,64}) \d+ \d+ (\d+)$", output):
                lines[found] += int(size)
    return [found for found, _ in lines.most_common(HITS)]
