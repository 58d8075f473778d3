"""Pinned files: which there are, and which may be read."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, Any

from hardwon._capabilities import PinKeeping, Pinning
from hardwon._errors import InputError, NotFoundError, UsageError
from hardwon._files import file_version, read_text
from hardwon._secret_files import is_secret_file
from hardwon._store import Store
from hardwon._workspace import Workspace

if TYPE_CHECKING:
    from hardwon._pin_watch import PinChange, Watcher

MAX_PINS = 100
MISSING = "the file does not exist"

_Pins = list["Pin"]
_Paths = list[str]


@dataclass(frozen=True)
class Pin:
    """A file that rides in every session's context.

    Attributes:
        path: The file, from the repository's root.
        tier: `private`, or `project` where the list is in the work tree.
        source: The list that names it.
        problem: Why the file is not read, if it is not.
    """

    path: str
    tier: str
    source: str
    problem: str | None = None

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


class Pins:
    """The pins of every provider. Each is checked again whenever its file is read."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._workspace = store.workspace

    def list(self) -> _Pins:
        """Every pin, in the order in which it was added."""
        chosen: dict[str, Pin] = {}
        for pin in checked(self._workspace, listed(self._store)):
            if pin.path not in chosen or chosen[pin.path].problem:
                chosen[pin.path] = pin
        return [*chosen.values()]

    def add(self, path: str | os.PathLike[str], *, tier: str = "private") -> Pin:
        """Pin a text file of the repository: for this user or, in tier `project`, for the team."""
        if tier not in ("private", "project"):
            raise UsageError(f'no pin is kept in a tier "{tier}"; choose private or project')
        inside = self._workspace.relative(path) or os.fspath(path)
        (pin,) = checked(self._workspace, [Pin(inside, tier, "")])
        if pin.problem:
            raise InputError(f"{os.fspath(path)}: cannot be pinned, as {pin.problem}")
        read_text(self._workspace.root / inside, name=inside)
        with self._store.locked():
            if len({each.path for each in listed(self._store)} - {inside}) >= MAX_PINS:
                raise InputError(f"{inside}: there are {MAX_PINS} pins already; remove one first")
            keeper(self._store).pin(inside, tier)
        return next(p for p in listed(self._store) if (p.path, p.tier) == (inside, tier))

    def remove(self, path: str | os.PathLike[str]) -> Pin:
        """Unpin a file, whether or not it still exists."""
        given, pins = os.fspath(path), listed(self._store)
        meant = (self._workspace.relative(given), given)
        pin = next((pin for each in meant for pin in pins if pin.path == each), None)
        if pin is None:
            raise NotFoundError(f"{given} is not pinned; `hardwon pin list` shows what is")
        with self._store.locked():
            removed = keeper(self._store).unpin(pin.path)
        if other := next((each for each in listed(self._store) if each.path == pin.path), None):
            remedy = f"{pin.path} is pinned in {other.source}, which hardwon only reads; edit that"
            if not removed:
                raise UsageError(remedy)
            self._store.warn(remedy)
        return pin

    def watch(self, on_change: Callable[[PinChange], None], *, debounce: float = 0.3) -> Watcher:
        """Report each pinned file that changes or is deleted, from a thread, until closed.

        A burst of writes is one report, made once the file has been still for `debounce` seconds.
        """
        from hardwon._pin_watch import Watcher

        return Watcher(self._store, on_change, debounce)


def keeper(store: Store) -> PinKeeping:
    local: PinKeeping = store.built_in(store.warn)["local"]
    return local


def listed(store: Store) -> _Pins:
    """What the lists say, unchecked. This reads no pinned file and runs nothing."""
    workspace = store.workspace
    pins = [
        Pin(
            os.path.normpath(path.replace("\\", "/")).replace(os.sep, "/"),
            "private" if source.is_relative_to(workspace.private) else "project",
            workspace.display(source),
        )
        for provider in store.enabled(store.warn)
        if isinstance(provider, Pinning)
        for path, source in provider.pins(store.warn)
    ]
    pins = sorted(dict.fromkeys(pins), key=lambda pin: pin.tier != "private")
    if len(pins) > MAX_PINS * 3:
        store.warn(f"{pins[-1].source}: too many pins, so the last are ignored; remove some")
    return pins[: MAX_PINS * 3]


def versions(store: Store) -> dict[str, str]:
    """A stamp for each pinned path that changes when the file does. A missing one's is empty."""
    found = {}
    for pin in listed(store):
        try:
            status = None if _lexical(pin.path) else (store.workspace.root / pin.path).stat()
        except OSError:
            status = None
        found[pin.path] = f"{file_version(status)}:{status.st_ino}" if status else ""
    return found


def read(store: Store, paths: Iterable[str]) -> dict[str, str]:
    """The text of those pinned files that may be read, without secrets. The rest get a warning."""
    from hardwon._redact import redact

    wanted, texts = set(paths), {}
    for pin in Pins(store).list():
        if pin.path in wanted and pin.problem:
            store.warn(f"{pin.source}: the pin {pin.path} is left out, as {pin.problem}")
        elif pin.path in wanted:
            try:
                text = read_text(store.workspace.root / pin.path, name=pin.path)
            except InputError as error:
                store.warn(f"{error}, or unpin it")
            else:
                texts[pin.path] = redact(text)[0]
    return texts


def checked(workspace: Workspace, pins: _Pins) -> _Pins:
    """The pins, each with its problem if it has one."""
    pins = [replace(pin, problem=_problem(workspace, pin.path)) for pin in pins]
    shared = [pin for pin in pins if pin.tier == "project" and not pin.problem]
    if not (shared and workspace.git_dir):
        return pins
    # Whoever commits a list must not thereby read what is only on this user's disk.
    names = {pin: [pin.path, _target(workspace, pin.path)] for pin in shared}
    tracked = _git_files(workspace, [name for pair in names.values() for name in pair], "--cached")
    own = _git_files(workspace, [pin.source for pin in shared if pin.source], "--others")
    refused = {pin for pin in shared if pin.source not in own and not tracked >= set(names[pin])}
    problem = (
        "a shared pin may name only a file that git tracks; add it to git, or pin it privately"
    )
    return [replace(pin, problem=problem) if pin in refused else pin for pin in pins]


def _git_files(workspace: Workspace, paths: _Paths, which: str) -> set[str]:
    asked = ("ls-files", "-z", which, "--", *dict.fromkeys(paths))
    return set(workspace.git(*asked, check=False).split("\0")) - {""} if paths else set()


def _target(workspace: Workspace, path: str) -> str:
    return workspace.display(Path(os.path.realpath(workspace.root / path)))


def _lexical(path: str) -> str | None:
    if not path.isprintable() or path != path.strip():
        return "its name holds a control character or a stray space; rename it"
    if PureWindowsPath(path).anchor or path.partition("/")[0] == "..":
        return "it lies outside the repository; pin a file inside it"
    return None


def _problem(workspace: Workspace, path: str) -> str | None:
    if problem := _lexical(path):
        return problem
    if not workspace.contains(Path(path)):
        return "a symlink leads out of the repository; pin a file inside it"
    if is_secret_file(path) or is_secret_file(_target(workspace, path)):
        return "it may hold secrets; pin a file that describes it instead"
    if os.path.isdir(workspace.root / path):
        return "it is a folder; pin its files one by one"
    return None if os.path.exists(workspace.root / path) else MISSING
