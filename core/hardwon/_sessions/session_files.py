"""The files that ride in a session, instructions and pins, and how they have changed."""

from __future__ import annotations

import os
import zlib
from collections.abc import Callable, Iterator, Mapping

from hardwon._plugins.protocols import InstructionSource
from hardwon._sessions import pins
from hardwon._sessions.sections import INSTRUCTIONS, PIN, Document
from hardwon._store.store import Store

_MAX_BASELINE = 128 * 1024


class Documents:
    """The files as they stand now. Until it is asked for, a pin costs one `stat`.

    Attributes:
        instructions: The instruction files that are `wanted`, the most specific last.
        versions: Each document's version, by its key.
    """

    def __init__(self, store: Store, wanted: Callable[[str], bool] | None) -> None:
        self._store = store
        self.instructions: list[Document] = []

        def read(source: InstructionSource) -> Iterator[Document]:
            for path, scope, text in source.instructions(store.warn):
                yield Document(store.workspace.display(path), scope, text)

        if wanted:
            found = store.registry.collect(InstructionSource, read)
            self.instructions = [each for each in found if wanted(each.path)]
        self._pins = pins.versions(store)
        self.versions = {f"{PIN}:{path}": version for path, version in self._pins.items()}
        for each in self.instructions:
            self.versions[each.key] = str(zlib.crc32(each.text.encode("utf-8", "replace")))

    def pins(self, known: Mapping[str, str]) -> list[Document]:
        """The pins that may be read, less those whose version is `known`."""
        paths = [path for path, now in self._pins.items() if known.get(f"{PIN}:{path}") != now]
        texts = pins.read(self._store, paths) if paths else {}
        return [Document(path, PIN, text) for path, text in texts.items()]

    def since(self, known: Mapping[str, str]) -> dict[str, Document]:
        """What differs from the `known` versions. One that is gone says so, and has no text."""
        changed = [
            each for each in self.instructions if known.get(each.key) != self.versions[each.key]
        ]
        found = {each.key: each for each in (*changed, *self.pins(known))}
        for key in {**known, **self.versions}.keys() - found.keys():
            kind, _, path = key.partition(":")
            now = self.versions.get(key)
            if kind == PIN and known.get(key) != now:
                fate = "unpinned" if now is None else "unreadable" if now else "deleted"
                found[key] = Document(path, PIN, "", fate)
            # A session that is resumed in another folder has not lost the first one's files.
            elif kind == INSTRUCTIONS and not os.path.exists(self._store.workspace.root / path):
                found[key] = Document(path, "", "", "deleted")
        return dict(sorted(found.items()))


def baseline(document: Document) -> str | None:
    """The text to compare the document's next version with, if it is worth keeping."""
    return None if document.change or len(document.text) > _MAX_BASELINE else document.text


def as_change(document: Document, old: str | None, *, known: bool) -> Document | None:
    """What to tell of a document that read `old`, if anything: a diff where that is shorter."""
    if document.change:
        return document if known else None
    if old is None:
        return document._replace(change="replaced" if known else "added")
    before, after = old.splitlines(), document.text.splitlines()
    if before == after:
        return None
    # One hunk, from the first line that differs to the last: linear time, whatever the text.
    start = _common(before, after)
    end = _common(before[start:][::-1], after[start:][::-1])
    lines = [f"@@ line {start + 1} @@"]
    lines += [f"-{line}" for line in before[start : len(before) - end]]
    lines += [f"+{line}" for line in after[start : len(after) - end]]
    if start == len(before) or len("".join(lines)) < len(document.text):
        return document._replace(text="\n".join(lines), change="diff")
    return document._replace(change="replaced")


def _common(ours: list[str], theirs: list[str]) -> int:
    differing = (n for n, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b)
    return next(differing, min(len(ours), len(theirs)))
