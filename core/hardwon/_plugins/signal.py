"""What a learner is given, and what it gives back."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from hardwon._base.errors import InputError, Warn
from hardwon._base.text import detect_encoding
from hardwon._base.value import Value
from hardwon._model.record import Record
from hardwon._system.files import MEGABYTE, read_text
from hardwon._system.workspace import Workspace

MAX_WHOLE = 64 * MEGABYTE
MAX_LINE = 64 * 1024
_HEAD = 256 * 1024


class Signal:
    """One input of `learn` or `import`, read no further than a learner asks.

    Attributes:
        path: The file. Standard input arrives as a temporary one, alone in its folder.
        name: What to call it: its path in the repository, or else its file name.
        workspace: The repository that is learning.
        warn: Reports a part that had to be skipped.
    """

    def __init__(self, path: Path, workspace: Workspace, warn: Warn, name: str = "") -> None:
        self.path = path
        self.workspace = workspace
        self.warn = warn
        inside = path.is_relative_to(workspace.root)
        self.name = name or (workspace.display(path) if inside else path.name)

    @cached_property
    def _start(self) -> tuple[bytes, str]:
        try:
            with self.path.open("rb") as file:
                data = file.read(_HEAD)
        except OSError as error:
            raise InputError(f"{self.name}: {error.strerror}; check the path") from error
        if not (encoding := detect_encoding(data)):
            raise InputError(f"{self.name}: this is binary data, not text")
        return data, encoding

    @cached_property
    def head(self) -> str:
        """The first 256 kB as text: enough to tell the format, however large the file."""
        data, encoding = self._start
        text = data.decode(encoding, "replace").lstrip("\ufeff")
        return text.replace("\r\n", "\n").replace("\r", "\n")

    @cached_property
    def text(self) -> str:
        """The whole text, with `\\n` line ends. Past 64 MB, an InputError: use `lines`."""
        return read_text(self.path, name=self.name, limit=MAX_WHOLE)

    def lines(self) -> Iterator[str]:
        """Each line without its end, in constant memory. One past 64 kB comes in pieces."""
        with self.path.open(encoding=self._start[1], errors="replace") as file:
            while line := file.readline(MAX_LINE):
                yield line.rstrip("\n").lstrip("\ufeff")

    @cached_property
    def json(self) -> Any:
        """The parsed JSON, or None if the text is not one whole JSON object or array."""
        if not self.head.lstrip().startswith(("{", "[")) or self.path.stat().st_size > MAX_WHOLE:
            return None
        try:
            return json.loads(self.text)
        except (ValueError, RecursionError):
            return None

    @cached_property
    def repository_files(self) -> list[str]:
        """The files of the repository that is learning."""
        return self.workspace.files()

    def locate(self, path: str) -> str | None:
        """The repository's file that a path in the input means, if there is one."""
        return self.workspace.locate(path, self.repository_files)

    def sibling(self, relative: str) -> Signal:
        """A file that this input refers to. One outside the input's folder is an InputError."""
        folder = self.path.parent.resolve()
        path = (folder / relative.replace("\\", "/").replace("\0", "")).resolve()
        if not path.is_relative_to(folder):
            raise InputError(f'{self.name}: "{relative}" leads out of its folder; move the file in')
        if not path.is_file():
            raise InputError(f'{self.name}: "{relative}" is not a file beside it; check the path')
        return Signal(path, self.workspace, self.warn)


@dataclass(frozen=True, eq=False, repr=False)
class Proposal(Value):
    """A lesson that a learner found.

    The core validates and redacts the record, and gives it an id, a source, evidence and a
    date where it has none.

    Attributes:
        record: The lesson.
        why: Why it matters, in a line, for the reviewer.
        key: What makes two occurrences one lesson, such as a test's name. Without it, only
            the same type, title, body and files do.
        action: Set by the core: `add`, `merge` into a pending proposal, or `update`.
    """

    record: Record
    why: str = ""
    key: str = ""
    action: str = "add"

    def to_json(self) -> dict[str, Any]:
        return {
            "record": self.record.to_json(),
            "source": self.record.origin.source,
            "confidence": self.record.confidence,
            "timestamp": self.record.created,
            "why": self.why,
            "action": self.action,
        }
