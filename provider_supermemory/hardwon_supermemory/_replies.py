"""Models of the reply fields that the provider uses. The SDK does not validate them."""

from typing import Any

from pydantic import BaseModel, Field


class System(BaseModel):
    status: str = ""


class Document(BaseModel):
    id: str
    title: str | None = None
    content: str | None = None
    metadata: dict[str, Any] | None = None
    system: System = System()


class Pagination(BaseModel):
    total_pages: float = Field(alias="totalPages")


class Page(BaseModel):
    documents: list[Document] = Field(fail_fast=True)
    pagination: Pagination


class Included(BaseModel):
    document: Document | None = None


class Chunk(BaseModel):
    id: str
    chunk: str | None = None
    memory: str | None = None
    metadata: dict[str, Any] | None = None
    included: Included | None = None


class SearchReply(BaseModel):
    results: list[Chunk] = Field(fail_fast=True)


class WriteReply(BaseModel):
    id: str
    status: str


class DeleteReply(BaseModel):
    count: int
    errors: list[Any] = []
