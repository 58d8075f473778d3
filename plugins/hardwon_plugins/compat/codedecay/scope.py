"""CodeDecay's matchers in hardwon's terms.

There, a pattern without `*` is any part of a path. One with `*` is the whole path, and nothing
else in it is special.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from hardwon.plugin import matches
from hardwon_plugins.compat.codedecay.entries import Entry


def scope_of(entry: Entry) -> dict[str, list[str]]:
    """The files, areas and routes of a record."""
    return {
        "files": [own for theirs in entry.texts("files") for own in translate(theirs)],
        "areas": entry.texts("areas"),
        "routes": routes(entry.texts("productPaths")),
    }


def translate(pattern: str) -> list[str]:
    """The patterns that match what this one matches in CodeDecay.

    A plain path is kept beside the glob that finds it anywhere, since it ranks as the narrow
    scope that it is, and `verify` can follow it.
    """
    # Each of these starts means something here, and nothing there.
    marked = pattern.startswith(("./", "!")) or pattern == "."
    if "*" in pattern:
        glob = _glob(f"*{pattern}" if marked else pattern)
        return [glob if "/" in glob or glob.startswith("*") else f"/{glob}"]
    anywhere = _glob(f"*{pattern}*")
    if marked or pattern.startswith("/") or anywhere != f"*{pattern}*":
        return [anywhere]
    return [pattern, anywhere] if "/" in pattern else [pattern]


def _glob(pattern: str) -> str:
    # A comma between braces cannot be escaped, so a star stands in for it.
    pattern = re.sub(r"\{[^{}]*\}", lambda braces: braces[0].replace(",", "*"), pattern)
    return re.sub(r"\*+", "*", pattern)


def simplified(patterns: Sequence[str], files: Sequence[str]) -> tuple[str, ...]:
    """The patterns, less each glob that finds no more of `files` than its plain path does."""
    needless = {
        f"*{path}*"
        for path in patterns
        if "*" not in path and all(matches(path, file) for file in files if path in file)
    }
    return tuple(pattern for pattern in patterns if pattern not in needless)


def routes(urls: Iterable[str]) -> list[str]:
    """URLs or paths as routes: no host, query, fragment or closing slash."""
    paths = (re.split("[?#]", url, maxsplit=1)[0].strip() for url in urls if url)
    return [re.sub(r"^[\w+.-]+://[^/]*", "", path).rstrip("/") or "/" for path in paths]
