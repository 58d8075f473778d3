"""Following a file through a chain of renames, backwards or forwards."""

from collections.abc import Callable, Iterable, Mapping


def former_names(
    files: Iterable[str], renames_to: Callable[[set[str]], Iterable[tuple[str, str]]]
) -> dict[str, str]:
    """Map each earlier name of these files to the name that the file has now.

    `renames_to(paths)` returns the `(old, new)` pairs whose new name is one of `paths`.
    """
    current = {path: path for path in files}
    latest = set(current)
    while latest:
        older = {old: current[new] for old, new in renames_to(latest) if old not in current}
        current |= older
        latest = set(older)
    return {old: new for old, new in current.items() if old != new}


def current_name(
    path: str, renames: Mapping[str, str], exists: Callable[[str], bool]
) -> str | None:
    """Follow `renames` (old to new) from a missing file, and return the first name that exists."""
    seen = set()
    while path in renames and path not in seen:
        seen.add(path)
        if exists(path := renames[path]):
            return path
    return None
