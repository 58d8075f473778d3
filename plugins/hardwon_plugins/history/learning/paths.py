"""What a commit's files are called today."""

from collections.abc import Iterator, Sequence

from hardwon import Record


def with_current_names(commits: Sequence[Record]) -> Iterator[tuple[Record, dict[str, str]]]:
    """Yield each commit, newest first, with a map from its paths to their names today."""
    current: dict[str, str] = {}
    for commit in reversed(commits):
        paths = (pattern.lstrip("/") for pattern in commit.files)
        yield commit, {path: current.get(path, path) for path in paths}
        renames = commit.extra.get("renames", {})
        current |= {old: current.get(new, new) for new, old in renames.items()}
