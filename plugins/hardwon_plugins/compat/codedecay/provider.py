"""Read CodeDecay's store in place. The parser is imported only when the file has changed."""

from hardwon import Record
from hardwon.plugin import Warn, Workspace, decode, file_version, read_bytes

STORE = ".codedecay/memory.json"

_MAX_BYTES = 64 * 1024 * 1024


class CodeDecayProvider:
    """Lists the store's entries and learning events, with the ids that `import` would give them."""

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
        path = self._workspace.require_inside(key)
        return self.parse(key, read_bytes(path, name=key, limit=_MAX_BYTES), warn)

    def parse(self, key: str, data: bytes, warn: Warn) -> list[Record]:
        from hardwon_plugins.compat.codedecay.store import parse_store

        return parse_store(decode(data, key), key, self._workspace, warn)
