"""Publishing the report from a job: its summary, the comment, and marks on the changed lines."""

from collections.abc import Iterator

from hardwon import Memory
from hardwon_plugins.pull_requests import api
from hardwon_plugins.pull_requests.annotations import annotation, annotations
from hardwon_plugins.pull_requests.job import Job
from hardwon_plugins.pull_requests.report import as_report, has_news
from hardwon_plugins.renderers.findings import Findings

_REFUSALS = (401, 403, 404)


def publish(
    memory: Memory, job: Job, data: Findings, *, strict: bool, sarif: bool
) -> Iterator[str]:
    """Publish the report, and yield the lines for the job's log. A refusal fails nothing."""
    report = as_report(data)
    markdown = memory.render(report, "markdown")
    with job.summary_file.open("a", encoding="utf-8", errors="replace") as file:
        file.write(markdown)
    uploaded = False
    if job.can_write:
        try:
            comment = markdown if has_news(data, strict=strict) else ""
            api.with_retries(api.set_comment, job, comment)
        except api.GitHubError as error:
            cause = _with_remedy(error, "the job needs `pull-requests: write`")
            yield annotation("warning", f"The comment was not updated: {cause}. See the summary.")
    if job.can_write and sarif:
        try:
            # An empty upload closes the alerts of the push before.
            api.with_retries(api.upload_sarif, job, memory.render(report, "sarif"))
            uploaded = True
        except api.GitHubError as error:
            cause = _with_remedy(error, "the job needs `security-events: write` or `sarif: false`")
            yield annotation("warning", f"The SARIF was not uploaded: {cause}.")
    if not uploaded:  # With both, each line would be marked twice.
        yield from annotations(data)
    yield from (annotation("warning", each) for each in data.checked.skipped)
    yield report.summary


def _with_remedy(error: api.GitHubError, if_refused: str) -> str:
    return f"{error}; {if_refused}" if error.status in _REFUSALS else str(error)
