"""Reading instruction files, with their `@path` imports in place."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING

from hardwon import InputError
from hardwon.plugin import Warn, Workspace, is_secret_file, read_text, redact

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

MAX_DEPTH = 5
MAX_TOTAL = 2 * 1024 * 1024
MAX_IMPORTS = 20_000
MAX_PARSED = 64_000

_MAX_WARNINGS = 20
_IMPORT = re.compile(r"(?<![^\s(\[*：，。、（])@((?:\\ |[^\s`，。、；：）！？]){1,512})")
_SENTENCE_END = ".,;:!?)]}\"'*>"
_NOT_PROSE = re.compile(r"\s*<(?:!--|pre|code|script|style|textarea)", re.IGNORECASE)

Identity = tuple[int, int] | Path


class _Refused(Exception):
    """Why an import stays as it was typed."""


class Reader:
    """Reads each physical file once, so that no web of imports grows past the sum of its files."""

    def __init__(self, workspace: Workspace, warn: Warn) -> None:
        self._workspace = workspace
        self._warn = warn
        self._read: set[Identity] = set()
        self._open: list[Identity] = []
        self._resolve = cache(_resolve)
        self._total = self._imports = self._refusals = 0

    def read(self, path: Path) -> str:
        """The text of an instruction file, or nothing if it has been read already."""
        real = Path(os.path.realpath(path))
        identity = _identity(real)
        if identity is None or identity in self._read:
            return ""
        return self._text(real, identity, self._workspace.display(path))

    def _text(self, path: Path, identity: Identity, name: str) -> str:
        text = read_text(path, name=name)
        self._total += len(text)
        self._read.add(identity)
        clean, imports = _parse(text)
        if _IMPORT.search(clean, MAX_PARSED):
            self._refuse(f"{name}: no import past {MAX_PARSED:,} characters is followed; split it")
        lines = clean.split("\n")
        self._open.append(identity)
        for number in imports:
            lines[number] = self._line(lines[number], imports[number], path, f"{name}:{number + 1}")
        self._open.pop()
        return "\n".join(lines).strip("\n").rstrip()

    def _line(self, line: str, spans: list[tuple[int, int]], path: Path, where: str) -> str:
        """The line with its imports. A sentence stays whole, and what it imports comes below."""
        pieces, below, position = [], [], 0
        for start, end in spans:
            typed = line[start + 1 : end]
            alone = len(spans) == 1 and not (line[:start].strip(" \t>-*+") or line[end:].strip())
            try:
                text, mark = self._import(typed, path.parent)
            except _Refused as refusal:
                # A bare word is somebody's name, unless a file has it.
                if alone and re.search(r"[./\\~]", typed):
                    self._refuse(f"{where}: @{typed} is not imported: {refusal}")
                continue
            if not mark:
                below.append(f"<!-- imported from {typed} -->\n{text}\n<!-- end of {typed} -->")
                if alone:
                    return below[0]
            pieces += [line[position:start], f"@{typed} [{mark}]" if mark else typed]
            position = end
        return "\n".join(["".join(pieces) + line[position:], *below])

    def _import(self, typed: str, folder: Path) -> tuple[str, str]:
        """An import's text, or else the mark that stands in for it."""
        self._imports += 1
        if self._imports > MAX_IMPORTS:
            raise _Refused(f"there are more than {MAX_IMPORTS:,} imports; remove some")
        target = self._resolve(typed, folder)
        if isinstance(target, str):
            raise _Refused(target)
        path, identity = target
        if identity in self._open:
            return "", "import cycle"
        if identity in self._read:
            return "", "included above"
        if len(self._open) > MAX_DEPTH:
            raise _Refused(f"imports go {MAX_DEPTH} levels deep at most; import it higher up")
        if self._total > MAX_TOTAL:
            raise _Refused("the instructions are past the limit of 2 MB; shorten them")
        try:
            return self._text(path, identity, self._workspace.display(path)), ""
        except InputError as error:
            raise _Refused(str(error)) from None

    def _refuse(self, warning: str) -> None:
        self._refusals += 1
        if self._refusals <= _MAX_WARNINGS:
            more = " (further imports that fail go unreported)" * (self._refusals == _MAX_WARNINGS)
            self._warn(warning + more)


def _resolve(typed: str, folder: Path) -> tuple[Path, Identity] | str:
    """The file that an import means, or why it may not be read."""
    given = typed.replace("\\ ", " ").replace("\\", "/")
    if given.startswith("~") or PureWindowsPath(given).anchor or not given.isprintable():
        return "only a relative path is followed; move the file into this folder"
    for relative in dict.fromkeys([given, given.partition("#")[0]]):
        path = Path(os.path.realpath(folder / relative))
        if not path.is_relative_to(folder):
            return "it leads out of this file's folder; move the file in"
        if is_secret_file(relative) or is_secret_file(path.relative_to(folder)):
            return "it may hold secrets; import a file that describes it instead"
        if identity := _identity(path):
            return path, identity
    return "there is no such file; check the path"


def _identity(path: Path) -> Identity | None:
    """What is the same for every name of a regular file. None for anything else."""
    try:
        status = path.stat()
    except OSError:
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    return (status.st_dev, status.st_ino) if status.st_ino else path


@lru_cache(maxsize=256)
def _parse(text: str) -> tuple[str, dict[int, list[tuple[int, int]]]]:
    """The text without secrets and, by line, where its imports start and end.

    A session reads the files on every turn, and seldom finds them changed: hence the cache.
    """
    text = redact(text, addresses=False)[0]
    imports: dict[int, list[tuple[int, int]]] = {}
    start = text if len(text) <= MAX_PARSED else text[:MAX_PARSED].rpartition("\n")[0]
    for number, line in _prose(start) if _IMPORT.search(start) else ():
        for match in _IMPORT.finditer(line):
            if typed := match[1].rstrip(_SENTENCE_END):
                imports.setdefault(number, []).append((match.start(), match.start(1) + len(typed)))
    return text, imports


def _prose(text: str) -> Iterator[tuple[int, str]]:
    """Each line outside code blocks and comments, with its code spans blanked out."""
    lines, done = text.split("\n"), 0
    for token in _markdown().parse(text):
        html = token.type == "html_block" and not _NOT_PROSE.match(token.content)
        if token.map and token.map[0] >= done and (html or token.type == "inline"):
            start, done = token.map
            yield from enumerate(_without_code("\n".join(lines[start:done])).split("\n"), start)


def _without_code(paragraph: str) -> str:
    """A span of code runs from some backticks to the next run of as many, and a comment to -->."""
    marks = list(re.finditer("`+|<!--|-->", paragraph))
    closers: dict[int, int] = {}
    ahead: dict[str, int] = {}
    for number in reversed(range(len(marks))):
        kind = marks[number][0]
        if kind != "-->" and (closer := ahead.get("-->" if kind == "<!--" else kind)):
            closers[number] = closer
        ahead[kind] = number
    pieces, position = [], 0
    for number, mark in enumerate(marks):
        if mark.start() >= position and number in closers:
            end = marks[closers[number]].end()
            blank = re.sub(".", "`", paragraph[mark.start() : end])
            pieces += [paragraph[position : mark.start()], blank]
            position = end
    return "".join(pieces) + paragraph[position:]


@cache
def _markdown() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").disable(["inline", "reference"])
