"""The entries that hardwon adds to each host's settings, and how to find and remove them."""

from collections.abc import Iterator, Mapping, MutableMapping, Sequence
from copy import deepcopy
from typing import Any

import tomlkit
from tomlkit.items import Item

from hardwon_plugins.hosts.documents import Settings
from hardwon_plugins.hosts.hook_line import hook_line, is_outdated, program_of, runs_hook
from hardwon_plugins.hosts.host import SettingsFile
from hardwon_plugins.hosts.known import HOSTS, host_named
from hardwon_plugins.hosts.served import TOOL, hook_input

NAME = "hardwon"

_PERMISSION = f"mcp__{NAME}"
_SERVED = f"{NAME} hook served"
# Codex starts its first turn without a server that is slow to start, unless this says to wait.
_GRACE_KEY = "mcp_optional_startup_grace_ms"
_GRACE_NOTE = "wait for hardwon's MCP server"


class Entries(SettingsFile):
    """Adds, finds and removes hardwon's entries in one settings file."""

    @property
    def _servers(self) -> str:
        return "mcp_servers" if self.path.endswith(".toml") else "mcpServers"

    def groups(self, event: str, line: str, call: Mapping[str, Any] | None = None) -> list[Any]:
        """Return an event's entries. With `call`, the server answers for the tools that it can."""
        tools, timeout = self.hooks[event], dict([self.timeout])
        handlers = {tools: {"type": "command", "command": line}}
        if call and event in self.served:
            served = self.served[event]
            rest = "|".join(tool for tool in tools.split("|") if tool not in served.split("|"))
            given = {**call["input"], **hook_input(event, self.fields)}
            handler = {"type": "mcp_tool", **call, "tool": TOOL, "input": given}
            handlers = {served: handler} | ({rest: handlers[tools]} if rest else {})
        return [
            ({"matcher": matcher} if matcher else {})
            | (each | timeout if self.flat else {"hooks": [each | timeout]})
            for matcher, each in handlers.items()
        ]

    def add(
        self,
        settings: Settings,
        host: str,
        program: str,
        keys: Sequence[str] = (),
        served: bool = False,
    ) -> None:
        """Add what is missing, and upgrade what is old. An entry that the user edited stays.

        `keys` names the variables that the MCP server needs from the user's environment.
        With `served`, that server answers what it can of the hooks.
        """
        if self.flat:
            settings.setdefault("version", 1)
        for entry, key, value in list(self._upgrades(settings, host)):
            entry[key] = value
        line = hook_line(program, host)
        call = {"server": NAME, "input": {"host": host}} if served else None
        for event in self.hooks:
            groups = _get_or_add(_get_or_add(settings, "hooks", {}), event, [])
            [plain] = self.groups(event, line)
            wanted = self.groups(event, line, call)
            if event not in self.hooked_events(settings):
                groups += wanted
            elif plain in groups:
                at = groups.index(plain)
                groups[at : at + 1] = wanted
        if self.permit:
            allowed = _get_or_add(_get_or_add(settings, "permissions", {}), "allow", [])
            if _PERMISSION not in allowed:
                allowed.append(_PERMISSION)
        if self.server and not self.has_server(settings):
            if isinstance(settings, tomlkit.TOMLDocument):
                if _GRACE_KEY not in settings:
                    settings[_GRACE_KEY] = tomlkit.integer(6000).comment(_GRACE_NOTE)
                settings.setdefault(self._servers, tomlkit.table(is_super_table=True))
            _get_or_add(settings, self._servers, {})[NAME] = {
                "command": program,
                **deepcopy(dict(self.server)),
            }
        self._forward(settings, keys)

    def _forward(self, settings: Settings, keys: Sequence[str]) -> None:
        for key in self.unforwarded(settings, keys):
            server = settings[self._servers][NAME]
            if self.forward == "env":
                _get_or_add(server, self.forward, {})[key] = f"${key}"
            else:
                _get_or_add(server, self.forward, []).append(key)

    def remove(self, settings: Settings) -> None:
        """Remove hardwon's entries, and any table or list that this leaves empty."""
        events = self.hooked_events(settings)
        for event in events:
            for group in list(settings["hooks"][event]):
                handlers = _handlers(group)
                kept = [each for each in handlers if not program_of(_command(each))]
                if kept and kept != handlers:
                    group["hooks"] = kept
                elif kept != handlers:
                    settings["hooks"][event].remove(group)
            _remove_if_empty(settings, "hooks", event)
        if events and self.flat and list(settings) == ["version"]:
            del settings["version"]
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
        return [e for e in self.hooks if any(map(runs_hook, _commands(settings, e)))]

    def has_server(self, settings: Settings) -> bool:
        """Return whether these settings start hardwon's MCP server."""
        servers = settings.get(self._servers)
        return bool(self.server) and isinstance(servers, Mapping) and NAME in servers

    def programs(self, settings: Settings) -> set[str]:
        """Return the programs that hardwon's entries start."""
        lines = (line for event in self.hooks for line in _commands(settings, event))
        found = {program_of(line) for line in lines if line != _SERVED}
        if self.has_server(settings):
            found.add(_command(settings[self._servers][NAME]))
        return found - {""}

    def is_outdated(self, settings: Settings, host: str) -> bool:
        """Return whether an entry is still as an earlier release wrote it."""
        return any(self._upgrades(settings, host))

    def unforwarded(self, settings: Settings, keys: Sequence[str]) -> list[str]:
        """Return the variables among `keys` that the host would keep from the MCP server."""
        server = settings[self._servers][NAME] if self.has_server(settings) else None
        if not (self.forward and isinstance(server, Mapping)):
            return []
        forwarded = server.get(self.forward)
        known = forwarded if isinstance(forwarded, Mapping | list) else ()
        return [key for key in keys if key not in known]

    def _upgrades(self, settings: Settings, host: str) -> Iterator[tuple[Settings, str, str]]:
        """Yield each outdated entry, with its key and that key's new value."""
        for event, tools in self.hooks.items():
            for group in _list_at(settings, "hooks", event):
                lines = [(handler, _command(handler)) for handler in _handlers(group)]
                for handler, line in lines:
                    if is_outdated(line):
                        yield handler, "command", hook_line(program_of(line), host)
                only_ours = lines and all(program_of(line) for _, line in lines)
                if only_ours and group.get("matcher", "") == self.earlier.get(event):
                    yield group, "matcher", tools


ENTRIES = {name: tuple(Entries(*file) for file in host_named(name).files) for name in HOSTS}


def _commands(settings: Settings, event: str) -> list[str]:
    groups = _list_at(settings, "hooks", event)
    return [_command(handler) for group in groups for handler in _handlers(group)]


def _handlers(group: object) -> list[Any]:
    """Return a group's handlers. In a flat file, each handler is a group of its own."""
    handlers = group.get("hooks", [group]) if isinstance(group, dict) else None
    return handlers if isinstance(handlers, list) else []


def _command(entry: object) -> str:
    """Return an entry's command. A call of the server's hook tool reads as a line of ours."""
    if not isinstance(entry, Mapping):
        return ""
    is_served = (entry.get("server"), entry.get("tool")) == (NAME, TOOL)
    return _SERVED if is_served else str(entry.get("command", ""))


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
