"""The kernel's own commands. Each one's module is imported only when the command is used."""

from collections.abc import Sequence

from hardwon import cli


def hardwon_commands() -> Sequence[object]:
    return [
        *cli.lazy_commands(__name__, "Every day", "recall: recall", "records: remember"),
        *cli.lazy_commands(__name__, "Records", "records: list show forget", "muting: mute unmute"),
        *cli.lazy_commands(
            __name__,
            "Review and upkeep",
            "steps: approve reject supersede expire revoke promote quarantine",
        ),
        *cli.lazy_commands(__name__, "Set-up", "init: init", "index: index", "doctor: doctor"),
    ]
