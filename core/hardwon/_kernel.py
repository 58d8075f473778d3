"""The kernel: the one object through which features read, recall and write records."""

from __future__ import annotations

import contextlib
import os
import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Self, TypeVar

from hardwon._base.errors import HardwonError, ProviderError, Warn, ignore_warning
from hardwon._base.value import replace
from hardwon._model.record import RULE_FILES, Record
from hardwon._model.results import Freshness, Hit, Query, Recall
from hardwon._plugins.protocols import MemoryProvider
from hardwon._plugins.registry import Registry
from hardwon._plugins.runner import DEFAULT_TIMEOUT, call_safely
from hardwon._recall.candidates import Areas
from hardwon._recall.gate import EDITED, Gate
from hardwon._recall.pipeline import Chooser, Ranking
from hardwon._recall.query import with_other_spellings
from hardwon._recall.rank import shortlist_for
from hardwon._store.index import Index
from hardwon._store.indexer import Progress
from hardwon._store.mutes import MUTED, read_mutes
from hardwon._store.store import Store
from hardwon._system.workspace import Workspace

if TYPE_CHECKING:
    from hardwon._system.lock import Lock

T = TypeVar("T")

# How many lessons whose code is gone may be passed over for ones further down.
_MAX_DEMOTED = 20
_LOCK_WAIT = 60


class Kernel(Store):
    """A repository's store, with the rules for what may enter and leave it.

    It knows no feature. Features join in through the event hooks, and keep their state in `part`.

    Attributes:
        journal: Has `changes` on a thread that is taking a step which can be undone.
    """

    def __init__(
        self,
        root: str | os.PathLike[str],
        warn: Warn,
        *,
        providers: Sequence[MemoryProvider] = (),
        progress: Progress = lambda _label, _done, _total: None,
        timeout: float | None = None,
    ) -> None:
        super().__init__(Registry(Workspace(root), providers, warn), progress, timeout)
        self.registry.on_load = lambda record, to: self.emit(
            "record_indexed", record=record, warn=to
        )
        self.journal = threading.local()
        self._parts: dict[object, Any] = {}
        self._parts_lock = threading.RLock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self) -> None:
        for part in list(self._parts.values()):
            getattr(part, "close", lambda: None)()
        super().close()
        self.registry.close()

    @property
    def complete(self) -> bool:
        """False if the `timeout` cut the last call's indexing short."""
        return self.indexer().current

    # Features

    def part(self, make: Callable[[Kernel], T]) -> T:
        """Return `make(kernel)`, which is made once. Its `close`, if any, is called at the end."""
        with self._parts_lock:
            if make not in self._parts:
                self._parts[make] = make(self)
            part: T = self._parts[make]
            return part

    def emit(self, event: str, **arguments: Any) -> list[Any]:
        """Call an event hook on each plugin that has it, and return the answers other than None."""
        return [each for name in self._having(event) for each in self._ask(name, event, arguments)]

    def revise(self, event: str, name: str, value: T, **arguments: Any) -> T:
        """Pass `value`, as the argument `name`, through each plugin's event hook in turn."""
        for plugin in self._having(event):
            answers = self._ask(plugin, event, {name: value, **arguments})
            value = next((each for each in answers if isinstance(each, type(value))), value)
        return value

    def _having(self, event: str) -> list[str]:
        plugins, configured = self.registry.plugins, self.registry.last_config.plugins
        return plugins.implementing(event, self.warn, configured, retry=self.timeout is None)

    def _ask(self, plugin: str, event: str, arguments: Mapping[str, Any]) -> list[Any]:
        plugins = self.registry.plugins
        foreign = not plugins.is_built_in(plugin)
        timeout = self.registry.last_config.timeout or DEFAULT_TIMEOUT if foreign else None
        try:
            call = partial(plugins.call, plugin, event, kernel=self, **arguments)
            return call_safely(f'plugin "{plugin}"', call, timeout=timeout)
        except HardwonError as error:
            failed = isinstance(error, ProviderError) or (foreign and event != "validate_record")
            if not failed:
                raise
            plugins.warn_once([str(error)], self.warn)
            return []

    def freshness(self, record: Record) -> Freshness:
        """Return whether the code that a record is about is fresh, moved, changed or gone."""
        answers: list[Freshness] = self.emit("freshness", record=record)
        return next(iter(answers), "fresh")

    def former_names(self, files: Sequence[str] = ()) -> dict[str, str]:
        """Look at the working tree afresh, and map these files' earlier names to today's."""
        answers = self.emit("former_names", files=files)
        return {old: new for answer in answers for old, new in answer.items()}

    # Writing. Hold `locked()` from reading a record to saving it.

    def locked(self) -> contextlib.AbstractContextManager[None]:
        """Return the clone's write lock. Raise StoreError if the repository has moved."""
        self.workspace.require_in_place()
        return self.part(_write_lock).held()

    def redact(self, text: str) -> str:
        """Return `text` without its secrets, by the built-in rules and the config's patterns."""
        from hardwon._model.redact import redact

        self.registry.apply_config()
        return redact(text)[0]

    def validate(self, record: Record) -> None:
        """Raise InputError if a plugin refuses the record, as for a guard that cannot run."""
        self.emit("validate_record", record=record)

    def save(self, record: Record, *, replacing: Record | None = None) -> Record:
        """Redact a record, and write it in place of `replacing`. Every write ends here."""
        from hardwon._model.redact_record import redact_record

        self.registry.apply_config()
        clean = redact_record(record.stored(), record.location or record.id, self.warn)
        if replacing and (kinds := ", ".join(replacing.held_secrets)):
            self.warn(f'{replacing.location}: redacted {kinds} from "{record.title}"')
        if clean.review and clean.review.digest == record.digest:  # Redaction keeps an approval.
            clean = replace(clean, review=replace(clean.review, digest=clean.digest))
        clean = self.revise("prepare_record", "record", clean, warn=self.warn)
        saved = self.put(replace(clean, tier=record.tier), replacing=replacing)
        if replacing and hasattr(self.journal, "changes"):
            self.journal.changes.append((replacing, saved))
        return saved

    # Reading

    def get(self, id: str) -> Record:
        """Return the record that has this id or starts with it, and say if it is withheld."""
        self.registry.apply_config()
        elsewhere: list[Record] = self.emit("find_record", id=id)
        if elsewhere:
            return elsewhere[0]
        record = self.find(id)
        return self.marked(lambda _index: [record], ignore_warning)[0]

    def marked(self, choose: Callable[[Index], list[Record]], warn: Warn) -> list[Record]:
        """Return the records that `choose` takes from the index, saying which are withheld."""
        return self.read(lambda index: self.gate(index, warn).mark_withheld(choose(index)), warn)

    def recall(
        self,
        query: Query,
        warn: Warn,
        *,
        at: str | None = None,
        explain: bool = False,
        chosen: bool = False,
    ) -> Recall:
        """Return the lessons for a query. `at` is a commit to take the lessons from.

        It is the change's base, unless the user has `chosen` it. Then no differences are listed.
        """

        def answer(index: Index) -> Recall:
            if not at:
                return self.recall_in(index, query, warn, explain=explain)
            from hardwon._recall.revision import Revision

            with contextlib.closing(Revision(self, index, at, warn, alone=chosen)) as then:
                omit = None if chosen else then.is_changed
                result = self.recall_in(
                    then.index, query, warn, areas=then.areas, explain=explain, omit=omit
                )
            if chosen:
                return result
            return replace(result, suppressed=(*then.unreviewed, *result.suppressed))

        return self.read(answer, warn, notice=not at)

    def recall_in(
        self,
        index: Index,
        query: Query,
        warn: Warn,
        *,
        areas: Areas | None = None,
        explain: bool = False,
        strict: bool = False,
        choose: Chooser | None = None,
        skip: Collection[str] = (),
        omit: Callable[[Record], bool] | None = None,
    ) -> Recall:
        """Recall from an index that is already current. `Ranking` describes the options."""
        query = with_other_spellings(query, self.workspace)
        gate = self.gate(index, warn, muting=True)
        ranking = Ranking(
            index,
            query,
            renamed=self.former_names(query.files),
            gate=gate,
            areas=self.areas if areas is None else areas,
            shortlist=None if explain or skip or gate.unsent else shortlist_for(query),
            strict=strict,
            choose=choose,
            skip=skip,
            omit=omit,
        )
        hits = self._hits_with_freshness(ranking, query.limit)
        return Recall(
            hits=tuple(hits),
            suppressed=tuple(ranking.explain(hits)) if explain else (),
            omitted=ranking.total - len(hits),
            searched=index.size,
        )

    def gate(self, index: Index, warn: Warn, *, muting: bool = False) -> Gate:
        """Return the gate for an index, and warn of each record that an edit withholds.

        With `muting`, it also withholds what this user has muted, and what is outdated.
        """
        edited = sorted(index.edited(), key=lambda record: record.location)
        if edited:
            from hardwon._recall.revision import merged_digests

            merged = merged_digests(self, edited)
            edited = [record for record in edited if record.digest not in merged]
        for record in edited:
            warn(
                f"{record.location}: {EDITED}, so it is withheld; "
                f"read it, then run `hardwon approve {record.id}`"
            )
        unsent = {}
        if muting:
            unsent = dict.fromkeys(read_mutes(self.workspace), MUTED)
            for answer in self.emit("outdated", index=index):
                unsent.update(answer)
        return Gate(index, {record.id for record in edited}, self._judge_failure, unsent)

    def active_records(self, index: Index, warn: Warn) -> list[Record]:
        """Return every record that passes the gate, sorted by id."""
        approved = self.gate(index, warn).mark_withheld(index.records(status="approved"))
        return [record for record in approved if not record.withheld]

    def _judge_failure(self, card: Record) -> tuple[str, str] | None:
        return next(iter(self.emit("judge_failure", card=card)), None)

    def _hits_with_freshness(self, ranking: Ranking, limit: int | None) -> list[Hit]:
        """Return the first hits. A lesson whose code is gone moves behind the next few."""
        limit = len(ranking.ranked) if limit is None else limit
        kept: list[Hit] = []
        demoted: list[Hit] = []
        for candidate in ranking.ranked[: limit + _MAX_DEMOTED]:
            if len(kept) == limit:
                break
            hit = ranking.hit(candidate)
            if hit.record.provider != RULE_FILES:
                hit = replace(hit, freshness=self.freshness(hit.record))
            # The change that removes a lesson's code is the one that most needs to hear of it.
            touched = any(match.kind != "area" for match in candidate.matches)
            (kept if hit.freshness != "gone" or touched else demoted).append(hit)
        return [*kept, *demoted][:limit]


def _write_lock(kernel: Kernel) -> Lock:
    from hardwon._system.lock import Lock

    path = kernel.workspace.private / ".lock"
    return Lock(path, wait=_LOCK_WAIT, busy=f"{path}: another hardwon is still writing; try again")
