"""CodeDecay's memory commands, under its names and with its flags. `--help` does not list them."""

import io
import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from hardwon import UsageError
from hardwon.cli import Shell, actor_option, command, common_options, reason_option, streams
from hardwon.plugin import Report, advance, decode, read_text
from hardwon_plugins.learners.commands import emit_learned
from hardwon_plugins.learners.inputs import input_path
from hardwon_plugins.renderers.items import brief, full, listing
from hardwon_plugins.sharing.providers.commands import PROVIDERS, setup_provider

_ACTIONS = ("propose", "approve", "reject", "supersede", "expire", "revoke")
_MARKDOWN = (".md", ".markdown")
_PREVIEW = "Nothing was written. Run it again with --apply to take this step."

_input = click.option("--input", required=True, metavar="FILE", help="The file, or - for stdin.")
_apply = click.option("--apply", is_flag=True, help="Save the changes. Without it, only a preview.")


@command(
    "memory-import",
    format="markdown",
    shared=False,
    examples="hardwon memory-import --input memory.json",
)
@_input
@_apply
def memory_import(shell: Shell, input: str, apply: bool) -> None:
    """Another name for `hardwon import`."""
    emit_learned(shell, "import", shell.memory.import_records(*streams((input,)), apply=apply))


@command(
    "memory-learn",
    format="markdown",
    shared=False,
    examples="hardwon memory-learn --input failures.json",
)
@_input
@_apply
def memory_learn(shell: Shell, input: str, apply: bool) -> None:
    """Another name for `hardwon learn`. Markdown of no known format is read as an incident."""
    learned = shell.memory.learn(*streams((input,)), apply=apply)
    unknown = learned.failed and not learned.proposals
    if (
        unknown
        and input.lower().endswith(_MARKDOWN)
        and (text := _read_input(shell, input)).strip()
    ):
        incident = json.dumps({"incidentMarkdowns": [{"markdown": text, "path": input}]})
        learned = shell.memory.learn(io.BytesIO(incident.encode()), apply=apply)
    emit_learned(shell, "learn", learned)


def _read_input(shell: Shell, input: str) -> str:
    if input == "-":
        return decode(sys.stdin.buffer.read(), "stdin")
    return read_text(input_path(input, shell.memory.workspace), name=input)


@click.group("memory", invoke_without_command=True)
@common_options
@click.pass_context
def memory(context: click.Context) -> None:
    """List every record as JSON, as `hardwon list --format json` does."""
    if context.invoked_subcommand is None:
        context.invoke(_list_records)


@command("list", format="json")
def _list_records(shell: Shell) -> None:
    records, muted = shell.memory.list(), set(shell.memory.muted())
    data = listing(records, muted)
    shell.emit(Report("list", data, "" if records else "No records yet.", [*map(brief, records)]))


@memory.add_command
@command(
    "learning",
    shared=False,
    format="json",
    examples="""
    hardwon memory learning --action propose --input event.json --apply
    hardwon memory learning --action approve --event-id learn_3bdd --apply
    """,
)
@click.option("--action", required=True, type=click.Choice(_ACTIONS, case_sensitive=False))
@click.option("--input", metavar="FILE", help="The event to propose, or - for stdin.")
@click.option("--event-id", "id", metavar="ID", help="The record to act on.")
@actor_option
@reason_option
@click.option("--evidence-id", "evidence", multiple=True, help="Evidence for the decision.")
@_apply
def learning(
    shell: Shell, action: str, input: str | None, id: str | None, apply: bool, **details: Any
) -> None:
    """Propose a learning event, or take a review step on one."""
    details["actor"] = details["actor"] or shell.memory.workspace.user
    if action == "propose":
        if not input:
            raise UsageError("--action propose needs --input, a JSON file that holds the event")
        _propose(shell, input, apply=apply, **details)
        return
    if not id:
        raise UsageError(f"--action {action} needs --event-id; `hardwon list` shows the ids")
    if apply:
        record = getattr(shell.memory, action)(id, **details)
    else:
        record = advance(shell.memory.get(id), action, **details)
    summary = f"{record.id} {'is now' if apply else 'would be'} {record.status}."
    data = {"action": action, "record": record.to_json(), "applied": apply}
    shell.emit(Report("learning", data, summary, [full(record)], "" if apply else _PREVIEW))


def _propose(
    shell: Shell, input: str, actor: str, reason: str, evidence: tuple[str, ...], *, apply: bool
) -> None:
    from hardwon_plugins.compat.codedecay.entries import Reading
    from hardwon_plugins.compat.codedecay.events import event_proposal

    reading = Reading(Path(input).name if input != "-" else "stdin", shell.warn)
    proposal = event_proposal(reading.parse(_read_input(shell, input)), actor)
    reading.tell_redactions()
    origin = proposal.record.origin
    origin = replace(origin, source=reading.name, evidence=(*origin.evidence, *evidence))
    record = replace(proposal.record, origin=origin)
    proposal = replace(proposal, record=record, why=reason or proposal.why)
    emit_learned(shell, "learn", shell.memory.learn(proposal, apply=apply, actor=actor))


@memory.add_command
@command("setup", examples="hardwon memory setup --provider mem0 --apply")
@click.option(
    "--provider",
    default="all",
    type=click.Choice(PROVIDERS, case_sensitive=False),
    help="Which one to set up. Default: all.",
)
@_apply
def setup(shell: Shell, provider: str, apply: bool) -> None:
    """Another name for `hardwon setup PROVIDER`."""
    setup_provider(shell, provider, apply)
