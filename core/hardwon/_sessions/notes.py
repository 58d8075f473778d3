"""Writes that need no review: team notes, and lines appended to instruction files."""

import builtins
import re
from datetime import UTC, datetime
from pathlib import Path

from hardwon._base.errors import InputError, UsageError, ignore_warning
from hardwon._base.text import one_line, printable
from hardwon._base.time import seconds
from hardwon._base.value import replace
from hardwon._model.parse import mint_id
from hardwon._model.record import Record
from hardwon._model.redact import redact
from hardwon._model.redact_record import redact_record
from hardwon._plugins.protocols import InstructionSource
from hardwon._recall.recaller import Recaller
from hardwon._store.index import Index
from hardwon._system.files import read_text
from hardwon._write.writer import Writer

TEAM_NOTE = "team-note"


class Notes:
    """Adds and lists team notes: records of type `team-note`, which recall finds too."""

    def __init__(self, recaller: Recaller, writer: Writer) -> None:
        self._store, self._recaller, self._writer = writer.store, recaller, writer

    def add(self, text: str, *, author: str | None = None) -> Record:
        """Add a note to the team's log, with secrets redacted. `author` defaults to git's user."""
        store = self._store
        # To the microsecond, so that a burst of notes keeps its order.
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        origin = {"creator": author or store.workspace.user}
        values = {"type": TEAM_NOTE, "body": _require_text(text), "created": now, "origin": origin}
        store.registry.apply_config()
        try:
            note = redact_record(values, "team note", store.warn, strict=True)
        except InputError as error:
            raise UsageError(str(error)) from None
        note = replace(note, id=mint_id(note.title, note.stored()), tier="project")
        with self._writer.locked():
            return self._writer.save(note)

    def list(self, search: str = "", *, limit: int | None = None) -> builtins.list[Record]:
        """Return the latest `limit` notes with every word of `search`, oldest first."""

        def active(index: Index) -> builtins.list[Record]:
            gate = self._recaller.gate(index, self._store.warn)
            notes = index.records(type=TEAM_NOTE)
            return [note for note in notes if not (note.agent_written or gate.withholds(note))]

        def matches_search(note: Record) -> bool:
            text = f"{note.title} {note.body} {note.origin.creator or ''}".casefold()
            return all(word in text for word in search.casefold().split())

        notes = filter(matches_search, self._store.read(active))
        log = sorted(notes, key=lambda note: seconds(note.created) or 0)
        return log if limit is None else log[max(len(log) - limit, 0) :]

    def instruct(self, text: str, scope: str = "project") -> Path:
        """Append a line to the user, project or local instruction file, and return its path.

        A line that a file of that scope already has is not added again.
        """
        store = self._store
        if scope not in ("user", "project", "local"):
            raise UsageError(f'no scope is named "{scope}"; choose user, project or local')
        store.registry.apply_config()
        clean, kinds = redact(text, addresses=False)
        line = _require_text(one_line(printable(one_line(clean))).removeprefix("- "))
        if kinds:
            store.warn(f"redacted {', '.join(sorted(set(kinds)))} from the line")
        # Include disabled providers: hosts still read a file that sessions leave out.
        provider = store.registry.with_role(InstructionSource, disabled=True)[0]
        with self._writer.locked():
            if holder := provider.call(lambda source: _file_with_line(source, line, scope)):
                store.warn(f"{store.workspace.display(holder)} already has this line")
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
