"""The `remember`, `list`, `show` and `forget` commands."""

from collections.abc import Callable
from typing import Any, get_args, get_type_hints

import click

import hardwon_plugins as features
from hardwon import ProviderError, Record, Review, UsageError
from hardwon.cli import TIER, Shell, command, heading, text_argument
from hardwon.plugin import SEVERITIES, Report, count
from hardwon_plugins.renderers.items import brief, full, listing

_STATUS = click.Choice(get_args(get_type_hints(Review)["status"]), case_sensitive=False)
_SEVERITY = click.Choice(SEVERITIES, case_sensitive=False)
_DOC = click.Choice(["user", "project", "local"], case_sensitive=False)


def _takes_guards(function: Callable[..., None]) -> Callable[..., None]:
    try:
        return features.guards.takes_guards(function)
    except ProviderError:  # Without guards, a plain lesson can still be saved.
        return function


@command(
    "remember",
    examples="""
    hardwon remember "Webhooks arrive twice; handlers must be idempotent." --file "src/webhooks/*"
    hardwon remember "Unknown users fail closed." --file "src/*" --forbid "return DEFAULT" --block
    hardwon remember "Staging is frozen." --tier private --ttl 7d
    """,
)
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@heading("The lesson")
@click.option("--title", help="One line. The start of the text by default.")
@click.option("--type", default="note", metavar="WORD", help="Such as invariant or decision.")
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="A word to filter by.")
@click.option("--severity", type=_SEVERITY, help="How serious it is to ignore the lesson.")
@click.option("--confidence", metavar="LEVEL", help="0 to 1, or low, medium or high.")
@click.option("--check", "checks", multiple=True, help="How to check that the lesson was followed.")
@click.option("--command", help="Only shown, never run. To stop one, use --forbid-command.")
@click.option("--supersedes", multiple=True, metavar="ID", help="A record that it replaces.")
@heading("Where it applies")
@click.option("--file", "files", multiple=True, metavar="PATTERN", help="A file, folder or glob.")
@click.option("--area", "areas", multiple=True, metavar="AREA", help="Such as auth or database.")
@click.option("--route", "routes", multiple=True, metavar="ROUTE", help="Such as /users/{id}.")
@click.option("--anchor", "anchors", multiple=True, metavar="PLACE", help="Code, as a.py::main.")
@heading("Where it is kept")
@click.option("--tier", type=TIER, help="Who sees it. Default: project (the team).")
@click.option("--ttl", metavar="SPAN", help="Time until it expires, such as 12h or 7d.")
@click.option("--branch", metavar="NAME", help="Its branch. The current one by default.")
@click.option("--run", metavar="ID", help="The run or experiment that it came from.")
@click.option("--doc", type=_DOC, help="Append it to that scope's instruction file instead.")
@heading("A draft from a lead")
@click.option("--lead", metavar="ID", help="The lead that it is drafted from. Makes a proposal.")
@click.option("--quote", metavar="TEXT", help="The words in that lead that give the reason.")
@click.option(
    "--twin",
    "twins",
    multiple=True,
    metavar="PATH:LINE",
    help="A place that still has the mistake.",
)
@_takes_guards
def remember(shell: Shell, words: tuple[str, ...], doc: str | None, **fields: Any) -> None:
    """Save a lesson. It is active at once.

    With - as the TEXT, the text is read from stdin.
    """
    text = text_argument(words)
    if doc and fields.get("guards"):
        raise UsageError("a line in an instruction file cannot have a guard; leave out --doc")
    if doc and (fields["lead"] or fields["quote"]):
        raise UsageError("a draft from a lead must be reviewed; leave out --doc")
    if doc:
        path = shell.memory.workspace.display(shell.memory.notes.instruct(text, doc))
        shell.emit(Report("remember", {"record": None, "path": path}, f"Remembered in {path}"))
        return
    record = shell.memory.remember(text, **fields)
    if fields["lead"]:
        shell.emit(_draft_report(shell, record))
        return
    summary = f"Remembered as {record.id}, in {record.location}"
    shell.emit(Report("remember", {"record": record.to_json()}, summary))


def _draft_report(shell: Shell, record: Record) -> Report:
    proof = shell.memory.prove(record.id) if record.guards else None
    data = {"record": record.to_json(), "proof": proof and proof.to_json()}
    summary = f"Drafted as {record.id}, which is {record.status}."
    hint = "It counts once a person approves it in `hardwon review`."
    return Report(
        "remember", data, summary, features.guards.proof_items(proof) if proof else (), hint
    )


@command(
    "list",
    examples="""
    hardwon list --status proposed
    hardwon list --format html > memory.html
    """,
    writes=False,
)
@click.option("--status", type=_STATUS, help="Only records with this status.")
@click.option("--type", metavar="WORD", help="Only records of this type.")
@click.option("--tier", type=TIER, help="Only records in this tier.")
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="Only records with this tag.")
def list_records(shell: Shell, **filters: Any) -> None:
    """List records of every status."""
    records = shell.memory.list(**filters)
    muted = set(shell.memory.muted())
    data = listing(records, muted)
    if shell.format == "html":
        data |= features.upkeep.overview(shell.memory, records, filters)
    empty = "No records match." if any(filters.values()) else "No records yet."
    hint = 'Add one with `hardwon remember "..."`, or propose some with `hardwon learn FILE`.'
    items = [brief(record, muted=record.id in muted) for record in records]
    shell.emit(Report("list", data, "" if records else empty, items, "" if records else hint))


@command("show", examples="hardwon show webhooks-arrive", shared=False)
@click.argument("id")
def show(shell: Shell, id: str) -> None:
    """Show one record, with its evidence and review history.

    Every command accepts a unique prefix of an ID.
    """
    record = shell.memory.get(id)
    shell.emit(Report("show", {"record": record.to_json()}, items=[full(record, trail=True)]))


@command("forget", examples="hardwon forget webhooks-arrive\nhardwon forget --branch try-redis")
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--branch", metavar="NAME", help="Delete all records written on this branch.")
@click.option("--run", metavar="ID", help="Delete all records written in this run.")
def forget(shell: Shell, ids: tuple[str, ...], **which: str | None) -> None:
    """Delete records permanently.

    To retire a record and keep its history, use revoke, expire or quarantine.
    """
    known = dict.fromkeys(shell.memory.get(id).id for id in ids)  # Check all ids first.
    records = [record for id in known or [""] for record in shell.memory.forget(id, **which)]
    data = {"records": [record.to_json() for record in records]}
    summary = f"Forgot {count(len(records), 'record')}."
    shell.emit(Report("forget", data, summary, [brief(record) for record in records]))
