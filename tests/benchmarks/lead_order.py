"""Whether `leads` offers the fixes whose mistake was repeated, and how early.

Each clone is one of the projects in ../shared/repeats, in a folder of its name. `BASELINE` may name
another release's `hardwon`, to be measured beside this one.
"""

import json
import os
import statistics
import subprocess
import tempfile

from cases import repeat_cases

from hardwon.plugin import Workspace
from hardwon_plugins.history.log import GitLog
from hardwon_plugins.history.messages import to_record
from hardwon_plugins.leads.sources.commit_choice import find_candidates
from hardwon_plugins.leads.sources.patches import split_patch
from hardwon_plugins.leads.sources.present_code import PresentCode
from hardwon_plugins.leads.sources.repeats import as_fix, by_chance_of_repeat

LATER = 1000
WINDOW = 2000
LIMIT = 400  # A fix that is not among so many leads counts as the next one.


def main(repos):
    for repo in repos:
        fixes = [case["earlier"] for case in repeat_cases(repo.name) if case["kind"] != "same-site"]
        with tempfile.TemporaryDirectory() as folder:
            clone = Clone(repo, folder)
            rows = [clone.measure(fix) for fix in fixes]
        print(f"{repo.name}: {sum(row.pop('offered') for row in rows)} of {len(rows)} are leads")
        for name in rows[0] if rows else ():
            ranks = sorted(min(row[name], LIMIT + 1) for row in rows)
            median = statistics.median(ranks)
            print(f"  {LATER:,} commits later, {name}: median {median} of {ranks}", flush=True)


class Clone:
    """Ranks fixes as `leads` does, but reads each commit only once and packs no lead."""

    def __init__(self, repo, folder):
        self.folder, self.read, self.patches = folder, {}, {}
        self.git("clone", "--quiet", "--shared", "--no-checkout", repo, ".")

    def measure(self, fix):
        self.git("checkout", "--quiet", "--force", fix)
        row = {"offered": rank(self.ranked(1)[1], fix) == 1}
        after = self.git("rev-list", "--ancestry-path", "--reverse", f"{fix}..origin/HEAD").split()
        self.git("checkout", "--quiet", "--force", after[:LATER][-1])
        ordered, newest = self.ranked(WINDOW)
        row |= {"this order": rank(ordered, fix), "newest first": rank(newest, fix)}
        if baseline := os.environ.get("BASELINE"):
            self.run(baseline, "index", "--history")
            listed = self.run(baseline, "leads", "--limit", LIMIT, "--format", "json")
            row["the baseline"] = rank([{each["id"]} for each in json.loads(listed)["leads"]], fix)
        return row

    def ranked(self, window):
        workspace = Workspace(self.folder)
        log, today = GitLog(workspace), PresentCode(workspace)
        hashes = log.log("HEAD", "", window)
        for commit in log.commits([each for each in hashes if each not in self.read]):
            self.read[commit.hash] = commit, to_record(commit)
        candidates = find_candidates([self.read[each][1] for each in hashes[::-1]], today.files)
        wanted = [each.commit.origin.revision for each in candidates]
        unread = [self.read[each][0] for each in wanted if each not in self.patches]
        self.patches |= {h: split_patch(p or b"") for h, p in log.patches(unread, 3).items()}
        pairs = zip(candidates, wanted, strict=True)
        fixes = [fix for each, h in pairs if (fix := as_fix(each, self.patches[h], today))]
        ordered = [{c.commit.id for c in each.fixes} for each in by_chance_of_repeat(fixes, today)]
        return ordered, [{each.candidate.commit.id} for each in fixes]

    def git(self, *arguments):
        return self.run("git", *arguments)

    def run(self, *command):
        words = [str(each) for each in command]
        return subprocess.check_output(words, cwd=self.folder, stderr=subprocess.DEVNULL, text=True)


def rank(found, fix):
    return next((n for n, ids in enumerate(found, 1) if fix[:12] in ids), LIMIT + 1)
