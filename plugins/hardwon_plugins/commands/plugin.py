"""The built-in commands. Each one's module is imported only when the command is used."""

from hardwon.plugin import hookimpl

# Section of --help, then command, then the module that defines it under that name.
_SECTIONS = {
    "Every day": {
        "recall": "recall",
        "check": "guards",
        "remember": "records",
        "learn": "learning",
        "leads": "leads",
        "review": "review",
    },
    "Records": {
        **dict.fromkeys(("list", "show", "forget"), "records"),
        **dict.fromkeys(("import", "export"), "learning"),
        "update": "update",
        **dict.fromkeys(("mute", "unmute"), "muting"),
    },
    "Review and upkeep": {
        **dict.fromkeys(("approve", "reject", "supersede", "expire", "revoke"), "steps"),
        **dict.fromkeys(("promote", "quarantine"), "steps"),
        **dict.fromkeys(("guard", "prove"), "guards"),
        "conflicts": "conflicts",
        "verify": "verify",
        "replay": "replay",
        "pull-request": "pull_request",
    },
    "Agents": {
        **dict.fromkeys(("context", "pin", "team"), "sessions"),
        **dict.fromkeys(("hook", "mcp"), "serving"),
    },
    "Set-up": {
        "init": "init",
        "setup": "setup",
        "index": "index",
        "doctor": "doctor",
        **dict.fromkeys(("plugins", "trust", "sync"), "providers"),
    },
}
_CODEDECAY_ALIASES = ("memory", "memory-import", "memory-learn")


@hookimpl
def hardwon_commands() -> list[object]:
    from hardwon.cli import LazyCommand  # Every hook call loads this module, and click is slow.

    listed = [
        LazyCommand(name, f"{__package__}.{module}", section=section)
        for section, commands in _SECTIONS.items()
        for name, module in commands.items()
    ]
    aliases = "hardwon_plugins.compat.codedecay.commands"
    return [*listed, *(LazyCommand(name, aliases, hidden=True) for name in _CODEDECAY_ALIASES)]
