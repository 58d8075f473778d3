"""The calls to GitHub's REST API: the one comment, and the upload to code scanning."""

import base64
import gzip
import time
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import quote

import httpx

from hardwon import HardwonError
from hardwon.plugin import one_line, shorten
from hardwon_plugins.learners.json_path import Object, list_at, number_at, text_at
from hardwon_plugins.pull_requests.job import Job
from hardwon_plugins.renderers.markdown import MARKER

# Whoever else writes the marker, or quotes the comment, keeps their text.
_AUTHOR = "github-actions[bot]"
_PAGE_SIZE = 100
_MAX_PAGES = 100
_TIMEOUT_SECONDS = 30
_RETRY_PAUSES = (1, 3)
_PROCESSING_PAUSES = (0, 2, 4, 8, 16)


class GitHubError(HardwonError):
    """GitHub could not be reached, or refused a request. `status` is that of its reply."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


def with_retries(call: Callable[[Job, str], None], job: Job, text: str) -> None:
    """Repeat a whole call after a server's error, since one request may have taken effect."""
    for pause in _RETRY_PAUSES:
        try:
            return call(job, text)
        except GitHubError as error:
            if error.status < httpx.codes.INTERNAL_SERVER_ERROR:
                raise
        time.sleep(pause)
    return call(job, text)


def set_comment(job: Job, body: str) -> None:
    """Leave the pull request with one comment of hardwon's, or with none if `body` is empty."""
    ours = list(_own_comments(job))
    if body and not ours:
        _request(job, "POST", f"issues/{job.number}/comments", json={"body": body})
    elif body and text_at(first := ours.pop(0), "body") != body.strip():
        _request(job, "PATCH", f"issues/comments/{number_at(first, 'id')}", json={"body": body})
    for comment in ours:
        _request(job, "DELETE", f"issues/comments/{number_at(comment, 'id')}")


def upload_sarif(job: Job, sarif: str) -> None:
    """Upload the report, and wait until GitHub has processed it, which can still fail."""
    packed = base64.b64encode(gzip.compress(sarif.encode("utf-8", "replace"))).decode()
    analysis = {"commit_sha": job.commit, "ref": job.ref, "sarif": packed}
    id = text_at(_request(job, "POST", "code-scanning/sarifs", json=analysis), "id")
    for pause in _PROCESSING_PAUSES:
        time.sleep(pause)
        try:
            upload = _request(job, "GET", f"code-scanning/sarifs/{quote(id, safe='')}")
        except GitHubError:  # A new upload may not be listed yet.
            continue
        if (status := text_at(upload, "processing_status")) == "complete":
            return
        if status == "failed":
            reason = shorten(one_line(" ".join(map(str, list_at(upload, "errors")))), 200)
            raise GitHubError(f'GitHub took it, but failed to process it: "{reason}"')
    raise GitHubError(f"GitHub had not processed it after {sum(_PROCESSING_PAUSES)} seconds")


def _own_comments(job: Job) -> Iterator[Object]:
    for page in range(1, _MAX_PAGES + 1):
        params = {"per_page": _PAGE_SIZE, "page": page}
        comments = _request(job, "GET", f"issues/{job.number}/comments", params=params)
        if not isinstance(comments, list):
            raise GitHubError("GitHub's reply is no list of comments")
        for each in comments:
            if text_at(each, "user.login") == _AUTHOR and text_at(each, "body").startswith(MARKER):
                yield each
        if len(comments) < _PAGE_SIZE:
            return


def _request(job: Job, method: str, path: str, **options: Any) -> object:
    """Send one request about the job's repository, and return the reply's JSON, if it has any."""
    if not (job.token and job.token.isascii() and job.token.isprintable()):
        raise GitHubError("GITHUB_TOKEN holds no token")
    url = f"{job.api_url}/repos/{job.repository}/{path}"
    headers = {"Authorization": f"Bearer {job.token}", "Accept": "application/vnd.github+json"}
    try:
        reply = httpx.request(method, url, headers=headers, timeout=_TIMEOUT_SECONDS, **options)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise GitHubError(f"GitHub did not answer ({type(error).__name__})") from None
    try:
        data = reply.json()
    except ValueError:
        data = None
    if not reply.is_success:
        reason = shorten(one_line(text_at(data, "message")), 200) or reply.reason_phrase
        raise GitHubError(f'GitHub answered {reply.status_code} "{reason}"', reply.status_code)
    return data
