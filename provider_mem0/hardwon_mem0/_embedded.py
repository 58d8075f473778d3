"""Mem0 as a library in this process, on any vector store that it supports."""

import contextlib
import logging
import os
import time
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from hardwon import InputError, ProviderError
from hardwon.plugin import Workspace, one_line, shorten
from hardwon_mem0._backend import Filters, Row, Rows, import_mem0, import_required
from hardwon_mem0._onnx import OnnxEmbedder
from hardwon_mem0._settings import Component

# Mem0 always creates a language model client. It is never called, and points at the discard port.
_UNUSED_MODEL = {
    "provider": "openai",
    "config": {"api_key": "unused", "openai_base_url": "http://127.0.0.1:9/v1"},
}

# By default, Mem0 keeps these stores in a temporary folder that all users share.
_FOLDER_STORES = ("qdrant", "chroma", "faiss")
_REMOTE_KEYS = ("host", "url", "api_key")

# These stores take the vector size as `embedding_model_dims`. Others use keys of their own.
_STORES_WITH_DIMS = ("qdrant", "pgvector", "faiss")

_FOLDER_IN_USE = "already accessed by another instance"
_FOLDER_WAIT = 10


class EmbeddedBackend:
    max_rows = 25_000

    def __init__(self, workspace: Workspace, vector_store: Component, embedder: Component) -> None:
        self._store_name = vector_store.provider
        store, options = _resolve_env(vector_store), _resolve_env(embedder)
        if self._store_name == "pgvector":
            import_required("psycopg_pool", '"psycopg[binary,pool]"')
            logging.getLogger("psycopg.pool").addHandler(logging.NullHandler())
        if "path" in store:
            store["path"] = _store_folder(workspace, str(store["path"]))
        elif self._store_name in _FOLDER_STORES and not store.keys() & _REMOTE_KEYS:
            store["path"] = str(workspace.private / f".mem0-{self._store_name}")
        model = OnnxEmbedder(workspace, options) if embedder.provider == "onnx" else None
        self._model, self._mem0 = model, import_mem0(workspace)
        # One process at a time can have a Qdrant folder open.
        self._takes_turns = self._store_name == "qdrant" and os.path.isabs(store.get("path", ""))
        with self._translate_errors():
            size = model.size if model else options.get("embedding_dims")
            if size and self._store_name in _STORES_WITH_DIMS:
                store.setdefault("embedding_model_dims", size)
            mem0_embedder = {"provider": embedder.provider, "config": options}
        self._config = {
            "vector_store": {"provider": self._store_name, "config": store},
            "embedder": _UNUSED_MODEL if model else mem0_embedder,
            "llm": _UNUSED_MODEL,
            "history_db_path": ":memory:",
        }

    @cached_property
    def _memory(self) -> Any:
        deadline = time.monotonic() + _FOLDER_WAIT
        while True:
            try:
                memory = self._mem0.Memory.from_config(self._config)
            except RuntimeError as error:
                if _FOLDER_IN_USE not in str(error) or time.monotonic() > deadline:
                    raise
                time.sleep(0.1)
            else:
                memory.embedding_model = self._model or memory.embedding_model
                return memory

    def rows(self, filters: Filters) -> list[Row]:
        with self._translate_errors():
            reply = self._memory.get_all(filters=filters, top_k=self.max_rows)
            return Rows.model_validate(reply).results

    def search(self, text: str, filters: Filters, limit: int) -> list[Row]:
        turn = contextlib.closing(self) if self._takes_turns else contextlib.nullcontext()
        with self._translate_errors(), turn:
            reply = self._memory.search(text, filters=filters, top_k=limit)
            return Rows.model_validate(reply).results

    def add(self, text: str, filters: Filters, metadata: dict[str, str]) -> None:
        with self._translate_errors():
            self._memory.add(text, **filters, metadata=metadata, infer=False)

    def update(self, id: str, text: str, metadata: dict[str, str]) -> None:
        with self._translate_errors():
            self._memory.update(id, text=text, metadata=metadata)

    def delete(self, id: str) -> None:
        with self._translate_errors():
            self._memory.delete(id)

    def close(self) -> None:
        if (memory := vars(self).pop("_memory", None)) is None:
            return
        memory.close()
        # Mem0 leaves these open, and a Qdrant folder stays locked until its client is closed.
        for name in ("client", "connection_pool"):
            if close := getattr(getattr(memory.vector_store, name, None), "close", None):
                close()

    @contextlib.contextmanager
    def _translate_errors(self) -> Iterator[None]:
        """Turn the exceptions of any vector store or embedder into a ProviderError."""
        try:
            yield
        except ImportError as error:
            raise ProviderError(f"a package is missing ({error}); install it") from error
        except Exception as error:
            if _FOLDER_IN_USE in str(error):
                raise ProviderError(
                    "another process has the Qdrant folder open; try again, or use a Qdrant server"
                ) from error
            raise ProviderError(
                f"Mem0 failed on {self._store_name} ({_describe_error(error)}); check that the "
                "store is running, and `vectorStore` and `embedder` in the config"
            ) from error


def _describe_error(error: Exception) -> str:
    # Pydantic's message would quote the settings, passwords included.
    problems = error.errors() if hasattr(error, "errors") else [{"msg": error}]
    return shorten(one_line(f"{type(error).__name__}: {problems[0]['msg']}"), 300)


def _resolve_env(component: Component) -> dict[str, Any]:
    """Return the config, with each `KEY_env: NAME` replaced by `KEY` and that variable's value."""
    config = {}
    for key, value in component.config.items():
        if key.endswith("_env") and not os.environ.get(str(value)):
            raise ProviderError(f"{value} is not set; export it, or change `{key}`")
        config[key.removesuffix("_env")] = os.environ[str(value)] if key.endswith("_env") else value
    return config


def _store_folder(workspace: Workspace, path: str) -> str:
    """Return a configured path in full. A relative one starts at the repository's root."""
    folder = workspace.root / os.path.expanduser(path)
    named_inside = folder.is_relative_to(workspace.root) and ".." not in folder.parts
    if named_inside:
        try:
            workspace.require_inside(folder)
        except InputError as error:
            raise ProviderError(str(error)) from None
    return path if path == ":memory:" else str(folder)
