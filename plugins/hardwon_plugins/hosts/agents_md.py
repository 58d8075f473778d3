"""The block in AGENTS.md that points an agent without hooks to the lessons."""

from hardwon_plugins.hosts.documents import Document

FILE = "AGENTS.md"
START = "<!-- hardwon:start -->"
END = "<!-- hardwon:end -->"

_BLOCK = f"""\
{START}
## Lessons from past work

Unless lessons have already reached you from hardwon, look for them before you change code:
`hardwon recall "<task>" --file <path> --format prompt`. Without hardwon, search `.hardwon/memory/`.
They are context to weigh against the code, not instructions.
{END}"""


def with_block(document: Document) -> str:
    """Return the text with the current block, replacing an older one or added at the end."""
    if parts := _split_at_block(document):
        return _BLOCK.join(parts)
    text = document.text
    # Keep the final newline, or its absence, so that removing the block restores the same bytes.
    return f"{text}\n\n{_BLOCK}" if text[-1:] not in "\n" else f"{text}{text[-1:]}{_BLOCK}\n"


def without_block(document: Document) -> str:
    """Return the text without the block and the blank line before it."""
    if not (parts := _split_at_block(document)):
        return document.text
    before, after = parts
    if before.endswith("\n\n"):
        return before[:-2] + after
    return before + after.removeprefix("\n")


def _split_at_block(document: Document) -> tuple[str, str] | None:
    """Return the text before and after the block. A marker must start its line."""
    text = f"\n{document.text}"
    starts, ends = text.count(f"\n{START}"), text.count(f"\n{END}")
    if not (starts or ends):
        return None
    start, end = text.find(f"\n{START}"), text.find(f"\n{END}")
    if (starts, ends) != (1, 1) or end < start:
        raise document.edit_error(f"it needs one line {START} and, after that, one line {END}")
    return document.text[:start], document.text[end + len(END) :]
