"""The built-in formats. Each is a module with a `render` function, imported when it is used."""

import importlib
from typing import TYPE_CHECKING

from hardwon import Recall
from hardwon.plugin import Renderer, hookimpl

if TYPE_CHECKING:
    from hardwon.plugin import Report


class _LazyRenderer:
    def __init__(self, name: str) -> None:
        self.name = name

    def render(self, result: "Recall | Report") -> str:
        output: str = importlib.import_module(f"{__name__}.{self.name}").render(result)
        return output

    def render_terminal(self, result: "Recall | Report") -> str:
        module = importlib.import_module(f"{__name__}.{self.name}")
        output: str = getattr(module, "render_terminal", module.render)(result)
        return output


@hookimpl
def hardwon_renderers() -> list[Renderer]:
    return [_LazyRenderer(name) for name in ("text", "markdown", "json", "sarif", "prompt", "html")]
