"""Find what rule files name that once existed and no longer does."""

import os
import posixpath
from collections.abc import Iterator
from functools import cache

from hardwon import InputError, git
from hardwon.plugin import Warn, Workspace, one_line, redact
from hardwon_plugins.rule_files.imports import RuleText, read_with_imports
from hardwon_plugins.rule_files.mentions import Mention, find_mentions
from hardwon_plugins.rule_files.names import governed_folder, is_rule_file
from hardwon_plugins.rule_files.past import Past, Removal, with_folders
from hardwon_plugins.rule_files.reference import DeadReference
from hardwon_plugins.rule_files.sections import visible_text
from hardwon_plugins.rule_files.tasks import Tasks

_CONTEXT_LINES = 8  # How far above a command its folder may be named.
_LONG_NAME = 2  # A partial path with this many slashes does not match by chance.


def find_dead_references(workspace: Workspace, warn: Warn) -> dict[str, list[DeadReference]]:
    """Return every rule file and import, each with its dead references."""
    past = Past(workspace)
    if not past.has_commits:
        warn("there is no git history here, so nothing is known to have existed; commit first")
    elif git.is_shallow(workspace):
        warn("this clone is shallow, so older removals are missed; run `git fetch --unshallow`")
    tasks = cache(lambda kind: Tasks(past, kind))
    found: dict[str, list[DeadReference]] = {}
    for file, folder in _rule_texts(past, warn):
        lines, dead = file.text.split("\n"), found.setdefault(file.path, [])
        for mention in dict.fromkeys(find_mentions(file.text)):
            if mention.kind == "path":
                removal = _path_removal(past, mention.name, file.path, folder)
            else:
                context = "\n".join(lines[max(mention.line - _CONTEXT_LINES, 0) : mention.line])
                removal = tasks(mention.kind).removal(mention.name, folder, context)
            dead += [_reference(past, file.path, mention, removal)] if removal else []
    return found


def _rule_texts(past: Past, warn: Warn) -> Iterator[tuple[RuleText, str]]:
    """Yield each rule file and import once, with the folder that it applies to."""
    root, seen = past.workspace.root, set()
    paths = [path for path in past.files if is_rule_file(path) and os.path.lexists(root / path)]
    # CLAUDE.md often links to AGENTS.md, which is the one to fix.
    for path in sorted(paths, key=lambda each: (os.path.islink(root / each), each)):
        try:
            for file in read_with_imports(root, path, warn):
                if (real := os.path.realpath(root / file.path)) not in seen:
                    seen.add(real)
                    text = visible_text(file.text, file.path)
                    yield file._replace(text=text), governed_folder(path)
        except InputError as error:
            warn(str(error))


def _path_removal(past: Past, name: str, file: str, folder: str) -> Removal | None:
    """Return how a named path went, or None if it may still exist or never did."""
    relative = name.strip("/")
    bases = [posixpath.dirname(file), *with_folders(folder.rstrip("/")), ""]
    meant = [posixpath.normpath(posixpath.join(base, relative)) for base in bases]
    if any(map(past.exists, meant)):
        return None
    relative = posixpath.normpath(relative)
    present, removed = past.ending_with(relative)
    exact = [path for path in meant if path in past.removed]
    if present and not (exact and "/" in relative):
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
