"""Find the files named in a prompt, a shell command or a patch, as absolute paths."""

import itertools
import os
import re
from collections.abc import Iterable, Iterator

_MAX_FILES = 50
_PATCH_HEADERS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


def in_prompt(prompt: str, cwd: str) -> tuple[str, ...]:
    """Return the files that a prompt names, including new ones in an existing folder."""
    # A name may hold a space if that is escaped, or if the name is quoted.
    words = re.split(r"[\s`'\"(),;<>?!]+", prompt.replace("\\ ", "\0"))
    quoted = (part for mark in '`"' for part in prompt.split(mark)[1::2])
    words += [part for part in quoted if os.path.isfile(os.path.join(cwd, part))]
    if not prompt.isascii():  # Some scripts put no space around a file's name.
        words += re.findall(r"[\w./-]+", prompt, re.ASCII)
    found = []
    for word in words:
        name = _strip_location(word.lstrip("@").rstrip(".:").replace("\0", " "))
        if "." in name or "/" in name:
            path = os.path.join(cwd, name)
            new = "/" in name and os.path.splitext(name)[1]
            if os.path.isfile(path) or (new and os.path.isdir(os.path.dirname(path))):
                found.append(path)
    return _unique_paths(found)


def in_command(command: str, cwd: str) -> tuple[str, ...]:
    """Return the words of a shell command that are files. Nothing is expanded or run."""
    found: list[str] = []
    folder = cwd
    for before, word in itertools.pairwise(["", *_words(command)]):
        # A change of folder may have ended with its subshell.
        paths = [os.path.join(base, _strip_location(word)) for base in (folder, cwd)]
        if before in ("cd", "pushd", "-C"):
            folder = next(filter(os.path.isdir, paths), folder)
        found += itertools.islice(filter(os.path.isfile, paths), 1)
    return _unique_paths(found)


def in_patch(patch: str, cwd: str) -> tuple[str, ...]:
    """Return the files that a Codex patch adds, changes, moves or deletes."""
    heads = (line for line in patch.split("\n") if line.startswith(_PATCH_HEADERS))
    return _unique_paths(os.path.join(cwd, line.partition(": ")[2].strip()) for line in heads)


def _words(command: str) -> Iterator[str]:
    """Yield a command's words. Quoted text is also split, as it may be a script for `sh -c`."""
    pattern = r"""'([^']*)'|"([^"]*)"|((?:\\[ ()]|[^\s'"|;&<>()=])+)"""
    for single, double, bare in re.findall(pattern, command):
        if quoted := single or double:
            yield quoted
            yield from _words(quoted)
        elif bare:
            yield re.sub(r"\\([ ()\[\]])", r"\1", bare)


def _strip_location(name: str) -> str:
    """Strip a line number or symbol, as in `a.py:12`, `a.py#L12` or `a.py::test_b`."""
    return re.split(r"::|:\d|#L\d", name, maxsplit=1)[0]


def _unique_paths(paths: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(os.path.normpath, paths)))[:_MAX_FILES]
