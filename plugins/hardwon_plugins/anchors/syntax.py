"""Reading a file with tree-sitter, and finding the definitions in it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from importlib.metadata import version

from tree_sitter import Node

from hardwon_plugins.anchors.anchor import Lines, Name, split_name
from hardwon_plugins.anchors.languages import Language
from hardwon_plugins.anchors.reader import Definition
from hardwon_plugins.anchors.shape import ShapeHasher, lines_of, text_of

_CALLABLE = ("function", "method", "constructor", "lambda", "property_declaration")
_NAME_FIELDS = ("name", "declarator", "left", "key", "property")
_C_DECLARATIONS = ("declaration", "field_declaration")
_MAX_NESTING = 32


@cache
def grammar_name(language: Language) -> str:
    return f"{language.name}-{version(language.package).partition('+')[0]}"


class SyntaxReader:
    """A Reader for a file that tree-sitter has a grammar for."""

    def __init__(self, data: bytes, root: Node, language: Language) -> None:
        self.grammar = grammar_name(language)
        self._data, self._root, self._language = data, root, language
        self._shapes: dict[tuple[int, str | None], str] = {}
        self.error_line = _first_error(self._root)

    def find(self, name: Name, depth: int = 0) -> list[Definition]:
        symbols = self._by_own_name.get(name[-1], {}) if name else {}
        names = [each for each in symbols if depth in (0, len(each))]
        # A name may leave out the outer levels, or add a package that the file does not nest.
        packaged = len(name) > 1 and name[-2].islower()
        found = [each for each in names if each[-len(name) :] == name] or [
            each for each in names if (each[1:] or packaged) and name[-len(each) :] == each
        ]
        outermost = min(map(len, found), default=0)
        definitions = [d for each in found if len(each) == outermost for d in symbols[each]]
        return _skip_prototypes(definitions)

    def symbols(self) -> list[list[Definition]]:
        symbols = (symbol for named in self._by_own_name.values() for symbol in named.values())
        return [_skip_prototypes(symbol) for symbol in symbols]

    def shape(self, definition: Definition, old_name: str | None = None) -> str:
        nodes, name = definition.nodes
        own = definition.name[-1].encode("utf-8", "replace")
        if old_name and self._data.count(own, nodes[0].start_byte, nodes[-1].end_byte) < 2:
            old_name = None  # It never refers to itself.
        if (key := (name.id, old_name)) not in self._shapes:
            alias = {definition.name[-1]: old_name} if old_name else {}
            hasher = ShapeHasher(self._data, self._language, masked=name, alias=alias)
            self._shapes[key] = hasher.hash([*self._keywords(nodes[-1]), *nodes])
        return self._shapes[key]

    def _keywords(self, node: Node) -> Iterator[Node]:
        while (parent := node.parent) and parent.type in self._language.declarers:
            yield from (c for c in parent.children if c.type.isalpha() and not c.is_named)
            node = parent

    def shape_of_lines(self, lines: Lines) -> str:
        return ShapeHasher(self._data, self._language, within=lines).hash([self._root])

    def splits_a_token(self, lines: Lines) -> bool:
        hasher = ShapeHasher(self._data, self._language, within=lines)
        hasher.hash([self._root])
        return hasher.split_a_token

    @cached_property
    def _by_own_name(self) -> dict[str, dict[Name, list[Definition]]]:
        found: dict[str, dict[Name, list[Definition]]] = defaultdict(dict)
        for definition in self._walk():
            found[definition.name[-1]].setdefault(definition.name, []).append(definition)
        return found

    def _walk(self) -> Iterator[Definition]:
        language = self._language
        wanted = language.definitions | language.variables | language.containers
        wanted |= {"call", "call_expression"} if language.tests else set()
        pending: list[tuple[Node, Name, bool]] = [(self._root, (), False)]
        while pending:
            node, outer, local = pending.pop()
            kind = node.type
            if kind in language.expressions:
                if (named := self._defined_name(node, local)) and named[0] != outer[-1:]:
                    yield self._definition(node, (*outer, *named[0]), named[1])
            elif kind in wanted and (named := self._defined_name(node, local)):
                name = (*outer, *named[0])
                if kind not in language.containers:
                    yield self._definition(node, name, named[1])
                outer = outer if kind == "assignment" else name  # In `a = b = 1`, b is not in a.
            local = _is_callable(kind) or (local and kind not in language.definitions)
            if len(outer) < _MAX_NESTING:
                children = reversed(node.named_children)
                pending += [(child, outer, local) for child in children if child.child_count]

    def _defined_name(self, node: Node, local: bool) -> tuple[Name, Node] | None:
        """Return the name that a node defines and the node that holds that name, if any."""
        kind, field = node.type, node.child_by_field_name
        if kind.startswith("call"):
            return self._test_name(node)
        if kind in self._language.variables:
            value = _without_parentheses(field("value") or field("right"))
            if local and not (value and _is_callable(value.type)):
                return None
        elif kind.endswith("_specifier") and not field("body"):
            return None
        name = field("type") if kind in self._language.containers else _name_node(node)
        if name is None:
            return None
        parts = _name_parts(name)
        if receiver := field("receiver"):
            parts = (*re.findall(r"\w+", text_of(receiver).partition("[")[0])[-1:], *parts)
        elif self._language.tests.issuperset(parts) and (macro := field("declarator")):
            parts = split_name(text_of(macro).partition("(")[2].strip(")").replace(",", "."))
        return (parts, name) if parts else None

    def _test_name(self, call: Node) -> tuple[Name, Node] | None:
        field = call.child_by_field_name
        function, arguments = field("function") or field("method"), field("arguments")
        if not function or function.end_byte - function.start_byte > 24:
            return None
        if text_of(function).partition(".")[0] not in self._language.tests:
            return None
        title = arguments.named_child(0) if arguments and arguments.named_child_count else None
        if title is None or not ("string" in title.type or title.type == "constant"):
            return None
        parts = split_name(text_of(title).strip("\"'`"))
        return (parts, title) if parts else None

    def _definition(self, node: Node, name: Name, name_node: Node) -> Definition:
        language = self._language
        is_declaration = language.family == "c" and node.type in _C_DECLARATIONS
        while (parent := node.parent) and parent.type in language.wrappers:
            if sum(child.type == node.type for child in parent.named_children) > 1:
                break
            node = parent
        nodes = [node]
        before = node.prev_named_sibling if language.leading else None
        while before and (before.type in language.leading or "comment" in before.type):
            nodes[:0] = [before] if before.type in language.leading else []
            before = before.prev_named_sibling
        lines = Lines(lines_of(nodes[0]).first, lines_of(nodes[-1]).last)
        has_error = any(each.has_error for each in nodes)
        return Definition(name, lines, has_error, is_declaration, (nodes, name_node))


def _skip_prototypes(found: list[Definition]) -> list[Definition]:
    return [each for each in found if not each.declaration] or found


@cache
def _is_callable(kind: str) -> bool:
    return any(word in kind for word in _CALLABLE)


def _without_parentheses(node: Node | None) -> Node | None:
    while node and node.child_count == 3 and node.children[0].type == "(":
        node = node.children[1]
    return node


def _name_node(node: Node) -> Node | None:
    """Return the node that holds a definition's name. In C it is inside nested declarators."""
    fields = filter(None, map(node.child_by_field_name, _NAME_FIELDS))
    name = _without_parentheses(next(fields, None))
    while name and name.type.endswith("_declarator"):
        name = name.child_by_field_name("declarator") or next(iter(name.named_children), None)
    return None if name is None or "pattern" in name.type or "list" in name.type else name


def _name_parts(name: Node) -> Name:
    text = text_of(name).strip("\"'")
    if text.isidentifier():
        return (text,)
    text = " ".join(text[:200].replace("&mut ", "").lstrip("&*").split())
    parts = split_name(text.replace("operator ", "operator"))
    return tuple(part for part in parts if part not in ("prototype", "module", "this")) or parts


def _first_error(node: Node) -> int:
    if not node.has_error:
        return 0
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    return lines_of(node).first
