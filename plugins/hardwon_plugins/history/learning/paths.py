"""Which of a commit's files a lesson can be about, and what they are called today."""

import re
from collections.abc import Iterator, Sequence

from hardwon import Record
from hardwon.plugin import areas_of

_LOCK_FILE = re.compile(r"(?i)(?:[.-]lock(?:\.json|\.ya?ml|b)?|(?:^|/)go\.sum)$")
_BUILD_LIST = re.compile(r"(?i)(?:requirements|constraints|cmakelists|apt|runtime)[^/]*\.txt$")
_SUPPORTING = re.compile(
    r"(?i)(?:^|/)(?:samples?|examples?|demos?|vendor|third.party|testdata|fixtures|[^/]*[._-]tests?"
    r"|[^/]*\.\w*tests|\.?change(?:log|set)s?[^/]*)/|(?:^|/)(?:news|changes|changelog|authors)$"
)


def is_lock_file(path: str) -> bool:
    return bool(_LOCK_FILE.search(path))


def is_supporting(path: str) -> bool:
    """Return whether a file is a test, a document, a sample or vendored code."""
    areas = () if _BUILD_LIST.search(path) else areas_of(path)
    return bool({"test", "docs"} & {*areas} or _SUPPORTING.search(path))


def with_current_names(commits: Sequence[Record]) -> Iterator[tuple[Record, dict[str, str]]]:
    """Yield each commit, newest first, with a map from its paths to their names today."""
    current: dict[str, str] = {}
    for commit in reversed(commits):
        paths = (pattern.lstrip("/") for pattern in commit.files)
        yield commit, {path: current.get(path, path) for path in paths}
        renames = commit.extra.get("renames", {})
        current |= {old: current.get(new, new) for new, old in renames.items()}
