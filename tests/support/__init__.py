"""A scratch repository that tests drive as a user would."""

import json
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from click.testing import CliRunner

import hardwon

PROJECT = Path(__file__).resolve().parents[2]
SHARED = PROJECT.parent / "shared"
HARDWON = str(Path(sys.executable).with_name("hardwon"))


@dataclass
class Repo:
    root: Path
    warnings: list = field(default_factory=list)

    @classmethod
    def create(cls, root):
        root.mkdir(parents=True, exist_ok=True)
        repo = cls(root.resolve())
        repo.git("init", "--quiet", "--template=")
        return repo

    def git(self, *arguments):
        done = subprocess.run(
            ["git", *map(str, arguments)], cwd=self.root, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, path, content=""):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def lesson(self, name, body, **fields):
        """Write a memory file by hand."""
        front = "".join(f"{key}: {json.dumps(value)}\n" for key, value in fields.items())
        return self.write(f".hardwon/memory/{name}.md", f"---\n{front}---\n{body}\n")

    def commit(self, message="change"):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

    def open(self, **options):
        return hardwon.open(self.root, on_warning=self.warnings.append, **options)

    def run(self, *arguments, stdin=None, code=0):
        """Run a command in this process. The result has `stdout` and `stderr`."""
        from hardwon_plugins.commands.app import app

        arguments = ["--cwd", str(self.root), *map(str, arguments)]
        result = CliRunner().invoke(app, arguments, input=stdin, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--format", "json", **options).stdout)

    def spawn(self, *arguments, stdin=b"", **options):
        """Run a command as a process of its own."""
        command = [HARDWON, *map(str, arguments)]
        return subprocess.run(command, cwd=self.root, input=stdin, capture_output=True, **options)


def ids(recall):
    return [hit.record.id for hit in recall.hits]
