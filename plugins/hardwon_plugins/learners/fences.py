"""Tell a Markdown text's own lines from the code and logs that it quotes."""

from collections.abc import Iterable, Iterator


def outside_fences(lines: Iterable[str], marks: tuple[str, ...]) -> Iterator[str]:
    """Yield the lines outside the code blocks that are fenced with one of the `marks`."""
    fenced = False
    for line in lines:
        if line.lstrip().startswith(marks):
            fenced = not fenced
        elif not fenced:
            yield line
