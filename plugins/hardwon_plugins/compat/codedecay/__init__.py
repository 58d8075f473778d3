"""CodeDecay's store, served where it lies. Its readers are imported only once it has changed."""

from __future__ import annotations

from dataclasses import replace

from hardwon import InputError, Record
from hardwon.plugin import Warn, Workspace, decode, file_version, read_bytes

STORE = ".codedecay/memory.json"
MAX_STORE = 64 * 1024 * 1024


class CodeDecayProvider:
    """Lists the five sections and the learning events, under the ids that `import` gives them."""

    name = "codedecay"
    paths: tuple[str, ...] = (STORE,)

    def __init__(self, workspace: Workspace, settings: None = None) -> None:
        self._workspace = workspace

    def scan(self) -> dict[str, str]:
        try:
            return {STORE: file_version((self._workspace.root / STORE).stat())}
        except (FileNotFoundError, NotADirectoryError):
            return {}

    def load(self, key: str, warn: Warn) -> list[Record]:
        path = self._workspace.root / key
        if not self._workspace.contains(path):
            raise InputError(
                f"{key}: a symlink leads out of the repository; make it a regular file"
            )
        return self.parse(key, read_bytes(path, name=key, limit=MAX_STORE), warn)

    def parse(self, key: str, data: bytes, warn: Warn) -> list[Record]:
        from hardwon_plugins.compat.codedecay.entries import Reading
        from hardwon_plugins.compat.codedecay.events import event_records
        from hardwon_plugins.compat.codedecay.sections import identified, merged, section_records

        if not (text := decode(data, key)).strip():
            raise InputError(f"{key}: the file is empty; restore it from git, or delete it")
        reading = Reading(key, warn)
        store = reading.parse(text)
        store.check_version("version")
        records = [identified(*each) for each in merged(section_records(store)).items()]
        records += event_records(store, self._workspace)
        for problem in reading.problems():
            warn(problem)
        return [replace(record, tier="project") for record in records]
