"""What kind of file a path names. Paths are relative to the repository, with `/` in them."""

import re
from functools import partial

from hardwon._model.areas import in_test_area

# Each is compiled on first use, since a hook needs few of them.
_TEST = (
    r"(?i:^(?:testing|t)/|(?:^|/)(?:tests|test[-_]?data|(?:test[-_]?)?fixtures|__snapshots__)/"
    r"|[._-]tests?/|\.\w*tests/|[._-]tests\.\w+$)|[a-z]Tests?\.\w+$"
)
_VENDORED = (
    r"(?i)(?:^|/)[._]*(?:vendor(?:ed)?|third.?party|node_modules|(?:site|dist)-packages|venv)_*/"
)
_GENERATED = (
    r"(?i)(?:^|/)(?:(?:dist|__snapshots__|__pycache__)/|go\.sum$|npm-shrinkwrap\.json$)"
    r"|(?:[.-]lock(?:\.json|\.ya?ml)|\.(?:lockb?|map|snap|svg|pot?)"
    r"|\.(?:min|pb)\.\w+|_pb2\.py|[._]generated\.\w+)$"
)
_PROSE = (
    r"(?i)\.(?:md[cx]?|markdown|qmd|rst|adoc|org|txt)$"
    r"|(?:^|/)(?:readme|authors|thanks|licen[cs]e|copying|news|changes|changelog|release.notes)$"
)
_BUILD_LIST = (
    r"(?i)(?:requirements|constraints|cmakelists|\bapt|\bruntime)[^/]*\.txt$|requirements/.*\.txt$"
)
_CHANGELOG = r"(?i)(?:^|/)\.?(?:change(?:log|s|sets?)|news|history)(?:[./]|$)"
_SUPPORTING = (
    r"(?i)(?:^|/)(?:(?:docs?|samples?|examples?|demos?|\.?change(?:log|set)s?[^/]*|\.hardwon)/"
    r"|\.(?:gitignore|mailmap)$)"
)


def is_test(path: str) -> bool:
    """Return whether a file is a test, or data for one."""
    return in_test_area(path.lower()) or bool(re.search(_TEST, path))


def is_vendored(path: str) -> bool:
    """Return whether a file is another project's code, copied or installed here."""
    return bool(re.search(_VENDORED, path))


def is_generated(path: str) -> bool:
    """Return whether a tool writes the file, as it does a lock file, a bundle or a snapshot."""
    return bool(re.search(_GENERATED, path))


def is_prose(path: str) -> bool:
    """Return whether a file is text for people. `requirements.txt` and `docs/conf.py` are not."""
    return bool(re.search(_PROSE, path)) and not re.search(_BUILD_LIST, path)


def is_changelog(path: str) -> bool:
    """Return whether a file is a changelog, or one entry that waits to join it."""
    return is_prose(path) and bool(re.search(_CHANGELOG, path))


def is_source(path: str) -> bool:
    """Return whether a file is the project's own code or config, and no sample or document."""
    other_kinds = (is_test, is_vendored, is_generated, is_prose, partial(re.search, _SUPPORTING))
    return not any(is_kind(path) for is_kind in other_kinds)
