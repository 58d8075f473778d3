"""The files that a prompt, a shell command or a patch names, as absolute paths."""

from __future__ import annotations

import itertools
import os
import re
from collections.abc import Iterable, Iterator

_MOST = 50
_PATCH_HEADS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


def in_prompt(prompt: str, cwd: str) -> tuple[str, ...]:
    """The files that a prompt names, and those that it asks to create in an existing folder."""

    def named() -> Iterator[str]:
        # A name may hold a space if that is escaped, or if the name is quoted.
        words = re.split(r"[\s`'\"(),;<>?!]+", prompt.replace("\\ ", "\0"))
        quoted = (part for mark in '`"' for part in prompt.split(mark)[1::2])
        words += [part for part in quoted if os.path.isfile(os.path.join(cwd, part))]
        if not prompt.isascii():  # Some scripts put no space around a file's name.
            words += re.findall(r"[\w./-]+", prompt, re.ASCII)
        for word in words:
            name = _without_place(word.lstrip("@").rstrip(".:").replace("\0", " "))
            if "." in name or "/" in name:
                path = os.path.join(cwd, name)
                new = "/" in name and os.path.splitext(name)[1]
                if os.path.isfile(path) or (new and os.path.isdir(os.path.dirname(path))):
                    yield path

    return _first(named())


def in_command(command: str, cwd: str) -> tuple[str, ...]:
    """The words of a shell command that are files. Nothing is expanded or run."""

    def named(folder: str) -> Iterator[str]:
        for before, word in itertools.pairwise(["", *_words(command)]):
            # A change of folder may have ended with its subshell.
            paths = [os.path.join(base, _without_place(word)) for base in (folder, cwd)]
            if before in ("cd", "pushd", "-C"):
                folder = next(filter(os.path.isdir, paths), folder)
            yield from itertools.islice(filter(os.path.isfile, paths), 1)

    return _first(named(cwd))


def in_patch(patch: str, cwd: str) -> tuple[str, ...]:
    """The files that one of Codex's patches adds, changes, moves or deletes."""
    heads = (line for line in patch.split("\n") if line.startswith(_PATCH_HEADS))
    return _first(os.path.join(cwd, line.partition(": ")[2].strip()) for line in heads)


def _words(command: str) -> Iterator[str]:
    """A quoted word comes whole and then in parts, since it may be a script for `sh -c`."""
    pattern = r"""'([^']*)'|"([^"]*)"|((?:\\[ ()]|[^\s'"|;&<>()=])+)"""
    for single, double, bare in re.findall(pattern, command):
        if quoted := single or double:
            yield quoted
            yield from _words(quoted)
        elif bare:
            yield re.sub(r"\\([ ()\[\]])", r"\1", bare)


def _without_place(name: str) -> str:
    """`a.py:12`, `a.py#L12` and `a.py::test_b` all name `a.py`."""
    return re.split(r"::|:\d|#L\d", name, maxsplit=1)[0]


def _first(paths: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(os.path.normpath, paths)))[:_MOST]
