"""Find what rule files name that once existed and no longer does."""

import os
import posixpath
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cache
from typing import Any

from hardwon import InputError, git
from hardwon.kernel import Kernel, ancestors
from hardwon.plugin import Warn, one_line, redact
from hardwon_plugins.rule_files.imports import RuleText, read_rule_file
from hardwon_plugins.rule_files.mentions import Mention, find_mentions
from hardwon_plugins.rule_files.names import governed_folder, rule_files_among
from hardwon_plugins.rule_files.past import Past, Removal
from hardwon_plugins.rule_files.sections import visible_text
from hardwon_plugins.rule_files.tasks import Tasks

_CONTEXT_LINES = 8  # How far above a command its folder may be named.
_LONG_NAME = 2  # A partial path with this many slashes does not match by chance.


@dataclass(frozen=True)
class DeadReference:
    """Something that a rule file names, which once existed and no longer does.

    Attributes:
        path: The rule file.
        line: The line that names it, from 1.
        kind: `path`, `make-target` or `package-script`.
        name: The name, as it is written there.
        now: Where git says that it went, or None if it was deleted.
        commit: The commit that removed it, or None if the removal is not committed yet.
        date: That commit's date.
        subject: That commit's subject.
    """

    path: str
    line: int
    kind: str
    name: str
    now: str | None = None
    commit: str | None = None
    date: str | None = None
    subject: str | None = None


@dataclass(frozen=True)
class InstructionCheck:
    """The result of `Memory.verify_instructions`.

    Attributes:
        files: The rule files and imports that were checked.
        findings: Their dead references.
    """

    files: tuple[str, ...]
    findings: tuple[DeadReference, ...]

    def to_json(self) -> dict[str, Any]:
        return {"files": list(self.files), "findings": [asdict(each) for each in self.findings]}


def verify_instructions(kernel: Kernel) -> InstructionCheck:
    """Find the dead references in rule files, even if the config turns off serving them."""
    past, warn = Past(kernel.workspace), kernel.warn
    if not past.has_commits:
        warn("there is no git history here, so nothing is known to have existed; commit first")
    elif git.is_shallow(kernel.workspace):
        warn("this clone is shallow, so older removals are missed; run `git fetch --unshallow`")
    tasks = cache(lambda kind: Tasks(past, kind))
    found: dict[str, list[DeadReference]] = {}
    for file, folder in _rule_texts(past, warn):
        lines, dead = file.text.split("\n"), found.setdefault(file.path, [])
        for mention in dict.fromkeys(find_mentions(file.text)):
            if mention.kind == "path":
                removal = _path_removal(past, mention, file.path, folder)
            else:
                context = "\n".join(lines[max(mention.line - _CONTEXT_LINES, 0) : mention.line])
                removal = tasks(mention.kind).removal(mention.name, folder, context)
            dead += [_reference(past, file.path, mention, removal)] if removal else []
    files = tuple(sorted(found))
    return InstructionCheck(files, tuple(each for f in files for each in dict.fromkeys(found[f])))


def _rule_texts(past: Past, warn: Warn) -> Iterator[tuple[RuleText, str]]:
    """Yield each rule file and import once, with the folder that it applies to."""
    root, seen = past.workspace.root, set()
    for path in rule_files_among(root, past.files):
        try:
            for file in read_rule_file(root, path, warn).with_imports():
                if (real := os.path.realpath(root / file.path)) not in seen:
                    seen.add(real)
                    text = visible_text(file.text, file.path)
                    yield file._replace(text=text), governed_folder(path)
        except InputError as error:
            warn(str(error))


def _path_removal(past: Past, mention: Mention, file: str, folder: str) -> Removal | None:
    """Return how a named path went, or None if it may still exist or never did."""
    name, relative = mention.name, mention.name.strip("/")
    bases = [posixpath.dirname(file), *ancestors(folder.rstrip("/"))]
    meant = [posixpath.normpath(posixpath.join(base, relative)) for base in bases]
    # A link or `./name` says where the file is, so a namesake elsewhere does not stand in for it.
    is_placed = name.startswith("./") or (mention.is_link and not name.startswith("/"))
    if is_placed and meant[0] in past.removed:
        meant = meant[:1]
    if any(map(past.exists, meant)):
        return None
    relative = posixpath.normpath(relative)
    present, removed = past.ending_with(relative)
    exact = [path for path in meant if path in past.removed]
    if present and not (exact and (is_placed or "/" in relative)):
        return None
    for path in exact or removed:
        # A bare or short name can match by chance, unless the rule had it while it existed.
        certain = not present and ("/" in name if exact else relative.count("/") >= _LONG_NAME)
        if certain or relative in past.text_before(past.removed[path], file):
            return None if past.is_ignored(path) else past.trace(path)
    return None


def _reference(past: Past, file: str, mention: Mention, removal: Removal) -> DeadReference:
    shown = ("log", "-1", "--no-show-signature", "--format=%cs %s", removal.commit)
    date, _, subject = one_line(past.git(*shown) if removal.commit else "").partition(" ")
    return DeadReference(
        *(file, mention.line, mention.kind, mention.name, removal.now),
        *(removal.commit or None, date or None, redact(subject)[0] or None),
    )
