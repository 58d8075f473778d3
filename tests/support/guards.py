"""Putting a guard on a scratch repository, and seeing where it fires."""


def guarded(repo, guard, before=None, **fields):
    """Commit a lesson `rule` with one guard, and some files."""
    repo.lesson("rule", "Keep to the rule.", guards=[guard], **fields)
    for path, text in (before or {}).items():
        repo.write(path, text)
    repo.commit()


def places(repo, **options):
    """Where `check` finds something. It must have nothing to warn of."""
    with repo.open() as memory:
        checked = memory.check(**options)
    assert list(checked.warnings) == []
    return [(each.path, each.line) for each in checked.findings]
