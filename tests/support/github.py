"""A stand-in for GitHub's API on a loopback port, and for the runner of a composite action."""

import base64
import contextlib
import gzip
import itertools
import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import yaml

from support import PROJECT

ACTION = yaml.safe_load((PROJECT / "action.yml").read_bytes())
BOT = {"login": "github-actions[bot]", "type": "Bot"}
TOKEN = "made-up-token"
COMMENTS = "/repos/team/shop/issues/7/comments"
SARIFS = "/repos/team/shop/code-scanning/sarifs"


class GitHub(HTTPServer):
    """Pull request 7 of team/shop. `replies` maps a path to a status and a body to send instead."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.comments, self.uploads, self.requests, self.replies = [], [], [], {}
        self.once = {}  # The replies that a path gets first, one each time.
        self._ids = itertools.count(1)

    def add_comment(self, body, user=BOT):
        self.comments.append({"id": next(self._ids), "user": user, "body": body})
        return self.comments[-1]

    def answer(self, method, path, query, sent):
        if self.once.get(path):
            return self.once[path].pop(0)
        if path in self.replies:
            return self.replies[path]
        if (method, path) == ("GET", COMMENTS):
            size, page = min(int(query.get("per_page", [30])[0]), 100), int(query["page"][0])
            return 200, self.comments[(page - 1) * size : page * size]
        if (method, path) == ("GET", f"{SARIFS}/1"):
            return 200, {"processing_status": "complete"}
        if len(sent.get("body", "")) > 65_536:
            return 422, {"message": "Body is too long"}
        if (method, path) == ("POST", COMMENTS):
            return 201, self.add_comment(sent["body"])
        if (method, path) == ("POST", SARIFS):
            log = json.loads(gzip.decompress(base64.b64decode(sent["sarif"])))
            self.uploads.append(sent | {"sarif": log})
            return 202, {"id": "1"}
        for comment in self.comments:
            if path == f"/repos/team/shop/issues/comments/{comment['id']}":
                if method == "DELETE":
                    return 204, self.comments.remove(comment)
                comment["body"] = sent["body"]
                return 200, comment
        return 404, {"message": "Not Found"}


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        url = urlsplit(self.path)
        sent = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        self.server.requests.append((self.command, url.path))
        status, data = 401, {"message": "Bad credentials"}
        if self.headers["Authorization"] == f"Bearer {TOKEN}":
            status, data = self.server.answer(self.command, url.path, parse_qs(url.query), sent)
        self.send_response(status)
        self.end_headers()
        if data is not None:
            self.wfile.write(data if isinstance(data, bytes) else json.dumps(data).encode())

    do_GET = do_POST = do_PATCH = do_DELETE = respond

    def log_message(self, *_arguments):
        pass


@contextlib.contextmanager
def serving():
    with GitHub() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def job_variables(repo, server, temp, *, base="main", head_repo="team/shop", title="A change"):
    """Return the variables of a job for the checked-out commit, and write its event's file."""
    tip = repo.git("rev-parse", "main")
    repo.git("update-ref", f"refs/remotes/origin/{base}", tip)
    head = {"sha": repo.git("rev-parse", "HEAD"), "ref": repo.git("branch", "--show-current")}
    head["repo"] = head_repo and {"full_name": head_repo}
    pull = {"number": 7, "title": title, "base": {"ref": base, "sha": tip}, "head": head}
    (temp / "event.json").write_text(json.dumps({"pull_request": pull}), encoding="utf-8")
    (temp / "summary.md").write_bytes(b"")
    return {
        "GITHUB_ACTION_PATH": str(PROJECT),
        "GITHUB_ACTOR": "tester",
        "GITHUB_API_URL": f"http://127.0.0.1:{server.server_port}",
        "GITHUB_EVENT_NAME": "pull_request",
        "GITHUB_EVENT_PATH": str(temp / "event.json"),
        "GITHUB_REPOSITORY": "team/shop",
        "GITHUB_SERVER_URL": "https://example.invalid",
        "GITHUB_STEP_SUMMARY": str(temp / "summary.md"),
        "RUNNER_TEMP": str(temp),
        "no_proxy": "127.0.0.1",
    }


def run_step(name, repo, variables, **inputs):
    """Run one of the action's own scripts as a runner would."""
    [step] = (step for step in ACTION["runs"]["steps"] if step.get("name") == name)
    values = {f"inputs.{key}": inputs.get(key, x["default"]) for key, x in ACTION["inputs"].items()}
    values |= {"github.token": TOKEN, "steps.python.outputs.python-path": sys.executable}

    def evaluate(expression):
        form = r"\$\{\{ (\S+)(?: == '(\w+)' && '(\S+)' \|\| '')? \}\}"
        key, wanted, then = re.fullmatch(form, expression).groups()
        return values[key] if wanted is None else then * (values[key].lower() == wanted)

    return subprocess.run(
        ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
        cwd=repo.root,
        env=os.environ | variables | {key: evaluate(value) for key, value in step["env"].items()},
        capture_output=True,
        encoding="utf-8",
    )
