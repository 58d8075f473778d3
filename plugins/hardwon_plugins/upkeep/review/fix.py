"""Quoting the fix that a draft was made from, so that a reviewer need not open the commit."""

import contextlib
from collections.abc import Iterable, Iterator
from itertools import chain

from hardwon import GitError, Record, git
from hardwon.kernel import commit_change, terms
from hardwon.plugin import FileChange, Workspace, is_secret_file, is_source, redact, shorten
from hardwon_plugins.guards.quoting import redacted_lines

_MAX_FILES = 10
_MAX_LINES = 4  # Of the old text, and of the new.
_MAX_WIDTH = 120


def fix_lines(workspace: Workspace, record: Record) -> Iterator[str]:
    """Yield the commit's subject, and the hunk that shares the most words with the draft."""
    origin = record.origin
    is_draft = record.status == "proposed" and "lead" in origin.extra
    if not (is_draft and origin.revision and (fix := git.resolve(workspace, origin.revision))):
        return
    for commit in git.log(workspace, "-1", fix):
        yield f"fixed in {fix[:12]} {shorten(redact(commit.subject)[0], _MAX_WIDTH)}"
    if fix not in git.shallow_boundary(workspace):  # Without its parent, every line would seem new.
        with contextlib.suppress(GitError):  # A partial clone may lack its files.
            yield from _best_hunk(commit_change(workspace, fix).files, record)


def _best_hunk(changed: Iterable[FileChange], record: Record) -> Iterator[str]:
    files = [each for each in changed if is_source(each.path) and not is_secret_file(each.path)]
    words = set(terms(f"{record.title}\n{record.body}"))

    def relevance(*sides: Iterable[tuple[int, str]]) -> tuple[int, int]:
        own = terms(" ".join(text for _, text in chain(*sides)))
        return len(words.intersection(own)), len(own)

    if hunks := [(file, hunk) for file in files[:_MAX_FILES] for hunk in file.hunks]:
        file, hunk = max(hunks, key=lambda pair: relevance(*pair[1]))
        yield f"  {file.path}"
        for sign, text, lines in zip("-+", (file.before, file.after), hunk, strict=True):
            numbers = [line.number for line in lines if line.text.strip()]
            for line in redacted_lines(text.split("\n"), numbers[:_MAX_LINES]):
                yield f"  {sign} {shorten(line.strip(), _MAX_WIDTH)}"
            if numbers[_MAX_LINES:]:
                yield f"  {sign} …"
