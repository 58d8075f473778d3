"""The table of commands. A command's module is imported only when it is used."""

from __future__ import annotations

import importlib

import click

import hardwon
from hardwon_plugins.commands.shell import Command, common_options

# Section of --help, then command, then the module that defines it under that name.
_SECTIONS = {
    "Every day": {
        "recall": "recall",
        "remember": "records",
        "learn": "learning",
        "review": "review",
    },
    "Records": {
        **dict.fromkeys(("list", "show", "forget"), "records"),
        **dict.fromkeys(("import", "export"), "learning"),
    },
    "Review and upkeep": {
        **dict.fromkeys(("approve", "reject", "supersede", "expire", "revoke"), "steps"),
        **dict.fromkeys(("promote", "quarantine"), "steps"),
        "conflicts": "conflicts",
        "verify": "verify",
        "replay": "replay",
    },
    "Agents": {
        **dict.fromkeys(("context", "pin", "team"), "working"),
        **dict.fromkeys(("hook", "mcp"), "serving"),
    },
    "Set-up": {
        "init": "init",
        "setup": "setup",
        "doctor": "doctor",
        **dict.fromkeys(("plugins", "trust", "sync"), "providers"),
    },
}
_HIDDEN = dict.fromkeys(("memory", "memory-import", "memory-learn"), ".compat.codedecay.commands")
_MODULES = {name: module for each in _SECTIONS.values() for name, module in each.items()} | _HIDDEN


class _App(Command, click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for name in _MODULES if name not in _HIDDEN]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        module = importlib.import_module(f".{_MODULES[cmd_name]}", __package__)
        commands = (each for each in vars(module).values() if isinstance(each, click.Command))
        return next(command for command in commands if command.name == cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _MODULES and not ctx.resilient_parsing:
            import difflib

            near = difflib.get_close_matches(args[0], self.list_commands(ctx), n=1)
            ctx.fail(f'No command is named "{args[0]}".' + "".join(f" Try `{n}`." for n in near))
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for section, names in _SECTIONS.items():
            commands = {name: self.get_command(ctx, name) for name in names}
            with formatter.section(section):
                formatter.write_dl(
                    [(f"{n:10}", c.get_short_help_str(66)) for n, c in commands.items() if c]
                )


@click.group(
    "hardwon",
    cls=_App,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="""
    hardwon remember "Webhooks arrive twice." --file "src/webhooks/*"
    hardwon learn docs/incidents --apply
    hardwon review
    hardwon recall --diff
    """,
)
@click.version_option(hardwon.__version__, message="hardwon %(version)s")
@common_options
def app() -> None:
    """A repository's memory, for people and coding agents."""
