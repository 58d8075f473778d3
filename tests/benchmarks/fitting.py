"""Fit the ranker's weights to cited commits, and cross-validate by leaving out one set at a time.

This prints weights and changes nothing. The defaults are `Weights` in hardwon/_recall/rank.py.
"""

from typing import NamedTuple

import numpy as np
from corpus import corpora

from hardwon import Record
from hardwon._model.results import Query
from hardwon._recall.candidates import Search, find_candidates
from hardwon._recall.rank import WEIGHTS, Weights, rank, score_candidates, shortlist_for
from hardwon._store.index import Index

# A score is linear in the weights, so with unit vectors for weights it is the vector of features.
UNIT_VECTORS = Weights(*np.eye(len(WEIGHTS)))
L2_PENALTY = 0.001
LEARNING_RATE = 0.5
MOMENTUM = 0.9
STEPS = 400


class Example(NamedTuple):
    """A question, with a row of `features` for each candidate, and which of them are `cited`."""

    index: Index
    query: Query
    search: Search
    answers: list
    features: np.ndarray
    cited: np.ndarray


def main(repos=()) -> None:
    sets = [(corpus.name, examples(corpus)) for corpus in corpora(repos) if corpus.questions]
    everything = [example for _, each in sets for example in each]
    if not any(example.cited.any() for example in everything):
        print("There is nothing to fit: no question matches a lesson that it cites.")
        return
    fitted = fit(everything)
    print(f"{'weight':26}{'default':>8}{'fitted':>8}")
    for name, default, value in zip(Weights._fields, WEIGHTS, fitted, strict=True):
        print(f"  {name:24}{default:8.2f}{value:8.2f}")
    print(f"{'hit@5':44}{'with files':>11}{'task alone':>11}")
    report("default weights", hits(everything, WEIGHTS))
    report("fitted on all sets", hits(everything, fitted))
    if len(sets) > 1:
        held_out = []
        for name, own in sets:
            weights = fit([example for _, each in sets if each is not own for example in each])
            held_out.append(hits(own, weights))
            report(f"{name}, fitted on the others", held_out[-1])
        report("all, each fitted on the others", np.concatenate(held_out))


def examples(corpus):
    """Return two examples for each question: one with its files, then one with the task alone."""
    index = Index.in_memory(
        Record(type="note", **lesson | {"files": tuple(lesson["files"])})
        for lesson in corpus.lessons
    )
    found = []
    for question in corpus.questions:
        for files in (tuple(question["files"]), ()):
            query, answers = Query(task=question["task"], files=files), question["answers"]
            search = find_candidates(index, query, {}, shortlist=shortlist_for(query))
            scores = score_candidates(index, query, search, UNIT_VECTORS)
            features = np.array([scores[each.entry.row] for each in search.candidates])
            cited = np.array([each.entry.id in answers for each in search.candidates], dtype=bool)
            found.append(Example(index, query, search, answers, features, cited))
    return found


def fit(examples):
    """Return the weights that minimise the softmax loss, by gradient descent from zero.

    The loss is -log of the probability of the cited candidates. A weight whose feature never
    appears, such as those for a diff, keeps its default.
    """
    usable = [example for example in examples if example.cited.any()]
    if not usable:
        return WEIGHTS
    weights, velocity = np.zeros(len(WEIGHTS)), 0
    for _ in range(STEPS):
        slope = np.mean([gradient(example, weights) for example in usable], axis=0)
        velocity = MOMENTUM * velocity - LEARNING_RATE * (slope + L2_PENALTY * weights)
        weights += velocity
    appears = np.any([example.features.any(axis=0) for example in usable], axis=0)
    return Weights(*np.where(appears, weights, WEIGHTS).tolist())


def gradient(example, weights):
    """Return the expected features of all the candidates, minus those of the cited ones."""

    def expected(features):
        scores = features @ weights
        odds = np.exp(scores - scores.max())
        return odds @ features / odds.sum()

    return expected(example.features) - expected(example.features[example.cited])


def hits(examples, weights):
    """Return, for each question, whether the ranker answers it with its files and without."""

    def answered(example):
        ranked = rank(example.index, example.query, example.search, weights=weights)
        return any(each.entry.id in example.answers for each in ranked[: example.query.limit])

    return np.reshape([answered(example) for example in examples], (-1, 2))


def report(name, answered):
    with_files, alone = answered.mean(axis=0)
    print(f"  {name:42}{with_files:11.3f}{alone:11.3f}", flush=True)
