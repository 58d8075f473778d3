"""A self-contained HTML page. Its security policy allows only its own script and style."""

import base64
import hashlib
import re
from collections.abc import Iterator, Mapping
from typing import Any

from hardwon import Recall, Record, UsageError
from hardwon.plugin import Report, printable, redact
from hardwon_plugins.renderers import findings, wording
from hardwon_plugins.renderers.html.facts import facts
from hardwon_plugins.renderers.json import dumps

name = "html"

# A fenced block, or a span in double or single backticks. The page's script uses it too.
_CODE = r"\n?^ *```[^`\n]*\n((?:(?!```)[\s\S])*)```$\n?|``((?:[^`\n]|`(?!`))+)``|`([^`\n]+)`"
_SCRIPTS = ("paths.js", "search.js", "rows.js", "list.js")
_FILTERED_FIELDS = ("status", "type", "severity", "tier")


def render(result: Recall | Report) -> str:
    if isinstance(result, Recall):
        return _page("recall.html", result, recall=result)
    if "recall" in result.data:
        return _page("recall.html", result, **result.data)
    if result.kind != "list":
        raise UsageError(f"`{result.kind}` has no html format; use text, markdown or json")
    overview = result.data.get("overview") or {}
    states = overview.get("states", {})
    rows = [_row(record, states.get(record["id"])) for record in result.data.get("records", ())]
    shared = {key: overview.get(key) for key in ("name", "scopes", "waiting", "filters")}
    data = dumps(_printable({"records": rows, "code": _CODE, **shared})).replace("<", "\\u003c")
    return _page("list.html", result, overview=overview, fields=_FILTERED_FIELDS, data=data)


def _row(record: Mapping[str, Any], state: Mapping[str, Any] | None) -> dict[str, Any]:
    """Return what the page's script needs to find and show a record."""
    row = {key: record.get(key) or "" for key in ("id", "title", "body", *_FILTERED_FIELDS)}
    row["body"] = wording.detail(Record(title=row["title"], body=row["body"]))
    labels = [row[key] for key in _FILTERED_FIELDS if row[key]]
    return row | {"facts": facts(record), **(state or {"labels": labels, "problems": []})}


def _printable(value: Any) -> Any:
    """Return the value without control characters, at any depth."""
    if isinstance(value, dict):
        return {key: _printable(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_printable(item) for item in value]
    return printable(value) if isinstance(value, str) else value


def _split_code(text: str) -> Iterator[tuple[str, str]]:
    """Yield the pieces of a text, each with its kind: `text`, `block` or `span`."""
    kinds = ("text", "block", "span", "span")
    for number, piece in enumerate(re.split(_CODE, text, flags=re.MULTILINE)):
        if piece:
            yield kinds[number % len(kinds)], piece


def _page(template: str, result: Recall | Report, **values: Any) -> str:
    # Every command loads the renderers, and these imports are slow.
    from importlib.resources import files

    import jinja2

    def source(name: str) -> str:
        return files(__name__).joinpath(name).read_text("utf-8")

    def policy(text: str) -> str:
        digest = hashlib.sha256(text.encode()).digest()
        return f"'sha256-{base64.b64encode(digest).decode()}'"

    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(source),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    assets = {"style": source("page.css"), "script": "".join(map(source, _SCRIPTS))}
    environment.globals.update(policy=policy, split_code=_split_code, redact=redact, facts=facts)
    environment.globals.update(wording=wording, findings=findings, **assets)
    page = environment.get_template(template)
    return printable(page.render(values, notice=result.notice, warnings=result.warnings))
