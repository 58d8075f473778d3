"""Read instruction files, and expand their `@path` imports."""

import contextlib
import os
import re
import stat
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path, PureWindowsPath

from hardwon import InputError
from hardwon.plugin import Warn, Workspace, is_secret_file, read_text, redact

MAX_DEPTH = 5
MAX_TOTAL_CHARS = 2 * 1024 * 1024
MAX_IMPORTS = 20_000
MAX_PARSED = 64_000  # Characters of each file that are searched for imports.

_MAX_WARNINGS = 20
_IMPORT = re.compile(r"(?<![^\s(\[*：，。、（])@((?:\\ |[^\s`，。、；：）！？]){1,512})")
_SENTENCE_END = ".,;:!?)]}\"'*>"
_NOT_PROSE = re.compile(r"\s*<(?:!--|pre|code|script|style|textarea)", re.IGNORECASE)

FileId = tuple[int, int] | Path


class _ImportRefusedError(Exception):
    """An import cannot be expanded. The message says why."""


class InstructionReader:
    """Reads each physical file once, so that files importing each other cannot multiply."""

    def __init__(self, workspace: Workspace, warn: Warn) -> None:
        self._workspace = workspace
        self._warn = warn
        self._seen: set[FileId] = set()
        self._stack: list[FileId] = []
        self._resolve = cache(_resolve)
        self._chars = self._imports = self._warnings = 0

    def read(self, path: Path) -> str:
        """Return a file's text with its imports expanded, or an empty string if already read."""
        real = Path(os.path.realpath(path))
        file_id = _file_id(real)
        if file_id is None or file_id in self._seen:
            return ""
        return self._expand_file(real, file_id, self._workspace.display(path))

    def _expand_file(self, path: Path, file_id: FileId, name: str) -> str:
        text = read_text(path, name=name)
        self._chars += len(text)
        self._seen.add(file_id)
        clean, imports = parse_imports(text)
        if _IMPORT.search(clean, MAX_PARSED):
            self._warn_limited(
                f"{name}: no import past {MAX_PARSED:,} characters is followed; split it"
            )
        lines = clean.split("\n")
        self._stack.append(file_id)
        for number, spans in imports.items():
            lines[number] = self._expand_line(lines[number], spans, path, f"{name}:{number + 1}")
        self._stack.pop()
        return "\n".join(lines).strip("\n").rstrip()

    def _expand_line(self, line: str, spans: list[tuple[int, int]], path: Path, where: str) -> str:
        """Expand a line's imports. A sentence stays whole, with the imported text below it."""
        pieces, below, position = [], [], 0
        for start, end in spans:
            typed = line[start + 1 : end]
            alone = len(spans) == 1 and not (line[:start].strip(" \t>-*+") or line[end:].strip())
            try:
                text, note = self._import(typed, path.parent)
            except _ImportRefusedError as refusal:
                # A bare word that names no file is probably a mention of a person.
                if alone and re.search(r"[./\\~]", typed):
                    self._warn_limited(f"{where}: @{typed} is not imported: {refusal}")
                continue
            if not note:
                below.append(f"<!-- imported from {typed} -->\n{text}\n<!-- end of {typed} -->")
                if alone:
                    return below[0]
            pieces += [line[position:start], f"@{typed} [{note}]" if note else typed]
            position = end
        return "\n".join(["".join(pieces) + line[position:], *below])

    def _import(self, typed: str, folder: Path) -> tuple[str, str]:
        """Return an import's text and a note. The note is set if the file is not repeated."""
        self._imports += 1
        if self._imports > MAX_IMPORTS:
            raise _ImportRefusedError(f"there are more than {MAX_IMPORTS:,} imports; remove some")
        target = self._resolve(typed, folder)
        if isinstance(target, str):
            raise _ImportRefusedError(target)
        path, file_id = target
        if file_id in self._stack:
            return "", "import cycle"
        if file_id in self._seen:
            return "", "included above"
        if len(self._stack) > MAX_DEPTH:
            raise _ImportRefusedError(
                f"imports go {MAX_DEPTH} levels deep at most; import it higher up"
            )
        if self._chars > MAX_TOTAL_CHARS:
            raise _ImportRefusedError("the instructions are past the limit of 2 MB; shorten them")
        try:
            return self._expand_file(path, file_id, self._workspace.display(path)), ""
        except InputError as error:
            raise _ImportRefusedError(str(error)) from None

    def _warn_limited(self, warning: str) -> None:
        self._warnings += 1
        if self._warnings <= _MAX_WARNINGS:
            last = self._warnings == _MAX_WARNINGS
            self._warn(f"{warning} (further imports that fail go unreported)" if last else warning)


def _resolve(typed: str, folder: Path) -> tuple[Path, FileId] | str:
    """Return the file that an import names, or the reason why it may not be read."""
    given = typed.replace("\\ ", " ").replace("\\", "/")
    if given.startswith("~") or PureWindowsPath(given).anchor or not given.isprintable():
        return "only a relative path is followed; move the file into this folder"
    for relative in dict.fromkeys([given, given.partition("#")[0]]):
        path = Path(os.path.realpath(folder / relative))
        if not path.is_relative_to(folder):
            return "it leads out of this file's folder; move the file in"
        if is_secret_file(relative) or is_secret_file(path.relative_to(folder)):
            return "it may hold secrets; import a file that describes it instead"
        if file_id := _file_id(path):
            return path, file_id
    return "there is no such file; check the path"


def _file_id(path: Path) -> FileId | None:
    """Return an id shared by all links to a regular file, or None if it is not one."""
    with contextlib.suppress(OSError):
        if stat.S_ISREG((status := path.stat()).st_mode):
            return (status.st_dev, status.st_ino) if status.st_ino else path
    return None


@lru_cache(maxsize=256)  # A session reads the files on every turn, and they seldom change.
def parse_imports(text: str) -> tuple[str, dict[int, list[tuple[int, int]]]]:
    """Return the redacted text, and the start and end of each import, by line number."""
    text = redact(text, addresses=False)[0]
    imports: dict[int, list[tuple[int, int]]] = {}
    start = text if len(text) <= MAX_PARSED else text[:MAX_PARSED].rpartition("\n")[0]
    for number, line in _prose_lines(start) if _IMPORT.search(start) else ():
        for match in _IMPORT.finditer(line):
            if typed := match[1].rstrip(_SENTENCE_END):
                imports.setdefault(number, []).append((match.start(), match.start(1) + len(typed)))
    return text, imports


def _prose_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield each numbered line outside code blocks, with code spans and comments blanked out."""
    from markdown_it import MarkdownIt

    lines, done = text.split("\n"), 0
    for token in MarkdownIt("commonmark").disable(["inline", "reference"]).parse(text):
        html = token.type == "html_block" and not _NOT_PROSE.match(token.content)
        if token.map and token.map[0] >= done and (html or token.type == "inline"):
            start, done = token.map
            yield from enumerate(_blank_out_code("\n".join(lines[start:done])).split("\n"), start)


def _blank_out_code(paragraph: str) -> str:
    """Overwrite code spans and comments with backticks, so that other text keeps its position."""
    marks = list(re.finditer("`+|<!--|-->", paragraph))
    last_position = {mark[0]: mark.start() for mark in marks}
    characters, start, closer = list(paragraph), 0, ""
    for mark in marks:
        if mark[0] == closer:
            characters[start : mark.end()] = re.sub(".", "`", paragraph[start : mark.end()])
            closer = ""
        elif not closer and mark[0] != "-->":
            wanted = "-->" if mark[0] == "<!--" else mark[0]
            if last_position.get(wanted, 0) > mark.start():  # An unclosed mark is plain text.
                start, closer = mark.start(), wanted
    return "".join(characters)
