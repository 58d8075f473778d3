"""The top-level group, whose commands all come from the hook `hardwon_commands`."""

import contextlib
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise
from typing import Any

import click

from hardwon import HardwonError, UsageError
from hardwon.cli import Group, LazyCommand, exit_with, print_warning
from hardwon.kernel import (
    DEFAULT_TIMEOUT,
    Config,
    Plugins,
    call_safely,
    load_config,
    name_taken,
    plugin_failed,
)
from hardwon.plugin import Workspace

_SECTIONS = ("Every day", "New lessons", "Records", "Review and upkeep", "Agents", "Set-up")


class _CommandTable:
    """The commands for one run. A third party's plugin is imported only when it is asked for."""

    def __init__(self, folder: str = "") -> None:
        self._workspace = None
        with contextlib.suppress(UsageError):  # The command reports a wrong folder itself.
            self._workspace = Workspace(folder) if folder else None
        self.plugins = Plugins(self._workspace.cache if self._workspace else None)
        self.built_in = {c.name: c for c in self.plugins.built_in("commands", print_warning)}

    @cached_property
    def config(self) -> Config:
        try:
            return load_config(self._workspace) if self._workspace else Config()
        except HardwonError as error:
            print_warning(str(error))
            return Config()

    @cached_property
    def configured(self) -> dict[str, Any]:
        return self._third_party(self.config.plugins)

    def find(self, name: str) -> click.Command | None:
        """Look among the built-in commands, the configured ones, then in a plugin of that name."""
        found: click.Command | None = self.built_in.get(name) or self.configured.get(name)
        if not found and self.plugins.is_installed(name) and name not in self.config.plugins:
            found = self._third_party([name]).get(name)
        if not isinstance(found, LazyCommand):
            return found
        timeout = None if name in self.built_in else self.config.timeout or DEFAULT_TIMEOUT
        try:
            return call_safely(f'command "{name}"', found.load, timeout=timeout)
        except HardwonError as error:
            print_warning(str(error))
            return None

    def _third_party(self, plugins: Iterable[str]) -> dict[str, Any]:
        commands, timeout = {}, self.config.timeout or DEFAULT_TIMEOUT
        for plugin in plugins:
            for each in self.plugins.collect("commands", [plugin], print_warning, timeout):
                if each.name in self.built_in or each.name in commands:
                    print_warning(name_taken(plugin, each.name))
                else:
                    commands[each.name] = each
        return commands


class PluginGroup(Group):
    """The class of the `hardwon` command itself."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # The config says which commands exist, so --cwd is needed before click reaches it.
        options = args[: args.index("--")] if "--" in args else args
        words = [part for arg in options for part in arg.split("=", arg.startswith("--cwd="))]
        folders = [value for flag, value in pairwise(words) if flag == "--cwd"]
        ctx.meta["hardwon.folder"] = folders[-1] if folders else "."
        return super().parse_args(ctx, args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        commands = _table(ctx).built_in | _table(ctx).configured
        return [name for name, each in commands.items() if not each.hidden]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _table(ctx).find(cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command = args[0], self.get_command(ctx, args[0])
        if command is None and not ctx.resilient_parsing:
            import difflib

            others = [each for each in self.list_commands(ctx) if each != name]
            near = difflib.get_close_matches(name, others, n=1)
            hint = "A plugin's must be under `plugins:` in the config."
            ctx.fail(f'No command is named "{name}". ' + (f"Try `{near[0]}`." if near else hint))
        return name if command else None, command, args[1:]

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except HardwonError as error:
            exit_with(ctx, error)
        except Exception as error:
            if ctx.invoked_subcommand in _table(ctx).built_in:
                raise
            exit_with(ctx, plugin_failed(f'command "{ctx.invoked_subcommand}"', error))

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        table, sections = _table(ctx), defaultdict(list)
        for name in self.list_commands(ctx):
            if command := table.find(name):
                listed = (table.built_in | table.configured)[name]
                section = getattr(listed, "section", "") or "Plugins"
                sections[section].append((f"{name:10}", command.get_short_help_str(66)))
        for section in sorted(sections, key=lambda name: (*_SECTIONS, name).index(name)):
            with formatter.section(section):
                formatter.write_dl(sections[section])


def _table(ctx: click.Context) -> _CommandTable:
    if "hardwon.commands" not in ctx.meta:
        ctx.meta["hardwon.commands"] = _CommandTable(ctx.meta.get("hardwon.folder", ""))
    table: _CommandTable = ctx.meta["hardwon.commands"]
    return table
