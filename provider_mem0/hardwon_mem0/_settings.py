"""The keys of a `provider: mem0` entry."""

from __future__ import annotations

import re
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, field_validator, model_validator

from hardwon.remote import ServiceSettings

HOSTED = "https://api.mem0.ai"
DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"

# Importing Mem0 and loading a model take seconds before the first search can start.
_EMBEDDED_TIMEOUT = 30.0


class Part(BaseModel):
    """A vector store or an embedder, as Mem0's own config describes one."""

    model_config = ConfigDict(extra="forbid")

    provider: str
    config: dict[str, Any] = {}


class Mem0Settings(ServiceSettings):
    """Which Mem0 to use, and which part of it.

    Attributes:
        mode: By default `embedded` if a part is given, `server` if an endpoint is, else `hosted`.
        project_id: Mem0's `user_id` for all of this repository's rows.
        collection: Stands in for a missing `project_id`.
    """

    mode: Literal["server", "hosted", "embedded"] | None = None
    api_key_env: str = "MEM0_API_KEY"
    project_id: str | None = None
    collection: str | None = None
    vector_store: Part | None = None
    embedder: Part | None = None

    @property
    def default_timeout(self) -> float | None:
        return _EMBEDDED_TIMEOUT if self.mode == "embedded" else None

    @field_validator("mode", mode="before")
    @classmethod
    def _any_case(cls, mode: object) -> object:
        return mode.strip().lower() if isinstance(mode, str) else mode

    @field_validator("project_id", "collection")
    @classmethod
    def _one_scope(cls, scope: str) -> str:
        if not re.fullmatch(r"[^\s*\0]+", scope):  # To Mem0, `*` and nothing mean every project.
            raise ValueError("must be one word, without a `*`")
        return scope

    @model_validator(mode="after")
    def _settle_mode(self) -> Self:
        parts = bool(self.vector_store or self.embedder)
        remote: Literal["hosted", "server"] = (
            "hosted" if self.endpoint in ("", HOSTED) else "server"
        )
        self.mode = self.mode or ("embedded" if parts else remote)
        if self.mode == "embedded":
            if self.endpoint:
                raise ValueError("embedded Mem0 has no endpoint")
            self.api_key_env = ""
            self.vector_store = self.vector_store or Part(provider="qdrant")
            self.embedder = self.embedder or Part(provider="onnx")
            if self.embedder.provider == "onnx":
                self.embedder.config.setdefault("model", DEFAULT_MODEL)
            # Mem0 finds keys in the environment by itself, so any address may be sent one.
            for value in (*self.vector_store.config.values(), *self.embedder.config.values()):
                if str(value).strip().lower().startswith("http://"):
                    self.check_private(value.strip())
        elif parts:
            raise ValueError("vectorStore and embedder need `mode: embedded`")
        elif self.mode == "hosted":
            self.endpoint = self.endpoint or HOSTED
        elif not self.endpoint:
            raise ValueError("`mode: server` needs an endpoint")
        return self
