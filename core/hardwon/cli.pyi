from hardwon._cli.group import (
    LazyCommand as LazyCommand,
    PluginGroup as PluginGroup,
    lazy_commands as lazy_commands,
)
from hardwon._cli.parameters import (
    TIER as TIER,
    actor_option as actor_option,
    reason_option as reason_option,
    streams as streams,
    text_argument as text_argument,
)
from hardwon._cli.shell import (
    Group as Group,
    Shell as Shell,
    command as command,
    common_options as common_options,
    diff_option as diff_option,
)
