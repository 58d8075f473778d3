"""Searching one external provider, and making its answer safe to show."""

import contextlib
import time
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from hardwon import HardwonError, Hit, InputError, Origin, ProviderError, Record
from hardwon.kernel import (
    DEFAULT_TIMEOUT,
    ROLES,
    ConfiguredProvider,
    Index,
    Indexer,
    Kernel,
    ProviderHandle,
    Ranking,
    as_external,
    call_safely,
    expect_record,
    ignore_warning,
    index_name,
    redact_api_keys,
    replace,
    seconds,
    short_hash,
    shortened,
)
from hardwon.plugin import History, Listing, Query, Warn, count, redact, shorten
from hardwon_plugins.sharing.providers.documents import LIST_FIELDS

MAX_HITS = 100
MAX_SHOWN = 2000
MAX_BODY = 20_000
_MAX_LINE = 200
_MAX_ITEMS = 20
_LINE_FIELDS = ("id", "type", "title", "command", "created", "expires")

# Text is first cut this far past its limit, so that no secret is halved before it is redacted.
_MARGIN = 8000


def sanitize_record(given: object, handle: ProviderHandle, limit: int = MAX_BODY) -> Record | None:
    """Return a copy of an external record with only its content fields, redacted and truncated.

    Return None if it is retired or has no text. The origin that it claims is discarded.
    """
    record = expect_record(given)
    expires = seconds(record.expires) if isinstance(record.expires, str) else None
    if record.status != "approved" or (expires is not None and expires <= time.time()):
        return None

    def cut(length: int, each: Any) -> Any:
        if not isinstance(each, str):
            return each
        clean = redact(redact_api_keys(shorten(each, length + _MARGIN), handle.settings))[0]
        return shorten(clean, length)

    values = {name: cut(_MAX_LINE, getattr(record, name)) for name in _LINE_FIELDS}
    values |= {name: getattr(record, name) for name in ("severity", "confidence")}
    for name in LIST_FIELDS:
        items = getattr(record, name) or ()
        items = [items] if isinstance(items, str) else islice(items, _MAX_ITEMS)
        values[name] = tuple(cut(_MAX_LINE, item) for item in items)
    kept = Record(body=cut(limit, record.body), origin=Origin(source=handle.name), **values)
    try:
        return replace(as_external(kept, handle.name, handle.name, ignore_warning), extra={})
    except InputError:
        return None


class PendingSearch:
    """A search of one provider. It starts at once; `hits` waits for the answer."""

    def __init__(self, kernel: Kernel, handle: ProviderHandle, query: Query, since: float) -> None:
        self._handle, self._since = handle, since
        self._cache, self._areas = kernel.workspace.cache, kernel.registry.config.areas
        limit = MAX_HITS if query.limit is None else min(query.limit, MAX_HITS)
        self._query = replace(query, limit=limit)
        self._problems: list[str] = []
        self._answer = handle.start(self._run)

    def hits(self, warn: Warn) -> list[Hit]:
        handle = self._handle
        try:
            hits = handle.result(self._answer, self._since)
        except HardwonError as error:
            warn(handle.label(error))
            return []
        for note in handle.notes:
            warn(note)
        if problems := self._problems:
            more = f" (and {count(len(problems) - 1, 'more problem')})" if problems[1:] else ""
            warn(handle.label(problems[0] + more))
        return hits

    def _run(self, provider: Any) -> list[Hit]:
        if hasattr(provider, "search"):
            return list(islice(self._search_remotely(provider), self._query.limit))
        if isinstance(provider, Listing) and not isinstance(provider, History):
            return self._rank_locally(provider)
        if isinstance(provider, ROLES):
            return []
        raise ProviderError("it can neither search nor list; update it, or disable it")

    def _search_remotely(self, provider: Any) -> Iterator[Hit]:
        query, handle = self._query, self._handle
        query = replace(query, task=redact(query.task)[0], code=redact(query.code)[0])
        wanted, seen = {tag.lower() for tag in query.tags}, set()
        for rank, found in enumerate(islice(provider.search(query), MAX_HITS), 1):
            record = sanitize_record(found, handle, MAX_SHOWN)
            if record and record.id not in seen and wanted <= {t.lower() for t in record.tags}:
                seen.add(record.id)
                yield Hit(record, (f"result {rank} from {handle.name}",))

    def _rank_locally(self, provider: Listing) -> list[Hit]:
        """Rank a listing provider's records in a separate index, so local ranks are unaffected."""
        handle, query = self._handle, self._query

        def answer(index: Index) -> list[Hit]:
            self._problems += index.problems()
            return Ranking(index, query, areas=self._areas).hits(query.limit)

        # The indexer stops early enough to answer from what it has, and goes on the next time.
        seconds_left = self._since + (handle.timeout or DEFAULT_TIMEOUT) - time.monotonic()
        timeout = max(seconds_left, 0.1) / 2 if isinstance(handle, ConfiguredProvider) else None
        name = index_name(f"external-{short_hash([handle.name, handle.settings], 16)}")
        indexer = Indexer(self._cache, name, lambda _label, _done, _total: None, timeout)
        listed = _SanitizedListing(provider, handle)
        with contextlib.closing(indexer):
            hits = indexer.read([listed], self._problems.append, answer)
        if listed.failed:
            indexer.path.unlink(missing_ok=True)
        if not indexer.current:
            self._problems.append("only partly indexed so far; recall again, or raise its timeout")
        return [shortened(hit, MAX_SHOWN) for hit in hits]


class _SanitizedListing:
    """Wraps a listing provider for the indexer, and sanitizes each record that it loads.

    Attributes:
        failed: Whether a load raised. The cause may be temporary, so the index must not be kept.
    """

    def __init__(self, provider: Listing, handle: ProviderHandle) -> None:
        self.name = handle.name
        self.failed = False
        self._provider, self._handle = provider, handle
        self._keys = {str(key): str(version) for key, version in provider.scan().items()}

    def scan(self) -> Mapping[str, str]:
        return self._keys

    def load(self, key: str, warn: Warn) -> Iterable[Record]:
        def load() -> list[Record | None]:
            found = self._provider.load(key, lambda message: warn(self._handle.label(message)))
            return [sanitize_record(record, self._handle) for record in found]

        try:
            return [record for record in call_safely(self._handle.who, load) if record]
        except HardwonError as error:
            self.failed = True
            warn(self._handle.label(error))
            return []
