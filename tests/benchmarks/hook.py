"""What a whole hook process costs, beside a Python that only imports what any such hook needs."""

import contextlib
import itertools
import json
import os
import random
import resource
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HOOK = [str(Path(sys.executable).with_name("hardwon")), "hook", "claude"]
BASELINE = [sys.executable, "-c", "import json, sqlite3, pluggy"]
ROUNDS = 41


def children_seconds():
    """The CPU time of all the processes that have ended so far."""
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


class Project:
    """A repository of made-up lessons whose words, as in real text, follow Zipf's law."""

    def __init__(self, root, size):
        self.root = root
        self._random = random.Random(size)
        syllables = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]
        self._words = ["".join(self._random.sample(syllables, 3)) for _ in range(8_000)]
        self._weights = list(itertools.accumulate(1 / rank for rank in range(20, 8_020)))
        self.environment = os.environ | {"HARDWON_HOME": str(root / ".git" / "home")}
        self.environment.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed copy has bytecode.
        subprocess.run(["git", "init", "--quiet", root], check=True)
        (root / ".hardwon/memory").mkdir(parents=True)
        self.titles = [self.text(7) for _ in range(size)]
        for number, title in enumerate(self.titles):
            file = f"src/part{number % 40}/file{number % 400}.py"
            (root / file).parent.mkdir(parents=True, exist_ok=True)
            (root / file).touch()
            lesson = f"---\ntitle: {title}\nfiles:\n  - {file}\n---\n{self.text(45)}\n"
            (root / f".hardwon/memory/lesson-{number}.md").write_text(lesson, encoding="utf-8")

    def text(self, length):
        return " ".join(self._random.choices(self._words, cum_weights=self._weights, k=length))

    def run(self, command, clock=time.perf_counter, **event):
        """The seconds that a process takes, and what it prints."""
        stdin = json.dumps(event).encode()
        start = clock()
        done = subprocess.run(
            command, input=stdin, cwd=self.root, env=self.environment, capture_output=True
        )
        assert done.returncode == 0, done.stderr
        return clock() - start, done.stdout

    def prompt(self, number, session):
        """A prompt that lesson `number` fits."""
        prompt = f"Please change {self.titles[number]} and then {self.text(5)}"
        return self.run(HOOK, hook_event_name="UserPromptSubmit", session_id=session, prompt=prompt)

    def finds(self, number, session):
        seconds, output = self.prompt(number, session)
        return seconds, f"id: lesson-{number}\\n".encode() in output


def cold(project):
    import filelock

    start, (first, _) = time.perf_counter(), project.finds(0, "cold")
    time.sleep(1)
    with filelock.FileLock(project.root / ".git/hardwon/.cache/indexing.lock"):
        ready = time.perf_counter() - start
    found = project.finds(999, "later")[1]
    return f"cold {first:.2f} s, indexed after {ready:.1f} s, and then found: {found}"


def locked(project):
    [index] = (project.root / ".git/hardwon/.cache").glob("index-*.sqlite")
    with contextlib.closing(sqlite3.connect(index, isolation_level=None)) as db:
        db.execute("BEGIN EXCLUSIVE")
        (project.root / ".hardwon/memory/new.md").write_text("A new lesson.", encoding="utf-8")
        seconds, found = project.finds(998, "locked")
    return f"locked and out of date {seconds:.2f} s, found: {found}"


def current(project):
    project.run(HOOK, hook_event_name="SessionStart", session_id="current", source="startup")
    pairs = [(project.run(BASELINE)[0], *project.finds(n, "current")) for n in range(ROUNDS)]
    base, hook, found = zip(*pairs, strict=True)
    ratio = statistics.median(ours / theirs for theirs, ours, _ in pairs)
    times = f"{statistics.median(hook) * 1000:.0f} ms against {statistics.median(base) * 1000:.0f}"
    return f"a prompt takes {ratio:.2f}x the baseline ({times}; {sum(found)} of {ROUNDS} found)"


def main() -> None:
    for size in (1_000, 10_000):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            project = Project(Path(folder), size)
            for measure in (cold, current, locked):
                print(f"hook, {size:,} lessons: {measure(project)}", flush=True)


if __name__ == "__main__":
    main()
