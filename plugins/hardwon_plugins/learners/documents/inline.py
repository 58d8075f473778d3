"""Convert Markdown's inline tokens to plain text. Only code keeps its backticks."""

import re
from collections.abc import Iterator, Sequence

from markdown_it.token import Token

# Other tags are kept, since people also write <package> and Result<T> outside backticks.
_HTML = re.compile(
    r"(?i)<!--|</?(?:a|b|br|center|code|details|div|em|font|h[1-6]|hr|i|img|kbd|li|ol|p|picture|pre"
    r"|small|source|span|strong|sub|summary|sup|table|tbody|td|th|thead|tr|u|ul|video)[\s/>]"
)


def plain(tokens: Sequence[Token]) -> str:
    """Return the text with its line breaks, without images, emphasis and struck-out words."""
    return "".join(_pieces(tokens)).strip()


def is_enclosed(tokens: Sequence[Token], style: str) -> bool:
    """Return whether the whole text is in one style: "strong" (bold) or "em" (italic)."""
    kinds = [t.type for t in tokens if t.type != "text" or t.content.strip(" :：")]
    enclosed = kinds[:1] + kinds[-1:] == [f"{style}_open", f"{style}_close"]
    return enclosed and kinds.count(f"{style}_open") == 1


def _pieces(tokens: Sequence[Token]) -> Iterator[str]:
    struck = 0
    for index, token in enumerate(tokens):
        struck += {"s_open": 1, "s_close": -1}.get(token.type, 0)
        if struck:
            continue
        if token.type == "text":
            yield token.content
        elif token.type == "code_inline":
            yield f"`{token.content}`"
        elif token.type in ("softbreak", "hardbreak"):
            yield "\n"
        elif token.type == "html_inline" and token.content.lower().startswith("<br"):
            yield " "
        elif token.type == "html_inline" and not _HTML.match(token.content):
            yield token.content
        elif token.type.startswith(("strong_", "em_")) and _is_part_of_name(tokens, index):
            yield token.markup


def _is_part_of_name(tokens: Sequence[Token], index: int) -> bool:
    """Return whether emphasis marks are part of a name, as in __init__.py or **/tests/**."""
    inside = tokens[index + tokens[index].nesting].content
    return bool(re.fullmatch("[a-z]+" if tokens[index].markup == "__" else "/|[/.].*/", inside))
