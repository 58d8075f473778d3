"""Pinned files: which there are, and which may be read."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, NamedTuple

from hardwon._base.errors import InputError, NotFoundError, UsageError, Warn
from hardwon._plugins.protocols import PinSource
from hardwon._store.store import Store
from hardwon._system.files import file_version, read_text
from hardwon._system.secret_files import is_secret_file
from hardwon._system.workspace import Workspace

if TYPE_CHECKING:
    from hardwon._sessions.pin_watch import PinChange, Watcher
    from hardwon._write.writer import Writer

MAX_PINS = 100

_OURS = ".hardwon/"
_Pins = list["Pin"]  # Within the class Pins, `list` is a method.


class Pin(NamedTuple):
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


class Pins:
    """The pins of every provider. Each is checked again whenever its file is read."""

    def __init__(self, writer: Writer) -> None:
        self._writer, self._store, self._workspace = writer, writer.store, writer.store.workspace

    def list(self) -> _Pins:
        """Every pin, in the order in which it was added."""
        return _all_checked(self._store)

    def add(self, *paths: str | os.PathLike[str], tier: str = "private") -> _Pins:
        """Pin text files, all or none: for this user or, in the tier `project`, for the team."""
        if tier not in ("private", "project"):
            raise UsageError(f'no pin is kept in a tier "{tier}"; choose private or project')
        workspace = self._workspace
        wanted = [
            workspace.relative(path) or os.path.abspath(workspace.cwd / path) for path in paths
        ]
        for pin in _checked(workspace, [Pin(path, tier, _OURS) for path in wanted]):
            if pin.problem:
                raise InputError(f"{pin.path}: cannot be pinned, as {pin.problem}")
            read_text(workspace.root / pin.path, name=pin.path)
        with self._writer.locked():
            if len({*wanted, *(pin.path for pin in listed(self._store))}) > MAX_PINS:
                raise InputError(f"that would be more than {MAX_PINS} pins; remove some first")
            for path in wanted:
                self._store.registry.local.instance.pin(path, tier)
        return [pin for pin in _own(self._store) if pin.path in wanted and pin.tier == tier]

    def remove(self, *paths: str | os.PathLike[str]) -> _Pins:
        """Unpin files, whether or not they still exist."""
        store = self._store
        with self._writer.locked():
            own, every = ({pin.path: pin for pin in pins} for pins in (_own(store), listed(store)))
            removed = []
            for given in (os.fspath(path) for path in paths):
                path = next((p for p in (self._workspace.relative(given), given) if p in every), "")
                if not path:
                    raise NotFoundError(f"{given} is not pinned; `hardwon pin list` shows what is")
                if path not in own:
                    raise UsageError(_read_only(every[path]))
                removed.append(own[path])
            for pin in removed:
                store.registry.local.instance.unpin(pin.path)
        for pin in listed(store):
            if any(pin.path == each.path for each in removed):
                store.warn(_read_only(pin))
        return removed

    def watch(self, on_change: Callable[[PinChange], None], *, debounce: float = 0.3) -> Watcher:
        """Report each pinned file that changes or is deleted, from a thread, until closed.

        A burst of writes is one report, made once the file has been still for `debounce` seconds.
        """
        from hardwon._sessions.pin_watch import Watcher

        return Watcher(self._store, on_change, debounce)


def import_pins(
    writer: Writer, found: Iterable[tuple[str, str]], warn: Warn, *, apply: bool
) -> _Pins:
    """Copy another tool's pins, each a path and the list that names it. Return the new ones.

    Pins from a committed list go to the team's list, so they can still name only tracked files.
    """
    store = writer.store
    workspace, pins = store.workspace, [Pin(_normal(path), "", name) for path, name in found]
    committed = _committed(workspace, {pin.source for pin in pins})
    held, new = {pin.path for pin in _own(store)}, []
    for pin in (pin for pin in pins if pin.path not in held):
        full = f"there are {MAX_PINS} pins already; remove some" * (len(held) >= MAX_PINS)
        if problem := _forbidden(workspace, pin.path) or full:
            warn(f"{pin.source}: the pin {pin.path} is not imported, as {problem}")
        else:
            held.add(pin.path)
            new.append(pin._replace(tier="project" if pin.source in committed else "private"))
    if apply and new:
        with writer.locked():
            for pin in new:
                store.registry.local.instance.pin(pin.path, pin.tier)
    return new


def _all_checked(store: Store) -> _Pins:
    chosen: dict[str, Pin] = {}
    for pin in _checked(store.workspace, listed(store)):
        if pin.path not in chosen or chosen[pin.path].problem:
            chosen[pin.path] = pin
    return [*chosen.values()]


def listed(store: Store) -> _Pins:
    """What the lists say, unchecked. This reads no pinned file and runs nothing."""
    pins = list(dict.fromkeys(store.registry.collect(PinSource, lambda each: _of(each, store))))
    paths = list(dict.fromkeys(pin.path for pin in pins))
    if len(paths) > MAX_PINS:
        store.warn(f"{pins[-1].source}: pins after the first {MAX_PINS} are ignored; remove some")
    kept = set(paths[:MAX_PINS])
    return [pin for pin in pins if pin.path in kept]


def _own(store: Store) -> _Pins:
    return _of(store.registry.local.instance, store)


def _of(provider: PinSource, store: Store) -> _Pins:
    workspace = store.workspace
    return [
        Pin(
            _normal(path),
            "private" if source.is_relative_to(workspace.private) else "project",
            workspace.display(source),
        )
        for path, source in provider.pins(store.warn)
    ]


def _normal(path: str) -> str:
    return os.path.normpath(path.replace("\\", "/")).replace(os.sep, "/")


def _read_only(pin: Pin) -> str:
    return f"{pin.path} is pinned in {pin.source}, which hardwon only reads; remove it there"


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
    from hardwon._model.redact import redact

    wanted, texts = set(paths), {}
    for pin in _all_checked(store):
        if pin.path in wanted and pin.problem:
            store.warn(f"{pin.source}: the pin {pin.path} is left out, as {pin.problem}")
        elif pin.path in wanted:
            try:
                text = read_text(store.workspace.root / pin.path, name=pin.path)
            except InputError as error:
                store.warn(f"{error}, or unpin it")
            else:
                texts[pin.path] = redact(text, addresses=False)[0]
    return texts


def _checked(workspace: Workspace, pins: _Pins) -> _Pins:
    """The pins, each with its problem if it has one."""
    pins = [pin._replace(problem=_problem(workspace, pin.path)) for pin in pins]
    shared = [pin for pin in pins if pin.tier == "project" and not pin.problem]
    committed = _committed(workspace, {pin.source for pin in shared})
    # Whoever commits a list must not thereby read what is only on this user's disk.
    names = {p: {p.path, _target(workspace, p.path)} for p in shared if p.source in committed}
    tracked = _git_files(workspace, set().union(*names.values()), "--cached")
    problem = "a shared pin may name only a file that git tracks; add it, or pin it privately"
    return [p._replace(problem=problem) if names.get(p, set()) - tracked else p for p in pins]


def _committed(workspace: Workspace, lists: set[str]) -> set[str]:
    """The lists that may have come with the repository, or will go with it."""
    if not workspace.git_dir:
        return set()
    ours = {name for name in lists if name.startswith(_OURS)}
    others = {name for name in lists - ours if os.path.lexists(workspace.root / name)}
    # Asking what is untracked, and not what is tracked, counts links and submodules as committed.
    plain = {name for name in others if _target(workspace, name) == name}
    return (ours | others) - _git_files(workspace, plain, "--others")


def _git_files(workspace: Workspace, paths: set[str], which: str) -> set[str]:
    asked = ("ls-files", "-z", which, "--", *sorted(paths))
    return set(workspace.git(*asked, check=False).split("\0")) - {""} if paths else set()


def _target(workspace: Workspace, path: str) -> str:
    return workspace.display(Path(os.path.realpath(workspace.root / path)))


def _lexical(path: str) -> str | None:
    if not path.isprintable() or path != path.strip():
        return "its name holds a control character or a stray space; rename it"
    if PureWindowsPath(path).anchor or path.partition("/")[0] == "..":
        return "it lies outside the repository; pin a file inside it"
    return None


def _forbidden(workspace: Workspace, path: str) -> str | None:
    if problem := _lexical(path):
        return problem
    if not workspace.contains(Path(path)):
        return "a symlink leads out of the repository; pin a file inside it"
    if is_secret_file(path) or is_secret_file(_target(workspace, path)):
        return "it may hold secrets; pin a file that describes it instead"
    return None


def _problem(workspace: Workspace, path: str) -> str | None:
    if problem := _forbidden(workspace, path):
        return problem
    if os.path.isdir(workspace.root / path):
        return "it is a folder; pin its files one by one"
    return (
        None if os.path.exists(workspace.root / path) else "there is no such file; check the path"
    )
