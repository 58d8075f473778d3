"""Real lessons and questions to measure with: the sets in ../shared, or a repository's commits."""

import gzip
import itertools
import json
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

from hardwon import HardwonError
from hardwon.plugin import Workspace
from hardwon_plugins.sources.history import HistoryProvider

PROJECT = Path(__file__).resolve().parents[2]
SETS = PROJECT.parent / "shared" / "recall"
LESSONS, LATER = 5000, 2500


class Corpus(NamedTuple):
    """Lessons have an id, created, title, body and files; questions a task, files and answers."""

    name: str
    lessons: list
    questions: list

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
def corpora(repo=None):
    """The shared sets, unless a repository is named. Without either, hardwon's own commits."""
    if repo or not SETS.is_dir():
        return [from_history(repo or PROJECT)]
    found = {path.name.removesuffix(".json.gz"): path for path in SETS.glob("*.json.gz")}
    sets = {name: json.loads(gzip.decompress(found[name].read_bytes())) for name in sorted(found)}
    return [Corpus(name, each["lessons"], each["questions"]) for name, each in sets.items()]


def from_history(repo):
    """The older commits are the lessons. A later one that cites any of them is a question."""
    try:
        workspace = Workspace(repo)
        history = HistoryProvider(workspace)
        keys = list(history.scan())[: LESSONS + LATER]
        commits = [record for key in keys for record in history.load(key, print)][::-1]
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
    ]
    return Corpus(workspace.root.name, lessons, questions)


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
