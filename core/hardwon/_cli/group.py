"""The top-level group, whose commands all come from the hook `hardwon_commands`."""

import contextlib
import importlib
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise
from typing import Any

import click

from hardwon._base.errors import HardwonError, UsageError
from hardwon._cli.shell import Group, exit_with, print_warning
from hardwon._plugins.config import Config, load_config
from hardwon._plugins.discovery import Plugins, name_taken
from hardwon._plugins.runner import DEFAULT_TIMEOUT, call_safely, plugin_failed
from hardwon._system.workspace import Workspace

_SECTIONS = ("Every day", "New lessons", "Records", "Review and upkeep", "Agents", "Set-up")


class LazyCommand(click.Command):
    """A placeholder for the command of the same name in `module`, imported only when needed.

    `section` is its heading in `--help`. Any other command may have that attribute too.
    """

    def __init__(self, name: str, module: str, *, section: str = "", hidden: bool = False) -> None:
        super().__init__(name, hidden=hidden)
        self.module, self.section = module, section

    def load(self) -> click.Command:
        for value in vars(importlib.import_module(self.module)).values():
            if isinstance(value, click.Command) and value.name == self.name and value is not self:
                return value
        raise LookupError(f"{self.module} does not define it")


def lazy_commands(plugin: str, section: str, *places: str) -> list[LazyCommand]:
    """Return commands for one section of `--help`, or hidden ones if that is empty.

    A place is a module beside the module `plugin`, then its commands: `"records: list show"`.
    """
    return [
        LazyCommand(
            name, f"{plugin.rpartition('.')[0]}.{module}", section=section, hidden=not section
        )
        for module, _, names in (place.partition(":") for place in places)
        for name in names.split()
    ]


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
                section = (
                    getattr((table.built_in | table.configured)[name], "section", "") or "Plugins"
                )
                sections[section].append((f"{name:10}", command.get_short_help_str(66)))
        for section in sorted(sections, key=lambda name: (*_SECTIONS, name).index(name)):
            rows = sections[section]
            with formatter.section(section):
                formatter.write_dl(rows)


def _table(ctx: click.Context) -> _CommandTable:
    if "hardwon.commands" not in ctx.meta:
        ctx.meta["hardwon.commands"] = _CommandTable(ctx.meta.get("hardwon.folder", ""))
    table: _CommandTable = ctx.meta["hardwon.commands"]
    return table
