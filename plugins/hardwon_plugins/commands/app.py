"""The `hardwon` command. Its subcommands come from plugins, and the built-in ones from `plugin`."""

import click

import hardwon
from hardwon.cli import common_options
from hardwon_plugins.commands.group import PluginGroup


@click.group(
    "hardwon",
    cls=PluginGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="""
    hardwon check
    hardwon twins HEAD
    hardwon remember "Webhooks arrive twice." --file "src/*" --cue 'on_webhook\\('
    hardwon review
    """,
)
@click.version_option(hardwon.__version__, message="hardwon %(version)s")
@common_options
def app() -> None:
    """A repository's memory, for people and coding agents."""
