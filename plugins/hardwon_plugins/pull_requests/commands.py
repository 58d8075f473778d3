"""The `pull-request` command."""

import click

from hardwon import UsageError
from hardwon.cli import Shell, command
from hardwon_plugins.pull_requests.job import read_job
from hardwon_plugins.pull_requests.report import as_report, gather, has_news


@command(
    "pull-request",
    format="markdown",
    writes=False,
    shared=True,
    examples="""
    hardwon pull-request --diff origin/main
    hardwon pull-request --diff origin/main --format sarif
    """,
)
@click.option("--diff", "base", metavar="BASE", help="The branch that it will be merged into.")
@click.option("--limit", type=click.IntRange(0), default=3, metavar="N", help="Lessons (3).")
@click.option("--strict", is_flag=True, help="Exit 1 for a warning too, or if anything is skipped.")
@click.option("--github", is_flag=True, help="Publish it from a job of GitHub Actions.")
@click.option("--sarif/--no-sarif", default=True, help="With --github: use code scanning.")
def pull_request(
    shell: Shell, base: str | None, limit: int, strict: bool, github: bool, sarif: bool
) -> None:
    """Write the comment for a branch: findings, reminders and lessons.

    In Markdown it prints nothing if there is nothing to say. It exits 1 if a finding blocks.
    """
    if github == bool(base):
        raise UsageError("give either --diff BASE, or --github in a job of GitHub Actions")
    if base:
        data = gather(shell.memory, base, limit)
    else:
        job = read_job(shell.memory.workspace)
        data = gather(shell.memory, job.base, limit, job.files_url)
    report = as_report(data)
    for warning in report.warnings:
        shell.warn(warning)
    shell.format = "markdown" if shell.format == "text" else shell.format
    if github:
        from hardwon_plugins.pull_requests.publish import publish

        for line in publish(shell.memory, job, data, strict=strict, sarif=sarif):
            click.echo(line)
    elif shell.format != "markdown" or has_news(data, strict=strict):
        shell.emit(report)
    if data.checked.fails(strict=strict):
        click.get_current_context().exit(1)
