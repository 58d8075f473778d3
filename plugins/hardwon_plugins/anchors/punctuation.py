"""Dropping the punctuation that a formatter may add or remove, with rules for each language."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from tree_sitter import Node

from hardwon_plugins.anchors.languages import Language

_COUNTED_LOOPS = ("for_statement", "for_clause")
_LINKS = ("member_expression", "subscript_expression", "call_expression")
_PARENTHESES = "parenthesized_expression"
_JUMPS = ("return_expression", "break_expression", "continue_expression")


def significant_children(
    node: Node, parent: str, data: bytes, language: Language
) -> list[Node | str]:
    """Return the children of a node that affect its meaning, and any text between them.

    `parent` is the parent's type. It is passed in because tree-sitter is slow to look it up.
    """
    kind = node.type
    kept: list[Node] = []
    parts: list[Node | str] = []
    position = node.start_byte
    for child in node.children:
        # Some grammars have tokens without a node, so keep the text between children.
        if child.start_byte > position and (
            gap := data[position : child.start_byte].strip(b" \t\n\\;")
        ):
            parts.append(gap.decode("utf-8", "replace"))
        position = child.end_byte
        if "comment" not in child.type and child.type != "line_continuation":
            kept.append(child)
    if kind in language.tuples and any(child.type == "," for child in kept):
        parts.append(",")
    if kind in language.grouping and (len(kept) > 2 or kind == "method_parameters"):
        kept = _without(kept, "(", ")")
    if language.earlier and kind in _LINKS and _cuts_optional_chain(node):
        parts.append("()")
    if rule := _RULES.get((language.family, kind)):
        return [*parts, *rule(parent, kept)]
    optional = {","} if kind in _COUNTED_LOOPS else language.optional
    return [*parts, *(child for child in kept if child.is_named or child.type not in optional)]


def _cuts_optional_chain(node: Node) -> bool:
    """Return whether parentheses keep a `?.` from skipping this link, as in `(a?.b).c`."""
    enclosed = False
    while not any(child.type in ("optional_chain", "?.") for child in node.children):
        node = next((x for x in node.named_children if not x.is_extra), node.children[0])
        enclosed = enclosed or node.type == _PARENTHESES
        if node.type not in (_PARENTHESES, "non_null_expression", *(_LINKS if enclosed else ())):
            return False
    return enclosed


def _without(children: list[Node], *kinds: str) -> list[Node]:
    return [child for child in children if child.type not in kinds]


def _no_empty_arguments(_parent: str, children: list[Node]) -> list[Node]:
    """Drop the empty parentheses in `class A():` and `new A()`."""
    return [c for c in children if not (c.type.startswith("argument") and c.child_count == 2)]


def _arrow_parameters(parent: str, children: list[Node]) -> list[Node]:
    """Drop the parentheses in `(x) => x`."""
    single = parent == "arrow_function" and sum(child.is_named for child in children) == 1
    return _without(children, ",", *("()" if single else ""))


def _array_holes(_parent: str, children: list[Node]) -> list[Node]:
    """Keep a comma only where it leaves a hole, as in `[, second]`."""
    pairs = pairwise(children)
    return [*children[:1], *(b for a, b in pairs if b.type != "," or a.type in ("[", ","))]


def _empty_statement(parent: str, children: list[Node]) -> list[Node]:
    """Keep an empty statement only in `for (;;)`, where it shows which part is missing."""
    return children if parent == "for_statement" else []


def _leading_bar(_parent: str, children: list[Node]) -> list[Node]:
    """Drop the first operator in `| A | B`."""
    return children[1:] if children and children[0].type in ("|", "&") else children


def _jsx_space(_parent: str, children: list[Node]) -> list[Node]:
    """Drop `{" "}`, which formatters write for a space at the end of a line."""
    return [] if [child.text for child in children[1:-1]] in ([b'" "'], [b"' '"]) else children


def _rust_block(parent: str, children: list[Node]) -> list[Node]:
    """Drop the braces around the only expression of a match arm or a closure."""
    inner = children[1:-1]
    if len(inner) == 1 and parent in ("match_arm", "closure_expression"):
        ends = inner[0].children[-1:]
        if not (ends and ends[0].type == ";") or inner[0].children[0].type in _JUMPS:
            return inner
    return children


def _rust_statement(_parent: str, children: list[Node]) -> list[Node]:
    """Drop a semicolon after an expression with no value. Elsewhere it discards the value."""
    valueless = (*_JUMPS, "for_expression", "while_expression")
    return _without(children, ";") if children[0].type in valueless else children


def _trailing_comma(_parent: str, children: list[Node]) -> list[Node]:
    """Drop only the last comma of a macro's input, since the others separate its arguments."""
    return [*children[:-2], *_without(children[-2:], ",")]


def _signed_number(_parent: str, children: list[Node]) -> Sequence[Node | str]:
    """Join `- 1` into one token, which is how C's grammar reads `-1`."""
    if [child.type for child in children] != ["-", "number_literal"]:
        return children
    return ["-" + (children[1].text or b"").decode().lower()]


def _split_string(_parent: str, children: list[Node]) -> Sequence[Node | str]:
    """Join `"a long " + "text"`, which a formatter split to fit the line."""
    parts, before, texts = children, [], []
    while len(parts) == 3 and parts[1].type == "+" and parts[2].type == "string_literal":
        texts.append(parts[2])
        before, parts = parts[:2], parts[0].children if parts[0].type == "binary_expression" else []
    if texts and before[0].type == "string_literal":
        texts, before = [*texts, before[0]], []
    if len(texts) < 2:
        return children
    joined = b"".join((each.text or b"")[1:-1] for each in reversed(texts))
    return [*before, f'""{joined.decode()}"']


_RULES: dict[tuple[str, str], Callable[[str, list[Node]], Sequence[Node | str]]] = {
    ("java", "binary_expression"): _split_string,
    ("csharp", "binary_expression"): _split_string,
    ("c", "unary_expression"): _signed_number,
    ("python", "class_definition"): _no_empty_arguments,
    ("javascript", "new_expression"): _no_empty_arguments,
    ("javascript", "formal_parameters"): _arrow_parameters,
    ("javascript", "empty_statement"): _empty_statement,
    ("javascript", "array"): _array_holes,
    ("javascript", "array_pattern"): _array_holes,
    ("javascript", "union_type"): _leading_bar,
    ("javascript", "intersection_type"): _leading_bar,
    ("javascript", "jsx_expression"): _jsx_space,
    ("rust", "block"): _rust_block,
    ("rust", "expression_statement"): _rust_statement,
    ("rust", "token_tree"): _trailing_comma,
    ("rust", "or_pattern"): _leading_bar,
}
