"""A self-contained HTML page. Its security policy allows only its own script and style."""

import base64
import hashlib
from importlib.resources import files
from typing import Any

import jinja2

from hardwon import Recall, UsageError
from hardwon.plugin import Report, printable
from hardwon_plugins.renderers import wording
from hardwon_plugins.renderers.json import dumps

name = "html"


def render(result: Recall | Report) -> str:
    if isinstance(result, Recall):
        return _page("recall.html", recall=result, wording=wording)
    if result.kind != "list":
        raise UsageError(f"`{result.kind}` has no html format; use text, markdown or json")
    records = [_cleaned(record) for record in result.data.get("records", ())]
    return _page(
        "list.html",
        overview=result.data.get("overview"),
        titles={record["id"]: record["title"] for record in records},
        warnings=result.warnings,
        records=dumps(records).replace("<", "\\u003c"),
    )


def _cleaned(value: Any) -> Any:
    """Return the value without empty fields or control characters."""
    if isinstance(value, dict):
        return {key: shown for key, part in value.items() if (shown := _cleaned(part))}
    if isinstance(value, list):
        return [_cleaned(item) for item in value]
    return printable(value) if isinstance(value, str) else value


def _page(template: str, **values: Any) -> str:
    def source(name: str) -> str:
        return files(__name__).joinpath(name).read_text("utf-8")

    def policy(name: str) -> str:
        digest = hashlib.sha256(source(name).encode()).digest()
        return f"'sha256-{base64.b64encode(digest).decode()}'"

    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(source),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    page = environment.get_template(template).render(values, source=source, policy=policy)
    return printable(page)
