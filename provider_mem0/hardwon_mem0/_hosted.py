"""The hosted platform, through Mem0's own client."""

import contextlib
from functools import cached_property
from typing import Any

from hardwon import ProviderError
from hardwon.plugin import Workspace
from hardwon.remote import MissingError, Service
from hardwon_mem0._backend import Filters, Row, Rows, import_mem0
from hardwon_mem0._settings import Mem0Settings

_PAGE_SIZE = 200


class HostedBackend:
    max_rows = 100_000

    def __init__(self, workspace: Workspace, settings: Mem0Settings) -> None:
        if not settings.api_key_env:
            raise ProviderError("hosted Mem0 needs a key; name its variable in `apiKeyEnv`")
        self._endpoint, self._service = settings.endpoint, Service(settings)
        self._mem0 = import_mem0(workspace)  # It takes seconds, which count as start-up.

    @cached_property
    def _client(self) -> Any:
        mem0, service = self._mem0, self._service
        try:  # Creating a client sends its first request.
            return mem0.MemoryClient(api_key=service.key, host=self._endpoint, client=service)
        except (ValueError, AttributeError):
            raise service.misunderstood() from None

    def rows(self, filters: Filters) -> list[Row]:
        found: list[Row] = []
        for page in range(1, self.max_rows // _PAGE_SIZE + 1):
            # A row that the platform merged into another is hidden by default.
            reply = self._client.get_all(
                filters=filters, page=page, page_size=_PAGE_SIZE, include_merged=True
            )
            rows = self._service.expect(Rows, reply)
            found += rows.results
            if not (rows.next and rows.results):
                break
        return found

    def search(self, text: str, filters: Filters, limit: int) -> list[Row]:
        reply = self._client.search(text, filters=filters, top_k=limit)
        return self._service.expect(Rows, reply).results

    def add(self, text: str, filters: Filters, metadata: dict[str, str]) -> None:
        self._client.add(text, **filters, metadata=metadata, infer=False)

    def update(self, id: str, text: str, metadata: dict[str, str]) -> None:
        self._client.update(id, text=text, metadata=metadata)

    def delete(self, id: str) -> None:
        with contextlib.suppress(MissingError):
            self._client.delete(id)

    def close(self) -> None:
        self._service.close()
