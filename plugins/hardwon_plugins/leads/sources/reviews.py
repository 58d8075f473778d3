"""Leads from GitHub's JSON of review threads: comments that were acted on, and ones that recur."""

import re
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from typing import NamedTuple

from hardwon.plugin import Signal, is_secret_file, one_line, redact, shorten
from hardwon_plugins.leads.model import Lead, LeadSearch
from hardwon_plugins.leads.sources.cues import REASON, RULE
from hardwon_plugins.leads.sources.patches import role_of
from hardwon_plugins.leads.sources.recurring import group_similar
from hardwon_plugins.learners.github import payloads, prose
from hardwon_plugins.learners.github.comments import association, is_bot, is_by_team
from hardwon_plugins.learners.github.payloads import Kind, author_of, link_of
from hardwon_plugins.learners.json_path import Object, text_at

_MIN_WORDS = 5
_FULL_WORDS = 50
_MAX_THREADS = 4
_MAX_REPLIES = 5
_MAX_COMMENT = 1500
_HUNK_LINES = 8
_ACTED = re.compile(
    r"(?i)(?<!not )(?<!n't )(?<!be )\b(?:done|fixed|addressed|good (?:catch|point)|nice catch"
    r"|you(?:'re| are) right)\b|^\W*(?:(?:ok|yes|thanks|right)\W+)*(?:I(?:'ve| have)? )?"
    r"(?:changed|updated|added|removed|renamed|moved|switched|applied|reverted)\b"
)
_TRIVIAL = re.compile(
    r"(?i)\W*(?:\w*-?nit|lgtm|ack|same|ditto|thanks|s/)\b|.{0,80}\b(?:typo|spelling|whitespace)\b"
)
_GENERAL = re.compile(
    r"(?i)\b(?:we (?:usually|generally|normally)|convention|elsewhere|everywhere)\b"
)
_QUESTION = re.compile(r"(?i)(?:why|what|how|did|does|is|are)\b[^.]*\?")
_NOT_PROSE = re.compile(
    r"(?sm)```.*?(?:```|\Z)|^>[^\n]*|https?://\S++|^In (?:commit )?[^\n]{0,150}:$"
)


class Thread(NamedTuple):
    """A review comment on some code, with its replies and the object that holds them."""

    comments: list[Object]
    parent: Object

    @property
    def path(self) -> str:
        return text_at(self.comments[0], "path") or text_at(self.parent, "path")

    @property
    def remark(self) -> str:
        """The first comment's own words, without code blocks, quotations and links."""
        return one_line(_NOT_PROSE.sub("", _body(self.comments[0])[:5000]))

    @property
    def pull(self) -> str:
        first = self.comments[0]
        found = re.search(
            r"/pulls?/(\d+)", f"{text_at(first, 'pull_request_url')} {link_of(first)}"
        )
        return found[1] if found else str(self.parent.get("number", ""))

    @property
    def id(self) -> str:
        first = self.comments[0]
        name = text_at(first, "node_id", "id") or link_of(first) or self.path + _body(first)
        return f"review-{sha256(name.encode('utf-8', 'replace')).hexdigest()[:10]}"

    @property
    def outcome(self) -> str:
        """Say how the comment was acted on, or return "" if nothing shows that it was."""
        first, *replies = self.comments
        others = (reply for reply in replies if author_of(reply) != author_of(first))
        if any(_ACTED.search(_NOT_PROSE.sub("", _body(r)[:2000]).strip()[:200]) for r in others):
            return "A reply says that it was acted on."
        if self.parent.get("isResolved") is True and self.parent.get("isOutdated") is not False:
            return "The thread was resolved."
        return ""


class ReviewLeads:
    name = "reviews"

    def understands(self, signal: Signal) -> float:
        return 0.8 if signal.json == [] or next(payloads.items(signal), None) else 0

    def leads(self, search: LeadSearch) -> Iterator[Lead]:
        if not search.inputs:
            return
        present = set(search.workspace.files())
        threads = [each for each in _threads(search) if _is_substantial(each)]
        groups = group_similar(threads, lambda thread: thread.remark)
        open_groups = (each for each in groups if not any(t.id in search.done for t in each))
        scored = [(_score(group, present), group) for group in open_groups]
        for score, group in sorted(scored, key=lambda pair: -pair[0]):
            if score:
                yield _to_lead(group, score)


def _threads(search: LeadSearch) -> Iterable[Thread]:
    """Group comments as REST does, by the one replied to, and as GraphQL does, by their parent."""
    threads: dict[object, Thread] = {}
    seen = set()
    for signal in search.inputs:
        for kind, data, parent in payloads.items(signal):
            if kind is Kind.API_ERROR:
                answer = shorten(text_at(data, "message"), 200)
                search.warn(f'{signal.name}: GitHub answered "{answer}"; fix the request')
            own = str(data.get("id") or link_of(data) or id(data))
            if kind is Kind.COMMENT and own not in seen:  # Pages may overlap.
                seen.add(own)
                key = id(parent["comments"]) if {"path", "comments"} <= parent.keys() else own
                thread = threads.setdefault(
                    str(data.get("in_reply_to_id") or key), Thread([], parent)
                )
                is_first = key == own and not data.get("in_reply_to_id")
                thread.comments.insert(0 if is_first else len(thread.comments), data)
    return threads.values()


def _is_substantial(thread: Thread) -> bool:
    first, remark = thread.comments[0], thread.remark
    if not thread.path or is_bot(first) or first.get("in_reply_to_id") or first.get("isMinimized"):
        return False
    enough = len(remark.split()) >= _MIN_WORDS or (len(remark) > 12 and not remark.isascii())
    return enough and not _TRIVIAL.match(remark) and not is_secret_file(thread.path)


def _score(group: Sequence[Thread], present: set[str]) -> float:
    """Return 0 unless the remark was acted on or recurs, and one of its files still exists."""
    pulls = len({thread.pull for thread in group})
    acted = any(thread.outcome for thread in group)
    if not ((acted or pulls > 1) and any(thread.path in present for thread in group)):
        return 0
    remark = group[0].remark
    return (
        0.25
        + 0.1 * acted
        + 0.1 * min(pulls - 1, 2)
        + 0.15 * bool(prose.rule_in(remark))
        + 0.1 * bool(_GENERAL.search(remark))
        + 0.08 * bool(REASON.search(remark))
        + 0.04 * bool(RULE.search(remark))
        + 0.04 * is_by_team(group[0].comments[0])
        + 0.04 * min(len(remark.split()) / _FULL_WORDS, 1)
        - 0.12 * bool(_QUESTION.match(remark))
        - 0.12 * all(role_of(thread.path) == "other" for thread in group)
    )


def _to_lead(group: Sequence[Thread], score: float) -> Lead:
    first, pulls = group[0], len({thread.pull for thread in group})
    parts = [shorten(redact(first.remark)[0], 100)]
    parts += [f"Much the same was said on {pulls} pull requests."] if pulls > 1 else []
    parts += map(_thread_text, group[:_MAX_THREADS])
    return Lead(
        id=first.id,
        kind="review",
        source=link_of(first.comments[0]) or f"review of {first.path}",
        text="\n\n".join(parts),
        files=tuple(thread.path for thread in group),
        score=score,
    )


def _thread_text(thread: Thread) -> str:
    first = thread.comments[0]
    hunk = redact(text_at(first, "diff_hunk", "diffHunk"))[0].split("\n")[-_HUNK_LINES:]
    facts = (
        thread.path,
        thread.pull and f"#{thread.pull}",
        text_at(first, "created_at", "createdAt")[:10],
    )
    lines = [f"## On {', '.join(filter(None, facts))}", *(shorten(line, 200) for line in hunk)]
    for comment in thread.comments[: 1 + _MAX_REPLIES]:
        tie = association(comment).lower().replace("_", " ")
        tie = {"none": "no tie to the project", "": "tie to the project unknown"}.get(tie, tie)
        text = shorten(redact(_body(comment))[0], _MAX_COMMENT)
        lines.append(f"\n{author_of(comment) or 'Someone'} ({tie}): {text}")
    return "\n".join([*lines, "", thread.outcome]).strip()


def _body(comment: Object) -> str:
    return text_at(comment, "body")[:30_000].replace("\r\n", "\n")
