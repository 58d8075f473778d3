"""Finding, loading and caching the repository's config."""

import os
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from hardwon._base.errors import InputError
from hardwon._base.text import decode
from hardwon._system.files import cached, path_version, read_text
from hardwon._system.workspace import Workspace

DEFAULT_FAILURE_TTL = "30d"
# teaAgent's names for the triggers of failure rules.
TRIGGER_SPELLINGS = {
    "file_signature_change": "file_change",
    "test_refactor": "test_change",
    "dependency_version_change": "dependency_change",
}
OWN_FILES = (".hardwon/config.yml", ".hardwon/config.yaml")
_CODEDECAY_FILES = tuple(
    f"{stem}.{suffix}"
    for stem in (".codedecay/config", "codedecay.config")
    for suffix in ("yml", "yaml", "json")
)


class ProviderEntry(NamedTuple):
    """One item of `memoryProviders.providers`. `settings` is for the provider to validate."""

    name: str
    enabled: bool
    settings: Mapping[str, Any]

    @property
    def shared(self) -> bool:
        """Whether `update` copies it. This is among the settings, so that trust covers it."""
        return self.settings.get("shared") is True


class ExtendsEntry(NamedTuple):
    """One item of `extends`. An empty `rev` is the default branch, and no `tags` means all."""

    name: str
    repo: str
    rev: str
    tags: Sequence[str]


class Config(NamedTuple):
    """The settings, already validated. `source` is the file that they came from, if any."""

    source: str = ""
    version: str = ""
    plugins: Sequence[str] = ()
    areas: Mapping[str, Sequence[str]] = MappingProxyType({})
    providers: Sequence[ProviderEntry] = ()
    timeout: float | None = None
    failures: Mapping[str, Any] = MappingProxyType({})
    warnings: Sequence[str] = ()
    redact: Sequence[str] = ()
    extends: Sequence[ExtendsEntry] = ()
    branches: Sequence[str] = ()

    def entry(self, name: str) -> ProviderEntry | None:
        return next((entry for entry in self.providers if entry.name == name), None)


def normalize_key(key: str) -> str:
    """Normalize a key, so that `apiKeyEnv`, `api_key_env` and `API-KEY-ENV` compare equal."""
    return key.lower().replace("_", "").replace("-", "")


def load_config(
    workspace: Workspace, previous: Config | None = None, stand_in: Config | None = None
) -> Config:
    """Load the config, or return `previous` if it is unchanged, or `stand_in` if it is broken."""
    name, version = _find_file(workspace)
    if previous and (previous.source, previous.version) == (name, version):
        return previous
    if not name:
        return Config()
    if stand_in:
        try:
            return load_config(workspace)
        except InputError:
            return stand_in._replace(source=name, version=version)
    path = workspace.require_inside(name)

    def read() -> str:
        skipped = None if os.path.lexists(path) else workspace.read_skipped(name)
        return read_text(path, name=name) if skipped is None else decode(skipped, name)

    cache, key = workspace.cache / "config.json", f"{name}:{version}:{Config._fields}"
    values = cached(cache, key, lambda: _validate(read(), name))
    return _build_config(values, name, version)


def parse_config(text: str, name: str) -> Config:
    """Validate the text of a config file and return its settings."""
    return _build_config(_validate(text, name), name, "")


def _find_file(workspace: Workspace) -> tuple[str, str]:
    for name in (*OWN_FILES, *_CODEDECAY_FILES):
        version = path_version(os.path.join(workspace.root, name))
        if not version and name in OWN_FILES:
            version = workspace.skipped_version(name)
        if version:
            return name, version
    return "", ""


def _validate(text: str, name: str) -> dict[str, Any]:
    from hardwon._plugins.config_schema import validate_config

    return validate_config(text, name, only=None if name in OWN_FILES else "memoryProviders")


def _build_config(values: dict[str, Any], name: str, version: str) -> Config:
    values["providers"] = [ProviderEntry(*entry) for entry in values["providers"]]
    values["extends"] = [ExtendsEntry(*entry) for entry in values["extends"]]
    return Config(**values, source=name, version=version)
