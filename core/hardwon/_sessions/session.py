"""An agent's working memory: a prefix that never changes, and a tail for whatever does."""

from __future__ import annotations

import contextlib
import os
import threading
import time
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import NamedTuple

from hardwon._base.errors import UsageError
from hardwon._model.matching import anchor_path, matches
from hardwon._model.record import LOCAL, Record
from hardwon._model.results import Hit, Query, Recall
from hardwon._recall.gate import Gate
from hardwon._recall.recaller import Recaller
from hardwon._sessions import sections
from hardwon._sessions.ledger import Busy, Ledger, Page
from hardwon._sessions.sections import INSTRUCTIONS, Document
from hardwon._sessions.session_files import Documents, as_change, baseline
from hardwon._sessions.state import SessionState, mark
from hardwon._store.index import Index

PathLike = str | os.PathLike[str]

TAIL_BUDGET = 8_000
MAX_RELEVANT = 5
MAX_NEWS = 50


class Source(NamedTuple):
    """A file in the prefix. Its scope is user, ancestor, project, local or pin."""

    path: str
    scope: str


class Prefix(NamedTuple):
    """A prefix as the ledger keeps it."""

    text: str
    sources: list[tuple[str, str]]
    records: list[str]


class Session:
    """What one conversation is given. Get one from `Memory.session`.

    Attributes:
        id: The name by which any process can resume it.
        sent: The ids of the records that the last `prefix` or `tail` of this object delivered.
    """

    def __init__(
        self,
        recaller: Recaller,
        ledger: Ledger,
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
        self._recaller = recaller
        self._store = store = recaller.store
        self._budget = budget
        self._instructions = instructions
        self._loaded = [loaded] if isinstance(loaded, str) else list(loaded)
        self._ledger = ledger
        self._started = time.time()
        self._prefix: Prefix | None = None
        self._composing = threading.Lock()
        # A caller with a timeout asks at once, and has no time to look at the files twice.
        if store.timeout is None:
            with contextlib.suppress(Busy):
                if not self._ledger.use(self.id, lambda page: page.get("told")):
                    documents = self._documents()
                    store.read(lambda index: self._catch_up(index, documents, time.time()))

    @property
    def prefix(self) -> str:
        """Instructions, pins and an index of lessons: the same bytes for the whole session."""
        prefix = self._composed()
        self.sent = tuple(prefix.records)
        return prefix.text

    @property
    def sources(self) -> list[Source]:
        """The files in the prefix, in its order."""
        return [Source(*each) for each in self._composed().sources]

    def tail(
        self, prompt: str = "", *, files: PathLike | Iterable[PathLike] = (), error: str = ""
    ) -> str:
        """What the model has not been told yet, or the empty string.

        That is whatever changed during the session, the older lessons that clearly fit the
        `prompt` or the `files`, and the failure cards that match `error`, a command's output.
        """
        named = [files] if isinstance(files, str | os.PathLike) else filter(None, files)
        paths = dict.fromkeys(filter(None, map(self._store.workspace.relative, named)))
        query = Query(task=prompt, files=tuple(paths), limit=MAX_RELEVANT)
        began, documents, self.sent = time.time(), self._documents(), ()

        def look(index: Index) -> tuple[SessionState, Recall]:
            told, gate = self._catch_up(index, documents, began)
            cards = self._hits(_cards(index, error), gate, told)
            relevant = self._relevant(index, query, told)
            queued = (index.get(id) for id in told.pending[:MAX_NEWS])
            news = self._hits([r for r in queued if r and not told.lists(r)], gate, told)
            hits: dict[str, Hit] = {}
            for hit in (*cards[:MAX_RELEVANT], *relevant.hits, *news):
                hits.setdefault(hit.record.id, hit)
            omitted = relevant.omitted + len(told.pending[MAX_NEWS:])
            return told, Recall(hits=tuple(hits.values()), omitted=omitted)

        try:
            told, found = self._store.read(look)
            changed = documents.since(told.documents)
            if not (found.hits or changed or told.pending or told.withdrawn):
                return ""
            return self._ledger.use(
                self.id, lambda page: self._deliver(page, told, found, documents, changed)
            )
        except Busy as busy:
            self._store.warn(str(busy))
            return ""

    def compacted(self, *, prefix: bool = False) -> None:
        """The host dropped its history and kept the prefix: all else may be sent again.

        With `prefix`, it dropped that too, and the next one is composed from what holds by then.
        """

        def rewind(page: Page) -> None:
            if start := page.get("start"):
                page.put(**start)
                if prefix:
                    page.put(prefix=None, told=start["told"] | {"sent": {}, "listed": {}})

        try:
            self._ledger.use(self.id, rewind)
            if prefix:
                with self._composing:
                    self._prefix = None
        except Busy as busy:
            self._store.warn(str(busy))

    def _documents(self) -> Documents:
        wanted = (lambda path: not _among(path, self._loaded)) if self._instructions else None
        return Documents(self._store, wanted)

    def _catch_up(
        self, index: Index, documents: Documents, began: float
    ) -> tuple[SessionState, Gate]:
        """The session's state, begun if it is new, with what was written since its last turn."""
        with self._recaller.checker.batch(restart=True):  # The last turn's view may be stale.
            gate = self._recaller.gate(index, self._store.warn)

        def catch_up(page: Page) -> SessionState:
            kept = page.get("told")
            told = (
                SessionState(**kept)
                if kept
                else SessionState(self._started, documents=documents.versions)
            )
            serial = None
            if self._store.indexer().current:
                serial = page.observe(index.meta("stamp"), began, index.checksums)
            if serial is not None and serial != told.serial:
                told.catch_up(page, serial)
                told.review(index, gate)
            page.put(told=vars(told))
            if not kept:
                page.put(start={"told": vars(told), "texts": {}})
                page.prune()
            # What this index may not hold yet stays in the queue for the next turn.
            return replace(told, pending=[]) if serial is None else told

        return self._ledger.use(self.id, catch_up), gate

    def _copied(self, record: Record, keys: Iterable[str]) -> bool:
        """Whether the record comes from a file that the model has anyway."""
        source = anchor_path((record.origin.source or "").partition("#")[0])
        paths = [source] if record.provider == LOCAL else [source, record.location]
        return f"{INSTRUCTIONS}:{source}" in keys or any(_among(p, self._loaded) for p in paths)

    def _hits(self, records: list[Record], gate: Gate, told: SessionState) -> list[Hit]:
        records = [r for r in records if not (told.has(r) or self._copied(r, told.documents))]
        rulings = gate.apply_failure_rules(records)
        return [
            Hit(r, (rulings[r.id],) if r.id in rulings else (), self._recaller.checker.freshness(r))
            for r in records
            if not gate.withholds(r)
        ]

    def _relevant(self, index: Index, query: Query, told: SessionState) -> Recall:
        if not (query.task.strip() or query.files):
            return Recall()
        store, limit = self._store, MAX_RELEVANT
        while True:
            asked = replace(query, limit=limit)
            found = self._recaller.recall_in(index, asked, store.warn, strict=True, skip=told.sent)
            hits = [hit for hit in found.hits if not self._copied(hit.record, told.documents)]
            if len(hits) >= MAX_RELEVANT or not found.omitted:
                omitted = found.omitted + len(hits[MAX_RELEVANT:])
                return Recall(hits=tuple(hits[:MAX_RELEVANT]), omitted=omitted)
            limit *= 8

    def _deliver(
        self,
        page: Page,
        seen: SessionState,
        found: Recall,
        documents: Documents,
        changed: dict[str, Document],
    ) -> str:
        """Claim what no other process has sent since the state was `seen`, and word it."""
        told = SessionState(**page.get("told") or vars(seen))
        hits = [hit for hit in found.hits if not told.has(hit.record)]
        told.settle(set(seen.pending[:MAX_NEWS]) - {hit.record.id for hit in hits})
        texts = (page.get("texts") or {}) if changed else {}
        changes = {
            key: as_change(document, texts.get(key), known=bool(told.documents.get(key)))
            for key, document in changed.items()
            if told.documents.get(key) == seen.documents.get(key)
        }
        cuts = [
            sections.withdrawals(told.withdrawn),
            sections.documents([change for change in changes.values() if change]),
            sections.lessons(hits, found.omitted, self._render),
        ]
        parts = withdrawn, files, lessons = sections.share(
            self._budget or TAIL_BUDGET, cuts, (1, 2, 3)
        )
        told.withdrawn = {i: r for i, r in told.withdrawn.items() if i not in withdrawn.delivered}
        told.send(hit.record for hit in hits if hit.record.id in lessons.delivered)
        told.settle(lessons.delivered)
        for key in (key for key, change in changes.items() if key in files.delivered or not change):
            told.documents.pop(key, None)
            told.documents |= {key: documents.versions[key]} if key in documents.versions else {}
            texts[key] = baseline(changed[key])
        page.put(told=vars(told), **({"texts": texts} if changed else {}))
        self.sent = tuple(lessons.delivered)
        return "".join(part.text for part in parts)

    def _composed(self) -> Prefix:
        with self._composing:
            if self._prefix is None:
                kept = None
                with contextlib.suppress(Busy):
                    kept = self._ledger.use(self.id, lambda page: page.get("prefix"))
                self._prefix = Prefix(*kept) if kept else self._compose()
            return self._prefix

    def _compose(self) -> Prefix:
        from hardwon._sessions.prefix import compose, says_all

        store, began, documents = self._store, time.time(), self._documents()

        def look(index: Index) -> tuple[list[Record], bool]:
            with contextlib.suppress(Busy):
                self._catch_up(index, documents, began)
            gate = self._recaller.gate(index, store.warn)
            active = [r for r in index.records(status="approved") if not gate.withholds(r)]
            return active, store.indexer().current

        active, complete = store.read(look)
        wanted = (record for record in active if not self._copied(record, documents.versions))
        text, files, listed = compose(self._recaller, documents, wanted, self._budget, self._render)
        prefix = Prefix(text, [(f.path, f.scope) for f in files], [r.id for r in listed])

        def keep(page: Page) -> Prefix:
            if first := page.get("prefix"):
                return Prefix(*first)
            told = SessionState(**page.get("told") or {"started": self._started})
            told.listed = {record.id: mark(record) for record in listed}
            told.documents = documents.versions
            start = replace(told, sent={}, withdrawn={})
            for state in (told, start):
                state.send(filter(says_all, listed))
            texts = {each.key: baseline(each) for each in files}
            page.put(prefix=prefix, told=vars(told), texts=texts)
            page.put(start={"told": vars(start), "texts": texts})
            return prefix

        # One composed from half an index is not kept, so that a later process can do better.
        with contextlib.suppress(Busy):
            return self._ledger.use(self.id, keep) if complete else prefix
        return prefix

    def _render(self, recall: Recall) -> str:
        return self._store.registry.render(recall, "prompt")


def _cards(index: Index, error: str) -> list[Record]:
    if not error.strip():
        return []
    from hardwon._sessions.error_matching import cards_for

    return cards_for(index, error)


def _among(path: str, patterns: Iterable[str]) -> bool:
    return bool(path) and any(matches(pattern, path.lstrip("/")) for pattern in patterns)
