"""Work out which files a rule file applies to."""

import re
from collections.abc import Mapping
from typing import Any

from hardwon.plugin import split_list

_GLOB_KEYS = ("globs", "paths", "applyto")
# A rule file applies to the folder that contains it, or that contains its tool's dot-folder.
_FOLDER = re.compile(
    r"(?i)(.*?)(?:^|/)(?:\.(?:claude|cursor|windsurf|github|gemini|codex)/.+|\.\w+rules"
    r"|(?:agents?|claude|gemini)(?:\.local|\.override)?\.md)"
)


def scope_of(front: Mapping[str, Any], path: str) -> tuple[str, ...]:
    """Return the patterns that the whole file applies to. None at all means everywhere."""
    match = _FOLDER.fullmatch(path)
    folder = f"{match[1]}/" if match and match[1] else ""
    globs: list[str] = []
    if str(front.get("alwaysapply")).lower() != "true":
        for value in map(front.get, _GLOB_KEYS):
            items = value if isinstance(value, list) else [value]
            globs += [glob for item in items if isinstance(item, str) for glob in split_list(item)]
    patterns = [_pattern(glob, folder) for glob in globs if glob not in ("*", "**", "**/*")]
    if all(pattern.startswith("!") for pattern in patterns) and (folder or patterns):
        patterns.insert(0, folder or "*")
    return tuple(patterns)


def _pattern(glob: str, folder: str) -> str:
    """Convert another tool's glob, relative to `folder`, to a record's pattern."""
    if glob.startswith("!"):
        return "!" + _pattern(glob.lstrip("!"), folder)
    glob = re.sub(r"\{([^{},]*)\}", r"\1", glob.replace("\\", "/"))
    # A record's pattern has no `?` or `[ab]`. A whole name in brackets is a route, as in `[id]/`.
    glob = re.sub(r"\?|\[(?:[!^][^\]/]+|(?:\w-\w)+)\]", "*", glob)
    glob = re.sub(r"(?<=[^/\[])\[(\w+)\]|\[(\w+)\](?=\w)", _alternatives, glob)
    if "/" not in glob:
        return glob if "*" in glob and not folder else f"{folder}**/{glob}"
    glob = glob.removeprefix("./").lstrip("/")
    glob = glob if glob.startswith(folder) else folder + glob
    return glob if "/" in glob else f"/{glob}"


def _alternatives(match: re.Match[str]) -> str:
    letters = match[1] or match[2]
    return "{" + ",".join(letters) + "}" if letters[1:] else letters
