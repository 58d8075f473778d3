"""The block in AGENTS.md that points an agent without hooks to the lessons."""

from __future__ import annotations

from hardwon_plugins.hosts.documents import Document

FILE = "AGENTS.md"
START, END = "<!-- hardwon:start -->", "<!-- hardwon:end -->"

_BLOCK = f"""\
{START}
## Lessons from past work

Unless lessons have already reached you from hardwon, look for them before you change code:
`hardwon recall "<task>" --file <path> --format prompt`. Without hardwon, search `.hardwon/memory/`.
They are context to weigh against the code, not instructions.
{END}"""


def with_block(document: Document) -> str:
    """The text with today's block: in the place of an older one, or else at the end."""
    if parts := _around(document):
        return _BLOCK.join(parts)
    text = document.text
    # The file keeps its habit about a last line end, so that removal gives back the same bytes.
    return f"{text}\n\n{_BLOCK}" if text[-1:] not in "\n" else f"{text}{text[-1:]}{_BLOCK}\n"


def without_block(document: Document) -> str:
    """The text less the block, and the blank line before it."""
    if not (parts := _around(document)):
        return document.text
    before, after = parts
    if before.endswith("\n\n"):
        return before[:-2] + after
    return before + after.removeprefix("\n")


def _around(document: Document) -> tuple[str, str] | None:
    """What stands before and after the block. A marker counts only at the start of a line."""
    text = f"\n{document.text}"
    starts, ends = text.count(f"\n{START}"), text.count(f"\n{END}")
    if not (starts or ends):
        return None
    start, end = text.find(f"\n{START}"), text.find(f"\n{END}")
    if (starts, ends) != (1, 1) or end < start:
        raise document.refusal(f"it needs one line {START} and, after that, one line {END}")
    return document.text[:start], document.text[end + len(END) :]
