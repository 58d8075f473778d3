"""Two scratch repositories, one of which extends the other."""

import json

from support import Repo

COPIES = ".hardwon/shared/org/lessons.yml"
NO_MOCKS = {"forbid": r"unittest\.mock", "action": "block"}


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
    output = repo.spawn("hook", "claude", stdin=json.dumps(event).encode()).stdout
    return json.loads(output)["hookSpecificOutput"]["additionalContext"] if output else ""
