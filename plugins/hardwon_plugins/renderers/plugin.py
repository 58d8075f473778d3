"""Registers the built-in renderers."""

from hardwon.plugin import Renderer, hookimpl
from hardwon_plugins.renderers import html, json, markdown, prompt, sarif, text


@hookimpl
def hardwon_renderers() -> list[Renderer]:
    return [text, markdown, json, sarif, prompt, html]
