"""Searching the working tree, or a commit's tree, with `git grep`. It needs no index."""

import contextlib
import os
import re
from collections.abc import Collection
from functools import cache

from hardwon import GitError, InputError, git
from hardwon.plugin import Workspace, decode, is_secret_file, is_source, read_text
from hardwon_plugins.anchors.content import file_type
from hardwon_plugins.anchors.languages import LANGUAGES
from hardwon_plugins.twins.code import MAX_LINE, Code

_COMMENT = re.compile(r"\s*(?://|/\*|\*(?:\s|/|$)|#\s(?!\s*(?:define|include|if|undef|el))|--\s)")
# Git takes UTF-16 for binary data, by its NULs. So it is also asked for a NUL, in each syntax.
# Perl's is by far the fastest, but git can be built without it.
_SYNTAXES = (("-P", r"\b", r"\x00"), ("-E", "", "[^[:print:][:space:]]"))
_ROW = re.compile(r"(?m)^([^\0\n]+)\0(\d+)\0(.*)|^Binary file (.+) matches$")
_PLAIN = ("-c", "grep.column=false", "-c", "submodule.recurse=false", "--no-literal-pathspecs")


def is_searched(path: str) -> bool:
    return is_source(path) and not is_secret_file(path)


def suffixes_like(path: str) -> frozenset[str]:
    """Return the suffixes of the files that are in the same language as this one."""
    if (language := LANGUAGES.get(file_type(path))) is None:
        return frozenset([file_type(path)])
    family = {end for end, each in LANGUAGES.items() if each.family == language.family}
    return frozenset(family - {"pyi"} | {file_type(path)})  # A stub has no code to get wrong.


class Tree:
    """The project's own source files: those of `commit`, or else those on disk."""

    def __init__(self, workspace: Workspace, commit: str = "") -> None:
        self.workspace, self.commit = workspace, commit
        self._read: dict[str, Code] = {}

    def lines_with(
        self, phrases: Collection[str], suffixes: Collection[str]
    ) -> list[tuple[str, int, str]]:
        """Return the path, number and text of each line that may hold one of the phrases."""
        wanted, prefix = cache(is_searched), self.commit and f"{self.commit}:"
        found, undecoded = list[tuple[str, int, str]](), set[str]()
        for name, number, text, binary in _ROW.findall(self._grep(phrases, suffixes)):
            if wanted(path := (name or binary).removeprefix(prefix)):
                if binary or "\0" in text:
                    undecoded.add(path)
                else:
                    found.append((path, int(number), text))
        found = [row for row in found if row[0] not in undecoded]
        for path, code in self.read(sorted(undecoded)).items():
            found += [(path, number, text) for number, text in enumerate(code.shown, 1)]
        return [row for row in found if 0 < len(row[2]) <= MAX_LINE and not _COMMENT.match(row[2])]

    def _grep(self, phrases: Collection[str], suffixes: Collection[str]) -> str:
        if not phrases:
            return ""
        # The "suffix" of a file such as Makefile is its name.
        files = [f":(icase){start}{end}" for end in suffixes for start in ("*.", "*/", "")]
        where = [self.commit, "--", *files] if self.commit else ["--", *files]
        names = "|".join(sorted(each for each in phrases if each.isidentifier()))
        others = sorted(each for each in phrases if not each.isidentifier())
        spelled = [" *".join(map(re.escape, each.split())) for each in others]
        for syntax, edge, nul in _SYNTAXES:
            pattern = "|".join([*([f"{edge}({names}){edge}"] if names else []), *spelled, nul])
            try:
                options = ("-z", "-n", "--no-color", syntax, "-e", pattern)
                return os.fsdecode(self.workspace.runner.run([*_PLAIN, "grep", *options, *where]))
            except GitError as error:
                if str(error).endswith("failed: "):  # Git found nothing, and said nothing.
                    break
                if not edge:
                    raise
        return ""

    def read(self, paths: Collection[str]) -> dict[str, Code]:
        """Return each of the files. One that cannot be read is empty."""
        missing = [path for path in paths if path not in self._read]
        blobs = git.read_blobs(self.workspace, self.commit, missing) if self.commit else {}
        for path in missing:
            text = ""
            with contextlib.suppress(InputError, OSError):
                if self.commit:
                    text = decode(blobs.get(path, b""), path)
                else:
                    text = read_text(self.workspace.root / path)
            self._read[path] = Code(path, text)
        return {path: self._read[path] for path in paths}
