"""The `init` command."""

import os
import sys

import click

from hardwon.cli import Shell, command
from hardwon.plugin import Item, Report, count, write_atomic

_FILES = {
    ".hardwon/memory/.gitkeep": "",
    ".hardwon/config.yml": """\
# hardwon's settings. Every key is optional.
#
# areas:                        # beside api, ui, database, auth, config, test, source and docs
#   billing: ["services/billing/*"]
# plugins: []                   # third-party plugins to load
# memoryProviders:
#   providers: [local, history] # history adds commits to every recall
""",
}
_NEXT_STEPS = (
    Item("hardwon learn --git", "propose lessons from reverts and fixes"),
    Item("hardwon learn docs/", "and from postmortems and decisions"),
    Item("hardwon verify --instructions", "find dead paths in your agents' rule files"),
    Item("hardwon leads", "see the fixes that your agent can turn into lessons"),
    Item('hardwon remember "..." --file PATH', "write one yourself"),
    Item("hardwon setup claude", "connect an agent; or codex, gemini, copilot, cursor"),
    Item('"Learn from this repository\'s history"', "then ask your agent this"),
)


@command("init", examples="hardwon init")
def init(shell: Shell) -> None:
    """Create .hardwon/, and offer to learn from git's history."""
    workspace = shell.memory.workspace
    root = workspace.root
    workspace.require_inside(".hardwon/memory")
    # A config of ours would take the place of the one that CodeDecay users already have.
    others = (".codedecay/config.*", "codedecay.config.*", ".hardwon/config.yaml")
    has_config = any(any(root.glob(pattern)) for pattern in others)
    has_config = has_config or workspace.is_skipped(".hardwon/config.yaml")
    created = []
    for name, content in _FILES.items():
        exists = os.path.lexists(root / name) or workspace.is_skipped(name)
        if not exists and not (content and has_config):
            write_atomic(root / name, content)
            created.append(name)
    if problem := workspace.why_ignored(".hardwon/memory/new-lesson.md"):
        shell.warn(problem)
    summary = f"Created .hardwon/ in {root}." if created else ".hardwon/ is set up already."
    shell.emit(Report("init", {"created": created}, f"{summary} Next:", _NEXT_STEPS))
    if created and shell.format == "text" and sys.stdin.isatty() and sys.stdout.isatty():
        _offer_history(shell)


def _offer_history(shell: Shell) -> None:
    if shell.memory.workspace.git_dir is None:
        return
    found = len(shell.memory.learn(git=True).proposals)
    if found and click.confirm(f"\nPropose {count(found, 'lesson')} from git's history?", True):
        shell.memory.learn(git=True, apply=True)
        click.echo("Run `hardwon review` to approve the ones worth keeping.")
