"""The two lists of pinned files: plain text, one path a line."""

import os
from collections.abc import Iterator
from pathlib import Path

from hardwon import InputError
from hardwon.plugin import Warn, Workspace, decode, read_text, write_atomic


class PinLists:
    """This user's list, and the team's. A line that starts with # is a comment."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._lists = {
            "private": workspace.private / "pins.txt",
            "project": workspace.root / ".hardwon" / "pins.txt",
        }

    def pins(self, warn: Warn) -> Iterator[tuple[str, Path]]:
        for tier, source in self._lists.items():
            try:
                yield from (
                    (path, source) for path in filter(None, map(_parse_line, self._lines(tier)))
                )
            except InputError as error:
                warn(str(error))

    def pin(self, path: str, tier: str) -> None:
        if path not in map(_parse_line, lines := self._lines(tier)):
            self._write(tier, [*lines, f"./{path}" if path.startswith("#") else path])

    def unpin(self, path: str) -> None:
        for tier in self._lists:
            if path in map(_parse_line, lines := self._lines(tier)):
                self._write(tier, [line for line in lines if _parse_line(line) != path])

    def _lines(self, tier: str) -> list[str]:
        source = self._lists[tier]
        if not os.path.lexists(source):
            name = self._workspace.display(source)
            skipped = self._workspace.read_skipped(name) if tier == "project" else None
            return decode(skipped, name).splitlines() if skipped else []
        self._refuse_symlink(tier)
        return read_text(source, name=self._workspace.display(source)).splitlines()

    def _write(self, tier: str, lines: list[str]) -> None:
        self._refuse_symlink(tier)
        write_atomic(self._lists[tier], "".join(f"{line}\n" for line in lines))

    def _refuse_symlink(self, tier: str) -> None:
        # Even a link within the repository is refused: warnings quote the lines of a list.
        source = self._lists[tier]
        if tier == "project" and Path(os.path.realpath(source)) != source:
            name = self._workspace.display(source)
            raise InputError(f"{name}: a symlink leads elsewhere; put the file itself there")


def _parse_line(line: str) -> str:
    if not (line := line.strip()) or line.startswith("#"):
        return ""
    return os.path.normpath(line.replace("\\", "/")).replace(os.sep, "/")
