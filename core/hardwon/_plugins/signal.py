"""A learner's input (Signal) and output (Proposal)."""

import json
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from hardwon._base.errors import InputError, Warn
from hardwon._base.text import detect_encoding
from hardwon._base.value import Value
from hardwon._model.record import Record
from hardwon._system.files import MEGABYTE, read_text
from hardwon._system.workspace import Workspace

MAX_TEXT_BYTES = 64 * MEGABYTE
MAX_LINE = 64 * 1024
_HEAD_BYTES = 256 * 1024


class Signal:
    """One input of `learn` or `import`. It is read lazily.

    Attributes:
        path: The file. Standard input arrives as a temporary one, alone in its folder.
        name: What to call it: its path in the repository, or else its file name.
        workspace: The repository that the lessons are for.
        warn: Reports a part that had to be skipped.
    """

    def __init__(self, path: Path, workspace: Workspace, warn: Warn, name: str = "") -> None:
        self.path = path
        self.workspace = workspace
        self.warn = warn
        inside = path.is_relative_to(workspace.root)
        self.name = name or (workspace.display(path) if inside else path.name)

    @cached_property
    def _encoding(self) -> str:
        try:
            with self.path.open("rb") as file:
                data = file.read(_HEAD_BYTES)
        except OSError as error:
            raise InputError(f"{self.name}: {error.strerror}; check the path") from error
        if not (encoding := detect_encoding(data, whole=len(data) < _HEAD_BYTES)):
            raise InputError(f"{self.name}: this is binary data, not text")
        return encoding

    @cached_property
    def head(self) -> str:
        """The first 256 kB as text: enough to tell the format, however large the file."""
        with self.path.open(encoding=self._encoding, errors="replace") as file:
            return file.read(_HEAD_BYTES).lstrip("\ufeff")

    @cached_property
    def text(self) -> str:
        """The whole text, with `\\n` line ends. Raises InputError over 64 MB: use `lines`."""
        return read_text(self.path, name=self.name, limit=MAX_TEXT_BYTES)

    def lines(self) -> Iterator[str]:
        """Yield each line without its end, in constant memory. Lines over 64 kB are split."""
        with self.path.open(encoding=self._encoding, errors="replace") as file:
            while line := file.readline(MAX_LINE):
                yield line.rstrip("\n").lstrip("\ufeff")

    @cached_property
    def json(self) -> Any:
        """The parsed JSON, or None if the text is not one whole JSON object or array."""
        if (
            not self.head.lstrip().startswith(("{", "["))
            or self.path.stat().st_size > MAX_TEXT_BYTES
        ):
            return None
        try:
            return json.loads(self.text)
        except (ValueError, RecursionError):
            return None

    @cached_property
    def repository_files(self) -> list[str]:
        """The files in the repository."""
        return self.workspace.files()

    def locate(self, path: str) -> str | None:
        """Return the repository file that a path in the input refers to, or None."""
        return self.workspace.locate(path, self.repository_files)

    def sibling(self, relative: str) -> "Signal":
        """Open a file that this input refers to. Raise InputError if it is outside its folder."""
        folder = self.path.parent.resolve()
        path = (folder / relative.replace("\\", "/").replace("\0", "")).resolve()
        if not path.is_relative_to(folder):
            raise InputError(f'{self.name}: "{relative}" leads out of its folder; move the file in')
        if not path.is_file():
            raise InputError(f'{self.name}: "{relative}" is not a file beside it; check the path')
        return Signal(path, self.workspace, self.warn)


class Proposal(Value):
    """A lesson that a learner found.

    The core validates and redacts the record, and gives it an id, a source, evidence and a
    date where it has none.

    Attributes:
        record: The lesson.
        why: Why it matters, in a line, for the reviewer.
        key: Identifies repeats of one lesson, such as a test's name. Without it, a repeat must
            have the same type, title, body and files.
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
