"""Mem0 as a library in this process, on any vector store that it supports."""

from __future__ import annotations

import contextlib
import logging
import os
from collections.abc import Iterator
from typing import Any

from hardwon import ProviderError
from hardwon.plugin import Workspace, one_line, shorten
from hardwon_mem0._backend import Filters, Row, Rows, import_mem0, require
from hardwon_mem0._onnx import OnnxEmbedder
from hardwon_mem0._settings import Part

# Mem0 insists on making a language model's client. It is never called, and this port discards.
_UNUSED = {
    "provider": "openai",
    "config": {"api_key": "unused", "openai_base_url": "http://127.0.0.1:9/v1"},
}

# Left to itself, Mem0 keeps these stores in a temporary folder that all users share.
_IN_A_FOLDER = ("qdrant", "chroma", "faiss")
_REMOTE_KEYS = ("host", "url", "api_key")

# These need the size of the vectors under this one key. Other stores differ: see Mem0's manual.
_SIZED = ("qdrant", "pgvector", "faiss")


class Embedded:
    most_rows = 25_000

    def __init__(self, workspace: Workspace, vector_store: Part, embedder: Part) -> None:
        self._store_name = vector_store.provider
        store, options = _config(vector_store), _config(embedder)
        if self._store_name == "pgvector":
            require("psycopg_pool", '"psycopg[binary,pool]"')
            logging.getLogger("psycopg.pool").addHandler(logging.NullHandler())
        if "path" in store:
            store["path"] = _folder(workspace, str(store["path"]))
        elif self._store_name in _IN_A_FOLDER and not store.keys() & _REMOTE_KEYS:
            store["path"] = str(workspace.private / f".mem0-{self._store_name}")
        model = OnnxEmbedder(workspace, options) if embedder.provider == "onnx" else None
        mem0 = import_mem0(workspace)
        with self._plain_errors():
            size = model.size if model else options.get("embedding_dims")
            if size and self._store_name in _SIZED:
                store.setdefault("embedding_model_dims", size)
            theirs = {"provider": embedder.provider, "config": options}
            self._memory = mem0.Memory.from_config(
                {
                    "vector_store": {"provider": self._store_name, "config": store},
                    "embedder": _UNUSED if model else theirs,
                    "llm": _UNUSED,
                    "history_db_path": ":memory:",
                }
            )
        if model:
            self._memory.embedding_model = model

    def rows(self, filters: Filters) -> list[Row]:
        with self._plain_errors():
            reply = self._memory.get_all(filters=filters, top_k=self.most_rows)
            return Rows.model_validate(reply).results

    def search(self, text: str, filters: Filters, limit: int) -> list[Row]:
        with self._plain_errors():
            reply = self._memory.search(text, filters=filters, top_k=limit)
            return Rows.model_validate(reply).results

    def add(self, text: str, filters: Filters, metadata: dict[str, str]) -> None:
        with self._plain_errors():
            self._memory.add(text, **filters, metadata=metadata, infer=False)

    def update(self, id: str, text: str, metadata: dict[str, str]) -> None:
        with self._plain_errors():
            self._memory.update(id, text=text, metadata=metadata)

    def delete(self, id: str) -> None:
        with self._plain_errors():
            self._memory.delete(id)

    def close(self) -> None:
        self._memory.close()
        # Mem0 leaves these open, and a Qdrant folder stays locked until its client is closed.
        for name in ("client", "connection_pool"):
            if close := getattr(getattr(self._memory.vector_store, name, None), "close", None):
                close()

    @contextlib.contextmanager
    def _plain_errors(self) -> Iterator[None]:
        """Each store and each embedder has exceptions of its own."""
        try:
            yield
        except ImportError as error:
            raise ProviderError(f"a package is missing ({error}); install it") from error
        except Exception as error:
            if "already accessed by another instance" in str(error):
                raise ProviderError(
                    "another process has the Qdrant folder open; end it, or use a Qdrant server"
                ) from error
            raise ProviderError(
                f"Mem0 failed on {self._store_name} ({_cause(error)}); check that the store is "
                "running, and `vectorStore` and `embedder` in the config"
            ) from error


def _cause(error: Exception) -> str:
    # Pydantic's message would quote the settings, passwords included.
    problems = error.errors() if hasattr(error, "errors") else [{"msg": error}]
    return shorten(one_line(f"{type(error).__name__}: {problems[0]['msg']}"), 300)


def _config(part: Part) -> dict[str, Any]:
    """A part's config, in which `password_env: NAME` stands for `password` and its value."""
    config = {}
    for key, value in part.config.items():
        if key.endswith("_env") and not os.environ.get(str(value)):
            raise ProviderError(f"{value} is not set; export it, or change `{key}`")
        config[key.removesuffix("_env")] = os.environ[str(value)] if key.endswith("_env") else value
    return config


def _folder(workspace: Workspace, path: str) -> str:
    """A path from the config, which is read from the repository's root."""
    folder = workspace.root / os.path.expanduser(path)
    named_inside = folder.is_relative_to(workspace.root) and ".." not in folder.parts
    if named_inside and not workspace.contains(folder):
        raise ProviderError(f"{path}: a symlink leads out of the repository; name its target")
    return path if path == ":memory:" else str(folder)
