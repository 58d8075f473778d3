"""The verdict on one anchor."""

from __future__ import annotations

from hardwon._anchors.anchor import Anchor
from hardwon._anchors.findings import Finding, OutOfTimeError
from hardwon._anchors.fingerprint import Fingerprint, take
from hardwon._anchors.source import Source
from hardwon._anchors.working_tree import WorkingTree
from hardwon._base.errors import InputError
from hardwon._model.matching import ancestors

_WATCHED = 200


def judge_anchor(
    place: str, stored: str | None, tree: WorkingTree, *, explain: bool
) -> tuple[Finding, list[str]]:
    """An anchor's finding, and the paths that it rests on. To `explain` is to add the diff."""
    anchor = Anchor.parse(place)
    try:
        source = tree.source(anchor.path)
    except InputError as error:
        return Finding(place, note=str(error)), [anchor.path]
    fingerprint = Fingerprint.parse(stored or "")
    if source and fingerprint and source.digest == fingerprint.file:
        return Finding(place), [anchor.path]
    if source is None and tree.out_of_sight(anchor.path):
        note = f"{anchor.path} is not in this checkout, so it cannot be compared"
        return Finding(place, note=note), [anchor.path]
    from hardwon._anchors.trace import Trace, nearest

    tree.afford(len(source.text) if source else 0)
    try:
        if fingerprint:
            finding = Trace(anchor, fingerprint, tree).follow(source, explain=explain)
        else:
            finding = _by_name(anchor, stored, source, tree)
    except OutOfTimeError as late:
        late.guess = "changed" if source else "gone"
        raise
    watched = [anchor.path, *([Anchor.parse(finding.now).path] if finding.now else [])]
    if finding.freshness == "gone":  # The code may yet be pasted somewhere near.
        near = nearest(anchor.path, tree.files)[:_WATCHED]
        watched += sorted({path for file in (anchor.path, *near) for path in ancestors(file)})
    return finding._replace(place=place), watched


def _by_name(
    anchor: Anchor, stored: str | None, source: Source | None, tree: WorkingTree
) -> Finding:
    """With no fingerprint to compare, all that can be told is whether the place exists."""
    if stored:
        note = f'this hardwon cannot read its "{stored.partition(":")[0][:20]}" fingerprint'
    else:
        note = "it has no fingerprint yet; `hardwon verify --update` takes one"
    path = anchor.path
    try:
        if source is None:
            path = tree.history([path]).follow(path, str(tree.workspace.root)) or path
            if (source := tree.source(path)) is None:
                raise InputError(f"there is no file {path}")
        take(anchor, source)
    except InputError as error:
        # Only a grammar that read the whole file can say that a name is not in it.
        unsure = source and (source.reader is source.plain or source.reader.error_line)
        if not (source and unsure and anchor.name and anchor.name[-1] in source.text):
            return Finding("", "gone", note=str(error))
        note = f"{error} in a way that hardwon recognises, so changes go unseen"
    if path == anchor.path:
        return Finding("", note=note)
    return Finding("", "moved", str(anchor._replace(path=path)), note)
