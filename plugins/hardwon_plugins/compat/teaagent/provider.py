"""Read teaAgent's files in place. Their parsers are imported only when a file has changed."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hardwon import InputError, Record
from hardwon.kernel import replace
from hardwon.plugin import Warn, Workspace, decode, path_version, read_bytes

PERSONAL = ".config/teaagent/.teaagent"

_PINS = ".teaagent/memory/pinned.json"
_CONFIG = ".teaagent/config.json"
_MAX_BYTES = 64 * 1024 * 1024
# Each file, and the function of `formats` that reads it.
_READERS = {
    ".teaagent/memory.jsonl": "catalog",
    ".teaagent/memory-quarantine.jsonl": "catalog",
    ".teaagent/memory/failures.json": "failure_cards",
    ".teaagent/team-memory.md": "team_notes",
    ".claude/MEMORY.md": "auto_memory",
}


class TeaAgentProvider:
    """Lists teaAgent's entries, failure cards, team notes and pins. A key is a file's path."""

    name = "teaagent"
    paths: tuple[str, ...] = tuple(_READERS)

    def __init__(self, workspace: Workspace, settings: None = None) -> None:
        self._workspace = workspace
        self._personal = Path(os.path.expanduser("~"), PERSONAL, "memory.jsonl").as_posix()

    def scan(self) -> dict[str, str]:
        root, keys = self._workspace.root, (*self.paths, self._personal)
        return {key: found for key in keys if (found := path_version(os.path.join(root, key)))}

    def load(self, key: str, warn: Warn) -> list[Record]:
        return self.parse(key, self._read(key), warn)

    def parse(self, key: str, data: bytes, warn: Warn) -> list[Record]:
        from hardwon_plugins.compat.teaagent import formats

        reader = getattr(formats, _READERS.get(key, "catalog"))
        records: list[Record] = reader(decode(data, key), key, warn)
        return [replace(r, tier="personal") for r in records] if key == self._personal else records

    def pins(self, warn: Warn) -> Iterator[tuple[str, Path]]:
        if os.path.exists(source := self._workspace.root / _PINS):
            from hardwon_plugins.compat.teaagent.formats import pinned

            try:
                for path in pinned(decode(self._read(_PINS), _PINS), _PINS, warn):
                    yield path, source
            except InputError as error:
                warn(str(error))

    def failure_rules(self) -> list[dict[str, Any]] | None:
        """Return the rules in config.json, or None (the defaults) if it cannot be read."""
        try:
            config = json.loads(decode(self._read(_CONFIG), _CONFIG))
            section = config["memory"]["auto_invalidation"]
            rules = section.get("custom_rules") or [] if section.get("enabled", True) else []
            return [_convert_rule(rule) for rule in rules if rule.get("enabled", True)]
        except (InputError, ValueError, TypeError, KeyError, AttributeError, RecursionError):
            return None

    def _read(self, key: str) -> bytes:
        path = Path(key) if key == self._personal else self._workspace.require_inside(key)
        return read_bytes(path, name=key, limit=_MAX_BYTES)


def _convert_rule(rule: dict[str, Any]) -> dict[str, Any]:
    trigger, action = str(rule["trigger"]), rule.get("action")
    # teaAgent invalidates on this trigger whatever the rule's action says.
    action = "invalidate" if trigger == "file_signature_change" else action
    return {
        "trigger": trigger,
        "action": action if action in ("invalidate", "block") else "warn",
        "paths": [f"/{prefix}*" for prefix in rule.get("paths") or ()],
    }
