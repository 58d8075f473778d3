"""Lenient parsing of hand-written YAML and front matter, with limits on depth and size."""

import json
import re
from collections.abc import Iterator
from typing import Any

from hardwon._base.errors import InputError
from hardwon._base.text import as_text, split_list, unquote

MAX_DEPTH = 50
MAX_NODES = 200_000
INVALID_YAML = "invalid_yaml"

_LITERAL = r"true|false|null|-?(?:0|[1-9][0-9]{0,17})(?:\.[0-9]{1,17})?"
_KEY = r"([^\W\d][\w.-]*(?: [\w.-]+){0,3}) ?:(?:[ \t\xa0]+|$|(?=[^\s/:\\]))"
_FENCE = r"(?m)^(?:---|\.\.\.)[ \t]*$"

# These hold sentences and shell commands, in which " #" starts no comment.
_PROSE_KEYS = {"title", "description", "name", "summary", "command", "checks", "check"}
# These hold paths, in which a backslash starts no escape and a line break separates two.
_PATH_KEYS = {"files", "file", "anchors", "anchor"}
# These hold regular expressions, which are often typed without the quotes that YAML wants.
_PATTERN_KEYS = {"guards", "guard"}
_WINDOWS_PATH = r'"[\w .*-]{2,}(?:\\(?![uU][0-9A-F]{4})[\w .*:-]+)+\\?"'


def load_yaml(text: str, name: str, *, first_line: int = 1) -> Any:
    """Parse one YAML document.

    A scalar becomes a number, a boolean or None only when it is spelled as JSON would spell
    that value, so `no`, `012345` and `1.10` stay text.
    """
    import yaml

    events = yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    try:
        return _build_document(events, name)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = first_line + (min(mark.line, text.rstrip().count("\n")) if mark else 0)
        problem = getattr(error, "problem", None) or "a character is not allowed"
        remedy = _whitespace_advice(text, first_line) or "check the indents and quotes"
        raise InputError(f"{name}:{line}: not valid YAML ({problem}); {remedy}") from None


def _whitespace_advice(text: str, first_line: int) -> str:
    """Return advice on a tab or no-break space where YAML needs a space, or "" if there is none."""
    if not (found := re.search(r"(?m)^ *[\t\xa0](?=[^\n]{0,80}\S)|[:-]\xa0", text)):
        return ""
    blank = "tab" if found[0].endswith("\t") else "no-break space"
    line = first_line + text.count("\n", 0, found.start())
    return f"replace the {blank} on line {line} with plain spaces"


def _build_document(events: Iterator[Any], name: str) -> Any:
    anchors: dict[str, tuple[Any, int]] = {}
    nodes = 0

    def node(event: Any, depth: int) -> Any:
        nonlocal nodes
        kind, before = type(event).__name__, nodes
        value, size = anchors.get(event.anchor, (None, 0)) if kind == "AliasEvent" else (None, 1)
        nodes += size
        if not size:
            raise InputError(f"{name}: *{event.anchor} names no YAML anchor; put it in quotes")
        if depth > MAX_DEPTH or nodes > MAX_NODES:
            raise InputError(
                f"{name}: the YAML is deeper than {MAX_DEPTH} levels or expands past "
                f"{MAX_NODES:,} values; flatten it"
            )
        if kind == "ScalarEvent":
            value = event.value if event.style else _scalar(event.value)
            nodes += len(event.value) // 100
        elif kind != "AliasEvent":
            value = []
            while not type(child := next(events)).__name__.endswith("EndEvent"):
                value.append(node(child, depth + 1))
            if kind == "MappingStartEvent":
                value = _mapping(value)
        if event.anchor:
            anchors[event.anchor] = (value, nodes - before)
        return value

    documents = [node(e, 0) for e in events if hasattr(e, "anchor")]
    return documents[0] if documents else None


def _mapping(items: list[Any]) -> dict[str, Any]:
    mapping = {as_text(key): value for key, value in zip(items[::2], items[1::2], strict=True)}
    return {**mapping.pop("<<"), **mapping} if isinstance(mapping.get("<<"), dict) else mapping


def _scalar(text: str) -> Any:
    if re.fullmatch(_LITERAL, text) and json.dumps(value := json.loads(text)) == text:
        return value
    return None if text in ("", "~") else text


def split_front_matter(text: str, name: str) -> tuple[dict[str, Any], str]:
    """Return the front matter of a Markdown file, and the text below it.

    Each key is parsed separately. A value that is invalid YAML but has a clear meaning, such as
    `title: Fix: retry` or `files: [src/*.{ts,tsx}]`, is taken as typed.
    """
    content = text.lstrip()
    opening, _, rest = content.partition("\n")
    if opening.rstrip() != "---":
        return {}, text
    first_line = text.count("\n", 0, len(text) - len(content)) + 2
    closing = re.search(_FENCE, rest)
    lines = (rest[: closing.start()] if closing else rest).split("\n")
    first = next((line.strip() for line in lines if line.strip()[:1] not in ("", "#")), "")
    if not (re.match(_KEY, first) or first[:1] in ('"', "'", "{") or (closing and not first)):
        return {}, text  # A horizontal rule above ordinary text.
    if not closing:
        raise InputError(f"{name}:{first_line - 1}: the front matter never ends; close it with ---")
    return _parse_fields(lines, name, first_line), rest[closing.end() + 1 :]


def _parse_fields(lines: list[str], name: str, first_line: int) -> dict[str, Any]:
    margin = min((len(x) - len(x.lstrip(" ")) for x in lines if x.strip()), default=0)
    blocks: list[tuple[int, list[str]]] = []
    for number, indented in enumerate(lines, first_line):
        line = indented[margin:]
        if blocks and (not line.strip() or line[0] in " \t-]}"):
            blocks[-1][1].append(line)
        elif line.strip() and not line.startswith("#"):
            blocks.append((number, [line]))
    values: dict[str, Any] = {}
    for number, block in blocks:
        for key, value in _parse_field(block, name, number).items():
            if key in values and values[key] != value:
                raise InputError(f'{name}:{number}: "{key}" is given twice; keep one')
            values[key] = value
    return values


def _parse_field(block: list[str], name: str, number: int) -> dict[str, Any]:
    if match := re.match(_KEY, block[0]):
        key = match[1]
        prose, paths = key.lower() in _PROSE_KEYS, key.lower() in _PATH_KEYS
        if paths:
            block = [re.sub(_WINDOWS_PATH, lambda m: m[0].replace("\\", "/"), x) for x in block]
        inline = block[0][match.end() :].strip()
        below = [x.strip() for x in block[1:] if x.strip() and not x.strip().startswith("#")]
        if not inline and below and all(line.startswith("* ") for line in below):
            below = [f"-{line[1:]}" for line in below]
        elif paths and not inline and not any(re.match(r"[\[{]|-(\s|$)", x) for x in below):
            below = [f"- {item}" for line in below for item in split_list(line.lstrip("-"))]
        # Wrapped prose, or a bracketed list, may continue on the lines below.
        continues = inline and inline[0] not in "|>\"'{&!#" and (prose or inline[0] == "[")
        if continues or (inline and not below):
            whole = " ".join([inline, *below])
            return {key: _parse_value(whole, name, prose=prose, allow_list=key.lower() != "title")}
        if not inline and below and all(_is_plain_item(line, prose=prose) for line in below):
            items = (line[1:].strip() for line in below)
            return {key: [_parse_value(x, name, prose=prose, allow_list=False) for x in items]}
    source = "\n".join(re.sub(r"^\t+", lambda tabs: "  " * len(tabs[0]), x) for x in block)
    try:
        parsed = load_yaml(source, name, first_line=number)
    except InputError:
        if not (match and match[1].lower() in _PATTERN_KEYS):
            raise
        parsed = _parse_with_patterns(source, match[1], name)
    if not isinstance(parsed, dict):
        raise InputError(f'{name}:{number}: expected "key: value" in the front matter; fix it')
    return parsed


def _parse_with_patterns(source: str, key: str, name: str) -> Any:
    """Parse a field again, taking as typed each value that is not YAML, such as `[a-z]+`.

    If that fails too, keep the field's text under `INVALID_YAML`, so that the others still load.
    """

    def quoted(line: re.Match[str]) -> str:
        try:
            load_yaml(f"key: {line[2]}", name)
        except InputError:
            return line[1] + json.dumps(unquote(line[2].rstrip()), ensure_ascii=False)
        return line[0]

    try:
        return load_yaml(re.sub(r"(?m)^([ -]++\w+: +)(\S.*)", quoted, source), name)
    except InputError:
        return {key: [{INVALID_YAML: source}]}


def _is_plain_item(line: str, *, prose: bool) -> bool:
    nested = line[1:].lstrip()[:2] in ("- ", "[]", "{}") or (not prose and re.search(": |:$", line))
    return line[:2] in ("- ", "-\t") and not nested


def _parse_value(text: str, name: str, *, prose: bool, allow_list: bool) -> Any:
    if text[0] in "\"'" or (allow_list and text[0] in "[{"):
        # A glob such as {src,lib} is also a YAML mapping, but nobody means that.
        try:
            if text[0] != "{" or ":" in text or text == "{}":
                return load_yaml(text, name)
        except InputError:
            pass
        if text[0] == "[" and not prose and (comment := re.search(r"\] +#", text)):
            text = text[: comment.start() + 1]
        if text[0] == "[" and text[-1] == "]":
            return split_list(text[1:-1])
        return unquote(text)
    return _scalar(text if prose or text[0] == "#" else text.split(" #")[0].rstrip())
