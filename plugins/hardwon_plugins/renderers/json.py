"""JSON, for programs."""

import json
import re

from hardwon import Recall
from hardwon.plugin import Report, printable

name = "json"


def render(result: Recall | Report) -> str:
    return dumps(result.to_json(), indent=2) + "\n"


def dumps(value: object, indent: int | None = None) -> str:
    """Return JSON that keeps non-ASCII text readable and escapes control characters."""
    text = json.dumps(value, indent=indent, ensure_ascii=False)
    text = re.sub(r"#(?=#(?:vso|teamcity)?\[)", r"\\u0023", text)  # A CI runner would obey it.
    if text.isascii():
        return text.replace("\x7f", "\\u007f")
    return re.sub(r"[^\0-~]", lambda m: printable(m[0]) or json.dumps(m[0])[1:-1], text)
