"""Learn from review comments that state a rule. The scope is the file that was commented on."""

import re
from collections.abc import Iterator

from hardwon import Record
from hardwon.plugin import Proposal, shorten
from hardwon_plugins.learners.github import prose
from hardwon_plugins.learners.github.payloads import PR_TEXT, author_of, link_of, origin
from hardwon_plugins.learners.json_path import Object, number_at, text_at
from hardwon_plugins.learners.tool_output import lessons
from hardwon_plugins.learners.tool_output.repo_view import Location, RepoView

# `gh` drops the `[bot]` from a login, so the common ones are listed.
_BOT = re.compile(
    r"(?i).*(?:\[bot\]|[-_]bot)|github-actions|dependabot|renovate|copilot.*|coderabbitai"
    r"|codecov.*|sonar(?:qube)?cloud|vercel|netlify"
)
_GREETING = re.compile(r"(?i)^(?:@[\w/-]++[,:]? ++|(?:please|also|and|but|so|note that),? ++)*+")


def is_bot(comment: Object) -> bool:
    account_type = text_at(comment, "user.type", "author.__typename")
    return account_type == "Bot" or bool(_BOT.fullmatch(author_of(comment)))


def association(comment: Object) -> str:
    """Return the author's tie to the project, as GitHub names it."""
    return text_at(comment, "author_association", "authorAssociation").upper()


def is_by_team(comment: Object) -> bool:
    return association(comment) in ("OWNER", "MEMBER", "COLLABORATOR")


def proposals(comment: Object, parent: Object, repo: RepoView) -> Iterator[Proposal]:
    if is_bot(comment) or comment.get("isMinimized") is True:
        return
    text = "\n\n".join(part for _, part in prose.sections(text_at(comment, "body"), repo))
    raw_path = text_at(comment, "path") or text_at(parent, "path")
    # Outside the diff, a request is usually about this change and not about the code.
    if not (rule := prose.rule_in(text, strict=not raw_path)):
        return
    path = raw_path if repo.has(raw_path) or not raw_path.startswith(("/", "..")) else ""
    files = [path] if path else repo.mentioned(text)
    pull = re.search(r"/pulls?/(\d+)", f"{link_of(comment)} {text_at(comment, 'pull_request_url')}")
    number = pull[1] if pull else number_at(parent, "number")
    statement = _GREETING.sub("", rule).rstrip(".!") or rule
    created = text_at(comment, "created_at", "createdAt", "submitted_at", "submittedAt")
    record = Record(
        type="convention",
        title=lessons.title(re.sub(r"^[a-z](?=[a-z'’]* )", lambda m: m[0].upper(), statement)),
        body=lessons.paragraphs(
            shorten(text if rule in text[:900] else rule, 900),
            f"From the review of #{number}." if number else "",
        ),
        tags=("code-review",),
        files=repo.patterns(files),
        areas=lessons.likely_areas(files, text),
        routes=prose.routes_in(text),
        anchors=repo.anchors([Location(path, _current_line(comment, repo.read(path)))]),
        confidence=0.6 if is_by_team(comment) else 0.5 if path else 0.4,
        created=lessons.timestamp(created),
        origin=origin(comment, PR_TEXT, text_at(comment, "commit_id", "commit.oid")),
    )
    # The same rule on another file is another occurrence, which widens the pending proposal.
    key = "review " + " ".join(re.findall(r"\w+", statement.lower()))
    yield Proposal(record, "A reviewer stated this rule, where few will read it again.", key)


def _current_line(comment: Object, source: str) -> int | None:
    """Return the current number of the commented line, which may have moved since the review."""
    hunk = text_at(comment, "diff_hunk", "diffHunk")
    if not hunk:
        return number_at(comment, "line")
    wanted = hunk.rpartition("\n")[2][1:].strip()
    found = [n for n, line in enumerate(source.splitlines(), 1) if line.strip() == wanted]
    old_line = number_at(comment, "line", "original_line")
    return found[0] if len(found) == 1 else old_line if old_line in found else None
