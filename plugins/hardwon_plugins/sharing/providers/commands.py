"""The `plugins`, `trust` and `sync` commands, and `setup` for a provider."""

import json
import os
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import click

from hardwon import StoreError, UsageError
from hardwon.cli import Shell, command
from hardwon.plugin import Item, Report, count, read_text, write_atomic
from hardwon_plugins.learners.commands import emit_learned
from hardwon_plugins.renderers.items import more_notice

if TYPE_CHECKING:
    from hardwon_plugins.sharing.providers.extensions import ProviderState
    from hardwon_plugins.sharing.providers.sync import Synced

_MAX_SHOWN = 50
_SNIPPET_PATH = ".hardwon/local/memory-providers.yml"

# Each provider's entry in the config, and what to do before it can work.
_GUIDES = {
    "local": ("local", ["Always on. It needs no package, key or network."]),
    "mem0": (
        "provider: mem0\n"
        "      endpoint: http://127.0.0.1:8888  # leave out for hosted or embedded Mem0\n"
        "      apiKeyEnv: MEM0_API_KEY\n"
        "      projectId: my-project",
        [
            "From a checkout of hardwon, and beside it: pip install ./provider_mem0",
            "Export the key as MEM0_API_KEY. With `mode: embedded`, none is needed.",
        ],
    ),
    "supermemory": (
        "provider: supermemory\n"
        "      endpoint: https://api.supermemory.ai\n"
        "      apiKeyEnv: SUPERMEMORY_API_KEY\n"
        "      collection: my-project",
        [
            "From a checkout of hardwon, and beside it: pip install ./provider_supermemory",
            "Export the key as SUPERMEMORY_API_KEY.",
        ],
    ),
}
PROVIDERS = (*_GUIDES, "all")


@command("plugins", examples="hardwon plugins")
def plugins(shell: Shell) -> None:
    """Show which plugins are installed, enabled or broken."""
    states = shell.memory.extensions.plugins()
    items = []
    for each in states:
        lines = [f"{each.package} {each.version}"] if each.package else []
        lines += [f"{hook}: {', '.join(names)}" for hook, names in each.offers.items()]
        lines += ["not loaded, since the config does not enable it"] * (each.state == "installed")
        items.append(Item(each.name, each.state, [*lines, *filter(None, [each.problem])]))
    shell.emit(Report("plugins", {"plugins": [each.to_json() for each in states]}, items=items))


@command("trust", examples="hardwon trust\nhardwon trust mem0 --yes\nhardwon trust --revoke")
@click.argument("names", metavar="[PROVIDER]...", nargs=-1, type=str.lower)
@click.option("--yes", "-y", is_flag=True, help="Trust them without asking for confirmation.")
@click.option("--revoke", is_flag=True, help="Stop trusting them.")
def trust(shell: Shell, names: tuple[str, ...], yes: bool, revoke: bool) -> None:
    """Allow this repository's external providers, as configured.

    A cloned config can name any endpoint and any variable, so read them first. Your consent is
    kept outside the repository, and ends when a provider's settings change.
    """
    extensions = shell.memory.extensions
    if revoke:
        revoked = extensions.distrust(*names)
        summary = f"No longer trusted: {', '.join(revoked)}." if revoked else "Nothing was trusted."
        shell.emit(Report("trust", {"revoked": revoked}, summary))
        return
    states = [each for each in extensions.providers() if each.name in names or not names]
    if unknown := [name for name in names if all(each.name != name for each in states)]:
        raise UsageError(f'the config enables no external provider named "{unknown[0]}"')
    for each in states:
        if each.problem:
            shell.warn(each.problem)
    asked = [each for each in states if not each.trusted]
    agreed = not asked or yes or _ask_consent(shell, asked)
    if asked and agreed:
        extensions.trust(asked)
    data = {"providers": [s.to_json() | {"trusted": s.trusted or agreed} for s in states]}
    if not states:
        summary = "The config enables no external provider; `hardwon setup all` shows how."
    elif agreed:
        summary = f"Trusted for this repository: {', '.join(each.name for each in states)}."
    else:
        summary = "Nothing new is trusted. In a script, pass --yes."
    shell.emit(Report("trust", data, summary, [_item(s) for s in states if yes or not asked]))
    if not agreed:
        click.get_current_context().exit(1)


def _ask_consent(shell: Shell, states: list["ProviderState"]) -> bool:
    summary = "These would get your queries, the lessons that you sync, and the keys named:"
    report = Report("trust", {}, summary, [_item(state) for state in states])
    click.echo(shell.memory.render(report), err=True)
    shell.flush()
    try:
        return click.confirm("Trust them?", err=True)
    except click.Abort:
        click.echo(err=True)
        return False


def _item(state: "ProviderState") -> Item:
    roles = [f"asked without --external, as: {', '.join(state.roles)}"] if state.roles else []
    settings = list(_setting_lines(state.settings)) or ["no settings"]
    return Item(state.name, lines=[*settings, *roles])


def _setting_lines(settings: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _setting_lines(value, f"{prefix}{key}.")
        elif value not in (None, "", False):
            # Anything unusual is escaped, so that a config cannot forge or hide a line.
            line = f"{prefix}{key}: {value if isinstance(value, str) else json.dumps(value)}"
            yield line if line.isascii() and line.isprintable() else json.dumps(line)[1:-1]


@command(
    "sync",
    examples="""
    hardwon sync mem0
    hardwon sync mem0 --apply
    hardwon sync supermemory --pull --apply
    """,
)
@click.argument("provider", type=str.lower)
@click.option("--pull", is_flag=True, help="Fetch the provider's records as proposals instead.")
@click.option("--apply", is_flag=True, help="Make the changes. Without it, only a preview.")
def sync(shell: Shell, provider: str, pull: bool, apply: bool) -> None:
    """Publish the approved lessons to an external provider.

    Changed lessons are updated and retired ones removed. What this repository did not publish is
    never touched. After an interruption, run it again.
    """
    extensions = shell.memory.extensions
    if pull:
        emit_learned(shell, "sync", extensions.pull(provider, apply=apply))
        return
    synced = extensions.sync(provider, apply=apply)
    shell.emit(_sync_report(synced))
    if synced.pending:
        click.get_current_context().exit(1)


def _sync_report(synced: "Synced") -> Report:
    changes = synced.changes
    done = {"add": "added", "update": "updated", "remove": "removed"}
    verbs = done if synced.applied else {action: f"to {action}" for action in done}
    counts = ", ".join(f"{len(synced.ids(action)):,} {verb}" for action, verb in verbs.items())
    # Removals come first: they are what a preview must not hide.
    first = sorted(changes, key=lambda change: change.action != "remove")[:_MAX_SHOWN]
    items = [Item(f"{each.record.id}  {each.record.title}", each.action) for each in first]
    if len(changes) > _MAX_SHOWN:
        items.append(Item(more_notice(len(changes) - _MAX_SHOWN)))
    hint = ""
    if synced.pending:
        hint = (
            f"{count(len(synced.pending), 'change')} not made. See the warnings, then run it again."
        )
    elif changes and not synced.applied:
        hint = "Nothing was sent. Run it again with --apply to make these changes."
    summary = f"{synced.provider}: {counts}, {synced.unchanged:,} unchanged."
    return Report("sync", synced.to_json(), summary, items, hint, synced.warnings)


def setup_provider(shell: Shell, name: str, apply: bool) -> None:
    """Print how to set up one of PROVIDERS. With `apply`, also write the snippet for review."""
    names = list(_GUIDES) if name == "all" else [name]
    snippet = _snippet(name)
    items = [Item(each, lines=_GUIDES[each][1]) for each in names]
    items.append(Item("For .hardwon/config.yml", lines=snippet.splitlines()[1:]))
    summary = "Nothing was written, installed or called."
    if apply:
        _write_snippet(shell, snippet)
        summary = f"Wrote {_SNIPPET_PATH}, which git ignores. Nothing was installed or called."
    hint = "Copy the entries into the config"
    hint += "." if name == "local" else ", then run `hardwon trust`."
    hint += "" if apply else f" --apply saves them in {_SNIPPET_PATH}."
    data = {
        "providers": [{"provider": each, "steps": _GUIDES[each][1]} for each in names],
        "snippet": snippet,
        "path": _SNIPPET_PATH,
        "applied": apply,
    }
    shell.emit(Report("setup", data, summary, items, hint))


def _snippet(name: str) -> str:
    entries = (
        entry for each, (entry, _) in _GUIDES.items() if name in (each, "all") or each == "local"
    )
    return (
        "# hardwon does not read this file. Review it, and copy it into .hardwon/config.yml.\n"
        "memoryProviders:\n  providers:\n" + "".join(f"    - {entry}\n" for entry in entries)
    )


def _write_snippet(shell: Shell, snippet: str) -> None:
    workspace = shell.memory.workspace
    path = workspace.require_inside(_SNIPPET_PATH)
    ignore = workspace.require_inside(path.with_name(".gitignore"))
    if path.exists() and read_text(path, name=_SNIPPET_PATH) not in map(_snippet, PROVIDERS):
        raise StoreError(f"{_SNIPPET_PATH}: it has been edited; move it away first")
    if not os.path.lexists(ignore):
        write_atomic(ignore, "*\n")
    write_atomic(path, snippet)
