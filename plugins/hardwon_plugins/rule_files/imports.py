"""Read a rule file with the files that it imports as `@path`."""

import contextlib
import os
import re
import stat
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from hardwon import InputError
from hardwon.kernel import MEGABYTE, ignore_warning
from hardwon.plugin import Warn, is_prose, is_secret_file, read_text, redact

_MAX_DEPTH = 5
_MAX_FILES = 200
_MAX_IMPORTS = 20_000
_MAX_TOTAL = 2 * MEGABYTE
_MAX_PARSED = 64_000  # Characters of each file that are searched for imports.
_MAX_WARNINGS = 20

_IMPORT = re.compile(r"(?<![^\s(\[*：，。、（])@((?:\\ |[^\s`，。、；：）！？]){1,512})")
_SENTENCE_END = ".,;:!?)]}\"'*>"
_NOT_PROSE = re.compile(r"\s*<(?:!--|pre|code|script|style|textarea)", re.IGNORECASE)
_CODE_OR_COMMENT = re.compile(r"(?s)(?<!`)(`++).+?(?<!`)\1(?!`)|<!--(?:(?!<!--).)*?-->")
# Claude Code and Gemini read an import from the file's folder, these tools also from the root.
_FROM_ROOT = re.compile(r"\.(?:cursor|windsurf|github)/")

FileId = tuple[int, int] | Path | None


class Import(NamedTuple):
    """An `@path` in a rule file.

    Attributes:
        line: The number of its line, from 0.
        column: The place of the `@` in that line.
        typed: What follows the `@`.
        alone: Whether the line holds nothing else.
        file: The file that it brings in, unless that was read already.
        note: Why the file is not repeated.
    """

    line: int
    column: int
    typed: str
    alone: bool
    file: "RuleText | None" = None
    note: str = ""


class RuleText(NamedTuple):
    """A rule file's path from the root, its redacted text, and the imports that were followed."""

    path: str
    text: str
    imports: list[Import]

    def with_imports(self) -> Iterator["RuleText"]:
        """Yield this file, then those that it imports at any depth."""
        yield self
        for each in self.imports:
            yield from each.file.with_imports() if each.file else ()

    def expanded(self) -> str:
        """Return the text with its imports. A sentence stays whole, with their text below it."""
        rows = [[line] for line in self.text.split("\n")]
        for line, column, typed, alone, file, note in reversed(self.imports):
            row, end = rows[line], column + 1 + len(typed)
            row[0] = row[0][:column] + (typed if file else f"@{typed} [{note}]") + row[0][end:]
            if file:
                text = f"<!-- imported from {typed} -->\n{file.expanded()}\n<!-- end of {typed} -->"
                rows[line] = [text] if alone else [row[0], text, *row[1:]]
        return "\n".join(map("\n".join, rows)).strip("\n").rstrip()


def read_rule_file(root: Path, path: str, warn: Warn) -> RuleText:
    """Read a file of the repository. Raise InputError if it is secret, or links out of it."""
    _check_allowed(root / path, root, f"{path}: ")
    return RuleReader(root, warn).read(root / path)


def imported_paths(root: Path, path: str) -> list[str]:
    """Return the paths that a rule file imports at any depth, including missing ones."""
    reader = RuleReader(root, ignore_warning)
    with contextlib.suppress(InputError):
        _check_allowed(root / path, root)
        if _IMPORT.search(read_text(root / path)):
            reader.read(root / path)
    return sorted(reader.named - {path})


class RuleReader:
    """Reads each physical file once, so that files importing each other cannot multiply.

    Text that is split into rules may import prose from anywhere under `root`. Text that goes to a
    model `whole` may import any kind of file, but only from the importing file's own folder.

    Attributes:
        named: The paths that imports have named so far, whether or not they exist.
    """

    def __init__(self, root: Path, warn: Warn, *, whole: bool = False) -> None:
        self._root, self._warn, self._whole = root, warn, whole
        self.named: set[str] = set()
        self._seen: set[FileId] = set()
        self._find = cache(self._resolve)
        self._chars = self._imports = self._warnings = 0

    def is_new(self, path: Path) -> bool:
        """Return whether a path leads to a regular file that has not been read."""
        return _file_id(path) not in {None, *self._seen}

    def read(self, path: Path, above: tuple[FileId, ...] = ()) -> RuleText:
        """Read a file and its imports. `above` are the files through which it is imported."""
        name, id = self._name(path), _file_id(path)
        text, imports = _parse(read_text(path, name=name))
        self._seen.add(id)
        self._chars += len(text)
        if _IMPORT.search(text, _MAX_PARSED):
            self._report(f"{name}: no import past {_MAX_PARSED:,} characters is followed; split it")
        folders, followed = (Path(os.path.realpath(path)).parent,), []
        from_root = (self._root,) if _FROM_ROOT.search(name) and not self._whole else ()
        # Cursor also points at source files with `@`, and `@name` is often no file at all.
        for each in (i for i in imports if self._whole or _is_text_file(i.typed)):
            try:
                followed.append(self._follow(each, folders + from_root, (*above, id)))
            except InputError as error:
                if not self._whole or (each.alone and re.search(r"[./\\~]", each.typed)):
                    self._report(f"{name}:{each.line + 1}: @{each.typed} is not imported: {error}")
        return RuleText(name, text, followed)

    def _follow(
        self, found: Import, folders: tuple[Path, ...], above: tuple[FileId, ...]
    ) -> Import:
        self._imports += 1
        if self._imports > _MAX_IMPORTS:
            raise InputError(f"there are more than {_MAX_IMPORTS:,} imports; remove some")
        path, id = self._find(found.typed, folders)
        if id in self._seen:
            return found._replace(note="import cycle" if id in above else "included above")
        if len(above) > _MAX_DEPTH:
            raise InputError(f"imports go {_MAX_DEPTH} levels deep at most; import it higher up")
        if self._chars > _MAX_TOTAL or len(self._seen) > _MAX_FILES:
            raise InputError(f"the imports are past 2 MB or {_MAX_FILES} files; remove some")
        return found._replace(file=self.read(path, above))

    def _resolve(self, typed: str, folders: tuple[Path, ...]) -> tuple[Path, FileId]:
        """Return the file that an import names. Raise InputError if it may not be read."""
        given = typed.replace("\\ ", " ").replace("\\", "/")
        if given.startswith("~") or PureWindowsPath(given).anchor or not given.isprintable():
            raise InputError("only a relative path is followed; move the file into this folder")
        names = (given.partition("#")[0], given)
        paths = [Path(os.path.normpath(folder / name)) for folder in folders for name in names]
        path = next(filter(os.path.isfile, paths), paths[0])
        if path.is_relative_to(self._root) and len(self.named) < _MAX_FILES:
            self.named.add(self._name(path))
        _check_allowed(path, folders[0] if self._whole else self._root)
        if not (id := _file_id(path)):
            raise InputError(f"there is no such file as {self._name(path)}; check the path")
        return path, id

    def _name(self, path: Path) -> str:
        return path.as_posix().removeprefix(f"{self._root.as_posix()}/")

    def _report(self, warning: str) -> None:
        self._warnings += 1
        if self._warnings <= _MAX_WARNINGS:
            last = self._warnings == _MAX_WARNINGS
            self._warn(f"{warning} (further imports that fail go unreported)" if last else warning)


def _is_text_file(typed: str) -> bool:
    path = typed.partition("#")[0]
    return "." in path and is_prose(path)


def _check_allowed(path: Path, folder: Path, prefix: str = "") -> None:
    """Raise InputError unless a path, and what it links to, is in the folder and is no secret."""
    for each in (path, Path(os.path.realpath(path))):
        if not each.is_relative_to(folder):
            raise InputError(f"{prefix}it leads out of {folder.name}/; move the file in")
        if is_secret_file(each.relative_to(folder)):
            raise InputError(f"{prefix}it may hold secrets; describe it in another file")


def _file_id(path: Path) -> FileId:
    """Return an id shared by all links to a regular file, or None if it is not one."""
    with contextlib.suppress(OSError):
        if stat.S_ISREG((status := path.stat()).st_mode):
            return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()
    return None


@lru_cache(maxsize=256)  # A session reads the files on every turn, and they seldom change.
def _parse(text: str) -> tuple[str, list[Import]]:
    """Return the redacted text, and the imports in it."""
    text, imports = redact(text, addresses=False)[0], []
    start = text if len(text) <= _MAX_PARSED else text[:_MAX_PARSED].rpartition("\n")[0]
    for number, line in _prose_lines(start) if _IMPORT.search(start) else ():
        bare = line.lstrip(" \t>-*+").rstrip()
        for match in _IMPORT.finditer(line):
            if typed := match[1].rstrip(_SENTENCE_END):
                imports.append(Import(number, match.start(), typed, alone=bare == f"@{typed}"))
    return text, imports


def _prose_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield each numbered line outside code blocks, with code spans and comments blanked out."""
    from markdown_it import MarkdownIt

    lines, done = text.split("\n"), 0
    for token in MarkdownIt("commonmark").disable(["inline", "reference"]).parse(text):
        html = token.type == "html_block" and not _NOT_PROSE.match(token.content)
        if token.map and token.map[0] >= done and (html or token.type == "inline"):
            start, done = token.map
            paragraph = "\n".join(lines[start:done])
            # Backticks take their place, so that other text keeps its position.
            prose = _CODE_OR_COMMENT.sub(lambda found: re.sub(".", "`", found[0]), paragraph)
            yield from enumerate(prose.split("\n"), start)
