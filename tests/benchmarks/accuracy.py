"""How often recall finds what a commit's author cited, and whether a session knows to be silent."""

import io
import json
import tempfile
from collections import Counter
from pathlib import Path

from corpus import corpora, repository

import hardwon
from support.prompts import SMALL_TALK, UNRELATED

# The two sets that are each other's "other project".
STRANGERS = {"curl": "ovs", "ovs": "curl"}


def main(repo=None) -> None:
    sets = {corpus.name: corpus for corpus in corpora(repo)}
    total = Counter()
    print(f"{'hit@5':14}{'lessons':>8}{'questions':>11}{'task and files':>16}{'task alone':>12}")
    for name, corpus in sets.items():
        other = sets.get(STRANGERS.get(name))
        strange = [question["task"] for question in other.questions] if other else UNRELATED
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            counts = measure(corpus, Path(folder), strange if other or len(sets) == 1 else [])
        report(name, counts)
        total += counts
    if len(sets) > 1:
        report("all", total)
        print("(targets: 0.55 with files, 0.46 without)")
    for text, part, whole in (
        ("is empty for tasks from elsewhere (target 85%)", "silent", "strange"),
        ("keeps the right answers to its own (target 85%)", "kept", "keepable"),
        ("is empty for small talk", "silent on talk", "talk"),
    ):
        if total[whole]:
            share = f"{total[part] / total[whole]:.1%} ({total[part]} of {total[whole]})"
            print(f"session.tail() {text}: {share}")


def measure(corpus, root, strange):
    lines = "".join(f"{json.dumps(lesson)}\n" for lesson in corpus.lessons)
    with hardwon.open(repository(root), on_warning=lambda _warning: None) as memory:
        memory.import_records(io.BytesIO(lines.encode()), apply=True)

        def tail(prompt):
            return memory.session(instructions=False).tail(prompt)

        def found(question, **more):
            hits = memory.recall(question["task"], **more).hits
            return [hit.record.id for hit in hits if hit.record.id in question["answers"]]

        counts = Counter(lessons=len(memory.list()), questions=len(corpus.questions))
        for question in corpus.questions:
            counts["with files"] += bool(found(question, files=question["files"]))
            counts["alone"] += bool(right := found(question))
            if right and strange:
                sent = tail(question["task"])
                counts.update(keepable=1, kept=int(any(id in sent for id in right)))
        for prompt in strange:
            counts.update(strange=1, silent=int(not tail(prompt)))
        for prompt in SMALL_TALK if strange else ():
            counts.update({"talk": 1, "silent on talk": int(not tail(prompt))})
    return counts


def report(name, counts):
    asked = counts["questions"]
    rates = "   no later commit cites one of these lessons"
    if asked:
        rates = f"{counts['with files'] / asked:16.3f}{counts['alone'] / asked:12.3f}"
    print(f"  {name:12}{counts['lessons']:8,}{asked:11}{rates}", flush=True)
