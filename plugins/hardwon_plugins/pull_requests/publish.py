"""Publishing the report from a job: its summary, the comment, and marks on the changed lines."""

from collections.abc import Iterator

from hardwon import Memory
from hardwon_plugins.pull_requests import api
from hardwon_plugins.pull_requests.annotations import annotation, annotations
from hardwon_plugins.pull_requests.job import Job
from hardwon_plugins.pull_requests.report import as_report, has_news
from hardwon_plugins.renderers.findings import Findings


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
            api.set_comment(job, markdown if has_news(data, strict=strict) else "")
        except api.GitHubError as error:
            remedy = "the job needs `pull-requests: write`. The report is in the job's summary"
            yield annotation("warning", f"The comment was not updated: {error}; {remedy}.")
    if job.can_write and sarif:
        try:
            # An empty upload closes the alerts of the push before.
            api.upload_sarif(job, memory.render(report, "sarif"))
            uploaded = True
        except api.GitHubError as error:
            remedy = "give the job `security-events: write`, or set `sarif: false`"
            yield annotation("warning", f"The SARIF was not uploaded: {error}; {remedy}.")
    if not uploaded:  # With both, each line would be marked twice.
        yield from annotations(data)
    yield from (annotation("warning", each) for each in data.checked.skipped)
    yield report.summary
