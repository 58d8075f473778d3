"""How often `check` names a real fix that is taken back, and how often it accuses real commits."""

import random
import re
import tempfile
from pathlib import Path

from cases import FILE, repeat_cases

import hardwon
from hardwon._change.model import Change, FileChange
from hardwon.git import read_blobs
from hardwon_plugins.history.index import Past, paths_of
from hardwon_plugins.history.indexer import CommitIndexer
from hardwon_plugins.history.undone import PendingChange, undone_fixes

FIXES = 100
COMMITS = 400
NEWEST = 4000
# What counts as a fix here does not depend on how hardwon classifies commits.
FIX = re.compile(r"(?im)\A.*\bfix(?:e[sd])?\b|^fixes\b")
NOT_A_BUG = re.compile(r"(?i)typo|spell|lint|style|whitespace|indent|grammar|\bdocs?\b")
CODE = re.compile(r"\.(?:c|h|cc|cpp|py|rb|go|rs|js|ts|tsx|java)$")
TEST = re.compile(r"(?:^|/)(?:t|tests?|testing|__tests__|docs?|playground)/|[._](?:test|spec)\.")


def main(repos=(), show=lambda *_: None) -> None:
    if not repos:
        print("Name a repository with --repo.")
    for repo in repos:
        with hardwon.open(repo) as memory:
            indexer = CommitIndexer(memory.kernel)
            indexer.finish()
            commits = indexer.read(lambda i: i.records(i.rows(i.newest(NEWEST)).values()), print)
            named = list(take_back_fixes(memory, list(commits.values()), show))
            accused = indexer.read(
                lambda i, a=(memory, indexer, commits): replay(*a, i, show), print
            )
            repeats = indexer.read(lambda i, a=(memory, indexer): real_repeats(*a, i), print)
        reverts = sum(commit.type == "revert" for commit in accused)
        print(
            f"  {repo.name}: names {sum(named)} of {len(named)} fixes taken back; accuses "
            f"{len(accused)} of {min(COMMITS, len(commits))} commits, {reverts} of them reverts; "
            f"names {sum(repeats)} of {len(repeats)} real repeats",
            flush=True,
        )


def take_back_fixes(memory, commits, show):
    """Reverse the code of random fixes on today's files, and yield whether each is named."""
    workspace, tried = memory.workspace, 0
    head = workspace.commit("HEAD")
    for commit in random.Random(1).sample(commits, len(commits)):
        paths = [path for path in paths_of(commit) if CODE.search(path) and not TEST.search(path)]
        is_fix = FIX.search(f"{commit.title}\n{commit.body}") and not NOT_A_BUG.search(commit.title)
        if is_fix and paths and (change := reversed_change(workspace, head, commit, paths)):
            found = undone_fixes(memory.kernel, change, lambda _: None)
            if not (named := any(each.commit == commit.location for each in found)):
                show("missed", commit, found)
            yield named
            if (tried := tried + 1) == FIXES:
                return


def reversed_change(workspace, head, commit, paths):
    """Return the change that takes a commit back, or None if its patch no longer applies."""
    patch = workspace.git_bytes("show", "--format=", commit.location, "--", *paths, check=False)
    before = read_blobs(workspace, head, paths)
    with tempfile.TemporaryDirectory() as folder:
        for path, data in before.items():
            Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, path).write_bytes(data)
        workspace.git_bytes("-C", folder, "apply", "--reverse", stdin=patch, check=False)
        after = {p: Path(folder, p).read_bytes() for p in paths if Path(folder, p).exists()}
    return None if after == before else to_change(head, before, after, {})


def replay(memory, indexer, commits, index, show):
    """Return the newest commits that would have been accused, given only those before them."""
    accused = []
    for row in sorted(commits)[-COMMITS:]:
        if found := undone_by(memory.workspace, indexer, index, row, commits[row]):
            accused.append(commits[row])
            show("accused", commits[row], found)
    return accused


def real_repeats(memory, indexer, index):
    """Say for each commit that made a mistake again whether the first fix is named."""
    known = repeat_cases(memory.workspace.root.name) if FILE.exists() else ()
    if not (cases := [case for case in known if case["culprit"]]):
        return []
    commits = index.records(index.rows(index.newest(10**6)).values())
    rows = {commit.location: row for row, commit in commits.items()}
    named = []
    for case in cases:
        row = rows[case["culprit"]]
        found = undone_by(memory.workspace, indexer, index, row, commits[row])
        named.append(any(each.commit == case["earlier"] for each in found))
    return named


def undone_by(workspace, indexer, index, row, commit):
    renames, paths = commit.extra.get("renames", {}), paths_of(commit)
    before = read_blobs(workspace, f"{commit.location}^", [renames.get(p, p) for p in paths])
    change = to_change(None, before, read_blobs(workspace, commit.location, paths), renames)
    return PendingChange(change).undone(Past(index, before=row), indexer)


def to_change(start, before, after, renames):
    def file(path):
        old = renames.get(path, path)
        texts = [
            b"" if b"\0" in data else data for data in (before.get(old, b""), after.get(path, b""))
        ]
        old_text, new_text = (text.decode("utf-8", "replace") for text in texts)
        return FileChange(path, old if old in before else "", lambda: (old_text, new_text))

    return Change([file(p) for p in sorted({*before, *after} - {*renames.values()})], start)
