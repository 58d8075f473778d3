"""Write down all that hardwon sends on a clone's real commits, for a reader to grade.

The store is made as the README's first steps make it, 60 commits back. Later commits are then
replayed as agents' sessions and as pull requests. Any release can be the executable.
Run it on an idle machine: a hook that misses its deadline sends nothing.

    python tests/benchmarks/usefulness.py .venv/bin/hardwon ../vite sent.md
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

BACK, SESSIONS, PULL_REQUESTS = 60, 10, 40
MAX_FILES = 6  # An agent reads and edits this many files of a commit. The rest just change.
MAX_DIFF = 6000
DOCUMENTS = re.compile(
    r"(?i)(.*?(?:^|/)(?:post-?mortems?|incidents|adrs?|decisions))/.*\.[qr]?(md|st)"
)
GRADING = """\
Grade each numbered item. It is useful if someone making this very change, who has not seen it,
would do or check something for it. Sharing a file or a word with the change is not enough.
An item in an opening was sent before the task was known, and is graded against that task too.
"""


class Replay:
    """A scratch clone with a store, in which a commit can be made again."""

    def __init__(self, hardwon, source, folder):
        self.hardwon, self.root = hardwon, folder / "clone"
        self.env = os.environ | {"HOME": str(folder), "HARDWON_HOME": str(folder / "home")}
        subprocess.run(["git", "clone", "-q", "--shared", "-n", source, self.root], check=True)
        self.git("config", "user.name", "Reader")
        self.git("config", "user.email", "reader@example.invalid")
        start, *self.commits = self.git(
            "rev-list", "--first-parent", "--reverse", f"-{BACK + 1}", "HEAD"
        ).split()
        self.git("remote", "remove", "origin")
        self.leave_out_missing([start, *self.commits])
        self.git("checkout", "-qfB", "main", start)

    def call(self, *command, stdin="", codes=(0,)):
        options = {"capture_output": True, "encoding": "utf-8", "errors": "replace"}
        done = subprocess.run(command, cwd=self.root, env=self.env, input=stdin, **options)
        if done.returncode not in codes:
            raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
        return done.stdout

    def git(self, *arguments):
        return self.call("git", *arguments)

    def run(self, *arguments, **options):
        return self.call(self.hardwon, *arguments, **options)

    def leave_out_missing(self, commits):
        """Keep the files whose contents the clone lacks out of the working tree."""
        listed = self.git("rev-list", "--objects", "--no-walk", "--missing=print", *commits)
        self.missing = set()
        if lacking := set(re.findall(r"(?m)^\?(\w+)", listed)):
            trees = "".join(self.git("ls-tree", "-rz", commit) for commit in commits)
            entries = re.findall(r"blob (\w+)\t([^\0]+)", trees)
            self.missing = {path for blob, path in entries if blob in lacking}
            patterns = ["/*", *(f"!/{path}" for path in self.missing)]
            self.git("sparse-checkout", "set", "--no-cone", *patterns)

    def make_store(self):
        """Learn, approve and commit. Return the folders that were read, and the lessons."""
        found = map(DOCUMENTS.fullmatch, self.git("ls-files").splitlines())
        folders = sorted({each[1] for each in found if each})
        self.run("init")
        self.run("learn", "--git", "--apply")
        for folder in folders:
            self.run("learn", folder, "--apply", codes=(0, 1, 2))
        queue = json.loads(self.run("review", "--format", "json"))["queue"]
        if lessons := [each["record"] for each in queue if each["reason"] == "proposed"]:
            self.run("approve", *(each["id"] for each in lessons))
        self.git("add", "--force", ".hardwon")
        self.git("commit", "-qm", "Add the lessons")
        self.store = self.git("rev-parse", "HEAD").strip()
        self.run("index", "--history")
        return folders, lessons

    def before(self, commit):
        """Stand just before the commit, with the store committed. Return the files it changes."""
        self.git("checkout", "-qfB", "main", f"{commit}^")
        self.git("clean", "-fdq")
        self.git("checkout", self.store, "--", ".hardwon")
        self.git("commit", "-qm", "Add the lessons")
        names = self.git("diff", "--name-only", "--no-renames", "-z", f"{commit}^", commit)
        return [path for path in names.split("\0")[:-1] if path not in self.missing]

    def bring(self, commit, paths):
        if paths:
            self.git("--literal-pathspecs", "restore", "-SW", "--source", commit, "--", *paths)

    def subject(self, commit):
        """Return the subject. That of a merged pull request is on the next line."""
        first, *rest = filter(None, self.git("log", "-1", "--format=%B", commit).splitlines())
        return rest[0] if rest and first.startswith("Merge pull request") else first

    def session(self, commit):
        """Yield the occasion and the text of each answer of the hook."""
        paths = self.before(commit)

        def hook(occasion, event, **fields):
            payload = {"session_id": commit, "cwd": str(self.root), "hook_event_name": event}
            reply = json.loads(
                self.run("hook", "claude", stdin=json.dumps(payload | fields)) or "{}"
            )
            inner = reply.get("hookSpecificOutput", {})
            texts = [inner.get("additionalContext"), inner.get("permissionDecisionReason")]
            return occasion, "\n".join(filter(None, [*texts, reply.get("reason")]))

        yield hook("opening", "SessionStart", source="startup")
        yield hook("prompt", "UserPromptSubmit", prompt=self.subject(commit))
        for number, path in enumerate(paths[:MAX_FILES]):
            place = {"file_path": str(self.root / path)}
            if (self.root / path).is_file():
                yield hook(f"read {path}", "PostToolUse", tool_name="Read", tool_input=place)
            content = self.call("git", "show", f"{commit}:{path}", codes=(0, 128))
            write = {"tool_name": "Write", "tool_input": place | {"content": content}}
            write["tool_use_id"] = f"write-{number}"
            if content:
                yield hook(f"edit {path}", "PreToolUse", **write)
                self.bring(commit, [path])
                yield hook(f"edit {path}", "PostToolUse", **write)
        self.bring(commit, paths)
        yield hook("end of turn", "Stop")

    def pull_request(self, commit):
        paths = self.before(commit)
        self.git("checkout", "-qB", "topic")
        self.bring(commit, paths)
        self.git("commit", "-q", "--allow-empty", "-m", self.subject(commit))
        yield "comment", self.run("pull-request", "--diff", "main", codes=(0, 1))

    def diff(self, commit):
        """Return the change's files, and the start of each one's patch."""
        files = re.split(r"(?m)^(?=diff --git )", self.git("diff", f"{commit}^", commit))[1:]
        share = max(MAX_DIFF // max(len(files), 1), 600)
        cut = "".join(f[:share] + "\n[cut]\n" * (len(f) > share) for f in files)[: 2 * MAX_DIFF]
        return self.git("diff", "--stat=120", "--stat-count=30", f"{commit}^", commit) + cut


def items_in(occasion, text):
    """Return each lesson, finding or reminder. The sentences around them are not items."""
    if occasion == "comment":
        return re.findall(r"(?ms)^#### .*?(?=^#{3,4} |\Z)", text)
    return re.findall(r"(?m)^- \[.*(?:\n  .*)*", text)


def spread(commits, number):
    return [commits[n * len(commits) // number] for n in range(min(number, len(commits)))]


def fenced(text, language=""):
    return f"~~~~~~{language}\n{text.strip()}\n~~~~~~"


def measure(hardwon, source, folder):
    """Return the summary, and the blocks of the page."""
    replay = Replay(hardwon, source, folder)
    folders, lessons = replay.make_store()
    blocks, counts = [], Counter()
    for name, play, number in (
        ("Session", replay.session, SESSIONS),
        ("Pull request", replay.pull_request, PULL_REQUESTS),
    ):
        for commit in spread(replay.commits, number):
            sent = [(when, item) for when, text in play(commit) for item in items_in(when, text)]
            blocks.append(f"## {name} {commit[:10]}: {replay.subject(commit)}")
            blocks.append(fenced(replay.diff(commit), "diff") if sent else "Nothing was sent.")
            for when, item in sent:
                counts[name] += 1
                blocks += [f"### Item {counts.total()} ({when})", fenced(item)]
    summary = (
        f"{replay.run('--version').strip()} on {source.name}: {len(lessons)} lessons from "
        f"{', '.join(['git', *folders])}, {sum(bool(r.get('guards')) for r in lessons)} with a "
        f"guard or cue. Sessions were sent {counts['Session']} items, and pull requests "
        f"{counts['Pull request']}."
    )
    return summary, blocks


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("hardwon", help="the executable")
    parser.add_argument("clone", type=Path, help="a repository, which is only read")
    parser.add_argument("output", type=Path, help="the Markdown file to write")
    arguments = parser.parse_args()
    if not (hardwon := shutil.which(arguments.hardwon)):
        parser.error(f"{arguments.hardwon} is no executable")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        source = arguments.clone.resolve()
        summary, blocks = measure(os.path.abspath(hardwon), source, Path(folder).resolve())
    page = "\n\n".join(["# What hardwon sent", summary, GRADING, *blocks])
    arguments.output.write_text(f"{page}\n", encoding="utf-8")
    print(summary)


if __name__ == "__main__":
    main()
