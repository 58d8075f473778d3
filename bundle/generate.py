"""Generate the bundle, which sets a host up for every repository, from the tables of `setup`.

To write it, run `python bundle/generate.py` at the top of hardwon's repository.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hardwon import __version__
from hardwon_plugins.guards.ruling import Ruling
from hardwon_plugins.hosts.entries import ENTRIES, NAME
from hardwon_plugins.hosts.hook_line import hook_line
from hardwon_plugins.hosts.known import host_named

_PLUGIN, _EXTENSION = "bundle/plugin", "bundle/gemini"
_MANIFESTS = {"claude": ".claude-plugin", "codex": ".codex-plugin", "copilot": ".github/plugin"}
_ABOUT = {
    "name": NAME,
    "version": __version__,
    "description": "Stops a mistake that the repository has already paid for.",
}
_MISSING = (
    "The hardwon plugin does nothing until the hardwon program is on the PATH. "
    "Run pipx install . in a clone of the hardwon repository, and start a new session."
)
_FOLLOW = "Follow the instructions that it returns, which also say when to stop."
_SKILLS = {
    "learn-from-history": (
        "Learn from this repository's history. Use it when asked to draft lessons from past fixes.",
        f"Call hardwon's `next_lead` tool with `instructions` set. {_FOLLOW}",
    ),
    "enforce-my-rules": (
        "Enforce my rules. Use it when asked to turn AGENTS.md or other rule files into guards.",
        f"Call hardwon's `next_lead` tool with `rules` and `instructions` set. {_FOLLOW}",
    ),
    "find-twins": (
        "Find this fix's twins. Use it when asked where else the code has the mistake of a fix.",
        "Call hardwon's `twins` tool, with `commit` if the fix is committed. Read each place that "
        "it lists, and tell the user which ones have the mistake. Fix them only if asked.",
    ),
}


def files() -> dict[str, str]:
    """Return the text of each of the bundle's files, by its path."""
    found = {path: json.dumps(value, indent=2) + "\n" for path, value in _settings()}
    for name, (description, text) in _SKILLS.items():
        skill = f"---\nname: {name}\ndescription: {description}\n---\n\n{text}\n"
        found |= {f"{top}/skills/{name}/SKILL.md": skill for top in (_PLUGIN, _EXTENSION)}
    return found


def _settings() -> Iterator[tuple[str, object]]:
    owner = {"name": NAME}
    market = {"name": NAME, "description": _ABOUT["description"], "owner": owner}
    listed = {"name": NAME, "source": f"./{_PLUGIN}"}
    yield ".claude-plugin/marketplace.json", market | {"plugins": [listed]}
    for host, folder in _MANIFESTS.items():
        parts = {"hooks": f"./{host}/hooks.json", "mcpServers": f"./{host}/mcp.json"}
        yield f"{_PLUGIN}/{folder}/plugin.json", _ABOUT | {"author": owner} | parts
        yield f"{_PLUGIN}/{host}/hooks.json", _hooks(host)
        yield f"{_PLUGIN}/{host}/mcp.json", _servers(host)
    # Gemini CLI needs a folder of its own, since Claude Code would load its hooks too.
    yield f"{_EXTENSION}/gemini-extension.json", _ABOUT | _servers("gemini")
    yield f"{_EXTENSION}/hooks/hooks.json", _hooks("gemini")


def _hooks(name: str) -> dict[str, Any]:
    entries, host = ENTRIES[name][0], host_named(name)
    server = f"plugin:{NAME}:{NAME}" if name == "claude" else NAME
    call = {"server": server, "input": {"host": name, "bundle": True}}
    line = hook_line(NAME, name, "--bundle")
    hooks = {event: entries.groups(event, line, call) for event in entries.hooks}
    # `codex exec` shows no message from a hook, so there the model passes it on.
    teller = host._replace(warn=host.context, shows_notices=host.shows_notices and name != "codex")
    told = teller.reply("SessionStart", Ruling(notice=_MISSING))
    [check] = entries.groups("SessionStart", _if_missing(json.dumps(told).replace("\\n", " ")))
    hooks["SessionStart"].append(check if entries.flat else {"matcher": "startup"} | check)
    return ({"version": 1} if entries.flat else {}) | {"hooks": hooks}


def _if_missing(output: str) -> str:
    """Return a line that prints `output`, which has no apostrophe, unless hardwon is found."""
    posix = f"command -v {NAME} >/dev/null || echo '{output}'"
    powershell = f"if (-not (Get-Command {NAME} -ErrorAction Ignore)) {{ echo '{output}' }}"
    return f"echo `# <#` >/dev/null; {posix}; exit 0 #> >$null; {powershell}; exit 0"


def _servers(host: str) -> dict[str, Any]:
    server = {"command": NAME, **ENTRIES[host][-1].server, "args": ["mcp", "--bundle", host]}
    return {"mcpServers": {NAME: server}}


if __name__ == "__main__":
    for path, text in files().items():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(text, encoding="utf-8", newline="\n")
