"""What the three ways to reach Mem0 have in common."""

from __future__ import annotations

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

    id: str = Field(pattern=r"^[\w-]+$")  # It goes into the path of later requests.
    memory: str
    metadata: dict[str, Any] | None = None
    user_id: str | None = None


class Rows(BaseModel):
    results: list[Row] = Field(fail_fast=True)
    next: str | None = None


class Backend(Protocol):
    """Text is stored as it is: no backend lets Mem0's language model rewrite it."""

    most_rows: int
    """How many rows `rows` can return. That many means that there may be more."""

    def rows(self, filters: Filters) -> list[Row]: ...

    def search(self, text: str, filters: Filters, limit: int) -> list[Row]: ...

    def add(self, text: str, filters: Filters, metadata: dict[str, str]) -> None: ...

    def update(self, id: str, text: str, metadata: dict[str, str]) -> None: ...

    def delete(self, id: str) -> None: ...

    def close(self) -> None: ...


def import_mem0(workspace: Workspace) -> Any:
    """The SDK, with its telemetry off and its files out of the user's home folder."""
    if getattr(sys.modules.get("mem0.memory.telemetry"), "MEM0_TELEMETRY", False):
        raise ProviderError(
            "this program imported mem0 with its telemetry on; set MEM0_TELEMETRY=false first"
        )
    os.environ["MEM0_TELEMETRY"] = "false"
    os.environ.setdefault("MEM0_DIR", str(workspace.home / "mem0"))
    # It logs advice on optional packages, and the errors that it goes on to raise.
    logging.getLogger("mem0").addHandler(logging.NullHandler())
    with warnings.catch_warnings():  # The import turns DeprecationWarning on for everyone.
        return require("mem0", "mem0ai")


def require(module: str, package: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ProviderError(f"cannot import {module} ({error}); pip install {package}") from None
