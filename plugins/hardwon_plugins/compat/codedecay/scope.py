"""Translate CodeDecay's file patterns and routes into hardwon's.

In CodeDecay, a pattern without `*` matches any part of a path. A pattern with `*` must match the
whole path, and has no other special characters.
"""

import re
from collections.abc import Iterable, Sequence

from hardwon.plugin import matches
from hardwon_plugins.compat.codedecay.entries import Entry


def read_scope(entry: Entry) -> dict[str, list[str]]:
    """Return an entry's files, areas and routes, as fields of a record."""
    return {
        "files": [glob for pattern in entry.texts("files") for glob in translate(pattern)],
        "areas": entry.texts("areas"),
        "routes": to_routes(entry.texts("productPaths")),
    }


def translate(pattern: str) -> list[str]:
    """Return hardwon patterns that match the same paths as a CodeDecay pattern.

    A plain path is kept beside its `*path*` glob, because it ranks higher and `verify` checks it.
    """
    # These prefixes have a meaning in hardwon, and none in CodeDecay.
    special_prefix = pattern.startswith(("./", "!")) or pattern == "."
    if "*" in pattern:
        glob = _glob(f"*{pattern}" if special_prefix else pattern)
        return [glob if "/" in glob or glob.startswith("*") else f"/{glob}"]
    anywhere = _glob(f"*{pattern}*")
    if special_prefix or pattern.startswith("/") or anywhere != f"*{pattern}*":
        return [anywhere]
    return [pattern, anywhere] if "/" in pattern else [pattern]


def _glob(pattern: str) -> str:
    # A comma between braces cannot be escaped, so match it with a star.
    pattern = re.sub(r"\{[^{}]*\}", lambda braces: braces[0].replace(",", "*"), pattern)
    return re.sub(r"\*+", "*", pattern)


def drop_needless_globs(patterns: Sequence[str], files: Sequence[str]) -> tuple[str, ...]:
    """Remove each `*path*` glob that matches no more of `files` than the plain path does."""
    needless = {
        f"*{path}*"
        for path in patterns
        if "*" not in path and all(matches(path, file) for file in files if path in file)
    }
    return tuple(pattern for pattern in patterns if pattern not in needless)


def to_routes(urls: Iterable[str]) -> list[str]:
    """Return URLs or paths as routes, without host, query, fragment or trailing slash."""
    paths = (re.split("[?#]", url, maxsplit=1)[0].strip() for url in urls if url)
    return [re.sub(r"^[\w+.-]+://[^/]*", "", path).rstrip("/") or "/" for path in paths]
