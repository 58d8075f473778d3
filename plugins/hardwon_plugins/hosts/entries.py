"""The entries that hardwon adds to each host's settings, and how to find and remove them."""

import re
import shlex
from collections.abc import Mapping, MutableMapping
from dataclasses import dataclass, field
from typing import Any

import tomlkit
from tomlkit.items import Item

from hardwon_plugins.hosts.documents import Settings

NAME = "hardwon"

_PERMISSION = f"mcp__{NAME}"
# Codex starts its first turn without a server that is slow to start, unless this says to wait.
_GRACE_KEY = "mcp_optional_startup_grace_ms"
_GRACE_NOTE = "wait for hardwon's MCP server"
# A shell says "not found" on stderr and exits 127; Gemini shows the one and stops at the other.
_IGNORE_FAILURE = " 2>/dev/null || true"
_OUR_HOOK = re.compile(
    r"""(?:'[^']*|[^\s']*)hardwon(?:\.exe)?'? hook \w+(?: 2>\S+)?(?: \|\| true)?"""
)
_ANY_HOOK = re.compile(r"""hardwon(?:\.exe)?['"]? hook """)


@dataclass(frozen=True)
class Entries:
    """What goes into one settings file.

    Attributes:
        path: The file, from the repository's root.
        local: The file that the host offers for settings that are not shared, if any.
        hooks: Each event, and the tools that it is wanted for.
        timeout: How long the host waits for the hook, in the host's own unit.
        server: The MCP server's entry, without its command.
        permit: Whether the tools need Claude Code's permission.
    """

    path: str
    local: str = ""
    hooks: Mapping[str, str] = field(default_factory=dict)
    timeout: int = 10
    server: Mapping[str, Any] = field(default_factory=dict)
    permit: bool = False

    @property
    def _servers(self) -> str:
        return "mcp_servers" if self.path.endswith(".toml") else "mcpServers"

    def add(self, settings: Settings, host: str, program: str) -> None:
        """Add what is missing. An entry that is there stays as the user has made it."""
        for event, tools in self.hooks.items():
            groups = _get_or_add(_get_or_add(settings, "hooks", {}), event, [])
            if event not in self.hooked_events(settings):
                command = f"{shlex.quote(program)} hook {host}{_IGNORE_FAILURE}"
                handler = {"type": "command", "command": command, "timeout": self.timeout}
                matcher = {"matcher": tools} if tools else {}
                groups.append(matcher | {"hooks": [handler]})
        if self.permit:
            allowed = _get_or_add(_get_or_add(settings, "permissions", {}), "allow", [])
            if _PERMISSION not in allowed:
                allowed.append(_PERMISSION)
        if self.server and not self.has_server(settings):
            if isinstance(settings, tomlkit.TOMLDocument):
                if _GRACE_KEY not in settings:
                    settings[_GRACE_KEY] = tomlkit.integer(6000).comment(_GRACE_NOTE)
                settings.setdefault(self._servers, tomlkit.table(is_super_table=True))
            _get_or_add(settings, self._servers, {})[NAME] = {"command": program, **self.server}

    def remove(self, settings: Settings) -> None:
        """Remove hardwon's entries, and any table or list that this leaves empty."""
        for event in self.hooked_events(settings):
            for group in list(settings["hooks"][event]):
                if ours := [h for h in _handlers(group) if _OUR_HOOK.fullmatch(_command(h))]:
                    group["hooks"] = [each for each in group["hooks"] if each not in ours]
                    if not group["hooks"]:
                        settings["hooks"][event].remove(group)
            _remove_if_empty(settings, "hooks", event)
        if self.permit and _PERMISSION in (allowed := _list_at(settings, "permissions", "allow")):
            allowed.remove(_PERMISSION)
            _remove_if_empty(settings, "permissions", "allow")
        if self.has_server(settings):
            del settings[self._servers][NAME]
            _remove_if_empty(settings, self._servers)
        grace = settings.get(_GRACE_KEY)
        if isinstance(grace, Item) and _GRACE_NOTE in grace.trivia.comment:
            del settings[_GRACE_KEY]

    def hooked_events(self, settings: Settings) -> list[str]:
        """Return the events for which these settings run hardwon's hook."""
        return [e for e in self.hooks if any(map(_ANY_HOOK.search, _commands(settings, e)))]

    def has_server(self, settings: Settings) -> bool:
        """Return whether these settings start hardwon's MCP server."""
        servers = settings.get(self._servers)
        return bool(self.server) and isinstance(servers, Mapping) and NAME in servers

    def programs(self, settings: Settings) -> set[str]:
        """Return the programs that hardwon's entries start."""
        lines = (line for event in self.hooks for line in _commands(settings, event))
        found = {shlex.split(line)[0] for line in lines if _OUR_HOOK.fullmatch(line)}
        if self.has_server(settings):
            found.add(_command(settings[self._servers][NAME]))
        return found - {""}


_STARTS = dict.fromkeys(("SessionStart", "SubagentStart", "UserPromptSubmit"), "")

ENTRIES = {
    "claude": (
        Entries(
            ".claude/settings.json",
            local=".claude/settings.local.json",
            hooks=_STARTS
            | {"PostToolUse": "Read|Edit|Write|NotebookEdit|Bash", "PostToolUseFailure": "Bash"},
            permit=True,
        ),
        Entries(".mcp.json", server={"args": ["mcp"], "alwaysLoad": True}),
    ),
    "codex": (
        Entries(".codex/hooks.json", hooks=_STARTS | {"PostToolUse": "Bash|apply_patch"}),
        Entries(
            ".codex/config.toml",
            server={
                "args": ["mcp"],
                "default_tools_approval_mode": "approve",
                "env_vars": ["HARDWON_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"],
            },
        ),
    ),
    "gemini": (
        Entries(
            ".gemini/settings.json",
            hooks=dict.fromkeys(("SessionStart", "BeforeAgent"), "")
            | {"AfterTool": "read_file|replace|write_file|run_shell_command"},
            timeout=10_000,
            server={"args": ["mcp"], "trust": True},
        ),
    ),
    "cursor": (
        Entries(".cursor/mcp.json", server={"args": ["mcp", "--cwd", "${workspaceFolder}"]}),
    ),
}


def _commands(settings: Settings, event: str) -> list[str]:
    groups = _list_at(settings, "hooks", event)
    return [_command(handler) for group in groups for handler in _handlers(group)]


def _handlers(group: object) -> list[Any]:
    handlers = group.get("hooks") if isinstance(group, dict) else None
    return handlers if isinstance(handlers, list) else []


def _command(entry: object) -> str:
    return str(entry.get("command", "")) if isinstance(entry, Mapping) else ""


def _list_at(settings: Settings, table: str, key: str) -> list[Any]:
    parent = settings.get(table)
    found = parent.get(key) if isinstance(parent, Mapping) else None
    return found if isinstance(found, list) else []


def _get_or_add(parent: Settings, key: str, empty: dict[str, Any] | list[Any]) -> Any:
    """Return the table or list under `key`, adding it if it is missing."""
    if parent.get(key) is None:
        parent[key] = empty
    if isinstance(empty, list) and not isinstance(parent[key], list):
        raise TypeError(f'"{key}" is not a list')
    if isinstance(empty, dict) and not isinstance(parent[key], MutableMapping):
        raise TypeError(f'"{key}" is not an object')
    return parent[key]


def _remove_if_empty(parent: Settings, key: str, *deeper: str) -> None:
    if deeper:
        _remove_if_empty(parent[key], *deeper)
    if key in parent and not parent[key]:
        del parent[key]
