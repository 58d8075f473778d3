"""The leads that were handed out, and those that are finished, in the user's private folder."""

import contextlib
import json
import os
import re
import time
from pathlib import Path

from hardwon import InputError, NotFoundError
from hardwon.plugin import Workspace, read_text, shorten, write_atomic
from hardwon_plugins.leads.model import Lead

VALID_ID = re.compile(r"[a-z0-9][a-z0-9-]{0,63}")
_KEPT_SECONDS = 14 * 24 * 3600


class LeadFiles:
    """One file a lead, so that parallel agents need no lock. A draft is checked against it."""

    def __init__(self, workspace: Workspace) -> None:
        self._folder = workspace.private / ".leads"

    def put(self, lead: Lead, head: str) -> None:
        """Keep a lead, with the commit that was checked out when it was packed."""
        write_atomic(
            self._folder / f"{lead.id}.json", json.dumps([vars(lead), head]), durable=False
        )

    def get(self, id: str) -> Lead:
        """Return a lead that was handed out, or raise NotFoundError."""
        id = id.strip().lower()
        if VALID_ID.fullmatch(id) and (found := _read(self._folder / f"{id}.json")):
            return found[0]
        if id in self.done():
            raise NotFoundError(f"the lead {id} was skipped or has expired; take the next lead")
        raise NotFoundError(
            f'no lead has the id "{shorten(id, 70)}"; give the id of a lead that you were shown'
        )

    def waiting(self, head: str) -> list[Lead]:
        """Return the kept leads, without those that show the code of another checkout."""
        for path in self._folder.glob("*.json"):
            with contextlib.suppress(OSError):
                if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    path.unlink()
        kept = filter(None, map(_read, sorted(self._folder.glob("*.json"))))
        return [lead for lead, packed_at in kept if packed_at == head or not lead.commit]

    def done(self) -> set[str]:
        """Return the ids of the leads that were drafted or skipped in this clone."""
        try:
            return set(os.listdir(self._folder / "done"))
        except OSError:
            return set()

    def finish(self, id: str, outcome: str, *, keep_text: bool) -> None:
        write_atomic(self._folder / "done" / id, f"{outcome}\n")
        if not keep_text:
            with contextlib.suppress(OSError):
                (self._folder / f"{id}.json").unlink()


def _read(path: Path) -> tuple[Lead, str] | None:
    try:
        values, head = json.loads(read_text(path))
        return Lead(**values | {"files": tuple(values["files"])}), head
    except (InputError, OSError, ValueError, TypeError, KeyError):
        return None  # It can be packed again.
