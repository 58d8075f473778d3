"""Learn from GitHub's JSON: the REST and GraphQL APIs, `gh --json` and webhooks."""

from collections.abc import Iterator

from hardwon import InputError
from hardwon.plugin import Proposal, Signal, shorten
from hardwon_plugins.learners.github import comments, jobs, payloads, pulls
from hardwon_plugins.learners.github.payloads import Kind
from hardwon_plugins.learners.json_path import text_at
from hardwon_plugins.learners.tool_output import lessons
from hardwon_plugins.learners.tool_output.repo_view import RepoView

# One page of the API has up to 100 items, and each could be a lesson.
_MAX_LESSONS = 100


class GithubLearner:
    name = "github"
    description = "GitHub JSON (pull requests, review comments, workflow jobs)"

    def understands(self, signal: Signal) -> float:
        if signal.json == []:  # What `gh` prints when nothing matches.
            return 0.1
        return 0.8 if next(payloads.items(signal), None) else 0

    def learn(self, signal: Signal) -> Iterator[Proposal]:
        repo = RepoView(signal)
        items = list(payloads.items(signal))
        # A file list does not name its pull request, so it is used only if there is just one.
        single_pull = sum(item.kind is Kind.PULL for item in items) == 1
        changed_files = [item.data for item in items if item.kind is Kind.FILE and single_pull]
        proposals: list[Proposal] = []
        for kind, data, parent in items:
            if kind is Kind.PULL:
                proposals += pulls.proposals(data, changed_files, repo)
            elif kind is Kind.COMMENT:
                proposals += comments.proposals(data, parent, repo)
            elif kind is Kind.JOB:
                proposals += jobs.proposals(data, parent, repo)
        yield from lessons.merge_and_limit(signal, proposals, _MAX_LESSONS)
        # The pages that came before an error still count.
        if error := next((item.data for item in items if item.kind is Kind.API_ERROR), None):
            answer = shorten(repo.sanitize(text_at(error, "message")), 200)
            limited = "rate limit" in answer.lower()
            remedy = "wait, then fetch the rest" if limited else "fix the request"
            raise InputError(f'{signal.name}: GitHub answered "{answer}"; {remedy}')
