"""What a recall costs, beside the least that any recall over such files must do."""

import contextlib
import os
import re
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from corpus import corpora, repository

import hardwon

HARDWON = str(Path(sys.executable).with_name("hardwon"))
BASELINE = [sys.executable, "-c", "import json, sqlite3, pluggy"]


def main(repos=()) -> None:
    corpus = corpora(repos)[0]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        in_process(corpus, Path(folder, "large"))
        whole_process(corpus, Path(folder, "small"))


def in_process(corpus, root):
    lessons = corpus.repeated(10_000)
    folder = repository(root, lessons) / ".hardwon" / "memory"
    with hardwon.open(root) as memory, contextlib.closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE t USING fts5(title, body, paths, tokenize=porter)")
        rows = [(each["title"], each["body"], " ".join(each["files"])) for each in lessons]
        db.executemany("INSERT INTO t VALUES (?, ?, ?)", rows)
        db.commit()

        def bare(task, _files):
            with os.scandir(folder) as entries:
                for entry in entries:
                    entry.stat()
            words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", task) or ["none"])
            query = "SELECT rowid FROM t WHERE t MATCH ? ORDER BY bm25(t, 2, 1, 1) LIMIT 5"
            db.execute(query, (words,)).fetchall()

        memory.recall("warm")
        ours, theirs = medians(
            corpus.queries(101), lambda task, files: memory.recall(task, files=files), bare
        )
        with (folder / "lesson-7.md").open("a", encoding="utf-8") as file:
            file.write("zyzzyva\n")
        seen = [hit.record.id for hit in memory.recall("zyzzyva").hits] == ["lesson-7"]
    print(
        f"recall in a running process, 10,000 lessons: {ours * 1000:.0f} ms, "
        f"{ours / theirs:.2f}x a bare stat loop and FTS5 query (target 2x); "
        f"sees an edit at once: {'yes' if seen else 'NO'}"
    )


def whole_process(corpus, root):
    repository(root, corpus.repeated(1000))

    def run(command):
        subprocess.run(command, cwd=root, check=True, capture_output=True)

    def recall(task, files):
        run([HARDWON, "recall", "--format=json", *(f"--file={f}" for f in files), "--", task])

    recall("warm", [])
    ours, theirs = medians(corpus.queries(31), recall, lambda _task, _files: run(BASELINE))
    print(
        f"`hardwon recall --format json`, 1,000 lessons: {ours * 1000:.0f} ms, "
        f"{ours / theirs:.2f}x a Python that imports json, sqlite3 and pluggy (target 4x)"
    )


def medians(queries, *calls):
    """The median seconds of each call. They take turns, so that noise falls on all alike."""
    times = [[] for _ in calls]
    for query in queries:
        for call, taken in zip(calls, times, strict=True):
            start = time.perf_counter()
            call(*query)
            taken.append(time.perf_counter() - start)
    return [statistics.median(taken) for taken in times]
