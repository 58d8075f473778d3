"""Reading a session's instruction files and pins, and describing how they have changed."""

import os
import zlib
from collections.abc import Callable, Iterator, Mapping

from hardwon.kernel import Kernel
from hardwon.plugin import InstructionSource
from hardwon_plugins.sessions.pin_list import pin_versions
from hardwon_plugins.sessions.sections import INSTRUCTIONS, PIN, Document

_MAX_BASELINE = 128 * 1024


class Documents:
    """The current instruction files and pins. A pin costs one `stat` until its text is needed.

    Attributes:
        instructions: The instruction files that are `wanted`, the most specific last.
        versions: Each document's version, by its key.
    """

    def __init__(self, kernel: Kernel, wanted: Callable[[str], bool] | None) -> None:
        self._kernel = kernel
        self.instructions: list[Document] = []

        def read(source: InstructionSource) -> Iterator[Document]:
            for path, scope, text in source.instructions(kernel.warn):
                yield Document(kernel.workspace.display(path), scope, text)

        if wanted:
            found = kernel.registry.collect(InstructionSource, read)
            self.instructions = [each for each in found if wanted(each.path)]
        self._pins = pin_versions(kernel)
        self.versions = {f"{PIN}:{path}": version for path, version in self._pins.items()}
        for each in self.instructions:
            self.versions[each.key] = str(zlib.crc32(each.text.encode("utf-8", "replace")))

    def pins(self, known: Mapping[str, str]) -> list[Document]:
        """Return the readable pins whose version differs from the `known` one."""
        paths = [path for path, now in self._pins.items() if known.get(f"{PIN}:{path}") != now]
        if not paths:
            return []
        from hardwon_plugins.sessions.pins import read_pins

        return [Document(path, PIN, text) for path, text in read_pins(self._kernel, paths).items()]

    def changed_since(self, known: Mapping[str, str]) -> dict[str, Document]:
        """Return the documents that differ from the `known` versions. A removed one has no text."""
        changed = [
            each for each in self.instructions if known.get(each.key) != self.versions[each.key]
        ]
        found = {each.key: each for each in (*changed, *self.pins(known))}
        for key in {**known, **self.versions}.keys() - found.keys():
            kind, _, path = key.partition(":")
            now = self.versions.get(key)
            if kind == PIN and known.get(key) != now:
                change = "unpinned" if now is None else "unreadable" if now else "deleted"
                found[key] = Document(path, PIN, "", change)
            # A session that is resumed in another folder has not lost the first one's files.
            elif kind == INSTRUCTIONS and not os.path.exists(self._kernel.workspace.root / path):
                found[key] = Document(path, "", "", "deleted")
        return dict(sorted(found.items()))


def baseline(document: Document) -> str | None:
    """Return the text to diff the next version against, or None if it is not worth keeping."""
    return None if document.change or len(document.text) > _MAX_BASELINE else document.text


def as_change(document: Document, old: str | None, *, known: bool) -> Document | None:
    """Return the change from the text `old`, as a diff where that is shorter. None if unchanged."""
    if document.change:
        return document if known else None
    if old is None:
        return document._replace(change="replaced" if known else "added")
    before, after = old.splitlines(), document.text.splitlines()
    if before == after:
        return None
    # One hunk, from the first line that differs to the last: linear time, whatever the text.
    start = _common_prefix_length(before, after)
    end = _common_prefix_length(before[start:][::-1], after[start:][::-1])
    lines = [f"@@ line {start + 1} @@"]
    lines += [f"-{line}" for line in before[start : len(before) - end]]
    lines += [f"+{line}" for line in after[start : len(after) - end]]
    if start == len(before) or len("".join(lines)) < len(document.text):
        return document._replace(text="\n".join(lines), change="diff")
    return document._replace(change="replaced")


def _common_prefix_length(ours: list[str], theirs: list[str]) -> int:
    differing = (n for n, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b)
    return next(differing, min(len(ours), len(theirs)))
