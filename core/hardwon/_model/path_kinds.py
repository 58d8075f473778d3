"""What kind of file a path names. Paths are relative to the repository, with `/` in them."""

import re

from hardwon._model.areas import in_test_area

_TEST = re.compile(
    r"(?i:^(?:testing|t)/|(?:^|/)(?:tests|test[-_]?data|(?:test[-_]?)?fixtures|__snapshots__)/"
    r"|[._-]tests?/|\.\w*tests/|[._-]tests\.\w+$)|[a-z]Tests?\.\w+$"
)
_VENDORED = re.compile(
    r"(?i)(?:^|/)[._]*(?:vendor(?:ed)?|third.?party|node_modules|(?:site|dist)-packages|venv)_*/"
)
_GENERATED = re.compile(
    r"(?i)(?:^|/)(?:(?:dist|__snapshots__|__pycache__)/|go\.sum$|npm-shrinkwrap\.json$)"
    r"|(?:[.-]lock(?:\.json|\.ya?ml)|\.(?:lockb?|map|snap|svg|pot?)"
    r"|\.(?:min|pb)\.\w+|_pb2\.py|[._]generated\.\w+)$"
)
_PROSE = re.compile(
    r"(?i)\.(?:md[cx]?|markdown|qmd|rst|adoc|org|txt)$"
    r"|(?:^|/)(?:readme|authors|thanks|licen[cs]e|copying|news|changes|changelog|release.notes)$"
)
_BUILD_LIST = re.compile(
    r"(?i)(?:requirements|constraints|cmakelists|\bapt|\bruntime)[^/]*\.txt$|requirements/.*\.txt$"
)
_CHANGELOG = re.compile(r"(?i)(?:^|/)\.?(?:change(?:log|s|sets?)|news|history)(?:[./]|$)")
_SUPPORTING = re.compile(
    r"(?i)(?:^|/)(?:(?:docs?|samples?|examples?|demos?|\.?change(?:log|set)s?[^/]*|\.hardwon)/"
    r"|\.(?:gitignore|mailmap)$)"
)


def is_test(path: str) -> bool:
    """Return whether a file is a test, or data for one."""
    return in_test_area(path.lower()) or bool(_TEST.search(path))


def is_vendored(path: str) -> bool:
    """Return whether a file is another project's code, copied or installed here."""
    return bool(_VENDORED.search(path))


def is_generated(path: str) -> bool:
    """Return whether a tool writes the file, as it does a lock file, a bundle or a snapshot."""
    return bool(_GENERATED.search(path))


def is_prose(path: str) -> bool:
    """Return whether a file is text for people. `requirements.txt` and `docs/conf.py` are not."""
    return bool(_PROSE.search(path)) and not _BUILD_LIST.search(path)


def is_changelog(path: str) -> bool:
    """Return whether a file is a changelog, or one entry that waits to join it."""
    return is_prose(path) and bool(_CHANGELOG.search(path))


def is_source(path: str) -> bool:
    """Return whether a file is the project's own code or config, and no sample or document."""
    other_kinds = (is_test, is_vendored, is_generated, is_prose, _SUPPORTING.search)
    return not any(is_kind(path) for is_kind in other_kinds)
