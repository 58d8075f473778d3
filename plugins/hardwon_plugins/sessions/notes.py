"""Writes that need no review: team notes, and lines appended to instruction files."""

import builtins
import re
from datetime import UTC, datetime
from pathlib import Path

from hardwon import InputError, Record, UsageError
from hardwon.kernel import Index, Kernel, ignore_warning, redact_record, replace, seconds
from hardwon.plugin import InstructionSource, mint_id, one_line, printable, read_text, redact

TEAM_NOTE = "team-note"


class Notes:
    """Adds and lists team notes: records of type `team-note`, which recall finds too."""

    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel

    def add(self, text: str, *, author: str | None = None) -> Record:
        """Add a note to the team's log, with secrets redacted. `author` defaults to git's user."""
        kernel = self._kernel
        # To the microsecond, so that a burst of notes keeps its order.
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        origin = {"creator": author or kernel.workspace.user}
        values = {"type": TEAM_NOTE, "body": _require_text(text), "created": now, "origin": origin}
        kernel.registry.apply_config()
        try:
            note = redact_record(values, "team note", kernel.warn, strict=True)
        except InputError as error:
            raise UsageError(str(error)) from None
        note = replace(note, id=mint_id(note.title, note.stored()), tier="project")
        with kernel.locked():
            return kernel.save(note)

    def list(self, search: str = "", *, limit: int | None = None) -> builtins.list[Record]:
        """Return the latest `limit` notes with every word of `search`, oldest first."""

        def active(index: Index) -> builtins.list[Record]:
            gate = self._kernel.gate(index, self._kernel.warn)
            notes = index.records(type=TEAM_NOTE)
            return [note for note in notes if not (note.agent_written or gate.withholds(note))]

        def matches_search(note: Record) -> bool:
            text = f"{note.title} {note.body} {note.origin.creator or ''}".casefold()
            return all(word in text for word in search.casefold().split())

        notes = filter(matches_search, self._kernel.read(active))
        log = sorted(notes, key=lambda note: seconds(note.created) or 0)
        return log if limit is None else log[max(len(log) - limit, 0) :]

    def instruct(self, text: str, scope: str = "project") -> Path:
        """Append a line to the user, project or local instruction file, and return its path.

        A line that a file of that scope already has is not added again.
        """
        kernel = self._kernel
        if scope not in ("user", "project", "local"):
            raise UsageError(f'no scope is named "{scope}"; choose user, project or local')
        kernel.registry.apply_config()
        clean, kinds = redact(text, addresses=False)
        line = _require_text(one_line(printable(one_line(clean))).removeprefix("- "))
        if kinds:
            kernel.warn(f"redacted {', '.join(sorted(set(kinds)))} from the line")
        # Include disabled providers: hosts still read a file that sessions leave out.
        provider = kernel.registry.with_role(InstructionSource, disabled=True)[0]
        with kernel.locked():
            if holder := provider.call(lambda source: _file_with_line(source, line, scope)):
                kernel.warn(f"{kernel.workspace.display(holder)} already has this line")
                return holder
            path: Path = provider.call(lambda source: source.instruct(line, scope))
            return path


def _file_with_line(source: InstructionSource, line: str, scope: str) -> Path | None:
    """Return an instruction file of this scope that has the line, as a list item or alone."""
    for path, its_scope, text in source.instructions(ignore_warning):
        if its_scope == scope:
            # The source's text is redacted, and may be cut short.
            lines = (read_text(path) if path.is_file() else text).split("\n")
            if any(line == re.sub(r"^([-*+]|\d+[.)]) ", "", one_line(each)) for each in lines):
                return path
    return None


def _require_text(text: str) -> str:
    if not text.strip():
        raise UsageError("there is no text; say what to write down")
    return text
