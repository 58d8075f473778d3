"""Review comments that state a rule, scoped by the file that they were made on."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hardwon import Record
from hardwon.plugin import Proposal, shorten
from hardwon_plugins.learners.github import prose
from hardwon_plugins.learners.github.origins import PR_TEXT, link_of, origin
from hardwon_plugins.learners.machine import lessons
from hardwon_plugins.learners.machine.loose import Object, number_at, text_at
from hardwon_plugins.learners.machine.places import Place, Places

_INSIDERS = ("OWNER", "MEMBER", "COLLABORATOR")
# `gh` drops the `[bot]` from a login, so the common ones are listed.
_BOT = re.compile(
    r"(?i).*(?:\[bot\]|[-_]bot)|github-actions|dependabot|renovate|copilot.*|coderabbitai"
    r"|codecov.*|sonar(?:qube)?cloud|vercel|netlify"
)
_OPENING = re.compile(r"(?i)^(?:@[\w/-]++[,:]? ++|(?:please|also|and|but|so|note that),? ++)*+")


def proposals(comment: Object, parent: Object, places: Places) -> Iterator[Proposal]:
    if _is_by_bot(comment) or comment.get("isMinimized") is True:
        return
    text = "\n\n".join(part for _, part in prose.sections(text_at(comment, "body"), places))
    given = text_at(comment, "path") or text_at(parent, "path")
    # Away from the diff, a request is usually about the change rather than about the code.
    if not (rule := prose.rule_in(text, firm=not given)):
        return
    path = given if places.has(given) or not given.startswith(("/", "..")) else ""
    files = [path] if path else places.mentioned(text)
    pull = re.search(r"/pulls?/(\d+)", f"{link_of(comment)} {text_at(comment, 'pull_request_url')}")
    number = pull[1] if pull else number_at(parent, "number")
    stated = _OPENING.sub("", rule).rstrip(".!") or rule
    insider = text_at(comment, "author_association", "authorAssociation") in _INSIDERS
    record = Record(
        type="convention",
        title=lessons.title(re.sub(r"^[a-z](?=[a-z'’]* )", lambda first: first[0].upper(), stated)),
        body=lessons.paragraphs(
            shorten(text if rule in text[:900] else rule, 900),
            f"From the review of #{number}." if number else "",
        ),
        tags=("code-review",),
        files=places.patterns(files),
        areas=lessons.agreed_areas(files, text),
        routes=prose.routes_in(text),
        anchors=places.anchors([Place(path, _line(comment, places.text(path)))]),
        confidence=0.6 if insider else 0.5 if path else 0.4,
        created=lessons.when(
            text_at(comment, "created_at", "createdAt", "submitted_at", "submittedAt")
        ),
        origin=origin(comment, PR_TEXT, text_at(comment, "commit_id", "commit.oid")),
    )
    # The same rule on another file is another occurrence, which widens the pending proposal.
    key = "review " + " ".join(re.findall(r"\w+", stated.lower()))
    yield Proposal(record, "A reviewer stated this rule, where few will read it again.", key)


def _is_by_bot(comment: Object) -> bool:
    login = text_at(comment, "user.login", "author.login")
    return text_at(comment, "user.type", "author.__typename") == "Bot" or bool(
        _BOT.fullmatch(login)
    )


def _line(comment: Object, source: str) -> int | None:
    """Where the line that was commented on stands now. The file has changed since the review."""
    hunk = text_at(comment, "diff_hunk", "diffHunk")
    if not hunk:
        return number_at(comment, "line")
    wanted = hunk.rpartition("\n")[2][1:].strip()
    found = [n for n, line in enumerate(source.splitlines(), 1) if line.strip() == wanted]
    then = number_at(comment, "line", "original_line")
    return found[0] if len(found) == 1 else then if then in found else None
