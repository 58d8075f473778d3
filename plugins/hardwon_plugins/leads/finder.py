"""Asking the sources for leads, and making what they return safe to hand to an agent."""

import contextlib
import time
from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from hardwon import HardwonError, InputError, Record, UsageError
from hardwon.git import head
from hardwon.kernel import Kernel, call_safely, ignore_warning, replace, short_hash, terms
from hardwon.plugin import (
    Signal,
    Warn,
    Workspace,
    anchor_path,
    count,
    is_secret_file,
    matches,
    one_line,
    printable,
    redact,
    shorten,
)
from hardwon_plugins import history, twins
from hardwon_plugins.leads.files import VALID_ID, LeadFiles
from hardwon_plugins.leads.model import Lead, LeadSearch
from hardwon_plugins.learners.inputs import FileInput, files_below, open_input

MAX_EVIDENCE = 15_000  # With its twins and lessons, a lead stays under 20,000 characters.
_MAX_UNREDACTED = 200_000
_MAX_FILES = 20
_MAX_LESSONS = 8
_MAX_TWINS = 5
_MAX_TWINS_TEXT = 3000
_BATCH = 10


class Leads(NamedTuple):
    """The result of `Memory.leads`. `failed` names the inputs that could not be read."""

    leads: Sequence[Lead]
    warnings: Sequence[str] = ()
    failed: Sequence[str] = ()

    def to_json(self) -> dict[str, Any]:
        return {"leads": [lead.to_json() for lead in self.leads], "warnings": list(self.warnings)}


class _Source(NamedTuple):
    plugin: Any
    timeout: float | None
    inputs: list[Signal]

    def call(self, function: Callable[[], Any]) -> Any:
        return call_safely(f'source of leads "{self.plugin.name}"', function, timeout=self.timeout)


class LeadFinder:
    """Finds leads for one call."""

    def __init__(self, kernel: Kernel) -> None:
        self._kernel, self._workspace = kernel, kernel.workspace
        self._files = LeadFiles(kernel.workspace)
        self._warnings: list[str] = []
        self._failed: list[str] = []
        self._records = kernel.records(ignore_warning)
        self._done = self._files.done() | set(map(_lead_behind, self._records))
        self._head = head(self._workspace)
        kernel.registry.apply_config()

    def find(
        self,
        inputs: Sequence[FileInput],
        limit: int,
        days: int | None = None,
        *,
        git: bool = False,
        sessions: bool = False,
        rules: bool = False,
    ) -> Leads:
        """Return the best leads, and keep them for `next` and for checking drafts."""
        if limit < 0:
            raise UsageError("a limit cannot be negative")
        start = days and time.gmtime(max(time.time() - days * 86_400, 0))
        registry, warn = self._kernel.registry, self._warnings.append
        own = [(each, None) for each in registry.plugins.built_in("leads", warn)]
        sources = [
            _Source(*pair, []) for pair in (*registry.configured_objects("leads", warn), *own)
        ]
        found: dict[str, Lead] = {}
        with contextlib.ExitStack() as opened:
            search = LeadSearch(
                workspace=self._workspace,
                warn=warn,
                limit=limit,
                git=git or not (inputs or sessions or rules),
                sessions=sessions,
                rules=rules,
                since=time.strftime("%Y-%m-%dT%H:%M:%SZ", start) if start else "",
                inputs=(),
                named=self._assign(inputs, sources, opened),
                done=self._done,
                commits=lambda newest=None: history.Commits(self._kernel).all(newest),
            )
            for source in sources if limit else ():
                try:
                    source.call(
                        partial(_take, source, replace(search, inputs=source.inputs), found)
                    )
                except HardwonError as error:
                    warn(str(error))
        present = set(self._workspace.files())
        best = [_sanitize(lead, present) for lead in sorted(found.values(), key=_order)[:limit]]
        for lead in best:
            self._files.put(lead, self._head)
        return self._result(best)

    def next(self, *, rules: bool = False) -> Leads:
        """Return the best lead that waits. Those that the user listed come before the history."""
        waiting = [lead for lead in self._files.waiting(self._head) if lead.id not in self._done]
        if waiting and not rules:
            found = self._result([min(waiting, key=lambda lead: (bool(lead.commit), _order(lead)))])
        else:
            found = self.find((), 1 if rules else _BATCH, rules=rules)
        return found._replace(leads=[with_twins(self._workspace, each) for each in found.leads[:1]])

    def _result(self, leads: Sequence[Lead]) -> Leads:
        shown = [replace(lead, text=lead.text + self._lessons_in_scope(lead)) for lead in leads]
        return Leads(shown, list(dict.fromkeys(self._warnings)), self._failed)

    def _assign(
        self, inputs: Sequence[FileInput], sources: list[_Source], opened: contextlib.ExitStack
    ) -> set[Path]:
        """Give each input to the source that understands it best. Return the named files."""
        named = set()
        for given in inputs:
            warn, unknown = self._warnings.append, 0
            try:
                place = opened.enter_context(open_input(given, self._workspace, warn))
                is_named = isinstance(place, Signal)
                for signal in self._signals(place):
                    named |= {signal.path} if is_named else set()
                    if source := _choose_source(sources, signal, warn):
                        source.inputs.append(signal)
                    elif is_named:
                        raise InputError(f"{signal.name}: {_why_unknown(signal)}")
                    else:
                        unknown += 1
            except (HardwonError, OSError) as error:
                warn(str(error))
                self._failed.append(str(getattr(given, "name", given)))
            if unknown:
                warn(f"{given}: skipped {count(unknown, 'file')} with no prose or review comment")
        return named

    def _signals(self, place: Signal | Path) -> list[Signal]:
        """Return a file, or the files of a folder, but none whose name says that it is secret."""
        if isinstance(place, Path):
            files = (each for each in files_below(place) if not is_secret_file(each.name))
            return [Signal(each, self._workspace, self._warnings.append) for each in files]
        if is_secret_file(place.path.name):
            problem = "a file of this name holds secrets, so it cannot be a lead"
            raise InputError(f"{place.name}: {problem}")
        return [place]

    def _lessons_in_scope(self, lead: Lead) -> str:
        """Return the titles of the nearest lessons on its files, so that none is drafted again."""
        titles, words = [], set(terms(lead.text))
        for record in self._records:
            # Other people's proposals are withheld from agents, but an agent's own are not.
            pending = record.status == "proposed" and record.origin.extra.get("lead")
            patterns = [*record.files, *(f"/{anchor_path(each)}" for each in record.anchors)]
            if (pending or (record.status == "approved" and not record.edited)) and any(
                matches(pattern, path) for pattern in patterns for path in lead.files
            ):
                titles.append(shorten(printable(record.title), 150))
        titles.sort(key=lambda title: (-len(words.intersection(terms(title))), title))
        rows = [f"- {title}" for title in titles[:_MAX_LESSONS]]
        return "\n\n## Lessons already in this scope\n" + "\n".join(rows) if rows else ""


def with_twins(workspace: Workspace, lead: Lead) -> Lead:
    """Add a fix's best twins. Finding them is too slow to do for a whole list of leads."""
    try:
        found = lead.commit and twins.twins_of_commit(workspace, lead.commit, _MAX_TWINS)
    except HardwonError:
        return lead
    blocks = [f"- {t.place}: {t.why}\n{t.code}" for t in found.twins] if found else []
    text = shorten(printable("\n".join(blocks)), _MAX_TWINS_TEXT)
    return replace(lead, text=f"{lead.text}\n\n## Possible twins today\n{text}") if text else lead


def _lead_behind(record: Record) -> str:
    """Return the id of the lead that a record came from. A commit's lead has the commit's id."""
    source = record.origin.source or ""
    learned = source.startswith("commit ") and record.status == "approved"
    return str(record.origin.extra.get("lead") or (source.split()[1] if learned else ""))


def _order(lead: Lead) -> tuple[float, str]:
    return -lead.score, lead.id


def _choose_source(sources: Sequence[_Source], signal: Signal, warn: Warn) -> _Source | None:
    def confidence(source: _Source) -> float:
        try:
            understands = getattr(source.plugin, "understands", lambda _signal: 0)
            return float(source.call(lambda: float(understands(signal))))
        except InputError:
            return 0
        except HardwonError as error:
            warn(str(error))
            return 0

    scores = [(confidence(source), source) for source in sources]
    score, best = max(scores, key=lambda pair: pair[0], default=(0, None))
    return best if score > 0 else None


def _why_unknown(signal: Signal) -> str:
    if not signal.head.strip():
        return "the file is empty"
    if signal.head.lstrip().startswith(("{", "[")) and signal.json is None:
        return "the JSON is truncated, malformed or over 64 MB; download it again"
    return "this is not a document, a transcript or GitHub's JSON of review comments"


def _take(source: _Source, search: LeadSearch, into: dict[str, Lead]) -> None:
    taken = 0
    for lead in source.plugin.leads(search):
        if not (isinstance(lead, Lead) and isinstance(lead.text, str)):
            raise TypeError("leads() returned something other than leads")
        id = lead.id if VALID_ID.fullmatch(lead.id) else short_hash(lead.id, 12)
        if id not in search.done and id not in into and lead.text.strip():
            into[id] = replace(lead, id=id, score=float(lead.score), files=(*map(str, lead.files),))
            if (taken := taken + 1) >= search.limit:
                return


def _sanitize(lead: Lead, present: Collection[str]) -> Lead:
    """Redact a lead before it is cut, so that no part of a secret survives at the cut."""

    def clean(text: str) -> str:
        return redact(printable(str(text)[:_MAX_UNREDACTED].replace("\r\n", "\n")))[0].strip()

    return replace(
        lead,
        kind=shorten(one_line(clean(lead.kind)), 40),
        source=shorten(one_line(clean(lead.source)), 300),
        text=shorten(clean(lead.text), MAX_EVIDENCE),
        origin=dict(lead.origin),
        files=tuple(path for path in dict.fromkeys(lead.files) if path in present)[:_MAX_FILES],
    )
