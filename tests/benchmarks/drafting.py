"""Lessons that an agent drafts from one fix alone, tried on the later fix of the same mistake.

The cases are in ../shared/repeats. An agent repeats `next`, `draft` and `suspects` until no fix is
left, reading the code in WORK/tree. Fixes come oldest first, so it never sees a later tree.

    drafting.py CLONE WORK next          stand at the next fix, and print its lead
    drafting.py CLONE WORK draft         call draft_lesson with the JSON on stdin
    drafting.py CLONE WORK suspects      keep up to five `path:line` on stdin as likely twins
    drafting.py CLONE WORK score
"""

import argparse
import json
import shutil
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from cases import repeat_cases
from repeats import COMMITS, git, write_lesson
from twins import is_site

import hardwon
from hardwon_plugins.guards import replay_guards
from hardwon_plugins.leads.finder import Leads
from hardwon_plugins.twins.tree import Tree

MAX_SUSPECTS = 5


class Trial:
    def __init__(self, clone, work):
        self.clone, self.work, self.tree = clone, work, work / "tree"
        self.cases = [case for case in repeat_cases(clone.name) if case["kind"] != "same-site"]
        earlier = {case["earlier"] for case in self.cases}
        self.fixes = git(clone, "rev-list", "--no-walk", "--reverse", *earlier).split()

    def current(self):
        return self.work / git(self.tree, "rev-parse", "HEAD").strip()

    def next(self):
        if not self.tree.exists():
            git(self.clone, "init", "--quiet", self.tree)
            objects = git(self.clone, "rev-parse", "--absolute-git-dir").strip() + "/objects\n"
            (self.tree / ".git/objects/info/alternates").write_text(objects, encoding="utf-8")
        fix = next((each for each in self.fixes if not (self.work / each).exists()), None)
        if fix is None:
            sys.exit("No fix is left.")
        git(self.tree, "checkout", "--quiet", "--force", "-B", "main", fix)
        shutil.rmtree(self.tree / ".git/hardwon", ignore_errors=True)
        with (
            mock.patch("hardwon_plugins.leads.sources.commits._WINDOW", 1),
            mock.patch("hardwon_plugins.leads.finder._BATCH", 1),
            hardwon.open(self.tree) as memory,
        ):
            reply = memory.tools().call("next_lead", {"instructions": fix == self.fixes[0]})
            twins = memory.twins(fix).fenced()
        self.current().mkdir()
        is_lead = reply.data["lead"]["id"] == fix[:12]
        print(reply.text if is_lead else f"{fix} is no lead, so it takes no draft.", twins)

    def draft(self):
        with (
            mock.patch.object(hardwon.Memory, "next_lead", return_value=Leads([])),
            hardwon.open(self.tree) as memory,
        ):
            print(memory.tools().call("draft_lesson", sys.stdin.read()).text)
            drafts = [each.to_json() for each in memory.list(status="proposed")]
        (self.current() / "drafts.json").write_text(json.dumps(drafts), encoding="utf-8")

    def suspects(self):
        places = sys.stdin.read().split()[:MAX_SUSPECTS]
        (self.current() / "suspects.json").write_text(json.dumps(places), encoding="utf-8")

    def kept(self, fix, name):
        with suppress(FileNotFoundError):
            return json.loads((self.work / fix / f"{name}.json").read_bytes())
        return []

    def score(self):
        counts = Counter()
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder)
            git(root, "clone", "--quiet", "--shared", "--no-checkout", self.clone, ".")
            for case in self.cases:
                row = self.measure(root, case)
                print(case["earlier"][:8], case["later"][:8], row, flush=True)
                counts.update(row)
        print(f"{self.clone.name}: {dict(counts)}")

    def measure(self, root, case):
        """Commit the drafts on the later fix, and take that fix back."""
        fix, drafts = case["earlier"], self.kept(case["earlier"], "drafts")
        git(root, "checkout", "--quiet", "--force", "--detach", case["later"])
        shutil.rmtree(root / ".hardwon", ignore_errors=True)
        (root / ".hardwon/memory").mkdir(parents=True)
        for number, draft in enumerate(drafts):
            lesson = {"files": draft["files"], "lesson": draft["title"]}
            write_lesson(root, f"lesson-{number}", lesson, draft["guards"])
        git(root, "read-tree", "-u", "--reset", "HEAD^")
        with hardwon.open(root) as memory:
            lessons = [memory.get(f"lesson-{number}") for number in range(len(drafts))]
            matches = [t for r in lessons for t in memory.twins(lesson=r.id, limit=9999).twins]
            findings = [f for f in memory.check().findings if f.record_id and not f.unjudged]
            row = {"cases": 1, "drafted": int(bool(drafts))}
            row["reached"] = int(any(in_site(each, case) for each in (*matches, *findings)))
            row["caught"] = int(any(in_site(each, case) for each in findings))
            if case["kind"] == "twin":
                tree, suspects = Tree(memory.workspace, fix), self.kept(fix, "suspects")
                row["twins"] = 1
                row["named"] = int(any(is_site(located(tree, each), case) for each in suspects))
        after = git(self.clone, "rev-list", "--ancestry-path", "--reverse", f"{fix}..HEAD").split()
        git(root, "checkout", "--quiet", "--force", "--detach", after[:COMMITS][-1])
        with hardwon.open(root) as memory:
            replay = replay_guards(memory.kernel, lessons, COMMITS)
        spoke = {each.commit for flagged in replay.flagged for each in flagged}
        later = set(after) & set(replay.commits) if drafts else set()
        return row | {"later commits": len(later), "spoke": len(spoke & later)}


def in_site(place, case):
    sites = (site for site in case["sites"] if site["path"] == place.path)
    return any(site["first"] <= (place.line or 0) <= site["last"] for site in sites)


def located(tree, written):
    path, _, line = written.rpartition(":")
    code = tree.read([path]).get(path)
    symbol = code and int(line) <= len(code.shown) and code.function_at(int(line)).name
    return SimpleNamespace(path=path, line=int(line), symbol=symbol)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("clone", type=Path, help="a repository, which is only read")
    parser.add_argument("work", type=Path, help="a folder for the tree and the agent's answers")
    parser.add_argument("step", choices=("next", "draft", "suspects", "score"))
    arguments = parser.parse_args()
    with mock.patch("hardwon_plugins.history.indexer.start_in_background"):
        getattr(Trial(arguments.clone.resolve(), arguments.work.resolve()), arguments.step)()


if __name__ == "__main__":
    main()
