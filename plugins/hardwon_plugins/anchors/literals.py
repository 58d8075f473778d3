"""Normalizing string and number literals, so that equal values hash equally."""

import re
import sys
from collections.abc import Iterator

from tree_sitter import Node

from hardwon_plugins.anchors.content import QUOTED, Content
from hardwon_plugins.anchors.languages import Language

_ESCAPE = re.compile(r"\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": "", "\\": "\\", "'": "'", '"': '"'}
_INSERTED = ("interpolation", "template_substitution")
_STATEMENTS = ("expression_statement", "block", "module")
_KEYED = ("pair", "pair_pattern", "property_signature")


def normalize_string(
    node: Node, parent: str, data: bytes, language: Language
) -> str | list[Node | str]:
    """Return the text and interpolated expressions of a string literal, or of adjacent ones."""
    joined = node.type in ("concatenated_string", "chained_string")
    texts: list[list[str]] = [[]]
    inserted: list[Node] = []
    prefixes: set[str] = set()
    for literal in node.named_children if joined else [node]:
        pieces = _pieces(literal, parent, data, language, prefixes)
        for piece in () if literal.is_extra else pieces:
            if isinstance(piece, str):
                texts[-1].append(piece)
            else:
                inserted.append(piece)
                texts.append([])
    values = ["".join(text) for text in texts]
    if language.name == "python" and parent in _STATEMENTS:
        values = [" ".join(value.split()) for value in values]  # Formatters indent docstrings.
    key = parent in _KEYED and data[node.end_byte : node.end_byte + 20].lstrip(b" ?")[:1] == b":"
    if key and language.family == "javascript" and re.fullmatch(r"[\w$]+", values[0]):
        return values[0]  # The quotes around a key are optional.
    quote = "".join(sorted(prefixes)) + '"'
    return [*(quote + value for value in values), *inserted]


def _pieces(
    literal: Node, parent: str, data: bytes, language: Language, prefixes: set[str]
) -> Iterator[Node | str]:
    children = literal.children
    if literal.type not in language.strings or len(children) < 2:
        yield literal
        return
    opening = data[children[0].start_byte : children[0].end_byte].decode()
    python = set(opening.lower().strip("\"'")) if language.name == "python" else set()
    prefixes |= python - set("urf") if language.family != "c" else set(opening[:-1])
    # A tagged template, as in String.raw`\d`, sees its text as it is written.
    raw = "r" in python or (opening == "`" and (language.family == "go" or "call_" in parent))
    position = children[0].end_byte
    for child in [*(c for c in children if c.type in _INSERTED), children[-1]]:
        # Python's grammar lets the closing quote of a raw string swallow backslashes.
        text = data[position : child.start_byte].decode()
        if child == children[-1]:
            text += "\\" * data[child.start_byte : child.end_byte].count(b"\\")
        if "f" in python:
            text = text.replace("{{", "{").replace("}}", "}")
        if language.name == "ruby" and opening.startswith(("'", "%q")):
            yield re.sub(r"\\([\\'])", r"\1", text)
        else:
            yield text if raw else _ESCAPE.sub(lambda match: _unescape(match, language), text)
        if child.type in _INSERTED:
            yield child
        position = child.end_byte


def _unescape(match: re.Match[str], language: Language) -> str:
    if len(code := match[1]) > 1:
        return chr(min(int(code[1:], 16), sys.maxunicode))
    return _ESCAPED.get(code, code if language.earlier and code not in "abfv01234567" else match[0])


def normalize_number(text: str, language: Language) -> str:
    """Normalize a number: `1.50E+03` becomes `1.5e3`. Only in JavaScript does `1.0` become `1`."""
    text = text.lower().replace("_", "")
    if parts := re.fullmatch(r"(\d*)(\.\d*)?(?:e\+?(-?)(\d+))?([a-z]\w*)?", text):
        whole, fraction, sign, exponent, suffix = parts.groups("")
        fraction = fraction.rstrip("0")
        if language.family == "javascript":
            fraction = fraction.rstrip(".")
        exponent = exponent and f"e{sign}{exponent.lstrip('0')}"
        return f"{whole or 0}{fraction}{exponent}{suffix}"
    return text


def normalize_macro(text: str) -> str:
    """Normalize the body of a C macro, which the grammar leaves as unparsed text."""
    code = "\n".join(Content(text.replace("\\\n", " "), "c").code)
    return " ".join(re.findall(rf"{QUOTED}|\w+|\S", code))
