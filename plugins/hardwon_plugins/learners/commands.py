"""The `learn`, `import` and `export` commands."""

from typing import TYPE_CHECKING, Any

import click

from hardwon.cli import TIER, Shell, actor_option, command, streams
from hardwon.plugin import Item, Proposal, Report, count
from hardwon_plugins.renderers.items import brief, full, more_notice
from hardwon_plugins.renderers.json import dumps

if TYPE_CHECKING:
    from hardwon_plugins.learners.learning import Learned

_MAX_SHOWN = 50
_POSITIVE = click.IntRange(min=1)
_inputs = click.argument("inputs", metavar="INPUT...", nargs=-1, type=click.Path(allow_dash=True))


def emit_learned(shell: Shell, kind: str, learned: "Learned") -> None:
    """Print what `learn` or `import` found, and exit with 1 if an input could not be read."""
    proposals = learned.proposals
    noun = "lesson" if kind == "learn" else "record"
    summary = f"{'Stored' if learned.applied else 'Found'} {count(len(proposals), noun)}"
    summary = summary if proposals else "Nothing new"
    summary += f"; {learned.known:,} already known." if learned.known else "."
    summary += _history_summary(learned.history) if learned.history else ""
    items = [_item(p) if kind == "learn" else brief(p.record) for p in proposals[:_MAX_SHOWN]]
    if len(proposals) > _MAX_SHOWN:
        items.append(Item(more_notice(len(proposals) - _MAX_SHOWN)))
    hint = ""
    if proposals and not learned.applied:
        hint = "Nothing was written. Run it again with --apply to store these."
    elif any(proposal.record.status == "proposed" for proposal in proposals):
        hint = "Proposals are not recalled until you approve them: run `hardwon review`."
    shell.emit(Report(kind, learned.to_json(), summary, items, hint, learned.warnings))
    if learned.failed:
        click.get_current_context().exit(1)


def _history_summary(read: dict[str, Any]) -> str:
    """Return how far back `learn --git` looked, and how to go further."""
    text = f" Read {count(read['commits'], 'commit')}"
    text += f", back to {read['since']}" if read["since"] else ""
    if read["more_commits"]:
        text += f"; `--commits {read['commits'] * 4}` goes further."
    elif read["shallow"]:
        text += "; this clone is shallow, and `git fetch --unshallow` brings the rest."
    else:
        text += ": the whole history."
    more = " They hold more lessons; raise `--limit` to see them." if read["more_lessons"] else ""
    return text + more


def _item(proposal: Proposal) -> Item:
    item = full(proposal.record)
    label = f"{proposal.action}, {item.label}, confidence {proposal.record.confidence}"
    return Item(item.title, label, [*item.lines, f"why:     {proposal.why}"])


@command(
    "learn",
    shared=False,
    examples="""
    hardwon learn docs/incidents
    hardwon learn junit.xml AGENTS.md --apply
    gh run view --log-failed | hardwon learn - --apply
    """,
)
@_inputs
@click.option("--as", "kind", metavar="KIND", help="Read as postmortem, adr, rules, ci-log, ...")
@click.option("--git", is_flag=True, help="Also learn from reverts and fixes in the history.")
@click.option("--commits", type=_POSITIVE, metavar="N", help="With --git: commits to read (5000).")
@click.option("--limit", type=_POSITIVE, metavar="N", help="With --git: lessons to propose (25).")
@click.option("--apply", is_flag=True, help="Store the proposals. Without it, only a preview.")
@click.option("--approve", is_flag=True, help="With --apply: approve them as well.")
@click.option("--tier", type=TIER, default="private", help="Where to store them (private).")
@actor_option
def learn(shell: Shell, inputs: tuple[str, ...], **options: Any) -> None:
    """Propose lessons from incidents, CI output and rule files.

    It needs no agent, so it takes only what states its own lesson. For the rest, use `leads`.

    An INPUT is a file, a folder, or - for stdin. Its format is detected from content: postmortems,
    ADRs, JUnit XML, SARIF, CI logs, GitHub JSON, CODEOWNERS, rule files or CodeDecay's inputs.
    """
    learned = shell.memory.learn(*streams(inputs, optional=options["git"]), **options)
    emit_learned(shell, "learn", learned)


@command(
    "import",
    shared=False,
    examples="hardwon import lessons.jsonl --apply\nhardwon import .codedecay/memory.json --apply",
)
@_inputs
@click.option("--apply", is_flag=True, help="Store the records. Without it, only a preview.")
@click.option("--tier", type=TIER, help="Store every record in this tier.")
def import_records(shell: Shell, inputs: tuple[str, ...], **options: Any) -> None:
    """Import records from JSON Lines or another tool's store.

    The records are active at once, unless they carry a status. A record with the same id
    is replaced, unless it has had further review since.
    """
    emit_learned(shell, "import", shell.memory.import_records(*streams(inputs), **options))


@command("export", examples="hardwon export > lessons.jsonl", shared=False)
@click.option("--tier", type=TIER, help="Only this tier. Project and private by default.")
def export(shell: Shell, tier: str | None) -> None:
    """Print the records as JSON Lines, for `hardwon import`."""
    for record in shell.memory.list(tier=tier):
        if tier or record.tier != "personal":
            status = record.review.status if record.review else "approved"
            values = record.stored() | {"status": status, "tier": record.tier}
            if record.shown_guards != list(record.guards):
                # A redacted pattern would match something else.
                values["guards"] = [g for g in record.shown_guards if g in record.guards]
                shell.warn(f"{record.location}: a guard that holds a secret is left out")
            click.echo(dumps(values))
