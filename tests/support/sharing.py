"""Two scratch repositories, one of which extends the other."""

import json
import subprocess
import sys

from support import Repo

COPIES = ".hardwon/shared/org/lessons.yml"
NO_MOCKS = {"forbid": r"unittest\.mock", "action": "block"}
# The hook without its deadline, which a busy machine could miss.
HOOK = "from hardwon_plugins.hosts.hook import HookRun; HookRun().respond(['claude'])"


def extend(repo, *entries, **config):
    """Write a config that extends these sources. An entry may be a Repo, which is named org."""
    listed = [{"name": "org", "repo": str(e.root)} if isinstance(e, Repo) else e for e in entries]
    repo.write(".hardwon/config.yml", json.dumps({"extends": listed, **config}))


def approved(source, name, body, **fields):
    """Add a lesson, and approve it in review."""
    source.lesson(name, body, status="proposed", **fields)
    source.run("approve", name)


def clone(repo, target, *options):
    repo.git("clone", "--quiet", *options, repo.root.as_uri(), target)
    return Repo(target.resolve())


def active(repo):
    with repo.open() as memory:
        return [record.id for record in memory.list(active=True)]


def recalled(repo, *arguments):
    return [hit["record"]["id"] for hit in repo.json("recall", *arguments)["hits"]]


def hook_context(repo, prompt, session="one"):
    """Return what a real hook process adds to a prompt."""
    event = {"hook_event_name": "UserPromptSubmit", "session_id": session, "prompt": prompt}
    repo.run("list")  # Builds the index, for which a hook has little time.
    command, stdin = [sys.executable, "-c", HOOK], json.dumps(event).encode()
    output = subprocess.run(command, cwd=repo.root, input=stdin, capture_output=True).stdout
    return json.loads(output)["hookSpecificOutput"]["additionalContext"] if output else ""
