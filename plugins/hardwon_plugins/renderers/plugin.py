"""Registers the built-in renderers."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hardwon.plugin import Renderer


def hardwon_renderers() -> list[Renderer]:
    from hardwon_plugins.renderers import html, json, markdown, prompt, sarif, text

    return [text, markdown, json, sarif, prompt, html]
