"""Markdown's inline tokens as plain text, in which only code keeps its marks."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it.token import Token

# Other tags are kept, since people also write <package> and Result<T> outside backticks.
_HTML = re.compile(
    r"<!--|</?(?:a|b|br|center|code|details|div|em|font|h[1-6]|hr|i|img|kbd|li|ol|p|picture|pre"
    r"|small|source|span|strong|sub|summary|sup|table|tbody|td|th|thead|tr|u|ul|video)[\s/>]",
    re.IGNORECASE,
)
_POINTER = re.compile(r"(?i)issue|ticket|pr|pull request|link|fixed|done|follow along here")


def plain(tokens: Sequence[Token]) -> str:
    """The text, with its line breaks. Images, emphasis and struck-out words are dropped."""
    text = "".join(_pieces(tokens))
    text = re.sub(r" ?\(\0[^\0]*\0\)|(?<!\bthe)(?<!\bthis) \0[^\0]*\0$", "", text)
    return text.replace("\0", "").strip()


def links(tokens: Sequence[Token]) -> list[str]:
    """Where the links lead."""
    return [str(token.attrs["href"]) for token in tokens if token.type == "link_open"]


def is_bold(tokens: Sequence[Token]) -> bool:
    """Whether the text is bold from end to end, as a heading is."""
    kinds = [t.type for t in tokens if t.type != "text" or t.content.strip(" :：")]
    return kinds[:1] + kinds[-1:] == ["strong_open", "strong_close"] and (
        kinds.count("strong_open") == 1
    )


def _pieces(tokens: Sequence[Token]) -> Iterator[str]:
    struck = 0
    for at, token in enumerate(tokens):
        struck += {"s_open": 1, "s_close": -1}.get(token.type, 0)
        if struck:
            continue
        if token.type == "text":
            # Marked for `plain`: "([issue](url))" says nothing once the address is gone.
            pointer = tokens[at - 1].type == "link_open" and _POINTER.fullmatch(token.content)
            yield f"\0{token.content}\0" if pointer else token.content
        elif token.type == "code_inline":
            yield f"`{token.content}`"
        elif token.type in ("softbreak", "hardbreak"):
            yield "\n"
        elif token.type == "html_inline":
            yield _tag(token.content)
        elif token.type.startswith(("strong_", "em_")) and _is_spelling(tokens, at):
            yield token.markup


def _tag(html: str) -> str:
    if html.lower().startswith("<br"):
        return " "
    return "" if _HTML.match(html) else html


def _is_spelling(tokens: Sequence[Token], at: int) -> bool:
    """Whether the marks belong to a name, as in __init__.py or **/tests/**."""
    inside = tokens[at + tokens[at].nesting].content
    if tokens[at].markup == "__":
        return bool(re.fullmatch("[a-z]+", inside))
    return inside.startswith(("/", ".")) and inside.endswith("/")
