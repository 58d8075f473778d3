"""Find the files, symbols, routes and areas that a text is about."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from hardwon import Record
from hardwon.plugin import AREAS, Signal, areas_in, areas_of, split_list
from hardwon_plugins.learners.documents.outline import CODE_TYPES, Block, Document, flatten

_T = TypeVar("_T")
MAX_NAMED = 12
_MAX_LOOKUPS = 300
_MAX_FRAMES = 3

_WORD = re.compile(r"[\w./\\*@:{}\[\]$+~%-]+", re.ASCII)
_CODE_WORD = re.compile(r"`([^`\s]{1,200})`")
_PATH = re.compile(r"(?P<path>(?:[A-Za-z]:)?[^:]+)(?:::(?P<symbol>[\w.:]+)|(?::\d[\d:-]*)?)")
_EXTENSION = re.compile(rf"\.(?:{CODE_TYPES}|xml)$|/(?:Dockerfile|Makefile|CMakeLists\.txt)$")
_EXTERNAL = re.compile(r"(?:site|dist)-packages|node_modules|^~|^/(?:etc|usr/lib|proc)/|path/to/")
_NOT_CODE = re.compile(r"\.(?:mdx?|rst|adoc|png|jpe?g|gif|svg|pdf)$|^LICEN[CS]E", re.IGNORECASE)
_PYTHON_FRAME = re.compile(r'File "([^"\n]{1,300})", line \d+, in (\w+)')
_JS_FRAME = re.compile(r"\bat (?:async )?(?:\w+\.)?(\w+) \(([^()\s]{1,300}?):\d+:\d+\)")
_ROUTE = re.compile(r"\b(?:GET|POST|PUT|PATCH|DELETE|HEAD) `?(/[a-z][\w{}:./<>-]{0,200}[\w}>])")


def add_scope(record: Record, blocks: list[Block], document: Document, signal: Signal) -> Record:
    """Return the record with the scope from the front matter and from the text of `blocks`."""
    text = "\n".join([record.title, *(block.text for block in flatten(blocks))])
    anchors = _unique([*_front_list(document, "anchors"), *_anchors(text, signal)])
    named = [*(a.partition("::")[0] for a in anchors), *files_in(text, signal)]
    files = _unique([*_front_list(document, "files"), *map(as_pattern, named)])
    routes = _unique([*_front_list(document, "routes"), *_routes(blocks)])
    tags = _unique([*record.tags, *_front_list(document, "tags"), *_front_list(document, "labels")])
    labels = [re.sub(r"^area ?[:/] ?", "", tag.lower()) for tag in tags]
    stated = split_list(document.field("areas?").lower()) if "areas" not in document.front else []
    known = [area for area in (*stated, *labels, *_areas(record, named)) if area in AREAS]
    areas = _unique(area for area in (*_front_list(document, "areas"), *known) if area != "source")
    return replace(record, files=files, anchors=anchors, routes=routes, tags=tags, areas=areas)


def as_pattern(path: str) -> str:
    """Convert a path to a record's pattern. A bare name gets a `/`, to match only the root."""
    return path if "/" in path else f"/{path}"


def files_in(text: str, signal: Signal) -> list[str]:
    """Return the repository's code and config files and folders that the text names."""
    found = [_resolve(x, signal) for x in _unique((path for path, _ in _paths(text)), _MAX_LOOKUPS)]
    return [file for file in found if file and file != signal.name and not _NOT_CODE.search(file)]


def _paths(text: str) -> Iterator[tuple[str, str]]:
    """Yield each word that may be a path, with the `::symbol` after it, if any."""
    non_ascii = [word for word in _CODE_WORD.findall(text) if not word.isascii()]
    plain = _CODE_WORD.sub(lambda code: code[0] if code[0].isascii() else " ", text)
    for word in [*_WORD.findall(plain), *non_ascii]:
        word = word.rstrip(".:").replace("\\", "/").removeprefix("./")
        if len(word) > 300 or "://" in word or not re.search(r"[./]\w|\w/|file$", word):
            continue
        if (match := _PATH.fullmatch(word)) and not _EXTERNAL.search(word):
            yield match["path"], (match["symbol"] or "").replace("::", ".")


def _resolve(path: str, signal: Signal) -> str | None:
    files = signal.repository_files
    if "/" not in path and not _EXTENSION.search("/" + path):
        return path if path in files else None
    if "*" not in path and (located := signal.locate(path)):
        # A deep relative path that merely ends like one of the root's files is another file.
        return located if "/" in located or path.startswith("/") or path == located else None
    folder = path.partition("*")[0].rpartition("/")[0] if "*" in path else path.rstrip("/")
    exists = "/" in path and any(file.startswith(folder + "/") for file in files)
    return (path if "*" in path else folder + "/") if exists else None


def _anchors(text: str, signal: Signal) -> Iterator[str]:
    """Yield each `path::symbol`, then the innermost repository frames of any traceback."""
    for path, symbol in _unique((pair for pair in _paths(text) if pair[1]), _MAX_LOOKUPS):
        if file := _resolve(path, signal):
            yield f"{file}::{symbol}"
    frames = _PYTHON_FRAME.findall(text)[::-1]
    frames += [(path, symbol) for symbol, path in _JS_FRAME.findall(text)]
    internal = [frame for frame in _unique(frames, _MAX_LOOKUPS) if not _EXTERNAL.search(frame[0])]
    located = [f"{file}::{symbol}" for path, symbol in internal if (file := signal.locate(path))]
    yield from located[:_MAX_FRAMES]


def _routes(blocks: list[Block]) -> Iterator[str]:
    """Yield the routes that the prose gives with an HTTP method. Logs are full of others."""
    for route in _ROUTE.findall("\n".join(b.text for b in flatten(blocks) if b.kind != "code")):
        yield re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", re.sub(r"/\d+(?=/|$)", "/{id}", route))


def _areas(record: Record, files: list[str]) -> list[str]:
    """Return the areas with strong evidence. Areas are broad, so one mention is not enough."""
    text = f"{record.title}\n{record.body}"
    if files:
        mentioned = areas_in(text)
        return [area for file in files for area in areas_of(file) if area in mentioned]
    return [*areas_in(record.title), *areas_in(text, mentions=1 + min(len(text) // 300, 2))]


def _front_list(document: Document, key: str) -> list[str]:
    value = document.front.get(key)
    items = split_list(value) if isinstance(value, str) else value
    return [item for item in items if isinstance(item, str)] if isinstance(items, list) else []


def _unique(items: Iterable[_T], limit: int = MAX_NAMED) -> tuple[_T, ...]:
    return tuple(dict.fromkeys(items))[:limit]
