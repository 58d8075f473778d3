from hardwon._cli.lazy import LazyCommand as LazyCommand, lazy_commands as lazy_commands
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
    exit_with as exit_with,
    heading as heading,
    print_warning as print_warning,
)
