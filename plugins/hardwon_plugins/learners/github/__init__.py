"""GitHub's JSON, from the REST and GraphQL APIs, `gh --json` and webhooks."""

from __future__ import annotations

from collections.abc import Iterator

from hardwon import InputError
from hardwon.plugin import Proposal, Signal, shorten
from hardwon_plugins.learners.github import comments, documents, jobs, pulls
from hardwon_plugins.learners.github.documents import Kind
from hardwon_plugins.learners.machine import lessons
from hardwon_plugins.learners.machine.loose import text_at
from hardwon_plugins.learners.machine.places import Places

# A page of the API holds 100 items, and each is a lesson that a person wrote.
_MAX_LESSONS = 100


class GithubLearner:
    name = "github"
    description = "GitHub JSON (pull requests, review comments, workflow jobs)"

    def understands(self, signal: Signal) -> float:
        if signal.json == []:  # What `gh` prints when nothing matches.
            return 0.1
        return 0.8 if next(documents.items(signal), None) else 0

    def learn(self, signal: Signal) -> Iterator[Proposal]:
        items = list(documents.items(signal))
        if refusal := next((item.data for item in items if item.kind is Kind.REFUSAL), None):
            answer = shorten(Places(signal).clean(text_at(refusal, "message")), 200)
            raise InputError(f'{signal.name}: GitHub answered "{answer}"; mend the request')
        return lessons.capped(signal, _proposals(items, Places(signal)), _MAX_LESSONS)


def _proposals(items: list[documents.Item], places: Places) -> Iterator[Proposal]:
    # A pull request's files come from a request of their own, and do not say whose they are.
    alone = sum(item.kind is Kind.PULL for item in items) == 1
    listed = [item.data for item in items if item.kind is Kind.FILE and alone]
    for kind, data, parent in items:
        if kind is Kind.PULL:
            yield from pulls.proposals(data, listed, places)
        elif kind is Kind.COMMENT:
            yield from comments.proposals(data, parent, places)
        elif kind is Kind.JOB:
            yield from jobs.proposals(data, parent, places)
