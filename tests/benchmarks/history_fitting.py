"""Fit the commit ranker's weights to the commits that cite their causes. It needs numpy.

Each repository's features are extracted once, and kept beside its index of commits.
"""

import json
import zlib
from pathlib import Path

import numpy

import hardwon
from hardwon.plugin import Query
from hardwon_plugins.history import evidence as evidence_module
from hardwon_plugins.history.evidence import Evidence
from hardwon_plugins.history.indexer import CommitIndexer
from hardwon_plugins.history.rank import SHORTLIST, WEIGHTS, rough_scores, weights_for
from hardwon_plugins.history.replay import questions_of

NAMES = list(WEIGHTS)
QUESTIONS = 200  # The newest of each repository.
MODES = {"task and diff": (True, True), "diff": (False, True), "task and files": (True, False)}
# Only these may count against a commit. Otherwise, features that overlap cancel each other out.
PENALTIES = ("age", "lines", "files", "words_in_long_message", "names_in_large_commit")
# Whoever last wrote the very lines must rank well even where the lines hold no rare name.
FLOORS = {"removed_last": 1.5, "restored_last": 1.0, "context_last": 0.5}
SHRINKAGE = 0.001
STEPS = 200


def main(repos=()) -> None:
    if len(repos) < 2:
        print("Give two repositories or more, with --repo.")
        return
    sets = {repo.name: examples_of(repo) for repo in repos}
    print("hit@5, with weights fitted on the other repositories")
    for name, own in sets.items():
        with_diff, without = fit_both([each for other, each in sets.items() if other != name])
        rates = (
            f"{mode} {hit_rate(own[mode], with_diff if diff else without):.3f}"
            for mode, (_, diff) in MODES.items()
        )
        print(f"  {name}, {len(own['diff'])} questions: {', '.join(rates)}", flush=True)
    print("Fitted on all of them, for history/rank.py")
    for name, *pair in zip(NAMES, *fit_both(sets.values()), strict=True):
        print(f'    "{name}": ({pair[0]:.2f}, {pair[1]:.2f}),')


def examples_of(repo):
    """Return, for each mode, each question's features and which of their rows are cited."""
    with hardwon.open(repo) as memory:
        version = zlib.crc32(Path(evidence_module.__file__).read_bytes())
        head = memory.workspace.commit("HEAD")[:12]
        path = memory.workspace.cache / f"features-{head}-{version:x}.json"
        if not path.exists():
            indexer = CommitIndexer(memory.kernel)
            indexer.finish()
            found = indexer.read(lambda index: extract(indexer, index), print)
            path.write_text(json.dumps(found), encoding="utf-8")
    return {
        mode: [(numpy.array(x).reshape(-1, len(NAMES)), numpy.array(y, bool)) for x, y in pairs]
        for mode, pairs in json.loads(path.read_text(encoding="utf-8")).items()
    }


def extract(indexer, index):
    found = {mode: [] for mode in MODES}
    for asked in questions_of(indexer, index, limit=QUESTIONS, diff=True, reverts=False):
        for mode, (task, diff) in MODES.items():
            query = Query(task=asked.query.task * task, files=asked.query.files)
            evidence = Evidence(asked.past, query, asked.patch if diff else ())
            scores = rough_scores(evidence, weights_for(diff=diff))
            rows = sorted(scores, key=lambda row: (-scores[row], -row))[:SHORTLIST]
            commits, table = index.summaries(rows), []
            for row in rows:
                own = evidence.own_features(row, commits[row])
                values = (own.get(name, evidence.features[name].get(row, 0)) for name in NAMES)
                table += [round(value, 3) for value in values]
            found[mode].append((table, [row in asked.cited for row in rows]))
    return found


def fit_both(sets):
    with_diff = [pair for each in sets for mode in ("task and diff", "diff") for pair in each[mode]]
    return fit(with_diff), fit([pair for each in sets for pair in each["task and files"]])


def fit(examples):
    """Maximise the softmax likelihood of the cited commits, by projected Adam steps."""
    examples = [(x, y) for x, y in examples if y.any()]
    features = numpy.concatenate([x for x, _ in examples]).astype("float32")
    cited = numpy.concatenate([y for _, y in examples])
    sizes = [len(y) for _, y in examples]
    starts = numpy.cumsum([0, *sizes[:-1]])
    floor = numpy.array([-numpy.inf if n in PENALTIES else FLOORS.get(n, 0) for n in NAMES])
    floor[~features.any(axis=0)] = 0

    def shares(values):
        return values / numpy.repeat(numpy.add.reduceat(values, starts), sizes)

    weights, mean, square = (numpy.zeros(len(NAMES)) for _ in range(3))
    for step in range(1, STEPS + 1):
        odds = numpy.exp(features @ weights.astype("float32"))
        gradient = (shares(odds) - shares(odds * cited)).astype("float32") @ features / len(sizes)
        gradient = gradient + 2 * SHRINKAGE * weights
        mean, square = 0.9 * mean + 0.1 * gradient, 0.99 * square + 0.01 * gradient**2
        move = mean / (1 - 0.9**step) / (numpy.sqrt(square / (1 - 0.99**step)) + 1e-8)
        weights = numpy.maximum(weights - 0.1 * move, floor)
    return weights


def hit_rate(examples, weights):
    hits = sum(y[numpy.argsort(-x @ weights, kind="stable")[:5]].any() for x, y in examples)
    return hits / max(len(examples), 1)
