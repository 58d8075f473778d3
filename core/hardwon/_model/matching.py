"""Matching paths and routes against a record's scope, without backtracking."""

import re
from collections.abc import Iterable
from functools import lru_cache

MAX_PATTERN = 1024
MAX_ALTERNATIVES = 256
MAX_EXPANDED = 10_000


def normalize_patterns(patterns: Iterable[str]) -> tuple[str, ...]:
    """Return the stored form of a scope. Raise ValueError if it would slow every recall down."""
    found, expanded = [], 0
    for pattern in filter(None, map(normalize_pattern, patterns)):
        found.append(pattern)
        if (expanded := expanded + len(_expand_alternatives(pattern))) > MAX_EXPANDED:
            raise ValueError(f"expands to more than {MAX_EXPANDED:,} patterns, so use wider ones")
    return tuple(dict.fromkeys(found))


def normalize_pattern(pattern: str) -> str:
    """Return the stored form of a file pattern. Raise ValueError if it exceeds the limits."""
    if len(pattern) > MAX_PATTERN:
        raise ValueError(f"holds a pattern longer than {MAX_PATTERN:,} characters")
    if pattern.lstrip().startswith("!"):
        excluded = normalize_pattern(pattern.lstrip("! \t\n").lstrip())
        return excluded and f"!{excluded}"
    pattern = re.sub("/+", "/", pattern.strip().replace("\\", "/"))
    if pattern in (".", "./", "/"):
        return "*"
    if pattern.startswith(("./", "/")):
        pattern = re.sub(r"^(?:\.?/)+", "", pattern)
        pattern = pattern if "/" in pattern or not pattern else f"/{pattern}"
    _expand_alternatives(pattern)  # Raises if there are too many.
    return pattern


def matches(pattern: str, path: str, *, ignore_case: bool = False) -> bool:
    """Return whether a file pattern matches `path`, which is relative to the repository root."""
    if ignore_case or not (pattern.isascii() and path.isascii()):
        pattern, path = (fold_path(each, ignore_case=ignore_case) for each in (pattern, path))
    if "{" in pattern:  # Most paths lack the text around the braces, and expanding them is slow.
        fixed = re.split(r"[{}*]", pattern)
        if fixed[0].strip("/") not in path or fixed[-1].strip("/") not in path:
            return False
    return any(_match(pieces, path) for pieces in _compile(pattern))


def names_exactly(pattern: str, path: str) -> bool:
    """Return whether a pattern names the file itself, with no wildcard and not by its folder."""
    neighbour = path[: path.rfind("/") + 1] + "\0"
    covered = (matches(pattern, each, ignore_case=True) for each in (path, neighbour))
    return "*" not in pattern and next(covered) and not next(covered)


def fold_path(path: str, *, ignore_case: bool = True) -> str:
    """Return one spelling for a path's accents, composed or not, and for its letter case."""
    if path.isascii():
        return path.lower() if ignore_case else path
    import unicodedata

    return unicodedata.normalize("NFC", path.casefold() if ignore_case else path)


def pattern_roots(pattern: str) -> set[str]:
    """Return the fixed paths that a pattern starts with. Every match is at or below one."""
    return {
        pieces[0] if len(pieces) == 1 else pieces[0].rpartition("/")[0]
        for pieces in _compile(pattern)
    }


def plain_globs(pattern: str) -> list[str]:
    """Expand a pattern to globs of the whole path. Their only wildcard is `*`, for any text."""
    return ["*".join(pieces) for pieces in _compile(pattern)]


def ancestors(path: str) -> list[str]:
    """Return a path and its parent folders: `a/b.py` gives `a/b.py`, `a` and "" for the root."""
    parts = path.split("/")
    return ["/".join(parts[:length]) for length in range(len(parts), -1, -1)]


def anchor_path(anchor: str) -> str:
    """Return the file path of an anchor, without its symbol or line numbers."""
    return re.sub(r":\d+(?:-\d+)?$", "", anchor.partition("::")[0])


def _expand_alternatives(pattern: str) -> list[str]:
    done: list[str] = []
    pending = [pattern]
    while pending:
        if len(done) + len(pending) > MAX_ALTERNATIVES:
            raise ValueError(f"holds a pattern with more than {MAX_ALTERNATIVES} alternatives")
        current = pending.pop()
        braces = re.finditer(r"\{([^{}]*)\}", current) if "{" in current else ()
        if group := next((m for m in braces if "," in m[1]), None):
            before, after = current[: group.start()], current[group.end() :]
            pending += [before + option.strip() + after for option in group[1].split(",")]
        elif "**/" in current:
            before, _, after = current.partition("**/")
            pending += [before + after, f"{before}\0/{after}"]
        else:
            done.append(current.replace("\0", "*"))
    return done


@lru_cache(maxsize=16384)
def _compile(pattern: str) -> tuple[tuple[str, ...], ...]:
    """Expand a pattern to globs that match a whole path, and split each at its stars."""
    globs = []
    for option in filter(None, _expand_alternatives(pattern)):
        if "/" not in pattern:
            globs += [option, f"*/{option}"] if "*" in option else [f"*{option}*"]
        elif option.endswith("/"):
            globs.append(option.lstrip("/") + "*")
        else:
            globs.append(option.lstrip("/"))
            if "*" not in option.rpartition("/")[2]:
                globs.append(option.lstrip("/") + "/*")
    return tuple(tuple(glob.split("*")) for glob in globs)


def _match(pieces: tuple[str, ...], path: str) -> bool:
    if len(pieces) == 1:
        return path == pieces[0]
    if not (path.startswith(pieces[0]) and path.endswith(pieces[-1])):
        return False
    position, end = len(pieces[0]), len(path) - len(pieces[-1])
    for piece in pieces[1:-1]:
        if (position := path.find(piece, position, end)) < 0:
            return False
        position += len(piece)
    return position <= end


def route_matches(route: str, other: str) -> bool:
    """Return whether two routes can match one URL. Either may have `{id}` or `:id` parameters."""
    (method, ours), (other_method, theirs) = _parse_route(route), _parse_route(other)
    if (method and other_method and method != other_method) or len(ours) != len(theirs):
        return False
    return all(a == b or a[0] in "{:" or b[0] in "{:" for a, b in zip(ours, theirs, strict=True))


def _parse_route(route: str) -> tuple[str, list[str]]:
    method, _, path = route.strip().rpartition(" ")
    path = re.sub(r"^\w+://[^/]*", "", re.split("[?#]", path, maxsplit=1)[0])
    return method.strip().upper(), [segment for segment in path.split("/") if segment]
