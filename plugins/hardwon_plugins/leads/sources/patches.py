"""Splitting a commit's patch into its source code, its tests and its changelog entry."""

import re
from functools import cache
from typing import NamedTuple

from hardwon.plugin import is_changelog, is_secret_file, is_source, is_test
from hardwon_plugins.history.unified import parse_diff

_ROLES = {"changelog": is_changelog, "test": is_test, "source": is_source}
_NO_CODE = re.compile(r"\s*+(?:#+ |//|/\*|\*[ /]|-- |\W*+$)")
_MAX_LINE = 300


class PatchedFile(NamedTuple):
    """One file of a patch. Each hunk is a list of lines that starts with its `@@` line."""

    path: str
    role: str
    hunks: list[list[str]]

    def lines(self, sign: str) -> list[str]:
        """Return the added (`+`) or the removed (`-`) lines, without that sign."""
        return [line[1:] for hunk in self.hunks for line in hunk if line.startswith(sign)]

    def code(self, sign: str) -> list[str]:
        """Return those of the lines that are more than a comment or brackets, stripped."""
        return [line.strip() for line in self.lines(sign) if not _NO_CODE.match(line)]

    @property
    def is_new(self) -> bool:
        return any(hunk[0].startswith("@@ -0,0 ") for hunk in self.hunks)


@cache
def role_of(path: str) -> str:
    """Return `source`, `test`, `changelog` or `other`."""
    if is_secret_file(path) or path.startswith(".hardwon/"):
        return "other"
    return next((role for role, fits in _ROLES.items() if fits(path)), "other")


def split_patch(patch: bytes) -> list[PatchedFile]:
    """Return the text files of a patch that has no `a/` and `b/` before its paths."""
    files = []
    for file in parse_diff(patch):
        role = role_of(file.path)
        hunks = [] if role == "other" else [_bounded([h.header, *h.lines]) for h in file.hunks]
        files.append(PatchedFile(file.path, role, hunks))
    return files


def _bounded(data: list[bytes]) -> list[str]:
    """Drop a very long line whole, since a cut could leave half of a secret unrecognised."""
    lines = filter(None, b"\n".join(data).decode("utf-8", "replace").split("\n"))
    return [x.rstrip() or " " if len(x) <= _MAX_LINE else f"{x[0]}[a long line]" for x in lines]
