"""Find the files named in a prompt or a shell command, as absolute paths."""

import itertools
import os
import re
from collections.abc import Iterable, Iterator

_MAX_FILES = 50
_SEARCH_PROGRAMS = ("grep", "egrep", "rg", "ag", "ack", "Select-String")
_FOLDER_WORDS = ("cd", "pushd", "set-location", "push-location", "-c", "--git-dir", "--directory")
_PATTERN_OPTIONS = ("-name", "-iname", "--include", "--exclude", "--glob", "-g")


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
    return unique_paths(found)


def in_command(command: str, cwd: str) -> tuple[str, ...]:
    """Return the files that a shell command names, matches or searches. Nothing is run."""
    found: list[str] = []
    folder, searching = cwd, False
    for before, word in itertools.pairwise(["", *_words(command)]):
        # A change of folder may have ended with its subshell. Git names a file as `REV:path`.
        names = dict.fromkeys(map(_strip_location, (word, word.rpartition(":")[2] or word)))
        paths = [os.path.join(base, name) for name in names for base in (folder, cwd)]
        searching = word in _SEARCH_PROGRAMS or (searching and word not in ";&|")
        if before in ("cd", "pushd", "-C"):
            folder = next(filter(os.path.isdir, paths), folder)
        elif file := next(filter(os.path.isfile, paths), ""):
            found.append(file)
        elif "*" in word and before not in _PATTERN_OPTIONS:
            found += _matching(word, folder)
        elif searching and word.strip("./") and os.path.isdir(paths[0]):
            found += _files_in(paths[0])
    return unique_paths(found)


def folders_in(command: str, cwd: str) -> list[str]:
    """Return the folders in which a part of a shell command may run, and perhaps some more."""
    found = [nearest_folder(cwd)]
    for before, word in itertools.pairwise(_words(command)):
        if before.lower() in _FOLDER_WORDS and len(found) < _MAX_FILES:
            name = os.path.expanduser(word.replace("$HOME", "~", 1).replace("\\", "/"))
            paths = (os.path.normpath(os.path.join(base, name)) for base in found)
            found = list(dict.fromkeys([*found, *filter(os.path.isdir, paths)]))
    return found


def written_file(path: str, *, follow: bool = True) -> str:
    """Return a file's real path. Deleting or moving a symlink does not `follow` it."""
    folder, name = os.path.split(path)
    return os.path.realpath(path) if follow else os.path.join(os.path.realpath(folder), name)


def nearest_folder(path: str) -> str:
    """Return the path if it is a folder, or else its nearest parent that exists."""
    while not os.path.isdir(path) and path != os.path.dirname(path):
        path = os.path.dirname(path)
    return path


def unique_paths(paths: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(os.path.normpath, paths)))[:_MAX_FILES]


def _matching(pattern: str, folder: str) -> list[str]:
    """Return the files that a pattern names. Wildcards in its folders could take long to follow."""
    import glob

    if os.path.dirname(pattern).count("*") > 1 or not pattern.strip("*"):
        return []
    names = itertools.islice(glob.iglob(pattern, root_dir=folder), _MAX_FILES)
    return sorted(filter(os.path.isfile, (os.path.join(folder, name) for name in names)))


def _files_in(folder: str) -> list[str]:
    """Return a small folder's files. For a large one, return `*`, which only wide scopes cover."""
    walk = itertools.islice(os.walk(folder), _MAX_FILES)
    every = (os.path.join(parent, name) for parent, _, names in walk for name in sorted(names))
    files = list(itertools.islice(every, _MAX_FILES + 1))
    return files if len(files) <= _MAX_FILES else [os.path.join(folder, "*")]


def _words(command: str) -> Iterator[str]:
    """Yield a command's words. Quoted text is also split, as it may be a script for `sh -c`."""
    pattern = r"""'([^']*)'|"([^"]*)"|((?:\\[ ()]|[^\s'"|;&<>()=])+|[;&|])"""
    for single, double, bare in re.findall(pattern, command):
        if quoted := single or double:
            yield quoted
            yield from (word for word in _words(quoted) if word != quoted)
        elif bare:
            yield re.sub(r"\\([ ()\[\]])", r"\1", bare)


def _strip_location(name: str) -> str:
    """Strip a line number or symbol, as in `a.py:12`, `a.py#L12` or `a.py::test_b`."""
    return re.split(r"::|:\d|#L\d", name, maxsplit=1)[0]
