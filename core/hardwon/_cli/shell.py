"""The options, memory, output and exit codes that all commands share."""

import contextlib
import functools
import inspect
import sys
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any, NoReturn, TypeVar

import click

from hardwon._api import memory
from hardwon._base.errors import HardwonError, UsageError
from hardwon._base.text import escape_ci_commands, printable
from hardwon._base.value import replace
from hardwon._cli.arguments import sort_arguments
from hardwon._cli.progress import Progress
from hardwon._model.report import Report
from hardwon._model.results import Recall

F = TypeVar("F", bound=Callable[..., Any])


class Shell:
    """The context of one run of a command: its memory, output format and warnings.

    Attributes:
        memory: The repository's memory. Its warnings are printed, and join the JSON.
        format: The value of `--format`.
        own: Whether the command's output is this user's own, whatever its format.
    """

    def __init__(self, cwd: str, format: str) -> None:
        self.format, self.own = format, False
        self.warnings: list[str] = []
        self._printed = 0
        self._progress = Progress()
        self.memory = memory.open(cwd, on_warning=self.warn, on_progress=self._progress)

    def log_progress(self) -> None:
        """Show progress even outside a terminal, as a line every few seconds."""
        self._progress.log = True

    def warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)

    def emit(self, result: Recall | Report) -> None:
        """Print a result to stdout in the chosen format, and the warnings so far to stderr."""
        for warning in result.warnings:
            self.warn(warning)
        result = replace(result, warnings=tuple(self.warnings))
        self.flush()
        render = self.memory.kernel.registry.render if self.own else self.memory.render
        output = render(result, self.format, terminal=sys.stdout.isatty())
        click.echo(output, nl=False, color=True)

    def flush(self) -> None:
        """Print the warnings that have not been printed yet."""
        self._progress.stop()
        for warning in self.warnings[self._printed :]:
            print_warning(warning)
        self._printed = len(self.warnings)


def print_warning(warning: str) -> None:
    line = escape_ci_commands(printable(warning)).replace("\n", " ")  # It may quote stored text.
    context = click.get_current_context(silent=True)
    said = context.meta.setdefault("hardwon.warned", set()) if context else set()
    if line not in said:
        said.add(line)
        click.echo(f"{click.style('warning:', 'yellow')} {line}", err=True)


def exit_with(context: click.Context, error: Exception) -> NoReturn:
    """Print an error as one line, and exit with 1, or with 2 for wrong usage."""
    message = escape_ci_commands(printable(str(error)))
    click.echo(f"{click.style('error:', 'red')} {message}", err=True)
    context.exit(2 if isinstance(error, UsageError) else 1)


class Command(click.Command):
    """A command whose epilog is a list of examples, and whose text may start with a dash."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = (param for param in self.get_params(ctx) if isinstance(param, click.Option))
        for title, group in groupby(options, lambda each: getattr(each, "heading", "Options")):
            if rows := [row for each in group if (row := each.get_help_record(ctx))]:
                with formatter.section(title):
                    formatter.write_dl(rows)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if self.epilog:
            with formatter.section("Examples"):
                for line in inspect.cleandoc(self.epilog).splitlines():
                    formatter.write(f"  {line}\n")

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if any(param.name == "words" for param in self.params) and "--" not in args:
            args = sort_arguments(args, [p for p in self.params if isinstance(p, click.Option)])
        return super().parse_args(ctx, args)


class Group(Command, click.Group):
    """A group of commands whose epilog is a list of examples."""

    format_options = click.Group.format_options  # It lists the commands too.


def heading(title: str) -> Callable[[F], F]:
    """Put the options below this decorator, down to the next heading, under `title` in `--help`."""

    def decorate(function: F) -> F:
        for param in getattr(function, "__click_params__", ()):
            vars(param).setdefault("heading", title)
        return function

    return decorate


def common_options(function: F) -> F:
    """Add `--cwd`, `--format` and `--private`, which may come before or after a command's name."""

    def keep(ctx: click.Context, param: click.Parameter, value: str | bool | None) -> None:
        if value not in (None, False):
            ctx.meta[f"hardwon.{param.name}"] = value

    option = functools.partial(click.option, expose_value=False, callback=keep)
    private = "Keep private records in output that is made for other people."
    function = option("--private", is_flag=True, help=private)(function)
    formats = "text, markdown or json. Some commands also have sarif, prompt or html."
    function = option("--format", metavar="NAME", help=formats)(function)
    folder = click.Path(file_okay=False)
    return option("--cwd", type=folder, metavar="DIR", help="Run as if in this folder.")(function)


def command(
    name: str,
    *,
    examples: str = "",
    format: str = "text",
    writes: bool = True,
    shared: bool | None = None,
    **settings: Any,
) -> Callable[[Callable[..., None]], click.Command]:
    """Turn a function into a command. The function takes a Shell, then its options.

    A HardwonError becomes one line on stderr, and exit code 1, or 2 for wrong usage. An argument
    named `words` is free text, which may start with a dash. If the command `writes`, a format that
    cannot show its Report is refused before it runs. `shared` says whether its output is for other
    people, and so leaves out private records. By default the format decides.
    """

    def decorate(function: Callable[..., None]) -> click.Command:
        @functools.wraps(function)
        def run(**options: Any) -> None:
            with _shell(format, writes, shared) as shell:
                function(shell, **options)

        return common_options(click.command(name, Command, epilog=examples, **settings)(run))

    return decorate


@contextlib.contextmanager
def _shell(default_format: str, writes: bool, shared: bool | None) -> Iterator[Shell]:
    context = click.get_current_context()
    try:
        format = context.meta.get("hardwon.format", default_format).lower()
        shell = Shell(context.meta.get("hardwon.cwd", "."), format)
        with shell.memory:
            try:
                if writes and shell.format not in ("text", "json"):
                    # Refuse a format before the command has changed anything.
                    shell.memory.kernel.registry.render(
                        Report(context.command.name or "", {}), format
                    )
                shell.own, shell.memory.private = shared is False, "hardwon.private" in context.meta
                for_others = format not in memory.OWN_FORMATS if shared is None else shared
                has_tier = any(each.name == "tier" for each in context.command.params)
                if shell.memory.private and (not for_others or (writes and has_tier)):
                    remedy = "write `--tier private`" if has_tier else "leave it out"
                    raise UsageError(f"--private only widens output for other people; {remedy}")
                if for_others and not shell.memory.private:
                    from hardwon_plugins.renderers.audience import Outsiders

                    shell.memory.readers = Outsiders(shell.memory.kernel)
                yield shell
            finally:
                if (readers := shell.memory.readers) and readers.notice:
                    shell.warn(readers.notice)
                shell.flush()
    except BrokenPipeError:
        raise  # Click ends quietly when a reader such as `head` has had enough.
    except (HardwonError, OSError) as error:
        exit_with(context, error)


def diff_option(help: str) -> Callable[[F], F]:
    """Add `--diff [BASE]`. Its value is False, True or a revision, as the API expects."""
    no_value = "\0"  # No argument can hold it.

    def read(_ctx: click.Context, _param: click.Parameter, value: str | None) -> bool | str:
        if value == "":  # An unset variable in CI must not make a check pass.
            raise click.BadParameter("the base is empty; name a revision, or give --diff alone")
        return value == no_value or value or False

    return click.option(
        "--diff", is_flag=False, flag_value=no_value, metavar="[BASE]", callback=read, help=help
    )
