"""Adding, removing and reading pinned files, with the checks on what may be read."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from hardwon import InputError, NotFoundError, Record, UsageError
from hardwon.kernel import Kernel, replace
from hardwon.plugin import Proposal, Workspace, is_secret_file, read_text
from hardwon_plugins.sessions.pin_list import (
    MAX_PINS,
    Pin,
    listed_pins,
    name_problem,
    normalize_path,
    provider_pins,
)

if TYPE_CHECKING:
    from hardwon_plugins.learners.learning import Learned
    from hardwon_plugins.sessions.pin_watch import PinChange, Watcher

_TEAM_FOLDER = ".hardwon/"
_Pins = list[Pin]  # Within the class Pins, `list` is a method.


class Pins:
    """Lists, adds, removes and watches pinned files. Get one from `Memory.pins`."""

    def __init__(self, kernel: Kernel) -> None:
        self._kernel, self._workspace = kernel, kernel.workspace

    def list(self) -> _Pins:
        """Return every pin, in the order in which they were added."""
        return _checked_pins(self._kernel)

    def add(self, *paths: str | os.PathLike[str], tier: str = "private") -> _Pins:
        """Pin text files for this user, or for the team with `tier="project"`. All or none."""
        if tier not in ("private", "project"):
            raise UsageError(f'no pin is kept in a tier "{tier}"; choose private or project')
        workspace = self._workspace
        wanted = [
            workspace.relative(path) or os.path.abspath(workspace.cwd / path) for path in paths
        ]
        for pin in _with_problems(workspace, [Pin(path, tier, _TEAM_FOLDER) for path in wanted]):
            if pin.problem:
                raise InputError(f"{pin.path}: cannot be pinned, as {pin.problem}")
            read_text(workspace.root / pin.path, name=pin.path)
        with self._kernel.locked():
            if len({*wanted, *(pin.path for pin in listed_pins(self._kernel))}) > MAX_PINS:
                raise InputError(f"that would be more than {MAX_PINS} pins; remove some first")
            for path in wanted:
                self._kernel.registry.local.instance.pin(path, tier)
        return [pin for pin in _local_pins(self._kernel) if pin.path in wanted and pin.tier == tier]

    def remove(self, *paths: str | os.PathLike[str]) -> _Pins:
        """Unpin files, whether or not they still exist."""
        kernel = self._kernel
        with kernel.locked():
            own = {pin.path: pin for pin in _local_pins(kernel)}
            every = {pin.path: pin for pin in listed_pins(kernel)}
            removed = []
            for given in (os.fspath(path) for path in paths):
                path = next((p for p in (self._workspace.relative(given), given) if p in every), "")
                if not path:
                    raise NotFoundError(f"{given} is not pinned; `hardwon pin list` shows what is")
                if path not in own:
                    raise UsageError(_read_only_message(every[path]))
                removed.append(own[path])
            for pin in removed:
                kernel.registry.local.instance.unpin(pin.path)
        for pin in listed_pins(kernel):
            if any(pin.path == each.path for each in removed):
                kernel.warn(_read_only_message(pin))
        return removed

    def watch(self, on_change: Callable[[PinChange], None], *, debounce: float = 0.3) -> Watcher:
        """Call `on_change` from a thread whenever a pinned file changes or is deleted.

        A burst of writes gives one call, once the file is unchanged for `debounce` seconds.
        """
        from hardwon_plugins.sessions.pin_watch import Watcher

        return Watcher(self._kernel, on_change, debounce)


def with_pins(kernel: Kernel, learned: Learned, found: Iterable[tuple[str, str]]) -> Learned:
    """Import another tool's pins, each a path and the list that names it, and report the new ones.

    Pins from a committed list go to the team's list, so they can still name only tracked files.
    """
    sources = [(normalize_path(path), source) for path, source in found]
    committed = _committed_lists(kernel.workspace, {source for _, source in sources})
    pinned, new, warnings = {pin.path for pin in _local_pins(kernel)}, [], []
    for path, source in (each for each in sources if each[0] not in pinned):
        full = f"there are {MAX_PINS} pins already; remove some" if len(pinned) >= MAX_PINS else ""
        if problem := _safety_problem(kernel.workspace, path) or full:
            warnings.append(f"{source}: the pin {path} is not imported, as {problem}")
        else:
            pinned.add(path)
            new.append(Pin(path, "project" if source in committed else "private", source))
    if learned.applied and new:
        with kernel.locked():
            for pin in new:
                kernel.registry.local.instance.pin(pin.path, pin.tier)
    shown = (Record(id=f"pin:{p.path}", type="pin", title=p.path, tier=p.tier) for p in new)
    proposals = (*learned.proposals, *(Proposal(r, "Pinned in the imported store") for r in shown))
    return replace(learned, proposals=proposals, warnings=(*learned.warnings, *warnings))


def _checked_pins(kernel: Kernel) -> _Pins:
    chosen: dict[str, Pin] = {}
    for pin in _with_problems(kernel.workspace, listed_pins(kernel)):
        if pin.path not in chosen or chosen[pin.path].problem:
            chosen[pin.path] = pin
    return [*chosen.values()]


def _local_pins(kernel: Kernel) -> _Pins:
    return provider_pins(kernel.registry.local.instance, kernel)


def _read_only_message(pin: Pin) -> str:
    return f"{pin.path} is pinned in {pin.source}, which hardwon only reads; remove it there"


def read_pins(kernel: Kernel, paths: Iterable[str]) -> dict[str, str]:
    """Return the redacted text of each readable pinned file in `paths`, and warn about the rest."""
    from hardwon.plugin import redact

    wanted, texts = set(paths), {}
    for pin in _checked_pins(kernel):
        if pin.path in wanted and pin.problem:
            kernel.warn(f"{pin.source}: the pin {pin.path} is left out, as {pin.problem}")
        elif pin.path in wanted:
            try:
                text = read_text(kernel.workspace.root / pin.path, name=pin.path)
            except InputError as error:
                kernel.warn(f"{error}, or unpin it")
            else:
                texts[pin.path] = redact(text, addresses=False)[0]
    return texts


def _with_problems(workspace: Workspace, pins: _Pins) -> _Pins:
    """Return the pins, with `problem` set on those that must not be read."""
    pins = [pin._replace(problem=_read_problem(workspace, pin.path)) for pin in pins]
    shared = [pin for pin in pins if pin.tier == "project" and not pin.problem]
    committed = _committed_lists(workspace, {pin.source for pin in shared})
    # Whoever commits a list must not thereby read what is only on this user's disk.
    names = {p: {p.path, _real_path(workspace, p.path)} for p in shared if p.source in committed}
    tracked = _git_files(workspace, set().union(*names.values()), "--cached")
    problem = "a shared pin may name only a file that git tracks; add it, or pin it privately"
    return [p._replace(problem=problem) if names.get(p, set()) - tracked else p for p in pins]


def _committed_lists(workspace: Workspace, lists: set[str]) -> set[str]:
    """Return the pin lists that are committed, or are meant to be."""
    if not workspace.git_dir:
        return set()
    ours = {name for name in lists if name.startswith(_TEAM_FOLDER)}
    others = {name for name in lists - ours if os.path.lexists(workspace.root / name)}
    # Asking what is untracked, and not what is tracked, counts links and submodules as committed.
    plain = {name for name in others if _real_path(workspace, name) == name}
    return (ours | others) - _git_files(workspace, plain, "--others")


def _git_files(workspace: Workspace, paths: set[str], which: str) -> set[str]:
    asked = ("ls-files", "-z", which, "--", *sorted(paths))
    return set(workspace.git(*asked, check=False).split("\0")) - {""} if paths else set()


def _real_path(workspace: Workspace, path: str) -> str:
    return workspace.display(Path(os.path.realpath(workspace.root / path)))


def _safety_problem(workspace: Workspace, path: str) -> str | None:
    if problem := name_problem(path):
        return problem
    if not workspace.contains(Path(path)):
        return "a symlink leads out of the repository; pin a file inside it"
    if is_secret_file(path) or is_secret_file(_real_path(workspace, path)):
        return "it may hold secrets; pin a file that describes it instead"
    return None


def _read_problem(workspace: Workspace, path: str) -> str | None:
    if problem := _safety_problem(workspace, path):
        return problem
    if os.path.isdir(workspace.root / path):
        return "it is a folder; pin its files one by one"
    exists = os.path.exists(workspace.root / path)
    return None if exists else "there is no such file; check the path"
