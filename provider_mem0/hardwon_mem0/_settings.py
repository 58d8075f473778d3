"""The keys of a `provider: mem0` entry."""

import re
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, field_validator, model_validator

from hardwon.remote import ServiceSettings

HOSTED_ENDPOINT = "https://api.mem0.ai"
DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"

# Importing Mem0 and loading a model take seconds before the first search can start.
_EMBEDDED_TIMEOUT = 30.0


class Component(BaseModel):
    """A vector store or an embedder, as Mem0's own config describes one."""

    model_config = ConfigDict(extra="forbid")

    provider: str
    config: dict[str, Any] = {}


class Mem0Settings(ServiceSettings):
    """Which Mem0 to use, and which part of it.

    Attributes:
        mode: By default `embedded` if a vector store or embedder is given, `server` if an
            endpoint is, and otherwise `hosted`.
        project_id: Mem0's `user_id` for all of this repository's rows.
        collection: Used if `project_id` is missing.
    """

    mode: Literal["server", "hosted", "embedded"] | None = None
    api_key_env: str = "MEM0_API_KEY"
    project_id: str | None = None
    collection: str | None = None
    vector_store: Component | None = None
    embedder: Component | None = None

    @property
    def default_timeout(self) -> float | None:
        return _EMBEDDED_TIMEOUT if self.mode == "embedded" else None

    @field_validator("mode", mode="before")
    @classmethod
    def _lower_mode(cls, mode: object) -> object:
        return mode.strip().lower() if isinstance(mode, str) else mode

    @field_validator("project_id", "collection")
    @classmethod
    def _check_scope(cls, scope: str) -> str:
        if not re.fullmatch(r"[^\s*\0]+", scope):  # In Mem0, `*` or an empty id means all.
            raise ValueError("must be one word, without a `*`")
        return scope

    @model_validator(mode="after")
    def _resolve_mode(self) -> Self:
        has_components = bool(self.vector_store or self.embedder)
        remote: Literal["hosted", "server"] = (
            "hosted" if self.endpoint in ("", HOSTED_ENDPOINT) else "server"
        )
        self.mode = self.mode or ("embedded" if has_components else remote)
        if self.mode == "embedded":
            if self.endpoint:
                raise ValueError("embedded Mem0 has no endpoint")
            self.api_key_env = ""
            self.vector_store = self.vector_store or Component(provider="qdrant")
            self.embedder = self.embedder or Component(provider="onnx")
            if self.embedder.provider == "onnx":
                self.embedder.config.setdefault("model", DEFAULT_MODEL)
            # Mem0 finds keys in the environment by itself, and may send one to any address.
            for value in (*self.vector_store.config.values(), *self.embedder.config.values()):
                if str(value).strip().lower().startswith("http://"):
                    self.check_private(value.strip())
        elif has_components:
            raise ValueError("vectorStore and embedder need `mode: embedded`")
        elif self.mode == "hosted":
            self.endpoint = self.endpoint or HOSTED_ENDPOINT
        elif not self.endpoint:
            raise ValueError("`mode: server` needs an endpoint")
        return self
