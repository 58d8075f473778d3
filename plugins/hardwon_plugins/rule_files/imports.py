"""Follow the `@path` imports of a rule file, inside the repository."""

import os
import re
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from hardwon import InputError
from hardwon.kernel import ignore_warning
from hardwon.plugin import Warn, is_prose, is_secret_file, read_text
from hardwon_plugins.rule_files.instruction_imports import MAX_DEPTH, parse_imports

_MAX_IMPORTS = 200
_FROM_ROOT = r"\.(?:cursor|windsurf|github)/"


class RuleText(NamedTuple):
    """A rule file, or a file that it imports.

    Attributes:
        path: Its path from the root.
        text: Its redacted text.
        parent: The file that imports it, if any.
        line: The number of the importing line in `parent`, from 0.
    """

    path: str
    text: str
    parent: str = ""
    line: int = 0


def read_with_imports(root: Path, path: str, warn: Warn) -> list[RuleText]:
    """Return a rule file and then the files that it imports, each once."""
    return list(_Reader(root, warn).read(RuleText(path, "")))


def imported_paths(root: Path, path: str) -> list[str]:
    """Return the paths that a rule file imports at any depth, including missing ones."""
    reader = _Reader(root, ignore_warning)
    try:
        if "@" in read_text(root / path):
            list(reader.read(RuleText(path, "")))
    except InputError:
        return []
    return sorted(reader.seen - {path})


class _Reader:
    def __init__(self, root: Path, warn: Warn) -> None:
        self._root, self._warn = root, warn
        self.seen: set[str] = set()

    def read(self, file: RuleText, depth: int = 0) -> Iterator[RuleText]:
        self.seen.add(file.path)
        real = Path(os.path.realpath(self._root / file.path))
        if not real.is_relative_to(self._root):
            raise InputError(f"{file.path}: a symlink leads out of the repository; copy it in")
        if is_secret_file(file.path) or is_secret_file(real.relative_to(self._root)):
            raise InputError(f"{file.path}: it may hold secrets; describe it in another file")
        text, imports = parse_imports(read_text(real, name=file.path))
        yield file._replace(text=text)
        lines = text.split("\n")
        named = [
            (number, lines[number][start + 1 : end].partition("#")[0])
            for number, spans in imports.items()
            for start, end in spans
        ]
        # Cursor also points at source files with `@`, and `@name` is no file at all.
        for number, typed in (each for each in named if "." in each[1] and is_prose(each[1])):
            try:
                if (path := self._resolve(typed, real, file.path, depth)) not in self.seen:
                    yield from self.read(RuleText(path, "", file.path, number), depth + 1)
            except InputError as error:
                self._warn(f"{file.path}:{number + 1}: @{typed} is not imported: {error}")

    def _resolve(self, typed: str, importer: Path, name: str, depth: int) -> str:
        """Return the path that an import names. Raise InputError if it cannot be followed."""
        given = typed.replace("\\ ", " ").replace("\\", "/")
        # Claude Code and Gemini read an import from the file's folder, others also from the root.
        folders = [importer.parent, *([self._root] if re.search(_FROM_ROOT, name) else [])]
        files = [Path(os.path.normpath(folder / given)) for folder in folders]
        file = next(filter(os.path.isfile, files), files[0])
        absolute = given.startswith("~") or PureWindowsPath(given).anchor
        if absolute or not file.is_relative_to(self._root):
            raise InputError("it leaves the repository; move the file in")
        if depth >= MAX_DEPTH or len(self.seen) > _MAX_IMPORTS:
            raise InputError(f"at most {_MAX_IMPORTS} imports, {MAX_DEPTH} deep, are followed")
        path = file.relative_to(self._root).as_posix()
        if not os.path.isfile(file):
            self.seen.add(path)
            raise InputError(f"there is no file {path}; check the path")
        return path
