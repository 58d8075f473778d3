"""An agent's working memory: a fixed prefix, and a tail for each turn with whatever is new."""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Collection, Iterable
from functools import cache, cached_property, partial
from typing import NamedTuple

from hardwon import Hit, Recall, Record, UsageError, kernel as core, plugin
from hardwon.kernel import LOCAL, Gate, Index, Kernel, replace
from hardwon.plugin import Query, anchor_path, matches
from hardwon_plugins.sessions import sections
from hardwon_plugins.sessions.ledger import BusyError, Ledger, SessionEntries
from hardwon_plugins.sessions.restraint import Restraint, bears_on, knows_its_code
from hardwon_plugins.sessions.sections import INSTRUCTIONS, Document
from hardwon_plugins.sessions.session_files import Documents, as_change, baseline
from hardwon_plugins.sessions.state import SessionState, content_checksum

PathLike = str | os.PathLike[str]

TAIL_BUDGET = 8_000
MAX_RELEVANT = 5
MAX_QUEUED = 50
_TAIL_WEIGHTS = (1, 2, 3)  # The budget shares of withdrawals, changed files and lessons.


class Source(NamedTuple):
    """A file in the prefix. Its scope is user, ancestor, project, local or pin."""

    path: str
    scope: str


class Prefix(NamedTuple):
    """A prefix, as it is stored in the ledger."""

    text: str
    sources: list[tuple[str, str]]
    records: list[str]


class Session:
    """Provides the context for one conversation. Get one from `Memory.session`.

    Attributes:
        id: The name by which any process can resume it.
        sent: The ids of the records that the last `prefix` or `tail` of this object delivered.
    """

    def __init__(
        self,
        kernel: Kernel,
        id: str | None = None,
        *,
        budget: int | None = None,
        instructions: bool = True,
        loaded: Collection[str] = (),
    ) -> None:
        if budget is not None and budget < 1:
            raise UsageError("a budget must be at least 1 byte")
        self.id = id or os.urandom(8).hex()
        self.sent: tuple[str, ...] = ()
        self._kernel = kernel
        self._budget = budget
        self._instructions = instructions
        self._loaded = [loaded] if isinstance(loaded, str) else list(loaded)
        self._ledger = kernel.part(Ledger)
        self._started = time.time()
        self._prefix: Prefix | None = None
        self._composing = threading.Lock()
        # A caller with a timeout calls `tail` at once, and has no time to scan the files twice.
        if kernel.timeout is None:
            with contextlib.suppress(BusyError):
                if not self._ledger.transaction(self.id, lambda entries: entries.get("told")):
                    documents = self._documents()
                    kernel.read(lambda index: self._update_state(index, documents, time.time()))

    @property
    def prefix(self) -> str:
        """Return instructions, pins and an index of lessons. The text is fixed for the session."""
        prefix = self._get_prefix()
        self.sent = tuple(prefix.records)
        return prefix.text

    @property
    def sources(self) -> list[Source]:
        """Return the files in the prefix, in order."""
        return [Source(*each) for each in self._get_prefix().sources]

    def tail(
        self,
        prompt: str = "",
        *,
        files: PathLike | Iterable[PathLike] = (),
        error: str = "",
        read: bool = False,
        edited: bool = False,
    ) -> str:
        """Return the context that has not been sent yet, or the empty string.

        That is whatever changed during the session, the older lessons that clearly fit the
        `prompt` or the `files`, and the failure cards that match `error`, a command's output.
        With `read`, the host has just read the `files`, and so loaded their rules among `loaded`.
        Those are not sent later either, whatever `loaded` is then.
        With `edited`, it has just changed them, and a fix to those very lines is sent too.
        """
        named = [files] if isinstance(files, str | os.PathLike) else filter(None, files)
        paths = dict.fromkeys(filter(None, map(self._kernel.workspace.relative, named)))
        query = Query(task=prompt, files=tuple(paths), limit=MAX_RELEVANT)
        began, documents, self.sent = time.time(), self._documents(), ()

        changed_now = query.files if edited else ()
        edits = cache(lambda: core.edited_files(self._kernel.workspace, changed_now))

        def select(index: Index) -> tuple[SessionState, Recall, Restraint]:
            state, gate = self._update_state(index, documents, began)
            cards = []
            if error.strip():
                from hardwon_plugins.sessions.error_matching import matching_cards

                cards = self._hits(matching_cards(index, error), gate, state)
            is_loaded = partial(self._is_loaded, keys=state.documents)
            restraint = Restraint(index, state, is_loaded, read)
            relevant = self._relevant(index, query, state, restraint, edits)
            queued = filter(None, map(index.get, state.pending[:MAX_QUEUED]))
            news = (r for r in queued if r.id in state.sent or not knows_its_code(r))
            new_hits = self._hits([r for r in news if not state.is_listed(r)], gate, state)
            hits: dict[str, Hit] = {}
            for hit in (*cards[:MAX_RELEVANT], *relevant.hits, *new_hits):
                hits.setdefault(hit.record.id, hit)
            omitted = relevant.omitted + len(state.pending[MAX_QUEUED:])
            return state, Recall(hits=tuple(hits.values()), omitted=omitted), restraint

        try:
            state, found, restraint = self._kernel.read(select)
            about = {"query": query, "session": self.id, "sent": state.sent, "edited": edited}
            found = self._kernel.revise("session_hits", "recall", found, **about)
            changed = documents.changed_since(state.documents)
            learned = restraint.opened or restraint.task != state.task
            if not (found.hits or changed or state.pending or state.withdrawn or learned):
                return ""
            return self._ledger.transaction(
                self.id,
                lambda entries: self._deliver(entries, state, found, restraint, documents, changed),
            )
        except BusyError as busy:
            self._kernel.warn(str(busy))
            return ""

    def compacted(self, *, prefix: bool = False) -> None:
        """Record that the host dropped its history, so all but the prefix may be sent again.

        Pass `prefix=True` if it dropped the prefix too. The next prefix is then composed afresh.
        """

        def rewind(entries: SessionEntries) -> None:
            if start := entries.get("start"):
                # The work goes on after a compaction, so its task is kept.
                told = start["told"] | {"task": (entries.get("told") or {}).get("task", [])}
                entries.put(**start | {"told": told})
                if prefix:
                    entries.put(prefix=None, told=told | {"sent": {}, "listed": {}})

        try:
            self._ledger.transaction(self.id, rewind)
            if prefix:
                with self._composing:
                    self._prefix = None
        except BusyError as busy:
            self._kernel.warn(str(busy))

    def _documents(self) -> Documents:
        wanted = (lambda path: not self._host_loads(path)) if self._instructions else None
        return Documents(self._kernel, wanted)

    def _update_state(
        self, index: Index, documents: Documents, began: float
    ) -> tuple[SessionState, Gate]:
        """Load or create the session's state, and queue what was written since its last turn."""
        self._kernel.former_names()  # The last turn's view of the working tree may be stale.
        gate = self._kernel.gate(index, self._kernel.warn, muting=True)

        def update(entries: SessionEntries) -> SessionState:
            stored = entries.get("told")
            state = SessionState(**stored or {"started": self._started})
            if not stored:
                state.documents = documents.versions
            serial = None
            if self._kernel.indexer().current:
                serial = entries.record_changes(index.meta("stamp"), began, index.checksums)
            if serial is not None and serial != state.serial:
                state.queue_changes(entries, serial)
                state.recheck_delivered(lambda id: index.get(id) or self._elsewhere(id), gate)
            entries.put(told=vars(state))
            if not stored:
                entries.put(start={"told": vars(state), "texts": {}})
                entries.prune()
            # This index may lack the queued records, so leave them for the next turn.
            return state.copy(pending=[]) if serial is None else state

        return self._ledger.transaction(self.id, update), gate

    def _elsewhere(self, id: str) -> Record | None:
        return next((r for r in self._kernel.emit("find_record", id=id) if r.id == id), None)

    def _is_loaded(self, record: Record, keys: Iterable[str]) -> bool:
        """Return whether the record comes from a file that the model has already."""
        source = anchor_path((record.origin.source or "").partition("#")[0])
        paths = [source] if record.provider == LOCAL else [source, record.location]
        if importer := record.origin.extra.get("imported_by"):
            paths.append(f"@{importer}")
        return f"{INSTRUCTIONS}:{source}" in keys or any(map(self._host_loads, paths))

    def _hits(self, records: list[Record], gate: Gate, state: SessionState) -> list[Hit]:
        records = [r for r in records if not state.was_sent(r)]
        records = [r for r in records if not self._is_loaded(r, state.documents)]
        rulings = gate.apply_failure_rules(records)
        return [
            Hit(r, (rulings[r.id],) if r.id in rulings else (), self._kernel.freshness(r))
            for r in records
            if not gate.withholds(r)
        ]

    def _relevant(
        self,
        index: Index,
        query: Query,
        state: SessionState,
        restraint: Restraint,
        edits: "Callable[[], plugin.Change]",
    ) -> Recall:
        if not (query.task.strip() or query.files):
            return Recall()
        has = restraint.model_has
        recall = partial(self._kernel.recall_in, strict=True, skip=state.sent, omit=has)
        while True:
            found = recall(index, query, self._kernel.warn, choose=restraint.choose)
            hits = [hit for hit in found.hits if not has(hit.record)]
            hits = [h for h in hits if h.record.id in restraint.asked or bears_on(h, edits)]
            if len(hits) >= MAX_RELEVANT or not found.omitted:
                omitted = found.omitted + len(hits[MAX_RELEVANT:]) + restraint.held_back
                return Recall(hits=tuple(hits[:MAX_RELEVANT]), omitted=omitted)
            query = replace(query, limit=8 * (query.limit or 1))

    def _deliver(
        self,
        entries: SessionEntries,
        seen: SessionState,
        found: Recall,
        restraint: Restraint,
        documents: Documents,
        changed: dict[str, Document],
    ) -> str:
        """Render what no other process has sent since the state `seen`, and mark it as sent."""
        state = SessionState(**entries.get("told") or vars(seen))
        hits = [hit for hit in found.hits if not state.was_sent(hit.record)]
        state.dequeue(set(seen.pending[:MAX_QUEUED]) - {hit.record.id for hit in hits})
        texts = (entries.get("texts") or {}) if changed else {}
        changes = {
            key: as_change(document, texts.get(key), known=bool(state.documents.get(key)))
            for key, document in changed.items()
            if state.documents.get(key) == seen.documents.get(key)
        }
        fitters = [
            sections.withdrawals(state.withdrawn),
            sections.documents([change for change in changes.values() if change]),
            sections.lessons(hits, found.omitted, self._render),
        ]
        parts = sections.share_budget(self._budget or TAIL_BUDGET, fitters, _TAIL_WEIGHTS)
        withdrawn, files, lessons = parts
        state.withdrawn = {i: r for i, r in state.withdrawn.items() if i not in withdrawn.delivered}
        stored = (hit.record for hit in hits if hit.record.tier != "history")
        state.mark_sent(record for record in stored if record.id in lessons.delivered)
        state.dequeue(lessons.delivered)
        if restraint.task != seen.task:
            state.task = restraint.task
        state.opened = sorted(restraint.opened.union(state.opened))
        for key in (key for key, change in changes.items() if key in files.delivered or not change):
            state.documents.pop(key, None)
            state.documents |= {key: documents.versions[key]} if key in documents.versions else {}
            texts[key] = baseline(changed[key])
        entries.put(told=vars(state), **({"texts": texts} if changed else {}))
        self.sent = tuple(lessons.delivered)
        return "".join(part.text for part in parts)

    def _get_prefix(self) -> Prefix:
        with self._composing:
            if self._prefix is None:
                stored = None
                with contextlib.suppress(BusyError):
                    stored = self._ledger.transaction(self.id, lambda each: each.get("prefix"))
                self._prefix = Prefix(*stored) if stored else self._compose()
            return self._prefix

    def _compose(self) -> Prefix:
        from hardwon_plugins.sessions.prefix import compose, is_listed_in_full

        kernel, began, documents = self._kernel, time.time(), self._documents()

        def select(index: Index) -> tuple[list[Record], bool]:
            with contextlib.suppress(BusyError):
                self._update_state(index, documents, began)
            gate = self._kernel.gate(index, kernel.warn, muting=True)
            active = [r for r in index.records(status="approved") if not gate.withholds(r)]
            return active, kernel.indexer().current

        active, complete = kernel.read(select)
        wanted = (record for record in active if not self._is_loaded(record, documents.versions))
        text, files, listed = compose(self._kernel, documents, wanted, self._budget, self._render)
        prefix = Prefix(text, [(f.path, f.scope) for f in files], [r.id for r in listed])

        def save(entries: SessionEntries) -> Prefix:
            if first := entries.get("prefix"):
                return Prefix(*first)
            state = SessionState(**entries.get("told") or {"started": self._started})
            state.listed = {record.id: content_checksum(record) for record in listed}
            state.documents = documents.versions
            start = state.copy(sent={}, withdrawn={})
            for each in (state, start):
                each.mark_sent(filter(is_listed_in_full, listed))
            texts = {each.key: baseline(each) for each in files}
            entries.put(prefix=prefix, told=vars(state), texts=texts)
            entries.put(start={"told": vars(start), "texts": texts})
            return prefix

        # A prefix from an incomplete index is not saved, so a later process can do better.
        with contextlib.suppress(BusyError):
            return self._ledger.transaction(self.id, save) if complete else prefix
        return prefix

    def _render(self, recall: Recall) -> str:
        text = self._kernel.registry.render(recall, "prompt")
        return f"(Note: {self._notice}.)\n{text}" if text and self._notice else text

    @cached_property
    def _notice(self) -> str:
        borrowed = self._kernel.borrowed()
        return borrowed.notice if borrowed else ""

    def _host_loads(self, path: str) -> bool:
        return bool(path) and any(matches(pattern, path.lstrip("/")) for pattern in self._loaded)
