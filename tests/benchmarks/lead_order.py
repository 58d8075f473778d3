"""Whether `leads` offers the fixes whose mistake was repeated, and how early.

Each clone is one of the projects in ../shared/repeats, in a folder of its name. `BASELINE` may name
another release's `hardwon`, to be measured beside this one.
"""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

CASES = Path(__file__).resolve().parents[3] / "shared/repeats/cases.jsonl"
LATER = 1000
LIMIT = 1000  # A fix that is not among so many leads counts as the next one.


def main(repos):
    cases = [json.loads(line) for line in CASES.read_text(encoding="utf-8").splitlines()]
    cases = [case for case in cases if case["kind"] != "same-site"]
    for repo in repos:
        fixes = [case["earlier"] for case in cases if case["repo"].endswith(f"/{repo.name}")]
        with tempfile.TemporaryDirectory() as clone:
            git(".", "clone", "--quiet", "--shared", "--no-checkout", repo, clone)
            rows = [measure(clone, fix) for fix in fixes]
        print(f"{repo.name}: {sum(row.pop('offered') for row in rows)} of {len(rows)} are leads")
        for name in rows[0] if rows else ():
            ranks = sorted(row[name] for row in rows)
            print(f"  {LATER:,} commits later, {name}: median {statistics.median(ranks)} {ranks}")


def measure(clone, fix):
    own = [sys.executable, "-m", "hardwon"]
    git(clone, "checkout", "--quiet", "--force", fix)
    row = {"offered": rank(leads(own, clone), fix) <= LIMIT}
    after = git(clone, "rev-list", "--ancestry-path", "--reverse", f"{fix}..origin/HEAD").split()
    git(clone, "checkout", "--quiet", "--force", after[:LATER][-1])
    found = leads(own, clone)
    age = {h[:12]: n for n, h in enumerate(git(clone, "rev-list", "-9000", "HEAD").split())}
    apart = [{id} for id in sorted(set().union(*found), key=lambda id: age.get(id, len(age)))]
    row |= {"this order": rank(found, fix), "newest first": rank(apart, fix)}
    if baseline := os.environ.get("BASELINE"):
        row["the baseline"] = rank(leads([baseline], clone), fix)
    return row


def leads(command, clone):
    """Return the commits of each lead, best first."""
    subprocess.run([*command, "index", "--history"], cwd=clone, capture_output=True, check=True)
    arguments = [*command, "leads", "--limit", str(LIMIT), "--format", "json"]
    done = subprocess.run(arguments, cwd=clone, capture_output=True, check=True)
    found = []
    for lead in json.loads(done.stdout)["leads"]:
        earlier = re.findall(r"(?m)(?:fix like it\n|^More like it: )(.*)", lead["text"])
        found.append({lead["id"], *re.findall(r"\b[0-9a-f]{12}\b", " ".join(earlier))})
    return found


def rank(found, fix):
    return next((n for n, ids in enumerate(found, 1) if fix[:12] in ids), LIMIT + 1)


def git(folder, *arguments):
    command = ["git", "-C", folder, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout
