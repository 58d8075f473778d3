"""For plugins that add commands. This imports click, so it is apart from `hardwon.plugin`."""

from hardwon._cli.group import LazyCommand, PluginGroup
from hardwon._cli.shell import Group, Shell, command, common_options, diff_option

__all__ = [
    "Group",
    "LazyCommand",
    "PluginGroup",
    "Shell",
    "command",
    "common_options",
    "diff_option",
]
