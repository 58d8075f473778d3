"""What every command shares: its options, its memory, its output and its exit code."""

from __future__ import annotations

import contextlib
import functools
import inspect
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

import click

import hardwon
from hardwon import HardwonError, Memory, Recall, UsageError
from hardwon.plugin import Report, printable
from hardwon_plugins.commands.arguments import sort_arguments
from hardwon_plugins.commands.progress import Progress

F = TypeVar("F", bound=Callable[..., Any])


class Shell:
    """One run of a command.

    Attributes:
        memory: The repository's memory. Its warnings are printed, and join the JSON.
        format: What `--format` asked for.
    """

    def __init__(self, cwd: str, format: str) -> None:
        self.format = format
        self.warnings: list[str] = []
        self._printed = 0
        self._progress = Progress()
        self.memory: Memory = hardwon.open(cwd, on_warning=self.warn, on_progress=self._progress)

    def warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)

    def emit(self, result: Recall | Report) -> None:
        """Print a result to stdout in the chosen format, and the warnings so far to stderr."""
        for warning in result.warnings:
            self.warn(warning)
        result = replace(result, warnings=tuple(self.warnings))
        self.flush()
        if self.format == "text" and sys.stdout.isatty():
            from hardwon_plugins.renderers.text import show

            show(result)
        else:
            click.echo(self.memory.render(result, self.format), nl=False)

    def flush(self) -> None:
        """Print the warnings that have not been printed yet."""
        self._progress.stop()
        for warning in self.warnings[self._printed :]:
            line = printable(warning).replace("\n", " ")  # It may quote stored text.
            click.echo(f"{click.style('warning:', 'yellow')} {line}", err=True)
        self._printed = len(self.warnings)


class Command(click.Command):
    """A command whose epilog is a list of examples, and whose text may start with a dash."""

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if self.epilog:
            with formatter.section("Examples"):
                for line in inspect.cleandoc(self.epilog).splitlines():
                    formatter.write(f"  {line}\n")

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if any(param.name == "words" for param in self.params) and "--" not in args:
            args = sort_arguments(args, [p for p in self.params if isinstance(p, click.Option)])
        return super().parse_args(ctx, args)


def common_options(function: F) -> F:
    """`--cwd` and `--format`, which may stand before or after a command's name."""

    def keep(ctx: click.Context, param: click.Parameter, value: str | None) -> None:
        if value is not None:
            ctx.meta[f"hardwon.{param.name}"] = value

    option = functools.partial(click.option, expose_value=False, callback=keep)
    formats = "text, markdown or json. Some commands also have sarif, prompt or html."
    function = option("--format", metavar="NAME", help=formats)(function)
    folder = click.Path(file_okay=False)
    return option("--cwd", type=folder, metavar="DIR", help="Run as if in this folder.")(function)


def command(
    name: str, *, examples: str = "", format: str = "text", **settings: Any
) -> Callable[[Callable[..., None]], click.Command]:
    """Make a command of a function that takes a Shell, then its options.

    A HardwonError becomes one line on stderr, and exit code 1, or 2 for wrong usage.
    """

    def decorate(function: Callable[..., None]) -> click.Command:
        @functools.wraps(function)
        def run(**options: Any) -> None:
            with _shell(format) as shell:
                function(shell, **options)

        return common_options(click.command(name, Command, epilog=examples, **settings)(run))

    return decorate


@contextlib.contextmanager
def _shell(default_format: str) -> Iterator[Shell]:
    context = click.get_current_context()
    try:
        shell = Shell(
            context.meta.get("hardwon.cwd", "."),
            context.meta.get("hardwon.format", default_format).lower(),
        )
        with shell.memory:
            try:
                if context.command.name != "recall" and shell.format not in ("text", "json"):
                    # Refuse a format before the command has changed anything.
                    shell.memory.render(Report(context.command.name or "", {}), shell.format)
                yield shell
            finally:
                shell.flush()
    except BrokenPipeError:
        raise  # Click ends quietly when a reader such as `head` has had enough.
    except (HardwonError, OSError) as error:
        click.echo(f"{click.style('error:', 'red')} {printable(str(error))}", err=True)
        context.exit(2 if isinstance(error, UsageError) else 1)


def diff_option(help: str) -> Callable[[F], F]:
    """`--diff [BASE]`, as the API takes it: False, True or a revision."""
    alone = "\0"  # No argument can hold it.

    def read(_ctx: click.Context, _param: click.Parameter, value: str | None) -> bool | str:
        if value == "":  # An unset variable in CI must not make a check pass.
            raise click.BadParameter("the base is empty; name a revision, or give --diff alone")
        return value == alone or value or False

    return click.option(
        "--diff", is_flag=False, flag_value=alone, metavar="[BASE]", callback=read, help=help
    )
