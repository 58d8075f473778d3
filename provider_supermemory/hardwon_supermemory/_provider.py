"""Store records as Supermemory documents, in the namespace that `collection` names."""

import contextlib
import hashlib
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

from pydantic import BaseModel, field_validator

from hardwon import ProviderError, Record
from hardwon.plugin import Query, Warn, Workspace
from hardwon.remote import (
    MissingError,
    Service,
    ServiceSettings,
    default_scope,
    from_document,
    query_text,
    to_document,
)
from hardwon_supermemory._replies import DeleteReply, Document, Page, SearchReply, WriteReply

M = TypeVar("M", bound=BaseModel)

_PAGE_SIZE = 100
_MAX_PAGES = 1000
_CHUNKS_PER_HIT = 4

# Supermemory downloads content that looks like a URL. This prefix makes it store the text instead.
_TEXT_PREFIX = "Lesson: "
_LINK = re.compile(r"[a-z][a-z0-9+.-]{0,30}://|www\.", re.IGNORECASE)


class SupermemorySettings(ServiceSettings):
    """Which Supermemory to use. `project_id` is used if `collection` is missing."""

    endpoint: str = "https://api.supermemory.ai"
    api_key_env: str = "SUPERMEMORY_API_KEY"
    collection: str | None = None
    project_id: str | None = None

    @field_validator("collection", "project_id")
    @classmethod
    def _check_namespace(cls, name: str) -> str:
        if not re.fullmatch(r"[A-Za-z0-9_:-]{1,100}", name):
            raise ValueError("must be up to 100 letters, digits, `_`, `:` or `-`")
        return name


class SupermemoryProvider:
    """Searches, lists and writes. A key is a record's id, or the id of another tool's document."""

    name = "supermemory"
    Settings = SupermemorySettings

    def __init__(self, workspace: Workspace, settings: SupermemorySettings) -> None:
        try:
            from supermemory import Supermemory
        except ImportError as error:
            raise ProviderError(f"its SDK is missing ({error}); pip install supermemory") from None
        self.scope = settings.collection or settings.project_id or default_scope(workspace)
        self._listed: dict[str, list[Record]] = {}
        self._service = Service(settings)
        self.partial = False
        # The SDK would retry a POST, and a second POST of one id appends to the document.
        self._client = Supermemory(
            api_key=self._service.key or "none",
            base_url=settings.endpoint,
            timeout=self._service.timeout,
            max_retries=0,
            http_client=self._service,
        )

    def search(self, query: Query) -> list[Record]:
        if not (text := query_text(query)):
            return []
        # Hits are chunks, several to a document, and tags are filtered afterwards, by the core.
        limit = _PAGE_SIZE
        if query.limit and not query.tags:
            limit = min(query.limit * _CHUNKS_PER_HIT, _PAGE_SIZE)
        with _explain_missing_v5():
            found = self._request(
                SearchReply,
                self._client.with_raw_response.search,
                query=text,
                search_mode="chunks",
                limit=limit,
                include={"documents": True},
            )
        best: dict[str, Record] = {}
        for hit in found.results:
            whole = hit.included.document if hit.included else None
            document = whole or Document(id=hit.id)
            metadata = {**(hit.metadata or {}), **(document.metadata or {})}
            part = {"content": hit.chunk or hit.memory, "metadata": metadata}
            record = _to_record(document.model_copy(update=part))
            best.setdefault(record.id, record)
        return list(best.values())[: None if query.tags else query.limit]

    def scan(self) -> dict[str, str]:
        listed: dict[str, Document] = {}
        for number in range(1, _MAX_PAGES + 1):
            with _explain_missing_v5():
                page = self._request(
                    Page,
                    self._client.with_raw_response.list,
                    "documents",
                    page=number,
                    limit=_PAGE_SIZE,
                    order="asc",
                    include={"content": True},
                )
            listed |= {document.id: document for document in page.documents}
            self.partial = bool(page.documents) and number < page.pagination.total_pages
            if not self.partial:
                break
        self._listed = {}
        for record in map(_to_record, listed.values()):
            self._listed.setdefault(record.id, []).append(record)
        return {
            key: " ".join(f"{each.digest}:{each.origin.revision}" for each in records)
            for key, records in self._listed.items()
        }

    def load(self, key: str, warn: Warn) -> list[Record]:
        return self._listed.get(key) or self._fetch(key)

    def save(self, record: Record) -> Record:
        text, metadata = to_document(record)
        # `superrag` stores the text for search. By default, a model would extract facts from it.
        body = {
            "content": _TEXT_PREFIX + text if _LINK.match(text) else text,
            "metadata": metadata,
            "task_type": "superrag",
        }
        client, id = self._client, _document_id(record.id)
        try:
            written = self._request(
                WriteReply, client.documents.with_raw_response.update, id, **body
            )
        except MissingError:
            written = self._request(WriteReply, client.with_raw_response.add, id=id, **body)
        if written.status == "failed":
            raise ProviderError("Supermemory could not process it; check the service's log")
        self._listed.pop(record.id, None)
        return record

    def delete(self, record: Record) -> None:
        delete = self._client.documents.with_raw_response.delete
        deleted = self._request(DeleteReply, delete, ids=[_document_id(record.id)])
        self._listed.pop(record.id, None)
        # A failure and an id that was already gone both come as errors inside a 200 reply.
        if deleted.errors and self._fetch(record.id):
            raise ProviderError("Supermemory did not delete it; check the key's permissions")

    def close(self) -> None:
        self._service.close()

    def _fetch(self, id: str) -> list[Record]:
        get = self._client.documents.with_raw_response.get
        with contextlib.suppress(MissingError):
            return [_to_record(self._request(Document, get, _document_id(id)))]
        return []

    def _request(self, reply: type[M], call: Callable[..., Any], *path: str, **options: Any) -> M:
        try:
            answer = call(self.scope, *path, **options).http_response.json()
        except ProviderError:
            raise
        except Exception:  # The SDK raises all kinds of errors on unexpected JSON.
            raise self._service.misunderstood() from None
        return self._service.expect(reply, answer)


def _document_id(id: str) -> str:
    """Return an id that no other tool uses and is safe in a URL, which the SDK does not escape."""
    plain = re.fullmatch(r"[\w-]{1,240}", id, re.ASCII)
    return f"hardwon-{id}" if plain else f"hardwon_{hashlib.sha256(id.encode()).hexdigest()}"


def _to_record(document: Document) -> Record:
    text = document.content or ""
    if text.startswith(_TEXT_PREFIX) and _LINK.match(text, len(_TEXT_PREFIX)):
        text = text.removeprefix(_TEXT_PREFIX)
    record = from_document(
        document.id, text, {"title": document.title, **(document.metadata or {})}
    )
    if document.system.status == "failed":  # Without its revision, the next sync sends it again.
        return replace(record, origin=replace(record.origin, revision=None))
    return record


@contextlib.contextmanager
def _explain_missing_v5() -> Iterator[None]:
    try:
        yield
    except MissingError as error:
        raise ProviderError(f"{error}, and that the server supports API v5") from None
