"""Real lessons and questions to measure with: the sets in ../shared, or a repository's commits."""

import gzip
import itertools
import json
import re
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

from hardwon import HardwonError
from hardwon.plugin import Workspace
from hardwon_plugins.history.provider import HistoryProvider

PROJECT = Path(__file__).resolve().parents[2]
SETS = PROJECT.parent / "shared" / "recall"
LESSONS = 5000
LATER = 2500
REPEATED_SHARE = 0.7


class Corpus(NamedTuple):
    """Lessons have an id, created, title, body and files; questions a task, files and answers."""

    name: str
    lessons: list
    questions: list
    commit: str | None = None  # HEAD, for a set that was made from a repository.

    def repeated(self, size):
        """`size` lessons with ids of their own. They go round again where there are too few."""
        lessons = itertools.islice(itertools.cycle(self.lessons), size)
        return [lesson | {"id": f"lesson-{number}"} for number, lesson in enumerate(lessons)]

    def queries(self, number):
        """Tasks with their files: the questions, then the lessons' own titles."""
        asked = [(question["task"], question["files"]) for question in self.questions]
        asked += [(lesson["title"], lesson["files"]) for lesson in self.lessons]
        return list(itertools.islice(itertools.cycle(asked), number))


@cache
def corpora(repos=()):
    """Return a set for each repository, or else the shared sets, or else hardwon's own commits."""
    if repos or not SETS.is_dir():
        return [from_history(repo) for repo in repos or [PROJECT]]
    found = {path.name.removesuffix(".json.gz"): path for path in SETS.glob("*.json.gz")}
    sets = {name: json.loads(gzip.decompress(found[name].read_bytes())) for name in sorted(found)}
    return [Corpus(name, each["lessons"], each["questions"]) for name, each in sets.items()]


def from_history(repo):
    """Return the older commits as lessons, and the later ones that cite them as questions."""
    try:
        workspace = Workspace(repo)
        history = HistoryProvider(workspace)
        tip, _ = history.tip()
        keys = history.log(tip)[: LESSONS + LATER] if tip else []
        commits = [record for record, _ in history.read(keys, None)][::-1]
    except HardwonError as error:
        sys.exit(f"{error}. Name a git repository with --repo")
    if not commits:
        sys.exit(f"{repo} has no commits. Name another git repository with --repo")
    older = commits[: len(commits) * LESSONS // (LESSONS + LATER) or 1]
    known = {commit.id for commit in older}
    lessons = [
        {"id": c.id, "created": c.created, "title": c.title, "body": c.body, "files": paths(c)}
        for c in older
    ]
    questions = [
        {"task": task, "files": paths(commit), "answers": answers}
        for commit, task, cited in history.citations(commits)
        if commit.id not in known and (answers := [c.id for c in cited if c.id in known])
        if not leaks_answer(commit, cited)
    ]
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=workspace.root, text=True)
    return Corpus(workspace.root.name, lessons, questions, head[:12])


def leaks_answer(commit, cited):
    """Return whether a commit undoes or repeats one that it cites, which gives that one away."""

    def subject_words(each):
        return set(re.findall(r"[^\W\d]+", each.title.lower()))

    own = subject_words(commit)
    return commit.type == "revert" or any(
        len(own & other) > REPEATED_SHARE * len(other) for other in map(subject_words, cited)
    )


def paths(commit):
    return [pattern.lstrip("/") for pattern in commit.files]


def repository(root, lessons=()):
    """A new git repository whose memory holds the lessons, one file each."""
    folder = root / ".hardwon" / "memory"
    folder.mkdir(parents=True)
    subprocess.run(["git", "init", "--quiet", "--template="], cwd=root, check=True)
    for lesson in lessons:
        files = "".join(f"  - {json.dumps(path)}\n" for path in lesson["files"])
        title = json.dumps(lesson["title"], ensure_ascii=False)
        text = f"---\ntitle: {title}\nfiles:\n{files}created: {lesson['created']}\n---\n"
        (folder / f"{lesson['id']}.md").write_text(f"{text}{lesson['body']}\n", encoding="utf-8")
    return root
