"""Write down all that hardwon sends on a clone's real commits, for a reader to grade.

The store is made as the README's first steps make it, 60 commits back. Later commits are then
replayed as agents' sessions and as pull requests. It measures the release that its Python
has installed. Each call runs in a fork of this process, with the hook's deadlines lifted.

    .venv/bin/python tests/benchmarks/usefulness.py ../vite sent.md
"""

import argparse
import importlib
import json
import os
import pkgutil
import re
import subprocess
import sys
import tempfile
import traceback
from collections import Counter
from pathlib import Path

import hardwon
import hardwon_plugins
from hardwon_plugins import commands
from hardwon_plugins.hosts import hook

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

    def __init__(self, source, folder, tip):
        self.root = folder / "clone"
        self.env = os.environ | {"HOME": str(folder), "HARDWON_HOME": str(folder / "home")}
        subprocess.run(["git", "clone", "-q", "--shared", "-n", source, self.root], check=True)
        self.git("config", "user.name", "Reader")
        self.git("config", "user.email", "reader@example.invalid")
        start, *self.commits = self.git(
            "rev-list", "--first-parent", "--reverse", f"-{BACK + 1}", tip
        ).split()
        self.git("remote", "remove", "origin")
        self.leave_out_missing([start, *self.commits])
        self.git("checkout", "-qfB", "main", start)

    def call(self, *command, codes=(0,)):
        options = {"capture_output": True, "encoding": "utf-8", "errors": "replace"}
        done = subprocess.run(command, cwd=self.root, env=self.env, input="", **options)
        if done.returncode not in codes:
            raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
        return done.stdout

    def git(self, *arguments):
        return self.call("git", *arguments)

    def run(self, *arguments, stdin="", codes=(0,)):
        """Return what hardwon prints."""
        streams = [self.root.with_name(name) for name in ("stdin", "stdout", "stderr")]
        streams[0].write_text(stdin, encoding="utf-8")
        if not (child := os.fork()):
            try:
                for number, path in enumerate(streams):
                    os.dup2(os.open(path, os.O_RDWR | os.O_CREAT), number)
                os.chdir(self.root)
                os.environ.update(self.env)
                sys.argv[1:] = arguments
                commands.main()
            except SystemExit as end:
                os._exit(end.code or 0)
            except BaseException:
                traceback.print_exc()
            os._exit(70)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        output, errors = (path.read_text("utf-8", "replace") for path in streams[1:])
        for path in streams:
            path.unlink()
        if code not in codes:
            raise SystemExit(f"hardwon {' '.join(arguments)} failed:\n{errors}")
        return output

    def commit(self, message):
        """Commit what is staged, even if the clone lacks the contents of some files."""
        tree = self.git("write-tree", "--missing-ok").strip()
        made = self.git("commit-tree", "-p", "HEAD", "-m", message, tree).strip()
        self.git("update-ref", "HEAD", made)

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
        self.commit("Add the lessons")
        self.store = self.git("rev-parse", "HEAD").strip()
        self.run("index", "--history")
        return folders, lessons

    def before(self, commit):
        """Stand just before the commit, with the store committed. Return the files it changes."""
        self.git("checkout", "-qfB", "main", f"{commit}^")
        self.git("clean", "-fdq")
        self.git("checkout", self.store, "--", ".hardwon")
        self.commit("Add the lessons")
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

        def send(occasion, event, **fields):
            payload = {"session_id": commit, "cwd": str(self.root), "hook_event_name": event}
            reply = json.loads(
                self.run("hook", "claude", stdin=json.dumps(payload | fields)) or "{}"
            )
            inner = reply.get("hookSpecificOutput", {})
            texts = [inner.get("additionalContext"), inner.get("permissionDecisionReason")]
            return occasion, "\n".join(filter(None, [*texts, reply.get("reason")]))

        yield send("opening", "SessionStart", source="startup")
        yield send("prompt", "UserPromptSubmit", prompt=self.subject(commit))
        for number, path in enumerate(paths[:MAX_FILES]):
            place = {"file_path": str(self.root / path)}
            if (self.root / path).is_file():
                yield send(f"read {path}", "PostToolUse", tool_name="Read", tool_input=place)
            content = self.call("git", "show", f"{commit}:{path}", codes=(0, 128))
            write = {"tool_name": "Write", "tool_input": place | {"content": content}}
            write["tool_use_id"] = f"write-{number}"
            if content:
                yield send(f"edit {path}", "PreToolUse", **write)
                self.bring(commit, [path])
                yield send(f"edit {path}", "PostToolUse", **write)
        self.bring(commit, paths)
        yield send("end of turn", "Stop")

    def pull_request(self, commit):
        paths = self.before(commit)
        self.git("checkout", "-qB", "topic")
        self.bring(commit, paths)
        self.commit(self.subject(commit))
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


def load_hardwon():
    """Import all of it once, and give the hook time: one that is late sends nothing."""
    for package in (hardwon, hardwon_plugins):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if not module.name.endswith("__main__"):
                importlib.import_module(module.name)
    for name in ("INDEXING", "DEADLINE", "GUARD_INDEXING", "GUARD_DEADLINE"):
        setattr(hook, f"_{name}_SECONDS", 100 * getattr(hook, f"_{name}_SECONDS"))


def measure(source, folder, tip):
    """Return the summary, and the blocks of the page."""
    replay = Replay(source, folder, tip)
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
    parser.add_argument("clone", type=Path, help="a repository, which is only read")
    parser.add_argument("output", type=Path, help="the Markdown file to write")
    parser.add_argument("--tip", default="HEAD", help="the last commit to replay")
    arguments = parser.parse_args()
    load_hardwon()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        source = arguments.clone.resolve()
        summary, blocks = measure(source, Path(folder).resolve(), arguments.tip)
    page = "\n\n".join(["# What hardwon sent", summary, GRADING, *blocks])
    arguments.output.write_text(f"{page}\n", encoding="utf-8")
    print(summary)


if __name__ == "__main__":
    main()
