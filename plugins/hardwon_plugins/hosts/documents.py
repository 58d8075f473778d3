"""Read and write a user's files, keeping their encoding, BOM and line endings."""

import contextlib
import json
import os
from collections.abc import Callable, MutableMapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import tomlkit
from tomlkit.exceptions import TOMLKitError

from hardwon import InputError
from hardwon.plugin import detect_encoding, read_bytes, write_atomic
from hardwon_plugins.hosts.json_edit import rewrite, without_comments

Settings = MutableMapping[str, Any]

_BOM = "\ufeff"
_MAX_SIZE = 8 * 1024 * 1024


@dataclass(frozen=True)
class Document:
    """A text file, which need not exist. Its `text` has no byte order mark."""

    path: Path
    name: str
    text: str = ""
    encoding: str = "utf-8"
    bom: str = ""
    newline: str = "\n"

    @classmethod
    def read(cls, path: Path, name: str) -> Self:
        if not path.exists():
            return cls(path, name)
        data = read_bytes(path, name=name, limit=_MAX_SIZE)
        encoding = detect_encoding(data) or ""
        try:
            text = data.decode(encoding, "surrogateescape")
        except (LookupError, UnicodeError):
            problem = "this is not text, and was left alone; save it as UTF-8"
            raise InputError(f"{name}: {problem}") from None
        bom = _BOM if text.startswith(_BOM) else ""
        newline = "\r\n" if 0 < text.count("\r\n") == text.count("\n") else "\n"
        return cls(path, name, text[len(bom) :].replace(newline, "\n"), encoding, bom, newline)

    def write(self, text: str) -> None:
        """Replace the text. With none left, remove the file and any folder left empty."""
        if text or self.path.is_symlink():
            content = self.bom + text.replace("\n", self.newline)
            target = Path(os.path.realpath(self.path))  # So that a link stays a link.
            try:
                write_atomic(target, content.encode(self.encoding, "surrogateescape"))
            except UnicodeEncodeError:
                raise self.edit_error(f"it is saved as {self.encoding}, not UTF-8") from None
            return
        self.path.unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            for folder in self.path.parents[: self.name.count("/")]:
                folder.rmdir()

    def settings(self) -> Settings:
        """Parse the file as JSON or TOML."""
        try:
            if self.name.endswith(".toml"):
                return tomlkit.parse(self.text)
            values = json.loads(self._json) if self._json.strip() else {}
        except (ValueError, RecursionError, TOMLKitError) as error:
            raise self.edit_error(f"it does not parse ({error})") from error
        if not isinstance(values, dict):
            raise self.edit_error("it must hold a JSON object")
        return values

    def edited(self, change: Callable[[Settings], None]) -> str:
        """Return the file's text after applying `change` to its settings."""
        settings = self.settings()
        try:
            change(settings)
        except TypeError as error:
            raise self.edit_error(str(error)) from error
        if isinstance(settings, tomlkit.TOMLDocument):
            return self._as_toml(settings)
        if settings == self.settings():
            return self.text
        if self._json != self.text:
            raise InputError(
                f"{self.name}: hardwon cannot edit around comments, so it was left alone; "
                "take them out, try again, and then put them back"
            )
        text = rewrite(self.text if self.text.strip() else "{}\n", settings)
        return text if settings or self.path.is_symlink() else ""

    @property
    def _json(self) -> str:
        return without_comments(self.text) if self.name.startswith(".gemini/") else self.text

    def _as_toml(self, settings: tomlkit.TOMLDocument) -> str:
        if settings.as_string() == self.text:
            return self.text
        # Removing our table must also remove the blank line before it.
        ending = self.text[len(self.text.rstrip("\n")) :] if self.text else "\n"
        text = settings.as_string().rstrip("\n")
        if tomlkit.parse(text).unwrap() != settings.unwrap():  # A header captured later keys.
            raise self.edit_error("it names MCP servers with dotted keys, not [mcp_servers.NAME]")
        return text and text + ending

    def edit_error(self, cause: str) -> InputError:
        return InputError(f"{self.name}: {cause}, so it was left alone; correct it, and try again")
