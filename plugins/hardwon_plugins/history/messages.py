"""Parse commit messages: what kind of change each is, and which other commits it cites."""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from hardwon import Origin, Record
from hardwon.kernel import is_generic, terms
from hardwon.plugin import one_line, redact, shorten
from hardwon_plugins.history.log import MAX_FILES, Commit

_TRUST_CLASS = "history-unreviewed"
_MAX_MESSAGE = 20_000
_MAX_BODY = 4000
_MAX_TITLE = 200
_MAX_CITED = 3  # A message that cites more is a list of changes, not a cause.
_MAX_TIMESTAMP = 2**32
_MIN_HASH_LENGTH = 7

_CREDIT_LINE = re.compile(
    r"(?im)^(?:(?:[a-z-]{1,30}-by|cc|change-id|git-svn-id):|\(cherry picked from commit ).*\n?"
)
_PREFIX = r"(?:\[[^\]]{1,40}\]:? *|[\w./(), -]{1,40}!?: +){0,3}"
_REVERT = re.compile(rf"(?i){_PREFIX}(?:revert(?:s|ed)?|back(?:ed)? ?out|roll ?back)\b")
REAPPLY = re.compile(rf'(?i){_PREFIX}(?:revert:? "revert|re-?(?:apply|land)\b)')
# With the generic words, these only point at a change: "my accidental patch", "PR 1234".
_POINTER = re.compile(
    r"revert\w*|patch(?:es)?|pr|pull|request|merge|revision|prev|prior|preceding|latest|wip"
    r"|partial(?:ly)?|accidental(?:ly)?|bogus|mistaken?|\d+"
)
_FIX = re.compile(
    r"(?i)\b(?:(?:bug|hot)?fix(?:e[sd]|ing)?|bug|regression|crash(?:es)?|(?:mem)?leak(?:s|ing)?"
    r"|cve-\d+|prevent|avoid|overflow|deadlock|segfault|panic|race|use.after.free|double.free)\b|修复"
)
_CORRECTIVE = re.compile(
    rf"(?i){_PREFIX}(?:never|always|ensure|make sure|handle|correct\w*|preserve|restore|reject"
    r"|resolve|properly|only)\b|.*\b(?:stop|do not|don't)\b"
)
_BUMP = (
    r"(?:bump|upgrade|release|prepare release)\b(?!.*\b(?:fix|missing))|v?\d+\.\d+"
    r"|update\b.*\b(?:to v?\d|versions?\b|dependenc)"
)
_CHORE = re.compile(
    rf'(?i)(?:revert ")?{_PREFIX}'
    r"(?:(?:feat(?:ure)?|docs?|chore|style|tests?|refactor|release|deps|wip)(?:[(/][^:]*)?!?:"
    rf"|(?:merge|wip)\b(?!.*\b(?:fix|missing))|{_BUMP})"
    r"|.*\b(?:typos?|spelling|grammar|lint\w*|formatting|mypy|pyright|flake8|ruff|clippy|clang-tidy"
    r"|docstrings?|docs|documentation|readme|changelog|(?:compiler|build|compile) warnings?"
    r"|(?:review|pr) (?:comments?|feedback|findings?)|address\w* .*(?:review|feedback)"
    r"|version bump)\b"
)
_COSMETIC = re.compile(r"(?i)\b(?:typos?|spelling|grammar|whitespace|indent\w*|lint\w*|style)\b")
_FEATURE = re.compile(r"(?i)feat\b|(?:add (?:an?|new|support)|implement)\b(?!.*(?:missing|check))")
_FIXES_LINE = re.compile(r"(?im)^(?:fixes|bug|regression|reported-by)\b|\bfixes:? #\d")
_REFERENCE = re.compile(r"(?<![0-9a-zA-Z])[0-9a-f]{7,64}(?![0-9a-zA-Z])|#\d{1,9}\b")
# Two references are not citations: the parent named in the revert of a merge, and `owner/repo#1`
# for another repository. GitHub's own "Reverts owner/repo#1" does refer to this repository.
MAINLINE = r",\s+reversing\s+changes made to [0-9a-f]{7,64}"
_NO_CITATION = re.compile(rf"{MAINLINE}|(?<![\w./-])(?<!Reverts )[\w.-]{{1,99}}/[\w.-]{{1,99}}#\d+")
_OWN_NUMBER = re.compile(r"\((#\d{1,9})\)$")
SQUASHED_SUBJECT = re.compile(r"(?m)(?:\A|(?<=\n\n))\* (.+)(?:\n\n|\n?\Z)")
_FOLLOW_UP = re.compile(
    r"(?i)\b(?:review\w*|feedback|comments?|revert\w*|merge|lint\w*|tests?|ci|format\w*)\b"
)


def to_record(commit: Commit) -> Record:
    """Return a commit as a record, without secrets or trailers such as Signed-off-by."""
    message = _CREDIT_LINE.sub("", commit.message[:_MAX_MESSAGE].replace("\r\n", "\n"))
    subject, _, body = redact(message)[0].strip().partition("\n")
    files = [path for path in commit.files if not path.startswith(".hardwon/")]
    time = datetime.fromtimestamp(min(commit.time, _MAX_TIMESTAMP), UTC)
    id = commit.hash[:12]
    return Record(
        id=id,
        type=_commit_type(subject, commit.message[:_MAX_MESSAGE].strip().partition("\n")[2]),
        title=shorten(one_line(subject), _MAX_TITLE) or "(no message)",
        body=shorten(body.strip(), _MAX_BODY),
        files=exact_patterns(files) if len(files) <= MAX_FILES else (),
        created=time.strftime("%Y-%m-%dT%H:%M:%SZ"),
        origin=Origin(source=f"commit {id}", trust_class=_TRUST_CLASS, revision=commit.hash),
        extra={"renames": commit.renames} if commit.renames else {},
        tier="history",
    )


def exact_patterns(paths: Sequence[str]) -> tuple[str, ...]:
    """Return patterns that match exactly these files. Skip a name that would be read as a glob."""
    literal = (p for p in paths if "*" not in p and not ("{" in p and "," in p))
    return tuple(p if "/" in p and p[0] != "!" else f"/{p}" for p in literal)


def with_current_names(commits: Sequence[Record]) -> Iterator[tuple[Record, dict[str, str]]]:
    """Yield each commit, newest first, with a map from its paths to their names today."""
    current: dict[str, str] = {}
    for commit in reversed(commits):
        paths = (pattern.lstrip("/") for pattern in commit.files)
        yield commit, {path: current.get(path, path) for path in paths}
        renames = commit.extra.get("renames", {})
        current |= {old: current.get(new, new) for new, old in renames.items()}


def _commit_type(subject: str, body: str) -> str:
    if is_revert(subject, body):
        return "revert"
    fixes = _FIX.search(subject) or (_FIXES_LINE.search(body) and not _FEATURE.match(subject))
    return "fix" if fixes and not _COSMETIC.search(subject) else "commit"


def is_revert(subject: str, body: str) -> bool:
    """Return whether the whole commit is a revert, and not only one of those squashed into it."""
    says_so = "This reverts commit " in body and not SQUASHED_SUBJECT.search(body.strip())
    return says_so or bool(_REVERT.match(subject))


def names_a_change(subject: str) -> bool:
    """Return whether a subject says what was changed, as "Revert previous commit." does not."""
    what = subject[start.end() :] if (start := _REVERT.match(subject)) else subject
    words = terms(_REFERENCE.sub(" ", what))
    return not all(is_generic(word) or _POINTER.fullmatch(word) for word in words)


def is_fix(commit: Record) -> bool:
    """Return whether a commit calls itself a fix, or its subject corrects some behaviour."""
    return commit.type == "fix" or bool(_CORRECTIVE.match(commit.title))


def is_chore(commit: Record) -> bool:
    """Return whether a subject tells of upkeep or a feature, even if it has the word "fix"."""
    return bool(_CHORE.match(commit.title))


def is_bump(commit: Record) -> bool:
    """Return whether a subject tells of a new version, of the project or of what it depends on."""
    return bool(re.match(rf"(?i){_PREFIX}(?:{_BUMP})", commit.title))


def main_message(subject: str, body: str, code: str = "") -> str:
    """Return the body or, of a squash merge, the message of the commit that is about `code`.

    Without code, it is the one that the subject is about. If none clearly is, return "".
    """
    lead, *parts = SQUASHED_SUBJECT.split(body)
    if lead.strip() or not parts:
        return lead if len(parts) > 2 and not lead.rstrip().endswith(":") else body
    wanted, fits = set(terms(code or subject)), []
    for title, message in zip(parts[::2], parts[1::2], strict=True):
        # A follow-up fixes a mistake that never reached the main branch.
        if title == parts[0] or not _FOLLOW_UP.search(title):
            shared = [word for word in terms(title) * 2 + terms(code and message) if word in wanted]
            fits.append((len(shared), message))
    (best, message), (second, _), *_ = [*sorted(fits, key=lambda fit: -fit[0]), (0, "")]
    return message if (best > 1.5 * second if code else best > 2) else ""


class CommitIndex:
    """Finds commits by hash, or by the `#1234` that ends the subject of a squash merge."""

    def __init__(self) -> None:
        self._known: dict[str, list[Record]] = {}

    def add(self, commit: Record) -> None:
        self._known.setdefault(commit.id[:_MIN_HASH_LENGTH], []).append(commit)
        if number := _OWN_NUMBER.search(commit.title):
            self._known.setdefault(number[1], [commit])

    def cited_in(self, text: str) -> list[Record]:
        cited = {}
        for reference in _REFERENCE.findall(_NO_CITATION.sub(" ", text)):
            if reference[0] == "#":
                found = self._known.get(reference, [])
            else:
                candidates = self._known.get(reference[:_MIN_HASH_LENGTH], [])
                found = [c for c in candidates if str(c.origin.revision).startswith(reference)]
            if len(found) == 1:
                cited[found[0].id] = found[0]
        return list(cited.values())


def message_text(commit: Record) -> str:
    """Return the commit's message without the number of its own pull request."""
    return f"{_OWN_NUMBER.sub('', commit.title).strip()}\n{commit.body}"


def find_citations(commits: Sequence[Record]) -> Iterator[tuple[Record, str, list[Record]]]:
    """Yield (commit, subject without citations, cited commits). `commits` are oldest first."""
    earlier = CommitIndex()
    for commit in commits:
        if 0 < len(cited := earlier.cited_in(message_text(commit))) <= _MAX_CITED:
            subject = commit.title
            for each in cited:  # A revert quotes its subject, which would give the answer away.
                title = re.escape(message_text(each).partition("\n")[0])
                subject = re.sub(rf"(?i)(?<!\w){title}(?!\w)", "", subject)
            subject = re.sub(r'\(\)|" ?(?:\(\))?"', "", _REFERENCE.sub("", subject))
            yield commit, one_line(subject), cited
        earlier.add(commit)
