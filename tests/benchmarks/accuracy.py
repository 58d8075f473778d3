"""How often recall finds what a commit's author cited, and whether a session knows to be silent."""

import io
import json
import tempfile
from collections import Counter
from pathlib import Path

from baselines import NAMES, Baselines
from corpus import corpora, repository

import hardwon
from support.prompts import SMALL_TALK, UNRELATED

HITS = 5
COLUMNS = ("with files", "task alone", *NAMES)
# Of the shared sets, these two are each other's "other project".
OTHER_PROJECT = {"curl": "ovs", "ovs": "curl"}


def main(repos=()) -> None:
    sets = corpora(repos)
    total = Counter()
    for name, meaning in NAMES.items():
        print(f"{name}: {meaning}")
    columns = "".join(f"{name:>11}" for name in COLUMNS)
    print(f"{'hit@5':26}{'lessons':>8}{'questions':>11}{columns}")
    for corpus in sets:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            counts = measure(corpus, Path(folder), unrelated_tasks(corpus, sets))
        report(f"{corpus.commit or ''} {corpus.name}".strip(), counts)
        total += counts
    if len(sets) > 1:
        report("all", total)
    if not sets[0].commit:
        print("The weights were fitted on these sets (targets: 0.55 with files, 0.46 without).")
    if total["questions"]:
        best = max(NAMES, key=total.__getitem__)
        print(
            f"The strongest baseline is {best}. Only hardwon answers {total['won', best]} "
            f"questions, and only that baseline {total['lost', best]}."
        )
    for text, part, whole in (
        ("is empty for tasks from elsewhere (target 85%)", "silent", "unrelated"),
        ("keeps the right answers to its own (target 85%)", "kept", "keepable"),
        ("is empty for small talk", "silent on talk", "talk"),
    ):
        if total[whole]:
            share = f"{total[part] / total[whole]:.1%} ({total[part]} of {total[whole]})"
            print(f"session.tail() {text}: {share}")


def unrelated_tasks(corpus, sets):
    """Return the tasks of another project, for which a session should send nothing."""
    if len(sets) == 1:
        return UNRELATED
    if corpus.commit:
        others = [sets[sets.index(corpus) - 1]]
    else:
        others = [each for each in sets if each.name == OTHER_PROJECT.get(corpus.name)]
    return [question["task"] for other in others for question in other.questions]


def measure(corpus, root, unrelated):
    baselines = Baselines(corpus.lessons)
    lines = "".join(f"{json.dumps(lesson)}\n" for lesson in corpus.lessons)
    with hardwon.open(repository(root), on_warning=lambda _warning: None) as memory:
        memory.import_records(io.BytesIO(lines.encode()), apply=True)

        def tail(prompt):
            return memory.session(instructions=False).tail(prompt)

        def found(question, **more):
            hits = memory.recall(question["task"], limit=HITS, **more).hits
            return [hit.record.id for hit in hits if hit.record.id in question["answers"]]

        counts = Counter(lessons=len(memory.list()), questions=len(corpus.questions))
        for question in corpus.questions:
            counts["with files"] += (ours := bool(found(question, files=question["files"])))
            counts["task alone"] += bool(right := found(question))
            for name, ids in baselines.search(question["task"], question["files"], HITS).items():
                theirs = not set(ids).isdisjoint(question["answers"])
                counts[name] += theirs
                counts["won", name] += ours and not theirs
                counts["lost", name] += theirs and not ours
            if right and unrelated:
                sent = tail(question["task"])
                counts.update(keepable=1, kept=int(any(id in sent for id in right)))
        for prompt in unrelated:
            counts.update(unrelated=1, silent=int(not tail(prompt)))
        for prompt in SMALL_TALK if unrelated else ():
            counts.update({"talk": 1, "silent on talk": int(not tail(prompt))})
    return counts


def report(name, counts):
    asked = counts["questions"]
    rates = "   no later commit cites one of these lessons"
    if asked:
        rates = "".join(f"{counts[column] / asked:11.3f}" for column in COLUMNS)
    print(f"  {name:24}{counts['lessons']:8,}{asked:11}{rates}", flush=True)
