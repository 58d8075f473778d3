"""The hardwon commands that only a person may run, as they can turn a guard off or approve."""

import re

from hardwon_plugins.guards.ruling import Ruling

# Each command, and the flags with which it is a person's. With none, it always is.
_COMMANDS: dict[str, set[str]] = {
    **{name: set() for name in ("approve", "reject", "review", "guard", "trust")},
    **{name: set() for name in ("revoke", "expire", "supersede", "quarantine", "forget")},
    "remember": {"--supersedes"},
    "learn": {"--approve"},
    "import": {"--apply"},
    "setup": {"--remove", "--apply"},
}


def ask_a_person(line: str) -> Ruling:
    """Return a ruling that asks the person, if the line runs one of these commands."""
    unquoted = line.translate(str.maketrans("", "", "'\"\\"))
    words = re.findall(r"\w+", unquoted) if "hardwon" in unquoted.lower() else []
    if _COMMANDS.keys().isdisjoint(words):
        return Ruling()
    from hardwon_plugins.guards.kinds.programs import parse
    from hardwon_plugins.guards.kinds.shell import commands_in

    for command in commands_in(line):
        if not re.fullmatch(r"(?:\$\(.* )?hardwon(?:\[.*\]|\.__main__)?\)?", command.program):
            continue
        flags, _, values = parsed = parse("hardwon", command.arguments)
        name, formats = parsed.subcommand, {v for flag, v in values if flag == "--format"}
        only_lists = name == "review" and formats and "text" not in formats
        if flags & {"--help", "-h"} or (only_lists and not flags & {"--reject-all", "--undo"}):
            continue
        if name in _COMMANDS and _COMMANDS[name] <= flags:
            shown = " ".join(["hardwon", name, *sorted(_COMMANDS[name])])
            text = (
                f"`{shown}` changes which lessons and guards are trusted, which is a person's "
                "decision. This is deliberate, not a hook error."
            )
            if name == "review":
                text += " `hardwon review --format json` only lists the queue."
            return Ruling(deny=True, text=text, ask=True)
    return Ruling()
