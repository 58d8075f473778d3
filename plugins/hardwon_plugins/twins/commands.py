"""The `twins` command."""

import click

from hardwon.cli import Shell, command, diff_option
from hardwon.plugin import Item, Report, count
from hardwon.results import Checked
from hardwon_plugins.renderers.findings import Findings
from hardwon_plugins.twins.model import Twin

_HINT = "These only look like the fixed code. Read each one before you change it."


@command(
    "twins",
    writes=False,
    examples="""
    hardwon twins
    hardwon twins HEAD --limit 3
    hardwon twins --diff origin/main --format sarif
    hardwon twins --lesson close-the-cursor
    """,
)
@click.argument("commit", required=False)
@diff_option("Take everything since the merge base with BASE as the fix.")
@click.option("--lesson", metavar="ID", help="List what this lesson's guards and cues match today.")
@click.option("--limit", type=click.IntRange(1), default=10, metavar="N", help="Most places (10).")
def twins(
    shell: Shell, commit: str | None, diff: bool | str, lesson: str | None, limit: int
) -> None:
    """Find where else the mistake that a fix corrected still is.

    The fix is COMMIT, or the uncommitted change if you name none. Today's code is searched.
    """
    found = shell.memory.twins(commit, diff=diff, lesson=lesson, limit=limit)
    if shell.format == "prompt":
        for warning in found.warnings:
            shell.warn(warning)
        shell.flush()
        click.echo(found.fenced(), nl=False)
        return
    data = found.to_json()
    if shell.format == "sarif":
        reminders = [each.as_reminder() for each in found.twins]
        data = Findings(Checked(findings=reminders), branch=False)
    items = [_item(*each, shell.format == "markdown") for each in found.with_new_fixes()]
    summary = found.reason or f"{count(len(items), 'possible twin')}, best first."
    hint = _HINT if items and not lesson else ""
    shell.emit(Report("twins", data, summary, items, hint, (*found.warnings,)))


def _item(twin: Twin, fix: str, in_code_spans: bool) -> Item:
    def rows(code: str) -> list[str]:
        if in_code_spans:
            return [f"`{row}`" for row in code.replace("`", "'").splitlines()]
        return code.splitlines()

    heading, _, diff = fix.partition("\n")
    lines = (twin.why, *rows(twin.code), heading, *rows(diff))
    return Item(twin.place, lines=list(filter(None, lines)))
