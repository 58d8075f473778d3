"""How indexing and recall grow with ten times the lessons, or ten times the commits."""

import multiprocessing
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from corpus import corpora, repository
from peak import peak_memory
from speed import medians

import hardwon
from support.commits import import_commits


def main(repos=()) -> None:
    corpus = corpora(repos)[0]
    print("Targets: at most 12x, under 300 MB, and one item read again after one change")
    for what, sizes in (("lessons", (1000, 10_000)), ("commits", (5000, 50_000))):
        figures = []
        for size in sizes:
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                root = build(Path(folder), corpus.repeated(size), history=what == "commits")
                # A new process, so that its peak memory is hardwon's alone.
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                    job = pool.submit(measure, root, corpus.queries(41), history=what == "commits")
                    figures.append(job.result())
            index, recall, peak, again = figures[-1]
            print(
                f"  {size:7,} {what}: index {index:5.1f} s of CPU, recall {recall * 1000:4.0f} ms, "
                f"peak {peak}, {again} read again after one change",
                flush=True,
            )
        small, large = figures
        print(f"  growth: index {large[0] / small[0]:.1f}x, recall {large[1] / small[1]:.1f}x")


def build(root, lessons, *, history):
    repository(root, () if history else lessons)
    if history:
        messages = (f"{each['title']}\n\n{each['body']}".replace("{", "(") for each in lessons)
        import_commits(root, zip(messages, (each["files"] for each in lessons), strict=True))
    return root


def measure(root, queries, *, history):
    read = []
    with hardwon.open(root, on_progress=lambda *step: read.append(step)) as memory:
        start = cpu_time()
        if history:
            memory.index_history()
        memory.recall("warm", history=history)
        index = cpu_time() - start
        (recall,) = medians(
            queries, lambda task, files: memory.recall(task, files=files, history=history)
        )
        read.clear()
        if history:
            user = ("-c", "user.name=tester", "-c", "user.email=tester@example.invalid")
            memory.workspace.git(
                *user, "commit", "--no-gpg-sign", "--allow-empty", "-m", "One more"
            )
        else:
            (root / ".hardwon/memory/lesson-7.md").write_text("Changed.", encoding="utf-8")
        memory.recall("changed", history=history)
    return index, recall, peak_memory(), len(read)


def cpu_time():
    """Of this process and of git. The clock would charge a long build for other load."""
    return sum(os.times()[:4])
