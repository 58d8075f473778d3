"""Changing one source's `rev` in the config, and no other byte."""

import json
import re
from pathlib import Path

import yaml

from hardwon import InputError
from hardwon.plugin import detect_encoding, read_bytes, write_atomic


def set_rev(path: Path, source: str, rev: str) -> None:
    """Rewrite the `rev` of the `extends` entry with this name. Comments and layout stay."""
    data = read_bytes(path)
    encoding = detect_encoding(data) or "utf-8"
    text = data.decode(encoding, "surrogateescape")
    node = _rev_node(re.sub("[\ud800-\udfff]", "?", text), source)
    start, end = (node.start_mark.index, node.end_mark.index) if node else (0, 0)
    if not node or text[start:end].strip("\"'") != node.value:
        raise InputError(f"{path.name}: cannot rewrite this `rev`; set it to {rev} by hand")
    quote = text[start] if text[start] in "\"'" else ""
    value = f"{quote}{rev}{quote}" if re.fullmatch(r"\w[\w./-]*", rev) else json.dumps(rev)
    write_atomic(path, (text[:start] + value + text[end:]).encode(encoding, "surrogateescape"))


def _rev_node(text: str, source: str) -> yaml.Node | None:
    try:
        extends = _value(yaml.compose(text, yaml.BaseLoader), "extends")
    except yaml.YAMLError:
        return None
    for entry in extends.value if isinstance(extends, yaml.SequenceNode) else ():
        if (name := _value(entry, "name")) and str(name.value).strip().lower() == source:
            return _value(entry, "rev")
    return None


def _value(node: yaml.Node | None, key: str) -> yaml.Node | None:
    pairs = node.value if isinstance(node, yaml.MappingNode) else ()
    return next((value for name, value in pairs if str(name.value).lower() == key), None)
