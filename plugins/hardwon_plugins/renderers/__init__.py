"""The built-in formats."""

from hardwon.plugin import Renderer, hookimpl


@hookimpl
def hardwon_renderers() -> list[Renderer]:
    from hardwon_plugins.renderers.html import HtmlRenderer
    from hardwon_plugins.renderers.json import JsonRenderer
    from hardwon_plugins.renderers.markdown import MarkdownRenderer
    from hardwon_plugins.renderers.prompt import PromptRenderer
    from hardwon_plugins.renderers.sarif import SarifRenderer
    from hardwon_plugins.renderers.text import TextRenderer

    return [
        TextRenderer(),
        MarkdownRenderer(),
        JsonRenderer(),
        SarifRenderer(),
        PromptRenderer(),
        HtmlRenderer(),
    ]
