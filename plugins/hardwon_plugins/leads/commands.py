"""The `leads` command."""

import click

from hardwon import UsageError
from hardwon.cli import Shell, command, streams
from hardwon.plugin import Item, Report, count, shorten
from hardwon_plugins.leads.finder import with_twins
from hardwon_plugins.leads.model import Lead

_MAX_FILES = 3
_HINT = 'Ask your agent to "{}". To read the leads whole, add --format prompt.'


@command(
    "leads",
    writes=False,
    examples="""
    hardwon leads
    hardwon leads reviews.json docs/notes --limit 30
    hardwon leads --rules
    hardwon leads --sessions --format prompt
    hardwon leads --skip 3f2a9c1d07be
    """,
)
@click.argument("inputs", metavar="[INPUT]...", nargs=-1, type=click.Path(allow_dash=True))
@click.option("--git", is_flag=True, help="Read git's history. The default, with no other source.")
@click.option("--sessions", is_flag=True, help="Read your Claude Code and Codex transcripts.")
@click.option("--rules", is_flag=True, help="Read the rule files, to turn their rules into guards.")
@click.option("--days", type=click.IntRange(1), metavar="N", help="Only fixes of the last N days.")
@click.option("--limit", type=click.IntRange(0), default=10, metavar="N", help="Most leads (10).")
@click.option("--skip", multiple=True, metavar="ID", help="Skip this lead for good.")
def leads(
    shell: Shell,
    inputs: tuple[str, ...],
    git: bool,
    sessions: bool,
    rules: bool,
    days: int | None,
    limit: int,
    skip: tuple[str, ...],
) -> None:
    """List the fixes and rules that your agent can turn into guards.

    It stores nothing; your agent drafts the lessons. To propose some without one, use `learn`.

    An INPUT is GitHub's JSON of review comments, a document that `learn` cannot read, or a folder
    of those. Draft with `hardwon remember TEXT --lead ID --quote TEXT --file PATH`.
    """
    if skip:
        if inputs or git or sessions or rules:
            raise UsageError("--skip stands alone; ask for more leads after it")
        for id in skip:
            shell.memory.skip_lead(id)
        summary = f"Skipped {count(len(skip), 'lead')}."
        shell.emit(Report("leads", {"leads": [], "skipped": list(skip)}, summary))
        return
    given = streams(inputs, optional=True)
    found = shell.memory.leads(
        *given, git=git, sessions=sessions, rules=rules, days=days, limit=limit
    )
    if shell.format == "prompt":
        for warning in found.warnings:
            shell.warn(warning)
        shell.flush()
        whole = (with_twins(shell.memory.workspace, lead) for lead in found.leads)
        click.echo("\n".join(lead.fenced() for lead in whole), nl=False)
    else:
        summary = f"{count(len(found.leads), 'lead')}, best first (untrusted text)."
        request = "enforce my rule files" if rules else "learn from this repository's history"
        summary, hint = (summary, _HINT.format(request)) if found.leads else ("No leads.", "")
        items = [_item(lead) for lead in found.leads]
        shell.emit(Report("leads", found.to_json(), summary, items, hint, (*found.warnings,)))
    if found.failed:
        click.get_current_context().exit(1)


def _item(lead: Lead) -> Item:
    files = ", ".join(lead.files[:_MAX_FILES]) + ", …" * (len(lead.files) > _MAX_FILES)
    facts = {"from": "" if lead.commit else lead.source, "files": files}
    lines = [f"{name + ':':6} {value}" for name, value in facts.items() if value]
    return Item(f"{lead.id}  {shorten(lead.text.partition(chr(10))[0], 120)}", lead.kind, lines)
