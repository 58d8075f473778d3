"""Reading a provider's files from git, in place of or beside those in the working tree."""

import contextlib
from collections.abc import Collection, Iterator, Mapping

from hardwon._base.errors import GitError, InputError, Warn
from hardwon._base.text import count, decode
from hardwon._model.record import Record
from hardwon._plugins.config import OWN_FILES, Config, parse_config
from hardwon._plugins.handle import ProviderHandle
from hardwon._plugins.protocols import Committed
from hardwon._system.file_history import FileHistory
from hardwon._system.files import MEGABYTE
from hardwon._system.objects import Blob, read_blobs, read_objects, skipped_files
from hardwon._system.workspace import Workspace

_MAX_BLOB = 64 * MEGABYTE
_READ_AHEAD_FILES = 500
_READ_AHEAD_BYTES = 4 * MEGABYTE


def blob_version(blob: str) -> str:
    """Return the version of a key that is read from this blob."""
    return f"git:{blob}"


class ProviderFromGit(ProviderHandle):
    """A Committed provider, some of whose keys are read from git.

    Args:
        live: The provider as it reads the working tree.
        keys: The result of its `scan`, less any keys that are to be hidden.
        blobs: The files to read from git, of any commit. They take the place of `keys`.

    Attributes:
        missing: The files that a partial clone lacks. They are left out, with a warning.
    """

    def __init__(
        self,
        live: ProviderHandle,
        workspace: Workspace,
        keys: Mapping[str, str],
        blobs: Mapping[str, Blob],
    ) -> None:
        super().__init__(live.name, live.instance, built_in=live.built_in)
        self._live, self._workspace, self.on_load = live, workspace, live.on_load
        self._blobs = {key: (id, size) for key, (id, size) in blobs.items() if size is not None}
        self.missing = sorted(blobs.keys() - self._blobs.keys())
        self._keys = {key: version for key, version in keys.items() if key not in blobs}
        self._keys |= {key: blob_version(id) for key, (id, _) in self._blobs.items()}
        self._contents: dict[str, bytes] = {}

    def scan(self) -> Mapping[str, str]:
        return self._keys

    def load(self, key: str, warn: Warn) -> list[Record]:
        if key not in self._blobs:
            return self._live.load(key, warn)
        id, size = self._blobs[key]
        if size > _MAX_BLOB:
            raise InputError(f"{key}: larger than the limit of 64 MB; split it")
        if id not in self._contents:
            self._read_from(key)
        return self.stamp(self.instance.parse(key, self._contents[id], warn), key, warn)

    def _read_from(self, key: str) -> None:
        """Read a key's blob and the next ones, since keys are loaded in order."""
        keys, ids, total = list(self._blobs), list[str](), 0
        for id, size in map(self._blobs.__getitem__, keys[keys.index(key) :][:_READ_AHEAD_FILES]):
            if (total := total + size) > _READ_AHEAD_BYTES and ids:
                break
            ids.append(id)
        self._contents = read_objects(self._workspace.runner.run, ids)


def with_absent_files(
    live: ProviderHandle, workspace: Workspace, borrowed: Mapping[str, Blob], warn: Warn
) -> ProviderHandle:
    """Return a provider that also has its files outside a sparse checkout, and `borrowed` ones."""
    if not isinstance(live.instance, Committed):
        return live
    inside = tuple(f"{path}/" for path in live.instance.paths)
    files = {key: blob for key, blob in borrowed.items() if f"{key}/".startswith(inside)}
    try:
        files |= skipped_files(workspace, live.instance.paths) if workspace.is_sparse else {}
    except GitError as error:
        warn(f"the lessons outside the sparse checkout cannot be read: {error}")
    if not files:
        return live
    keys = live.scan()
    absent = {key: blob for key, blob in files.items() if key not in keys}
    provider = ProviderFromGit(live, workspace, keys, absent)
    warn_of_missing(provider.missing, workspace, warn)
    return provider


def config_at(workspace: Workspace, commit: str) -> Config:
    """Return the config at a commit or, if that cannot be read, the last one before it that can.

    Never load providers from it unchecked: that needs this user's trust.
    """
    for name, data in read_blobs(workspace, commit, OWN_FILES, fetch=True).items():
        with contextlib.suppress(InputError):
            return parse_config(decode(data, name), name)
        return next(configs_until(FileHistory(workspace, commit)), Config())
    return Config()


def configs_until(history: FileHistory) -> Iterator[Config]:
    """Yield the committed configs that can be read, newest first."""
    for _, data in history.versions(*OWN_FILES):
        with contextlib.suppress(InputError):
            yield parse_config(decode(data, OWN_FILES[0]), OWN_FILES[0])


def warn_of_missing(paths: Collection[str], workspace: Workspace, warn: Warn) -> None:
    """Warn once that a partial clone lacks these files."""
    if not paths:
        return
    others = f" and {count(len(paths) - 1, 'other file')}" if len(paths) > 1 else ""
    cause, remedy = (
        ("git could not fetch it", "check that the remote can be reached")
        if workspace.may_fetch
        else ("a hook never fetches", "run `hardwon recall` yourself")
    )
    warn(f"{min(paths)}{others}: left out, as this partial clone lacks it and {cause}; {remedy}")
