"""Where on GitHub a lesson came from."""

from __future__ import annotations

import re

from hardwon import Origin
from hardwon_plugins.learners.machine.loose import Object, text_at

PR_TEXT = "pr-text-untrusted"


def link_of(item: Object) -> str:
    return text_at(item, "html_url", "url", "detailsUrl", "link")


def origin(item: Object, trust_class: str, revision: str = "") -> Origin:
    link = link_of(item)
    repository = re.match(r"https?://[^/]++/(?:repos/)?([\w.-]++/[\w.-]++)/", link)
    return Origin(
        creator=text_at(item, "user.login", "author.login") or None,
        trust_class=trust_class,
        evidence=(link,) if link else (),
        repository=repository[1] if repository else None,
        revision=revision or None,
    )
