"""The statement and the function around a place in a file, with a grammar or without one."""

import re
from bisect import bisect
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from hardwon_plugins.anchors.content import file_type
from hardwon_plugins.anchors.spans import CODE, SourceLines

_MAX_DEPTH = 200
_MAX_LINES_UP = 2000
# Node types, in all of the grammars.
_HOLDS_STATEMENTS = re.compile(
    r"(?:block|body|_case|clause_list|(?:statement|declaration|spec)_list|^preproc_(?:if|el)\w*"
    r"|^(?:compound|case|body|labeled)_statement|^switch_\w+|^(?:then|else|do|begin|ensure))$"
)
_FUNCTION = re.compile(
    r"(?:generator_|local_)?function(?:_definition|_declaration|_item|_expression|_statement)"
    r"|(?:singleton_)?method(?:_definition|_declaration)?|(?:constructor|property)_declaration"
    r"|arrow_function|func_literal|lambda_expression|closure_expression|do_block"
)
_PROTOTYPE = re.compile(r"function_declarator|\w+_signature(?:_item)?|method_elem")
_CLASS = re.compile(r"class(?:_\w+)?|impl_item|module|(?:struct|interface)_declaration")
_NAMES_ITS_VALUE = re.compile(r"variable_declarator|pair|assignment_expression|\w*field_definition")
_BODY_FIELDS = ("body", "consequence")
# Text, where there is no grammar.
_GOES_ON = ("\\", "=", "&&", "||", "|", "+", ".")
_HEADER = re.compile(
    r"\b(?:fun|func|function|def|defp|fn|sub|proc)\b\s*(?:<[^>]*>\s*)?([\w.:!?-]+)"
    r"|\A(?!\W*(?:if|else|for|foreach|while|switch|when|catch|do|try|return)\b)[^=(]*?"
    r"\b(\w+)\s*\([^{;]*\)[^{;=]*\{"
)


class Extent(NamedTuple):
    """Where some code starts and ends, as offsets in the text. A function may have a name."""

    start: int
    end: int
    name: str = ""


class Outline(SourceLines):
    """A file that can say which statement and function hold an offset."""

    def statement(self, offset: int) -> Extent:
        """Return the innermost statement. Of one that has a body, such as `if`, only the head."""
        path = self._path_to(offset)
        pairs = enumerate(path[:-1])
        depth = max((n for n, node in pairs if _HOLDS_STATEMENTS.search(node.type)), default=0)
        if len(path) < 2 or any(node.is_error for node in path[depth : depth + 2]):
            return self._logical_line(offset)
        start, end = path[depth + 1].start_byte, path[depth + 1].end_byte
        for node in path[depth + 1 :]:
            body = next(filter(None, map(node.child_by_field_name, _BODY_FIELDS)), None)
            if body and _HOLDS_STATEMENTS.search(body.type) and offset < body.start_byte:
                start, end = node.start_byte, body.start_byte
        while end > offset and self.code[end - 1 : end].isspace():
            end -= 1
        return Extent(start, end)

    def function(self, offset: int) -> Extent | None:
        """Return the innermost function that has a name, or else the innermost one."""
        found, names, path = None, list[str](), self._path_to(offset)
        for outer, node in pairwise(path):
            whole = node
            if node.type == "decorated_definition":
                node = node.child_by_field_name("definition") or node
            elif outer.type == "decorated_definition":
                continue
            if _CLASS.fullmatch(node.type):
                names.append(self._name(node))
            elif _FUNCTION.fullmatch(node.type):
                if name := self._name(outer if _NAMES_ITS_VALUE.fullmatch(outer.type) else node):
                    names.append(name)
                    found = Extent(whole.start_byte, whole.end_byte, ".".join(names))
                elif not (found and found.name) and "\n" in self.text[slice(*node.byte_range)]:
                    found = Extent(*node.byte_range)
        # A macro or an `#if` can hide a whole function from the grammar.
        return found or (self._by_indent(offset) if not path or path[0].has_error else None)

    def is_prototype(self, offset: int) -> bool:
        """Return whether an offset outside any function lies in the declaration of one."""
        return any(_PROTOTYPE.fullmatch(node.type) for node in self._path_to(offset))

    def _path_to(self, offset: int) -> list[Any]:
        if self._root is None:
            return []
        path, leaf = [self._root], self._root.descendant_for_byte_range(offset, offset + 1)
        while leaf and path[-1] != leaf and len(path) < _MAX_DEPTH:
            if (child := path[-1].child_with_descendant(leaf)) is None:
                break
            path.append(child)
        return path

    def _name(self, node: Any) -> str:
        fields = map(node.child_by_field_name, ("name", "declarator", "key", "left", "property"))
        name = next(filter(None, fields), None)
        while name and (inner := name.child_by_field_name("declarator")):
            name = inner
        owner = node.child_by_field_name("type" if node.type == "impl_item" else "receiver")
        texts = (self.text[slice(*each.byte_range)] for each in (owner, name) if each)
        return ".".join(text.strip("()").rpartition(" ")[2].lstrip("*") for text in texts)

    def _logical_line(self, offset: int) -> Extent:
        starts = self._logical_starts
        number = min(bisect(starts, offset), len(starts) - 1)
        return Extent(starts[number - 1], starts[number] - 1)

    @cached_property
    def _logical_starts(self) -> list[int]:
        """The offset of each line that does not continue the one before, and then of the end."""
        starts, depth, last = [0], 0, ""
        is_sql = file_type(self.path) == "sql"
        rows = zip(self.starts, self.code.split("\n"), self._kinds_by_pattern, strict=False)
        for start, line, kinds in rows:
            code = line.strip()
            if not self.text[start : start + len(line)].strip():
                depth, last = 0, ""  # So a stray bracket reaches no further than a blank line.
            unfinished = last[-1:] not in ("", ";") if is_sql else last.endswith(_GOES_ON)
            if start and not (depth > 0 or unfinished or re.match(r"\??\.\w|\{$|&&|\|", code)):
                starts.append(start)
            for bracket in re.finditer(r"[][()]", line):
                if kinds[bracket.start()] == CODE:
                    depth = max(depth + (1 if bracket[0] in "([" else -1), 0)
            last = code or last
        return [*starts, self.starts[-1]]

    def _by_indent(self, offset: int) -> Extent | None:
        """Return the innermost block whose head reads like a function's, or else the outermost."""
        heads, indent, found = self._heads, float("inf"), None
        own = bisect(heads, offset, key=lambda head: head[1].start)
        for number in range(own - 1, max(own - _MAX_LINES_UP, 0) - 1, -1):
            if heads[number][0] >= indent:
                continue
            indent, head = heads[number]
            header = _HEADER.search(self.code[head.start : min(head.end, head.start + 1000)])
            if header or (indent == 0 and number < own - 1):
                after = (heads[n] for n in range(number + 1, len(heads)) if heads[n][0] <= indent)
                end = next((each.start for _, each in after), len(self.text))
                found = Extent(head.start, end, (header[1] or header[2]) if header else "")
            if found or indent == 0:
                break
        return found

    @cached_property
    def _heads(self) -> list[tuple[int, Extent]]:
        """Each logical line with its indent, apart from directives, labels and closing braces."""
        starts, heads = self._logical_starts, []
        is_parsed = self._root is not None
        for start, end in pairwise(starts):
            text = self.code[start:end]
            if not re.match(r"\s*(?:$|#|\})", text) and not (is_parsed and re.match(r"\w+:", text)):
                heads.append((len(text) - len(text.lstrip()), Extent(start, end - 1)))
        return heads
