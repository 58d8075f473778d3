"""What a commit's message says: what kind of change it is, and which commits it cites."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from hardwon import Origin, Record
from hardwon.plugin import one_line, redact, shorten
from hardwon_plugins.sources.history.log import Commit

TRUST_CLASS = "history-unreviewed"

_MAX_READ, _MAX_BODY, _MAX_TITLE = 20_000, 4000, 200
_MAX_FILES = 100  # A sweep across more says nothing about any one of them.
_MAX_CITED = 3  # More is a list of changes, not a cause.
_LAST_TIME = 2**32
_SHORTEST_HASH = 7

_CREDIT = re.compile(
    r"(?im)^(?:(?:[a-z-]{1,30}-by|cc|change-id|git-svn-id):|\(cherry picked from commit ).*\n?"
)
_REVERT = re.compile(r"(?i)(?:[\w./()-]{1,40}: )?(?:revert(?:s|ed)?|back(?:ed)? ?out|roll ?back)\b")
_FIX = re.compile(r"(?i)\b(?:(?:bug|hot)?fix(?:e[sd])?|bug|regression|crash|leak|cve-\d+)\b|修复")
_COSMETIC = re.compile(r"(?i)\b(?:typos?|spelling|grammar|whitespace|indent\w*|lint\w*|style)\b")
_FIXES_LINE = re.compile(r"(?im)^(?:fixes|bug|regression)\b")
_REFERENCE = re.compile(r"(?<![0-9a-zA-Z])[0-9a-f]{7,64}(?![0-9a-zA-Z])|#\d{1,9}\b")
# Neither the parent that the revert of a merge goes back to, nor another repository's number, is a
# citation. GitHub's own reverts spell out the name of this one.
MAINLINE = r",\s+reversing\s+changes made to [0-9a-f]{7,64}"
_NO_CITATION = re.compile(rf"{MAINLINE}|(?<![\w./-])(?<!Reverts )[\w.-]{{1,99}}/[\w.-]{{1,99}}#\d+")
_OWN_NUMBER = re.compile(r"\((#\d{1,9})\)$")


def as_record(commit: Commit) -> Record:
    """The commit without its secrets, or the lines that credit people."""
    message = _CREDIT.sub("", commit.message[:_MAX_READ].replace("\r\n", "\n"))
    subject, _, body = redact(message)[0].strip().partition("\n")
    files = [path for path in commit.files if not path.startswith(".hardwon/")]
    time = datetime.fromtimestamp(min(commit.time, _LAST_TIME), UTC)
    return Record(
        id=commit.hash[:12],
        type=_kind(subject, body),
        title=shorten(one_line(subject), _MAX_TITLE) or "(no message)",
        body=shorten(body.strip(), _MAX_BODY),
        files=as_patterns(files) if len(files) <= _MAX_FILES else (),
        created=time.strftime("%Y-%m-%dT%H:%M:%SZ"),
        origin=Origin(
            source=f"commit {commit.hash[:12]}", trust_class=TRUST_CLASS, revision=commit.hash
        ),
        extra={"renames": commit.renames} if commit.renames else {},
        tier="history",
    )


def as_patterns(paths: Sequence[str]) -> tuple[str, ...]:
    """Patterns for exactly these files. A name that would read as a glob is left out."""
    literal = (p for p in paths if "*" not in p and not ("{" in p and "," in p))
    return tuple(p if "/" in p and p[0] != "!" else f"/{p}" for p in literal)


def _kind(subject: str, body: str) -> str:
    if _REVERT.match(subject) or "This reverts commit " in body:
        return "revert"
    fixes = _FIX.search(subject) or _FIXES_LINE.search(body)
    return "fix" if fixes and not _COSMETIC.search(subject) else "commit"


class Earlier:
    """The commits so far, by hash and by the `#1234` that ends the subject of a squash merge."""

    def __init__(self) -> None:
        self._known: dict[str, list[Record]] = {}

    def add(self, commit: Record) -> None:
        self._known.setdefault(commit.id[:_SHORTEST_HASH], []).append(commit)
        if number := _OWN_NUMBER.search(commit.title):
            self._known.setdefault(number[1], [commit])

    def cited_in(self, text: str) -> list[Record]:
        cited = {}
        for reference in _REFERENCE.findall(_NO_CITATION.sub(" ", text)):
            if reference[0] == "#":
                found = self._known.get(reference, [])
            else:
                alike = self._known.get(reference[:_SHORTEST_HASH], [])
                found = [each for each in alike if str(each.origin.revision).startswith(reference)]
            if len(found) == 1:
                cited[found[0].id] = found[0]
        return list(cited.values())


def own_words(commit: Record) -> str:
    """The message, less the number of its own pull request."""
    return f"{_OWN_NUMBER.sub('', commit.title).strip()}\n{commit.body}"


def citations(commits: Sequence[Record]) -> Iterator[tuple[Record, str, list[Record]]]:
    """Of commits from the oldest on: each that cites others, its bare subject, and those others."""
    earlier = Earlier()
    for commit in commits:
        if 0 < len(cited := earlier.cited_in(own_words(commit))) <= _MAX_CITED:
            subject = commit.title
            for each in cited:  # A revert quotes its subject, which would give the answer away.
                title = re.escape(own_words(each).partition("\n")[0])
                subject = re.sub(rf"(?i)(?<!\w){title}(?!\w)", "", subject)
            yield (
                commit,
                one_line(re.sub(r'\(\)|" ?(?:\(\))?"', "", _REFERENCE.sub("", subject))),
                cited,
            )
        earlier.add(commit)
