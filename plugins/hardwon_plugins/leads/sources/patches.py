"""Splitting a commit's patch into its source code, its tests and its changelog entry."""

import re
from typing import NamedTuple

from hardwon.kernel import parse_diff
from hardwon.plugin import is_secret_file

_ROLES = {  # The first that matches a path gives its role. Any other file is source.
    "changelog": re.compile(r"(?i)(?:^|/)\.?(?:change(?:log|s|sets?)|news|history)(?:[./]|$)"),
    "test": re.compile(
        r"(?:^|/)(?:tests?|testing|__tests__|specs?|testdata|e2e)/|(?:^|/)test_[^/]*$"
        r"|(?:[_.-](?:tests?|spec)|[a-z]Tests?)\.\w+$"
    ),
    "other": re.compile(
        r"(?i)(?:^|/)(?:docs?|examples?|vendor|node_modules)/|\.(?:mdx?|rst|adoc|svg|snap|lock|po)$"
        r"|(?:^|/)(?:authors|thanks|readme|release.notes|go\.sum)[^/]*$|-lock\.\w+$|\.min\.\w+$"
        r"|(?:^|/)\.(?:gitignore|mailmap)$"
    ),
}
_COMMENT = re.compile(r"\s*+(?:#+ |//+ ?|/\*+ ?|\* |-- )(?=.*\w+ \w+ \w+)")
_MAX_LINE = 300


class FileChange(NamedTuple):
    """One file of a patch. Each hunk is a list of lines that starts with its `@@` line."""

    path: str
    role: str
    hunks: list[list[str]]

    def lines(self, sign: str) -> list[str]:
        """Return the added (`+`) or the removed (`-`) lines, without that sign."""
        return [line[1:] for hunk in self.hunks for line in hunk if line.startswith(sign)]

    @property
    def new_comments(self) -> list[str]:
        old = set(map(str.strip, self.lines("-")))
        return [
            line for line in self.lines("+") if _COMMENT.match(line) and line.strip() not in old
        ]


def role_of(path: str) -> str:
    """Return `source`, `test`, `changelog` or `other`."""
    if is_secret_file(path) or path.startswith(".hardwon/"):
        return "other"
    return next((role for role, pattern in _ROLES.items() if pattern.search(path)), "source")


def split_patch(patch: bytes) -> list[FileChange]:
    """Return the text files of a patch that has no `a/` and `b/` before its paths."""
    files = []
    for file in parse_diff(patch):
        hunks = [[_bounded(x) for x in (h.header, *h.lines) if x] for h in file.hunks]
        files.append(FileChange(file.path, role_of(file.path), hunks))
    return files


def _bounded(data: bytes) -> str:
    """Drop a very long line whole, since a cut could leave half of a secret unrecognised."""
    line = data.decode("utf-8", "replace")
    return line.rstrip() or " " if len(line) <= _MAX_LINE else f"{line[0]}[a long line]"
