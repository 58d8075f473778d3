"""The self-hosted server. Mem0's own client works only with the hosted platform."""

import contextlib

from hardwon import ProviderError
from hardwon.remote import MissingError, Service
from hardwon_mem0._backend import Filters, Row, Rows
from hardwon_mem0._settings import Mem0Settings

# As many rows as fit in one reply.
_MAX_SEARCHED = 5000


class ServerBackend:
    max_rows = 1000

    def __init__(self, settings: Mem0Settings) -> None:
        self._service = Service(settings)
        if self._service.key:
            self._service.headers["X-API-Key"] = self._service.key

    def rows(self, filters: Filters) -> list[Row]:
        reply = self._service.get("/memories", params={**filters, "top_k": self.max_rows})
        rows = self._service.expect(Rows, reply.json()).results
        if len(rows) >= self.max_rows:
            # A list has no second page, but a search has no cap. It needs the embedder, and its
            # index may skip rows, so the result still counts as partial.
            with contextlib.suppress(ProviderError):
                rows += self.search("lesson", filters, _MAX_SEARCHED, threshold=0)
        return list({row.id: row for row in rows}.values())

    def search(self, text: str, filters: Filters, limit: int, **options: float) -> list[Row]:
        body = {"query": text, "filters": filters, "top_k": limit, **options}
        return self._service.expect(Rows, self._service.post("/search", json=body).json()).results

    def add(self, text: str, filters: Filters, metadata: dict[str, str]) -> None:
        messages = [{"role": "user", "content": text}]
        body = {"messages": messages, **filters, "metadata": metadata, "infer": False}
        self._service.expect(Rows, self._service.post("/memories", json=body).json())

    def update(self, id: str, text: str, metadata: dict[str, str]) -> None:
        self._service.put(f"/memories/{id}", json={"text": text, "metadata": metadata})

    def delete(self, id: str) -> None:
        with contextlib.suppress(MissingError):
            self._service.delete(f"/memories/{id}")

    def close(self) -> None:
        self._service.close()
