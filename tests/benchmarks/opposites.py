"""How many real lessons are called opposites, how many planted ones are found, and the cost.

The lessons are curl's. With --repo, the rules in each repository's rule files are tried too.
"""

import random
import re
import statistics
import tempfile
import time
from pathlib import Path
from unittest import mock

from corpus import corpora, repository

import hardwon
from hardwon_plugins.upkeep.conflicts import conflicts_among, overlap_test
from support import opposites

RULE_FILES = r"(^|/)(AGENTS|CLAUDE|GEMINI|copilot-instructions)\.md$|\.mdc$|\.instructions\.md$"
NEGATION = re.compile(r"(?i)\b(?:not|never|no|avoid)\b|n['\u2019]t\b")
ROUNDS = 3
WRITES = 34  # Enough for a round to include one refresh of the index.


def called_opposites(records):
    found = conflicts_among(records)
    return {id for each in found if each.kind == "opposite" for id in each.ids}


def baseline(one, other):
    """Return whether just one title is negated, and they share half of their other words."""
    a, b = (set(re.findall(r"\w+", NEGATION.sub("", r.title.lower()))) for r in (one, other))
    negated = bool(NEGATION.search(one.title)) != bool(NEGATION.search(other.title))
    return negated and 2 * len(a & b) >= len(a | b) and overlap_test(one)(other)


def called_by_baseline(records):
    by_word, found = {}, set()
    for record in records:
        for word in set(re.findall(r"\w+", record.title.lower())):
            by_word.setdefault(word, []).append(record)
    for ban in (record for record in records if NEGATION.search(record.title)):
        words = sorted(set(re.findall(r"\w+", ban.title.lower())), key=lambda w: len(by_word[w]))
        others = {each.id: each for word in words[: len(words) // 2 + 1] for each in by_word[word]}
        found.update(id for o in others.values() if baseline(ban, o) for id in (ban.id, o.id))
    return found


def rules_of(repo):
    """Return the lessons that `learn` proposes from a repository's rule files."""
    with hardwon.open(repo, on_warning=lambda _: None) as memory:
        files = [memory.root / f for f in memory.workspace.files() if re.search(RULE_FILES, f)]
        learned = memory.learn(*(file for file in files if file.is_file())) if files else None
    return [proposal.record for proposal in learned.proposals] if learned else []


def report_false_alarms(name, stores):
    total = sum(map(len, stores))
    ours, plain = (sum(len(f(s)) for s in stores) for f in (called_opposites, called_by_baseline))
    print(f"  {name}: of {total:,}, hardwon calls {ours} ({ours / total:.2%}), baseline {plain}")


def report_planted(memory, warnings, name, pairs, scopes):
    """Write each pair into one scope of the store, and see whether the second names the first."""
    named, plain, planted = 0, 0, []
    for (first, second), files in zip(pairs, scopes, strict=False):
        old = memory.remember(first, files=files)
        warnings.clear()
        new = memory.remember(second, files=files)
        named += any(f"opposite of {old.id}" in each for each in warnings)
        plain += baseline(old, new)
        planted.append({old.id, new.id})
    groups = [set(each.ids) for each in memory.conflicts() if each.kind == "opposite"]
    listed = sum(any(pair <= group for group in groups) for pair in planted)
    print(f"  {name}: of {len(pairs)}, {named} named on write, {listed} listed, baseline {plain}")


def report_cost(memory, lessons):
    """Time `remember` in rounds with and without the check. Refreshes that it causes count."""
    times = {True: [], False: []}
    for checked in (True, False) * ROUNDS:
        memory.recall("warm")
        skipped = mock.patch.object(hardwon.Memory, "_saved", lambda _, record: record)
        if not checked:
            skipped.start()
        for lesson in (lessons.pop() for _ in range(WRITES)):
            start = time.process_time()
            memory.remember(f"{lesson['title']}. {lesson['body']}", files=lesson["files"][:3])
            times[checked].append(time.process_time() - start)
        mock.patch.stopall()
    for name, average in (("median", statistics.median), ("mean", statistics.mean)):
        on, off = average(times[True]) * 1000, average(times[False]) * 1000
        print(f"  remember at 10,000, {name}: {on:.0f} ms of CPU, {on / off:.2f}x {off:.0f} ms")


def main(repos=()) -> None:
    print("Targets: under 1% called opposites, 80% of planted ones found, remember at most 1.5x")
    for corpus in corpora():
        fields = ("id", "title", "body")
        records = [
            hardwon.Record(**{name: each[name] for name in fields}, files=tuple(each["files"]))
            for each in corpus.lessons
        ]
        report_false_alarms(corpus.name, [records])
    if repos:
        report_false_alarms("rules", [rules_of(repo) for repo in repos])
    corpus, warnings = corpora()[0], []
    lessons = random.Random(0).choices([each for each in corpus.lessons if each["files"]], k=300)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        root = repository(Path(folder), corpus.repeated(10_000))
        with hardwon.open(root, on_warning=warnings.append) as memory:
            scopes = (each["files"][:1] for each in lessons)
            report_planted(memory, warnings, "planted, fitted", opposites.FITTED, scopes)
            report_planted(memory, warnings, "planted, held out", opposites.HELD_OUT, scopes)
            report_cost(memory, lessons)
