"""Listing pinned paths and their versions. Every prompt runs this, so it reads no pinned file."""

import os
from pathlib import PureWindowsPath
from typing import NamedTuple

from hardwon.kernel import Kernel
from hardwon.plugin import PinSource, file_version

MAX_PINS = 100


class Pin(NamedTuple):
    """A file whose text is included in every session's context.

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


def listed_pins(kernel: Kernel) -> list[Pin]:
    """Return the pins of every provider, unchecked."""
    found = kernel.registry.collect(PinSource, lambda each: provider_pins(each, kernel))
    pins = list(dict.fromkeys(found))
    paths = list(dict.fromkeys(pin.path for pin in pins))
    if len(paths) > MAX_PINS:
        kernel.warn(f"{pins[-1].source}: pins after the first {MAX_PINS} are ignored; remove some")
    kept = set(paths[:MAX_PINS])
    return [pin for pin in pins if pin.path in kept]


def provider_pins(provider: PinSource, kernel: Kernel) -> list[Pin]:
    workspace = kernel.workspace
    return [
        Pin(
            normalize_path(path),
            "private" if source.is_relative_to(workspace.private) else "project",
            workspace.display(source),
        )
        for path, source in provider.pins(kernel.warn)
    ]


def normalize_path(path: str) -> str:
    return os.path.normpath(path.replace("\\", "/")).replace(os.sep, "/")


def pin_versions(kernel: Kernel) -> dict[str, str]:
    """Return a version for each pinned path that changes with the file. It is empty if missing."""
    found = {}
    for pin in listed_pins(kernel):
        try:
            status = None if name_problem(pin.path) else (kernel.workspace.root / pin.path).stat()
        except OSError:
            status = None
        found[pin.path] = f"{file_version(status)}:{status.st_ino}" if status else ""
    return found


def name_problem(path: str) -> str | None:
    if not path.isprintable() or path != path.strip():
        return "its name holds a control character or a stray space; rename it"
    if PureWindowsPath(path).anchor or path.partition("/")[0] == "..":
        return "it lies outside the repository; pin a file inside it"
    return None
