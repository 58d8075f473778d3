"""The interface and helpers shared by the server, hosted and embedded backends."""

import importlib
import logging
import os
import sys
import warnings
from typing import Any, Protocol

from pydantic import BaseModel, Field

from hardwon import ProviderError
from hardwon.plugin import Workspace

Filters = dict[str, str]


class Row(BaseModel):
    """One memory, as every mode returns it."""

    id: str = Field(pattern=r"^[\w-]+$")  # It is used in the URL of later requests.
    memory: str
    metadata: dict[str, Any] | None = None
    user_id: str | None = None


class Rows(BaseModel):
    results: list[Row] = Field(fail_fast=True)
    next: str | None = None


class Backend(Protocol):
    """One way to reach Mem0. Text is stored unchanged: Mem0's language model never rewrites it."""

    max_rows: int
    """A result of `rows` that has this many rows, or more, may be incomplete."""

    def rows(self, filters: Filters) -> list[Row]: ...

    def search(self, text: str, filters: Filters, limit: int) -> list[Row]: ...

    def add(self, text: str, filters: Filters, metadata: dict[str, str]) -> None: ...

    def update(self, id: str, text: str, metadata: dict[str, str]) -> None: ...

    def delete(self, id: str) -> None: ...

    def close(self) -> None: ...


def import_mem0(workspace: Workspace) -> Any:
    """Import the SDK with its telemetry off and its files in hardwon's data folder."""
    if getattr(sys.modules.get("mem0.memory.telemetry"), "MEM0_TELEMETRY", False):
        raise ProviderError(
            "this program imported mem0 with its telemetry on; set MEM0_TELEMETRY=false first"
        )
    os.environ["MEM0_TELEMETRY"] = "false"
    os.environ.setdefault("MEM0_DIR", str(workspace.home / "mem0"))
    # Mem0 logs advice about optional packages, and logs each error before raising it.
    logging.getLogger("mem0").addHandler(logging.NullHandler())
    with warnings.catch_warnings():  # The import enables DeprecationWarning globally.
        return import_required("mem0", "mem0ai")


def import_required(module: str, package: str) -> Any:
    """Import a module, or raise a ProviderError that names the package to install."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ProviderError(f"cannot import {module} ({error}); pip install {package}") from None
